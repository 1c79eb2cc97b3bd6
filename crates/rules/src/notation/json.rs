//! Reads JSON: a list of rows, a flat list, or the web game's saved `gameState`.

use serde_json::Value;

use super::{Layout, Row};
use crate::text;

/// `None` if the text is neither a JSON list nor holds an object.
pub fn layout(typed: &str) -> Option<Result<Layout, String>> {
    if let Ok(items) = serde_json::from_str::<Vec<Value>>(typed) {
        return Some(Ok(
            nested(&items).map_or_else(|| Layout::Flat(items.iter().map(face).collect()), Layout::Rows)
        ));
    }
    // A browser's console shows the saved game in quotes, and may put its name before it.
    let from_brace = &typed[typed.find('{')?..];
    from_brace[1..].trim_start().starts_with(['"', '\\', '}']).then(|| saved_game(from_brace))
}

fn saved_game(from_brace: &str) -> Result<Layout, String> {
    // Inside quotes, the object's own quotes are escaped or doubled.
    let object = from_brace[..from_brace.rfind('}').map_or(from_brace.len(), |end| end + 1)].to_string();
    let object = match object[1..].trim_start() {
        keys if keys.starts_with('\\') => object.replace("\\\"", "\""),
        keys if keys.starts_with("\"\"") => object.replace("\"\"", "\""),
        _ => object,
    };
    let json: Value = serde_json::from_str(&object).map_err(|cause| format!("not valid JSON: {cause}"))?;
    let columns = json["grid"]["cells"]
        .as_array()
        .and_then(|columns| nested(columns))
        .ok_or("a saved game needs `grid.cells`, a list of columns")?;
    let height = columns.first().map_or(0, Vec::len);
    if columns.iter().any(|column| column.len() != height) {
        return Err("the columns of `grid.cells` differ in length".into());
    }
    let row = |y: usize| columns.iter().map(|column| column[y].clone()).collect();
    Ok(Layout::Rows((0..height).map(row).collect()))
}

fn nested(lists: &[Value]) -> Option<Vec<Row>> {
    lists.iter().map(|list| Some(list.as_array()?.iter().map(face).collect())).collect()
}

fn face(cell: &Value) -> String {
    match cell.get("value").unwrap_or(cell) {
        Value::String(face) => text::join(text::items(face), " "),
        other => other.to_string(),
    }
}
