//! The states that one spawn makes of a frame's afterstates, as all combinations of four sets of quadrants.
//!
//! ```text
//!            wall  open
//!   near      A     B        Moves along the lines act on the halves AB and CD.
//!   far       C     D        Moves across the lines act on the halves AC and BD.
//! ```
//!
//! A view has only the spawns in its near half. The others are the near spawns of the flipped
//! view, which is the same view if the number of lines is even.
//!
//! The kernel works on words of 64 bits. The halves that hold A are its *lanes*, one a bit, and the
//! other two halves each have a word. Lanes are ordered with A changing fastest and words with D,
//! so that a run of A's and a run of D's lie together whichever way the board is cut.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Slice, most_probes};
use crate::game::{Frame, Game, Weight};
use crate::layout::transpose::VECTOR_WORDS;
use crate::layout::{Layout, LineTest, Quadrants};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    Along,
    Across,
}

/// One of the four ways to take half of a board. The number names a near pair of sets and a far one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Near,
    Far,
    Wall(usize),
    Open(usize),
}

impl Half {
    pub fn axis(self) -> Axis {
        if matches!(self, Self::Near | Self::Far) { Axis::Along } else { Axis::Across }
    }

    pub fn is_lanes(self) -> bool {
        matches!(self, Self::Near | Self::Wall(_))
    }
}

#[derive(Clone, Copy)]
pub struct Quadrant {
    /// By `Axis`: its tiles, four bits a cell, where they lie in the half that moves along that axis.
    tiles: [u128; 2],
    /// By `Axis`: the cell that takes the spawn, in a set that has one.
    spawn_cell: [u8; 2],
    /// As the layout numbers it, without the spawn.
    pub number: u32,
}

/// The members of a set that have one weight, the spawn not counted.
#[derive(Clone, Copy)]
pub struct Run {
    pub weight: Weight,
    start: usize,
    pub count: usize,
}

pub struct Set {
    members: Vec<Quadrant>,
    /// By ascending weight.
    pub runs: Vec<Run>,
    run_numbers: FxHashMap<Weight, u16>,
    pub has_spawn: bool,
}

impl Set {
    fn new(mut weighed: Vec<(Weight, Quadrant)>, has_spawn: bool) -> Arc<Self> {
        weighed.sort_by_key(|&(weight, _)| weight);
        let mut runs: Vec<Run> = Vec::new();
        for alike in weighed.chunk_by(|a, b| a.0 == b.0) {
            let start = runs.last().map_or(0, |run| run.start + run.count);
            runs.push(Run { weight: alike[0].0, start, count: alike.len() });
        }
        let number = |(number, run): (usize, &Run)| {
            (run.weight, u16::try_from(number).expect("a quadrant has few weights"))
        };
        let run_numbers = runs.iter().enumerate().map(number).collect();
        Arc::new(Self {
            members: weighed.into_iter().map(|(_, member)| member).collect(),
            runs,
            run_numbers,
            has_spawn,
        })
    }

    fn members(&self, run: u16) -> &[Quadrant] {
        let Run { start, count, .. } = self.runs[usize::from(run)];
        &self.members[start..][..count]
    }
}

/// The halves in which each of the two quadrants has a fixed weight.
#[derive(Clone, Copy)]
pub struct Split {
    /// Which of the half's pairs of sets, and which run of each.
    pub pair: u16,
    pub first: u16,
    pub second: u16,
    /// Its first lane or word.
    pub start: u32,
}

/// The halves of one weight, by the weight of their first quadrant. Each run of D's is padded, so that
/// with a word for each probe it fills whole vectors.
pub struct Listing {
    pub splits: Vec<Split>,
    pub size: usize,
}

/// One listing for a near or far half. For a wall or open half, that of every combination.
pub struct Listings {
    pub each: Vec<Listing>,
    /// For wall or open halves: the start of each split, by its near pair, then its first run, then its far pair.
    starts: Vec<Vec<u32>>,
}

impl Listings {
    /// By far pair.
    #[inline(always)]
    pub fn starts(&self, near_pair: u16, first: u16, far_pairs: usize) -> &[u32] {
        &self.starts[usize::from(near_pair)][usize::from(first) * far_pairs..]
    }

    pub fn bytes(&self) -> usize {
        let splits = self.each.iter().map(|listing| size_of::<Listing>() + size_of_val(&listing.splits[..]));
        let starts = self.starts.iter().map(|starts| size_of_val(starts) + size_of_val(&starts[..]));
        splits.chain(starts).sum()
    }
}

impl Listing {
    pub fn end_of(&self, split: usize) -> usize {
        self.splits.get(split + 1).map_or(self.size, |next| next.start as usize)
    }
}

pub struct View {
    pub frame: Frame,
    /// Of the near half and of the far one.
    pub lines: [usize; 2],
    /// Sets for A and B. Any two members make a packed half and a spawn in it.
    near: Vec<[Arc<Set>; 2]>,
    /// Sets for C and D.
    far: Vec<[Arc<Set>; 2]>,
    /// In a pruned pass, the test of the lines that afterstates may have.
    pruning: Option<LineTest>,
    /// A run of D's is padded to a multiple of this.
    d_multiple: usize,
}

impl View {
    pub fn new(game: &Game, layout: &Layout, frame: Frame, lines: [usize; 2]) -> Self {
        let pruning = game.pass.is_pruned().then(|| LineTest::new(game, frame.length));
        let d_multiple = VECTOR_WORDS >> most_probes(game).trailing_zeros().min(VECTOR_WORDS.ilog2());
        let mut view = Self { frame, lines, near: Vec::new(), far: Vec::new(), pruning, d_multiple };
        for is_far in [false, true] {
            let halves = layout.halves(lines[usize::from(is_far)], frame.length);
            let ([wall_width, open_width], segments) = (frame.side_widths(), &halves.wall.segments);
            // Only a line whose wall side is full can have tiles on the open side. In a pruned pass, each pair of
            // equal neighbours there leaves it room for one less.
            let room_beside = |segment| {
                let codes = segments.codes(segment);
                if codes.len() < wall_width {
                    return 0;
                }
                open_width.saturating_sub(pruning.map_or(0, |test| test.pairs(codes)))
            };
            let mut by_room = BTreeMap::<Vec<usize>, Vec<u32>>::new();
            for number in 0..halves.wall.ordinals.len() as u32 {
                by_room
                    .entry(halves.wall.segments_of(number).map(room_beside).collect())
                    .or_default()
                    .push(number);
            }
            for (room, walls) in by_room {
                let fits = |&number: &u32| {
                    halves.open.kind(number).tiles.iter().zip(&room).all(|(tiles, room)| tiles <= room)
                };
                let opens = Vec::from_iter((0..halves.open.ordinals.len() as u32).filter(fits));
                let [wall, wall_with_spawn] = view.sets(game, &halves.wall, (is_far, false), walls);
                let [open, open_with_spawn] = view.sets(game, &halves.open, (is_far, true), opens);
                match is_far {
                    true => view.far.push([wall, open]),
                    false => view.near.extend([[wall, open_with_spawn], [wall_with_spawn, open]]),
                }
            }
        }
        for pairs in [&mut view.near, &mut view.far] {
            pairs.retain(|pair| pair.iter().all(|set| !set.members.is_empty()));
        }
        view
    }

    /// The quadrants with these numbers, and in the near half those again with each cell for a spawn.
    fn sets(
        &self,
        game: &Game,
        quadrants: &Quadrants,
        (is_far, is_open): (bool, bool),
        numbers: Vec<u32>,
    ) -> [Arc<Set>; 2] {
        let Frame { towards, lines, length } = self.frame;
        let position = |within| if is_open { self.frame.side_widths()[0] + within } else { within };
        let cells = |line: usize, within: usize| {
            let (position, board_line) = (position(within), if is_far { lines - 1 - line } else { line });
            let from_edge = if is_open { length - 1 - position } else { position };
            [line * length + position, from_edge * lines + board_line].map(|cell| cell as u8)
        };
        let (mut plain, mut with_spawn) = (Vec::new(), Vec::new());
        for number in numbers {
            let kind = quadrants.kind(number);
            let lay = |axis: usize| {
                quadrants
                    .tiles(number)
                    .map(|(line, within, code)| u128::from(code) << (4 * cells(line, within)[axis]))
                    .sum()
            };
            let quadrant = Quadrant { tiles: [lay(0), lay(1)], spawn_cell: [0; 2], number };
            if self.pruning.is_some_and(|test| !test.passes(quadrant.tiles[Axis::Along as usize])) {
                continue;
            }
            plain.push((kind.weight, quadrant));
            for (line, &tiles) in kind.tiles.iter().enumerate().filter(|_| !is_far) {
                let gaps = (tiles..quadrants.segments.width()).filter(|&within| {
                    game.rules.may_spawn_in(game.rules.shape.cell(towards, line, position(within)))
                });
                with_spawn.extend(
                    gaps.map(|within| {
                        (kind.weight, Quadrant { spawn_cell: cells(line, within), ..quadrant })
                    }),
                );
            }
        }
        [Set::new(plain, false), Set::new(with_spawn, true)]
    }

    /// How many wall halves there are, and as many open ones. A line has no moves across.
    pub fn combinations(&self) -> usize {
        if self.frame.lines > 1 { self.near.len() * self.far.len() } else { 0 }
    }

    /// The combinations are numbered by their near pair, and then by their far pair.
    pub fn far_pairs(&self) -> usize {
        self.far.len()
    }

    pub fn has_spawn(&self, half: Half) -> bool {
        self.pairs(half).flatten().any(|set| set.has_spawn)
    }

    /// The words that a run of so many D's takes, for one probe.
    #[inline(always)]
    pub fn padded(&self, count: usize) -> usize {
        (count + self.d_multiple - 1) & !(self.d_multiple - 1)
    }

    /// The same half in every combination, or just this one if it is near or far.
    pub fn all_like(&self, half: Half) -> Vec<Half> {
        match half {
            Half::Wall(_) => (0..self.combinations()).map(Half::Wall).collect(),
            Half::Open(_) => (0..self.combinations()).map(Half::Open).collect(),
            Half::Near | Half::Far => vec![half],
        }
    }

    /// The number of lines of a half, and their length.
    pub fn size_of(&self, half: Half) -> (usize, usize) {
        match half {
            Half::Near => (self.lines[0], self.frame.length),
            Half::Far => (self.lines[1], self.frame.length),
            Half::Wall(_) => (self.frame.side_widths()[0], self.frame.lines),
            Half::Open(_) => (self.frame.side_widths()[1], self.frame.lines),
        }
    }

    pub fn pairs(&self, half: Half) -> impl Iterator<Item = [&Set; 2]> {
        let count = match half {
            Half::Near => self.near.len(),
            Half::Far => self.far.len(),
            Half::Wall(_) | Half::Open(_) => 1,
        };
        (0..count).map(move |pair| self.pair(half, pair))
    }

    #[inline(always)]
    fn pair(&self, half: Half, pair: usize) -> [&Set; 2] {
        let across = |combination: usize, side: usize| {
            [&*self.near[combination / self.far.len()][side], &*self.far[combination % self.far.len()][side]]
        };
        match half {
            Half::Near => [&self.near[pair][0], &self.near[pair][1]],
            Half::Far => [&self.far[pair][0], &self.far[pair][1]],
            Half::Wall(combination) => across(combination, 0),
            Half::Open(combination) => across(combination, 1),
        }
    }

    #[inline(always)]
    pub fn runs(&self, half: Half, split: Split) -> [Run; 2] {
        let [first, second] = self.pair(half, split.pair.into());
        [first.runs[usize::from(split.first)], second.runs[usize::from(split.second)]]
    }

    pub fn listings(&self, game: &Game, half: Half, weight: Weight) -> Listings {
        let each = Vec::from_iter(self.all_like(half).into_iter().map(|half| self.list(game, half, weight)));
        let of_near_pair = |listings: &[Listing]| {
            let last_runs =
                listings.iter().filter_map(|listing| Some(usize::from(listing.splits.last()?.first)));
            let mut starts = vec![0; last_runs.max().map_or(0, |last| (last + 1) * listings.len())];
            for (far_pair, listing) in listings.iter().enumerate() {
                for split in &listing.splits {
                    starts[usize::from(split.first) * listings.len() + far_pair] = split.start;
                }
            }
            starts
        };
        let starts = match half.axis() {
            Axis::Along => Vec::new(),
            Axis::Across => each.chunks(self.far.len()).map(of_near_pair).collect(),
        };
        Listings { each, starts }
    }

    fn list(&self, game: &Game, half: Half, weight: Weight) -> Listing {
        let mut splits = Vec::new();
        for (pair, [first, second]) in (0..).zip(self.pairs(half)) {
            for (first, run) in (0..).zip(&first.runs).take_while(|(_, run)| run.weight <= weight) {
                let rest = weight - run.weight;
                let second = second.run_numbers.get(&rest).filter(|_| game.may_join([run.weight, rest]));
                splits.extend(second.map(|&second| Split { pair, first, second, start: 0 }));
            }
        }
        splits.sort_by_key(|&split| self.runs(half, split)[0].weight);
        splits.shrink_to_fit();
        let mut size = 0;
        for split in &mut splits {
            let [first, second] = self.runs(half, *split).map(|run| run.count);
            split.start = size as u32;
            size += first * if half.is_lanes() { second } else { self.padded(second) };
        }
        Listing { splits, size }
    }

    /// The lanes in which the weight of A is in this range.
    pub fn lanes(&self, half: Half, listing: &Listing, weights: &Range<Weight>) -> Range<usize> {
        if *weights == Slice::EVERY_WEIGHT {
            return 0..listing.size;
        }
        let first_from = |weight: Weight| {
            let split = listing.splits.partition_point(|&split| self.runs(half, split)[0].weight < weight);
            listing.splits.get(split).map_or(listing.size, |split| split.start as usize)
        };
        first_from(weights.start)..first_from(weights.end)
    }

    /// Visits the lane or word of each half of a split, ascending, with its two quadrants.
    #[inline(always)]
    pub fn for_each(&self, half: Half, split: Split, mut visit: impl FnMut(u32, [&Quadrant; 2])) {
        let [first, second] = self.pair(half, split.pair.into());
        let (firsts, seconds, mut index) =
            (first.members(split.first), second.members(split.second), split.start);
        let (outer, inner) = if half.is_lanes() { (seconds, firsts) } else { (firsts, seconds) };
        for outer in outer {
            for (index, inner) in (index..).zip(inner) {
                visit(index, if half.is_lanes() { [inner, outer] } else { [outer, inner] });
            }
            index += if half.is_lanes() { inner.len() } else { self.padded(inner.len()) } as u32;
        }
    }

    /// Visits the tiles of each half of a split instead, with a tile of the code `spawn` where a set has a spawn.
    ///
    /// A set leaves out the quadrants that are always pruned away. The near and far halves that are pruned away
    /// though their quadrants are not still take a lane or a word, but are skipped here.
    #[inline(always)]
    pub fn for_each_state(&self, half: Half, split: Split, spawn: u8, mut visit: impl FnMut(u32, u128)) {
        let spawning = self.pair(half, split.pair.into()).iter().position(|set| set.has_spawn);
        let (axis, pruning) = (half.axis() as usize, self.pruning.filter(|_| half.axis() == Axis::Along));
        self.for_each(
            half,
            split,
            #[inline(always)]
            |index, quadrants| {
                let spawned =
                    spawning.map_or(0, |at| u128::from(spawn) << (4 * quadrants[at].spawn_cell[axis]));
                let tiles = quadrants[0].tiles[axis] | quadrants[1].tiles[axis];
                if pruning.is_none_or(|test| test.passes(tiles)) {
                    visit(index, tiles | spawned);
                }
            },
        );
    }
}
