use std::path::Path;
use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, Flag, arg};
use crate::cli::limits::Limits;
use crate::cli::settings::Settings;
use crate::cli::{output, verdict_text};
use crate::forecast;
use crate::verdict::{Checkpoint, Method, Question, Run, Wish, recorded};
use runtime::error::{Error, Result};

pub const PLAYER: Flag =
    ("player", "PLAYER", "best, any, or a repeating list of keys such as left,right [default: best]");

pub const QUESTION: [Flag; 5] = [
    ("largest", "", "Find the largest tile that is always reached"),
    ("method", "METHOD", "auto, search, sweep or coarse [default: auto]"),
    ("horizon", "SUM", "Sweep only the tile sums below this [default: tries several]"),
    ("threshold", "TILE", "Coarse game: tiles from this one up are all alike [default: 64]"),
    ("min-mass", "SUM", "Coarse game: solve only the boards whose large tiles add up to this or more"),
];

pub const CERTIFICATE: [Flag; 2] = [
    ("certificate", "", "Write a certificate even from the sweep, which must then keep its layers"),
    ("no-certificate", "", "Write none, even from the search"),
];

pub fn command() -> Command {
    let command = Command::new("verdict").about("Is the target always reached, whatever tiles appear?");
    flags::with_running(
        flags::with_rules(command)
            .arg(arg(PLAYER))
            .next_help_heading("Question")
            .args(QUESTION.map(arg))
            .args(CERTIFICATE.map(arg)),
    )
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let (question, _) = ask(settings)?;
    let folder = settings.out(&question.spelling().folder_name());
    answer(question, &folder, settings)
}

pub fn ask(settings: &Settings) -> Result<(Question, Option<Wish>)> {
    let (setup, is_for_largest) = (settings.setup()?, settings.is_on("largest")?);
    if is_for_largest && setup.target.is_some() {
        return Err(Error::Usage("give target or largest, not both".into()));
    }
    let question = Question {
        setup,
        method: settings.get("method", str::parse)?.unwrap_or(Method::Auto),
        threshold: settings.get("threshold", str::parse)?,
        horizon: settings.number("horizon")?,
        min_mass: settings.number("min-mass")?,
    };
    Ok((question.validate(is_for_largest)?, wish(settings)?))
}

fn wish(settings: &Settings) -> Result<Option<Wish>> {
    match (settings.switch("certificate")?, settings.is_on("no-certificate")?) {
        (Some(true), true) => Err(Error::Usage("give certificate or no-certificate, not both".into())),
        (Some(true), false) => Ok(Some(Wish::Every)),
        (Some(false), _) | (None, true) => Ok(Some(Wish::None)),
        (None, false) => Ok(None),
    }
}

pub fn answer(question: Question, folder: &Path, settings: &Settings) -> Result<ExitCode> {
    let (limits, is_json) = (Limits::new(settings)?, settings.is_on("json")?);
    let run = Run::open(folder, question, wish(settings)?)?;
    let report = limits.apply(|control, note| {
        let Checkpoint { question, wish, is_finished, .. } = &run.checkpoint;
        if !is_finished {
            super::plan::announce(&limits, folder, note, |machine| {
                forecast::of_verdict(question, Some(*wish), machine)
            })?;
        }
        run.answer(control, note)
    })?;
    let quote = recorded::quote(&report.rules);
    if is_json {
        output::print_json(&report)?;
        limits.remark(verdict_text::next_step(&report, folder));
        limits.remark(quote);
    } else {
        output::print(&verdict_text::answer(&report, folder, quote))?;
    }
    Ok(output::exit_code(report.answer.is_settled()))
}
