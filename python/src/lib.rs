//! `solve2048._native`, the compiled part of the Python package. It only carries values to and from the library.
//!
//! Settings arrive as the text that their flags would carry, and results leave as JSON text. The package's
//! Python files give both their friendly form, and `_native.pyi` states the types.

mod convert;
mod game;
mod table;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{game::Game, table::Table, work::ask};
}
