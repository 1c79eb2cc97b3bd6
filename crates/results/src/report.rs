//! An answer with the facts of its run.

use std::ops::Deref;

use rules::setting::Invalid;
use rules::{Rules, Setup, Tile, keywords};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What one kind of question has found so far.
pub trait Answer: Serialize + Send {
    /// The `format` of its `result.json`.
    const FORMAT: &str;

    /// Whether it is all that was asked for, and neither unknown nor a mere bracket.
    fn is_settled(&self) -> bool;
}

/// An answer with the facts of its run. This is what a `result.json` holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report<A> {
    /// What has been found.
    #[serde(flatten)]
    pub answer: A,
    /// Set when there is nothing to play, so that the answer is not taken for the outcome of a search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    /// Whether nothing is left to compute.
    pub finished: bool,
    /// Why the work ended before the run did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// What was asked about.
    pub rules: AskedRules,
    /// The command line that repeats the run.
    pub command: String,
    /// Wall time, over all resumptions.
    pub seconds: f64,
    /// Each build that worked on the run.
    #[serde(default)]
    pub built_from: Vec<Build>,
}

impl<A: Answer> Report<A> {
    /// Whether the answer is all that was asked for, and neither unknown nor a mere bracket.
    pub fn is_settled(&self) -> bool {
        self.answer.is_settled()
    }

    /// As `result.json` and `--json` have it.
    pub fn to_json(&self) -> Value {
        crate::json::write(A::FORMAT, self)
    }
}

keywords! {
    /// How the game has ended before its first move.
    pub enum Start {
        /// The start has the target.
        Won = "won",
        /// The start has no move.
        Lost = "lost",
    }
}

/// The rules of a question. They are stored as a [`Setup`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Setup", try_from = "Setup")]
pub struct AskedRules {
    /// Their target means nothing unless `has_target` is set.
    pub rules: Rules,
    /// False where play goes on to the end, or where the target is what is asked for.
    pub has_target: bool,
}

impl AskedRules {
    /// `None` where the question has no target.
    pub fn given_target(&self) -> Option<Tile> {
        self.has_target.then_some(self.rules.target)
    }

    /// The rules as results store them.
    pub fn setup(&self) -> Setup {
        Setup { target: self.given_target().map(Tile::value), ..self.rules.setup() }
    }
}

impl Deref for AskedRules {
    type Target = Rules;

    fn deref(&self) -> &Rules {
        &self.rules
    }
}

impl From<AskedRules> for Setup {
    fn from(asked: AskedRules) -> Self {
        asked.setup()
    }
}

impl TryFrom<Setup> for AskedRules {
    type Error = Invalid;

    fn try_from(setup: Setup) -> Result<Self, Invalid> {
        let setup = rules::formation::as_stored(setup);
        Ok(Self { rules: setup.validate()?, has_target: setup.target.is_some() })
    }
}

/// A build of the program that worked on a run, so that a bug that is found later can be traced to its results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// Of the crate.
    pub version: Option<String>,
    /// The git commit that it was built from.
    pub commit: Option<String>,
    /// Why the commit is missing, or does not say exactly what ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Build {
    /// Adds it to a list that does not have it yet.
    pub fn join(self, builds: &mut Vec<Self>) {
        if !builds.contains(&self) {
            builds.push(self);
        }
    }
}
