//! Reads a code with one character for each cell, row by row from the top left.
//!
//! `0` is an empty cell, and any other character is the tile's exponent: `1` is 2 and `a` is 1024.

use super::Layout;
use crate::{Shape, Tile};

/// Programs that keep every board in 16 digits fill the cells that a smaller board lacks with `f`.
const WALL: u32 = 15;

pub fn layout(code: &str, board: Option<Shape>) -> Result<Layout, String> {
    let digits = code.strip_prefix("0x").or(code.strip_prefix("0X")).unwrap_or(code);
    let exponent = |(index, digit): (usize, char)| {
        let exponent = digit.to_digit(u32::from(Tile::MAX.exponent()) + 1);
        exponent.ok_or_else(|| format!("cell {} of the code is `{digit}`, not one of 0-9 and a-q", index + 1))
    };
    let mut exponents: Vec<u32> = digits.chars().enumerate().map(exponent).collect::<Result<_, _>>()?;
    if let Some(board) = board.filter(|board| exponents.len() == 16 && board.cells() < 16) {
        exponents = inside_walls(&exponents, board)?;
    }
    let face = |exponent: u32| if exponent == 0 { String::new() } else { (1u64 << exponent).to_string() };
    Ok(Layout::Flat(exponents.into_iter().map(face).collect()))
}

/// The cells of the one part of a 4x4 board that has this shape and only walls around it.
fn inside_walls(exponents: &[u32], board: Shape) -> Result<Vec<u32>, String> {
    let corners = (0..16).map(|cell| (cell / 4, cell % 4));
    let fitting = corners.filter(|(top, left)| top + board.rows() <= 4 && left + board.columns() <= 4);
    let mut parts = fitting.filter_map(|(top, left)| {
        let (rows, columns) = (top..top + board.rows(), left..left + board.columns());
        let (inside, outside): (Vec<usize>, Vec<usize>) =
            (0..16).partition(|cell| rows.contains(&(cell / 4)) && columns.contains(&(cell % 4)));
        let is_walled = outside.iter().all(|&cell| exponents[cell] == WALL);
        is_walled.then(|| inside.iter().map(|&cell| exponents[cell]).collect())
    });
    match (parts.next(), parts.next()) {
        (Some(part), None) => Ok(part),
        (Some(_), _) => {
            Err(format!("the code has more walls (`f`) than a {board} board leaves: check the board"))
        }
        (None, _) => Err(format!(
            "the code has 16 cells, but the board is {board}: the cells outside it must all be walls (`f`)"
        )),
    }
}
