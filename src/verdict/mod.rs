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

pub use attempt::{Engine, Outcome};
pub use checkpoint::{Checkpoint, Ended, Wish};
pub use line::Line;
pub use plan::{Planner, is_long_shot};
pub use question::{Method, Question};
pub use report::{Answer, Report};
pub use run::Run;

use rules::keywords;

keywords! {
    /// Whether the target is reached whatever tiles appear.
    pub enum Verdict {
        /// The player has a strategy that wins against every spawn.
        Always = "always",
        /// Whoever chooses the spawns can prevent the target.
        NotAlways = "not-always",
        /// Neither has been proved.
        Unknown = "unknown",
    }
}
