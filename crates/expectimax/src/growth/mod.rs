//! Grows a region around the best play, for a game that is far too large to list.
//!
//! The work goes in *rounds*, each with more boards a layer than the last. A round follows the probability
//! of reaching each board, its *flow*, forward from the start. The player takes the move that the round before,
//! the *guide*, valued highest. Where even that move falls short of the best board of its layer, a share of the
//! flow also tries a move that the guide does not have. Each layer keeps the boards with the most flow.
//!
//! The usual backward pass then solves those boards, with every other board counted as lost. So nothing in
//! this folder can make the bound false: it only decides how good the bound is.

mod disorder;
mod flow;
mod grower;
mod guide;
mod steering;

pub use grower::Grower;
