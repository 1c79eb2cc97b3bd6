//! The best case in words.

use std::path::Path;

use library::runs::{BestCaseQuestion, Report};

use super::common::Words;
use crate::cli::output::quoted;

impl Words for BestCaseQuestion {
    fn headline(report: &Report<Self>) -> String {
        let answer = &report.answer;
        let target = report.rules.target;
        let [how_soon, how_large] = answer.is_exact.map(|is_exact| {
            if is_exact { "a search of every game finds none better" } else { "a game meets the bound" }
        });
        let least = answer.fewest_moves_at_least.unwrap_or(0);
        let moves = match (answer.fewest_moves, answer.fewest_moves_at_most) {
            (Some(None), _) => format!("none, as {target} is out of reach"),
            (Some(Some(moves)), _) => format!("{moves} ({how_soon})"),
            (None, Some(most)) => {
                format!("not settled. The bound is {least}, and the best game found takes {most}")
            }
            (None, None) => format!("not settled. The bound is {least}, and no game was found"),
        };
        let tile = match answer.largest_tile {
            Some(tile) => format!("{tile} ({how_large})"),
            None => format!(
                "not settled. The bound is {}, and the best game found reaches {}",
                answer.largest_tile_at_most, answer.largest_tile_at_least
            ),
        };
        format!("Fewest moves to {target}: {moves}.\nLargest tile: {tile}.")
    }

    fn details(report: &Report<Self>, _: &Path) -> Vec<Option<String>> {
        let witnesses = [&report.answer.fewest_moves_witness, &report.answer.largest_tile_witness];
        let check = |path: &String| format!("\n  solve2048 check {}", quoted(Path::new(path)));
        let checks: String = witnesses.into_iter().flatten().map(check).collect();
        vec![(!checks.is_empty()).then(|| format!("To replay the games:{checks}"))]
    }

    fn advice(report: &Report<Self>) -> Option<String> {
        Some(format!("To search harder, give an --effort above {}.", report.answer.effort))
    }
}
