//! A question as a Rust program asks it, and the ways to have it answered.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use questions::{
    Askable, BestCaseQuestion, CountQuestion, Limits, OddsQuestion, Plan, Request, Run, Runner,
    VerdictQuestion,
};
use results::{BestCaseAnswer, CountAnswer, Decision, Odds, OddsAnswer, Report, Verdict, VerdictAnswer};
use rules::Tile;
use rules::setting::Settings;
use runtime::error::{Error, Result};

use crate::progress::{Callbacks, Progress};

/// Rules, options and limits. What is not set has its default: the classic game, on every core.
///
/// A question is answered in a *run folder*, which is made if need be. Asking again in the same folder goes on
/// with an unfinished run, and returns a finished one at once. The command line can use the same folder.
///
/// Settings are checked when the question is asked. One that makes no sense, or that the kind of question does not
/// take, gives [`Error::Usage`].
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Config keys, with values as the flags take them.
    settings: Vec<(String, String)>,
    callbacks: Callbacks,
    cancel: Arc<AtomicBool>,
}

impl Question {
    /// The classic game: 4x4 to 2048.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets any key of a config file, such as `"board"` to `"3x3"`. Most keys also have a method of their own.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        self.settings.push((key.into(), value.to_string()));
        self
    }

    /// Calls this five times a second, on the thread that asked. Work that ends sooner may never call it.
    #[must_use]
    pub fn on_progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.callbacks.progress = Some(Arc::new(callback));
        self
    }

    /// Calls this with each warning, such as that a damaged file had to be made again.
    #[must_use]
    pub fn on_warning(mut self, callback: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.callbacks.warning = Some(Arc::new(callback));
        self
    }

    /// Saves and stops once any thread sets this flag. That is no error: the answer says what is known so far.
    #[must_use]
    pub fn cancel_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: flag, ..self }
    }

    /// Is the target reached whatever tiles appear? A run that is stopped gives [`Verdict::Unknown`].
    pub fn verdict(&self, folder: impl AsRef<Path>) -> Result<Verdict> {
        if self.request::<VerdictQuestion>()?.options.largest == Some(true) {
            return Err(Error::usage("largest: a verdict is about one target. Ask for the guaranteed tile"));
        }
        Ok(self.verdict_report(folder)?.answer.decision.verdict().expect("the question has a target"))
    }

    /// The least and the most that the largest certain tile can be. They are equal once it is settled.
    /// Any target is ignored.
    pub fn guaranteed_tile(&self, folder: impl AsRef<Path>) -> Result<RangeInclusive<Tile>> {
        match self.clone().largest().verdict_report(folder)?.answer.decision {
            Decision::Largest { at_least, at_most, .. } => Ok(at_least..=at_most),
            Decision::Target { .. } => unreachable!("the question is for the largest tile"),
        }
    }

    /// A verdict, or with [`Self::largest`] the guaranteed tile, with its evidence and certificates.
    pub fn verdict_report(&self, folder: impl AsRef<Path>) -> Result<Report<VerdictAnswer>> {
        self.ask::<VerdictQuestion>(folder.as_ref())
    }

    /// The exact probability of the target under best play, or the expected score if that is the
    /// [objective](Self::objective). A run that is stopped gives `None`.
    ///
    /// A question that gives only a bound is refused: ask it with [`Self::odds_report`].
    pub fn odds(&self, folder: impl AsRef<Path>) -> Result<Option<f64>> {
        let request = self.request::<OddsQuestion>()?;
        if request.options.largest == Some(true) {
            return Err(Error::usage("largest: it gives odds for each tile. Ask for the odds' report"));
        } else if request.options.grow.is_some() || request.question()?.rules().is_restricted() {
            return Err(Error::usage(
                "a region gives a lower bound, and not the odds. Ask for the odds' report",
            ));
        }
        Ok(match self.odds_report(folder)?.answer.odds {
            Odds::Exact { probability, .. } => probability,
            Odds::Score { expected_score } => expected_score,
            Odds::LowerBound { .. } | Odds::Bounds { .. } | Odds::Tiles { .. } => None,
        })
    }

    /// Odds of any kind: exact, a proved bound, an expected score, or with [`Self::largest`] those of every tile.
    pub fn odds_report(&self, folder: impl AsRef<Path>) -> Result<Report<OddsAnswer>> {
        self.ask::<OddsQuestion>(folder.as_ref())
    }

    /// How many boards can play reach, up to symmetry? Unless a target is set, play goes on to the end.
    pub fn count(&self, folder: impl AsRef<Path>) -> Result<Report<CountAnswer>> {
        self.ask::<CountQuestion>(folder.as_ref())
    }

    /// With lucky spawns, how few moves can win, and how large can a tile get? This is the command `limits`.
    pub fn best_case(&self, folder: impl AsRef<Path>) -> Result<Report<BestCaseAnswer>> {
        self.ask::<BestCaseQuestion>(folder.as_ref())
    }

    /// What a verdict in this folder would cost. It measures the machine for a second or two, and writes nothing.
    pub fn plan_verdict(&self, folder: impl AsRef<Path>) -> Result<Plan> {
        self.plan::<VerdictQuestion>(folder.as_ref())
    }

    /// The same for odds.
    pub fn plan_odds(&self, folder: impl AsRef<Path>) -> Result<Plan> {
        self.plan::<OddsQuestion>(folder.as_ref())
    }

    /// The same for a count.
    pub fn plan_count(&self, folder: impl AsRef<Path>) -> Result<Plan> {
        self.plan::<CountQuestion>(folder.as_ref())
    }

    fn ask<Q: Askable>(&self, folder: &Path) -> Result<Report<Q::Answer>> {
        let request = self.request::<Q>()?;
        let runner = self.runner(&request.limits)?;
        Run::open(folder, request.question()?, &request.preferences)?.answer(&runner)
    }

    fn plan<Q: Askable>(&self, folder: &Path) -> Result<Plan> {
        let request = self.request::<Q>()?;
        Plan::new(&request.question()?, &request.preferences, folder, &self.runner(&request.limits)?, 1)
    }

    fn request<Q: Askable>(&self) -> Result<Request<Q>> {
        let mut request = Request::default();
        self.settings.iter().try_for_each(|(key, value)| request.set(key, value)).map_err(Error::usage)?;
        Ok(request)
    }

    fn runner(&self, limits: &Limits) -> Result<Runner> {
        let mut runner = Runner::new(limits)?;
        runner.observer = Arc::new(self.callbacks.clone());
        runner.cancel = self.cancel.clone();
        Ok(runner)
    }
}
