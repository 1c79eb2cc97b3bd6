//! `best`: the value of each move in one position, or in a list of them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use expectimax::{Goal, Worth};
use library::advisor::{Advice, MoveValue, Source, Status};
use library::{Advisor, Error, Result, input};
use rules::{Grid, Move, Tile, notation};
use serde_json::{Map, Value, json};

use crate::cli::words::moves;
use crate::cli::{draw, output};

/// The positions of a list that are looked up, and held with their values, at one time.
const POSITIONS_IN_HAND: usize = 1 << 18;
const NOT_COVERED: &str = "The position is not covered by this run, which never needed its value. A run with --from would cover it.";

#[derive(clap::Args)]
pub struct Best {
    /// The run folder
    run_dir: PathBuf,
    /// "2 4 . / . 8 .", a JSON list, a code, a saved game, or @FILE
    #[arg(allow_hyphen_values = true, required_unless_present = "batch", conflicts_with = "batch")]
    position: Option<String>,
    /// One position a line, or - for standard input. Prints CSV
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// Which proof of a --largest run [default: the guaranteed tile]
    #[arg(long, value_name = "TILE", allow_negative_numbers = true)]
    target: Option<Tile>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Best {
    pub fn run(&self) -> Result<ExitCode> {
        let advisor = Advisor::open(&self.run_dir, self.target, true)?;
        if let Some(path) = &self.batch {
            return batch(&advisor, path, self.json);
        }
        let state = input::position_text(self.position.as_deref().unwrap_or_default().trim())
            .and_then(|text| notation::parse(&text, Some(advisor.rules.shape)))
            .map_err(|why| Error::Usage(format!("position: {why}")))?;
        let advice = advisor.advise(&state)?;
        if !self.json {
            output::print_paragraphs(in_words(&advisor, &state, &advice))?;
        } else {
            output::print_json(&to_json(&advisor, &state, &advice))?;
            if advice.status == Status::NotCovered {
                output::remark(NOT_COVERED);
            }
        }
        Ok(output::exit_code(advice.status != Status::NotCovered))
    }
}

fn in_words(advisor: &Advisor, state: &Grid, advice: &Advice) -> [Option<String>; 3] {
    let target = advisor.rules.target;
    let heading = match &advisor.source {
        Source::Proof(..) => format!("Is {target} reached whatever tiles appear?"),
        Source::Odds(Goal::Score, _) => "The score still to be expected, this move's merges included:".into(),
        Source::Odds(..) => format!("The probability of {target}:"),
    };
    let row = |&(towards, value): &(Move, Option<MoveValue>)| {
        let mark = if advice.best == Some(towards) { "    <- best" } else { "" };
        format!("\n  {towards:5}  {}{mark}", value.map_or("not covered".into(), moves::value))
    };
    let summary = match (advice.status, advice.best, &advisor.source) {
        (Status::NotCovered, ..) => Some(NOT_COVERED.into()),
        (Status::Won, ..) => Some(format!("The game is already won: it has {target}.")),
        (Status::Lost, ..) => Some("The game is lost: there is no move.".into()),
        (Status::Covered, Some(_), _) => None,
        (_, None, Source::Proof(..)) => {
            Some(format!("No move is best: after each, the adversary can prevent {target}."))
        }
        (_, None, Source::Odds(..)) => {
            Some(format!("No move is best: the run knows of no way to {target} after any."))
        }
    };
    let rows =
        (!advice.moves.is_empty()).then(|| heading + &advice.moves.iter().map(row).collect::<String>());
    [Some(draw::position(&state.to_string())), rows, summary]
}

fn to_json(advisor: &Advisor, state: &Grid, advice: &Advice) -> Value {
    let by_move = |field: fn(Option<MoveValue>) -> Value| {
        Map::from_iter(advice.moves.iter().map(|&(towards, value)| (towards.to_string(), field(value))))
    };
    let mut json = json!({
        "position": state.to_string(),
        "status": advice.status,
        "best": advice.best,
        "moves": by_move(main_value),
        "target": advisor.rules.target,
    });
    match advisor.source {
        Source::Odds(Goal::Score, _) => json["target"] = Value::Null,
        Source::Odds(Goal::Bounds { .. }, _) => json["moves_at_most"] = by_move(other_value).into(),
        Source::Odds(..) => json["moves_losing"] = by_move(other_value).into(),
        Source::Proof(..) => {}
    }
    json
}

/// The verdict, the chance to win or its lower bound, or the score.
fn main_value(value: Option<MoveValue>) -> Value {
    match value {
        Some(MoveValue::Verdict(verdict)) => json!(verdict),
        Some(MoveValue::Worth(Worth::Probability(chance))) => json!(chance.to_win()),
        Some(MoveValue::Worth(Worth::Bounds(least, _))) => json!(least.to_win_at_least()),
        Some(MoveValue::Worth(Worth::Score(score))) => json!(score),
        None => Value::Null,
    }
}

/// The chance to lose, or the upper bound.
fn other_value(value: Option<MoveValue>) -> Value {
    match value {
        Some(MoveValue::Worth(Worth::Probability(chance))) => json!(chance.to_lose()),
        Some(MoveValue::Worth(Worth::Bounds(_, most))) => json!(most.to_win_at_most()),
        _ => Value::Null,
    }
}

/// Every line is read before any is answered, so that a bad one leaves no half of a table. The answers are
/// written as they come, since they take far more room than the positions.
fn batch(advisor: &Advisor, path: &Path, is_json: bool) -> Result<ExitCode> {
    let states = input::read_positions(path, advisor.rules.shape)?;
    let has_bounds = matches!(advisor.source, Source::Odds(Goal::Bounds { .. }, _));
    let (opening, ending) = match (is_json, has_bounds) {
        (true, _) => ("{\"rows\": [", "\n]}\n"),
        (false, false) => ("position,status,best,left,right,up,down\n", ""),
        (false, true) => (
            "position,status,best,left,right,up,down,left_at_most,right_at_most,up_at_most,down_at_most\n",
            "",
        ),
    };
    let (mut unwritten, mut separator, mut is_covered) = (opening, "\n", true);
    for states in states.chunks(POSITIONS_IN_HAND) {
        let advice = advisor.advise_all(states)?;
        is_covered &= advice.iter().all(|advice| advice.status != Status::NotCovered);
        output::print(std::mem::take(&mut unwritten))?;
        output::stream(|out| {
            states.iter().zip(&advice).try_for_each(|(state, advice)| match is_json {
                true => write!(
                    out,
                    "{}{}",
                    std::mem::replace(&mut separator, ",\n"),
                    to_json(advisor, state, advice)
                ),
                false => write_csv_row(out, state, advice, has_bounds),
            })
        })?;
    }
    output::print(&format!("{unwritten}{ending}"))?;
    if !is_covered {
        output::remark("Some positions are not covered by this run: see their status.");
    }
    Ok(ExitCode::SUCCESS)
}

/// No field needs quotes: a position is printed without commas.
fn write_csv_row(out: &mut dyn Write, state: &Grid, advice: &Advice, has_bounds: bool) -> io::Result<()> {
    write!(out, "{state},{},{}", advice.status, advice.best.map_or("", |best| Move::WORDS[best as usize]))?;
    let fields: &[fn(Option<MoveValue>) -> Value] =
        if has_bounds { &[main_value, other_value] } else { &[main_value] };
    for value in fields.iter().flat_map(|field| Move::ALL.map(|towards| field(advice.value(towards)))) {
        match value {
            Value::Null => write!(out, ","),
            Value::String(word) => write!(out, ",{word}"),
            number => write!(out, ",{number}"),
        }?;
    }
    writeln!(out)
}
