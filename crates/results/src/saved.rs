//! The way between a report and its JSON.

use rules::Tile;
use rules::setting::Topic;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use crate::{Answer, BestCaseAnswer, CountAnswer, OddsAnswer, Report, SurveyReport, VerdictAnswer};

const VERSION: u32 = 1;
const DAMAGED: &str = "it has been altered or damaged";

/// A `result.json` of any kind.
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

/// Lists that can run to thousands of lines come last, so that the file opens on what matters most.
pub(crate) fn write(format: &str, report: &impl Serialize) -> Value {
    let Value::Object(fields) = json!(report) else { unreachable!("a report is a struct") };
    let is_long = |(key, _): &(String, Value)| matches!(key.as_str(), "attempts" | "layers" | "line");
    let (long, short): (Map<_, _>, Map<_, _>) = fields.into_iter().partition(is_long);
    let heading = [("format".into(), format.into()), ("version".into(), VERSION.into())];
    Value::Object(heading.into_iter().chain(short).chain(long).collect())
}

/// Reads a tile that may be above [`Tile::MAX`], as a bound on what a board can hold may be.
pub(crate) fn any_tile<'de, D: Deserializer<'de>, T: From<Tile>>(from: D) -> Result<T, D::Error> {
    let value = u64::deserialize(from)?;
    let tile = (1..Tile::OUT_OF_REACH.exponent()).map(Tile::from_exponent).find(|tile| tile.value() == value);
    tile.map(T::from).ok_or_else(|| D::Error::custom(format!("{value} is no tile")))
}
