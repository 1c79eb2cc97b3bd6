//! Writes a proof out, from any engine that can say which afterstates are safe.
//!
//! One walk over the proof makes two files. The *certificate* holds only the proved side's choices, and is
//! what the checker verifies. The *strategy* holds the boards too, so that a move can be looked up in it.

mod file;
mod proof;
mod prover;
mod reading;
mod strategy;
#[cfg(test)]
mod tests;

pub use proof::{Oracle, Proof, witness};
pub use reading::Certificate;
pub use strategy::{Standing, Strategy};
