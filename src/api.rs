//! The crate's public questions: a thin layer over the library, by config keys and with plain answers.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use checker::{Claim, Fault};
use library::verdict::{Decision, Verdict};
use library::{Limits, OddsQuestion, Question as _, Report, Request, Run, Runner, VerdictQuestion};
use results::Odds;
use rules::setting::Settings;

/// Why there is no answer. Its text names the cause.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The request is at fault; nothing was started.
    Usage(String),
    /// The work or the disk failed.
    Failed(String),
}

impl Error {
    fn of(error: library::Error) -> Self {
        if error.is_refusal() { Self::Usage(error.to_string()) } else { Self::Failed(error.to_string()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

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
    pub fn verdict(&self, folder: impl AsRef<Path>) -> Result<Verdict, Error> {
        let request = self.request::<VerdictQuestion>()?;
        if request.options.largest == Some(true) {
            return Err(Error::Usage("largest: a verdict is about one target".into()));
        }
        match ask(&request, folder.as_ref()).map_err(Error::of)?.answer.decision {
            Decision::Target { verdict } => Ok(verdict),
            Decision::Largest { .. } => unreachable!("the question has a target"),
        }
    }

    /// The probability of the target under best play, or with `objective` set to `score` the
    /// expected score. A run that is stopped gives `None`.
    pub fn odds(&self, folder: impl AsRef<Path>) -> Result<Option<f64>, Error> {
        let request = self.request::<OddsQuestion>()?;
        if request.options.grow.is_some() || request.question().map_err(Error::of)?.rules().is_restricted() {
            return Err(Error::Usage("a region gives a lower bound, and not the odds".into()));
        }
        Ok(match ask(&request, folder.as_ref()).map_err(Error::of)?.answer.odds {
            Odds::Exact { probability, .. } => probability,
            Odds::Score { expected_score } => expected_score,
            _ => None,
        })
    }

    fn request<Q: library::Question>(&self) -> Result<Request<Q>, Error> {
        let mut request = Request::default();
        for (key, value) in &self.0 {
            request.set(key, value).map_err(|why| Error::Usage(why.to_string()))?;
        }
        Ok(request)
    }
}

fn ask<Q: library::Question>(request: &Request<Q>, folder: &Path) -> library::Result<Report<Q>> {
    let (question, runner) = (request.question()?, Runner::new(&request.limits)?);
    Run::open(folder, question, &request.preferences)?.answer(&runner)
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
pub fn check(certificate: impl AsRef<Path>) -> Result<Checked, Error> {
    let (path, memory) = (certificate.as_ref(), Limits::default().memory().map_err(Error::of)?);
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
