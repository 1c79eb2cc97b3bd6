//! What the results that ship with the program say of 4x4.

use results::{AskedRules, Report, Saved, Verdict, VerdictAnswer};
use rules::{Rules, Setup, Spawn, SpawnCells, Tile};
use sweep::Pass;

use super::attempt::{Attempt, Engine};
use super::options::Options;
use crate::recorded::{self, HEADING};

type Recorded = Report<VerdictAnswer>;

/// Those with the same rules, whatever their targets.
fn results_for(asked: &Rules) -> impl Iterator<Item = &'static Recorded> {
    all_results().filter(|recorded| is_same_game(recorded.rules.setup(), &recorded.rules.spawn, asked))
}

fn all_results() -> impl Iterator<Item = &'static Recorded> {
    recorded::results().iter().filter_map(|saved| match saved {
        Saved::Verdict(report) => Some(report),
        _ => None,
    })
}

/// Whether the result's sweep is likely to settle these rules too. The opening hardly ever matters, and limits within
/// which the player beats spawns in any cell also do against spawns on the border.
fn guides(recorded: &Recorded, asked: &Rules) -> bool {
    let Setup { start_tiles, spawn_cells, .. } = asked.setup();
    let mut setup = Setup { start_tiles, ..recorded.rules.setup() };
    let has_limits = recorded.answer.game.is_some_and(|game| game.limits_the_player());
    if has_limits && recorded.rules.spawn_cells == SpawnCells::Any {
        setup.spawn_cells = spawn_cells;
    }
    is_same_game(setup, &recorded.rules.spawn, asked)
}

/// A paragraph for a run under the same rules as the recorded ones, whatever its target.
pub fn quote(asked: &AskedRules) -> Option<String> {
    let mut lines = Vec::from_iter(results_for(asked).map(line));
    if asked.has_target && results_for(asked).all(|recorded| recorded.rules.target != asked.target) {
        let implied = results_for(asked).find(|recorded| implies(recorded, asked.target));
        lines.extend(implied.map(|recorded| match verdict(recorded) {
            Verdict::Always => format!("So {} is always reached.", asked.target),
            _ => format!("So {} can be prevented.", asked.target),
        }));
    }
    (!lines.is_empty()).then(|| format!("{HEADING}\n  {}", lines.join("\n  ")))
}

/// The line of a result by which the target of these rules is always reached.
pub(crate) fn certainty(asked: &Rules) -> Option<String> {
    let win = results_for(asked)
        .find(|recorded| verdict(recorded) == Verdict::Always && implies(recorded, asked.target))?;
    Some(format!("{}\n  So {} is reached with probability 1.", line(win), asked.target))
}

fn verdict(recorded: &Recorded) -> Verdict {
    recorded.answer.decision.verdict().unwrap_or(Verdict::Unknown)
}

fn line(recorded: &Recorded) -> String {
    format!("{:>4} is {:10}  ({})", recorded.rules.target, verdict(recorded), recorded.command)
}

/// Whether the result's verdict holds for this target too.
fn implies(recorded: &Recorded, target: Tile) -> bool {
    match verdict(recorded) {
        Verdict::Always => target <= recorded.rules.target,
        Verdict::NotAlways => target >= recorded.rules.target,
        Verdict::Unknown => false,
    }
}

/// The options that ask for the recorded sweep of these rules and their target.
pub(super) fn options(asked: &Rules) -> Option<Options> {
    let recorded = results_for(asked).find(|recorded| recorded.rules.target == asked.target)?;
    let game = recorded.answer.game?;
    Some(Options {
        threshold: game.threshold,
        horizon: Some(game.horizon?),
        past_horizon: game.past_horizon.filter(|_| game.threshold.is_none()),
        max_small_sum: game.max_small_sum,
        corner: game.corner,
        max_rest: game.max_rest,
        // Pruning is the default, but a run that names it has a folder of its own.
        prune: recorded.command.contains(" --prune").then_some(true),
        ..Options::default()
    })
}

/// The sweeps that settled these rules or [similar ones](guides), with their verdicts. They guide the planner and its
/// estimates, and no answer. They are pruned or not as asked, whichever they were.
///
/// A player who reaches a tile within some limits has reached every smaller one within them. So such a sweep also
/// serves the targets that lie between its own and the one that is recorded before it.
pub(super) fn sweeps(asked: &Rules, is_pruned: bool) -> impl Iterator<Item = (Attempt, Verdict)> {
    let mut sweeps = Vec::new();
    let mut previous = asked.tile_at_start().exponent();
    for recorded in all_results().filter(|recorded| guides(recorded, asked)) {
        let Some(Ok(pass)) = recorded.answer.game.map(Pass::try_from) else { continue };
        let own = recorded.rules.target.exponent();
        let serves_smaller = pass.is_restricted() && verdict(recorded) == Verdict::Always;
        for exponent in if serves_smaller { previous + 1 } else { own }..=own {
            let attempt = Attempt { target: Tile::from_exponent(exponent), engine: Engine::Sweep(pass) };
            sweeps.push((attempt.with_pruning(is_pruned), verdict(recorded)));
        }
        previous = own;
    }
    sweeps.into_iter()
}

/// The adversary heeds which values can appear, not their weights.
fn is_same_game(recorded: Setup, spawn: &Spawn, asked: &Rules) -> bool {
    let unweighted = |setup: Setup| Setup { target: None, spawn: None, ..setup };
    unweighted(recorded) == unweighted(asked.setup()) && spawn.tiles() == asked.spawn.tiles()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweeps_of_similar_rules_guide_the_planner_and_are_not_quoted() {
        let only_twos = Setup { spawn: Some("2".into()), ..Setup::default() };
        let sweeps = |setup: &Setup| Vec::from_iter(sweeps(&setup.validate().unwrap(), true));
        assert!(!sweeps(&only_twos).is_empty());
        for similar in [
            Setup { spawn_cells: Some("border".into()), ..only_twos.clone() },
            Setup { start_tiles: Some(1), ..only_twos.clone() },
        ] {
            assert_eq!(sweeps(&similar), sweeps(&only_twos));
            assert_eq!(quote(&similar.try_into().unwrap()), None);
        }
        assert_eq!(sweeps(&Setup { loss: Some("board-full".into()), ..only_twos }), []);
    }

    #[test]
    fn only_the_rules_that_were_run_are_quoted() {
        let quote = |setup: &Setup| quote(&setup.clone().try_into().unwrap());
        let text = |text: &str| Some(text.to_string());
        let classic = quote(&Setup { spawn: text("2:1,4:1"), target: Some(8), ..Setup::default() }).unwrap();
        assert!(
            classic.contains("256 is always")
                && classic.contains("512 is not-always")
                && !classic.contains("border")
        );
        assert!(classic.ends_with("So 8 is always reached."));
        assert!(
            quote(&Setup { target: Some(8192), ..Setup::default() })
                .unwrap()
                .ends_with("So 8192 can be prevented.")
        );
        let border =
            quote(&Setup { spawn_cells: text("border"), loss: text("board-full"), ..Setup::default() })
                .unwrap();
        assert!(border.contains("256 is not-always") && !border.contains("256 is always"));
        let only_twos = quote(&Setup { spawn: text("2"), ..Setup::default() }).unwrap();
        assert!(only_twos.contains("2048 is always") && !only_twos.contains("512 is not-always"));
        assert_eq!(quote(&Setup { spawn: text("2,4,8"), ..Setup::default() }), None);
    }
}
