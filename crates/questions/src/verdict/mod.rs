//! The question of the command `verdict`: is the target reached whatever tiles appear?
//!
//! It is answered by *attempts*, cheapest first. An attempt is one engine on one target, and many can prove
//! only one of the two verdicts. The history holds the attempts that have ended and the one in hand.

mod answer;
mod attempt;
mod cost;
mod engines;
mod history;
mod horizons;
mod line;
mod options;
mod planner;
mod question;
mod recheck;
pub mod recorded;
mod sweep_cost;
mod time_left;
mod work;

use std::path::Path;

pub(crate) use attempt::{Attempt, Engine};
use certificate::Proof;
use history::{Certificates, History};
pub use line::line_to_show;
pub use options::{Options, Preferences};
pub use question::VerdictQuestion;
use results::VerdictAnswer;
pub use results::{Decision, Method, Verdict};
use rules::setting::Topic;
use rules::{Rules, Setup};
use runtime::control::Work;
use runtime::error::{Error, Result};
use store::Folder;
use sweep::Pass;

use crate::askable::{Alternative, Askable, Context};
use crate::checkpoint::Checkpoint;
use crate::cost::{Cost, Machine};
use crate::storage::EngineRecord;

impl Checkpoint<VerdictQuestion> {
    /// The proofs that the answer rests on, the win first.
    pub fn proofs(&self) -> impl Iterator<Item = &Proof> {
        self.history.decisive_proofs()
    }
}

impl Askable for VerdictQuestion {
    const COMMAND: &str = "verdict";
    const TOPIC: Topic = Topic::Verdict;

    type Options = Options;
    type Preferences = Preferences;
    type History = History;
    type Answer = VerdictAnswer;

    fn new(setup: &Setup, options: &Options) -> Result<Self> {
        Self::validate(setup, options)
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn has_target(&self) -> bool {
        !self.is_for_largest()
    }

    fn options(&self) -> Options {
        self.options.clone()
    }

    fn prefer(&self, history: &mut History, preferences: &Preferences) -> Result<()> {
        let refuse = |why: &str| Err(Error::Usage(format!("certificate: {why}")));
        match (preferences.certificate, preferences.no_certificate == Some(true)) {
            (Some(true), true) => return refuse("give it or no-certificate, not both"),
            (Some(true), _) if self.method() == Method::Coarse => {
                return refuse(answer::NO_COARSE_CERTIFICATE);
            }
            (Some(true), _) => {
                history.certificates = Certificates::Every;
                history.is_finished &= history.uncertified().is_none();
            }
            (Some(false), _) | (None, true) => history.certificates = Certificates::None,
            (None, false) => {}
        }
        Ok(())
    }

    fn tidy(&self, history: &mut History, folder: &Folder) -> Vec<String> {
        history.delete_needless_files(folder);
        history.drop_faulty_proofs(folder)
    }

    fn cost(&self, history: &History, machine: &Machine) -> Result<Option<Cost>> {
        cost::of_verdict(self, history.certificates == Certificates::Every, machine).map(Some)
    }

    fn alternative(&self, machine: &Machine) -> Option<Alternative<Self>> {
        let with_method = |method| {
            let options =
                Options { largest: self.options.largest, method: Some(method), ..Options::default() };
            Self::validate(&self.setup(), &options).ok()
        };
        let fits = |question: &Self| {
            cost::of_verdict(question, false, machine)
                .is_ok_and(|cost| machine.disk_shortage(cost.disk_bytes).is_none())
        };
        match with_method(Method::Auto).filter(fits) {
            Some(question) => Some(Alternative { gives: "the cheapest way to a verdict", question }),
            None => with_method(Method::Search).map(|question| Alternative {
                gives: "a search, which ends only if one side wins easily",
                question,
            }),
        }
    }

    /// `auto` goes straight to a recorded sweep, so it is the twin of the question that names that sweep.
    /// A run with `no-prune` may have begun when that was the default, and is then stored without it.
    fn twin(&self) -> Option<Self> {
        if self.options.no_prune.is_some() {
            return Some(Self { options: Options { no_prune: None, ..self.options() }, ..self.clone() });
        }
        let auto =
            Self::validate(&self.setup(), &Options::default()).ok().filter(|_| !self.is_for_largest())?;
        let named = Self::validate(&self.setup(), &recorded::options(&self.rules)?).ok()?;
        if self.options == auto.options {
            Some(named)
        } else {
            (self.options == named.options).then_some(auto)
        }
    }

    /// `auto` turns to other attempts if the recorded sweep does not fit, or a certificate is wanted.
    fn conflict(&self, other: &Self, history: &History) -> Option<String> {
        let differences = |asked: &Self| other.spelling().differences(&asked.spelling());
        let is_twin = self.twin().is_some_and(|twin| differences(&twin).is_empty());
        let in_hand = history.in_hand.iter().map(|in_hand| in_hand.attempt);
        let mut attempts = history.ended.iter().map(|ended| ended.attempt).chain(in_hand);
        let is_usual = |attempt: Attempt| {
            planner::is_quick_search(attempt)
                || recorded::sweeps(&self.rules, true).any(|(known, _)| known == attempt.with_pruning(true))
        };
        let is_own_work = match self.options.no_prune {
            Some(_) => !attempts.any(|attempt| attempt.pass().is_some_and(Pass::is_pruned)),
            None => history.certificates != Certificates::Every && attempts.all(is_usual),
        };
        (!is_twin || !is_own_work).then(|| differences(self))
    }

    fn restore(&self, history: &mut History, record: &EngineRecord) -> std::result::Result<(), String> {
        history.restore(record)
    }

    fn is_finished(&self, history: &History) -> bool {
        history.is_finished
    }

    fn work(&self, history: &mut History, context: &Context<History>) -> Work<()> {
        work::work(self, history, context)
    }

    fn answer(&self, history: &History, folder: &Path) -> Result<VerdictAnswer> {
        Ok(answer::answer(self, history, folder))
    }
}
