//! What is asked of one sweep besides the rules, and how it can end.

pub use results::PastHorizon;
use results::SweptGame;
use rules::{Rules, Tile};
use serde::{Deserialize, Serialize};

use super::weight::LARGE_KINDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StoredPass", try_from = "StoredPass")]
pub enum Pass {
    Exact(ExactPass),
    Coarse(CoarsePass),
}

/// A pass in which every tile keeps its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExactPass {
    pub horizon: Option<(u64, PastHorizon)>,
    pub large: Option<LargeTiles>,
    /// The layers hold only the boards that a move can give, which changes no verdict.
    pub is_pruned: bool,
    /// The pass gives up below this sum.
    pub floor: u64,
}

/// Which tiles of an exact pass are large, and the limits on them. Their sum is a board's *mass*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LargeTiles {
    pub least: Tile,
    /// Boards of less mass are left out.
    pub min_mass: u64,
    /// Afterstates of more mass are lost, unless they have won.
    pub max_mass: Option<u64>,
    /// Afterstates with more large tiles are lost, unless they have won.
    pub max_count: Option<u32>,
}

/// A pass in which the tiles from a threshold up are all alike. That favours the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoarsePass {
    pub threshold: Tile,
    /// Afterstates from this sum up are safe.
    pub horizon: Option<u64>,
    /// Boards of less mass are left out.
    pub min_mass: u64,
    /// The pass gives up below this sum.
    pub floor: u64,
}

impl ExactPass {
    pub const WHOLE: Self = Self { horizon: None, large: None, is_pruned: false, floor: 0 };
}

impl LargeTiles {
    pub fn unlimited(least: Tile) -> Self {
        Self { least, min_mass: 0, max_mass: None, max_count: None }
    }
}

impl Pass {
    /// The exact game, with no horizon.
    pub const WHOLE: Self = Self::Exact(ExactPass::WHOLE);

    /// The coarse game, with no horizon.
    pub fn coarse(threshold: Tile) -> Self {
        Self::Coarse(CoarsePass { threshold, horizon: None, min_mass: 0, floor: 0 })
    }

    pub fn horizon(self) -> Option<(u64, PastHorizon)> {
        match self {
            Self::Exact(exact) => exact.horizon,
            Self::Coarse(coarse) => coarse.horizon.map(|sum| (sum, PastHorizon::Safe)),
        }
    }

    pub fn floor(self) -> u64 {
        let (Self::Exact(ExactPass { floor, .. }) | Self::Coarse(CoarsePass { floor, .. })) = self;
        floor
    }

    pub fn min_mass(self) -> u64 {
        match self {
            Self::Exact(exact) => exact.large.map_or(0, |large| large.min_mass),
            Self::Coarse(coarse) => coarse.min_mass,
        }
    }

    pub fn threshold(self) -> Option<Tile> {
        if let Self::Coarse(coarse) = self { Some(coarse.threshold) } else { None }
    }

    pub fn large_tiles(self) -> Option<LargeTiles> {
        if let Self::Exact(exact) = self { exact.large } else { None }
    }

    pub fn is_pruned(self) -> bool {
        matches!(self, Self::Exact(ExactPass { is_pruned: true, .. }))
    }

    /// Whether the player must keep the large tiles within limits.
    pub fn is_restricted(self) -> bool {
        self.large_tiles().is_some_and(|large| large.max_mass.is_some() || large.max_count.is_some())
    }

    pub(super) fn check(self, rules: &Rules) -> Result<(), String> {
        let spawn = rules.spawn.largest();
        let target = rules.target;
        match (self.threshold(), self.large_tiles().map(|large| large.least)) {
            (Some(threshold), _) if threshold <= spawn || threshold > target => Err(format!(
                "the threshold must be above the largest spawn, {spawn}, and at most the target, {target}, \
                 and {threshold} is not"
            )),
            (_, Some(large)) if large <= spawn || large >= target => Err(format!(
                "the least large tile must be above the largest spawn, {spawn}, and below the target, {target}, \
                 and {large} is not. Choose it with --large-tile"
            )),
            (_, Some(large)) if target.exponent() - large.exponent() > LARGE_KINDS => Err(format!(
                "it tells apart at most {LARGE_KINDS} large tiles, and {large} to {} are more",
                target.value() / 2
            )),
            _ => Ok(()),
        }
    }

    /// The same pass, which gives up below this sum.
    pub fn down_to(self, floor: u64) -> Self {
        match self {
            Self::Exact(exact) => Self::Exact(ExactPass { floor, ..exact }),
            Self::Coarse(coarse) => Self::Coarse(CoarsePass { floor, ..coarse }),
        }
    }
}

impl From<Pass> for SweptGame {
    fn from(pass: Pass) -> Self {
        let (horizon, past_horizon) = pass.horizon().unzip();
        let large = pass.large_tiles();
        Self {
            threshold: pass.threshold(),
            horizon,
            past_horizon,
            min_mass: pass.min_mass(),
            large_tile: large.map(|large| large.least),
            max_mass: large.and_then(|large| large.max_mass),
            max_large_tiles: large.and_then(|large| large.max_count),
            pruned: pass.is_pruned(),
        }
    }
}

/// The one place that says which stored fields go together.
impl TryFrom<SweptGame> for Pass {
    type Error = String;

    fn try_from(game: SweptGame) -> Result<Self, String> {
        let SweptGame { horizon, past_horizon, min_mass, max_mass, max_large_tiles: max_count, .. } = game;
        let has_maximum = max_mass.is_some() || max_count.is_some();
        let large = game.large_tile.map(|least| LargeTiles { least, min_mass, max_mass, max_count });
        match game.threshold {
            _ if horizon.is_some() && past_horizon.is_none() => {
                Err("it has a horizon, but no `past_horizon`".into())
            }
            Some(_)
                if large.is_some()
                    || has_maximum
                    || game.pruned
                    || past_horizon == Some(PastHorizon::Lost) =>
            {
                Err("it has a threshold, and also a field that belongs to the exact game".into())
            }
            Some(threshold) => Ok(Self::Coarse(CoarsePass { threshold, horizon, min_mass, floor: 0 })),
            None if large.is_none() && (has_maximum || min_mass > 0) => {
                Err("limits on the large tiles need to know which tiles are large".into())
            }
            None => Ok(Self::Exact(ExactPass {
                horizon: horizon.zip(past_horizon),
                large,
                is_pruned: game.pruned,
                floor: 0,
            })),
        }
    }
}

/// A pass as checkpoints hold it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredPass {
    threshold: Option<Tile>,
    horizon: Option<(u64, PastHorizon)>,
    min_mass: u64,
    floor: u64,
    large_tile: Option<Tile>,
    max_mass: Option<u64>,
    max_large_tiles: Option<u32>,
    is_pruned: bool,
}

impl From<Pass> for StoredPass {
    fn from(pass: Pass) -> Self {
        let SweptGame {
            threshold, min_mass, large_tile, max_mass, max_large_tiles, pruned: is_pruned, ..
        } = pass.into();
        Self {
            threshold,
            horizon: pass.horizon(),
            min_mass,
            floor: pass.floor(),
            large_tile,
            max_mass,
            max_large_tiles,
            is_pruned,
        }
    }
}

impl TryFrom<StoredPass> for Pass {
    type Error = String;

    fn try_from(stored: StoredPass) -> Result<Self, String> {
        let StoredPass {
            threshold, min_mass, large_tile, max_mass, max_large_tiles, is_pruned: pruned, ..
        } = stored;
        let (horizon, past_horizon) = stored.horizon.unzip();
        let game = SweptGame {
            threshold,
            horizon,
            past_horizon,
            min_mass,
            large_tile,
            max_mass,
            max_large_tiles,
            pruned,
        };
        Ok(Self::try_from(game)?.down_to(stored.floor))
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
