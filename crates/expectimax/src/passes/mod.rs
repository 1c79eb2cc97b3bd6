//! The work on one layer: listing its afterstates, counting its states, and solving it.
//!
//! Each of these can be stopped part of the way through. It then leaves what it has done in the snapshot's
//! `unfinished`, and takes that up the next time.

mod average;
mod backward;
mod census;
mod context;
mod forward;
mod inflow;
mod opening;

pub use backward::Backward;
pub use census::Census;
pub use context::Context;
pub use forward::{list, next_layer};
pub use opening::Openings;
