use std::process::ExitCode;

use clap::Command;
use serde_json::json;

use crate::cli::flags::{self, arg};
use crate::cli::settings::Settings;
use crate::cli::{odds_text, output, survey, verdict_text};
use crate::{lucky, odds, verdict};
use runtime::error::Result;
use store::Folder;

pub fn command() -> Command {
    Command::new("status").about("How far is a run?").arg(flags::run_dir()).arg(arg(flags::JSON))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let path = settings.required_path(flags::RUN_DIR);
    let folder = Folder::look_at(&path);
    let (mut json, headline, rules, attempts, next_step) = if let Some(result) = survey::saved(&path) {
        let table = survey::status(&result, &path)?;
        let next_step = (result["finished"] != true).then(|| output::how_to_resume(None, "go on", &path));
        (result, table, None, String::new(), next_step)
    } else if folder.holds::<odds::Checkpoint>() {
        let report = odds::Report::new(&folder.checkpoint()?, None)?;
        let next_step = odds_text::next_step(&report, &path);
        (json!(report), odds_text::headline(&report), Some(report.rules), String::new(), next_step)
    } else if folder.holds::<lucky::Checkpoint>() {
        let report = lucky::Report::new(&folder.checkpoint()?, &path, None)?;
        let next_step = super::limits::next_step(&report, &path);
        (json!(report), super::limits::headline(&report), Some(report.rules), String::new(), next_step)
    } else {
        let report = verdict::Report::new(&folder.checkpoint()?, &path, None)?;
        let attempts = report.attempts.iter().map(|attempt| format!("\n- {}", attempt.reason)).collect();
        let next_step = verdict_text::next_step(&report, &path);
        (json!(report), verdict_text::headline(&report), Some(report.rules), attempts, next_step)
    };
    let state = match (json["finished"] == true, folder.is_in_use()) {
        (true, _) => "finished",
        (false, true) => "running",
        (false, false) => "stopped",
    };
    if settings.is_on("json")? {
        json["state"] = state.into();
        output::print_json(&json)?;
    } else {
        output::print(&output::paragraphs([
            Some(format!("{state}: {}\n{headline}", output::plain(&json["command"]))),
            rules.as_ref().map(output::rules),
            json["seconds"]
                .as_f64()
                .map(|seconds| format!("{seconds} s of work up to the last checkpoint.{attempts}")),
            next_step.filter(|_| state != "running"),
        ]))?;
    }
    Ok(ExitCode::SUCCESS)
}
