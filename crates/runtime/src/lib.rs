//! What every engine needs of the machine: limits, progress, stopping, vector instructions and the cluster.

pub mod control;
pub mod error;
pub mod exchange;
mod prefetch;
mod vectors;

pub use prefetch::prefetch;
pub use vectors::Vectors;
