//! Where a board's bit is.
//!
//! An afterstate is turned so that its lines are packed against the left wall, and cut in four:
//!
//! ```text
//!            wall side   open side
//!   near      a  b     |   c  d        Each half lists its lines from the edge of the board
//!             e  f     |   g  .        inwards, so flipping the board only swaps its halves.
//!             ---------+--------
//!   far       m  n     |   .  .        The near half's quadrants are abef and cdg.
//!             h  i     |   j  k        The far half's are himn and jk.
//! ```
//!
//! Halves fall into *classes* by their weight and by whether they are full. Two classes make a
//! *matrix*, with a row for each member of the one, a column for each of the other, and a bit for
//! the board that the two make. An odd line goes to the near half.

mod canvas;
mod halves;
mod landings;
mod matrix;
mod quadrants;
pub mod transpose;

pub use canvas::Canvas;
pub use halves::{Class, Halves, Members, Pattern};
pub use landings::LineTest;
pub use matrix::{Bits, Matrix, Row, WideRow};
pub use quadrants::{Quadrants, Segments};
pub use transpose::low_bits;

use rules::{Grid, Move};
use serde::{Deserialize, Serialize};

use crate::game::{Frame, Game, Weight};

/// Names a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MatrixKey {
    pub rows: Class,
    pub columns: Class,
}

impl MatrixKey {
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows }
    }

    /// A matrix and its transpose hold the same boards, so only one of them is stored.
    pub fn is_stored(self) -> bool {
        self.rows.lines > self.columns.lines
            || self.rows.lines == self.columns.lines && self.rows <= self.columns
    }

    pub fn as_stored(self) -> Self {
        if self.is_stored() { self } else { self.transposed() }
    }

    pub fn weight(self) -> Weight {
        self.rows.weight + self.columns.weight
    }
}

/// A board's place in a stored matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub key: MatrixKey,
    pub row: u32,
    pub column: u32,
}

impl Address {
    pub fn new(key: MatrixKey, row: u32, column: u32) -> Self {
        if key.is_stored() {
            Self { key, row, column }
        } else {
            Self { key: key.transposed(), row: column, column: row }
        }
    }
}

pub struct Layout {
    halves: Vec<Halves>,
}

impl Layout {
    pub fn new(game: &Game) -> Self {
        let sizes =
            game.frames.iter().flat_map(|frame| frame.half_lines().map(|lines| (lines, frame.length)));
        let mut sizes = Vec::from_iter(sizes);
        sizes.dedup();
        let halves = sizes.into_iter().map(|(lines, length)| Halves::new(game, lines, length)).collect();
        Self { halves }
    }

    pub fn halves(&self, lines: usize, length: usize) -> &Halves {
        let found = self.halves.iter().find(|halves| (halves.lines, halves.length) == (lines, length));
        found.expect("a half belongs to a frame")
    }

    /// `None` if no half is of this class.
    pub fn members(&self, class: Class) -> Option<&Members> {
        self.halves(class.lines.into(), class.length.into()).members(class.weight, class.is_full)
    }

    /// The classes of a matrix that has boards.
    pub fn sides(&self, key: MatrixKey) -> [&Members; 2] {
        [key.rows, key.columns].map(|class| self.members(class).expect("the matrix has boards"))
    }

    /// The stored matrices whose boards have this weight.
    pub fn matrices(&self, game: &Game, weight: Weight) -> Vec<MatrixKey> {
        let mut keys = Vec::new();
        for frame in &game.frames {
            let [near, far] = frame.half_lines().map(|lines| self.halves(lines, frame.length));
            for part in weight.parts().filter(|&part| game.may_join([part, weight - part])) {
                if !near.has_weight(part) || !far.has_weight(weight - part) {
                    continue;
                }
                for rows in [false, true].into_iter().filter_map(|is_full| near.members(part, is_full)) {
                    let columns = [true, false].map(|is_full| far.members(weight - part, is_full));
                    let key = |columns: &Members| MatrixKey { rows: rows.class, columns: columns.class };
                    keys.extend(columns.into_iter().flatten().map(key));
                }
            }
        }
        keys.retain(|key| key.is_stored() && !(key.rows.is_full && key.columns.is_full));
        keys
    }

    /// The address of an afterstate that is packed against `wall`. `None` if it is pruned away.
    pub fn address(&self, game: &Game, afterstate: &Grid, wall: Move) -> Option<Address> {
        let (shape, (lines, length)) = (game.rules.shape, game.rules.shape.lines(wall));
        let codes = afterstate.exponents().map(|exponent| exponent.saturating_sub(game.unit.exponent() - 1));
        // A certificate looks up millions of boards, so cells are found by steps from the first one.
        let first = shape.cell(wall, 0, 0) as isize;
        let [line_step, step] =
            [(1, 0), (0, 1)].map(|(line, at)| shape.cell(wall, line, at) as isize - first);
        let code_at =
            |line: usize, at: usize| codes[(first + line as isize * line_step + at as isize * step) as usize];
        let (rows, row) = self.halves(lines.div_ceil(2), length).locate_tiles(code_at)?;
        let (columns, column) =
            self.halves(lines / 2, length).locate_tiles(|line, at| code_at(lines - 1 - line, at))?;
        Some(Address::new(MatrixKey { rows, columns }, row, column))
    }
}

impl Frame {
    /// How many lines the near and the far half have.
    pub fn half_lines(self) -> [usize; 2] {
        [self.lines.div_ceil(2), self.lines / 2]
    }

    /// How many cells of a line are on the wall side and on the open side.
    pub fn side_widths(self) -> [usize; 2] {
        [self.length.div_ceil(2), self.length / 2]
    }
}
