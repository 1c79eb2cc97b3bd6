//! Keys and moves. A *key* is one number that stands for an afterstate and for all that share its fate.
//!
//! There are three layouts of keys. Each has a plain function from a grid to its key, and a fast one that
//! finds the keys of all moves after a batch of keys. The tests hold the second to the first.
//!
//! | Layout | For | Moves by |
//! |---|---|---|
//! | `frames` | a game with every symmetry of its board | `kernel`, with vector instructions |
//! | `upright` | kept tiles, formations and lists of keys | `kernel` too |
//! | `line` | a line, whose dead tiles it forgets | itself |

mod frames;
mod kernel;
mod lanes;
mod line;
mod lists;
mod spawner;
#[cfg(test)]
mod tests;
mod upright;

pub use lists::{Group, LANES, Moves, Spawns, lanes_of, take_lane};
pub use spawner::{KeyCells, Spawner};
