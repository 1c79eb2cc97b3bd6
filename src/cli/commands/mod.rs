//! One file a command: its definition, and what it does with its settings.

mod best;
mod check;
mod count;
mod limits;
mod merge;
mod odds;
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
use crate::error::Result;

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
        (resume::command(), resume::run),
        (status::command(), status::run),
    ]
}
