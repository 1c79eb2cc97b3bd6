use std::process::ExitCode;

use clap::Command;
use serde_json::json;

use crate::cli::flags::{self, arg};
use crate::cli::settings::Settings;
use crate::cli::{odds_text, output, survey, verdict_text};
use crate::error::Result;
use crate::rules::Setup;
use crate::store::Folder;
use crate::{lucky, odds, verdict};

pub fn command() -> Command {
    Command::new("status").about("How far is a run?").arg(flags::run_dir()).arg(arg(flags::JSON))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let path = settings.required_path(flags::RUN_DIR);
    let folder = Folder::look_at(&path);
    let details = |seconds: f64, rules: &Setup, attempts: String| {
        format!("{}\n\n{seconds} s of work up to the last checkpoint.{attempts}", output::rules(rules))
    };
    let (mut json, headline, details, next_step) = if let Some(result) = survey::saved(&path) {
        let (table, next_step) =
            (survey::status(&result, &path)?, output::how_to_resume(None, "go on", &path));
        let is_unfinished = result["finished"] != true;
        (result, table, None, is_unfinished.then_some(next_step))
    } else if folder.holds::<odds::Checkpoint>() {
        let report = odds::Report::new(&folder.checkpoint()?, None)?;
        let details = details(report.seconds, &report.rules, String::new());
        (json!(report), odds_text::headline(&report), Some(details), odds_text::next_step(&report, &path))
    } else if folder.holds::<lucky::Checkpoint>() {
        let report = lucky::Report::new(&folder.checkpoint()?, &path, None)?;
        let details = details(report.seconds, &report.rules, String::new());
        (
            json!(report),
            super::limits::headline(&report),
            Some(details),
            super::limits::next_step(&report, &path),
        )
    } else {
        let report = verdict::Report::new(&folder.checkpoint()?, &path, None)?;
        let attempts = report.attempts.iter().map(|attempt| format!("\n- {}", attempt.reason)).collect();
        let details = details(report.seconds, &report.rules, attempts);
        (
            json!(report),
            verdict_text::headline(&report),
            Some(details),
            verdict_text::next_step(&report, &path),
        )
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
            details,
            next_step.filter(|_| state != "running"),
        ]))?;
    }
    Ok(ExitCode::SUCCESS)
}
