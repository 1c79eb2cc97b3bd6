//! What is asked of one sweep besides the rules, and how it can end.

pub use results::PastHorizon;
use results::SweptGame;
use rules::{Rules, Tile};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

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
    /// So are those whose other tiles add up to more,
    pub max_small_sum: Option<u64>,
    /// and those that break this rule.
    pub corner: Option<Corner>,
}

/// Holds the player to a corner: all tiles from one value up must lie in the same corner's 2x2 block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corner {
    pub least: Tile,
    /// The most that the smaller tiles may add up to.
    pub max_rest: Option<u64>,
}

/// A pass in which the tiles from a threshold up are all alike. That favours the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoarsePass {
    pub threshold: Tile,
    /// Afterstates from this sum up are safe.
    pub horizon: Option<u64>,
    /// Boards of less mass are left out.
    pub min_mass: u64,
    /// The layers hold only the boards that a move of this game can give.
    pub is_pruned: bool,
    /// The pass gives up below this sum.
    pub floor: u64,
}

impl CoarsePass {
    /// With no horizon, and every board.
    pub fn whole(threshold: Tile) -> Self {
        Self { threshold, horizon: None, min_mass: 0, is_pruned: false, floor: 0 }
    }
}

impl ExactPass {
    pub const WHOLE: Self = Self { horizon: None, large: None, is_pruned: false, floor: 0 };
}

impl LargeTiles {
    pub fn unlimited(least: Tile) -> Self {
        Self { least, min_mass: 0, max_mass: None, max_count: None, max_small_sum: None, corner: None }
    }
}

impl Pass {
    /// The exact game, with no horizon.
    pub const WHOLE: Self = Self::Exact(ExactPass::WHOLE);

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
        let (Self::Exact(ExactPass { is_pruned, .. }) | Self::Coarse(CoarsePass { is_pruned, .. })) = self;
        is_pruned
    }

    pub fn with_pruning(self, is_pruned: bool) -> Self {
        match self {
            Self::Exact(exact) => Self::Exact(ExactPass { is_pruned, ..exact }),
            Self::Coarse(coarse) => Self::Coarse(CoarsePass { is_pruned, ..coarse }),
        }
    }

    pub fn corner(self) -> Option<Corner> {
        self.large_tiles()?.corner
    }

    /// Whether the player must keep the tiles within limits.
    pub fn is_restricted(self) -> bool {
        SweptGame::from(self).limits_the_player()
    }

    pub(super) fn check(self, rules: &Rules) -> Result<(), String> {
        let spawn = rules.spawn.largest();
        let target = rules.target;
        if let Some((Corner { least: corner, .. }, large)) = self.corner().zip(self.large_tiles()) {
            if [rules.shape.rows(), rules.shape.columns()] != [4, 4] {
                return Err("--corner needs the board 4x4, whose corner blocks are its quarters".into());
            } else if !self.is_pruned() {
                return Err("--corner needs a pruned sweep. Leave --no-prune out".into());
            } else if corner <= spawn || corner >= target {
                return Err(format!(
                    "the corner's least tile must be above the largest spawn, {spawn}, and below the target, \
                     {target}, and {corner} is not"
                ));
            } else if corner < large.least {
                return Err(format!("the corner's tiles must be large: give --large-tile {corner} or less"));
            }
        }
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
            max_small_sum: large.and_then(|large| large.max_small_sum),
            corner: pass.corner().map(|corner| corner.least),
            max_rest: pass.corner().and_then(|corner| corner.max_rest),
            pruned: pass.is_pruned(),
        }
    }
}

/// The one place that says which stored fields go together.
impl TryFrom<SweptGame> for Pass {
    type Error = String;

    fn try_from(game: SweptGame) -> Result<Self, String> {
        let SweptGame { horizon, past_horizon, min_mass, pruned: is_pruned, .. } = game;
        let has_maximum = game.limits_the_player();
        let large = game.large_tile.map(|least| LargeTiles {
            least,
            min_mass,
            max_mass: game.max_mass,
            max_count: game.max_large_tiles,
            max_small_sum: game.max_small_sum,
            corner: game.corner.map(|least| Corner { least, max_rest: game.max_rest }),
        });
        match game.threshold {
            _ if horizon.is_some() && past_horizon.is_none() => {
                Err("it has a horizon, but no `past_horizon`".into())
            }
            _ if game.max_rest.is_some() && game.corner.is_none() => {
                Err("it has a `max_rest`, but no corner".into())
            }
            Some(_) if large.is_some() || has_maximum || past_horizon == Some(PastHorizon::Lost) => {
                Err("it has a threshold, and also a field that belongs to the exact game".into())
            }
            Some(threshold) => {
                Ok(Self::Coarse(CoarsePass { threshold, horizon, min_mass, is_pruned, floor: 0 }))
            }
            None if large.is_none() && (has_maximum || min_mass > 0) => {
                Err("limits on the large tiles need to know which tiles are large".into())
            }
            None => {
                Ok(Self::Exact(ExactPass { horizon: horizon.zip(past_horizon), large, is_pruned, floor: 0 }))
            }
        }
    }
}

/// A pass as checkpoints hold it: the fields of a result's game, but for these three.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredPass {
    horizon: Option<(u64, PastHorizon)>,
    floor: u64,
    is_pruned: bool,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl From<Pass> for StoredPass {
    fn from(pass: Pass) -> Self {
        let Ok(Value::Object(mut others)) = serde_json::to_value(SweptGame::from(pass)) else {
            unreachable!("a struct of numbers and words is an object")
        };
        others.retain(|name, _| !["horizon", "past_horizon", "pruned"].contains(&name.as_str()));
        Self { horizon: pass.horizon(), floor: pass.floor(), is_pruned: pass.is_pruned(), others }
    }
}

impl TryFrom<StoredPass> for Pass {
    type Error = String;

    fn try_from(stored: StoredPass) -> Result<Self, String> {
        let others = SweptGame::deserialize(stored.others).map_err(|why| why.to_string())?;
        let (horizon, past_horizon) = stored.horizon.unzip();
        let game = SweptGame { horizon, past_horizon, pruned: stored.is_pruned, ..others };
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
