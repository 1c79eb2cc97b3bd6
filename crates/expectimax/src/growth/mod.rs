//! Grows a region around the best play, for a game that is far too large to list.
//!
//! The work goes in *rounds*, each with more boards a layer than the last. A round follows the probability
//! of reaching each board, its *flow*, forward from the start. The player takes the move that the best round so far,
//! the *guide*, valued highest. Where even that move falls short of the best board of its layer, a share of the
//! flow also tries the new move that the look-ahead likes best. Each layer keeps the boards with the most flow.
//!
//! The usual backward pass then solves those boards, with every other board counted as lost. So nothing in
//! this folder can make the bound false: it only decides how good the bound is.

mod chain;
mod flow;
mod grower;
mod guide;
mod judge;
mod rounds;
mod scouting;
mod tally;

pub use grower::Grower;
pub(crate) use rounds::SolvedRound;
pub use rounds::{Growth, SPARE_TABLE};
