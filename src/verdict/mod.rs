//! Answers a question by *attempts*, cheapest first: each is one engine on one target, and many
//! can answer only one way. The checkpoint holds those that have ended and the one in hand.

mod attempt;
mod checkpoint;
mod line;
mod plan;
mod question;
pub mod recorded;
mod report;
mod run;

pub use checkpoint::{Checkpoint, Wish};
pub use line::Line;
pub use question::{Method, Question};
pub use report::{Answer, Report};
pub use run::Run;

use crate::rules::text::keywords;

keywords! {
    pub enum Verdict { Always = "always", NotAlways = "not-always", Unknown = "unknown" }
}
