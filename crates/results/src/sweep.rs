//! The evidence of a sweep: the game that it solved, and what each layer came to.

use std::collections::BTreeMap;

use rules::{Tile, keywords};
use serde::{Deserialize, Serialize};

keywords! {
    /// What the afterstates at and past the horizon are taken to be.
    pub enum PastHorizon {
        /// This favours the player, so it can prove only `not-always`.
        Safe = "safe",
        /// This favours the adversary, so it can prove only `always`.
        Lost = "lost",
    }
}

/// How a sweep's game differs from the real one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SweptGame {
    /// Makes the game coarse: tiles from this one up are all alike.
    pub threshold: Option<Tile>,
    /// Only tile sums below this were swept.
    pub horizon: Option<u64>,
    /// What the boards from the horizon on count as.
    pub past_horizon: Option<PastHorizon>,
    /// Boards whose large tiles add up to less were left out.
    pub min_mass: u64,
    /// In an exact game, tiles from this one up are large.
    pub large_tile: Option<Tile>,
    /// The player loses if the large tiles add up to more.
    pub max_mass: Option<u64>,
    /// The player loses with more large tiles than this.
    pub max_large_tiles: Option<u32>,
    /// The player loses if the tiles that are not large add up to more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_small_sum: Option<u64>,
    /// The player loses unless all tiles from this one up lie in one corner's 2x2 block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corner: Option<Tile>,
    /// The player loses if the tiles below `corner` add up to more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_rest: Option<u64>,
    /// Boards that no move can give were left out.
    pub pruned: bool,
}

impl SweptGame {
    /// Whether the player had to keep the tiles within limits, so that only a win says anything of the real game.
    pub fn limits_the_player(&self) -> bool {
        let most = self.max_mass.or(self.max_small_sum).or(self.max_rest);
        most.is_some() || self.max_large_tiles.is_some() || self.corner.is_some()
    }
}

/// The evidence that a finished layer leaves. Boards are counted with no reduction by symmetry.
///
/// A sweep's snapshot stores it by position, so another field would take a new name for that record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerRecord {
    /// The tile sum of its boards.
    pub sum: u64,
    /// Its afterstates.
    pub boards: u64,
    /// Those from which the player reaches the target whatever tiles appear.
    pub safe: u64,
    /// The safe ones, by their number of large tiles.
    pub safe_by_large_tiles: BTreeMap<u32, u64>,
    /// All of them, by their number of large tiles.
    pub boards_by_large_tiles: BTreeMap<u32, u64>,
    /// A hash that depends on every board's verdict.
    pub digest: String,
    /// How many boards the audit decided again.
    pub audited: u64,
    /// How many of the digest's blocks were among them whole.
    #[serde(default)]
    pub audited_blocks: u64,
    /// Whether they included every board that could be safe, so that the whole layer is confirmed.
    #[serde(default)]
    pub audited_every_candidate: bool,
}
