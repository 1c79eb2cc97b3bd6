//! `simulate`: random games with the moves of a finished run, as a check on its odds.

use std::path::PathBuf;
use std::process::ExitCode;

use library::games::Simulation;
use library::runs::Limits;
use library::{Advisor, Result};
use serde_json::{Map, json};

use crate::cli::flags::Printing;
use crate::cli::invocation::Invocation;
use crate::cli::{output, words};

const PERCENTILES: [u64; 7] = [0, 10, 25, 50, 75, 90, 100];

#[derive(clap::Args)]
pub struct Simulate {
    /// A finished run of `odds`, or a stopped one of --grow
    run_dir: PathBuf,
    /// How many games to play
    #[arg(long, value_name = "N", default_value = "10000", value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// For the tiles
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<u64>,
    #[command(flatten)]
    printing: Printing,
}

impl Simulate {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        let advisor = Advisor::open(&self.run_dir)?;
        let runner = invocation.runner(
            &Limits { threads: self.threads, ..Limits::default() },
            self.printing.quiet || self.printing.json,
        )?;
        let found = runner.run(|control| Simulation::new(&advisor, self.games, self.seed, control))?;
        let games = found.games;
        if self.printing.json {
            let mut json = json!(found);
            let tiles =
                found.by_largest_tile.iter().map(|(tile, games)| json!({ "tile": tile, "games": games }));
            json["largest_tiles"] = tiles.collect();
            let quantile =
                |percent| ((percent as f64 / 100.0).to_string(), json!(found.score_at_percentile(percent)));
            json["score_quantiles"] = Map::from_iter(PERCENTILES.map(quantile)).into();
            json["seed"] = self.seed.into();
            json["command"] = format!(
                "solve2048 simulate {} --games {} --seed {}",
                output::quoted(&self.run_dir),
                self.games,
                self.seed
            )
            .into();
            output::print_json(&json)?;
        } else if games > 0 {
            output::print_paragraphs(words::simulation::paragraphs(&found, &advisor))?;
        }
        if games < self.games {
            output::remark(&format!("Interrupted after {games} of {} games.", self.games));
        }
        Ok(output::exit_code(games == self.games))
    }
}
