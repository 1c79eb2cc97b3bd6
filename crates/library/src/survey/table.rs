//! A survey's answers, as `result.json` and `survey.csv` hold them.

use rules::setting::Settings;
use serde::Serialize;
use serde_json::{Value, json};

use super::grid::Axes;
use super::row::{RowReport, RowStatus};
use crate::storage::Build;

#[derive(Serialize)]
pub struct Table {
    format: &'static str,
    version: u32,
    pub rows: Vec<RowReport>,
    /// Whether every row has had its turn.
    pub finished: bool,
    pub command: String,
}

impl Table {
    pub(super) fn new(rows: Vec<RowReport>, finished: bool, command: String) -> Self {
        Self { format: "solve2048-survey", version: 1, rows, finished, command }
    }

    pub fn count(&self, status: RowStatus) -> usize {
        self.rows.iter().filter(|row| row.status == status).count()
    }

    /// Every build that worked on a row.
    pub fn built_from(&self) -> Vec<Build> {
        let mut builds = Vec::new();
        self.rows.iter().flat_map(|row| &row.built_from).for_each(|build| build.clone().join(&mut builds));
        builds
    }

    pub fn to_json(&self) -> Value {
        let mut json = json!(self);
        json["built_from"] = json!(self.built_from());
        json
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let rows = Vec::from_iter(self.rows.iter().map(flattened));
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
