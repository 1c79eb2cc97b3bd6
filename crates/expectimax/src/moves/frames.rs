//! Keys for a game with every symmetry of its board: the afterstate, turned so that the wall that it was
//! moved towards is at position 0 of each line.
//!
//! ```text
//!   | frame | ... | line n-1 | ... | line 1 | line 0 |     or the lines in reverse, if that is less
//! ```
//!
//! A board that two walls could have made has their corner at position 0 of line 0. If it is square, its
//! lines then run whichever way gives the lesser key, and otherwise they are its rows. So an afterstate and
//! all its images have one key.
//!
//! On a board that is neither a square nor a line, rows and columns differ in length. A key's *frame* says
//! which its lines are: the top bit is set for columns.

use fearless_simd::prelude::*;
use rules::board::Word;
use rules::{Grid, Move, Shape, Tile};

use super::lanes::{Cell, Cells, Mask, Walk, compare};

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

/// The key of an afterstate, by the plain rules.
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

/// What [`key`] does, for vectors of slid lines that are in this frame. Gives those whose keys are in the second.
#[inline(always)]
pub(super) fn normalise<S: Simd>(
    simd: S,
    walk: Walk,
    frame: usize,
    cells: &mut Cells<S>,
    spare: &mut Cells<S>,
) -> Mask<S> {
    let Walk { lines, length, .. } = walk;
    let (zero, none) = (Cell::<S>::splat(simd, 0), Mask::<S>::splat(simd, false));
    // The gaps grow or shrink from line to line just if a second wall could have made the board.
    let (mut grows, mut shrinks, mut gaps_before) = (none, none, zero);
    for line in 0..if lines == 1 { 0 } else { lines } {
        let mut gaps = zero;
        for cell in &cells[line * length..][..length] {
            gaps -= cell.simd_eq(zero).to_vector();
        }
        if line > 0 {
            (grows, shrinks) = (grows | gaps_before.simd_gt(gaps), shrinks | gaps.simd_gt(gaps_before));
        }
        gaps_before = gaps;
    }
    let has_corner = grows ^ shrinks;

    let mut is_less = none;
    for line in (0..lines / 2).rev() {
        for at in 0..length {
            is_less =
                compare::<S>(is_less, cells[line * length + at], cells[(lines - 1 - line) * length + at]);
        }
    }
    let flips = has_corner.select(grows, is_less);
    for line in 0..lines / 2 {
        for at in 0..length {
            swap::<S>(cells, flips, line * length + at, (lines - 1 - line) * length + at);
        }
    }

    if lines == length {
        let mut is_less = none;
        for line in 1..lines {
            for at in 0..line {
                is_less = compare::<S>(is_less, cells[at * length + line], cells[line * length + at]);
            }
        }
        for line in 1..lines {
            for at in 0..line {
                swap::<S>(cells, is_less & has_corner, at * length + line, line * length + at);
            }
        }
    }
    if frame == 0 {
        return none;
    }
    spare[..lines * length].copy_from_slice(&cells[..lines * length]);
    for line in 0..lines {
        for at in 0..length {
            cells[at * lines + line] = has_corner.select(spare[line * length + at], spare[at * lines + line]);
        }
    }
    !has_corner
}

#[inline(always)]
fn swap<S: Simd>(cells: &mut Cells<S>, mask: Mask<S>, a: usize, b: usize) {
    let change = (cells[a] ^ cells[b]) & mask.to_vector();
    cells[a] ^= change;
    cells[b] ^= change;
}
