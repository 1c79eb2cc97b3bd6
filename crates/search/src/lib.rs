//! The search: depth-first AND/OR over afterstates, with one transposition table for all threads.
//!
//! It visits only what a proof needs, at about a microsecond an afterstate, so it wins where the
//! proof is small: lines, lists of keys, single positions.

mod duel;
mod engine;
mod scout;
mod table;
#[cfg(test)]
mod tests;
mod worker;

pub use duel::duel;
pub use engine::{Conclusion, Search, SearchSnapshot};
