//! Looks a few moves ahead of one position, in a game that is far too large to solve.
//!
//! | Item | Gives | How sure it is |
//! |---|---|---|
//! | [`Clutter`] | how badly the tiles of a board lie | a rule of thumb |
//! | [`Lookahead`] | an [`Outlook`] for each move, by expectimax to a depth | an estimate |
//! | [`ForcedWins`] | the moves that reach a [`Goal`] soon, whatever tiles appear | a proof |
//!
//! It stores nothing, and plays the whole game: it knows no region, formation or list of keys.

mod boards;
mod clutter;
mod estimates;
mod forced;
mod goal;
mod memo;
mod player;
mod spawns;
#[cfg(test)]
mod tests;
mod tree;

pub use clutter::Clutter;
pub use estimates::{Estimates, Outlook};
pub use forced::ForcedWins;
pub use goal::Goal;
pub use player::Lookahead;
