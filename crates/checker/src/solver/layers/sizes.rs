//! The memory that [`super::Layers`] will take, known before any of it is taken.

use super::Size;
use super::any_game::AnyGame;
use super::four_by_four::{self, BandSizes};
use crate::solver::Solver;

/// The tables of [`Solver`] itself.
const SOLVER_BYTES: u64 = 16 << 20;

pub struct Sizes<'a> {
    blocks: AnyGame<'a>,
    bands: Option<BandSizes>,
}

impl<'a> Sizes<'a> {
    pub fn new(solver: &'a Solver) -> Self {
        Self { blocks: AnyGame::new(solver), bands: four_by_four::rules(solver).as_ref().map(BandSizes::new) }
    }

    /// What does not depend on the layer.
    pub fn table_bytes(&self) -> u64 {
        SOLVER_BYTES + self.bands.as_ref().map_or(0, |bands| bands.table_bytes)
    }

    /// `sum` is that of a layer, or one that a spawn leads to.
    pub fn of(&self, sum: u64) -> Size {
        let size = self.blocks.size(sum);
        let Some(bands) = &self.bands else { return size };
        let (bits, largest_piece) = bands.of(sum);
        // Bands need the blocks only for the digest, and so keep less of each.
        Size { bits, largest_piece, index: size.index / 4 }
    }
}
