//! Closed forms: what follows from arithmetic, with no board.

pub mod merge;
pub mod score;
