//! The size of a board, and the lines of cells along which each move slides the tiles.

use std::{fmt, str::FromStr};

crate::keywords! {
    /// The wall towards which the tiles slide.
    pub enum Move { Left = "left", Right = "right", Up = "up", Down = "down" }
}

pub const MAX_CELLS: usize = 25;

/// The size of a board. Cells are numbered row by row from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    rows: u8,
    columns: u8,
}

impl Shape {
    pub const CLASSIC: Self = Self { rows: 4, columns: 4 };

    pub fn new(rows: usize, columns: usize) -> Result<Self, String> {
        if !(2..=MAX_CELLS).contains(&rows.saturating_mul(columns)) {
            return Err(format!("a board has 2 to {MAX_CELLS} cells, which {rows}x{columns} does not"));
        }
        Ok(Self { rows: rows as u8, columns: columns as u8 })
    }

    pub fn rows(self) -> usize {
        self.rows.into()
    }

    pub fn columns(self) -> usize {
        self.columns.into()
    }

    pub fn cells(self) -> usize {
        self.rows() * self.columns()
    }

    pub fn is_line(self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    pub fn is_border(self, cell: usize) -> bool {
        let (row, column) = (cell / self.columns(), cell % self.columns());
        row == 0 || column == 0 || row == self.rows() - 1 || column == self.columns() - 1
    }

    /// How many lines a move slides, and how long they are.
    pub fn lines(self, towards: Move) -> (usize, usize) {
        match towards {
            Move::Left | Move::Right => (self.rows(), self.columns()),
            Move::Up | Move::Down => (self.columns(), self.rows()),
        }
    }

    /// The cell of a line that is `distance` from the wall moved towards.
    pub fn cell(self, towards: Move, line: usize, distance: usize) -> usize {
        let (row, column) = match towards {
            Move::Left => (line, distance),
            Move::Right => (line, self.columns() - 1 - distance),
            Move::Up => (distance, line),
            Move::Down => (self.rows() - 1 - distance, line),
        };
        row * self.columns() + column
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides: Result<Vec<usize>, _> =
            text.split(['x', 'X', '×', '*']).map(|side| side.trim().parse()).collect();
        match sides.as_deref() {
            Ok(&[rows, columns]) => Self::new(rows, columns),
            _ => Err(format!("`{text}` is not a board: give rows x columns, such as 4x4")),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}
