//! The schema of every `result.json`, for writing and for reading. `docs/formats.md` describes the fields.
//!
//! A field that a stored result may lack needs a default. One that is marked `skip` is known only to the run
//! that makes the report.

#![deny(missing_docs)]

mod best_case;
mod json;
mod line;
mod odds;
mod report;
mod saved;
mod survey;
mod sweep;
mod verdict;

pub use best_case::BestCaseAnswer;
pub use line::Line;
pub use odds::{CountAnswer, LayerCount, Listing, Odds, OddsAnswer, TileChance, TileOdds};
pub use report::{Answer, AskedRules, Build, Report, Start};
pub use saved::Saved;
pub use survey::{RowReport, RowStatus, Subject, SurveyReport};
pub use sweep::{LayerRecord, PastHorizon, SweptGame};
pub use verdict::{AttemptReport, CertificateReport, Decision, Method, Verdict, VerdictAnswer};
