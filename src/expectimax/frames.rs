//! The key of an afterstate: the board turned so that its wall is at position 0 of each line.
//!
//! ```text
//!   | frame | ... | line n-1 | ... | line 1 | line 0 |     or the lines in reverse, if that is less
//! ```
//!
//! So the symmetries cost one comparison, and the few boards that are packed against two walls may
//! be stored twice. The top bit is set for the vertical moves of a board that is neither square nor a line.

use crate::board::Word;
use crate::rules::{Grid, Move, Shape, Tile};

/// The directions whose lines the frames are laid out by.
pub fn frames(shape: Shape) -> Vec<Move> {
    match (shape.rows(), shape.columns()) {
        (_, 1) => vec![Move::Up],
        (rows, columns) if rows == 1 || rows == columns => vec![Move::Left],
        _ => vec![Move::Left, Move::Up],
    }
}

pub fn frame_bit<W: Word>(frame: usize) -> W {
    W::from(frame as u16) << (8 * size_of::<W>() - 1)
}

/// The board by its lines towards a wall.
pub fn turned<W: Word>(grid: &Grid, wall: Move) -> W {
    let (shape, (_, length)) = (grid.shape(), grid.shape().lines(wall));
    (0..shape.cells()).fold(W::default(), |word, at| {
        word.with(at, grid.get(shape.cell(wall, at / length, at % length)).map_or(0, Tile::exponent))
    })
}

/// By the plain rules. `afterstate` is packed against `wall`.
pub fn key<W: Word>(afterstate: &Grid, wall: Move) -> W {
    let is_second = frames(afterstate.shape()).len() == 2 && matches!(wall, Move::Up | Move::Down);
    turned::<W>(afterstate, wall).min(turned(&afterstate.flipped(wall), wall)) | frame_bit(is_second.into())
}
