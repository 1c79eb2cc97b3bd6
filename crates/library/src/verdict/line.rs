//! The line of play that goes with a `not-always`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use rules::{Move, Play, Player, Rules, Tile};
use runtime::control::Control;
use search::{Conclusion, Search, duel, duel_reaching};

use super::attempt::Verdict;
use super::recorded;

/// The afterstates that a search for a line may settle: about a tenth of a second.
const BUDGET: u64 = 100_000;

/// A game that the adversary wins. Boards are states, in the face-value notation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    /// Whether every spawn is proved to keep the player lost. Otherwise the game is an illustration.
    #[serde(default)]
    pub forced: bool,
    pub start: String,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    #[serde(rename = "move")]
    pub towards: Move,
    /// After the move and the spawn.
    pub board: String,
}

impl Line {
    pub fn new(play: &Play, forced: bool) -> Self {
        let turns = play.turns.iter().map(|&(towards, state)| Turn { towards, board: state.to_string() });
        Self { forced, start: play.start.to_string(), turns: turns.collect() }
    }

    /// The game to show for a loss under these rules, when the player is proved to reach `certain`.
    ///
    /// An illustration that ends below that tile, or below one that a recorded result proves, would seem to
    /// refute the proof. Another is played in its place, and if none reaches the tile there is no game to show.
    pub fn to_show(&self, rules: &Rules, certain: Option<Tile>) -> Option<Self> {
        let recorded = recorded::sweeps(rules).filter(|(_, verdict)| *verdict == Verdict::Always);
        let certain = recorded.map(|(attempt, _)| attempt.target).max().max(certain);
        let last = self.turns.last().map_or(&self.start, |turn| &turn.board);
        let reached = rules.read_position(last).ok().and_then(|board| board.largest());
        match certain {
            Some(tile) if !self.forced && reached < certain => {
                duel_reaching(rules, tile).map(|play| Self::new(&play, false))
            }
            _ => Some(self.clone()),
        }
    }
}

/// A line for a loss that the sweep has proved. The sweep has dropped its layers by then, so
/// this is a forced line only where a short search finds one.
pub fn find(rules: &Rules, memory: u64) -> Option<Line> {
    let search = |rules: &Rules, budget| match Search::new(rules, Some(budget)).advance(&Control::new(
        memory,
        None,
        Duration::MAX,
    )) {
        Ok(Conclusion::NotAlways(play)) => Some(play),
        _ => None,
    };
    if let Some(play) = search(rules, BUDGET) {
        return Some(Line::new(&play, true));
    }
    let careless = rules.with_player(Player::Any);
    duel(rules).or_else(|| search(&careless, 9 * BUDGET)).map(|play| Line::new(&play, false))
}
