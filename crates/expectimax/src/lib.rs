//! Expectimax: the odds of the target, or the expected score, when tiles appear at random.
//!
//! An afterstate is worth the mean, over the tiles that can appear, of its best move. Every spawn raises the
//! tile sum, so afterstates fall into *layers* by that sum, and each layer depends only on the next few.
//! [`solve`] first goes forward to list the afterstates that play reaches, and then backward to value them.
//!
//! | Folder | Job |
//! |---|---|
//! | `moves` | gives each afterstate a number, its *key*, and finds the moves that follow a batch of keys |
//! | `layers` | holds sets of keys with their values, in memory and on disk |
//! | `passes` | lists, counts and solves one layer |
//! | `growth` | lists a layer of a region that is grown around the best play |
//! | `slots` | another way to the same odds on small boards, which lists nothing and keeps no table |
//!
//! All layers go into one file, which [`Table`] reads afterwards. Each value is summed in a fixed order, so
//! no result depends on threads, memory or interruptions.

mod growth;
mod layers;
mod moves;
mod outcomes;
mod passes;
mod per_thread;
mod problem;
mod released;
mod slots;
mod snapshot;
mod solve;
mod table;
mod value;

pub use growth::Growth;
pub use outcomes::largest_tiles;
pub use problem::{Goal, Problem};
pub use released::{FirstSnapshot, SecondSnapshot};
pub use slots::{SlotSnapshot, SlotSpace, solve_by_slots};
pub use snapshot::{Snapshot, TABLE, Tally};
pub use solve::{numbering_bytes, solve};
pub use table::{Lookup, Table};
pub use value::{Chance, Worth};
