//! Typed questions about 2048, and their answers. Nothing here parses a command line or prints.
//!
//! A [`Question`] is asked in a *run folder*, where its work is saved so that it can stop and go on.
//! A [`Runner`] supplies the threads and limits, reports progress, and can be cancelled.
//!
//! ```
//! use solve2048_library::{Advisor, Limits, OddsQuestion, Question, Run, Runner};
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path();
//!
//! let setup = rules::Setup { board: Some("2x2".into()), target: Some(16), ..Default::default() };
//! let question = OddsQuestion::new(&setup, &Default::default())?;
//! let report = Run::open(folder, question, &Default::default())?.answer(&Runner::new(&Limits::default())?)?;
//! assert!(report.finished);
//!
//! let position = rules::notation::parse("8 8 / 2 4", None).unwrap();
//! assert_eq!(Advisor::open(folder, None, true)?.advise(&position)?.best, Some(rules::Move::Left));
//! # Ok::<(), solve2048_library::Error>(())
//! ```

pub mod advisor;
pub mod best_case;
mod checkpoint;
pub mod cluster;
mod contents;
mod cost;
pub mod digits;
pub mod export;
pub mod games;
pub mod input;
pub mod limits;
pub mod odds;
mod plan;
mod question;
pub mod repeat;
mod report;
mod request;
mod run;
mod runner;
mod spelling;
mod storage;
pub mod survey;
mod usual_folder;
pub mod verdict;

pub use advisor::Advisor;
pub use best_case::BestCaseQuestion;
pub use checkpoint::Checkpoint;
pub use contents::{Contents, every_setting};
pub use cost::Cost;
pub use limits::Limits;
pub use odds::{CountQuestion, OddsQuestion};
pub use plan::Plan;
pub use question::Question;
pub use report::Report;
pub use request::Request;
pub use run::Run;
pub use runner::{Observer, Runner};
pub use runtime::error::{Error, Result};
pub use spelling::{Spelling, shell_word};
pub use storage::current_build;
pub use survey::Survey;
pub use usual_folder::usual_folder;
pub use verdict::VerdictQuestion;
