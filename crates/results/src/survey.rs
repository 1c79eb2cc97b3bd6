//! A survey's table.

use rules::{Setup, Tile, keywords};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::{Build, Start, TileChance, TileOdds};

/// The answers to one question over a grid of rules.
#[derive(Debug, Serialize, Deserialize)]
pub struct SurveyReport {
    /// One for each combination of rules.
    pub rows: Vec<RowReport>,
    /// Whether every row has had its turn.
    pub finished: bool,
    /// The command line that repeats the survey.
    pub command: String,
    /// Every build that worked on a row.
    #[serde(default)]
    pub built_from: Vec<Build>,
}

impl SurveyReport {
    pub(crate) const FORMAT: &str = "solve2048-survey";

    /// How many rows have this status.
    pub fn count(&self, status: RowStatus) -> usize {
        self.rows.iter().filter(|row| row.status == status).count()
    }

    /// As `result.json` and `--json` have it.
    pub fn to_json(&self) -> Value {
        crate::json::write(Self::FORMAT, self)
    }
}

keywords! {
    /// What a row asks.
    pub enum Subject {
        /// The largest tile that is always reached.
        GuaranteedTile = "guaranteed-tile",
        /// The probability of the target.
        Odds = "odds",
        /// The expected score.
        Score = "score",
    }
}

keywords! {
    /// How a row has fared.
    pub enum RowStatus {
        /// It is settled.
        Answered = "answered",
        /// It was stopped, or has not had its turn.
        Unknown = "unknown",
        /// Its rules make no game that can be asked about.
        Refused = "refused",
    }
}

/// One row of a survey. Of the answers, it has the one that its question asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowReport {
    /// What the row asks.
    pub question: Subject,
    /// For odds from a grown region: the most boards in a layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grow: Option<u64>,
    /// Whether it has an answer.
    pub status: RowStatus,
    /// The largest tile that is always reached.
    pub guaranteed_tile: Option<Tile>,
    /// Of the target, under best play.
    pub probability: Option<f64>,
    /// One minus that, with all its digits even when it is tiny.
    pub probability_of_losing: Option<f64>,
    /// Under best play.
    pub expected_score: Option<f64>,
    /// For the odds of every tile: those that are finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiles: Option<Vec<TileOdds>>,
    /// How games end, if that was asked for and is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_tiles: Option<Vec<TileChance>>,
    /// Bounds on the answer, whichever of the above it is. They are equal once it is known.
    pub at_least: Option<Number>,
    /// See `at_least`.
    pub at_most: Option<Number>,
    /// Wall time.
    pub seconds: Option<f64>,
    /// The command line that asks this row alone.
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
    /// Each build that worked on the row.
    #[serde(skip)]
    pub built_from: Vec<Build>,
}
