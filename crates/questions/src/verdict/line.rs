//! The line of play that goes with a `not-always`.

use std::time::Duration;

use results::{Line, Verdict};
use rules::{Player, Rules, Tile};
use runtime::control::Control;
use search::{Conclusion, Search, duel, duel_reaching};

use super::planner::QUICK_BUDGET;
use super::recorded;

/// The game to show for a loss under these rules, when the player is proved to reach `certain`.
///
/// An illustration that ends below that tile, or below one that a recorded result proves, would seem to
/// refute the proof. Another is played in its place, and if none reaches the tile there is no game to show.
pub fn line_to_show(line: &Line, rules: &Rules, certain: Option<Tile>) -> Option<Line> {
    let recorded = recorded::sweeps(rules, false).filter(|(_, verdict)| *verdict == Verdict::Always);
    let certain = recorded.map(|(attempt, _)| attempt.target).max().max(certain);
    let reached = line.last().largest();
    match certain {
        Some(tile) if !line.forced && reached < certain => {
            duel_reaching(rules, tile).map(|play| Line { forced: false, play })
        }
        _ => Some(line.clone()),
    }
}

/// A line for a loss that the sweep has proved. The sweep has dropped its layers by then, so
/// this is a forced line only where a short search finds one, which it will not if one `has_given_up` already.
pub fn find(rules: &Rules, memory: u64, has_given_up: bool) -> Option<Line> {
    let search = |rules: &Rules, budget| match Search::new(rules, Some(budget)).advance(&Control::new(
        memory,
        None,
        Duration::MAX,
    )) {
        Ok(Conclusion::NotAlways(play)) => Some(play),
        _ => None,
    };
    if !has_given_up && let Some(play) = search(rules, QUICK_BUDGET) {
        return Some(Line { forced: true, play });
    }
    let careless = rules.with_player(Player::Any);
    duel(rules).or_else(|| search(&careless, 9 * QUICK_BUDGET)).map(|play| Line { forced: false, play })
}
