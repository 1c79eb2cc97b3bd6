use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, Flag, arg};
use crate::cli::settings::Settings;
use crate::odds::Question;
use runtime::error::Result;

pub const MAX_SUM: Flag = ("max-sum", "SUM", "Stop after the layer with this tile sum");
const CSV: Flag = ("csv", "", "Print the layers as CSV");

pub fn command() -> Command {
    let command =
        flags::with_rules(Command::new("count").about("How many boards can be reached, up to symmetry?"));
    let command = command.mut_arg("target", |target| {
        target.help("Leave out boards with this tile [default: play to the end]")
    });
    flags::with_running(command.next_help_heading("Question").arg(arg(MAX_SUM)))
        .arg(arg(CSV).conflicts_with("json"))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let question = question(settings)?;
    let folder = settings.out(&question.spelling().folder_name());
    super::odds::answer(question, &folder, settings)
}

pub fn question(settings: &Settings) -> Result<Question> {
    Question::count(&settings.setup()?, settings.number("max-sum")?)
}
