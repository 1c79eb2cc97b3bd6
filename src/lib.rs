//! Settles questions about the game 2048 by exhaustive search.
//!
//! A [`Question`] is asked in a run folder, and [`check`] verifies the proof that it leaves there:
//!
//! ```
//! use solve2048::{Question, Verdict};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! let question = Question::new().board(2, 2).target(16);
//! assert_eq!(question.verdict(folder)?, Verdict::NotAlways);
//! assert_eq!(solve2048::check(folder.join("not-always-16.cert"))?.verdict, Verdict::NotAlways);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An [`Advisor`] looks positions up in a finished run. A value's type says whether it is exact or a bound:
//!
//! ```
//! use solve2048::{Advisor, Grid, Move, MoveValue, Question, Worth};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! let question = Question::new().board(2, 2).target(16).on_progress(|now| eprintln!("{} boards", now.done));
//! let probability = question.odds(folder)?.expect("nothing stops it");
//! assert!((probability - 0.9625112538).abs() < 1e-10);
//!
//! let advice = Advisor::open(folder)?.advise(&Grid::from_rows(&[[8, 8], [2, 4]])?)?;
//! assert_eq!(advice.best, Some(Move::Left));
//! let Some(MoveValue::Worth(Worth::Probability(chance))) = advice.value(Move::Left) else { panic!() };
//! assert_eq!(chance.to_win(), 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A run that is [cancelled](Question::cancel_on) or out of time saves its work and is no error. Each way to fail is
//! a variant of [`Error`].
//!
//! # Modules and features
//!
//! The items on this page and in [`answers`] are for every program. The modules *for front ends* are the parts from
//! which the command line and the Python package are built. They may change from one release to the next.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `cli` | on | the program `solve2048`, and `run`, which is its command line as a function |
//! | `mpi` | off | sweeps on several machines |

#![deny(missing_docs)]

#[cfg(feature = "cli")]
mod cli;

#[cfg(feature = "cli")]
pub use cli::run;
#[doc(inline)]
pub use library::*;
