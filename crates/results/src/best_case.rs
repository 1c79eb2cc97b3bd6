//! The answer of `limits`: with lucky spawns, how few moves can win, and how large can a tile get?

use rules::Tile;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Answer;
use crate::json::any_tile;

/// What lucky spawns allow. Each figure is known to lie between two bounds, and is settled once they meet.
#[derive(Debug, Serialize, Deserialize)]
pub struct BestCaseAnswer {
    /// Absent until settled, and null if the target is out of reach.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub fewest_moves: Option<Option<u64>>,
    /// `None` until settled.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "any_tile")]
    pub largest_tile: Option<Tile>,
    /// `None` if the target is out of reach.
    pub fewest_moves_at_least: Option<u64>,
    /// The length of the shortest win that was found.
    pub fewest_moves_at_most: Option<u64>,
    /// The largest tile of any game that was found.
    #[serde(deserialize_with = "any_tile")]
    pub largest_tile_at_least: Tile,
    /// No game makes a larger tile.
    #[serde(deserialize_with = "any_tile")]
    pub largest_tile_at_most: Tile,
    /// A *witness* is a game that was found, saved as a certificate.
    pub fewest_moves_witness: Option<String>,
    /// The path of the game with the largest tile.
    pub largest_tile_witness: Option<String>,
    /// Whether each of the two was settled by trying every game, rather than by a game that meets its bound.
    #[serde(skip)]
    pub is_exact: [bool; 2],
    /// The millions of boards that one search might look at.
    pub effort: u64,
}

impl Answer for BestCaseAnswer {
    const FORMAT: &str = "solve2048-limits";

    fn is_settled(&self) -> bool {
        self.fewest_moves.is_some() && self.largest_tile.is_some()
    }
}

/// Tells a field that is null from one that is absent.
fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<u64>>, D::Error> {
    Option::deserialize(from).map(Some)
}
