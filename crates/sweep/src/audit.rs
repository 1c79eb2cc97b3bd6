//! Decides a sample of each new layer again by the plain rules, while the layers above still exist.
//!
//! The sample is seeded by the layer's sum. It is drawn from the safe boards, from the unsafe ones,
//! and from the unsafe neighbours of safe ones, where a wrongly lost board is likeliest to be.

use fastrand::Rng;
use rayon::prelude::*;

use super::layer::Layer;
use super::plain::Plain;
use super::rank::Address;
use rules::{Grid, Move};
use runtime::error::{Error, Result};

/// One draw of each kind for this many boards, within `DRAWS`, keeps the audit near 1% of the time.
const BOARDS_A_DRAW: u64 = 4_000_000;
const DRAWS: std::ops::RangeInclusive<u64> = 8..=2000;
/// How often to try for an unsafe board before giving that draw up.
const TRIES: usize = 16;

/// The number of boards checked, or the first disagreement.
pub fn audit(plain: &Plain, layer: &Layer) -> Result<u64> {
    let sampler = Sampler {
        plain,
        layer,
        boards: running_totals(layer.groups.iter().map(|group| group.boards)),
        safe: running_totals(layer.solved.iter().map(|solved| solved.safe())),
    };
    let boards = sampler.boards.last().copied().unwrap_or(0);
    let draws = (boards / BOARDS_A_DRAW).clamp(*DRAWS.start(), *DRAWS.end()).min(boards);
    let sample: Vec<_> = (0..draws)
        .into_par_iter()
        .flat_map_iter(|draw| {
            let random = &mut Rng::with_seed(layer.sum << 16 | draw);
            let safe = sampler.safe_board(random);
            let neighbour = safe.and_then(|board| sampler.unsafe_neighbour(board, random));
            [(safe, true), (neighbour, false), (sampler.unsafe_board(random), false)]
        })
        .filter_map(|(board, stored)| Some((board?.0, stored)))
        .collect();
    match sample
        .par_iter()
        .find_first(|(board, stored)| plain.survives_every_spawn(board, layer.sum) != *stored)
    {
        None => Ok(sample.len() as u64),
        Some((board, stored)) => Err(Error::Failed(format!(
            "the audit failed at sum {}: the sweep has `{board}` as {}, and the plain rules do not. \
             No verdict is given. This is a bug or a memory fault: please report it",
            layer.sum,
            if *stored { "safe" } else { "unsafe" }
        ))),
    }
}

struct Sampler<'a> {
    plain: &'a Plain<'a>,
    layer: &'a Layer,
    boards: Vec<u64>,
    safe: Vec<u64>,
}

impl Sampler<'_> {
    fn safe_board(&self, random: &mut Rng) -> Option<(Grid, Move)> {
        let solved = &self.layer.solved[pick(&self.safe, random)?];
        let block =
            &solved.blocks[pick(&running_totals(solved.blocks.iter().map(|block| block.safe)), random)?];
        let matrix = block.matrix;
        let (row, column) = if block.is_mixed() {
            let words = &solved.words[block.offset..];
            matrix.ones(words, random.usize(..matrix.words())).chain(matrix.ones(words, 0)).next()?
        } else {
            (random.usize(..matrix.rows), random.usize(..matrix.columns))
        };
        Some(self.board(Address { near: block.near, far: block.far, row, column }))
    }

    fn unsafe_board(&self, random: &mut Rng) -> Option<(Grid, Move)> {
        (0..TRIES).find_map(|_| {
            let group = &self.layer.groups[pick(&self.boards, random)?];
            let address = self.plain.tables.ranks.nth(group, random.u64(..group.boards));
            (!self.layer.is_safe(address)).then(|| self.board(address))
        })
    }

    /// The board with two of its tiles swapped.
    fn unsafe_neighbour(&self, (board, towards): (Grid, Move), random: &mut Rng) -> Option<(Grid, Move)> {
        let tables = self.plain.tables;
        let cells: Vec<usize> =
            (0..board.shape().cells()).filter(|&cell| board.get(cell).is_some()).collect();
        (0..TRIES).find_map(|_| {
            let (a, b) = (*random.choice(&cells)?, *random.choice(&cells)?);
            let swapped = board.with(a, board.get(b)).with(b, board.get(a));
            let address = tables.ranks.address(&tables.game, &swapped, towards);
            (!self.layer.is_safe(address)).then_some((swapped, towards))
        })
    }

    fn board(&self, address: Address) -> (Grid, Move) {
        self.plain.tables.ranks.board(&self.plain.tables.game, address)
    }
}

fn running_totals(counts: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut total = 0;
    counts
        .map(|count| {
            total += count;
            total
        })
        .collect()
}

/// An index, drawn in proportion to the counts behind `totals`.
fn pick(totals: &[u64], random: &mut Rng) -> Option<usize> {
    let drawn = random.u64(..*totals.last().filter(|&&total| total > 0)?);
    Some(totals.partition_point(|&total| total <= drawn))
}
