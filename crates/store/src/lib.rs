//! Run folders: one writer at a time, checksummed files, and a checkpoint that is replaced atomically.
//!
//! Bulk data goes into *parts*, which are written once under fresh names. The checkpoint lists
//! the parts that count, so a crash or a full disk at any moment leaves the previous one whole.

mod folder;
mod log;
pub mod numbers;
mod sealed;
mod shelf;

pub use folder::{CHECKPOINT, Folder, Part, RESULT};
pub use log::{Extent, Log, Record};
pub use sealed::{Magic, Sealed, damaged, is_whole};
pub use shelf::{Block, Draft, Shelf};
