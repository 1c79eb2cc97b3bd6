//! How badly the tiles of a board lie. No proof rests on it.
//!
//! A board's clutter is the sum over its rows and columns, so that a table of lines can hold it.

use std::array::from_fn;

use rules::{Grid, MAX_CELLS, Move, Rules};

/// A cost that grows with a tile's *size*, which is its exponent on a scale where 1024 on 4x4 is 1.
struct Weight {
    factor: f32,
    power: f32,
}

// An evolution strategy chose these, by how often a look-ahead of two spawns reached 16384 on 4x4.
/// For each tile, so that it pays to merge two large ones.
const BULK: Weight = Weight { factor: 0.045, power: 2.9 };
/// For the rises along a line or its falls, whichever are less. A gap counts as a tile of size 0.
const DISORDER: Weight = Weight { factor: 0.23, power: 3.65 };
/// For each step between neighbouring tiles, across any gap.
const STEP: Weight = Weight { factor: 0.0045, power: 1.05 };
/// For a tile between larger ones, as a multiple of the step up to the smaller of those.
const DIP: f32 = 0.9;
const TILE: f32 = 0.0005;
/// For each merge that the line has room for and does not offer.
const NO_MERGE: f32 = 0.0018;
/// A line that is not along a wall has these multiples of the bulk and of the disorder.
const INNER_BULK: f32 = 1.06;
const INNER_DISORDER: f32 = 1.25;

/// By exponent, with 0 for an empty cell.
type Costs = [f32; 32];

pub struct Clutter {
    bulk: Costs,
    disorder: Costs,
    step: Costs,
    /// The cells of each row and then of each column, and whether that line is an inner one.
    lines: Vec<(Vec<usize>, bool)>,
}

impl Clutter {
    pub fn new(rules: &Rules) -> Self {
        let shape = rules.shape;
        // Each further cell lets a game go on for longer, so a tile is less of a burden on a larger board.
        let exponent_of_size_one = (shape.cells() + 4) as f32 / 2.0;
        let below_spawns = usize::from(rules.spawn.smallest().exponent()) - 1;
        let size = |exponent: usize| exponent.saturating_sub(below_spawns) as f32 / exponent_of_size_one;
        let costs = |weight: Weight| from_fn(|exponent| weight.factor * size(exponent).powf(weight.power));
        let mut lines = Vec::new();
        for towards in [Move::Left, Move::Up] {
            let (count, length) = shape.lines(towards);
            for line in (0..count).filter(|_| length > 1) {
                let cells = (0..length).map(|distance| shape.cell(towards, line, distance));
                lines.push((cells.collect(), line > 0 && line < count - 1));
            }
        }
        Self { bulk: costs(BULK), disorder: costs(DISORDER), step: costs(STEP), lines }
    }

    /// Never negative, and less for a better board. Its tiles must be below 2^32.
    pub fn of(&self, board: &Grid) -> f32 {
        let exponents = board.exponents();
        self.of_cells(|cell| exponents[cell], |line| self.of_line(line))
    }

    /// `of_line` is [`Self::of_line`], or a table of it.
    #[inline(always)]
    pub(crate) fn of_cells(
        &self,
        exponent_in: impl Fn(usize) -> u8,
        of_line: impl Fn(&[u8]) -> [f32; 2],
    ) -> f32 {
        let mut line = [0; MAX_CELLS];
        let of_cells = |(cells, is_inner): &(Vec<usize>, bool)| {
            line.iter_mut().zip(cells).for_each(|(exponent, &cell)| *exponent = exponent_in(cell));
            of_line(&line[..cells.len()])[usize::from(*is_inner)]
        };
        self.lines.iter().map(of_cells).sum()
    }

    /// For a line along a wall, and for an inner one.
    pub(crate) fn of_line(&self, line: &[u8]) -> [f32; 2] {
        let tiles = || line.iter().map(|&exponent| usize::from(exponent)).filter(|&exponent| exponent > 0);
        let bulk: f32 = tiles().map(|tile| self.bulk[tile]).sum();

        let mut rises = 0.0;
        let mut falls = 0.0;
        for pair in line.windows(2) {
            let change = self.disorder[usize::from(pair[1])] - self.disorder[usize::from(pair[0])];
            rises += change.max(0.0);
            falls -= change.min(0.0);
        }
        let disorder = f32::min(rises, falls);

        let mut either_way = NO_MERGE * (line.len() / 2) as f32;
        let mut unmerged = None;
        let mut previous = None;
        let mut highest_before = 0;
        for (at, tile) in tiles().enumerate() {
            let merges = unmerged == Some(tile);
            let step = previous.map_or(0.0, |previous: usize| (self.step[tile] - self.step[previous]).abs());
            let rim = tiles().skip(at + 1).max().unwrap_or(0).min(highest_before);
            let dip = (self.step[rim] - self.step[tile]).max(0.0);
            either_way += TILE + step + DIP * dip - NO_MERGE * f32::from(merges);
            unmerged = (!merges).then_some(tile);
            previous = Some(tile);
            highest_before = highest_before.max(tile);
        }
        [either_way + bulk + disorder, either_way + INNER_BULK * bulk + INNER_DISORDER * disorder]
    }
}
