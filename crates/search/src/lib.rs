//! The search decides a verdict depth first, from the start of the game.
//!
//! An afterstate is *safe* when the player has, for every spawn, a move that wins or is safe again, and
//! *lost* otherwise. All threads share one table of the afterstates that are settled either way. The search
//! visits only what a proof needs, at about a microsecond an afterstate. So it is the best engine where a
//! proof is small: on a line, for a list of keys, and from a single position.

mod dead;
mod duel;
mod engine;
mod scout;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod worker;

pub use duel::{duel, duel_reaching};
pub use engine::{Conclusion, SearchSnapshot};
pub use search::Search;
