//! `simulate`: random games with the moves of a finished run, as a check on its odds.

use std::path::PathBuf;
use std::process::ExitCode;

use library::games::Simulation;
use library::runs::Limits;
use library::{Advisor, Measure, Result};
use serde_json::{Map, json};

use crate::cli::invocation::Invocation;
use crate::cli::output;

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
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        let advisor = Advisor::open(&self.run_dir)?;
        let runner = invocation.runner(&Limits { threads: self.threads, ..Limits::default() }, self.json)?;
        let found = runner.run(|control| Simulation::new(&advisor, self.games, self.seed, control))?;
        let Simulation { games, won, lost, left_table, points, .. } = found;
        if self.json {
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
            let outcome = match advisor.measure() {
                Measure::Score => {
                    format!("the mean score was {:.1}", points as f64 / games as f64)
                }
                _ => format!(
                    "{won} reached {}, a share of {:.6}, and {lost} ran out of moves",
                    advisor.rules.target,
                    won as f64 / games as f64
                ),
            };
            let left = (left_table > 0).then(|| {
                format!("{left_table} ended early, in a position where the run has no move to offer.")
            });
            output::print_paragraphs([
                Some(format!("In {games} games with the run's moves, {outcome}.")),
                left,
                Some(spread(&found)),
            ])?;
        }
        if games < self.games {
            output::remark(&format!("Interrupted after {games} of {} games.", self.games));
        }
        Ok(output::exit_code(games == self.games))
    }
}

fn spread(found: &Simulation) -> String {
    let tiles = found.by_largest_tile.iter().map(|(tile, games)| format!("\n  {tile:>6}  {games}"));
    let [least, low, middle, high, most] =
        [0, 10, 50, 90, 100].map(|percent| found.score_at_percentile(percent).unwrap_or(0));
    format!(
        "Games by their largest tile:{}\nScores ran from {least} to {most}. The median was {middle}, and eight games in ten scored from {low} to {high}.",
        String::from_iter(tiles)
    )
}
