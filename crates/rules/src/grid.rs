//! A board as a plain array, with the moves written as the rules of the game state them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::setting::Invalid;
use crate::shape::{MAX_CELLS, Move, Shape};
use crate::tile::Tile;

/// A board with its tiles. Cells are numbered row by row from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Grid {
    /// Its rows and columns.
    shape: Shape,
    cells: [u8; MAX_CELLS],
}

impl Grid {
    /// From face values, with 0 for an empty cell: `Grid::from_rows(&[[2, 4, 8], [0, 0, 2]])`.
    pub fn from_rows(rows: &[impl AsRef<[u64]>]) -> Result<Self, Invalid> {
        let invalid = &Invalid::at("position");
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        if rows.iter().any(|row| row.as_ref().len() != columns) {
            return Err(invalid("its rows differ in length".into()));
        }
        let empty = Self::empty(Shape::new(rows.len(), columns).map_err(invalid)?);
        let mut faces = rows.iter().flat_map(AsRef::as_ref).enumerate().filter(|&(_, &face)| face != 0);
        faces.try_fold(empty, |grid, (cell, &face)| {
            Ok(grid.with(cell, Some(face.try_into().map_err(invalid)?)))
        })
    }

    /// A board with no tile.
    pub fn empty(shape: Shape) -> Self {
        Self { shape, cells: [0; MAX_CELLS] }
    }

    /// `tile_in` gives the tile in each cell.
    pub fn from_fn(shape: Shape, tile_in: impl Fn(usize) -> Option<Tile>) -> Self {
        let mut cells = [0; MAX_CELLS];
        for (number, cell) in cells[..shape.cells()].iter_mut().enumerate() {
            *cell = tile_in(number).map_or(0, Tile::exponent);
        }
        Self { shape, cells }
    }

    /// Its rows and columns.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The tile in a cell.
    pub fn get(&self, cell: usize) -> Option<Tile> {
        (self.cells[cell] != 0).then(|| Tile::from_exponent(self.cells[cell]))
    }

    /// Row by row, with 0 for an empty cell and for each cell that the shape lacks.
    pub fn exponents(&self) -> [u8; MAX_CELLS] {
        self.cells
    }

    /// The same board, with this in one cell.
    pub fn with(mut self, cell: usize, tile: Option<Tile>) -> Self {
        self.cells[cell] = tile.map_or(0, Tile::exponent);
        self
    }

    /// Row by row, without the empty cells.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        (0..self.shape.cells()).filter_map(|cell| self.get(cell))
    }

    /// All but the large tiles of a formation.
    pub fn numbered_tiles(&self) -> impl Iterator<Item = Tile> {
        self.tiles().filter(|&tile| tile != Tile::LARGE)
    }

    /// Of its tiles.
    pub fn sum(&self) -> u64 {
        self.numbered_tiles().map(Tile::value).sum()
    }

    /// `None` for an empty board.
    pub fn largest(&self) -> Option<Tile> {
        self.numbered_tiles().max()
    }

    /// Whether no cell is empty.
    pub fn is_full(&self) -> bool {
        self.tiles().count() == self.shape.cells()
    }

    /// With the lines that run towards this wall in the opposite order.
    pub fn flipped(&self, wall: Move) -> Self {
        let (lines, length) = self.shape.lines(wall);
        let places = (0..lines).flat_map(|line| (0..length).map(move |distance| (line, distance)));
        places.fold(*self, |grid, (line, distance)| {
            grid.with(
                self.shape.cell(wall, line, distance),
                self.get(self.shape.cell(wall, lines - 1 - line, distance)),
            )
        })
    }

    /// Whether no line has a gap between a tile and this wall.
    pub fn is_packed(&self, wall: Move) -> bool {
        let (lines, length) = self.shape.lines(wall);
        let is_empty = |line, distance| self.cells[self.shape.cell(wall, line, distance)] == 0;
        (0..lines)
            .all(|line| (1..length).all(|distance| is_empty(line, distance) || !is_empty(line, distance - 1)))
    }

    /// The tiles of one line, from the wall moved towards, without the gaps.
    pub fn line(&self, towards: Move, line: usize) -> impl Iterator<Item = Tile> {
        let (_, length) = self.shape.lines(towards);
        (0..length).filter_map(move |distance| self.get(self.shape.cell(towards, line, distance)))
    }

    /// The afterstate, or `None` when the move changes nothing and so is not legal.
    pub fn slide(&self, towards: Move) -> Option<Self> {
        let mut after = Self::empty(self.shape);
        for line in 0..self.shape.lines(towards).0 {
            let mut tiles = self.line(towards, line).peekable();
            let mut distance = 0;
            while let Some(tile) = tiles.next() {
                let partner = tiles.next_if(|&next| next == tile && tile != Tile::LARGE);
                let placed = partner.map_or(tile, Tile::doubled);
                after = after.with(self.shape.cell(towards, line, distance), Some(placed));
                distance += 1;
            }
        }
        (after != *self).then_some(after)
    }

    /// The points for the move that makes this afterstate. A merge scores the tile that it makes, which
    /// is also what it adds to the sum over all tiles of value times exponent.
    pub fn gain(&self, afterstate: &Self) -> u64 {
        let built = |grid: &Self| {
            grid.numbered_tiles().map(|tile| u64::from(tile.exponent()) * tile.value()).sum::<u64>()
        };
        built(afterstate) - built(self)
    }

    /// One string a row, with every cell padded to `width`.
    pub fn rows(&self, width: usize) -> Vec<String> {
        let face = |cell| self.get(cell).map_or(".".to_string(), |tile| tile.to_string());
        let columns = self.shape.columns();
        (0..self.shape.rows())
            .map(|row| {
                let cells = row * columns..(row + 1) * columns;
                cells.map(|cell| format!("{:>width$}", face(cell))).collect::<Vec<_>>().join(" ")
            })
            .collect()
    }
}

/// The face-value notation on one line: `2 4 . / . 8 .`.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rows(0).join(" / "))
    }
}

impl From<Grid> for String {
    fn from(grid: Grid) -> Self {
        grid.to_string()
    }
}

/// Reads only what `Display` writes, in which a single row is a line. What users type goes to [`crate::notation`].
impl TryFrom<String> for Grid {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let tile = |face: &str| match face {
            "." => Ok(None),
            "x" => Ok(Some(Tile::LARGE)),
            number => number.parse().map(Some),
        };
        let row = |row: &str| row.split_whitespace().map(tile).collect::<Result<Vec<_>, String>>();
        let rows = text.split('/').map(row).collect::<Result<Vec<_>, _>>()?;
        let columns = rows[0].len();
        if rows.iter().any(|row| row.len() != columns) {
            return Err(format!("the rows of `{text}` differ in length"));
        }
        Ok(Self::from_fn(Shape::new(rows.len(), columns)?, |cell| rows[cell / columns][cell % columns]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::parse;

    fn slid(position: &str, towards: Move) -> Option<String> {
        let grid = parse(position, None).unwrap();
        grid.slide(towards).map(|after| after.to_string())
    }

    #[test]
    fn merging_starts_at_the_wall_and_happens_once_a_tile() {
        for (before, towards, after) in [
            ("2 2 4", Move::Left, "4 4 ."),
            ("2 2 2", Move::Left, "4 2 ."),
            ("2 2 2", Move::Right, ". 2 4"),
            ("2 2 2 2", Move::Left, "4 4 . ."),
            ("2 . . 2", Move::Right, ". . . 4"),
            ("2 4 / 2 . / 2 4", Move::Up, "4 8 / 2 . / . ."),
            ("2 4 / 2 . / 2 4", Move::Down, ". . / 2 . / 4 8"),
            ("32768 32768 .", Move::Left, "65536 . ."),
        ] {
            assert_eq!(slid(before, towards).as_deref(), Some(after), "{before} {towards}");
        }
    }

    #[test]
    fn a_move_that_changes_nothing_is_illegal() {
        assert_eq!(slid("2 4 .", Move::Left), None);
        assert_eq!(slid("2 2 .", Move::Up), None);
    }
}
