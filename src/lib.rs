//! Settles questions about the game 2048 by exhaustive search.
//!
//! A [`Question`] is asked in a run folder, and [`check`] verifies the proof that it leaves there:
//!
//! ```
//! use solve2048::{Question, Verdict};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path();
//! let question = Question::new().set("board", "2x2").set("target", 16);
//! assert_eq!(question.verdict(folder.join("verdict"))?, Verdict::NotAlways);
//! assert_eq!(solve2048::check(folder.join("verdict/not-always-16.cert"))?.verdict, Verdict::NotAlways);
//!
//! let probability = question.odds(folder.join("odds"))?.expect("there is no time limit");
//! assert!((probability - 0.9625112538).abs() < 1e-10);
//! assert!(question.set("bord", "3x3").verdict(folder).is_err());
//! # Ok::<(), solve2048::Error>(())
//! ```
//!
//! Everything else is in the folder's `result.json`, or a command away: [`run`] is the command line as a function.

#![deny(missing_docs)]

mod api;
mod cli;
mod formulas;
mod report;
mod stepper;

pub use api::{Checked, Error, Question, check};
pub use cli::run;
pub use library::verdict::Verdict;
