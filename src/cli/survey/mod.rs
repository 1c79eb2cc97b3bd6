//! One question over a grid of rules: each row is an ordinary run, in its own folder.

mod grid;
mod table;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use serde_json::{Map, Value, json};

use super::flags::{self, Flag, arg};
use super::limits::Limits;
use super::output::{self, quoted};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::store::{Folder, RESULT};
use crate::verdict::Wish;
use crate::{odds, verdict};
use grid::{Asked, Grid, Row};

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
    let Grid { rows, varied, mut settings } = Grid::read(&config, &command(), flags)?;
    if settings.path("time-limit").is_none() {
        settings.set("time-limit", USUAL_TIME_LIMIT);
    }
    let (limits, is_json) = (Limits::new(&settings)?, settings.is_on("json")?);
    let wish = if settings.is_on("certificate")? { Wish::Every } else { Wish::None };
    let name = config.file_stem().unwrap_or_default().to_string_lossy();
    let path =
        settings.out(&if name.starts_with("survey") { name.to_string() } else { format!("survey-{name}") });
    let folder = claim(&path)?;

    // After a stop, the rows that have had no time at all come before those that ran out of it.
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|&at| {
        rows[at].asked.as_ref().is_ok_and(|asked| path.join(asked.folder_name()).exists())
    });
    let mut cells: Vec<_> = rows.iter().map(|row| table::cells(row, &stored(row, &path))).collect();
    let save = |cells: &[Map<String, Value>], finished: bool| {
        let command = format!("solve2048 survey {}", quoted(config.file_name().map_or(&config, Path::new)));
        let result = json!({ "format": FORMAT, "version": 1, "rows": cells, "finished": finished, "command": command });
        folder.write_file(CSV, &table::csv(cells))?;
        folder.write_result(&result, false, &|_| ()).map(|()| result)
    };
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
        let saved = format!("{}, and as {CSV} beside it", output::saved(&path));
        output::print(&output::paragraphs([Some(table::text(&cells, &varied)), advice, Some(saved)]))?;
    }
    Ok(output::exit_code(unknown == 0))
}

/// Locks a folder that holds no result but a survey's.
fn claim(path: &Path) -> Result<Folder> {
    let folder = Folder::lock(path)?;
    let is_survey = |bytes: Vec<u8>| {
        serde_json::from_slice::<Value>(&bytes).is_ok_and(|result| result["format"] == FORMAT)
    };
    if fs::read(path.join(RESULT)).is_ok_and(|bytes| !is_survey(bytes)) || folder.has_checkpoint() {
        return Err(Error::Usage(format!(
            "{} holds another run. Give another folder with --out",
            path.display()
        )));
    }
    Ok(folder)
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
