//! The config file with the flags laid over it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use super::{config, flags};
use crate::error::{Error, Result};
use crate::rules::{Setup, Tile, text};

/// A flag from one of these pairs replaces both of its keys in the file.
const RIVALS: [[&str; 2]; 3] =
    [["spawn", "spawn-sequence"], ["target", "largest"], ["certificate", "no-certificate"]];

/// Values as typed, by config key or by the name of a positional argument.
#[derive(Clone, Default)]
pub struct Settings(BTreeMap<String, OsString>);

impl Settings {
    pub fn new(command: &Command, matches: &ArgMatches) -> Result<Self> {
        let words = |key: &str| Some(Vec::from_iter(matches.get_many::<OsString>(key)?.cloned()));
        let typed = |key: &str| Some((key.to_string(), words(key)?.join(" ".as_ref())));
        let typed = Self(command.get_arguments().filter_map(|arg| typed(arg.get_id().as_str())).collect());
        let Some(path) = typed.path(flags::CONFIG) else {
            return Ok(typed);
        };
        let keys: Vec<&str> = command.get_arguments().filter_map(clap::Arg::get_long).collect();
        let mut settings = Self::default();
        config::read(&path, &keys)?.into_iter().for_each(|(key, value)| settings.set(key, value));
        Ok(settings.overridden_by(&typed))
    }

    pub fn overridden_by(mut self, flags: &Self) -> Self {
        for rivals in RIVALS.iter().filter(|rivals| rivals.iter().any(|&key| flags.0.contains_key(key))) {
            self.0.retain(|key, _| !rivals.contains(&key.as_str()));
        }
        self.0.extend(flags.0.clone());
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<OsString>) {
        self.0.insert(key.into(), value.into());
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.0.get(key).map(PathBuf::from)
    }

    /// A positional argument that the command requires.
    pub fn required_path(&self, name: &str) -> PathBuf {
        self.path(name).expect("the argument is required")
    }

    /// The run folder, given the question's own name for it.
    pub fn out(&self, name: &str) -> PathBuf {
        self.path("out").unwrap_or_else(|| Path::new("results").join(name))
    }

    /// Errors name the key.
    pub fn get<T>(
        &self,
        key: &str,
        parse: impl FnOnce(&str) -> std::result::Result<T, String>,
    ) -> Result<Option<T>> {
        let parsed = self.0.get(key).map(|value| parse(value.to_string_lossy().trim()));
        parsed.transpose().map_err(|why| Error::Usage(format!("{key}: {why}")))
    }

    pub fn is_on(&self, key: &str) -> Result<bool> {
        Ok(self.switch(key)? == Some(true))
    }

    pub fn switch(&self, key: &str) -> Result<Option<bool>> {
        self.get(key, |typed| Ok(text::choose(typed, &["false", "true"])? == 1))
    }

    pub fn number(&self, key: &str) -> Result<Option<u64>> {
        self.get(key, |typed| {
            typed.parse().map_err(|_| format!("`{typed}` is not a whole number of 0 or more"))
        })
    }

    /// The text of a position, read from its file if it is given as `@FILE`.
    pub fn position(&self, key: &str) -> Result<Option<String>> {
        self.get(key, |typed| match typed.strip_prefix('@') {
            Some(path) => text::read_file(Path::new(path)),
            None if typed.contains(char::is_alphabetic)
                && typed.contains('.')
                && Path::new(typed).is_file() =>
            {
                Err(format!("to read the position from a file, write @{typed}"))
            }
            None => Ok(typed.into()),
        })
    }

    pub fn setup(&self) -> Result<Setup> {
        let text = |key| self.get(key, |typed| Ok(typed.to_string()));
        Ok(Setup {
            board: text("board")?,
            target: self.get("target", str::parse::<Tile>)?.map(Tile::value),
            spawn: text("spawn")?,
            spawn_sequence: text("spawn-sequence")?,
            spawn_cells: text("spawn-cells")?,
            start_tiles: self.number("start-tiles")?,
            loss: text("loss")?,
            from: self.position("from")?,
            player: text("player")?,
        })
    }
}
