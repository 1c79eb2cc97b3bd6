//! The rules that are a choice among words.

use std::{fmt, str::FromStr};

use super::Move;
use crate::{keywords, text};

/// The search packs the place in a list of keys into one byte.
const MAX_KEYS: usize = 256;

keywords! {
    /// Where a new tile may appear.
    pub enum SpawnCells {
        /// In any empty cell.
        Any = "any",
        /// Only in an empty cell at the edge of the board.
        Border = "border",
    }
}

keywords! {
    /// When a game is lost.
    pub enum Loss {
        /// Once no move changes the board.
        NoMove = "no-move",
        /// Once a spawn fills the board, even if tiles could merge.
        BoardFull = "board-full",
    }
}

/// How the moves are chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Player {
    /// Makes the best move in every position.
    Best,
    /// Every sequence of legal moves must win.
    Any,
    /// Every legal move is equally likely. It is for odds only.
    Random,
    /// Repeats these keys, skipping those that change nothing.
    Keys(Vec<Move>),
}

impl Player {
    /// The places in the list of keys that can follow this move. There can be several, as a position does not show
    /// its own place. A player without a list is always at place 0.
    pub fn phases_after(&self, towards: Move) -> Vec<usize> {
        let Self::Keys(keys) = self else { return vec![0] };
        (0..keys.len()).filter(|&at| keys[at] == towards).map(|at| (at + 1) % keys.len()).collect()
    }
}

impl FromStr for Player {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let words: Vec<&str> = text::items(typed).collect();
        match words[..] {
            [] => Err("give best, any, random or a list of keys such as left,right".into()),
            [word] => {
                Ok(match text::choose(word, &[&["best", "any", "random"], &Move::WORDS[..]].concat())? {
                    0 => Self::Best,
                    1 => Self::Any,
                    2 => Self::Random,
                    _ => Self::Keys(vec![word.parse()?]),
                })
            }
            _ if words.len() > MAX_KEYS => Err(format!("a list holds at most {MAX_KEYS} keys")),
            _ => words.iter().map(|word| word.parse()).collect::<Result<_, _>>().map(Self::Keys),
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Best => f.write_str("best"),
            Self::Any => f.write_str("any"),
            Self::Random => f.write_str("random"),
            Self::Keys(keys) => f.write_str(&text::join(keys, ",")),
        }
    }
}
