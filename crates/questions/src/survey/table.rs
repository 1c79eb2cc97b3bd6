//! A survey's answers, as `survey.csv` holds them.

use results::{Odds, RowReport, TileChance, TileOdds};
use rules::setting::Settings;
use serde_json::{Value, json};

use super::grid::Axes;

pub fn to_csv(rows: &[RowReport]) -> Vec<u8> {
    let rows = Vec::from_iter(rows.iter().map(flattened));
    // The rules come first, in the order of their declaration. A field that no row has gets no column.
    let mut keys = Vec::from_iter(Axes::declared().into_iter().map(|setting| setting.key));
    keys.retain(|key| rows.iter().any(|row| row.get(key).is_some()));
    for key in rows.iter().filter_map(Value::as_object).flat_map(|row| row.keys()) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    // The columns for tiles come last, each kind in the order of its tiles.
    keys.sort_by_key(|key| {
        key.rsplit_once('_').and_then(|(kind, tile)| Some((kind, tile.parse::<u64>().ok()?)))
    });

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&keys).expect("memory can be written to");
    for row in &rows {
        writer.write_record(keys.iter().map(|&key| cell(&row[key]))).expect("memory can be written to");
    }
    writer.into_inner().expect("memory can be written to")
}

/// A row with each of its rules, and each tile of its lists, as a field of its own.
fn flattened(row: &RowReport) -> Value {
    let mut flat = json!(row);
    let fields = flat.as_object_mut().expect("a row is a struct");
    fields.retain(|key, _| !["rules", "tiles", "largest_tiles"].contains(&key.as_str()));
    fields.extend(json!(row.rules).as_object().cloned().into_iter().flatten());
    for TileOdds { tile, odds } in row.tiles.iter().flatten() {
        fields.extend(match odds {
            Odds::Exact { probability, .. } => Some((format!("probability_{tile}"), json!(probability))),
            Odds::LowerBound { probability_at_least: least, .. } => {
                Some((format!("at_least_{tile}"), json!(least)))
            }
            _ => None,
        });
    }
    for TileChance { tile, probability } in row.largest_tiles.iter().flatten() {
        fields.insert(format!("ends_with_{tile}"), json!(probability));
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
