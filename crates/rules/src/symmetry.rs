//! The turns and reflections of a board. `Rules::symmetries` says which of them a game respects.

use crate::grid::Grid;
use crate::shape::{Move, Shape};

/// Up to three reflections, made in the order of the fields. Together they give all eight symmetries of a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    /// Swaps left and right.
    pub mirrors: bool,
    /// Swaps top and bottom.
    pub flips: bool,
    /// Swaps rows and columns, which only a square allows.
    pub transposes: bool,
}

impl Symmetry {
    pub const IDENTITY: Self = Self { mirrors: false, flips: false, transposes: false };

    /// All that a shape has, the identity first: two for a line, eight for a square, and else four.
    pub fn of(shape: Shape) -> Vec<Self> {
        let all = (0..8).map(|n| Self { mirrors: n & 1 != 0, flips: n & 2 != 0, transposes: n & 4 != 0 });
        all.filter(|each| {
            (!each.mirrors || shape.columns() > 1)
                && (!each.flips || shape.rows() > 1)
                && (!each.transposes || shape.rows() == shape.columns())
        })
        .collect()
    }

    /// Where the tile in this cell goes.
    pub fn cell(self, shape: Shape, cell: usize) -> usize {
        let (row, column) = (cell / shape.columns(), cell % shape.columns());
        let column = if self.mirrors { shape.columns() - 1 - column } else { column };
        let row = if self.flips { shape.rows() - 1 - row } else { row };
        if self.transposes { column * shape.columns() + row } else { row * shape.columns() + column }
    }

    pub fn image(self, grid: &Grid) -> Grid {
        let shape = grid.shape();
        (0..shape.cells()).fold(*grid, |image, cell| image.with(self.cell(shape, cell), grid.get(cell)))
    }

    /// The move that does to a board's image what `towards` does to the board.
    pub fn image_of_move(self, towards: Move) -> Move {
        // In `Move::ALL`, the low bit of the place picks the wall, and the high bit the axis.
        let is_reversed = if matches!(towards, Move::Left | Move::Right) { self.mirrors } else { self.flips };
        Move::ALL[towards as usize ^ usize::from(is_reversed) ^ (2 * usize::from(self.transposes))]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::plain_solver::{random_grid, random_rules};

    #[test]
    fn every_symmetry_of_the_rules_maps_moves_to_moves_and_spawns_to_spawns() {
        let (random, mut counts) = (&mut fastrand::Rng::with_seed(2), BTreeSet::new());
        for _ in 0..300 {
            let rules = random_rules(random);
            let (grid, symmetries) = (random_grid(random, rules.shape, 3), rules.symmetries());
            counts.insert(symmetries.len());
            for symmetry in symmetries {
                let image = symmetry.image(&grid);
                let replies = rules.replies(&image, 0);
                assert_eq!(replies.len(), rules.replies(&grid, 0).len());
                for (towards, after, phase) in rules.replies(&grid, 0) {
                    assert!(replies.contains(&(
                        symmetry.image_of_move(towards),
                        symmetry.image(&after),
                        phase
                    )));
                }
                let spawned = rules.spawns(&grid, 0).map(|state| symmetry.image(&state));
                assert_eq!(BTreeSet::from_iter(spawned), rules.spawns(&image, 0).collect());
            }
        }
        assert_eq!(counts, [1, 2, 4, 8].into());
    }
}
