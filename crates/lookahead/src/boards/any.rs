//! Boards of any shape and with any tiles. A look-ahead on them is several times slower than on 4x4.

use std::array::from_fn;

use rules::board::{Mover, Word};
use rules::{Move, Rules, Symmetry, Tile};

use super::Boards;
use crate::Clutter;

const LONGEST_IN_TABLE: usize = 4;

pub struct AnyBoards {
    mover: Mover<u128>,
    clutter: Clutter,
    /// By length, and then by a line's exponents at four bits each. Empty for a length that the board lacks.
    short_lines: [Vec<[f32; 2]>; LONGEST_IN_TABLE + 1],
}

impl AnyBoards {
    /// Five bits hold no larger tile, so the tiles of every board must add up to less.
    pub const NEVER_MADE: Tile = Tile::from_exponent(31);

    pub fn new(rules: &Rules) -> Self {
        let clutter = Clutter::new(rules);
        let short_lines = from_fn(|length| {
            let is_needed = [rules.shape.rows(), rules.shape.columns()].contains(&length);
            let of_code = |code: u64| {
                let line: [u8; LONGEST_IN_TABLE] = from_fn(|cell| code.get(cell));
                clutter.of_line(&line[..length])
            };
            (0..u64::from(is_needed) << (4 * length)).map(of_code).collect()
        });
        Self { mover: Mover::new(rules.shape, Self::NEVER_MADE, &[Symmetry::IDENTITY]), clutter, short_lines }
    }

    #[inline(always)]
    fn clutter_of_line(&self, line: &[u8]) -> [f32; 2] {
        if line.len() > LONGEST_IN_TABLE || line.iter().any(|&exponent| exponent > 15) {
            return self.clutter.of_line(line);
        }
        let code = line.iter().rev().fold(0, |code, &exponent| code << 4 | usize::from(exponent));
        self.short_lines[line.len()][code]
    }
}

impl Boards for AnyBoards {
    type Board = u128;

    fn slides(&self, state: u128) -> [u128; 4] {
        Move::ALL.map(|towards| self.mover.slide(state, towards))
    }

    fn clutter(&self, board: u128) -> f32 {
        self.clutter.of_cells(|cell| board.get(cell), |line| self.clutter_of_line(line))
    }
}
