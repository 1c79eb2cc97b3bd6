//! Closed forms: what follows from arithmetic, with no search.

pub mod merge;
pub mod possible_score;
pub mod score;
