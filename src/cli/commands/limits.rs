use std::path::Path;
use std::process::ExitCode;

use clap::Command;

use crate::cli::flags::{self, Flag, arg};
use crate::cli::limits::Limits;
use crate::cli::output::{self, quoted};
use crate::cli::settings::Settings;
use crate::lucky::{self, Report, Run};
use rules::Setup;
use runtime::error::{Error, Result};

const EFFORT: Flag = ("effort", "MILLIONS", "Boards that one search may look at [default: 50]");

pub fn command() -> Command {
    let command = Command::new("limits")
        .about("With lucky spawns, how few moves can win, and how large can a tile get?");
    flags::with_running(flags::with_rules(command)).arg(arg(EFFORT))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let setup = settings.setup()?.validate().map_err(runtime::error::Error::usage)?.setup();
    let folder = settings.out(&lucky::spelling(&setup).folder_name());
    answer(setup, &folder, settings)
}

pub fn answer(setup: Setup, folder: &Path, settings: &Settings) -> Result<ExitCode> {
    let (limits, is_json, effort) =
        (Limits::new(settings)?, settings.is_on("json")?, settings.number("effort")?);
    if effort == Some(0) {
        return Err(Error::Usage("effort: give 1 or more".into()));
    }
    let run = Run::open(folder, setup, effort)?;
    let report = limits.apply(|control, note| run.answer(control, note))?;
    if is_json {
        output::print_json(&report)?;
        limits.remark(next_step(&report, folder));
    } else {
        let witnesses = [&report.fewest_moves_witness, &report.largest_tile_witness].into_iter().flatten();
        let checks: String =
            witnesses.map(|path| format!("\n  solve2048 check {}", quoted(Path::new(path)))).collect();
        output::print(&output::paragraphs([
            Some(headline(&report)),
            Some(output::rules(&report.rules)),
            next_step(&report, folder),
            (!checks.is_empty()).then(|| format!("To replay the games:{checks}")),
            Some(output::saved(folder)),
        ]))?;
    }
    Ok(output::exit_code(report.is_settled()))
}

pub fn headline(report: &Report) -> String {
    let target = report.rules.target.unwrap_or_default();
    let [how_soon, how_large] = report.is_exact.map(|is_exact| {
        if is_exact { "a search of every game finds none better" } else { "a game meets the bound" }
    });
    let moves =
        match (report.fewest_moves, report.fewest_moves_at_least.unwrap_or(0), report.fewest_moves_at_most) {
            (Some(None), ..) => format!("none, as {target} is out of reach"),
            (Some(Some(moves)), ..) => format!("{moves} ({how_soon})"),
            (None, least, Some(most)) => {
                format!("not settled. The bound is {least}, and the best game found takes {most}")
            }
            (None, least, None) => format!("not settled. The bound is {least}, and no game was found"),
        };
    let tile = match report.largest_tile {
        Some(tile) => format!("{tile} ({how_large})"),
        None => format!(
            "not settled. The bound is {}, and the best game found reaches {}",
            report.largest_tile_at_most, report.largest_tile_at_least
        ),
    };
    format!("Fewest moves to {target}: {moves}.\nLargest tile: {tile}.")
}

pub fn next_step(report: &Report, folder: &Path) -> Option<String> {
    match report.finished {
        false => Some(output::how_to_resume(report.stopped.as_deref(), "go on", folder)),
        true => (!report.is_settled())
            .then(|| format!("To search harder, give an --effort above {}.", report.effort)),
    }
}
