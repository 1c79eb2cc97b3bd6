//! One game, move by move. Results, saved games and replays all hold a game in this form.

use serde::{Deserialize, Serialize};

use crate::{Grid, Move, Rules};

/// A game as it was played. `Board` is text while a file's boards are still to be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Play<Board = Grid> {
    /// The position before the first move.
    pub start: Board,
    /// The moves, in order. The last may have no spawn.
    pub turns: Vec<Turn<Board>>,
}

/// One move of a [`Play`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn<Board = Grid> {
    /// The move.
    #[serde(rename = "move")]
    pub towards: Move,
    /// After the move and the spawn.
    pub board: Board,
}

impl Play {
    /// A game in which no move has been made.
    pub fn new(start: Grid) -> Self {
        Self { start, turns: Vec::new() }
    }

    /// Adds a move, with the board after it and its spawn.
    pub fn push(&mut self, towards: Move, board: Grid) {
        self.turns.push(Turn { towards, board });
    }

    /// The start, and then the board after each turn.
    pub fn boards(&self) -> impl Iterator<Item = Grid> {
        [self.start].into_iter().chain(self.turns.iter().map(|turn| turn.board))
    }

    /// Each move, with the position that it was made in.
    pub fn moves(&self) -> impl Iterator<Item = (Grid, Move)> {
        self.boards().zip(self.turns.iter().map(|turn| turn.towards))
    }

    /// The board that the game has come to.
    pub fn last(&self) -> Grid {
        self.turns.last().map_or(self.start, |turn| turn.board)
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
