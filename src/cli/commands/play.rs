//! `play`: a person at the terminal, or an agent, against a finished run or with the look-ahead as a judge.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use library::games::agent::Trial;
use library::games::{GameFile, PlayedBy};
use library::settings::{Setup, parse_time};
use library::{Advisor, Effort, Error, Opening, Result};

use crate::cli::games::no_run::{self, NoRun};
use crate::cli::games::{keyboard, trainer, words};
use crate::cli::output;

const AGENTS: &str = "Agents";
const TARGET_HELP: &str =
    "The tile that ends the game [default: none]. With a --largest run: which proof [default: the lost one]";

#[derive(clap::Args)]
#[command(mut_args(no_run::describe(TARGET_HELP, &[])))]
pub struct Play {
    /// The run folder, or a certificate. Without one, the look-ahead grades the moves
    run_dir: Option<PathBuf>,
    /// For random tiles [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A new file for your game, or one for an agent's worst one [default for yours: results/games/game-N.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A shell command that reads a position a line, such as [[2,0],[4,2]], and writes left, right, up or down
    #[arg(long, value_name = "COMMAND", help_heading = AGENTS)]
    agent: Option<String>,
    /// How many games the agent plays
    #[arg(long, value_name = "N", default_value = "100", requires = "agent", help_heading = AGENTS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// The longest wait for one move, with the agent's start-up before the first
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse_time)]
    #[arg(requires = "agent", help_heading = AGENTS)]
    move_time: Duration,
    /// Print one JSON object
    #[arg(long, requires = "agent", help_heading = AGENTS)]
    json: bool,
    #[command(flatten)]
    no_run: NoRun,
}

impl Play {
    pub fn run(&self) -> Result<ExitCode> {
        let advisor = Arc::new(self.advisor()?);
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
        let played_by = if self.agent.is_some() { PlayedBy::Agent } else { PlayedBy::Person };
        let file = self.out.as_deref().map(|path| GameFile::check(path, played_by)).transpose()?;
        match &self.agent {
            Some(command) => {
                let trial =
                    Trial { command: command.clone(), games: self.games, seed, move_time: self.move_time };
                self.measure(&trial, &advisor, file)
            }
            None if keyboard::is_there() => {
                trainer::play(advisor, seed, file, self.run_dir.as_deref()).map(|()| ExitCode::SUCCESS)
            }
            None => Err(Error::usage("play needs a terminal. A program plays through --agent")),
        }
    }

    fn advisor(&self) -> Result<Advisor> {
        let Some(run) = &self.run_dir else {
            let effort = if self.agent.is_some() { Effort::LIGHT } else { Effort::USUAL };
            return self.no_run.advisor(Setup::default(), effort);
        };
        self.no_run.refuse_effort("with a run")?;
        Advisor::open_with(run, Opening { target: self.no_run.only_target()?, prefers_loss: true })
    }

    fn measure(&self, trial: &Trial, advisor: &Arc<Advisor>, file: Option<GameFile>) -> Result<ExitCode> {
        let outcome = trial.run(advisor, &*library::runs::catch_signals()?)?;
        if self.json {
            output::print_json(&outcome)?;
        } else {
            output::print_paragraphs(words::trial(&outcome, advisor.rules.target))?;
        }
        if let Some((mut file, game)) = file.zip(outcome.notable_game.as_ref()) {
            file.save(game)?;
            output::remark(&format!("Saved a game in {}", file.path().display()));
        }
        if outcome.games < trial.games {
            output::remark(&format!("Interrupted after {} of {} games.", outcome.games, trial.games));
        }
        Ok(output::exit_code(outcome.games == trial.games))
    }
}
