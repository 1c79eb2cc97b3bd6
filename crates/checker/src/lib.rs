//! Checks the engines' work by other means: [`check`] verifies a certificate, and [`solver`] solves
//! the games of a sweep again. [`four_by_four`] is the part of it that the theorem about 4x4 rests on.
//!
//! This crate depends on no other part of solve2048, so a fault in an engine cannot vouch for itself.

#![forbid(unsafe_code)]

mod certificate;
pub mod four_by_four;
pub mod solver;

pub use certificate::{Board, Claim, Fault, Header, Side, Verified, check, check_each};
