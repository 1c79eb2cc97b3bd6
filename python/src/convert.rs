//! Errors, settings and boards, between the library's types and Python's.

use library::games::large_tiles::faces;
use library::settings::Settings;
use library::{Error, Grid, Shape, Tile};
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Keys, each with the text of its value.
pub type Texts = Vec<(String, String)>;

/// For `map_err`: `ValueError` for a bad request, an `OSError` for a file that fails, and else `RuntimeError`.
pub fn exception(error: Error) -> PyErr {
    match error {
        _ if error.is_refusal() => PyValueError::new_err(error.to_string()),
        Error::Io { kind, .. } => std::io::Error::new(kind, error.to_string()).into(),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// For `map_err`.
pub fn refusal(why: impl ToString) -> PyErr {
    PyValueError::new_err(why.to_string())
}

pub fn settings<S: Settings>(texts: &Texts) -> PyResult<S> {
    let mut settings = S::default();
    texts.iter().try_for_each(|(key, text)| settings.set(key, text)).map_err(refusal)?;
    Ok(settings)
}

pub fn check_shape(sides: &[usize], shape: Shape) -> PyResult<()> {
    match sides {
        &[rows, columns] if (rows, columns) != (shape.rows(), shape.columns()) => {
            Err(refusal(format!("a board is {rows}x{columns}, but the run is for {shape}")))
        }
        _ => Ok(()),
    }
}

/// `faces` has the given shape, and 0 for an empty cell.
pub fn grid(faces: ArrayView2<i64>, shape: Shape) -> Result<Grid, String> {
    let mut tiles = faces.iter().enumerate().filter(|&(_, &face)| face != 0);
    tiles.try_fold(Grid::empty(shape), |grid, (cell, &face)| {
        let tile = u64::try_from(face).map_err(|_| format!("{face} is negative")).and_then(Tile::try_from);
        tile.map(|tile| grid.with(cell, Some(tile))).map_err(|why| {
            let (row, column) = (cell / shape.columns(), cell % shape.columns());
            format!("cell ({row}, {column}): {why} (boards hold face values such as 2 and 64, not exponents)")
        })
    })
}

pub fn array<'py>(py: Python<'py>, board: &Grid) -> PyResult<Bound<'py, PyArray2<i64>>> {
    PyArray1::from_iter(py, faces(board).map(|face| face as i64))
        .reshape([board.shape().rows(), board.shape().columns()])
}
