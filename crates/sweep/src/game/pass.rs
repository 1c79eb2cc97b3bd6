//! What is asked of one sweep besides the rules, and how it can end.

pub use results::PastHorizon;
use results::SweptGame;
use rules::{Rules, Tile};
use serde::{Deserialize, Serialize};

use super::weight::LARGE_KINDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    /// Makes the game coarse: tiles from this one up are all alike.
    pub threshold: Option<Tile>,
    pub horizon: Option<(u64, PastHorizon)>,
    /// Boards of less mass are left out.
    pub min_mass: u64,
    /// The pass gives up below this sum.
    pub floor: u64,
    /// For the exact game: tiles from this one up are large. The limits on mass need it.
    #[serde(default)]
    pub large_tile: Option<Tile>,
    /// Afterstates of more mass are lost, unless they have won.
    #[serde(default)]
    pub max_mass: Option<u64>,
    /// Afterstates with more large tiles are lost, unless they have won.
    #[serde(default)]
    pub max_large_tiles: Option<u32>,
    /// For the exact game: the layers hold only the boards that a move can give, which changes no verdict.
    #[serde(default)]
    pub is_pruned: bool,
}

impl Pass {
    /// The exact game, with no horizon.
    pub const WHOLE: Self = Self {
        threshold: None,
        horizon: None,
        min_mass: 0,
        floor: 0,
        large_tile: None,
        max_mass: None,
        max_large_tiles: None,
        is_pruned: false,
    };

    /// Whether the player must keep the large tiles within limits.
    pub fn is_restricted(&self) -> bool {
        self.max_mass.is_some() || self.max_large_tiles.is_some()
    }

    pub(super) fn check(&self, rules: &Rules) -> Result<(), String> {
        let (spawn, target) = (rules.spawn.largest(), rules.target);
        match (self.threshold, self.large_tile) {
            (Some(_), _) if self.large_tile.is_some() || self.is_restricted() => {
                Err("a most mass and a most number of large tiles belong to the exact game".into())
            }
            (Some(threshold), _) if threshold <= spawn || threshold > target => Err(format!(
                "the threshold must be above the largest spawn, {spawn}, and at most the target, {target}, \
                 and {threshold} is not"
            )),
            (None, Some(large)) if large <= spawn || large >= target => Err(format!(
                "the least large tile must be above the largest spawn, {spawn}, and below the target, {target}, \
                 and {large} is not. Choose it with --large-tile"
            )),
            (None, Some(large)) if target.exponent() - large.exponent() > LARGE_KINDS => Err(format!(
                "it tells apart at most {LARGE_KINDS} large tiles, and {large} to {} are more",
                target.value() / 2
            )),
            (None, None) if self.is_restricted() || self.min_mass > 0 => {
                Err("limits on the large tiles need to know which tiles are large".into())
            }
            _ => Ok(()),
        }
    }
}

impl From<Pass> for SweptGame {
    fn from(pass: Pass) -> Self {
        let (horizon, past_horizon) = pass.horizon.unzip();
        let Pass { threshold, min_mass, large_tile, max_mass, max_large_tiles, is_pruned: pruned, .. } = pass;
        Self { threshold, horizon, past_horizon, min_mass, large_tile, max_mass, max_large_tiles, pruned }
    }
}

impl TryFrom<SweptGame> for Pass {
    type Error = String;

    fn try_from(game: SweptGame) -> Result<Self, String> {
        let SweptGame {
            threshold, min_mass, large_tile, max_mass, max_large_tiles, pruned: is_pruned, ..
        } = game;
        if game.horizon.is_some() && game.past_horizon.is_none() {
            return Err("it has a horizon, but no `past_horizon`".into());
        }
        let horizon = game.horizon.zip(game.past_horizon);
        Ok(Self { threshold, horizon, min_mass, floor: 0, large_tile, max_mass, max_large_tiles, is_pruned })
    }
}

/// How a pass ended. [`super::Game::proves`] says what that proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    StartSafe,
    StartUnsafe,
    /// This layer, which is below the target, has no safe board.
    EmptyLayer(u64),
    /// The pass reached its floor or its least mass, which are above the start.
    StoppedShort,
}
