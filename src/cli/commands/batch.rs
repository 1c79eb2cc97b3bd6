//! `best --batch`: the values of the moves in each position of a list, as CSV or JSON.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use library::files::PositionList;
use library::runs::{Control, Limits, Runner, Work, base_bytes, step_of};
use library::{Advice, Advisor, Grid, Measure, Move, MoveValue, Result, Status};
use serde_json::Value;

use crate::cli::output;
use crate::cli::words::moves::{main_value, other_value, to_json};

/// The least and the most positions that are looked up, and held with their values, at one time.
const POSITIONS_IN_HAND: (u64, u64) = (1 << 10, 1 << 18);
/// The memory for one of those, with its afterstates and their values.
const BYTES_IN_HAND: u64 = 1000;

pub fn run(advisor: &Advisor, path: &Path, limits: &Limits, is_json: bool) -> Result<ExitCode> {
    let threads = limits.threads()? as u64;
    Runner::new(limits)?.run(|control| {
        let answered = step_of(answer(advisor, path, control, base_bytes(threads), is_json))?;
        Ok(answered.map_or_else(|pause| stopped(&pause.in_words(control.memory)), |()| ExitCode::SUCCESS))
    })
}

pub fn stopped(why: &str) -> ExitCode {
    output::remark(&format!("Stopped: {why}. Give more with --memory."));
    output::exit_code(false)
}

/// Every line is read before any is answered, so that a bad one leaves no half of a table. The answers are
/// written as they come, as many at a time as the memory allows. `held` is the memory in use before.
fn answer(advisor: &Advisor, path: &Path, control: &Control, held: u64, is_json: bool) -> Work<()> {
    control.check_memory(held + POSITIONS_IN_HAND.0 * BYTES_IN_HAND)?;
    let in_hand = ((control.memory - held) / BYTES_IN_HAND).min(POSITIONS_IN_HAND.1) as usize;
    let mut list = PositionList::read(path, &advisor.rules)?;
    let has_positions = !list.is_empty();
    let has_bounds = advisor.measure() == Measure::AtLeast;
    let (opening, ending) = match (is_json, has_bounds) {
        (true, _) if advisor.measure() == Measure::Estimate => {
            ("{\"measure\": \"estimate\", \"rows\": [", "\n]}\n")
        }
        (true, _) => ("{\"rows\": [", "\n]}\n"),
        (false, false) => ("position,status,best,left,right,up,down\n", ""),
        (false, true) => (
            "position,status,best,left,right,up,down,left_at_most,right_at_most,up_at_most,down_at_most\n",
            "",
        ),
    };
    let (mut unwritten, mut separator, mut is_covered) = (opening, "\n", true);
    while !list.is_empty() {
        let states = list.take(in_hand)?;
        let advice = advisor.advise_all(&states)?;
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
    if !is_json && advisor.measure() == Measure::Estimate {
        output::remark("The values are outlooks, which the look-ahead estimates. They are no probabilities.");
    }
    if !has_positions {
        output::remark(&format!("warning: {} holds no position", path.display()));
    } else if !is_covered {
        output::remark("Some positions are not covered: see their status.");
    }
    Ok(())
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
