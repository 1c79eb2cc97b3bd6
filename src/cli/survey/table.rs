//! A survey's rows as JSON, CSV and text.

use serde_json::{Map, Value, json};

use super::grid::{Kind, Row};
use crate::cli::odds_text::number;
use crate::cli::output::plain;
use rules::text::join;

type Cells = Map<String, Value>;

const ANSWERS: [&str; 4] = ["guaranteed_tile", "probability", "probability_of_losing", "expected_score"];

/// `result` is that of the row's run, or null.
pub fn cells(row: &Row, result: &Value) -> Cells {
    let answer = ANSWERS.iter().map(|&field| &result[field]).find(|answer| !answer.is_null());
    let (status, bounds) = match (&row.asked, answer, row.kind) {
        (Err(_), ..) => ("refused", [Value::Null, Value::Null]),
        (_, Some(answer), _) => ("answered", [answer.clone(), answer.clone()]),
        (_, None, Kind::Tile) => ("unknown", [result["at_least"].clone(), result["at_most"].clone()]),
        (_, None, Kind::Odds) => ("unknown", [json!(0), json!(1)]),
        (_, None, Kind::Score) => ("unknown", [json!(0), Value::Null]),
    };
    let mut cells = Cells::from_iter([("question".into(), json!(row.kind))]);
    cells.extend(json!(row.setup).as_object().cloned().unwrap_or_default());
    cells.insert("status".into(), status.into());
    cells.extend(ANSWERS.map(|field| (field.into(), result[field].clone())));
    cells.extend(["at_least", "at_most"].map(String::from).into_iter().zip(bounds));
    cells.insert("seconds".into(), result["seconds"].clone());
    cells.insert("command".into(), json!(row.asked.as_ref().ok().map(|asked| asked.spelling().command())));
    cells.insert(
        "reason".into(),
        json!(row.asked.as_ref().err().map(String::as_str).or(result["stopped"].as_str())),
    );
    cells.insert("rules".into(), json!(row.setup));
    cells
}

pub fn csv(rows: &[Cells]) -> Vec<u8> {
    let keys = Vec::from_iter(rows.iter().take(1).flat_map(Cells::keys).filter(|&key| key != "rules"));
    // A spreadsheet would take these for the start of a formula.
    let as_text = |text: String| {
        if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let body = rows.iter().map(|row| keys.iter().map(|&key| as_text(plain(&row[key]))).collect());
    for record in [keys.iter().map(|key| key.to_string()).collect::<Vec<_>>()].into_iter().chain(body) {
        writer.write_record(record).expect("the rows have the same keys");
    }
    writer.into_inner().expect("memory can be written to")
}

/// The board, the rules that vary, and the answer.
pub fn text(rows: &[Cells], varied: &[&str]) -> String {
    let is_shown = |key: &&String| *key == "board" || varied.contains(&key.as_str());
    let keys = Vec::from_iter(rows.iter().take(1).flat_map(Cells::keys).filter(is_shown).map(String::as_str));
    let title = match &rows[0] {
        _ if varied.contains(&"question") => "answer".into(),
        row if row["question"] == "odds" && !varied.contains(&"target") => {
            format!("odds of {}", row["target"])
        }
        row => plain(&row["question"]),
    };
    let mut lines = vec![keys.iter().map(|key| key.to_string()).chain([title]).collect::<Vec<_>>()];
    lines.extend(
        rows.iter().map(|row| keys.iter().map(|&key| plain(&row[key])).chain([answer(row)]).collect()),
    );
    let widths =
        Vec::from_iter((0..=keys.len()).map(|at| lines.iter().map(|line| line[at].len()).max().unwrap_or(0)));
    let padded = |line: &Vec<String>| {
        join(line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")), "  ")
    };
    join(lines.iter().map(|line| padded(line).trim_end().to_string()), "\n")
}

fn answer(row: &Cells) -> String {
    match row["status"].as_str() {
        Some("answered") => row["at_least"].as_f64().map_or(String::new(), number),
        Some("refused") => format!("refused: {}", plain(&row["reason"])),
        _ if row["at_most"].is_null() => "unknown".into(),
        _ => format!("unknown: {} to {}", row["at_least"], row["at_most"]),
    }
}
