//! One game, move by move.

use rules::{Grid, Move, Play, Rules};
use serde::{Deserialize, Serialize};

/// In a result it is a game that the adversary wins. Its boards are states.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line<Board = Grid> {
    /// Whether every spawn is proved to keep the player lost. Otherwise the game is an illustration.
    #[serde(default)]
    pub forced: bool,
    /// The position before the first move.
    pub start: Board,
    /// The moves, in order.
    pub turns: Vec<Turn<Board>>,
}

/// One move of a [`Line`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn<Board = Grid> {
    /// The move.
    #[serde(rename = "move")]
    pub towards: Move,
    /// After the move and the spawn.
    pub board: Board,
}

impl Line {
    /// A game as a result stores it.
    pub fn new(play: &Play, forced: bool) -> Self {
        let turns = play.turns.iter().map(|&(towards, board)| Turn { towards, board });
        Self { forced, start: play.start, turns: turns.collect() }
    }

    /// Fails with the first step that these rules do not allow. The last move need not have a spawn.
    pub fn check(&self, rules: &Rules) -> Result<(), String> {
        let mut before = self.start;
        if before.shape() != rules.shape {
            return Err(format!("its start: `{before}` is not a board of {}", rules.shape));
        }
        for (&Turn { towards, board }, number) in self.turns.iter().zip(1..) {
            let after = before.slide(towards).filter(|_| !rules.is_lost_by_filling(&before));
            let after =
                after.ok_or_else(|| format!("move {number}: {towards} is not legal in `{before}`"))?;
            let ends_on_the_move = number == self.turns.len() && board == after;
            if !ends_on_the_move && !rules.spawns(&after, after.sum()).any(|state| state == board) {
                return Err(format!(
                    "move {number}: {towards} gives `{after}`, and no spawn makes `{board}` of that"
                ));
            }
            before = board;
        }
        Ok(())
    }
}
