//! Reads a `result.json`, whatever its kind.

use rules::setting::Topic;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::VERSION;
use crate::{Answer, BestCaseAnswer, CountAnswer, OddsAnswer, Report, SurveyReport, VerdictAnswer};

const DAMAGED: &str = "it has been altered or damaged";

/// A `result.json` of any kind.
#[derive(Debug)]
pub enum Saved {
    /// Of `verdict`.
    Verdict(Report<VerdictAnswer>),
    /// Of `odds`.
    Odds(Report<OddsAnswer>),
    /// Of `count`.
    Count(Report<CountAnswer>),
    /// Of `limits`.
    BestCase(Report<BestCaseAnswer>),
    /// Of `survey`.
    Survey(SurveyReport),
}

impl Saved {
    /// Reads the text of a `result.json`. Fails with the reason, as a clause about "it".
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::from_json(
            &serde_json::from_str(text).map_err(|cause| format!("it is not whole JSON: {cause}"))?,
        )
    }

    /// [`Self::parse`] for JSON that has been read.
    pub fn from_json(json: &Value) -> Result<Self, String> {
        match json["format"].as_str() {
            Some(VerdictAnswer::FORMAT) => read_report(json, Topic::Verdict).map(Self::Verdict),
            Some(OddsAnswer::FORMAT) => read_report(json, Topic::Odds).map(Self::Odds),
            Some(CountAnswer::FORMAT) => read_report(json, Topic::Count).map(Self::Count),
            Some(BestCaseAnswer::FORMAT) => read_report(json, Topic::BestCase).map(Self::BestCase),
            Some(SurveyReport::FORMAT) => read(json).map(Self::Survey),
            _ => Err("it is not a result in a format that this solve2048 reads".into()),
        }
    }
}

/// Refuses a rule that its kind of question does not take, such as a formation in a verdict.
fn read_report<A: DeserializeOwned>(json: &Value, topic: Topic) -> Result<Report<A>, String> {
    let report: Report<A> = read(json)?;
    report.rules.setup().validate_for(topic).map_err(|why| format!("{DAMAGED}: {why}"))?;
    Ok(report)
}

fn read<T: DeserializeOwned>(json: &Value) -> Result<T, String> {
    if json["version"] != VERSION {
        return Err(format!("it has format version {}, which this solve2048 does not read", json["version"]));
    }
    T::deserialize(json).map_err(|cause| format!("{DAMAGED}: {cause}"))
}
