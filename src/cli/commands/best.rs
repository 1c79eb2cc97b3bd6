//! `best`: the value of each move in one position or a list of them, from a run or else by looking ahead.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use library::files::position_text;
use library::games::Study;
use library::games::large_tiles::as_in_table;
use library::runs::Limits;
use library::settings::{Setup, parse_size, parse_time};
use library::{
    Advice, Advisor, Chance, Effort, Error, Grid, Measure, Move, MoveValue, Opening, Player, Result, Status,
    Worth,
};

use super::batch;
use crate::cli::games::no_run::{self, NoRun};
use crate::cli::invocation::Invocation;
use crate::cli::words::{moves, study};
use crate::cli::{draw, output};

const NOT_COVERED: &str = "The position is not covered by this run, which never needed the value of each of its moves. \
    A run with --from would cover it.";

const NO_FORMATION: &str = "The position is not in this run's formation. Its largest tiles must stand for the large ones: all different, \
    none below the target, and each above every other tile. Or write them as x.";

const STUDY_TIME: Duration = Duration::from_millis(1500);
const TARGET_HELP: &str = "The tile to make, or one more of [default: the next milestone]. In a batch: the tile that has won. \
    With a --largest run: which proof";

#[derive(clap::Args)]
#[command(
    override_usage = "solve2048 best [OPTIONS] [RUN_DIR] <POSITION>\n       solve2048 best [OPTIONS] [RUN_DIR] --batch <FILE>"
)]
#[command(mut_args(no_run::describe(TARGET_HELP, &["from", "start-tiles"])))]
pub struct Best {
    /// A finished run, a stopped one of --grow, or a certificate to look the position up in. Without one, a look-ahead and a short proof choose
    #[arg(value_name = "RUN_DIR", allow_hyphen_values = true, required_unless_present = "batch")]
    first: Option<PathBuf>,
    /// "2 4 . / . 8 .", a JSON list, a code, a saved game, or @FILE
    #[arg(allow_hyphen_values = true, conflicts_with = "batch")]
    position: Option<String>,
    /// One position a line, or - for standard input. Prints CSV
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    #[command(flatten)]
    no_run: NoRun,
    /// Think about each position for this long [default: 1.5s, or --effort for a batch]
    #[arg(long, value_name = "TIME", help_heading = no_run::HEADING, value_parser = parse_time, conflicts_with = "effort")]
    time_limit: Option<Duration>,
    /// [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<u64>,
    /// Such as 8G or 500M [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Best {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        self.no_run.refuse_from("give the position itself, with no flag before it")?;
        match (&self.first, &self.batch) {
            (Some(position), None) if self.position.is_none() => self.study(position, invocation),
            (Some(run), _) => self.look_up(run),
            (None, list) => {
                let effort = self.time_limit.map_or(Effort::USUAL, Effort::Time);
                let list = list.as_ref().expect("the arguments need a position or a list");
                batch::run(&self.no_run.advisor(Setup::default(), effort)?, list, &self.limits(), self.json)
            }
        }
    }

    fn look_up(&self, run: &Path) -> Result<ExitCode> {
        self.no_run.refuse_effort("with a run")?;
        let limits = self.limits();
        let opening = Opening { target: self.no_run.only_target()?, prefers_loss: false };
        let advisor = match Advisor::open_within(run, opening, limits.memory()?)? {
            Ok(advisor) => advisor,
            Err(why) => return Ok(batch::stopped(&why)),
        };
        if let Some(path) = &self.batch {
            return batch::run(&advisor, path, &limits, self.json);
        }
        let state = position_text(self.position.as_deref().unwrap_or_default())
            .and_then(|text| advisor.rules.read_position(&text))
            .map_err(|why| Error::Usage(format!("position: {why}")))?;
        let advice = advisor.advise(&state)?;
        if !self.json {
            output::print_paragraphs(in_words(&advisor, &state, &advice))?;
        } else {
            output::print_json(&moves::to_json(&advisor, &state, &advice))?;
            if advice.status == Status::NotCovered {
                output::remark(not_covered(&advisor, &state));
            }
        }
        Ok(output::exit_code(advice.status != Status::NotCovered))
    }

    fn limits(&self) -> Limits {
        Limits { threads: self.threads, memory: self.memory, ..Limits::default() }
    }

    fn study(&self, position: &Path, invocation: &Invocation) -> Result<ExitCode> {
        self.no_run.refuse_effort("for one position, which takes --time-limit")?;
        let typed = position.to_string_lossy();
        if position.is_dir() {
            return Err(Error::Usage(format!(
                "{typed} is a folder: give a position to look up in it, or --batch"
            )));
        }
        let position = position_text(&typed).map_err(|why| Error::Usage(format!("position: {why}")))?;
        let setup = Setup { from: Some(position), ..self.no_run.setup().clone() };
        let limits = Limits { time_limit: self.time_limit.or(Some(STUDY_TIME)), ..self.limits() };
        let found = invocation.runner(&limits, true)?.run(|control| Study::new(&setup, control))?;
        if self.json {
            output::print_json(&study::to_json(&found))?;
        } else {
            output::print_paragraphs(study::in_words(&found))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn not_covered(advisor: &Advisor, state: &Grid) -> &'static str {
    if as_in_table(&advisor.rules, state).is_some() { NOT_COVERED } else { NO_FORMATION }
}

fn in_words(advisor: &Advisor, state: &Grid, advice: &Advice) -> [Option<String>; 3] {
    let target = advisor.rules.target;
    let heading = match advisor.measure() {
        Measure::Verdict => format!("Is {target} reached whatever tiles appear?"),
        Measure::Score => "The score still to be expected, this move's merges included:".into(),
        _ if advisor.gives_lower_bounds() => {
            format!(
                "Lower bounds on the probability of {target}, for a player who stays in the run's region:"
            )
        }
        _ => format!("The probability of {target}:"),
    };
    // The highest of several bounds is the best move only if it is a certain win, or the only move.
    let is_doubtful = advice.moves.len() > 1
        && advice.best.and_then(|best| advice.value(best)).is_some_and(
            |value| matches!(value, MoveValue::Worth(Worth::Bounds(least, _)) if least != Chance::WON),
        );
    let top_mark = if is_doubtful { "    <- highest" } else { "    <- best" };
    let row = |&(towards, value): &(Move, Option<MoveValue>)| {
        let mark = if advice.best == Some(towards) { top_mark } else { "" };
        let absent = if advice.forbidden.contains(&towards) {
            "not allowed"
        } else if advice.status == Status::Covered && advice.best.is_some() {
            "not solved, since the best move wins for certain"
        } else {
            "not covered"
        };
        format!("\n  {towards:5}  {}{mark}", value.map_or(absent.into(), moves::value))
    };
    let summary = match (advice.status, advice.best, advisor.measure()) {
        (Status::NotCovered, ..) => Some(not_covered(advisor, state).into()),
        (Status::Won, ..) => Some(moves::already_won(state, target)),
        (Status::Lost, ..) if !advice.moves.is_empty() => {
            Some("The game is lost: none of the player's keys moves.".into())
        }
        (Status::Lost, ..) => Some("The game is lost: there is no move.".into()),
        (Status::Covered, Some(_), _) => is_doubtful.then(|| {
            "The move with the highest bound need not be the best: the bounds are not equally tight.".into()
        }),
        (_, None, Measure::Verdict) => {
            Some(format!("No move is best: after each, the adversary can prevent {target}."))
        }
        (_, None, _) if advisor.rules.player != Player::Best => Some(format!(
            "No move is best: this run's player presses {} in turn. A value is that of going on with those \
             keys, from the place among them at which play meets this position.",
            advisor.rules.player
        )),
        (_, None, _) => Some(format!("No move is best: the run knows of no way to {target} after any.")),
    };
    let rows =
        (!advice.moves.is_empty()).then(|| heading + &advice.moves.iter().map(row).collect::<String>());
    [Some(draw::position(*state)), rows, summary]
}
