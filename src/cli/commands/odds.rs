use std::path::Path;
use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, Flag, arg};
use crate::cli::limits::Limits;
use crate::cli::settings::Settings;
use crate::cli::{odds_text, output};
use crate::forecast;
use crate::odds::{Objective, Question, Run};
use runtime::error::Result;

pub const QUESTION: [Flag; 2] = [
    (
        "objective",
        "GOAL",
        "probability of the target, or score: to the end of the game [default: probability]",
    ),
    ("beam", "N", "Keep only the N most promising boards of each layer, and give bounds"),
];

pub fn command() -> Command {
    let command =
        Command::new("odds").about("How likely is the target, or how high the score, under best play?");
    flags::with_running(flags::with_rules(command).next_help_heading("Question").args(QUESTION.map(arg)))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let question = question(settings)?;
    let folder = settings.out(&question.spelling().folder_name());
    answer(question, &folder, settings)
}

pub fn question(settings: &Settings) -> Result<Question> {
    let objective = settings.get("objective", str::parse)?.unwrap_or(Objective::Probability);
    Question::odds(&settings.setup()?, objective, settings.number("beam")?)
}

pub fn answer(question: Question, folder: &Path, settings: &Settings) -> Result<ExitCode> {
    let (limits, is_json, is_csv) = (Limits::new(settings)?, settings.is_on("json")?, settings.is_on("csv")?);
    let run = Run::open(folder, question)?;
    let report = limits.apply(|control, note| {
        if !run.checkpoint.is_finished() {
            super::plan::announce(&limits, folder, note, |machine| {
                forecast::of_odds(&run.checkpoint.question, machine)
            })?;
        }
        run.answer(control, note)
    })?;
    match report.layers_csv().filter(|_| is_csv) {
        _ if is_json => output::print_json(&report)?,
        Some(csv) => output::print(&csv)?,
        None => output::print(&odds_text::answer(&report, folder))?,
    }
    match odds_text::next_step(&report, folder) {
        // Nothing in the CSV shows that it is cut short.
        Some(step) if is_csv => output::remark(&step),
        step => limits.remark(step.filter(|_| is_json)),
    }
    Ok(output::exit_code(report.finished))
}
