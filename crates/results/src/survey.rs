//! A survey's table.

use rules::{Setup, Tile, keywords};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::{Build, Start};

#[derive(Serialize, Deserialize)]
pub struct SurveyReport {
    pub rows: Vec<RowReport>,
    /// Whether every row has had its turn.
    pub finished: bool,
    pub command: String,
    /// Every build that worked on a row.
    #[serde(default)]
    pub built_from: Vec<Build>,
}

impl SurveyReport {
    pub(crate) const FORMAT: &str = "solve2048-survey";

    pub fn count(&self, status: RowStatus) -> usize {
        self.rows.iter().filter(|row| row.status == status).count()
    }

    pub fn to_json(&self) -> Value {
        crate::saved::write(Self::FORMAT, self)
    }
}

keywords! {
    /// What a row asks.
    pub enum Subject { GuaranteedTile = "guaranteed-tile", Odds = "odds", Score = "score" }
}

keywords! {
    pub enum RowStatus { Answered = "answered", Unknown = "unknown", Refused = "refused" }
}

#[derive(Serialize, Deserialize)]
pub struct RowReport {
    pub question: Subject,
    pub status: RowStatus,
    pub guaranteed_tile: Option<Tile>,
    pub probability: Option<f64>,
    pub probability_of_losing: Option<f64>,
    pub expected_score: Option<f64>,
    /// Bounds on the answer, whichever of the above it is. They are equal once it is known.
    pub at_least: Option<Number>,
    pub at_most: Option<Number>,
    pub seconds: Option<f64>,
    pub command: Option<String>,
    /// Why the row was refused, or stopped.
    pub reason: Option<String>,
    /// Set when the game has ended before its first move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    /// Those of a refused row are as given, and may not be valid.
    pub rules: Setup,
    /// Whether its run has work left. Even an answered row may: its certificate.
    #[serde(skip)]
    pub is_unfinished: bool,
    #[serde(skip)]
    pub built_from: Vec<Build>,
}
