//! `export`: every position of a run, with its moves' values, in one file.

use std::path::PathBuf;
use std::process::ExitCode;

use library::files::export;
use library::runs::Limits;
use library::{Advisor, Opening, Result, Tile};
use serde_json::json;

use crate::cli::flags::{Flags, Printing};
use crate::cli::games::words;
use crate::cli::invocation::Invocation;
use crate::cli::output;

#[derive(clap::Args)]
#[command(mut_arg("checkpoint-every", |flag| flag.hide(true)))]
pub struct Export {
    /// The run folder, or a certificate
    run_dir: PathBuf,
    /// A name that ends in .npz or .csv
    file: PathBuf,
    /// Which proof of a --largest run [default: the guaranteed tile]
    #[arg(long, value_name = "TILE", allow_negative_numbers = true)]
    target: Option<Tile>,
    #[command(flatten)]
    limits: Flags<Limits>,
    #[command(flatten)]
    printing: Printing,
}

impl Export {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        let path = self.file.display();
        let stopped = |why: String| {
            output::remark(&format!("Stopped: {why}. {path} was not written."));
            Ok(output::exit_code(false))
        };
        let opening = Opening { target: self.target, prefers_loss: false };
        let advisor = match Advisor::open_within(&self.run_dir, opening, self.limits.0.memory()?)? {
            Ok(advisor) => advisor,
            Err(why) => return stopped(why),
        };
        let runner = invocation.runner(&self.limits.0, self.printing.quiet)?;
        let rows = match runner.run(|control| export(&advisor, &self.file, control))? {
            Ok(rows) => rows,
            Err(why) => return stopped(why),
        };
        let measure = advisor.measure();
        if self.printing.json {
            output::print_json(&json!({ "rows": rows, "path": path.to_string(), "measure": measure }))?;
        } else {
            let meaning = words::meaning(measure, advisor.rules.target);
            let text = format!("Wrote {rows} positions to {path}. The value of a move is {meaning}.");
            output::print_paragraphs([Some(text)])?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
