//! Reads a code with one character for each cell, row by row from the top left.
//!
//! `0` is an empty cell, and any other character is the tile's exponent: `1` is 2 and `a` is 1024.
//! A code after `0x` is a number, so it may lack its leading zeros.

use super::Layout;
use crate::{Shape, Tile};

/// Programs that keep every board in 16 digits fill the cells that a smaller board lacks with `f`.
const WALL: u32 = 15;

pub fn layout(code: &str, board: Option<Shape>) -> Result<Layout, String> {
    let board = board.unwrap_or(Shape::CLASSIC);
    let digits = exponents(code)?;
    let count = digits.len();
    let cells = board.cells();
    let may_have_walls = cells < 16 && count <= 16;
    let exponents = if count == cells {
        digits
    } else if may_have_walls && (count == 16 || is_hexadecimal(code) && count > cells) {
        inside_walls(&padded(&digits, 16), board)?
    } else if count > cells || !is_hexadecimal(code) {
        let hint = if count < cells { ", or put 0x before a code that lacks its leading zeros" } else { "" };
        return Err(format!(
            "`{code:.40}` is not rows of tiles. As a code it has {count} cells, but the board is {board}: \
             give the board that it is for{hint}"
        ));
    } else if may_have_walls && inside_walls(&padded(&digits, 16), board).is_ok() {
        return Err(format!("each `f` of `{code}` may be a wall or a tile: write the code's leading zeros"));
    } else {
        padded(&digits, cells)
    };
    let face = |exponent: u32| if exponent == 0 { String::new() } else { (1u64 << exponent).to_string() };
    Ok(Layout::Flat(exponents.into_iter().map(face).collect()))
}

/// Whether a word has the characters of a code. One of letters alone is more likely a word.
pub fn is_code(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && exponents(word).is_ok()
}

pub fn is_hexadecimal(code: &str) -> bool {
    code.len() > 2 && (code.starts_with("0x") || code.starts_with("0X"))
}

fn exponents(code: &str) -> Result<Vec<u32>, String> {
    let digits = if is_hexadecimal(code) { &code[2..] } else { code };
    let exponent = |(digit, cell): (char, usize)| {
        digit.to_digit(u32::from(Tile::MAX.exponent()) + 1).ok_or_else(|| {
            format!("`{code:.40}` is neither rows of tiles nor a code: its cell {cell} is `{digit}`, not one of 0-9 and a-q")
        })
    };
    digits.chars().zip(1..).map(exponent).collect()
}

fn padded(digits: &[u32], length: usize) -> Vec<u32> {
    [&vec![0; length - digits.len()], digits].concat()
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
            "the code has more cells than a {board} board: the cells outside it must all be walls (`f`)"
        )),
    }
}
