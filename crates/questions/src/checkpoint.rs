//! A question together with what has been done about it: all that a run needs in order to go on.

use results::Build;
use runtime::error::Result;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use store::Folder;

use crate::askable::{Askable, History};
use crate::storage::{self, Stored};

pub struct Checkpoint<Q: Askable> {
    pub question: Q,
    pub(crate) history: Q::History,
    pub(crate) built_from: Vec<Build>,
}

impl<Q: Askable> Checkpoint<Q> {
    pub(crate) fn new(question: Q) -> Self {
        Self { question, history: Q::History::default(), built_from: Vec::new() }
    }

    /// `stored` is of this kind, and was read from `folder`.
    pub(crate) fn from_stored(stored: Stored, folder: &Folder) -> Result<Self> {
        let setup = rules::formation::as_stored(typed(stored.rules, folder)?);
        let question = Q::new(&setup, &typed(stored.options, folder)?)?;
        let mut history: Q::History = typed(stored.history, folder)?;
        if let Some(record) = &stored.engine {
            question.restore(&mut history, record).map_err(|why| storage::too_new(folder, why))?;
        }
        Ok(Self { question, history, built_from: stored.built_from })
    }

    pub fn is_finished(&self) -> bool {
        self.question.is_finished(&self.history)
    }

    /// Why the run can never be finished here, if it cannot.
    pub fn dead_end(&self) -> Option<String> {
        self.question.why_read_only().filter(|_| !self.is_finished())
    }
}

/// Takes the checkpoint's fields one by one, since the history is in use while it is being saved.
pub(crate) fn write<Q: Askable>(
    folder: &Folder,
    question: &Q,
    history: &Q::History,
    built_from: &[Build],
) -> Result<()> {
    let stored = Stored {
        kind: Q::COMMAND.into(),
        rules: json!(question.setup()),
        options: json!(question.options()),
        built_from: built_from.to_vec(),
        history: json!(history),
        engine: history.engine_record(),
    };
    stored.write(folder, &history.parts())
}

pub(crate) fn typed<T: DeserializeOwned>(stored: Value, folder: &Folder) -> Result<T> {
    serde_json::from_value(stored).map_err(|cause| storage::too_new(folder, cause))
}
