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

pub use prefetch::{prefetch, prefetch_address};
pub use vectors::Vectors;
