//! `review`: each move of a game against the values of a run, the estimates of the look-ahead, or both.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use library::games::{Replay, Review, read_replay};
use library::runs::{Limits, Runner};
use library::{Advisor, Effort, Error, Opening, Result, Shape};

use crate::cli::games::no_run::{self, NoRun};
use crate::cli::games::page::PageFlags;
use crate::cli::games::words;
use crate::cli::output;

const TARGET_HELP: &str = "Judge the moves only until this tile is reached [default: all of them]";

#[derive(clap::Args)]
// The first argument is the replay if it stands alone. With clap's `allow_missing_positional`, no flag could come
// between the two.
#[command(override_usage = "solve2048 review [OPTIONS] [RUN_DIR] <REPLAY>")]
#[command(mut_args(no_run::describe(TARGET_HELP, &["from", "start-tiles", "board"])))]
pub struct ReviewArgs {
    /// The folder of a run of `odds`. Without one, the look-ahead judges every move
    #[arg(value_name = "RUN_DIR")]
    first: PathBuf,
    /// A site's replay, a game saved by `play`, or anything else that `show` takes
    replay: Option<PathBuf>,
    /// On 4x4, leave the moves unjudged that the run cannot judge
    #[arg(long, requires = "replay", conflicts_with = "effort")]
    no_look_ahead: bool,
    #[command(flatten)]
    page: PageFlags,
    /// [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    no_run: NoRun,
}

impl ReviewArgs {
    pub fn run(&self) -> Result<ExitCode> {
        self.no_run.refuse_from("a game has its own start")?;
        let source = self.replay.as_ref().unwrap_or(&self.first);
        let run = self.replay.is_some().then(|| self.open(&self.first)).transpose()?;
        let replay = read_replay(source)?;
        self.page.first_step(&replay)?;
        let runner = Runner::new(&Limits { threads: self.threads, ..Limits::default() })?;
        let review = runner.run(|_| self.review(run.as_ref(), &replay))?;
        let written = self.page.write(source, &replay, Some(&review))?;
        if self.json {
            output::print_json(&review.to_json(&replay))?;
            words::cautions(&review, &replay).iter().for_each(|caution| output::remark(caution));
        } else {
            let summary = words::review(&review, &replay).into_iter().map(Some);
            output::print_paragraphs(summary.chain([words::worst_mistakes(&review), written]))?;
        }
        Ok(output::exit_code(review.has_values()))
    }

    fn open(&self, run: &Path) -> Result<Advisor> {
        Advisor::open_with(run, Opening { target: self.no_run.only_target()?, prefers_loss: false })
    }

    fn review(&self, run: Option<&Advisor>, replay: &Replay) -> Result<Review> {
        let board = replay.rules.shape;
        let Some(run) = run else {
            let advisor = self.no_run.advisor(replay.open_ended_setup(), Effort::USUAL)?;
            if advisor.rules.shape != board {
                return Err(Error::Usage(format!("board: the game is on {board}")));
            }
            return Review::new(&advisor, replay);
        };
        let mut review = Review::new(run, replay)?;
        // No table covers a whole game on 4x4. On a smaller board one can, and is the better judge.
        if board == Shape::CLASSIC && !self.no_look_ahead {
            review.complete(replay, self.no_run.effort().unwrap_or(Effort::USUAL))?;
        } else {
            self.no_run.refuse_effort("with a run, except on 4x4")?;
        }
        Ok(review)
    }
}
