//! `resume`: asks again whatever a run folder holds.

use std::path::PathBuf;
use std::process::ExitCode;

use library::runs::verdict::Preferences;
use library::runs::{Contents, Limits, Run};
use library::{Error, Result};

use super::{ask, survey};
use crate::cli::flags::{Flags, Printing};
use crate::cli::invocation::Invocation;
use crate::cli::words::common::Words;

#[derive(clap::Args)]
pub struct Resume {
    /// The run folder
    run_dir: PathBuf,
    #[command(flatten)]
    certificates: Flags<Preferences>,
    #[command(flatten)]
    limits: Flags<Limits>,
    #[command(flatten)]
    printing: Printing,
}

impl Resume {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        let Flags(preferences) = &self.certificates;
        match Contents::read(&self.run_dir)? {
            Contents::Verdict(run) => self.go_on(run.question, preferences, invocation),
            Contents::Survey(rows) => {
                survey::answer(rows, &self.run_dir, preferences, (&self.limits.0, &self.printing), invocation)
            }
            _ if preferences.certificate == Some(true) => Err(Error::Usage(format!(
                "certificate: it is for verdicts, and {} holds none",
                self.run_dir.display()
            ))),
            Contents::Odds(run) => self.go_on(run.question, &Default::default(), invocation),
            Contents::Count(run) => self.go_on(run.question, &Default::default(), invocation),
            Contents::BestCase(run) => self.go_on(run.question, &Default::default(), invocation),
        }
    }

    fn go_on<Q: Words>(
        &self,
        question: Q,
        preferences: &Q::Preferences,
        invocation: &Invocation,
    ) -> Result<ExitCode> {
        let runner = invocation.runner(&self.limits.0, self.printing.quiet)?;
        let report = Run::open(&self.run_dir, question, preferences)?.answer(&runner)?;
        ask::print::<Q>(&report, &self.run_dir, &self.printing)
    }
}
