//! One file a command: its definition, and what it does with its settings.

mod best;
mod check;
mod count;
mod limits;
mod manual;
mod merge;
mod odds;
mod plan;
mod play;
mod report;
mod resume;
mod score;
mod status;
pub mod verdict;

use std::process::ExitCode;

use clap::Command;

use super::settings::Settings;
use super::survey;
use runtime::error::Result;

pub use odds::question as ask_odds;
pub use verdict::ask as ask_verdict;

pub type Action = fn(&Settings) -> Result<ExitCode>;

/// In the order of the help.
pub fn all() -> Vec<(Command, Action)> {
    vec![
        (verdict::command(), verdict::run),
        (odds::command(), odds::run),
        (count::command(), count::run),
        (best::command(), best::run),
        (play::command(), play::run),
        (check::command(), check::run),
        (limits::command(), limits::run),
        (score::command(), score::run),
        (merge::command(), merge::run),
        (survey::command(), survey::run),
        (report::command(), report::run),
        (plan::command(), plan::run),
        (resume::command(), resume::run),
        (status::command(), status::run),
        (manual::completions_command(), manual::completions),
        (manual::man_command(), manual::man),
    ]
}

pub fn named(name: &str) -> (Command, Action) {
    all().into_iter().find(|(command, _)| command.get_name() == name).expect("the command is listed")
}
