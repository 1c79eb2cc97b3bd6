use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use serde_json::{Map, Value as Json, json};

use crate::cli::flags::{self, Flag, arg};
use crate::cli::settings::Settings;
use crate::cli::{draw, odds_text, output, position_list};
use crate::play::{Advice, Advisor, Source, Value};
use expectimax::{Goal, Worth};
use rules::{Grid, Move, notation, text};
use runtime::error::{Error, Result};

const POSITION: &str = "POSITION";
const OPTIONS: [Flag; 3] = [
    ("batch", "FILE", "One position a line, or - for standard input. Prints CSV"),
    ("target", "TILE", "Which proof of a --largest run [default: the guaranteed tile]"),
    flags::JSON,
];

pub fn command() -> Command {
    let position =
        flags::positional(POSITION, "\"2 4 . / . 8 .\", a JSON list, a code, a saved game, or @FILE");
    Command::new("best")
        .about("What is each move worth in this position?")
        .arg(flags::run_dir())
        .arg(position.allow_hyphen_values(true).required_unless_present("batch").conflicts_with("batch"))
        .args(OPTIONS.map(arg))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let advisor =
        Advisor::open(&settings.required_path(flags::RUN_DIR), settings.get("target", str::parse)?, true)?;
    let Some(typed) = settings.position(POSITION)? else {
        return batch(&advisor, &settings.required_path("batch"), settings.is_on("json")?);
    };
    let state = notation::parse(&typed, Some(advisor.rules.shape))
        .map_err(|why| Error::Usage(format!("position: {why}")))?;
    let advice = advise(&advisor, &state)?;
    if settings.is_on("json")? {
        output::print_json(&to_json(&advisor, &state, &advice))?;
        if !advice.is_covered {
            output::remark(NOT_COVERED);
        }
    } else {
        output::print(&in_words(&advisor, &state, &advice))?;
    }
    Ok(output::exit_code(advice.is_covered))
}

const NOT_COVERED: &str =
    "The position is not covered by this run: its play never comes here. A run with --from would cover it.";

/// An empty board is no state, though it has no legal move.
fn advise(advisor: &Advisor, state: &Grid) -> Result<Advice> {
    advisor.advise(state).map(|advice| Advice { is_covered: advice.is_covered && state.sum() > 0, ..advice })
}

fn status(advisor: &Advisor, state: &Grid, advice: &Advice) -> &'static str {
    match () {
        () if !advice.is_covered => "not-covered",
        () if advisor.rules.is_won(state) => "won",
        () if advice.moves.is_empty() => "lost",
        () => "covered",
    }
}

fn in_words(advisor: &Advisor, state: &Grid, advice: &Advice) -> String {
    let target = advisor.rules.target;
    let heading = match &advisor.source {
        Source::Proof(..) => format!("Is {target} reached whatever tiles appear?"),
        Source::Odds(Goal::Score, _) => "The score still to be expected, this move's merges included:".into(),
        Source::Odds(..) => format!("The probability of {target}:"),
    };
    let row = |&(towards, value): &(Move, Option<Value>)| {
        let mark = if advice.best == Some(towards) { "    <- best" } else { "" };
        format!("\n  {towards:5}  {}{mark}", value.map_or("not covered".into(), odds_text::value))
    };
    let summary = match status(advisor, state, advice) {
        "not-covered" => Some(NOT_COVERED.into()),
        "won" => Some(format!("The game is already won: it has {target}.")),
        "lost" => Some("The game is lost: there is no move.".into()),
        _ => None,
    };
    let rows =
        (!advice.moves.is_empty()).then(|| heading + &advice.moves.iter().map(row).collect::<String>());
    output::paragraphs([Some(draw::position(&state.to_string())), rows, summary])
}

fn to_json(advisor: &Advisor, state: &Grid, advice: &Advice) -> Json {
    let by_move = |field: fn(Option<Value>) -> Json| {
        Map::from_iter(advice.moves.iter().map(|&(towards, value)| (towards.to_string(), field(value))))
    };
    let mut json = json!({
        "position": state.to_string(),
        "status": status(advisor, state, advice),
        "best": advice.best,
        "moves": by_move(main_value),
        "target": advisor.rules.target,
    });
    match advisor.source {
        Source::Odds(Goal::Score, _) => json["target"] = Json::Null,
        Source::Odds(Goal::Bounds { .. }, _) => json["moves_at_most"] = by_move(other_value).into(),
        Source::Odds(..) => json["moves_losing"] = by_move(other_value).into(),
        Source::Proof(..) => {}
    }
    json
}

fn main_value(value: Option<Value>) -> Json {
    match value {
        Some(Value::Verdict(verdict)) => json!(verdict),
        Some(Value::Worth(Worth::Probability(chance))) => json!(chance.to_win()),
        Some(Value::Worth(Worth::Bounds(least, _))) => json!(least.to_win_at_least()),
        Some(Value::Worth(Worth::Score(score))) => json!(score),
        None => Json::Null,
    }
}

fn other_value(value: Option<Value>) -> Json {
    match value {
        Some(Value::Worth(Worth::Probability(chance))) => json!(chance.to_lose()),
        Some(Value::Worth(Worth::Bounds(_, most))) => json!(most.to_win_at_most()),
        _ => Json::Null,
    }
}

/// Every line is read before any is answered, so that a bad one leaves no half of a table.
fn batch(advisor: &Advisor, path: &Path, is_json: bool) -> Result<ExitCode> {
    let states = position_list::read(path, advisor.rules.shape)?;
    let is_beam = matches!(advisor.source, Source::Odds(Goal::Bounds { .. }, _));
    let upper = Move::ALL.iter().filter(|_| is_beam);
    let mut csv = text::join(
        ["position,status,best".to_string()]
            .into_iter()
            .chain(Move::ALL.map(|to| to.to_string()))
            .chain(upper.clone().map(|to| format!("{to}_at_most"))),
        ",",
    ) + "\n";
    let (mut rows, mut is_covered) = (Vec::new(), true);
    for state in states {
        let advice = advise(advisor, &state)?;
        is_covered &= advice.is_covered;
        let json = to_json(advisor, &state, &advice);
        let values = Move::ALL.iter().map(|to| &json["moves"][to.to_string()]);
        let values = values.chain(upper.clone().map(|to| &json["moves_at_most"][to.to_string()]));
        csv += &(text::join(
            ["position", "status", "best"].map(|key| &json[key]).into_iter().chain(values).map(output::plain),
            ",",
        ) + "\n");
        rows.extend(is_json.then_some(json));
    }
    if is_json { output::print_json(&json!({ "rows": rows })) } else { output::print(&csv) }?;
    if !is_covered {
        output::remark("Some positions are not covered by this run: see their status.");
    }
    Ok(ExitCode::SUCCESS)
}
