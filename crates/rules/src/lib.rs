//! The game of 2048 and its variants. This crate reads no files, and uses no other part of the project.
//!
//! A [`Setup`] holds rules as a user gave them, and [`Setup::validate`] turns it into [`Rules`]. Those play
//! the game on a [`Grid`], a plain array: slow, and easy to see to be right. The engines use the faster
//! boards of [`board`], and every fast path is tested against the plain one.

pub mod board;
pub mod coarse;
pub mod formation;
mod grid;
pub mod notation;
mod opening;
mod options;
pub mod plain_solver;
mod play;
mod region;
mod rules;
pub mod setting;
mod setup;
mod shape;
mod spawn;
mod symmetry;
pub mod text;
mod tile;

pub use formation::Formation;
pub use grid::Grid;
pub use options::{Loss, Player, SpawnCells};
pub use play::{Play, Turn};
pub use region::{Kept, Region};
pub use rules::{RuleValues, Rules};
pub use setup::Setup;
pub use shape::{MAX_CELLS, Move, Shape};
pub use spawn::Spawn;
pub use symmetry::Symmetry;
pub use tile::Tile;
