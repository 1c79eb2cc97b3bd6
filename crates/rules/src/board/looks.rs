//! How promising a board looks. These measures order work, and no answer rests on them.

use std::array::from_fn;

use super::Word;
use crate::Shape;

/// One doubling of depth in a dip between larger tiles is as bad as this many more tiles.
const DIP_COST: u32 = 4;
/// More than any board has cells, and a whole number of vectors.
const LANES: usize = 32;

pub struct Looks {
    cells: usize,
    /// Along the rows and along the columns: how far on a cell's neighbour is, and all ones for each cell that has one.
    neighbours: [(usize, [u8; LANES]); 2],
}

impl Looks {
    pub fn new(shape: Shape) -> Self {
        let (cells, columns) = (shape.cells(), shape.columns());
        let mask = |has_neighbour: bool| u8::from(has_neighbour) * u8::MAX;
        let to_the_right = from_fn(|cell| mask(cell < cells && (cell + 1) % columns != 0));
        Self {
            cells,
            neighbours: [(1, to_the_right), (columns, from_fn(|cell| mask(cell + columns < cells)))],
        }
    }

    /// The player wants few tiles, and neighbours of similar size.
    pub fn cost<W: Word>(&self, board: W, tile_cost: u32) -> u32 {
        let mut exponents = [0; 2 * LANES];
        for (cell, exponent) in exponents[..8 * size_of::<W>() / W::CELL_BITS].iter_mut().enumerate() {
            *exponent = board.get(cell);
        }
        let tiles: u8 = exponents[..LANES].iter().map(|&exponent| u8::from(exponent != 0)).sum();
        let roughness = self.neighbours.iter().map(|(distance, masks)| {
            let pairs = masks.iter().zip(&exponents).zip(&exponents[*distance..][..LANES]);
            pairs.map(|((mask, own), &next)| u32::from(own.abs_diff(next) & mask)).sum::<u32>()
        });
        tile_cost * u32::from(tiles) + roughness.sum::<u32>()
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
