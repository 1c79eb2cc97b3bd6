//! Typed questions about 2048, and their answers. Nothing here parses a command line or prints.
//!
//! An [`Askable`] question is asked in a *run folder*, where its work is saved so that it can stop and go on.
//! A [`Runner`] supplies the threads and limits, reports progress, and can be cancelled.

mod askable;
pub mod best_case;
mod checkpoint;
pub mod cluster;
mod contents;
mod cost;
pub mod digits;
pub mod input;
pub mod limits;
pub mod odds;
mod plan;
mod recorded;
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

pub use askable::Askable;
pub use best_case::BestCaseQuestion;
pub use checkpoint::Checkpoint;
pub use contents::{Contents, every_setting};
pub use cost::{Cost, time_in_words};
pub use limits::Limits;
pub use odds::{CountQuestion, OddsQuestion};
pub use plan::Plan;
pub use report::Report;
pub use request::Request;
pub use run::Run;
pub use runner::{Observer, Runner};
pub use spelling::{Spelling, shell_word};
pub use storage::current_build;
pub use survey::Survey;
pub use usual_folder::usual_folder;
pub use verdict::VerdictQuestion;
