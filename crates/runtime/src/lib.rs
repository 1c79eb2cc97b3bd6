//! What every engine needs of the machine: limits, progress, stopping, vector instructions and the cluster.

pub mod cluster;
pub mod control;
pub mod error;
mod forecast;
pub mod machine;
mod prefetch;
mod progress;
pub mod stop;
mod vectors;

pub use prefetch::{CACHE_LINE_BYTES, prefetch, prefetch_address, prefetch_all};
pub use vectors::Vectors;
