//! The library's questions. Each is asked as the command line would ask it, in a run folder.

use std::path::Path;
use std::time::Duration;

use crate::cli::{Limits, Settings, ask_odds, ask_verdict, memory};
use crate::error::{Error, Result};
use crate::verdict::{Answer, Verdict};
use crate::{odds, verdict};
use checker::{self, Claim, Fault};
use expectimax::Worth;

/// Rules and options, by the keys of a config file and with values as the flags take them.
///
/// A key that is left out has its default: the classic game, on every core. Asking again in the
/// same folder goes on with an unfinished run, and returns a finished one.
#[derive(Clone, Debug, Default)]
pub struct Question(Vec<(String, String)>);

impl Question {
    /// The classic game: 4x4 to 2048.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a key, such as `"board"` to `"3x3"`. It is checked when the question is asked.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        self.0.push((key.into(), value.to_string()));
        self
    }

    /// Saves and stops after this long.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        self.set("time-limit", limit.as_secs_f64())
    }

    /// Is the target reached whatever tiles appear? A run that is stopped gives [`Verdict::Unknown`].
    pub fn verdict(&self, folder: impl AsRef<Path>) -> Result<Verdict> {
        let settings = Settings::for_command("verdict", &self.0)?;
        if settings.is_on("largest")? {
            return Err(Error::Usage("largest: a verdict is about one target".into()));
        }
        let ((question, wish), limits) = (ask_verdict(&settings)?, Limits::embedded(&settings)?);
        let run = verdict::Run::open(folder.as_ref(), question, wish)?;
        match limits.apply(|control, note| run.answer(control, note))?.answer {
            Answer::Target { verdict } => Ok(verdict),
            Answer::Largest { .. } => unreachable!("the question has a target"),
        }
    }

    /// The probability of the target under best play, or with `objective` set to `score` the
    /// expected score. A run that is stopped gives `None`.
    pub fn odds(&self, folder: impl AsRef<Path>) -> Result<Option<f64>> {
        let settings = Settings::for_command("odds", &self.0)?;
        if settings.path("beam").is_some() {
            return Err(Error::Usage("beam: it gives bounds, and not one number".into()));
        }
        let (question, limits) = (ask_odds(&settings)?, Limits::embedded(&settings)?);
        let run = odds::Run::open(folder.as_ref(), question)?;
        Ok(match limits.apply(|control, note| run.answer(control, note))?.worth {
            Some(Worth::Probability(chance)) => Some(chance.to_win()),
            Some(Worth::Score(score)) => Some(score),
            Some(Worth::Bounds(..)) | None => None,
        })
    }
}

/// What a certificate has been found to prove.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checked {
    /// [`Verdict::Unknown`] for the witness of a lucky game, which proves neither of the others.
    pub verdict: Verdict,
    /// Every rule that has a value, by its config key.
    pub rules: Vec<(String, String)>,
}

/// Checks a certificate. One that proves nothing is an error that says why.
pub fn check(certificate: impl AsRef<Path>) -> Result<Checked> {
    let (path, memory) = (certificate.as_ref(), memory(&Settings::default())?);
    let header =
        match std::fs::File::open(path).map_err(Fault::from).and_then(|file| checker::check(file, memory)) {
            Ok(verified) => verified.header,
            Err(Fault::Unreadable(cause)) => {
                return Err(Error::Usage(format!("cannot read {}: {cause}", path.display())));
            }
            Err(Fault::Invalid(why)) => {
                return Err(Error::Failed(format!("{} proves nothing: {why}", path.display())));
            }
            Err(Fault::TooLarge) => {
                return Err(Error::Failed(format!("{} is too large to check here", path.display())));
            }
        };
    let rules = serde_json::json!(header.rules);
    let given = rules.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    Ok(Checked {
        verdict: match header.claim {
            Claim::Always => Verdict::Always,
            Claim::NotAlways => Verdict::NotAlways,
            Claim::Possible => Verdict::Unknown,
        },
        rules: given
            .map(|(key, value)| (key.clone(), value.as_str().map_or(value.to_string(), String::from)))
            .collect(),
    })
}
