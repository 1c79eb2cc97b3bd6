//! Using answers: what each move is worth, games and their reviews, agents, and exports.
//!
//! An [`Advisor`] opens a finished run or a certificate, and everything else asks it. With no run,
//! an advisor gives the estimates of the look-ahead, and a [`Study`] adds proofs to those for one position.

pub mod advisor;
pub mod export;
pub mod games;
pub mod large_tiles;
mod position_list;
mod simulation;
mod study;

pub use advisor::Advisor;
pub use position_list::PositionList;
pub use simulation::Simulation;
pub use study::{Bound, Choice, ChosenBy, Study};
