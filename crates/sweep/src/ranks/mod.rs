//! The processes that share a pass. One process is a cluster of one rank, and works the same way.
//!
//! The first rank leads: it deals out the work and keeps the checkpoint. Every rank stores the
//! matrices that it has decided, in its own memory and on its own disk, and hands them to the ranks
//! that ask.

mod follower;
mod judge;
mod lot;
mod messages;
mod rank;
mod team;

pub use follower::Follower;
pub use lot::Lot;
pub use messages::{Decision, Finished, Judged, Partial, Request, Sliced};
#[cfg(test)]
pub use rank::Fault;
pub use team::Team;
