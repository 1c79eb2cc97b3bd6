//! What the results that ship with the program say of 4x4.

use serde::Deserialize;

use super::attempt::Verdict;
use rules::{Rules, Setup};

/// The runs that bracket the largest guaranteed tile.
const RESULTS: [&str; 4] = [
    include_str!("../../../../results/recorded/4x4-border-to-2048/result.json"),
    include_str!("../../../../results/recorded/4x4-to-256/result.json"),
    include_str!("../../../../results/recorded/4x4-to-1024/result.json"),
    include_str!("../../../../results/recorded/4x4-to-2048/result.json"),
];

#[derive(Deserialize)]
struct Recorded {
    verdict: Verdict,
    rules: Setup,
    command: String,
}

/// A paragraph for a run under the same rules as the recorded ones, whatever its target.
pub fn quote(asked: &Setup) -> Option<String> {
    let asked = asked.validate().ok()?;
    let line = |json| {
        let Recorded { verdict, rules, command } = serde_json::from_str(json).ok()?;
        let rules = rules.validate().ok().filter(|rules| is_same_game(rules, &asked))?;
        Some(format!("\n  {:>4} is {verdict:10}  ({command})", rules.target))
    };
    let lines: String = RESULTS.into_iter().filter_map(line).collect();
    (!lines.is_empty())
        .then(|| format!("Recorded results for these rules, which are not the outcome of this run:{lines}"))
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
                && classic.contains("1024 is not-always")
                && !classic.contains("border")
        );
        let border =
            quote(&Setup { spawn_cells: text("border"), loss: text("board-full"), ..Setup::default() })
                .unwrap();
        assert!(border.contains("2048 is not-always") && !border.contains("256"));
        assert_eq!(quote(&Setup { spawn: text("2"), ..Setup::default() }), None);
        assert_eq!(quote(&Setup { spawn_cells: text("border"), ..Setup::default() }), None);
    }
}
