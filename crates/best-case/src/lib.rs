//! The best case, in which every spawn is lucky: how few moves make the target, and how large can a tile get?
//!
//! Arithmetic bounds each answer from one side, and a game that a beam search finds bounds it from the
//! other. Ever wider beams are tried until the two meet, or until a beam holds every board and so is exact.

mod beam_search;
mod bounds;
mod engine;

pub use beam_search::LuckyGame;
pub use bounds::fewest_moves;
pub use engine::{Goal, Recorder, Snapshot, solve};
