//! `report`: one page of all the results under a folder.

use std::path::PathBuf;
use std::process::ExitCode;

use library::Result;
use library::files::Destination;
use serde_json::json;

use crate::cli::output;
use crate::cli::report::{self, Findings};
use crate::cli::words::common::counted;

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
        let folder = self.results_dir;
        let findings = Findings::read(&folder)?;
        findings.skipped.iter().for_each(|(name, why)| output::remark(&format!("skipped {name}: {why}")));
        let path = self.out.unwrap_or_else(|| folder.join("report.html"));
        let path = if path.is_dir() { path.join("report.html") } else { path };
        let (page, plots) = report::page(&findings)?;
        let mut files = vec![(path.clone(), page)];
        if let Some(folder) = self.svg {
            files.extend(plots.iter().map(|plot| (folder.join(format!("{}.svg", plot.name)), plot.file())));
        }
        // All the names are checked first, so that a refusal changes nothing.
        let check =
            |path: &PathBuf| Destination::check_mark(path, "a file of an earlier report", report::MARK);
        files.iter().try_for_each(|(path, _)| check(path).map(drop))?;
        files.iter().try_for_each(|(path, text)| check(path)?.write(text.as_bytes()))?;
        if self.json {
            let skipped = Vec::from_iter(findings.skipped.iter().map(|(name, _)| name));
            output::print_json(
                &json!({ "path": path.display().to_string(), "results": findings.count, "skipped": skipped }),
            )?;
        } else {
            let results = counted(findings.count as u64, "result");
            output::print(&format!("Wrote {}, from {results}.\n", path.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
