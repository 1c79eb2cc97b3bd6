//! The report of a run. It follows from the checkpoint alone.

use std::path::Path;

use results::Start;
use rules::Loss;
use runtime::control::to_milliseconds;
use runtime::error::Result;

use crate::askable::{Askable, History};
use crate::checkpoint::Checkpoint;

pub type Report<Q> = results::Report<<Q as Askable>::Answer>;

impl<Q: Askable> Checkpoint<Q> {
    pub fn report(&self, folder: &Path) -> Result<Report<Q>> {
        let Self { question, history, built_from } = self;
        Ok(results::Report {
            answer: question.answer(history, folder)?,
            start: decided_start(question),
            finished: self.is_finished(),
            stopped: None,
            rules: question.asked_rules(),
            command: question.command(history),
            seconds: to_milliseconds(history.seconds()),
            built_from: built_from.clone(),
        })
    }
}

fn decided_start(question: &impl Askable) -> Option<Start> {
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
