//! What a run of the expectimax engine has done, and how it is carried further.

use std::time::Instant;

use expectimax::{Goal, Problem, ReleasedSnapshot, Snapshot};
use rules::Rules;
use runtime::control::Work;
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::question::{self, Context};
use crate::storage::EngineRecord;

/// The names of the layouts of [`Snapshot`] and of [`ReleasedSnapshot`].
const RECORD_FORMAT: &str = "expectimax-2";
const RELEASED_FORMAT: &str = "expectimax-1";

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
        self.snapshot = match record.format.as_str() {
            RECORD_FORMAT => record.decode()?,
            RELEASED_FORMAT => record.decode::<ReleasedSnapshot>()?.into(),
            _ => return Err(record.unknown()),
        };
        Ok(())
    }
}

impl History {
    pub fn work(&mut self, problem: &Problem, context: &Context<Self>) -> Work<()> {
        if !self.snapshot.layers.is_empty() {
            (context.note)(&format!("resuming, with {} layers of boards listed", self.snapshot.layers.len()));
        }
        let (mut snapshot, started, before) = (self.snapshot.clone(), Instant::now(), self.seconds);
        let commit = &mut |snapshot: &Snapshot| {
            *self = Self { snapshot: snapshot.clone(), seconds: before + started.elapsed().as_secs_f64() };
            (context.save)(self)
        };
        expectimax::solve(problem, &mut snapshot, context.folder, context.control, commit)
    }
}

pub fn problem(rules: &Rules, has_target: bool, goal: Goal) -> Result<Problem> {
    Problem::new(rules, has_target, goal).map_err(Error::Usage)
}
