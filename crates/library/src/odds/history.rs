//! What a run of the expectimax engine has done, and how it is carried further.

use std::time::Instant;

use expectimax::{Game, Goal, Snapshot};
use rules::Rules;
use runtime::control::Work;
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::question::{self, Context};
use crate::storage::EngineRecord;

/// The name of the layout of [`Snapshot`].
const RECORD_FORMAT: &str = "expectimax-1";

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    seconds: f64,
    #[serde(skip)]
    pub snapshot: Snapshot,
}

impl question::History for History {
    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn engine_record(&self) -> Option<EngineRecord> {
        Some(EngineRecord::new(RECORD_FORMAT, &self.snapshot))
    }

    fn restore(&mut self, record: &EngineRecord) -> std::result::Result<(), String> {
        self.snapshot = if record.format == RECORD_FORMAT { record.decode() } else { Err(record.unknown()) }?;
        Ok(())
    }
}

impl History {
    pub fn work(&mut self, game: &Game, context: &Context<Self>) -> Work<()> {
        if let Some(last) = self.snapshot.layers.last() {
            (context.note)(&format!("resuming, with the boards listed up to the tile sum {}", last.sum));
        }
        let (mut snapshot, started, before) = (self.snapshot.clone(), Instant::now(), self.seconds);
        let commit = &mut |snapshot: &Snapshot| {
            *self = Self { snapshot: snapshot.clone(), seconds: before + started.elapsed().as_secs_f64() };
            (context.save)(self)
        };
        expectimax::solve(game, &mut snapshot, context.folder, context.control, commit)
    }
}

pub fn game(rules: &Rules, has_target: bool, goal: Goal) -> Result<Game> {
    Game::new(rules, has_target, goal)
        .map_err(|why| Error::Usage(format!("these rules are too large to list: {why}")))
}
