//! `status`: what a run folder's checkpoint says, with no work done.

use std::path::PathBuf;
use std::process::ExitCode;

use library::Result;
use library::runs::{Checkpoint, Contents};
use serde_json::Value;

use crate::cli::output;
use crate::cli::words::common::{self, Words};
use crate::cli::words::survey;

#[derive(clap::Args)]
pub struct Status {
    /// The run folder
    run_dir: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// A run of any kind, ready to print.
struct Summary {
    json: Value,
    is_finished: bool,
    command: String,
    words: String,
    next_step: Option<String>,
}

impl Status {
    pub fn run(&self) -> Result<ExitCode> {
        let Summary { mut json, is_finished, command, words, next_step } =
            match Contents::read(&self.run_dir)? {
                Contents::Verdict(run) => self.summary(&run)?,
                Contents::Odds(run) => self.summary(&run)?,
                Contents::Count(run) => self.summary(&run)?,
                Contents::BestCase(run) => self.summary(&run)?,
                Contents::Survey(rows) => {
                    let table = rows.table(&self.run_dir)?;
                    Summary {
                        json: table.to_json(),
                        is_finished: table.finished,
                        words: survey::table(&table),
                        next_step: (!table.finished)
                            .then(|| common::how_to_resume(None, "go on", &self.run_dir)),
                        command: table.command,
                    }
                }
            };
        let is_running = !is_finished && Contents::is_in_use(&self.run_dir);
        let state = if is_finished {
            "finished"
        } else if is_running {
            "running"
        } else {
            "stopped"
        };
        if self.json {
            json["state"] = state.into();
            output::print_json(&json)?;
        } else {
            output::print_paragraphs([
                Some(format!("{state}: {command}\n{words}")),
                next_step.filter(|_| !is_running),
            ])?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn summary<Q: Words>(&self, checkpoint: &Checkpoint<Q>) -> Result<Summary> {
        let report = checkpoint.report(&self.run_dir)?;
        let steps: String = Q::steps(&report).iter().map(|step| format!("\n- {step}")).collect();
        let work = format!("{} s of work up to the last checkpoint.{steps}", report.seconds);
        let words = [
            common::decided_start(&report),
            Some(Q::headline(&report)),
            Some(common::rules(&report.rules)),
            Some(work),
        ];
        Ok(Summary {
            json: report.to_json(),
            is_finished: report.finished,
            words: Vec::from_iter(words.into_iter().flatten()).join("\n\n"),
            next_step: checkpoint.dead_end().or_else(|| common::next_step::<Q>(&report, &self.run_dir)),
            command: report.command,
        })
    }
}
