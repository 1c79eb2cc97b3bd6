//! The game behind the Gymnasium environment.

use library::games::values::Values;
use library::games::{GameFile, Match, PlayedBy, Refusal, Rules, Stage};
use library::settings::{Settings, Setup};
use library::{Move, Player};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{Texts, array, exception, refusal, settings};
use crate::table::Table;

/// Those of [`Game::new`].
type Arguments<'a> = (Option<&'a Py<Table>>, Texts);
/// The seed, the actions since, and the board that they lead to.
type State = (u64, Vec<usize>, String);

#[pyclass(module = "solve2048._native")]
pub struct Game {
    table: Option<Py<Table>>,
    game: Match,
    seed: u64,
    /// The legal ones since the game began.
    actions: Vec<usize>,
}

#[pymethods]
impl Game {
    /// With the rules and the tiles of the table, or else with these rules and random tiles.
    #[new]
    fn new(table: Option<Py<Table>>, rules: Texts) -> PyResult<Self> {
        let game = match &table {
            Some(table) => Match::for_agent(&table.get().advisor, 0).map_err(exception)?,
            None => Match::with_random_tiles(&rules_for_agent(&rules)?, 0).map_err(exception)?,
        };
        Ok(Self { table, game, seed: 0, actions: Vec::new() })
    }

    /// The copy shares the table, which never changes.
    fn __deepcopy__(&self, py: Python, _memo: &Bound<PyAny>) -> Self {
        let table = self.table.as_ref().map(|table| table.clone_ref(py));
        Self { table, game: self.game.clone(), seed: self.seed, actions: self.actions.clone() }
    }

    /// A pickled game is played again from its seed, which also restores the tiles that are still to come.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Arguments<'_>, State) {
        let rules = self.game.rules().setup().notable().into_iter();
        let rules = rules.map(|(rule, text)| (rule.key.into(), text)).collect();
        (py.get_type::<Self>(), (self.table.as_ref(), rules), (self.seed, self.actions.clone(), self.text()))
    }

    fn __setstate__(&mut self, state: State) -> PyResult<()> {
        let (seed, actions, board) = state;
        self.restart(seed)?;
        actions.into_iter().try_for_each(|action| self.press(action).map(drop))?;
        if self.text() != board {
            return Err(refusal("the game cannot be restored: its run has changed since it was pickled"));
        }
        Ok(())
    }

    fn restart(&mut self, seed: u64) -> PyResult<()> {
        let game = match &self.table {
            Some(table) => Match::against(&table.get().advisor, seed),
            None => Match::with_random_tiles(self.game.rules(), seed),
        };
        self.game = game.map_err(exception)?;
        self.seed = seed;
        self.actions.clear();
        Ok(())
    }

    /// Whether the move was legal. One that leaves a formation or a region is, and loses.
    fn press(&mut self, action: usize) -> PyResult<bool> {
        let towards = *Move::ALL.get(action).ok_or_else(|| refusal("an action is 0 to 3"))?;
        let refused = self.game.press(towards).map_err(exception)?;
        if refused == Some(Refusal::NotAllowed) {
            self.game.resign();
        }
        let is_legal = refused != Some(Refusal::Illegal);
        self.actions.extend(is_legal.then_some(action));
        Ok(is_legal)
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
        self.game.now.stage != Stage::Move
    }

    fn is_won(&self) -> bool {
        self.game.now.stage == Stage::Won
    }

    fn legal(&self) -> [bool; 4] {
        Move::ALL.map(|towards| !self.is_over() && self.game.now.board.slide(towards).is_some())
    }

    /// Of each move, with infinity for an illegal one. `None` unless the run knows those of all legal moves.
    fn regrets(&self) -> PyResult<Option<Vec<f64>>> {
        let Some(table) = self.table.as_ref().filter(|_| !self.is_over()) else { return Ok(None) };
        let values = Values::of(&table.get().advisor, &self.game.now.board).map_err(exception)?;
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

fn rules_for_agent(texts: &Texts) -> PyResult<Rules> {
    let setup = library::settings::with_positions_read(&settings::<Setup>(texts)?).map_err(exception)?;
    let rules = setup.validate().map_err(refusal)?;
    if rules.player != Player::Best {
        return Err(refusal("player: here the agent chooses the moves"));
    }
    Ok(rules)
}
