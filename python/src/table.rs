//! The values of a finished run.

use std::path::PathBuf;
use std::sync::Arc;

use library::files::export;
use library::games::values::Values;
use library::games::{Review, adversary_spawn, read_replay};
use library::runs::Limits;
use library::{Advisor, Grid, Opening, Player, Tile};
use numpy::ndarray::{ArrayView3, Axis};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{Texts, check_shape, exception, grid, refusal, settings};
use crate::work::watched;

/// The boards that are looked up between two checks for Ctrl-C. They take about 300 MB meanwhile.
const BOARDS_IN_HAND: usize = 1 << 20;
/// Fewer boards than this are not worth starting threads for.
const BOARDS_FOR_THREADS: usize = 1 << 12;

/// Those of [`Table::new`].
type Arguments = (PathBuf, Option<u64>, bool);

#[pyclass(frozen, module = "solve2048._native")]
pub struct Table {
    pub advisor: Arc<Advisor>,
    opened_by: Arguments,
}

#[pymethods]
impl Table {
    #[new]
    fn new(py: Python, path: PathBuf, target: Option<u64>, prefers_win: bool) -> PyResult<Self> {
        let tile = target.map(Tile::try_from).transpose().map_err(|why| refusal(format!("target: {why}")))?;
        let advisor = py
            .detach(|| Advisor::open_with(&path, Opening { target: tile, prefers_loss: !prefers_win }))
            .map_err(exception)?;
        Ok(Self { advisor: advisor.into(), opened_by: (path, target, prefers_win) })
    }

    /// A pickled table is opened again from its path.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Arguments) {
        (py.get_type::<Self>(), self.opened_by.clone())
    }

    fn measure(&self) -> String {
        self.advisor.measure().to_string()
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        boards: PyReadonlyArray3<i64>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        check_shape(&boards.shape()[1..], self.advisor.rules.shape)?;
        let (boards, mut all) = (boards.as_array(), Vec::with_capacity(4 * boards.shape()[0]));
        for boards in boards.axis_chunks_iter(Axis(0), BOARDS_IN_HAND) {
            let states = self.grids(boards, all.len() / 4)?;
            let values = py.detach(|| self.look_up(&states)).map_err(exception)?;
            all.extend(values.iter().flat_map(|values| values.moves));
            py.check_signals()?;
        }
        PyArray1::from_vec(py, all).reshape([boards.len_of(Axis(0)), 4])
    }

    /// The row, the column and the tile.
    fn spawn(&self, afterstate: PyReadonlyArray2<i64>) -> PyResult<Option<(usize, usize, u64)>> {
        let (shape, player) = (self.advisor.rules.shape, &self.advisor.rules.player);
        if !self.advisor.has_adversary() {
            return Err(refusal("the run has no adversary: that needs a verdict of not-always"));
        } else if let Player::Keys(_) = player {
            return Err(refusal(format!(
                "the spawn depends on the place in the keys {player}, which a board does not show"
            )));
        }
        check_shape(afterstate.shape(), shape)?;
        let spawn = adversary_spawn(&self.advisor, &grid(afterstate.as_array(), shape).map_err(refusal)?, 0);
        let placed =
            |(cell, tile): (usize, Tile)| (cell / shape.columns(), cell % shape.columns(), tile.value());
        Ok(spawn.map_err(exception)?.map(placed))
    }

    fn review(&self, py: Python, game: PathBuf) -> PyResult<String> {
        watched(py, &Limits::default(), None, |runner| {
            let replay = read_replay(&game)?;
            Ok(runner.run(|_| Review::new(&self.advisor, &replay))?.to_json(&replay).to_string())
        })
    }

    fn export(&self, py: Python, path: PathBuf, limits: Texts, progress: Option<Py<PyAny>>) -> PyResult<u64> {
        let written = watched(py, &settings(&limits)?, progress, |runner| {
            runner.run(|control| export(&self.advisor, &path, control))
        })?;
        written.map_err(|why| PyRuntimeError::new_err(format!("{} was not written: {why}", path.display())))
    }
}

impl Table {
    /// `first` is the index of the first of them, for messages.
    fn grids(&self, boards: ArrayView3<i64>, first: usize) -> PyResult<Vec<Grid>> {
        let read = |(board, index)| {
            grid(board, self.advisor.rules.shape).map_err(|why| refusal(format!("board {index}, {why}")))
        };
        boards.outer_iter().zip(first..).map(read).collect()
    }

    /// The threads last only for this call. Ones that stayed would be missing in a forked worker process, which
    /// would then wait for them for ever.
    fn look_up(&self, states: &[Grid]) -> library::Result<Vec<Values>> {
        if states.len() < BOARDS_FOR_THREADS {
            return Values::of_all(&self.advisor, states);
        }
        library::runs::thread_pool(Limits::default().threads()?)?
            .install(|| Values::of_all(&self.advisor, states))
    }
}
