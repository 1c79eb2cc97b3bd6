//! Reads a position in any of the notations of `docs/usage.md`.
//!
//! The text is first cut into cells: by [`json`] if it is a JSON list or holds a saved game, and
//! otherwise by [`printed`], which leaves a lone word to [`code`]. The cells are then fitted to the board
//! and read as tiles. Where a text can be read as two different boards, it is refused with the reason.

mod code;
mod json;
mod marks;
mod printed;
#[cfg(test)]
mod tests;

pub(crate) use code::is_hexadecimal;

use crate::setting::Invalid;
use crate::{Grid, Shape, Tile, text};

const LONGEST_TEXT: usize = 1 << 20;
const EMPTY_MARKS: [&str; 13] = ["", "0", ".", "-", "_", "·", "•", "∙", "–", "—", "null", "none", "nan"];

type Row = Vec<String>;

/// Cells as they were typed, before the board is known.
enum Layout {
    Rows(Vec<Row>),
    /// All cells in reading order, with no sign of where a row ends.
    Flat(Row),
}

/// `board` is the shape that the user gave, if any.
pub fn parse(typed: &str, board: Option<Shape>) -> Result<Grid, String> {
    if typed.len() > LONGEST_TEXT {
        return Err(format!("a position may take up to 1 MiB, and this one takes {} bytes", typed.len()));
    }
    let typed = typed.trim_start_matches('\u{feff}');
    let layout = json::layout(typed).unwrap_or_else(|| printed::layout(typed, board))?;
    // A stray word also makes its row too long, and is the cause to report.
    check_words(&layout)?;
    let (shape, cells) = match layout {
        Layout::Rows(rows) => (shape_of_rows(&rows, board)?, rows.concat()),
        Layout::Flat(cells) => (shape_of_flat(cells.len(), board)?, cells),
    };
    cells.iter().enumerate().try_fold(Grid::empty(shape), |grid, (cell, face)| {
        let (row, column) = (cell / shape.columns() + 1, cell % shape.columns() + 1);
        let tile = parse_face(face).map_err(|cause| match as_exponents(&cells, shape) {
            Some(faces) => format!(
                "row {row}, column {column}: {cause} The cells look like exponents (1 for the tile 2, 2 for \
                 4, and so on), but face values are needed. Read that way, the position is `{faces}`",
                cause = if cause.ends_with('?') { cause } else { cause + "." }
            ),
            None => format!("row {row}, column {column}: {cause}"),
        })?;
        Ok(grid.with(cell, tile))
    })
}

/// Reads any notation that the command line takes.
impl std::str::FromStr for Grid {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        parse(typed, None).map_err(Invalid::at("position"))
    }
}

/// A whole number, also as programs print a float: `2.`, `2.0` or `2.0e+00`.
fn number(face: &str) -> Option<u64> {
    let value: f64 = face.parse().ok().filter(|_| face.starts_with(|first: char| first.is_ascii_digit()))?;
    // `1.024` and `2.000` may have a point between the thousands, and are left for the user to rewrite.
    let has_thousands = face.split_once('.').is_some_and(|(_, rest)| rest.len() == 3 && value != 0.0);
    (value.fract() == 0.0 && value < 1e18 && !has_thousands).then_some(value as u64)
}

fn is_empty(face: &str) -> bool {
    EMPTY_MARKS.iter().any(|mark| face.eq_ignore_ascii_case(mark)) || number(face) == Some(0)
}

/// Whether it is written as a cell is. Its number may still be no tile.
fn is_cell(face: &str) -> bool {
    is_empty(face) || number(face).is_some() || face.starts_with("2^")
}

fn is_tile(face: &str) -> bool {
    matches!(parse_face(face), Ok(Some(_)))
}

fn check_words(layout: &Layout) -> Result<(), String> {
    let stray_in = |cells: &Row| {
        let (word, place) = cells.iter().zip(1..).find(|(cell, _)| !is_cell(cell))?;
        Some((place, format!("`{word:.40}` is not a tile: write a power of two, or 0 for an empty cell")))
    };
    let fault = match layout {
        Layout::Rows(rows) => rows.iter().zip(1..).find_map(|(cells, row)| {
            stray_in(cells).map(|(column, why)| format!("row {row}, column {column}: {why}"))
        }),
        Layout::Flat(cells) => stray_in(cells).map(|(cell, why)| format!("cell {cell}: {why}")),
    };
    fault.map_or(Ok(()), Err)
}

fn parse_face(face: &str) -> Result<Option<Tile>, String> {
    match number(face) {
        _ if is_empty(face) => Ok(None),
        Some(value) => value.try_into().map(Some),
        // The message quotes the cell, so a very long one is cut.
        None => face.chars().take(40).collect::<String>().parse().map(Some),
    }
}

/// The position in face values, if every cell could be an exponent.
fn as_exponents(cells: &[String], shape: Shape) -> Option<String> {
    let face = |cell: &String| match number(cell) {
        _ if is_empty(cell) => Some(".".into()),
        Some(exponent) if exponent <= Tile::MAX.exponent().into() => Some((1u64 << exponent).to_string()),
        _ => None,
    };
    let faces: Row = cells.iter().map(face).collect::<Option<_>>()?;
    Some(text::join(faces.chunks(shape.columns()).map(|row| row.join(" ")), " / "))
}

fn shape_of_rows(rows: &[Row], board: Option<Shape>) -> Result<Shape, String> {
    let columns = usual_length(rows);
    let odd = rows.iter().position(|row| row.len() != columns);
    if let Some((odd, usual)) = odd.zip(rows.iter().position(|row| row.len() == columns)) {
        let hint = if rows[odd].len() < columns { ". Write an empty cell as 0" } else { "" };
        return Err(format!(
            "row {} has {} cells, but row {} has {columns}: `{:.60}` and `{:.60}`{hint}",
            odd + 1,
            rows[odd].len(),
            usual + 1,
            rows[odd].join(" "),
            rows[usual].join(" ")
        ));
    }
    let shape = Shape::new(rows.len(), columns)?;
    match board {
        Some(board) if board != shape => {
            let hint = match shape.rows() == 1 && board.cells() == columns {
                true => "split its rows by `/`, or put [ ] around it",
                false => "rows are split by `/` or new lines",
            };
            Err(format!("the position is {shape}, but the board is {board} ({hint})"))
        }
        _ => Ok(shape),
    }
}

/// The length that most rows have, or the longest of those that tie.
fn usual_length(rows: &[Row]) -> usize {
    let mut lengths = Vec::from_iter(rows.iter().map(Vec::len));
    lengths.sort_unstable();
    lengths.chunk_by(usize::eq).max_by_key(|equal| equal.len()).map_or(0, |equal| equal[0])
}

fn shape_of_flat(cells: usize, board: Option<Shape>) -> Result<Shape, String> {
    let shape = board.unwrap_or(Shape::CLASSIC);
    if cells != shape.cells() {
        return Err(format!(
            "the position has {cells} cells, but the board is {shape}: give the board that it is for"
        ));
    }
    Ok(shape)
}
