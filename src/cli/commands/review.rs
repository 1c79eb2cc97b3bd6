//! `review`: each move of a game against the values of a run.

use std::path::PathBuf;
use std::process::ExitCode;

use library::games::{Review, read_replay};
use library::{Advisor, Result};

use crate::cli::games::page::PageFlags;
use crate::cli::games::words;
use crate::cli::output;

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// The folder of a run of `odds`
    run_dir: PathBuf,
    /// A 2048verse replay, a game saved by `play`, or anything else that `show` takes
    replay: PathBuf,
    #[command(flatten)]
    page: PageFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl ReviewArgs {
    pub fn run(&self) -> Result<ExitCode> {
        let (advisor, replay) = (Advisor::open(&self.run_dir)?, read_replay(&self.replay)?);
        let review = Review::new(&advisor, &replay)?;
        let written = self.page.write(&self.replay, &replay, Some(&review))?;
        if self.json {
            output::print_json(&review.to_json(&replay))?;
            words::cautions(&review, &replay).iter().for_each(|caution| output::remark(caution));
        } else {
            let summary = words::review(&review, &replay).into_iter().map(Some);
            output::print_paragraphs(summary.chain([words::worst_mistakes(&review), written]))?;
        }
        Ok(output::exit_code(review.has_values()))
    }
}
