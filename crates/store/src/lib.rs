//! Run folders: one writer at a time, checksummed files, and a checkpoint that is replaced atomically.
//!
//! Bulk data goes into *parts*, which are written once under fresh names. The checkpoint lists
//! the parts that count, so a crash or a full disk at any moment leaves the previous one whole.
//!
//! Data that is read piece by piece goes into a [`Log`], a file that only grows. Two kinds of compressed
//! block are kept in logs: a [`BoardSet`] lists boards, for expectimax and for strategies, and a
//! [`BlockStore`] holds the sweep's bits.
//!
//! A file that a user has named, such as an export or a page, is written through a [`Destination`].

mod blocks;
mod board_set;
mod cache;
mod folder;
mod log;
pub mod numbers;
mod sealed;
mod whole_file;

pub use blocks::{BlockId, BlockStore, Seal, Words};
pub use board_set::{BoardBlock, BoardSet, EncodedBlock};
pub use cache::Cache;
pub use folder::{CHECKPOINT, Folder, Part, RESULT};
pub use log::{Extent, Log, Record};
pub use sealed::{Magic, Sealed, damaged, is_whole};
pub use whole_file::Destination;
