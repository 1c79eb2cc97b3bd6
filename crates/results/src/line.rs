//! The game that a result shows.

use std::ops::Deref;

use rules::Play;
use serde::{Deserialize, Serialize};

/// A game that the adversary wins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    /// Whether every spawn is proved to keep the player lost. Otherwise the game is an illustration.
    #[serde(default)]
    pub forced: bool,
    /// Its start and its moves.
    #[serde(flatten)]
    pub play: Play,
}

impl Deref for Line {
    type Target = Play;

    fn deref(&self) -> &Play {
        &self.play
    }
}
