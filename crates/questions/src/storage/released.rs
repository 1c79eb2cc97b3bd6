//! Readers for the checkpoints of earlier releases, which stored everything by position, in bincode.
//!
//! The types here are copies of those that wrote them, and must never change. Each reader decodes into them
//! and then writes them out by their field names, which gives the present form of a checkpoint.

use std::collections::BTreeMap;

use results::{Build, RowStatus, Saved};
use rules::Move;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::{Folder, Magic, RESULT};

use super::stored::{EngineRecord, Stored, decode_all, decode_first};

pub const ODDS_MAGIC: &Magic = b"S2048ODD";
pub const LIMITS_MAGIC: &Magic = b"S2048LIM";

/// Every type below is decoded from bincode, and encoded as JSON.
macro_rules! frozen {
    ($($item:item)+) => { $(#[derive(Serialize, Deserialize)] $item)+ };
}

type Text = Option<String>;
type Part = (u64, [u8; 32]);
type Counts = BTreeMap<u32, u64>;
/// The sweep's records, the afterstates that it has decided, and the parts of each layer.
type SweepSnapshot = (Vec<Layer>, u64, Vec<(u64, Vec<(u64, Part)>)>);

frozen! {
    #[serde(rename_all = "kebab-case")]
    struct Setup {
        board: Text, target: Option<u64>, spawn: Text, spawn_sequence: Text, spawn_cells: Text,
        start_tiles: Option<u64>, loss: Text, from: Text, player: Text,
    }

    #[serde(rename_all = "kebab-case")]
    struct VerdictOptions { method: Method, threshold: Option<u64>, horizon: Option<u64>, min_mass: Option<u64> }
    #[serde(rename_all = "kebab-case")]
    enum Method { Auto, Search, Sweep, Coarse }
    #[serde(rename_all = "kebab-case")]
    enum Verdict { Always, NotAlways, Unknown }
    #[serde(rename_all = "kebab-case")]
    enum PastHorizon { Safe, Lost }
    enum Certificates { FromSearch, Every, None }

    struct Attempt { target: u64, engine: Engine }
    enum Engine { Search { budget: Option<u64> }, Sweep(Pass) }
    struct Pass { threshold: Option<u64>, horizon: Option<(u64, PastHorizon)>, min_mass: u64, floor: u64 }
    struct InHand { attempt: Attempt, seconds: f64, planned: Option<u64> }
    enum Snapshot { Search((Vec<Part>, u64, bool)), Sweep(SweepSnapshot) }
    struct Ended { attempt: Attempt, seconds: f64, outcome: Outcome }
    struct Outcome { verdict: Verdict, afterstates: u64, finding: Option<Finding>, layers: Vec<Layer>, line: Option<Line> }
    enum Finding { StartSafe, StartUnsafe, EmptyLayer(u64), StoppedShort }
    struct Layer {
        sum: u64, boards: u64, safe: u64, safe_by_large_tiles: Counts, boards_by_large_tiles: Counts,
        digest: String, audited: u64,
    }
    struct Line { forced: bool, start: String, turns: Vec<Turn> }
    struct Turn { r#move: Move, board: String }
    struct Proof {
        target: u64, is_always: bool, choices: u64, bytes: u64, start: Text, strategy_bytes: u64, sections: Extent,
    }
    struct Extent { offset: u64, length: u64, checksum: u64 }

    enum OddsGoal { Probability, Bounds { beam: u64 }, Score, Count { max_sum: Option<u64> } }

    struct Standing { found: Option<u64>, has_witness: bool, is_exact: bool, beams: u32, too_little: u64 }
}

fn stored(kind: &str, rules: Value, options: Value, history: Value, engine: Option<EngineRecord>) -> Stored {
    let note = Some("an earlier release, which did not record its build".into());
    let built_from = vec![Build { version: None, commit: None, note }];
    Stored { kind: kind.into(), rules, options, built_from, history, engine }
}

pub fn verdict(payload: &[u8], version: u32) -> Result<Stored, String> {
    type First = (Setup, VerdictOptions, Vec<Ended>, Option<(InHand, Option<Snapshot>)>, bool);
    let (first, (certificates, proofs)): (First, (Certificates, Vec<Proof>)) = match version {
        1 => (decode_all(payload)?, (Certificates::FromSearch, Vec::new())),
        _ => decode_all(payload)?,
    };
    let (setup, options, ended, in_hand, is_finished) = first;
    let (in_hand, snapshot) = in_hand.unzip();
    let record = snapshot.flatten().map(|snapshot| match snapshot {
        Snapshot::Search(search) => EngineRecord::new("search-1", &search),
        Snapshot::Sweep(sweep) => EngineRecord::new("sweep-1", &sweep),
    });
    let mut options = json!(options);
    options["largest"] = setup.target.is_none().into();
    let history = json!({
        "ended": ended, "in_hand": in_hand, "is_finished": is_finished, "certificates": certificates, "proofs": proofs,
    });
    Ok(stored("verdict", json!(setup), options, history, record))
}

pub fn odds(payload: &[u8]) -> Result<Stored, String> {
    let ((setup, goal, seconds), snapshot): ((Setup, OddsGoal, f64), _) = decode_first(payload)?;
    let (kind, options) = match goal {
        OddsGoal::Probability => ("odds", json!({})),
        OddsGoal::Bounds { beam } => ("odds", json!({ "beam": beam })),
        OddsGoal::Score => ("odds", json!({ "objective": "score" })),
        OddsGoal::Count { max_sum } => ("count", json!({ "max-sum": max_sum })),
    };
    let record = EngineRecord { format: "expectimax-1".into(), bytes: snapshot.to_vec() };
    Ok(stored(kind, json!(setup), options, json!({ "seconds": seconds }), Some(record)))
}

pub fn limits(payload: &[u8]) -> Result<Stored, String> {
    let (setup, seconds, goals, effort): (Setup, f64, [Standing; 2], u64) = decode_all(payload)?;
    let history = json!({ "seconds": seconds, "goals": goals, "effort": effort });
    Ok(stored("limits", json!(setup), Value::Null, history, None))
}

/// A survey of an earlier release has no checkpoint, so its rows are taken from its result.
pub fn survey(folder: &Folder) -> Option<Stored> {
    let text = std::fs::read_to_string(folder.path().join(RESULT)).ok()?;
    let Ok(Saved::Survey(table)) = Saved::parse(&text) else { return None };
    let answered = table.rows.iter().filter(|row| row.status == RowStatus::Answered).map(|row| &row.command);
    let history = json!({ "is_finished": table.finished, "answered": Vec::from_iter(answered) });
    let rows = Vec::from_iter(table.rows.iter().map(|row| (&row.question, &row.rules)));
    let options = json!({ "command": table.command });
    Some(stored("survey", json!(rows), options, history, None))
}
