//! What the results that ship with the program say of 4x4.

use std::sync::LazyLock;

use rules::{Rules, Setup, Tile};
use serde::Deserialize;
use sweep::{Pass, PastHorizon};

use super::attempt::{Attempt, Engine, Verdict};
use super::options::Options;

pub(crate) const HEADING: &str = "Recorded results for these rules, which are not the outcome of this run:";

/// The runs that bracket the largest guaranteed tile, by ascending target for each set of rules.
const RESULTS: [&str; 6] = [
    include_str!("../../../../results/recorded/4x4-border-to-128/result.json"),
    include_str!("../../../../results/recorded/4x4-border-to-2048/result.json"),
    include_str!("../../../../results/recorded/4x4-to-256/result.json"),
    include_str!("../../../../results/recorded/4x4-to-512/result.json"),
    include_str!("../../../../results/recorded/4x4-to-1024/result.json"),
    include_str!("../../../../results/recorded/4x4-to-2048/result.json"),
];

#[derive(Deserialize)]
struct Recorded {
    verdict: Verdict,
    rules: Setup,
    command: String,
    threshold: Option<Tile>,
    horizon: Option<u64>,
    past_horizon: Option<PastHorizon>,
    large_tile: Option<Tile>,
    #[serde(default)]
    pruned: bool,
}

/// Those with the same rules, whatever their targets.
fn results_for(asked: &Rules) -> impl Iterator<Item = &'static (Rules, Recorded)> {
    static PARSED: LazyLock<Vec<(Rules, Recorded)>> = LazyLock::new(|| {
        let parse = |json| {
            let recorded: Recorded = serde_json::from_str(json).ok()?;
            Some((recorded.rules.validate().ok()?, recorded))
        };
        RESULTS.into_iter().filter_map(parse).collect()
    });
    // Parsing takes longer than many a small game.
    let is_four_by_four = (asked.shape.rows(), asked.shape.columns()) == (4, 4);
    let results = is_four_by_four.then(|| PARSED.iter()).into_iter().flatten();
    results.filter(|(rules, _)| is_same_game(rules, asked))
}

/// A paragraph for a run under the same rules as the recorded ones, whatever its target.
pub fn quote(asked: &Setup) -> Option<String> {
    let rules = asked.validate().ok()?;
    let results = Vec::from_iter(results_for(&rules));
    let mut lines = Vec::from_iter(results.iter().map(|&result| line(result)));
    if asked.target.is_some() && results.iter().all(|(known, _)| known.target != rules.target) {
        let implied = results.iter().find(|&&result| implies(result, rules.target));
        lines.extend(implied.map(|(_, recorded)| format!("So {} is {}.", rules.target, recorded.verdict)));
    }
    (!lines.is_empty()).then(|| format!("{HEADING}\n  {}", lines.join("\n  ")))
}

/// The line of a result by which the target of these rules is always reached.
pub(crate) fn certainty(asked: &Setup) -> Option<String> {
    let rules = asked.validate().ok()?;
    let win = results_for(&rules)
        .find(|result| result.1.verdict == Verdict::Always && implies(result, rules.target))?;
    Some(format!("{}\n  So {} is reached with probability 1.", line(win), rules.target))
}

fn line((rules, Recorded { verdict, command, .. }): &(Rules, Recorded)) -> String {
    format!("{:>4} is {verdict:10}  ({command})", rules.target)
}

/// Whether the result's verdict holds for this target too.
fn implies((rules, recorded): &(Rules, Recorded), target: Tile) -> bool {
    match recorded.verdict {
        Verdict::Always => target <= rules.target,
        Verdict::NotAlways => target >= rules.target,
        Verdict::Unknown => false,
    }
}

/// The options that ask for the recorded sweep of these rules and their target.
pub(super) fn options(asked: &Rules) -> Option<Options> {
    let (_, recorded) = results_for(asked).find(|(rules, _)| rules.target == asked.target)?;
    Some(Options {
        threshold: recorded.threshold,
        horizon: Some(recorded.horizon?),
        past_horizon: recorded.past_horizon.filter(|_| recorded.threshold.is_none()),
        prune: Some(recorded.pruned),
        ..Options::default()
    })
}

/// The sweeps that settled these rules, with their verdicts. They guide the planner and its estimates, and no answer.
pub(super) fn sweeps(asked: &Rules) -> impl Iterator<Item = (Attempt, Verdict)> {
    results_for(asked).filter_map(|(rules, recorded)| {
        let &Recorded { verdict, threshold, horizon, past_horizon, large_tile, pruned: is_pruned, .. } =
            recorded;
        let pass = Pass {
            threshold,
            horizon: Some((horizon?, past_horizon?)),
            large_tile,
            is_pruned,
            ..Pass::WHOLE
        };
        Some((Attempt { target: rules.target, engine: Engine::Sweep(pass) }, verdict))
    })
}

/// The adversary heeds which values can appear, not their weights.
fn is_same_game(recorded: &Rules, asked: &Rules) -> bool {
    let unweighted = |rules: &Rules| Setup { target: None, spawn: None, ..rules.setup() };
    unweighted(recorded) == unweighted(asked) && recorded.spawn.tiles() == asked.spawn.tiles()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_rules_that_were_run_are_quoted() {
        let text = |text: &str| Some(text.to_string());
        let classic = quote(&Setup { spawn: text("2:1,4:1"), target: Some(8), ..Setup::default() }).unwrap();
        assert!(
            classic.contains("256 is always")
                && classic.contains("512 is not-always")
                && !classic.contains("border")
        );
        assert!(classic.ends_with("So 8 is always."));
        assert!(
            quote(&Setup { target: Some(8192), ..Setup::default() })
                .unwrap()
                .ends_with("So 8192 is not-always.")
        );
        let border =
            quote(&Setup { spawn_cells: text("border"), loss: text("board-full"), ..Setup::default() })
                .unwrap();
        assert!(border.contains("2048 is not-always") && !border.contains("256"));
        assert_eq!(quote(&Setup { spawn: text("2"), ..Setup::default() }), None);
        assert_eq!(quote(&Setup { spawn_cells: text("border"), ..Setup::default() }), None);
    }
}
