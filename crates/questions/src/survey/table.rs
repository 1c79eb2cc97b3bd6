//! A survey's answers, as `survey.csv` holds them.

use results::RowReport;
use rules::setting::Settings;
use serde_json::{Value, json};

use super::grid::Axes;

pub fn to_csv(rows: &[RowReport]) -> Vec<u8> {
    let rows = Vec::from_iter(rows.iter().map(flattened));
    // The rules come first, in the order of their declaration. A field that no row has gets no column.
    let mut keys = Vec::from_iter(Axes::declared().into_iter().map(|setting| setting.key));
    keys.retain(|key| rows.iter().any(|row| row.get(key).is_some()));
    for key in rows.iter().filter_map(Value::as_object).flat_map(|row| row.keys()) {
        if key != "rules" && !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&keys).expect("memory can be written to");
    for row in &rows {
        writer.write_record(keys.iter().map(|&key| cell(&row[key]))).expect("memory can be written to");
    }
    writer.into_inner().expect("memory can be written to")
}

/// A row with each of its rules as a field of its own.
fn flattened(row: &RowReport) -> Value {
    let mut flat = json!(row);
    for (key, value) in json!(row.rules).as_object().into_iter().flatten() {
        flat[key] = value.clone();
    }
    flat
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would take these for the start of a formula.
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
