//! A verdict with its evidence.

use rules::{Tile, keywords};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::json::any_tile;
use crate::{Answer, LayerRecord, Line, SweptGame};

keywords! {
    /// Whether the target is reached whatever tiles appear.
    pub enum Verdict {
        /// The player has a strategy that wins against every spawn.
        Always = "always",
        /// Whoever chooses the spawns can prevent the target.
        NotAlways = "not-always",
        /// Neither has been proved.
        Unknown = "unknown",
    }
}

keywords! {
    /// The way to a verdict.
    pub enum Method {
        /// Tries the others, cheapest first.
        Auto = "auto",
        /// Depth first from the start. It is best where a proof is small.
        Search = "search",
        /// Backward over every board.
        Sweep = "sweep",
        /// A sweep in which large tiles are all alike. It can prove only `not-always`.
        Coarse = "coarse",
    }
}

/// The answer of `verdict`.
#[derive(Debug, Serialize, Deserialize)]
pub struct VerdictAnswer {
    /// The verdict, or the guaranteed tile.
    #[serde(flatten)]
    pub decision: Decision,
    /// Of the attempt that decided, or else of the latest.
    pub method: Method,
    /// The proofs that were saved, the win first.
    #[serde(default)]
    pub certificates: Vec<CertificateReport>,
    /// Why there is no certificate, though one was asked for.
    #[serde(skip)]
    pub why_uncertified: Option<&'static str>,
    /// In words: the proof, or how far the run got.
    pub reason: String,
    /// Each engine and target that was tried, in order.
    pub attempts: Vec<AttemptReport>,
    /// This and `layers` are of the attempt that `method` names, if it is a sweep.
    #[serde(flatten, deserialize_with = "swept_game")]
    pub game: Option<SweptGame>,
    /// What each layer of that sweep came to, from the top down.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "by_way_of_json")]
    pub layers: Option<Vec<LayerRecord>>,
    /// Of the same sweep, if its safe boards died out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_safe_boards: Option<Vec<String>>,
    /// For `not-always`: a game that the adversary wins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
}

impl Answer for VerdictAnswer {
    const FORMAT: &str = "solve2048-result";

    fn is_settled(&self) -> bool {
        self.decision.is_settled()
    }
}

/// What a verdict has decided.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "it has neither a `verdict` nor tiles for `at_least` and `at_most`")]
pub enum Decision {
    /// For a question about one target.
    Target {
        /// `Unknown` unless it is proved.
        verdict: Verdict,
    },
    /// For a question about the largest tile that is always reached.
    Largest {
        /// `None` until the two bounds meet.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "any_tile")]
        guaranteed_tile: Option<Tile>,
        /// This tile is proved to be always reached.
        #[serde(deserialize_with = "any_tile")]
        at_least: Tile,
        /// Any larger tile is proved not to be.
        #[serde(deserialize_with = "any_tile")]
        at_most: Tile,
    },
}

impl Decision {
    /// `None` for a question about the largest tile.
    pub fn verdict(self) -> Option<Verdict> {
        if let Self::Target { verdict } = self { Some(verdict) } else { None }
    }

    /// Whether it is neither unknown nor a mere bracket.
    pub fn is_settled(self) -> bool {
        match self {
            Self::Target { verdict } => verdict != Verdict::Unknown,
            Self::Largest { guaranteed_tile, .. } => guaranteed_tile.is_some(),
        }
    }
}

/// One engine on one target.
#[derive(Debug, Serialize, Deserialize)]
pub struct AttemptReport {
    /// The tile that it asked about.
    pub target: Tile,
    /// Never `Auto`.
    pub method: Method,
    /// For a sweep.
    #[serde(flatten, deserialize_with = "swept_game")]
    pub game: Option<SweptGame>,
    /// What it proved.
    pub verdict: Verdict,
    /// Whether it came to its end.
    pub finished: bool,
    /// In words: what it found.
    pub reason: String,
    /// How many it decided.
    pub afterstates: u64,
    /// For a sweep that is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned_afterstates: Option<u64>,
    /// Wall time.
    pub seconds: f64,
}

/// A proof that was saved.
#[derive(Debug, Serialize, Deserialize)]
pub struct CertificateReport {
    /// Its file.
    pub path: String,
    /// What it proves.
    pub verdict: Verdict,
    /// The tile that the verdict is about.
    pub target: Tile,
    /// The moves or spawns that it records.
    pub choices: u64,
    /// The size of the file.
    pub bytes: u64,
}

/// Every sweep has `min_mass`. Left to itself, serde would take a damaged game for none.
fn swept_game<'de, D: Deserializer<'de>>(from: D) -> Result<Option<SweptGame>, D::Error> {
    let fields = Map::deserialize(from)?;
    fields.contains_key("min_mass").then(|| SweptGame::deserialize(fields)).transpose().map_err(Error::custom)
}

/// Within a flattened struct, serde cannot read the keys of a map as numbers.
fn by_way_of_json<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<T, D::Error> {
    serde_json::from_value(Value::deserialize(from)?).map_err(Error::custom)
}
