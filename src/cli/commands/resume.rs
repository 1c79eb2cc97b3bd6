use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, arg};
use crate::cli::settings::Settings;
use crate::error::Result;
use crate::verdict::Checkpoint;

pub fn command() -> Command {
    Command::new("resume").about("Go on with a run").arg(flags::run_dir()).args(flags::RUNNING.map(arg))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let folder = settings.required_path(flags::RUN_DIR);
    super::verdict::answer(Checkpoint::read(&folder)?.question, &folder, settings)
}
