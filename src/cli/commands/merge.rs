//! `merge`: whether loose tiles can be merged into the target, on no board at all.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use library::{Error, Result, input};
use rules::text;
use serde_json::json;

use crate::cli::output;
use crate::formulas::merge::{merges, parse_queries, parse_tile};

#[derive(clap::Args)]
pub struct Merge {
    /// The number of queries; then for each a count, and a line of that many tiles [default: standard input]
    #[arg(conflicts_with = "tiles")]
    file: Option<PathBuf>,
    /// A power of two, 1 to 2^29
    #[arg(long, value_name = "TILE", default_value = "2048", value_parser = parse_tile, allow_negative_numbers = true)]
    target: u64,
    /// One query, such as 1024,512,512
    #[arg(long, allow_negative_numbers = true)]
    tiles: Option<String>,
    /// List the merges under each YES
    #[arg(long)]
    explain: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Merge {
    pub fn run(self) -> Result<ExitCode> {
        let (target, explains) = (self.target, self.explain);
        let queries = match &self.tiles {
            Some(typed) => {
                let tiles: std::result::Result<_, _> = text::items(typed).map(parse_tile).collect();
                vec![tiles.map_err(|why| Error::Usage(format!("tiles: {why}")))?]
            }
            None => read(self.file)?,
        };
        let answers = queries.iter().map(|tiles| merges(tiles, target));
        let word = |answer: &Option<Vec<u64>>| if answer.is_some() { "YES" } else { "NO" };
        if self.json {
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
}

fn read(path: Option<PathBuf>) -> Result<Vec<Vec<u64>>> {
    if path.is_none() && io::stdin().is_terminal() {
        output::remark("Type the queries, and end with Ctrl-D. For a single one, --tiles is quicker.");
    }
    let name = path.as_ref().map_or(String::new(), |path| format!("{}, ", path.display()));
    let content = input::read_list(&path.unwrap_or("-".into())).map_err(Error::Usage)?;
    parse_queries(&content).map_err(|why| {
        let hint = match content.trim().lines().count() {
            1 => ". The input starts with the number of queries; for tiles alone, use --tiles",
            _ => "",
        };
        Error::Usage(name + &why + hint)
    })
}
