//! `report`: one page of all the results under a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use library::{Error, Result};
use serde_json::json;

use crate::cli::output;
use crate::report::{self, Findings};

#[derive(clap::Args)]
pub struct Report {
    /// Searched for result.json files, to any depth
    results_dir: PathBuf,
    /// The page [default: report.html in RESULTS_DIR]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write each plot there, as a file of its own
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Report {
    pub fn run(self) -> Result<ExitCode> {
        let (folder, is_json) = (self.results_dir, self.json);
        let findings = Findings::read(&folder)?;
        findings.skipped.iter().for_each(|(name, why)| output::remark(&format!("skipped {name}: {why}")));
        let path = self.out.unwrap_or_else(|| folder.join("report.html"));
        let path = if path.is_dir() { path.join("report.html") } else { path };
        let (page, plots) = report::page(&findings)?;
        write(&path, &page)?;
        if let Some(folder) = self.svg {
            plots
                .iter()
                .try_for_each(|plot| write(&folder.join(format!("{}.svg", plot.name)), &plot.file()))?;
        }
        match is_json {
            true => output::print_json(
                &json!({ "path": path.display().to_string(), "results": findings.count, "skipped": Vec::from_iter(findings.skipped.iter().map(|(name, _)| name)) }),
            ),
            false => output::print(&format!("Wrote {}, from {} results.\n", path.display(), findings.count)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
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
