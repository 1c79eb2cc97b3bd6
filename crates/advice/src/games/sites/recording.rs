//! Builds a game from the records of a site's replay, and holds each against the rules.

use rules::{Grid, Move, Play, Setup, Shape, Tile};

use crate::games::Replay;

/// These records only place a tile.
pub const OPENING_RECORDS: usize = 2;

/// A move, and the tile that appears after it.
pub struct Record {
    pub towards: Move,
    pub row: usize,
    pub column: usize,
    pub is_four: bool,
}

pub struct Recording(Play);

impl Recording {
    pub fn new(shape: Shape) -> Self {
        Self(Play::new(Grid::empty(shape)))
    }

    pub fn add(&mut self, Record { towards, row, column, is_four }: Record) -> Result<(), String> {
        let before = self.0.last();
        let is_opening = self.0.start.tiles().count() < OPENING_RECORDS;
        let after = if is_opening { Some(before) } else { before.slide(towards) };
        let after = after.ok_or_else(|| format!("the move {towards} changes nothing in `{before}`"))?;
        let shape = after.shape();
        let place = || format!("row {}, column {}", row + 1, column + 1);
        let cell = row * shape.columns() + column;
        if row >= shape.rows() || column >= shape.columns() {
            return Err(format!("its tile appears at {}, which is off the {shape} board", place()));
        } else if after.get(cell).is_some() {
            return Err(format!("its tile appears at {}, which is taken in `{after}`", place()));
        }
        let board = after.with(cell, Some(Tile::from_exponent(1 + u8::from(is_four))));
        if is_opening {
            self.0.start = board;
        } else {
            self.0.push(towards, board);
        }
        Ok(())
    }

    pub fn undo(&mut self, moves: u64) -> Result<(), String> {
        let made = self.0.turns.len() as u64;
        let kept = made.checked_sub(moves).ok_or_else(|| format!("it undoes {moves} of {made} moves"))?;
        self.0.turns.truncate(kept as usize);
        Ok(())
    }

    pub fn finish(self) -> Result<Replay, String> {
        if self.0.start.tiles().count() < OPENING_RECORDS {
            return Err("it is missing, and a game opens with two tiles".into());
        }
        let setup = Setup { board: Some(self.0.start.shape().to_string()), ..Setup::default() };
        let rules = setup.validate().map_err(|why| why.to_string())?.with_target(Tile::OUT_OF_REACH);
        Ok(Replay::new(rules, self.0))
    }
}
