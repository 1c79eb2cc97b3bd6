//! The game behind the Gymnasium environment.

use std::sync::Arc;

use library::games::values::Values;
use library::games::{GameFile, Match, PlayedBy, Refusal, Turn};
use library::{Advisor, input};
use numpy::PyArray2;
use pyo3::prelude::*;
use rules::{Move, Player, Setup};

use crate::convert::{Texts, array, exception, refusal, settings};
use crate::table::Table;

#[pyclass(module = "solve2048._native")]
pub struct Game {
    advisor: Option<Arc<Advisor>>,
    game: Match,
}

#[pymethods]
impl Game {
    /// With the rules and the tiles of the table, or else with these rules and random tiles.
    #[new]
    fn new(table: Option<&Table>, rules: Texts) -> PyResult<Self> {
        if let Some(Table(advisor)) = table {
            return Ok(Self {
                advisor: Some(advisor.clone()),
                game: Match::for_agent(advisor, 0).map_err(exception)?,
            });
        }
        let rules = input::with_positions_read(&settings::<Setup>(&rules)?)
            .map_err(exception)?
            .validate()
            .map_err(refusal)?;
        if rules.player != Player::Best {
            return Err(refusal("player: here the agent chooses the moves"));
        }
        Ok(Self { advisor: None, game: Match::with_random_tiles(&rules, 0).map_err(exception)? })
    }

    fn restart(&mut self, seed: u64) -> PyResult<()> {
        let game = match &self.advisor {
            Some(advisor) => Match::against(advisor, seed),
            None => Match::with_random_tiles(self.game.rules(), seed),
        };
        game.map(|game| self.game = game).map_err(exception)
    }

    /// Whether the move was legal. One that leaves a formation or a region is, and loses.
    fn press(&mut self, action: usize) -> PyResult<bool> {
        let towards = *Move::ALL.get(action).ok_or_else(|| refusal("an action is 0 to 3"))?;
        let refused = self.game.press(towards).map_err(exception)?;
        if refused == Some(Refusal::NotAllowed) {
            self.game.resign();
        }
        Ok(refused != Some(Refusal::Illegal))
    }

    fn board<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        array(py, &self.game.now.board)
    }

    fn text(&self) -> String {
        let board = &self.game.now.board;
        board.rows(board.largest().map_or(1, |tile| tile.to_string().len())).join("\n")
    }

    fn score(&self) -> u64 {
        self.game.now.score
    }

    fn is_over(&self) -> bool {
        self.game.now.turn != Turn::Move
    }

    fn is_won(&self) -> bool {
        self.game.now.turn == Turn::Won
    }

    fn legal(&self) -> [bool; 4] {
        Move::ALL.map(|towards| !self.is_over() && self.game.now.board.slide(towards).is_some())
    }

    /// Of each move, with infinity for an illegal one. `None` unless the run knows those of all legal moves.
    fn regrets(&self) -> PyResult<Option<Vec<f64>>> {
        let Some(advisor) = self.advisor.as_ref().filter(|_| !self.is_over()) else { return Ok(None) };
        let values = Values::of(advisor, &self.game.now.board).map_err(exception)?;
        let regret =
            |(towards, is_legal)| if is_legal { values.regret(towards) } else { Some(f64::INFINITY) };
        Ok(Move::ALL.into_iter().zip(self.legal()).map(regret).collect())
    }

    fn save(&self, path: std::path::PathBuf) -> PyResult<()> {
        GameFile::check(&path, PlayedBy::Env)
            .and_then(|mut file| file.save(&self.game.replay))
            .map_err(exception)
    }
}
