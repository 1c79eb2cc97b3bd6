//! What a run folder holds, for callers that are handed a folder and no question.

use std::path::Path;

use rules::setting::{Setting, Settings};
use runtime::error::{Error, Result};
use store::{CHECKPOINT, Folder, RESULT};

use crate::askable::Askable;
use crate::best_case::BestCaseQuestion;
use crate::checkpoint::Checkpoint;
use crate::odds::{CountQuestion, OddsQuestion};
use crate::request::Request;
use crate::storage;
use crate::survey::Survey;
use crate::verdict::VerdictQuestion;

pub enum Contents {
    Verdict(Checkpoint<VerdictQuestion>),
    Odds(Checkpoint<OddsQuestion>),
    Count(Checkpoint<CountQuestion>),
    BestCase(Checkpoint<BestCaseQuestion>),
    Survey(Survey),
}

impl Contents {
    /// It takes no lock, so it also sees a run that is under way.
    pub fn read(path: &Path) -> Result<Self> {
        let folder = &Folder::look_at(path);
        let Some(stored) = storage::read(folder)? else {
            let hint = match path.join(RESULT).exists() {
                true => ". The `command` in its result.json makes or continues the run",
                false => "",
            };
            return Err(Error::Usage(format!(
                "{} is not a run folder: it has no {CHECKPOINT}{hint}",
                path.display()
            )));
        };
        match stored.kind.as_str() {
            VerdictQuestion::COMMAND => Checkpoint::from_stored(stored, folder).map(Self::Verdict),
            OddsQuestion::COMMAND => Checkpoint::from_stored(stored, folder).map(Self::Odds),
            CountQuestion::COMMAND => Checkpoint::from_stored(stored, folder).map(Self::Count),
            BestCaseQuestion::COMMAND => Checkpoint::from_stored(stored, folder).map(Self::BestCase),
            Survey::COMMAND => Survey::from_stored(stored, folder).map(Self::Survey),
            crate::repeat::COMMAND => Err(Error::Usage(format!(
                "{} holds the work of `repeat`. Its repeat.json says how far that is, and the `command` there goes on",
                path.display()
            ))),
            other => Err(storage::too_new(folder, format!("it was made by `solve2048 {other}`"))),
        }
    }

    /// Whether a process is working in this folder now.
    pub fn is_in_use(path: &Path) -> bool {
        Folder::look_at(path).is_in_use()
    }
}

/// The settings of all kinds of question, some more than once.
pub fn every_setting() -> Vec<Setting> {
    [
        Request::<VerdictQuestion>::declared(),
        Request::<OddsQuestion>::declared(),
        Request::<CountQuestion>::declared(),
        Request::<BestCaseQuestion>::declared(),
    ]
    .concat()
}
