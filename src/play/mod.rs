//! Finished runs put to use: the value of a move, and a game against the solved side.

mod advisor;
mod game;

pub use advisor::{Advice, Advisor, Source, Value};
pub use game::{Game, Remark, Turn};
