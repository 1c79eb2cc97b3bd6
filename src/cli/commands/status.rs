use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, arg};
use crate::cli::settings::Settings;
use crate::cli::{output, verdict_text};
use crate::error::Result;
use crate::store::Folder;
use crate::verdict::{Checkpoint, Report};

pub fn command() -> Command {
    Command::new("status").about("How far is a run?").arg(flags::run_dir()).arg(arg(flags::JSON))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let folder = settings.required_path(flags::RUN_DIR);
    let report = Report::new(&Checkpoint::read(&folder)?, None)?;
    let is_running = Folder::look_at(&folder).is_in_use();
    output::print(&if settings.is_on("json")? {
        verdict_text::status_json(&report, is_running)
    } else {
        verdict_text::status(&report, &folder, is_running)
    })?;
    Ok(ExitCode::SUCCESS)
}
