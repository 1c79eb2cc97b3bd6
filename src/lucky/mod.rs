//! The best case, in which the player also chooses the spawns: how soon, and how large.
//!
//! Arithmetic bounds each from one side, and a game that is found bounds it from the other. Ever
//! wider beams are tried until the two meet, or a beam holds every board and so is exact.

mod hunt;
mod run;
#[cfg(test)]
mod tests;

pub use run::{Checkpoint, Report, Run, spelling};
