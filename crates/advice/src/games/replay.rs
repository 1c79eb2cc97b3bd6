//! A game that has been played, every step of which is legal.

use std::ops::Deref;

use rules::{Play, Player, Rules, Setup, Tile, Turn, keywords};
use serde_json::{Value, json};

keywords! {
    pub enum Ending { Won = "won", Lost = "lost", Unfinished = "unfinished" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// Where play goes on to the end, the target is out of reach.
    pub rules: Rules,
    pub play: Play,
    /// Whether the program played both sides to illustrate a verdict, of which the game proves nothing.
    pub is_illustration: bool,
}

impl Deref for Replay {
    type Target = Play;

    fn deref(&self) -> &Play {
        &self.play
    }
}

impl Replay {
    /// A game that was really played, and is no illustration.
    pub fn new(rules: Rules, play: Play) -> Self {
        Self { rules, play, is_illustration: false }
    }

    /// The score at each of [`Play::boards`].
    pub fn scores(&self) -> Vec<u64> {
        let mut scores = vec![0];
        for (at, (state, towards)) in self.moves().enumerate() {
            scores.push(scores[at] + state.slide(towards).map_or(0, |after| state.gain(&after)));
        }
        scores
    }

    pub fn score(&self) -> u64 {
        self.scores()[self.turns.len()]
    }

    /// The cell of the tile that appeared after this move, counting moves from 0.
    pub fn spawned(&self, turn: usize) -> Option<usize> {
        let before = turn.checked_sub(1).map_or(self.start, |earlier| self.turns[earlier].board);
        let Turn { towards, board } = self.turns[turn];
        let after = before.slide(towards)?;
        (0..board.shape().cells()).find(|&cell| after.get(cell) != board.get(cell))
    }

    pub fn target(&self) -> Option<Tile> {
        Some(self.rules.target).filter(|&target| target != Tile::OUT_OF_REACH)
    }

    /// Its board, its spawns and its rule for losing, for a game that is played to the end.
    pub fn open_ended_setup(&self) -> Setup {
        let Setup { board, spawn, spawn_sequence, spawn_cells, loss, start_tiles, .. } = self.rules.setup();
        Setup { board, spawn, spawn_sequence, spawn_cells, loss, start_tiles, ..Setup::default() }
    }

    pub fn ending(&self) -> Ending {
        let last = self.last();
        if self.rules.is_won(&last) {
            Ending::Won
        } else if self.rules.with_player(Player::Best).replies(&last, 0).is_empty() {
            Ending::Lost
        } else {
            Ending::Unfinished
        }
    }

    /// As `show --json` prints it.
    pub fn to_json(&self) -> Value {
        let moves = self
            .moves()
            .map(|(position, played)| json!({ "position": position.to_string(), "played": played }));
        let mut json = json!({
            "score": self.score(),
            "final": self.last().to_string(),
            "ending": self.ending(),
            "moves": Value::from_iter(moves),
        });
        if self.is_illustration {
            json["illustration"] = true.into();
        }
        json
    }
}
