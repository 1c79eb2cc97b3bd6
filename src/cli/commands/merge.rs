use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Command;
use serde_json::json;

use crate::cli::flags::{self, Flag, arg};
use crate::cli::output;
use crate::cli::settings::Settings;
use crate::formulas::merge::{merges, parse_queries, parse_tile};
use rules::text;
use runtime::error::{Error, Result};

const FILE: &str = "FILE";
const OPTIONS: [Flag; 4] = [
    ("target", "TILE", "A power of two, 1 to 2^29 [default: 2048]"),
    ("tiles", "TILES", "One query, such as 1024,512,512"),
    ("explain", "", "List the merges under each YES"),
    flags::JSON,
];

pub fn command() -> Command {
    let file = "The number of queries; then for each a count, and a line of that many tiles [default: standard input]";
    Command::new("merge")
        .about("Can these loose tiles be merged into the target?")
        .arg(flags::positional(FILE, file).conflicts_with("tiles"))
        .args(OPTIONS.map(arg))
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let (target, explains) =
        (settings.get("target", parse_tile)?.unwrap_or(2048), settings.is_on("explain")?);
    let queries = match settings.get("tiles", |typed| text::items(typed).map(parse_tile).collect())? {
        Some(tiles) => vec![tiles],
        None => read(settings)?,
    };
    let answers = queries.iter().map(|tiles| merges(tiles, target));
    let word = |answer: &Option<Vec<u64>>| if answer.is_some() { "YES" } else { "NO" };
    if settings.is_on("json")? {
        let rows: Vec<_> =
            answers.map(|answer| json!({ "answer": word(&answer), "merges": answer })).collect();
        output::print_json(&json!({ "target": target, "rows": rows }))?;
    } else {
        let lines = |answer: Option<Vec<u64>>| {
            let steps = answer
                .iter()
                .flatten()
                .filter(|_| explains)
                .map(|tile| format!("  {tile} + {tile} = {}\n", 2 * tile));
            format!("{}\n{}", word(&answer), steps.collect::<String>())
        };
        output::print(&answers.map(lines).collect::<String>())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read(settings: &Settings) -> Result<Vec<Vec<u64>>> {
    let path = settings.path(FILE);
    if path.is_none() && io::stdin().is_terminal() {
        output::remark("Type the queries, and end with Ctrl-D. For a single one, --tiles is quicker.");
    }
    let name = path.as_ref().map_or(String::new(), |path| format!("{}, ", path.display()));
    let content = crate::input::read_list(&path.unwrap_or("-".into())).map_err(Error::Usage)?;
    parse_queries(&content).map_err(|why| {
        let hint = match content.trim().lines().count() {
            1 => ". The input starts with the number of queries; for tiles alone, use --tiles",
            _ => "",
        };
        Error::Usage(name + &why + hint)
    })
}
