//! Settles questions about the game 2048 by exhaustive search.
//!
//! The command line is the whole interface, and [`run`] is that interface as a function:
//!
//! ```
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path().to_str().unwrap();
//! let status = solve2048::run(["solve2048", "verdict", "--board", "2x2", "--target", "8", "--out", folder]);
//! assert_eq!(status, std::process::ExitCode::SUCCESS);
//! ```

mod board;
mod certificate;
mod checker;
mod cli;
mod control;
mod error;
mod expectimax;
mod formulas;
mod lucky;
mod odds;
mod play;
mod report;
mod rules;
mod search;
mod store;
mod sweep;
mod verdict;

pub use cli::run;
