//! `verdict`, `odds` and `limits`: asks a question in its run folder, and prints the answer.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use library::Result;
use library::runs::{Askable, Report, Run};
use library::settings::Request;

use crate::cli::flags::{CONFIG, Flags, Out, Printing};
use crate::cli::invocation::Invocation;
use crate::cli::output;
use crate::cli::words::common::{self, Words};

#[derive(clap::Args)]
#[group(skip)]
pub struct Ask<Q: Askable> {
    /// A TOML file whose keys are the flags' names. Flags override it
    #[arg(id = CONFIG, value_name = "CONFIG")]
    _config: Option<PathBuf>,
    #[command(flatten)]
    pub request: Flags<Request<Q>>,
    #[command(flatten)]
    pub out: Out,
    #[command(flatten)]
    pub printing: Printing,
}

impl<Q: Words> Ask<Q> {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        let (report, folder) = self.answer(invocation)?;
        print::<Q>(&report, &folder, &self.printing)
    }

    /// The report, and the folder that it is saved in.
    pub fn answer(&self, invocation: &Invocation) -> Result<(Report<Q>, PathBuf)> {
        let Flags(request) = &self.request;
        let (question, runner) =
            (request.question()?, invocation.runner(&request.limits, self.printing.quiet)?);
        let folder = self.out.folder_for(&question);
        open_with_the_record(&question, &self.printing);
        if request.setup.target.is_some() && !question.has_target() && !self.printing.quiet {
            output::remark("The target is not used: this question plays every game to its end.");
        }
        Ok((Run::open(&folder, question, &request.preferences)?.answer(&runner)?, folder))
    }
}

/// It goes to stderr, since stdout is for what this run finds.
pub fn open_with_the_record<Q: Words>(question: &Q, printing: &Printing) {
    if let Some(record) = Q::recorded(&question.asked_rules()).filter(|_| !printing.quiet) {
        output::remark(&format!("{record}\n"));
    }
}

pub fn print<Q: Words>(report: &Report<Q>, folder: &Path, printing: &Printing) -> Result<ExitCode> {
    if printing.json {
        output::print_json(&report.to_json())?;
        let remarks = [common::decided_start(report), common::next_step::<Q>(report, folder)];
        for remark in remarks.into_iter().chain(Q::asides(report)).flatten().filter(|_| !printing.quiet) {
            output::remark(&remark);
        }
    } else {
        output::print_paragraphs(common::answer::<Q>(report, folder))?;
    }
    Ok(output::exit_code(Q::is_answered(report)))
}
