use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, arg};
use crate::cli::settings::Settings;
use crate::cli::survey;
use crate::{lucky, odds, verdict};
use runtime::error::{Error, Result};
use store::Folder;

pub fn command() -> Command {
    Command::new("resume")
        .about("Go on with a run")
        .arg(flags::run_dir())
        .args(flags::RUNNING.map(arg))
        .args(super::verdict::CERTIFICATE.map(arg))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let path = settings.required_path(flags::RUN_DIR);
    if let Some(result) = survey::saved(&path) {
        return survey::resume(&result, &path, settings);
    }
    let folder = Folder::look_at(&path);
    let (is_odds, is_limits) = (folder.holds::<odds::Checkpoint>(), folder.holds::<lucky::Checkpoint>());
    if (is_odds || is_limits) && settings.is_on("certificate")? {
        Err(Error::Usage(format!("certificate: it is for verdicts, and {} holds none", path.display())))
    } else if is_odds {
        super::odds::answer(folder.checkpoint::<odds::Checkpoint>()?.question, &path, settings)
    } else if is_limits {
        super::limits::answer(folder.checkpoint::<lucky::Checkpoint>()?.setup, &path, settings)
    } else {
        super::verdict::answer(folder.checkpoint::<verdict::Checkpoint>()?.question, &path, settings)
    }
}
