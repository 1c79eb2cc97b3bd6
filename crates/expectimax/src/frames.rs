//! The key of an afterstate: the board turned so that its wall is at position 0 of each line.
//!
//! ```text
//!   | frame | ... | line n-1 | ... | line 1 | line 0 |     or the lines in reverse, if that is less
//! ```
//!
//! A board that two walls could have made has their corner at position 0 of line 0; if it is square,
//! its lines run whichever way is less, and otherwise across. So each afterstate has one key, up to
//! symmetry. The top bit marks the vertical lines of a board that is neither square nor a line.

use rules::board::Word;
use rules::{Grid, Move, Shape, Tile};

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

/// By the plain rules.
pub fn key<W: Word>(afterstate: &Grid) -> W {
    let shape = afterstate.shape();
    // A move leaves a line with both a tile and a gap.
    let could_have_made = |&wall: &Move| {
        let (lines, length) = shape.lines(wall);
        afterstate.is_packed(wall)
            && (0..lines).any(|line| (1..length).contains(&afterstate.line(wall, line).count()))
    };
    let towards = |wall, is_flipped| {
        turned::<W>(&if is_flipped { afterstate.flipped(wall) } else { *afterstate }, wall)
    };
    let find = |walls: [Move; 2]| walls.into_iter().find(could_have_made);
    match (find([Move::Left, Move::Right]), find([Move::Up, Move::Down])) {
        (Some(across), Some(along)) if shape.rows() == shape.columns() => {
            towards(across, along == Move::Down).min(towards(along, across == Move::Right))
        }
        (Some(across), Some(along)) => towards(across, along == Move::Down),
        (Some(wall), None) => towards(wall, false).min(towards(wall, true)),
        (None, Some(wall)) => {
            towards(wall, false).min(towards(wall, true)) | frame_bit(frames(shape).len() - 1)
        }
        (None, None) => panic!("an afterstate is packed against a wall"),
    }
}
