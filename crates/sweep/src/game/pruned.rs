//! Counts the boards of a pruned pass: those in which every line is the outcome of some slide.
//!
//! It finds those lines by the fewest tiles that can have slid to them. That checks the layout, which knows them by
//! their equal neighbours.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Frame, Game, Weight};

/// How many there are of each weight: by the large tiles, and then by the sum of the small ones.
#[derive(Clone, Default)]
struct Counts(FxHashMap<u32, Vec<u64>>);

pub struct PrunedCensus {
    game: Game,
    /// For each frame: its halves that have no tile of a corner.
    free: Vec<HalfCounts>,
    /// On 4x4 with a corner: the halves that may have such tiles on the wall side, and those on the open side.
    cornered: Vec<HalfCounts>,
}

/// Near and far halves, and then those among them that are full.
type HalfCounts = [[Counts; 2]; 2];

impl PrunedCensus {
    pub fn new(game: &Game) -> Self {
        let sums = (game.ceiling / game.unit.value()) as usize + 1;
        let halves = |frame: Frame, corner_cells: Range<usize>| {
            slid_lines(game, frame.length, corner_cells, sums).map(|lines| {
                let [near, far] = frame.half_lines();
                let far_halves = (0..far).fold(Counts::empty(), |half, _| half.longer(&lines, sums));
                let near_halves =
                    if near > far { far_halves.longer(&lines, sums) } else { far_halves.clone() };
                [near_halves, far_halves]
            })
        };
        let sides = [0..2, 2..4].into_iter().filter(|_| game.pass.corner().is_some());
        Self {
            game: game.clone(),
            free: game.frames.iter().map(|&frame| halves(frame, 0..0)).collect(),
            cornered: sides.map(|side| halves(game.frames[0], side)).collect(),
        }
    }

    /// With no reduction by symmetry, for each frame.
    pub fn boards(&self, weight: Weight) -> impl Iterator<Item = u64> {
        let count = move |near: &HalfCounts, far: &HalfCounts| {
            let [all, full] = [0, 1].map(|is_full| near[is_full][0].pairs_with(&far[is_full][1], weight));
            all - full
        };
        self.free.iter().map(move |free| {
            let boards = if self.game.needs_corner(weight) {
                // As many boards have their corner in the far half.
                self.cornered.iter().map(|near| 2 * count(near, free)).sum()
            } else {
                count(free, free)
            };
            u64::try_from(boards).unwrap_or(u64::MAX)
        })
    }
}

impl Counts {
    /// Of the one way to have no tile.
    fn empty() -> Self {
        Self([(0, vec![1])].into_iter().collect())
    }

    /// Adds `others`, each in so many ways and heavier by `weight`. Only the first `sums` sums are kept.
    fn add(&mut self, others: &Self, weight: Weight, ways: u64, sums: usize) {
        let small = weight.small() as usize;
        for (large, counts) in others.0.iter().filter(|_| small < sums) {
            let own = self.0.entry(large + weight.large()).or_default();
            own.resize(own.len().max(sums.min(small + counts.len())), 0);
            for (own, count) in own[small..].iter_mut().zip(counts) {
                *own = own.saturating_add(count.saturating_mul(ways));
            }
        }
    }

    /// With one line more.
    fn longer(&self, lines: &Self, sums: usize) -> Self {
        let mut longer = Self::default();
        for (&large, counts) in &lines.0 {
            for (small, &ways) in (0..).zip(counts).filter(|&(_, &ways)| ways > 0) {
                longer.add(self, Weight::new(small, large), ways, sums);
            }
        }
        longer
    }

    /// The ways to take one of these and one of `others` that have this weight together.
    fn pairs_with(&self, others: &Self, weight: Weight) -> u128 {
        let small = weight.small() as usize;
        let pairs = weight.large_parts().into_iter().filter_map(|part| {
            let own = self.0.get(&part.large())?;
            let others = others.0.get(&(weight - part).large())?;
            let shares = (small + 1).saturating_sub(others.len())..own.len().min(small + 1);
            Some(shares.map(|share| u128::from(own[share]) * u128::from(others[small - share])).sum::<u128>())
        });
        pairs.sum()
    }
}

/// The end of a line that a slide gives, with the fewest tiles that give the line.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Ending {
    code: u8,
    /// If the last tile was there before the slide,
    if_kept: usize,
    /// and if it was made by a merge.
    if_made: usize,
}

impl Ending {
    /// With one tile more. `None` if that takes more tiles than a line has cells.
    fn then(self, code: u8, game: &Game, length: usize) -> Option<Self> {
        // A tile that was kept would have merged with an equal one after it, unless both are X's of a coarse game.
        let must_merge = |next: u8| next == self.code && next != game.code(game.top);
        let before = |next: u8| if must_merge(next) { self.if_made } else { self.if_kept.min(self.if_made) };
        let too_many = length + 1;
        let if_kept = too_many.min(before(code) + 1);
        let if_made = if code > 1 { too_many.min(before(code - 1) + 2) } else { too_many };
        (if_kept.min(if_made) < too_many).then_some(Self { code, if_kept, if_made })
    }
}

/// The lines that a slide gives, and those among them that are full. Only some cells may have a corner's tiles.
fn slid_lines(game: &Game, length: usize, corner_cells: Range<usize>, sums: usize) -> [Counts; 2] {
    let mut by_ending = FxHashMap::from_iter([(Ending::default(), Counts::empty())]);
    let mut all = Counts::empty();
    let mut longest = Counts::default();
    for cell in 0..length {
        let fits = |&code: &u8| corner_cells.contains(&cell) || !game.needs_corner(game.weight_of(code));
        let mut longer = FxHashMap::<Ending, Counts>::default();
        for (ending, lines) in &by_ending {
            for next in
                (1..=game.greatest_code()).filter(fits).filter_map(|code| ending.then(code, game, length))
            {
                longer.entry(next).or_default().add(lines, game.weight_of(next.code), 1, sums);
            }
        }
        by_ending = longer;
        longest = Counts::default();
        by_ending.values().for_each(|lines| longest.add(lines, Weight::default(), 1, sums));
        all.add(&longest, Weight::default(), 1, sums);
    }
    [all, longest]
}
