//! How promising a board looks. These measures order work, and no answer rests on them.

use super::Word;
use crate::{Move, Shape};

/// One doubling of depth in a dip between larger tiles is as bad as this many more tiles.
const DIP_COST: u32 = 4;

pub struct Looks {
    cells: usize,
    neighbours: Vec<(usize, usize)>,
}

impl Looks {
    pub fn new(shape: Shape) -> Self {
        let pairs = |towards| {
            let (lines, length) = shape.lines(towards);
            (0..lines).flat_map(move |line| {
                (1..length).map(move |at| (shape.cell(towards, line, at - 1), shape.cell(towards, line, at)))
            })
        };
        Self { cells: shape.cells(), neighbours: pairs(Move::Left).chain(pairs(Move::Up)).collect() }
    }

    /// The player wants few tiles, and neighbours of similar size.
    pub fn cost<W: Word>(&self, board: W, tile_cost: u32) -> u32 {
        let tiles = (0..self.cells).filter(|&cell| board.get(cell) != 0).count() as u32;
        let roughness = self.neighbours.iter().map(|&(a, b)| u32::from(board.get(a).abs_diff(board.get(b))));
        tile_cost * tiles + roughness.sum::<u32>()
    }

    /// On a line, tiles should rise to one peak and fall again.
    pub fn line_cost<W: Word>(&self, line: W) -> u32 {
        let (mut tiles, mut rise, mut peak, mut previous) = (0, 0, 0, 0);
        for exponent in (0..self.cells).map(|cell| u32::from(line.get(cell))) {
            tiles += u32::from(exponent != 0);
            rise += exponent.saturating_sub(previous);
            (peak, previous) = (peak.max(exponent), exponent);
        }
        tiles + DIP_COST * (rise - peak)
    }
}
