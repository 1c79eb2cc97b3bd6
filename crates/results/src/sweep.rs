//! The evidence of a sweep: the game that it solved, and what each layer came to.

use std::collections::BTreeMap;

use rules::{Tile, keywords};
use serde::{Deserialize, Serialize};

keywords! {
    /// What the afterstates at and past the horizon are taken to be.
    pub enum PastHorizon { Safe = "safe", Lost = "lost" }
}

/// How a sweep's game differs from the real one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SweptGame {
    pub threshold: Option<Tile>,
    pub horizon: Option<u64>,
    pub past_horizon: Option<PastHorizon>,
    pub min_mass: u64,
    pub large_tile: Option<Tile>,
    pub max_mass: Option<u64>,
    pub max_large_tiles: Option<u32>,
    pub pruned: bool,
}

/// The evidence that a finished layer leaves. Boards are counted with no reduction by symmetry.
///
/// A sweep's snapshot stores it by position, so another field would take a new name for that record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerRecord {
    pub sum: u64,
    pub boards: u64,
    pub safe: u64,
    pub safe_by_large_tiles: BTreeMap<u32, u64>,
    pub boards_by_large_tiles: BTreeMap<u32, u64>,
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
