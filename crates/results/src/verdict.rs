//! A verdict with its evidence.

use rules::{Tile, keywords};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::saved::any_tile;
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
    pub enum Method { Auto = "auto", Search = "search", Sweep = "sweep", Coarse = "coarse" }
}

#[derive(Serialize, Deserialize)]
pub struct VerdictAnswer {
    #[serde(flatten)]
    pub decision: Decision,
    /// Of the attempt that decided, or else of the latest.
    pub method: Method,
    #[serde(default)]
    pub certificates: Vec<CertificateReport>,
    /// Why there is no certificate, though one was asked for.
    #[serde(skip)]
    pub why_uncertified: Option<&'static str>,
    /// In words: the proof, or how far the run got.
    pub reason: String,
    pub attempts: Vec<AttemptReport>,
    /// This and `layers` are of the attempt that `method` names, if it is a sweep.
    #[serde(flatten, deserialize_with = "swept_game")]
    pub game: Option<SweptGame>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "by_way_of_json")]
    pub layers: Option<Vec<LayerRecord>>,
    /// Of the same sweep, if its safe boards died out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_safe_boards: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
}

impl Answer for VerdictAnswer {
    const FORMAT: &str = "solve2048-result";

    fn is_settled(&self) -> bool {
        self.decision.is_settled()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged, expecting = "it has neither a `verdict` nor tiles for `at_least` and `at_most`")]
pub enum Decision {
    Target {
        verdict: Verdict,
    },
    Largest {
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "any_tile")]
        guaranteed_tile: Option<Tile>,
        #[serde(deserialize_with = "any_tile")]
        at_least: Tile,
        #[serde(deserialize_with = "any_tile")]
        at_most: Tile,
    },
}

impl Decision {
    /// `None` for a question about the largest tile.
    pub fn verdict(self) -> Option<Verdict> {
        if let Self::Target { verdict } = self { Some(verdict) } else { None }
    }

    pub fn is_settled(self) -> bool {
        match self {
            Self::Target { verdict } => verdict != Verdict::Unknown,
            Self::Largest { guaranteed_tile, .. } => guaranteed_tile.is_some(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct AttemptReport {
    pub target: Tile,
    pub method: Method,
    #[serde(flatten, deserialize_with = "swept_game")]
    pub game: Option<SweptGame>,
    pub verdict: Verdict,
    pub finished: bool,
    pub reason: String,
    pub afterstates: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned_afterstates: Option<u64>,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub struct CertificateReport {
    pub path: String,
    pub verdict: Verdict,
    pub target: Tile,
    pub choices: u64,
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
