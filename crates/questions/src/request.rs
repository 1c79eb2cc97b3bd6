//! Everything that can be said about a run, by config key: the way in for flags, configs and other languages.

use rules::Setup;
use rules::setting::{Invalid, Setting, Settings};
use runtime::error::{Error, Result};

use crate::askable::Askable;
use crate::input;
use crate::limits::Limits;

/// The unchecked settings of a run. Of the rules, it has those that apply to its kind of question.
#[derive(Clone)]
pub struct Request<Q: Askable> {
    pub setup: Setup,
    pub options: Q::Options,
    pub preferences: Q::Preferences,
    pub limits: Limits,
}

impl<Q: Askable> Request<Q> {
    /// Reads any position that is given as `@FILE`, and checks the question.
    pub fn question(&self) -> Result<Q> {
        let question = Q::new(&input::with_positions_read(&self.setup)?, &self.options)?;
        question.rules().check_keys().map_err(Error::usage)?;
        Ok(question)
    }
}

impl<Q: Askable> Default for Request<Q> {
    fn default() -> Self {
        let (setup, options, preferences, limits) = Default::default();
        Self { setup, options, preferences, limits }
    }
}

impl<Q: Askable> Settings for Request<Q> {
    fn store(&mut self, key: &str, text: Option<&str>) -> std::result::Result<(), Invalid> {
        // A rule of another topic may have the same key as an option of this one.
        if Setup::declared().iter().any(|rule| rule.key == key && rule.is_for(Q::TOPIC)) {
            return self.setup.store(key, text);
        }
        self.options.store(key, text)?;
        self.preferences.store(key, text)?;
        self.limits.store(key, text)
    }

    fn texts(&self) -> Vec<(Setting, Option<String>)> {
        let rules = self.setup.texts().into_iter().filter(|(rule, _)| rule.is_for(Q::TOPIC)).collect();
        [rules, self.options.texts(), self.preferences.texts(), self.limits.texts()].concat()
    }
}
