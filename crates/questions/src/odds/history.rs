//! What a run of the expectimax engine has done, and how it is carried further.

use std::time::Instant;

use expectimax::{Goal, Growth, Problem, ReleasedSnapshot, Snapshot};
use rules::Rules;
use runtime::control::{Forecast, Work};
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::cost;
use crate::askable::{self, Context};
use crate::cost::{Cost, Machine};
use crate::storage::EngineRecord;

/// The names of the layouts of [`Snapshot`] and of [`ReleasedSnapshot`].
const RECORD_FORMAT: &str = "expectimax-2";
const RELEASED_FORMAT: &str = "expectimax-1";
/// A game of about this many afterstates takes seconds. In a larger one, a position that can win at once gets
/// its answer at once, and not after the values of its other moves.
const QUICK_GAME: f64 = 3e7;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    seconds: f64,
    #[serde(skip)]
    pub snapshot: Snapshot,
}

impl askable::History for History {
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
        let control = context.control;
        let machine = Machine::at_work(control, context.folder.path());
        let plan = context.plan.cloned().unwrap_or_else(|| cost::of_problem(problem, &machine));
        // A run that has listed all its boards is not held to an estimate of their number.
        let is_open_ended = control.time_left().is_none() && !self.snapshot.is_listed;
        let unwritten = plan.disk_bytes.saturating_sub(self.snapshot.bytes);
        if let Some(shortage) = machine.disk_shortage(unwritten).filter(|_| is_open_ended) {
            return Err(shortage.into());
        }
        control.progress.foresee(Some(self.forecast(problem.goal, &plan)));
        if !self.snapshot.layers.is_empty() {
            (context.note)(&format!("resuming, with {} layers of boards listed", self.snapshot.layers.len()));
        }
        let (mut snapshot, started, before) = (self.snapshot.clone(), Instant::now(), self.seconds);
        let commit = &mut |snapshot: &Snapshot| {
            *self = Self { snapshot: snapshot.clone(), seconds: before + started.elapsed().as_secs_f64() };
            (context.save)(self)
        };
        expectimax::solve(problem, &mut snapshot, context.folder, control, commit)
            .map_err(|stop| stop.allowing_for_growth(plan.least_memory_bytes))
    }

    /// A board counts once as it is listed, and once more as it is solved. A count solves none, and a grown
    /// region spends little of its time on that.
    fn forecast(&self, goal: Goal, plan: &Cost) -> Forecast {
        let planned = plan.boards.max(1) as f64;
        let (whole, from_this_round) = match goal {
            Goal::Count { .. } => (planned, planned),
            Goal::Grown { width } => {
                let growth = &self.snapshot.growth;
                let this_round = planned * growth.width(width) as f64 / width as f64;
                (planned * Growth::work_factor(width), this_round * (1.0 + growth.work_to_follow(width)))
            }
            _ => (2.0 * planned, 2.0 * planned),
        };
        let boards = (from_this_round - self.snapshot.listed_boards() as f64).max(1.0) as u64;
        Forecast { boards, seconds: plan.seconds * boards as f64 / whole, later_seconds: 0.0 }
    }
}

pub fn problem(rules: &Rules, has_target: bool, goal: Goal) -> Result<Problem> {
    let mut problem = Problem::new(rules, has_target, goal).map_err(Error::Usage)?;
    problem.solves_every_move = rules.from.is_some() && cost::afterstates(&problem) <= QUICK_GAME;
    Ok(problem)
}
