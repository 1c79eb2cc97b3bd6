//! The answers of `odds` and `count`.

use rules::{Grid, Tile};
use serde::{Deserialize, Serialize};

use crate::{Answer, Verdict};

/// The answer of `odds`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OddsAnswer {
    /// The figures. Their variant says whether they are exact or bounds.
    #[serde(flatten)]
    pub odds: Odds,
    /// If they were asked for: how games end under the run's own play. The chances add up to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_tiles: Option<Vec<TileChance>>,
    /// The width of a beam. Only runs of earlier releases have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beam: Option<u64>,
    /// The afterstates that a beam left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped: Option<u64>,
    /// The width of a grown region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grow: Option<u64>,
    /// The afterstate that a formation's odds are those of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Grid>,
    /// On the relative error of the answer. It is known once the run has finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounding_bound: Option<f64>,
    /// How far the engine is.
    #[serde(flatten)]
    pub listing: Listing,
}

impl Answer for OddsAnswer {
    const FORMAT: &str = "solve2048-odds";

    fn is_settled(&self) -> bool {
        self.rounding_bound.is_some()
    }
}

/// The figures are `None` until the run has finished. Bounds allow for rounding.
///
/// A kind is known by one key that only it has. `deserialize_with` makes that key needed, though it may be null.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "its odds are missing, or are not numbers")]
pub enum Odds {
    /// The real odds under best play, but for rounding.
    Exact {
        /// Of the target.
        #[serde(deserialize_with = "Option::deserialize")]
        probability: Option<f64>,
        /// One minus that, with all its digits even when it is tiny.
        probability_of_losing: Option<f64>,
    },
    /// From a region. Outside it nothing is known, so there is no upper bound to give.
    /// A region that is still growing has the bound of its last whole round.
    LowerBound {
        /// The target is at least this likely.
        probability_at_least: Option<f64>,
        /// A loss is at most this likely.
        probability_of_losing_at_most: Option<f64>,
        /// `always` if the bound is exactly 1, and otherwise `unknown`.
        #[serde(deserialize_with = "Option::deserialize")]
        verdict: Option<Verdict>,
    },
    /// From a beam.
    Bounds {
        /// The target is at least this likely.
        probability_at_least: Option<f64>,
        /// The target is at most this likely.
        #[serde(deserialize_with = "Option::deserialize")]
        probability_at_most: Option<f64>,
        /// A loss is at least this likely.
        probability_of_losing_at_least: Option<f64>,
        /// A loss is at most this likely.
        probability_of_losing_at_most: Option<f64>,
    },
    /// For the objective `score`.
    Score {
        /// Under best play, to the end of the game.
        #[serde(deserialize_with = "Option::deserialize")]
        expected_score: Option<f64>,
    },
    /// For a question about every tile.
    Tiles {
        /// Those that are finished, ascending, each with the best play for that tile.
        tiles: Vec<TileOdds>,
    },
}

/// The odds of reaching one tile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TileOdds {
    /// The target.
    pub tile: Tile,
    /// Exact, or a lower bound.
    #[serde(flatten)]
    pub odds: Odds,
}

/// The chance that a game ends with one tile as its largest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TileChance {
    /// Its face value.
    pub tile: u64,
    /// Exact, but for rounding.
    pub probability: f64,
}

/// How far the engine is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    /// The name of the method, such as `expectimax`.
    pub method: String,
    /// In words.
    pub reason: String,
    /// Afterstates listed.
    pub boards: u64,
    /// The most afterstates that have one tile sum.
    pub widest_layer: u64,
}

/// Boards up to symmetry. The totals are `None` until the run has finished.
#[derive(Debug, Serialize, Deserialize)]
pub struct CountAnswer {
    /// Boards with the player to move.
    pub states: Option<u64>,
    /// Boards after a move, before the next tile appears.
    pub afterstates: Option<u64>,
    /// The states that have no move.
    pub dead: Option<u64>,
    /// The tile sum at which the count was asked to stop.
    pub max_sum: Option<u64>,
    /// How far the engine is.
    #[serde(flatten)]
    pub listing: Listing,
    /// By ascending tile sum.
    pub layers: Vec<LayerCount>,
}

/// The boards that have one tile sum.
#[derive(Debug, Serialize, Deserialize)]
pub struct LayerCount {
    /// The tile sum.
    pub sum: u64,
    /// Boards with the player to move.
    pub states: u64,
    /// Boards after a move, before the next tile appears.
    pub afterstates: u64,
    /// The states that have no move.
    pub dead: u64,
}

impl Answer for CountAnswer {
    const FORMAT: &str = "solve2048-count";

    fn is_settled(&self) -> bool {
        self.states.is_some()
    }
}

impl CountAnswer {
    /// The layers as CSV, with a header.
    pub fn layers_csv(&self) -> String {
        let row = |LayerCount { sum, states, afterstates, dead }: &_| {
            format!("{sum},{states},{afterstates},{dead}\n")
        };
        format!("sum,states,afterstates,dead\n{}", self.layers.iter().map(row).collect::<String>())
    }
}
