use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use serde_json::json;

use crate::cli::flags::{self, Flag, arg};
use crate::cli::output;
use crate::cli::settings::Settings;
use crate::report::{self, Findings};
use runtime::error::{Error, Result};

const RESULTS_DIR: &str = "RESULTS_DIR";
const OPTIONS: [Flag; 3] = [
    ("out", "FILE", "The page [default: report.html in RESULTS_DIR]"),
    ("svg", "DIR", "Also write each plot there, as a file of its own"),
    flags::JSON,
];

pub fn command() -> Command {
    Command::new("report")
        .about("Make one page of the results in a folder")
        .arg(flags::positional(RESULTS_DIR, "Searched for result.json files, to any depth").required(true))
        .args(OPTIONS.map(arg))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let (folder, is_json) = (settings.required_path(RESULTS_DIR), settings.is_on("json")?);
    let findings = Findings::read(&folder)?;
    findings.skipped.iter().for_each(|why| output::remark(&format!("skipped {why}")));
    let path = settings.path("out").unwrap_or_else(|| folder.join("report.html"));
    let path = if path.is_dir() { path.join("report.html") } else { path };
    let (page, plots) = report::page(&findings);
    write(&path, &page)?;
    if let Some(folder) = settings.path("svg") {
        plots.iter().try_for_each(|plot| write(&folder.join(format!("{}.svg", plot.name)), &plot.file()))?;
    }
    match is_json {
        true => output::print_json(&json!({ "path": path.display().to_string(), "results": findings.count })),
        false => output::print(&format!("Wrote {}, from {} results.\n", path.display(), findings.count)),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Replaces only what an earlier report wrote.
fn write(path: &Path, text: &str) -> Result<()> {
    let is_ours = |old: Vec<u8>| old.is_empty() || old.starts_with(report::MARK.as_bytes());
    if path.is_file() && !fs::read(path).is_ok_and(is_ours) {
        return Err(Error::Usage(format!(
            "{} is no report, and is left as it is. Give another name",
            path.display()
        )));
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .map_err(Error::io("write", path))
}
