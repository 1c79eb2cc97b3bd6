//! What every kind of question provides. Run folders, reports, plans and the command line are written once
//! against this trait, so a new kind needs little more than an implementation of it.

use std::path::Path;

use results::{Answer, AskedRules};
use rules::setting::{Settings, Topic};
use rules::{Rules, Setup};
use runtime::control::{Control, Work};
use runtime::error::Result;
use serde::{Serialize, de::DeserializeOwned};
use store::{Folder, Part};

use crate::cost::{Cost, Machine};
use crate::spelling::Spelling;
use crate::storage::EngineRecord;

/// A valid question: rules and options, which together decide everything that a run computes.
pub trait Askable: Clone + Send + Sync {
    /// The command that asks it. A checkpoint names its kind by this word.
    const COMMAND: &str;
    const TOPIC: Topic;

    /// What it asks besides the rules. Other options make another question.
    type Options: Settings + Serialize + DeserializeOwned;
    /// What may change each time that a run is taken up, such as whether to write certificates.
    type Preferences: Settings;
    type History: History;
    type Answer: Answer;

    /// Refuses what cannot be answered, and gives the rest one spelling.
    fn new(setup: &Setup, options: &Self::Options) -> Result<Self>;

    fn rules(&self) -> &Rules;

    /// False where play goes on to the end, or where the target is what is asked for.
    fn has_target(&self) -> bool;

    fn options(&self) -> Self::Options;

    /// Writes the preferences that are set into the history. The others stay as the run has them.
    fn prefer(&self, _history: &mut Self::History, _preferences: &Self::Preferences) -> Result<()> {
        Ok(())
    }

    /// Takes back what [`History::engine_record`] gave, in this or an earlier format.
    fn restore(
        &self,
        _history: &mut Self::History,
        record: &EngineRecord,
    ) -> std::result::Result<(), String> {
        Err(record.unknown())
    }

    /// Deletes files that a killed process left behind, and gives a warning for each that is found damaged.
    fn tidy(&self, _history: &mut Self::History, _folder: &Folder) -> Vec<String> {
        Vec::new()
    }

    /// What the whole run would cost, if that can be foreseen.
    fn cost(&self, _history: &Self::History, _machine: &Machine) -> Result<Option<Cost>> {
        Ok(None)
    }

    /// What to ask in place of a run that cannot finish on this machine.
    fn alternative(&self, _machine: &Machine) -> Option<Alternative<Self>> {
        None
    }

    /// Another question that is answered by the same work, so that the two can share a run folder.
    fn twin(&self) -> Option<Self> {
        None
    }

    /// Why it cannot take over the run of another question. `None` if that run leads to just the answer that its own
    /// would give, as a twin's may.
    fn conflict(&self, other: &Self, _history: &Self::History) -> Option<String> {
        Some(other.spelling().differences(&self.spelling()))
    }

    /// For a stored question whose engine has been removed: why no work can be done on it, and what to ask instead.
    fn why_read_only(&self) -> Option<String> {
        None
    }

    /// Whether nothing is left to compute. The question may still be unsettled.
    fn is_finished(&self, history: &Self::History) -> bool;

    /// Goes on from the history until the run is finished or must pause, and saves it on the way.
    /// Work that the disk cannot hold gives [`Pause::Disk`](runtime::control::Pause::Disk) before it starts,
    /// unless it has a time limit.
    fn work(&self, history: &mut Self::History, context: &Context<Self::History>) -> Work<()>;

    /// What is known so far. It follows from the history alone; `folder` only completes the paths in it.
    fn answer(&self, history: &Self::History, folder: &Path) -> Result<Self::Answer>;

    /// Files to save beside `result.json`, each with its name.
    fn attachments(_answer: &Self::Answer) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The command line that repeats the run.
    fn command(&self, _history: &Self::History) -> String {
        self.spelling().command()
    }

    fn asked_rules(&self) -> AskedRules {
        AskedRules { rules: self.rules().clone(), has_target: self.has_target() }
    }

    /// The rules as results and checkpoints record them.
    fn setup(&self) -> Setup {
        self.asked_rules().setup()
    }

    fn spelling(&self) -> Spelling {
        Spelling::new(Self::COMMAND, &self.setup(), &self.options())
    }
}

/// A question that is near to another, and costs less.
pub struct Alternative<Q> {
    /// What it gives, such as "a proved lower bound".
    pub gives: &'static str,
    pub question: Q,
}

/// What a run has done so far. It is stored by its field names, so it can gain fields that have a default.
///
/// An engine's own account of unfinished work is stored apart, as an [`EngineRecord`]. Leave that field out
/// with `#[serde(skip)]`.
pub trait History: Default + Serialize + DeserializeOwned + Send {
    /// Wall time, over all the commands that worked on the run.
    fn seconds(&self) -> f64;

    /// Whether an unfinished run has already proved something that its answer should show.
    fn has_findings(&self) -> bool {
        false
    }

    fn engine_record(&self) -> Option<EngineRecord> {
        None
    }

    /// The parts that it refers to. All others are deleted.
    fn parts(&self) -> Vec<Part> {
        Vec::new()
    }
}

/// What a question's work is done with.
pub struct Context<'a, H> {
    pub folder: &'a Folder,
    pub control: &'a Control,
    /// The cost of the whole run, if that has been worked out.
    pub plan: Option<&'a Cost>,
    /// Tells the user what is about to happen.
    pub note: &'a dyn Fn(&str),
    /// Makes this history the run's checkpoint.
    pub save: &'a dyn Fn(&H) -> Result<()>,
}
