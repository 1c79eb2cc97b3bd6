//! `show`: one game, move by move.

use std::path::PathBuf;
use std::process::ExitCode;

use library::Result;
use library::games::read_replay;

use crate::cli::games::page::PageFlags;
use crate::cli::games::{keyboard, viewer, words};
use crate::cli::output;

#[derive(clap::Args)]
pub struct Show {
    /// A 2048verse replay, a game saved by `play`, a lucky game's certificate, or a run with a lost or a lucky game
    file: PathBuf,
    #[command(flatten)]
    page: PageFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn run(&self) -> Result<ExitCode> {
        let replay = read_replay(&self.file)?;
        let (first, written) = (self.page.first_step(&replay)?, self.page.write(&self.file, &replay, None)?);
        if self.json {
            output::print_json(&replay.to_json())?;
        } else if written.is_some() {
            output::print_paragraphs([Some(words::game(&replay)), written])?;
        } else if keyboard::is_there() {
            viewer::step_through(&replay, first)?;
            output::print_paragraphs([Some(words::game(&replay))])?;
        } else {
            output::print_paragraphs([Some(words::listing(&replay, first)), Some(words::game(&replay))])?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
