//! An answer with the facts of its run, as `result.json` holds it. It follows from the checkpoint alone.

use std::path::Path;

use rules::{Loss, Setup, keywords};
use runtime::control::to_milliseconds;
use runtime::error::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::checkpoint::Checkpoint;
use crate::question::{History, Question};
use crate::storage::Build;

keywords! {
    /// How the game has ended before its first move.
    pub enum Start { Won = "won", Lost = "lost" }
}

#[derive(Serialize)]
pub struct Report<Q: Question> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    pub answer: Q::Answer,
    /// Set when there is nothing to play, so that the answer is not taken for the outcome of a search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    /// Whether nothing is left to compute.
    pub finished: bool,
    /// Why the work ended before the run did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    pub rules: Setup,
    pub command: String,
    pub seconds: f64,
    pub built_from: Vec<Build>,
}

impl<Q: Question> Report<Q> {
    pub fn new(checkpoint: &Checkpoint<Q>, folder: &Path) -> Result<Self> {
        let Checkpoint { question, history, built_from } = checkpoint;
        Ok(Self {
            format: Q::FORMAT,
            version: 1,
            answer: question.answer(history, folder)?,
            start: decided_start(question),
            finished: checkpoint.is_finished(),
            stopped: None,
            rules: question.setup(),
            command: question.command(history),
            seconds: to_milliseconds(history.seconds()),
            built_from: built_from.clone(),
        })
    }

    pub fn is_settled(&self) -> bool {
        Q::is_settled(&self.answer)
    }

    /// Lists that can run to thousands of lines come last, so that the file opens on what matters most.
    pub fn to_json(&self) -> Value {
        let Value::Object(fields) = json!(self) else { unreachable!("a report is a struct") };
        let is_long = |(key, _): &(String, Value)| matches!(key.as_str(), "attempts" | "layers" | "line");
        let (long, mut short): (Map<_, _>, Map<_, _>) = fields.into_iter().partition(is_long);
        short.extend(long);
        short.into()
    }
}

fn decided_start(question: &impl Question) -> Option<Start> {
    let rules = question.rules();
    let start = rules.from.or(rules.first_seed());
    let is_won = start.map_or(rules.tile_at_start() >= rules.target, |position| rules.is_won(&position));
    // To have no move within a region is not to have lost.
    let real = rules.going_on_from(Vec::new(), Default::default());
    let is_opened_full = start.is_none() && rules.start_tiles == rules.shape.cells();
    let can_open_won = question.has_target() && rules.spawn.largest() >= rules.target;
    match rules.from {
        _ if is_won && question.has_target() => Some(Start::Won),
        Some(position) if real.replies(&position, 0).is_empty() => Some(Start::Lost),
        None if is_opened_full && rules.loss == Loss::BoardFull && !can_open_won => Some(Start::Lost),
        _ => None,
    }
}
