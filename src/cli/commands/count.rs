//! `count`: a question like the others, whose layers can also be printed as CSV.

use std::process::ExitCode;

use library::Result;
use library::runs::CountQuestion;

use super::ask::Ask;
use crate::cli::invocation::Invocation;
use crate::cli::output;
use crate::cli::words::common;

#[derive(clap::Args)]
#[command(mut_arg("target", |target| target.help("Leave out boards with this tile [default: play to the end]")))]
pub struct Count {
    #[command(flatten)]
    pub ask: Ask<CountQuestion>,
    /// Print the layers as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Running")]
    csv: bool,
}

impl Count {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        if !self.csv || self.ask.printing.json {
            return self.ask.run(invocation);
        }
        let (report, folder) = self.ask.answer(invocation)?;
        output::print(&report.answer.layers_csv())?;
        // Nothing in the CSV shows that it is cut short.
        common::next_step::<CountQuestion>(&report, &folder).inspect(|step| output::remark(step));
        Ok(output::exit_code(report.is_settled()))
    }
}
