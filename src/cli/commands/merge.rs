//! `merge`: whether loose tiles can be merged into the target, on no board at all.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use library::{Error, Result, text};
use serde::{Serialize, Serializer};

use crate::cli::formulas::merge::{Queries, merges, parse_tile};
use crate::cli::output;

#[derive(clap::Args)]
pub struct Merge {
    /// The number of queries; then for each a count, and a line of that many tiles [default: standard input]
    #[arg(conflicts_with = "tiles")]
    file: Option<PathBuf>,
    /// A power of two, 1 to 2^29
    #[arg(long, value_name = "TILE", default_value = "2048", value_parser = parse_tile, allow_negative_numbers = true)]
    target: u32,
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
                Queries::one(tiles.map_err(|why| Error::Usage(format!("tiles: {why}")))?)
            }
            None => read(self.file)?,
        };
        if self.json {
            output::print_json(&Answers { target, rows: Rows { queries, target } })?;
        } else {
            output::stream(|out| {
                for answer in queries.iter().map(|tiles| QueryAnswer::new(tiles, target)) {
                    writeln!(out, "{}", answer.answer)?;
                    for tile in answer.merges.iter().flatten().filter(|_| explains) {
                        writeln!(out, "  {tile} + {tile} = {}", 2 * tile)?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(Serialize)]
struct QueryAnswer {
    answer: &'static str,
    merges: Option<Vec<u32>>,
}

impl QueryAnswer {
    fn new(tiles: &[u32], target: u32) -> Self {
        let merges = merges(tiles, target);
        Self { answer: if merges.is_some() { "YES" } else { "NO" }, merges }
    }
}

#[derive(Serialize)]
struct Answers {
    target: u32,
    rows: Rows,
}

/// Answers each query as it is written, so that only one answer is in memory.
struct Rows {
    queries: Queries,
    target: u32,
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.queries.iter().map(|tiles| QueryAnswer::new(tiles, self.target)))
    }
}

fn read(path: Option<PathBuf>) -> Result<Queries> {
    if path.is_none() && io::stdin().is_terminal() {
        output::remark("Type the queries, and end with Ctrl-D. For a single one, --tiles is quicker.");
    }
    let name = path.as_ref().map_or(String::new(), |path| format!("{}, ", path.display()));
    let content = library::files::read_list(&path.unwrap_or("-".into())).map_err(Error::Usage)?;
    Queries::parse(&content).map_err(|why| {
        let hint = match content.trim().lines().count() {
            1 => ". The input starts with the number of queries; for tiles alone, use --tiles",
            _ => "",
        };
        Error::Usage(name + &why + hint)
    })
}
