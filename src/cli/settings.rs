//! The config file with the flags laid over it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgMatches, Command};

use super::{config, flags};
use rules::setting::Settings as _;
use rules::{Setup, text};
use runtime::error::{Error, Result};
use runtime::exchange::Exchange;

/// A flag from one of these pairs replaces both of its keys in the file.
const RIVALS: [[&str; 2]; 3] =
    [["spawn", "spawn-sequence"], ["target", "largest"], ["certificate", "no-certificate"]];

#[derive(Clone, Default)]
pub struct Settings {
    /// As typed, by config key or by the name of a positional argument.
    values: BTreeMap<String, OsString>,
    /// The other ranks, under `mpirun`.
    pub exchange: Option<Arc<dyn Exchange>>,
}

impl Settings {
    pub fn new(command: &Command, matches: &ArgMatches) -> Result<Self> {
        if let Some((name, matches)) = matches.subcommand() {
            let mut settings = Self::new(command.find_subcommand(name).expect("it was matched"), matches)?;
            settings.set(flags::SUBCOMMAND, name);
            return Ok(settings);
        }
        let words = |key: &str| Some(Vec::from_iter(matches.get_many::<OsString>(key)?.cloned()));
        let typed = |key: &str| Some((key.to_string(), words(key)?.join(" ".as_ref())));
        let typed = Self {
            values: command.get_arguments().filter_map(|arg| typed(arg.get_id().as_str())).collect(),
            exchange: None,
        };
        let Some(path) = typed.path(flags::CONFIG) else {
            return Ok(typed);
        };

        let mut settings = Self::default();
        config::read(&path, &flags::keys(command))?
            .into_iter()
            .for_each(|(key, value)| settings.set(key, value));
        Ok(settings.overridden_by(&typed))
    }

    /// From keys and values that a program gives. Later ones override earlier ones.
    pub fn for_command(name: &str, given: &[(String, String)]) -> Result<Self> {
        let (command, _) = super::commands::named(name);
        let keys = flags::keys(&command);
        given.iter().try_fold(Self::default(), |settings, (key, value)| {
            let key =
                keys[text::choose(key, &keys).map_err(|why| Error::Usage(format!("unknown key: {why}")))?];
            Ok(settings.overridden_by(&Self { values: [(key.into(), value.into())].into(), exchange: None }))
        })
    }

    pub fn overridden_by(mut self, flags: &Self) -> Self {
        for rivals in RIVALS.iter().filter(|rivals| rivals.iter().any(|&key| flags.values.contains_key(key)))
        {
            self.values.retain(|key, _| !rivals.contains(&key.as_str()));
        }
        self.values.extend(flags.values.clone());
        self.exchange.clone_from(&flags.exchange);
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<OsString>) {
        self.values.insert(key.into(), value.into());
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.values.get(key).map(PathBuf::from)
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
        let parsed = self.values.get(key).map(|value| parse(value.to_string_lossy().trim()));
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
            Some(path) => crate::input::read_file(Path::new(path)),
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
        let mut setup = Setup::default();
        for rules::setting::Setting { key, .. } in Setup::declared() {
            let text = if key == "from" { self.position(key) } else { self.get(key, text::unchecked) }?;
            setup.store(key, text.as_deref()).map_err(Error::usage)?;
        }
        Ok(setup)
    }
}
