//! Reads a position in any of the notations of `docs/usage.md`.

use serde_json::Value;

use super::{Grid, Shape, Tile, text};

const UNCLEAR_SIZE: &str = "a row or the last column is only separators, so the board's size is unclear: \
    remove them, write the empty cells as 0, or give the board";

/// Cells as typed, before the board is known.
enum Layout {
    Rows(Vec<Vec<String>>),
    Flat(Vec<String>),
}

/// `board` is the shape that the user gave, if any.
pub fn parse(typed: &str, board: Option<Shape>) -> Result<Grid, String> {
    let typed = typed.trim_start_matches('\u{feff}').trim();
    let layout = if typed.starts_with(['[', '{']) { from_json(typed)? } else { from_text(typed, board)? };
    let (shape, cells) = match layout {
        Layout::Rows(rows) => (shape_of_rows(&rows, board)?, rows.concat()),
        Layout::Flat(cells) => (shape_of_flat(cells.len(), board)?, cells),
    };
    cells.iter().enumerate().try_fold(Grid::empty(shape), |grid, (cell, face)| {
        let (row, column) = (cell / shape.columns() + 1, cell % shape.columns() + 1);
        let tile = parse_face(face).map_err(|cause| format!("row {row}, column {column}: {cause}"))?;
        Ok(grid.with(cell, tile))
    })
}

fn parse_face(face: &str) -> Result<Option<Tile>, String> {
    let face = face.strip_suffix(".0").unwrap_or(face);
    match face {
        "0" | "." | "-" | "_" | "" => Ok(None),
        _ => face.parse().map(Some),
    }
}

fn shape_of_rows(rows: &[Vec<String>], board: Option<Shape>) -> Result<Shape, String> {
    let columns = rows.first().map_or(0, Vec::len);
    if let Some(index) = rows.iter().position(|row| row.len() != columns) {
        return Err(format!("row {} has {} cells, but row 1 has {columns}", index + 1, rows[index].len()));
    }
    let shape = Shape::new(rows.len(), columns)?;
    match board {
        Some(board) if board != shape => {
            let hint = match shape.rows() == 1 && board.cells() == columns {
                true => "split its rows by `/`, or put commas between its cells and [ ] around them",
                false => "rows are split by `/` or new lines",
            };
            Err(format!("the position is {shape}, but the board is {board} ({hint})"))
        }
        _ => Ok(shape),
    }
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

fn from_text(typed: &str, board: Option<Shape>) -> Result<Layout, String> {
    let rows: Vec<Vec<String>> = typed
        .split(['\n', '\r'])
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split('/'))
        .map(cells_of_row)
        .filter(|row| !row.is_empty())
        .collect();
    let has_blank_row = rows.iter().any(|row| row.iter().all(String::is_empty));
    let has_blank_end = rows.iter().all(|row| row.last().is_some_and(String::is_empty));
    match &rows[..] {
        [] => Err("the position is empty".into()),
        // Spreadsheets write these both for empty cells and for nothing at all.
        _ if board.is_none() && (has_blank_row || has_blank_end) => Err(UNCLEAR_SIZE.into()),
        [row] if row.len() == 1 => from_code(&row[0]),
        _ => Ok(Layout::Rows(rows)),
    }
}

/// Nothing between two commas or semicolons is an empty cell, as spreadsheets write it.
fn cells_of_row(row: &str) -> Vec<String> {
    let mut cells = Vec::new();
    for field in row.split([',', ';']) {
        let before = cells.len();
        cells.extend(field.split_whitespace().map(|face| face.trim_matches('"').to_string()));
        if cells.len() == before && row.contains([',', ';']) {
            cells.push(String::new());
        }
    }
    cells
}

fn from_code(code: &str) -> Result<Layout, String> {
    let digits = code.strip_prefix("0x").or(code.strip_prefix("0X")).unwrap_or(code);
    let face = |(index, digit): (usize, char)| match digit.to_digit(u32::from(Tile::MAX.exponent()) + 1) {
        Some(0) => Ok(String::new()),
        Some(exponent) => Ok((1u64 << exponent).to_string()),
        None => Err(format!("cell {} of the code is `{digit}`, not one of 0-9 and a-q", index + 1)),
    };
    digits.chars().enumerate().map(face).collect::<Result<_, _>>().map(Layout::Flat)
}

fn from_json(typed: &str) -> Result<Layout, String> {
    let json: Value = serde_json::from_str(typed).map_err(|cause| format!("not valid JSON: {cause}"))?;
    if let Value::Array(items) = &json {
        return Ok(match nested(items) {
            Some(rows) => Layout::Rows(rows),
            None => Layout::Flat(items.iter().map(json_face).collect()),
        });
    }
    let columns = json["grid"]["cells"]
        .as_array()
        .and_then(|columns| nested(columns))
        .ok_or("a saved game needs `grid.cells`, a list of columns")?;
    let height = columns.first().map_or(0, Vec::len);
    if columns.iter().any(|column| column.len() != height) {
        return Err("the columns of `grid.cells` differ in length".into());
    }
    let row = |y: usize| columns.iter().map(|column| column[y].clone()).collect();
    Ok(Layout::Rows((0..height).map(row).collect()))
}

fn nested(lists: &[Value]) -> Option<Vec<Vec<String>>> {
    lists.iter().map(|list| Some(list.as_array()?.iter().map(json_face).collect())).collect()
}

fn json_face(cell: &Value) -> String {
    match cell.get("value").unwrap_or(cell) {
        Value::Null => String::new(),
        Value::String(face) => text::join(text::items(face), " "),
        other => other.as_f64().map_or(other.to_string(), |number| number.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(typed: &str, board: &str) -> Result<String, String> {
        parse(typed, board.parse().ok()).map(|grid| grid.to_string())
    }

    #[test]
    fn every_notation_gives_the_same_grid() {
        let saved = r#"{"grid":{"size":2,"cells":[[{"position":{"x":0,"y":0},"value":2},null],
            [{"value":1024},null],[null,{"value":65536}]]},"score":0}"#;
        for (typed, board) in [
            ("2 1024 . / . . 65536", ""),
            ("\u{feff}2,1024,0\r\n\r\n-\t_\t65536\r\n", "2x3"),
            ("2;1024;\n;;65536", ""),
            ("# a/b\n2.0,1024.0,0.0\n0.0,0.0,65536.0", ""),
            ("[[2,1024,0],[0,null,65536]]", ""),
            ("[2,1024.0,0,0,0,65536]", "2x3"),
            ("1a000g", "2x3"),
            ("0X1A000G", "2x3"),
            (saved, ""),
        ] {
            assert_eq!(read(typed, board).as_deref(), Ok("2 1024 . / . . 65536"), "{typed}");
        }
    }

    #[test]
    fn one_row_is_a_line() {
        assert_eq!(read("2 4 . .", "").as_deref(), Ok("2 4 . ."));
        assert_eq!(parse("2/4/.", None).unwrap().shape().to_string(), "3x1");
    }

    #[test]
    fn faults_are_located() {
        for (typed, board, expected) in [
            ("2 4 / 8 1000", "", "row 2, column 2: 1000 is not a power of two; did you mean 1024?"),
            ("2 4 / 8", "", "row 2 has 1 cells"),
            ("2 4 / 8 .", "3x3", "is 2x2, but the board is 3x3"),
            ("[2,4,0]", "", "3 cells, but the board is 4x4"),
            ("12z0", "2x2", "cell 3"),
            ("[[2,-4],[0,0]]", "", "row 1, column 2"),
            ("{}", "", "grid.cells"),
            ("2,4,0,\n0,8,2,", "", "size is unclear"),
            ("2,4,0\n0,8,2\n,,", "", "size is unclear"),
            ("2,4,0,\n0,8,2,", "2x3", "is 2x4"),
            ("[]", "", "2 to 25 cells"),
        ] {
            let error = read(typed, board).unwrap_err();
            assert!(error.contains(expected), "{typed}: {error}");
        }
    }
}
