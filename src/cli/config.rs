//! Reads a TOML file into the text that the same flags would carry.

use std::collections::BTreeMap;
use std::path::Path;

use toml::Value;

use rules::text::{self, join};
use runtime::error::{Error, Result};

/// Keys of `verdict` at values that say nothing, so that its configs serve the other commands too.
const IDLE: [(&str, &str); 2] = [("player", "best"), ("method", "auto")];

pub fn read<'a>(path: &Path, keys: &[&'a str]) -> Result<BTreeMap<&'a str, String>> {
    values(path, keys)?.into_iter().map(|(key, value)| Ok((key, text_of(path, key, &value)?))).collect()
}

/// The file's values under the proper spelling of their keys.
pub fn values<'a>(path: &Path, keys: &[&'a str]) -> Result<BTreeMap<&'a str, Value>> {
    let unreadable = |why| {
        Error::Usage(format!(
            "{why}. An argument with no flag is a config file: for a board use --board, and for a run folder `resume`"
        ))
    };
    let table: toml::Table = crate::input::read_file(path).map_err(unreadable)?.parse().map_err(|cause| {
        fault(path, format!("{cause}Write each setting as key = \"value\", such as board = \"4x4\""))
    })?;
    let mut values = BTreeMap::new();
    for (typed, value) in table {
        let is_idle = |&(key, idle): &(&str, &str)| {
            typed.eq_ignore_ascii_case(key) && as_flag(&value).eq_ignore_ascii_case(idle)
        };
        let key = match text::choose(&typed, keys) {
            Ok(index) => keys[index],
            Err(_) if IDLE.iter().any(is_idle) => continue,
            Err(why) => return Err(fault(path, format!("unknown key: {why}"))),
        };
        if values.insert(key, value).is_some() {
            return Err(fault(path, format!("the key {key} is given twice")));
        }
    }
    Ok(values)
}

/// One value of the config at `path`, as its flag would carry it.
pub fn text_of(path: &Path, key: &str, value: &Value) -> Result<String> {
    match (key, value) {
        ("from", Value::Array(_)) => {
            serde_json::to_string(value).map_err(|cause| fault(path, format!("from: {cause}")))
        }
        // A file that the config names lies beside it.
        ("from", Value::String(text)) if text.starts_with('@') => {
            Ok(format!("@{}", path.with_file_name("").join(&text[1..]).display()))
        }
        ("from", Value::Integer(_)) => Err(fault(path, "from: put the position in quotes".into())),
        _ => Ok(as_flag(value)),
    }
}

fn fault(path: &Path, why: String) -> Error {
    Error::Usage(format!("{}: {why}", path.display()))
}

fn as_flag(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => number.to_string(),
        Value::Array(items) => join(items.iter().map(as_flag), ","),
        Value::Table(weights) => {
            join(weights.iter().map(|(tile, weight)| format!("{tile}:{}", as_flag(weight))), ",")
        }
        other => other.to_string(),
    }
}
