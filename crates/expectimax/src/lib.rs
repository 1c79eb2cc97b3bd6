//! Expectimax: forward over layers to list the reachable afterstates, then backward for their values.
//!
//! Layers live in one log on disk. Memory holds the layers within one spawn of the one in hand if
//! they fit, and works from the disk if they do not. Each value is summed in a fixed order, so no
//! result depends on threads, memory or interruptions.

mod average;
mod backward;
mod beam;
mod census;
mod engine;
mod forward;
mod frames;
mod game;
mod gather;
mod index;
mod kernel;
mod opening;
mod per_thread;
mod spawner;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use census::Tally;
pub use engine::{Snapshot, TABLE, solve};
pub use game::{Game, Goal};
pub use table::Table;
pub use value::{Chance, Worth};
