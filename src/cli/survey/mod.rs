//! One question over a grid of rules: each row is an ordinary run, in its own folder.

mod grid;
mod table;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use serde_json::{Map, Value, json};

use super::flags::{self, Flag, arg};
use super::limits::Limits;
use super::output::{self, quoted};
use super::settings::Settings;
use crate::verdict::Wish;
use crate::{odds, verdict};
pub use grid::Kind;
use grid::{Asked, Grid, Row};
use runtime::error::{Error, Result};
use store::{Folder, RESULT};

const SURVEY: &str = "SURVEY";
const FORMAT: &str = "solve2048-survey";
const CSV: &str = "survey.csv";
const USUAL_TIME_LIMIT: &str = "60s";
const OPTIONS: [Flag; 3] = [
    ("question", "QUESTION", "guaranteed-tile, odds or score [default: guaranteed-tile]"),
    ("certificate", "", "Write a certificate for each guaranteed tile"),
    super::commands::verdict::PLAYER,
];

pub fn command() -> Command {
    let config = flags::positional(SURVEY, "A TOML file in which any rule, and the question, may be a list");
    let command = Command::new("survey").about("Ask one question over a grid of boards and rules");
    let command = command.arg(config.required(true).value_name("CONFIG")).args(OPTIONS.map(arg));
    flags::with_running(command.next_help_heading("Rules").args(flags::RULES.map(arg)))
        .mut_arg("time-limit", |limit| limit.help("For each row [default: 60s]"))
}

pub fn run(flags: &Settings) -> Result<ExitCode> {
    let config = flags.required_path(SURVEY);
    let grid = Grid::read(&config, &command(), flags)?;
    let name = config.file_stem().unwrap_or_default().to_string_lossy();
    let path = grid.settings.out(&if name.starts_with("survey") {
        name.to_string()
    } else {
        format!("survey-{name}")
    });
    answer(
        grid,
        &path,
        &format!("solve2048 survey {}", quoted(config.file_name().map_or(&config, Path::new))),
    )
}

/// The result of the survey in this folder, if it holds one.
pub fn saved(path: &Path) -> Option<Value> {
    let result: Value = serde_json::from_slice(&fs::read(path.join(RESULT)).ok()?).ok()?;
    (result["format"] == FORMAT && result["version"] == 1).then_some(result)
}

pub fn resume(result: &Value, path: &Path, settings: &Settings) -> Result<ExitCode> {
    answer(stored_grid(result, path, settings)?, path, &output::plain(&result["command"]))
}

/// The table so far, in words.
pub fn status(result: &Value, path: &Path) -> Result<String> {
    let Grid { rows, varied, .. } = stored_grid(result, path, &Settings::default())?;
    Ok(table::text(&Vec::from_iter(rows.iter().map(|row| table::cells(row, &stored(row, path)))), &varied))
}

fn stored_grid(result: &Value, path: &Path, settings: &Settings) -> Result<Grid> {
    Grid::stored(result, settings).ok_or_else(|| {
        Error::Failed(format!("{} is damaged: its rows cannot be read", path.join(RESULT).display()))
    })
}

fn answer(Grid { rows, varied, mut settings }: Grid, path: &Path, command: &str) -> Result<ExitCode> {
    if settings.path("time-limit").is_none() {
        settings.set("time-limit", USUAL_TIME_LIMIT);
    }
    let (limits, is_json) = (Limits::new(&settings)?, settings.is_on("json")?);
    let wish = if settings.is_on("certificate")? { Wish::Every } else { Wish::None };
    let folder = claim(path, &rows)?;

    // After a stop, the rows that have had no time at all come before those that ran out of it.
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|&at| {
        rows[at].asked.as_ref().is_ok_and(|asked| path.join(asked.folder_name()).exists())
    });
    let mut cells: Vec<_> = rows.iter().map(|row| table::cells(row, &stored(row, path))).collect();
    let save = |cells: &[Map<String, Value>], finished: bool| {
        let result = json!({ "format": FORMAT, "version": 1, "rows": cells, "finished": finished, "command": command });
        folder.write_result(&result, false, &|_| ())?;
        folder.write_file(CSV, &table::csv(cells)).map(|()| result)
    };
    save(&cells, false)?;
    for at in order.into_iter().take_while(|_| !limits.is_interrupted()) {
        let Ok(asked) = &rows[at].asked else { continue };
        if cells[at]["status"] == "answered" && wish == Wish::None {
            continue;
        }
        limits.remark(Some(format!("row {} of {}: {}", at + 1, rows.len(), asked.spelling().command())));
        let run = path.join(asked.folder_name());
        let result = limits.apply(|control, _| match asked.clone() {
            Asked::Tile(question) => {
                Ok(json!(verdict::Run::open(&run, question, Some(wish))?.answer(control, &|_| ())?))
            }
            Asked::Odds(question) => Ok(json!(odds::Run::open(&run, question)?.answer(control, &|_| ())?)),
        })?;
        cells[at] = table::cells(&rows[at], &result);
        save(&cells, false)?;
    }
    let result = save(&cells, !limits.is_interrupted())?;

    let unknown = cells.iter().filter(|cells| cells["status"] == "unknown").count();
    let advice = (unknown > 0).then(|| {
        format!("{unknown} of {} rows are unknown. The same command gives them more time.", rows.len())
    });
    if is_json {
        output::print_json(&result)?;
        limits.remark(advice);
    } else {
        let saved = format!("{}, and as {CSV} beside it", output::saved(path));
        output::print(&output::paragraphs([Some(table::text(&cells, &varied)), advice, Some(saved)]))?;
    }
    Ok(output::exit_code(unknown == 0))
}

/// Locks a folder that holds nothing that these rows would replace. A survey may grow, and not shrink.
fn claim(path: &Path, rows: &[Row]) -> Result<Folder> {
    let folder = Folder::lock(path)?;
    let Some(earlier) = saved(path) else {
        let is_taken = folder.has_checkpoint() || [RESULT, CSV].iter().any(|name| path.join(name).exists());
        return if is_taken {
            folder.refuse(&format!("another run, or a {CSV} of its own"))
        } else {
            Ok(folder)
        };
    };
    let asked: HashMap<String, String> = rows
        .iter()
        .filter_map(|row| row.asked.as_ref().ok())
        .map(|asked| (asked.spelling().command(), asked.folder_name()))
        .collect();
    let answered = earlier["rows"].as_array().into_iter().flatten().filter(|row| row["status"] == "answered");
    let commands = Vec::from_iter(answered.filter_map(|row| row["command"].as_str()));
    match commands.iter().find(|&&command| !asked.contains_key(command)) {
        Some(command) => folder.refuse(&format!("another survey, which has the row `{command}`")),
        None if !commands.is_empty()
            && commands.iter().all(|&command| !path.join(&asked[command]).exists()) =>
        {
            folder.refuse("a survey's table without its runs, and is left as it is")
        }
        None => Ok(folder),
    }
}

/// What a row's own checkpoint says, or what is known of it with no work.
fn stored(row: &Row, survey: &Path) -> Value {
    let Ok(asked) = &row.asked else { return Value::Null };
    let path = survey.join(asked.folder_name());
    let folder = Folder::look_at(&path);
    let report = match asked {
        Asked::Tile(question) => {
            let stored =
                folder.checkpoint::<verdict::Checkpoint>().ok().filter(|stored| stored.question == *question);
            verdict::Report::new(&stored.unwrap_or(verdict::Checkpoint::new(question.clone())), &path, None)
                .map(|report| json!(report))
        }
        Asked::Odds(question) => {
            let stored =
                folder.checkpoint::<odds::Checkpoint>().ok().filter(|stored| stored.question == *question);
            stored.map_or(Ok(Value::Null), |stored| {
                odds::Report::new(&stored, None).map(|report| json!(report))
            })
        }
    };
    report.unwrap_or_default()
}
