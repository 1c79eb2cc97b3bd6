use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, arg};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::store::Folder;
use crate::{odds, verdict};

pub fn command() -> Command {
    Command::new("resume")
        .about("Go on with a run")
        .arg(flags::run_dir())
        .args(flags::RUNNING.map(arg))
        .args(super::verdict::CERTIFICATE.map(arg))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let path = settings.required_path(flags::RUN_DIR);
    let folder = Folder::look_at(&path);
    if !folder.holds::<odds::Checkpoint>() {
        return super::verdict::answer(folder.checkpoint::<verdict::Checkpoint>()?.question, &path, settings);
    }
    if settings.is_on("certificate")? {
        return Err(Error::Usage(format!(
            "certificate: only verdicts have one, and {} holds none",
            path.display()
        )));
    }
    super::odds::answer(folder.checkpoint::<odds::Checkpoint>()?.question, &path, settings)
}
