//! Packed boards: one integer a board, with table-driven moves and symmetries.

mod beam;
mod expand;
mod looks;
mod mover;
mod permutation;
mod word;

pub use beam::Beam;
pub use expand::{Expander, Key, Replies, Reply};
pub use looks::Looks;
pub use mover::Mover;
pub use permutation::Permutation;
pub use word::{Word, fits_nibbles};
