//! Sets of keys and their values: how a layer is collected, kept on disk, and searched in memory.
//!
//! Where all the boards that a layer could hold are few enough to number, [`ordinals`] does so, and a set is one
//! bit for each. That needs no sorting and no hashing, and is about twice as fast. Any other layer is sifted
//! and sorted when it is collected, and hashed when it is searched. The file is the same either way.

mod arrivals;
mod dense;
mod gather;
mod hashed;
mod index;
mod ordinals;
mod sieve;
mod sink;
mod solved;
mod stored;

pub use arrivals::Arrivals;
pub use gather::{Gatherer, Source};
pub use hashed::{Entry, Hashed};
pub use index::{Index, Room};
pub use ordinals::Numberer;
pub use sink::Sink;
pub use solved::{LookUps, Solved};
pub use stored::Stored;
