//! A config is a TOML file whose keys are the names of flags. Each value is turned into the text that its
//! flag would carry, so that both are read by the same code.

use std::path::{Path, PathBuf};

use rules::setting::{Form, Setting};
use rules::text::{choose, join};
use runtime::error::{Error, Result};
use toml::Value;

use super::text::read_file;

pub struct Config {
    path: PathBuf,
    entries: Vec<Entry>,
}

struct Entry {
    /// In its proper spelling.
    key: String,
    /// `None` for a key that only the caller knows, such as `json`.
    setting: Option<Setting>,
    value: Value,
}

impl Config {
    /// `keys` are those that the file may set, and `settings` describe the ones of every command.
    ///
    /// A key of another command is passed over if it has its default, which says nothing. That lets one
    /// file serve several commands.
    pub fn read(path: &Path, keys: &[&str], settings: &[Setting]) -> Result<Self> {
        let mut config = Self { path: path.into(), entries: Vec::new() };
        let text = read_file(path).map_err(|why| {
            Error::Usage(format!(
                "{why}. An argument with no flag is a config file: for a board use --board, and for a run folder `resume`"
            ))
        })?;
        // Text that is copied from a web page has no-break spaces, which look like any other.
        let table: toml::Table = text.replace('\u{a0}', " ").parse().map_err(|cause| {
            config.fault(format!("{cause}Write each setting as key = \"value\", such as board = \"4x4\""))
        })?;
        for (typed, value) in table {
            let is_named = |setting: &Setting| choose(&typed, &[setting.key]).is_ok();
            let is_idle = |setting: &Setting| {
                is_named(setting)
                    && setting.default.is_some_and(|default| as_flag(&value).eq_ignore_ascii_case(default))
            };
            let key = match choose(&typed, keys) {
                Ok(index) => keys[index],
                Err(_) if settings.iter().any(is_idle) => continue,
                Err(_) if settings.iter().any(is_named) => {
                    return Err(
                        config.fault(format!("unknown key: `{typed}` is for another command than this one"))
                    );
                }
                Err(why) => return Err(config.fault(format!("unknown key: {why}"))),
            };
            if config.entries.iter().any(|entry| entry.key == key) {
                return Err(config.fault(format!("the key {key} is given twice")));
            }
            let setting = settings.iter().copied().find(|setting| setting.key == key);
            config.entries.push(Entry { key: key.into(), setting, value });
        }
        Ok(config)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Drops what a flag replaces: its own key, and that of its rival.
    pub fn override_by(&mut self, flag: &Setting) {
        self.entries
            .retain(|entry| entry.setting.is_none_or(|own| own.key != flag.key && !own.is_rival_of(flag)));
    }

    /// Moves these keys into a config of their own.
    pub fn split_off(&mut self, keys: &[&str]) -> Self {
        let entries = self.entries.extract_if(.., |entry| keys.contains(&entry.key.as_str())).collect();
        Self { path: self.path.clone(), entries }
    }

    /// Each key with its value.
    pub fn texts(&self) -> Result<Vec<(&str, String)>> {
        self.entries.iter().map(|entry| Ok((entry.key.as_str(), self.text(entry, &entry.value)?))).collect()
    }

    /// The values of a key that may be a list to choose from, as in a survey. None if the key is not set.
    pub(crate) fn alternatives(&self, setting: &Setting) -> Result<Vec<String>> {
        let Some(entry) = self.entries.iter().find(|entry| entry.key == setting.key) else {
            return Ok(Vec::new());
        };
        let is_numbers =
            |value: &Value| value.as_array().is_some_and(|items| items.iter().all(Value::is_integer));
        let values = match (&entry.value, setting.form) {
            (Value::Array(items), _) if items.is_empty() => {
                return Err(self.fault(format!("{}: the list is empty", entry.key)));
            }
            (value, Form::Numbers | Form::Position) if is_numbers(value) => std::slice::from_ref(value),
            (value @ Value::Array(rows), Form::Position) if rows.iter().all(is_numbers) => {
                std::slice::from_ref(value)
            }
            (Value::Array(items), _) => items,
            (value, _) => std::slice::from_ref(value),
        };
        values.iter().map(|value| self.text(entry, value)).collect()
    }

    pub fn fault(&self, why: impl std::fmt::Display) -> Error {
        Error::Usage(format!("{}: {why}", self.path.display()))
    }

    fn text(&self, Entry { key, setting, .. }: &Entry, value: &Value) -> Result<String> {
        match value {
            _ if setting.is_none_or(|setting| setting.form != Form::Position) => Ok(as_flag(value)),
            Value::Array(_) => {
                serde_json::to_string(value).map_err(|cause| self.fault(format!("{key}: {cause}")))
            }
            // A file that the config names lies beside it.
            Value::String(text) if text.starts_with('@') => {
                Ok(format!("@{}", self.path.with_file_name("").join(&text[1..]).display()))
            }
            // As a number, a code would lose its leading zeros.
            Value::Integer(_) => Err(self.fault(format!("{key}: put the position in quotes"))),
            _ => Ok(as_flag(value)),
        }
    }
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
