//! What a run of the expectimax engine has done, and how it is carried further.

use std::time::Instant;

use expectimax::{FirstSnapshot, Goal, Growth, Problem, SecondSnapshot, SlotSnapshot, SlotSpace, Snapshot};
use results::{TileChance, TileOdds};
use rules::{Player, Rules};
use runtime::Vectors;
use runtime::control::{Forecast, Work};
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use store::Part;

use super::{cost, method};
use crate::askable::{self, Context};
use crate::cost::{Cost, Machine};
use crate::storage::EngineRecord;

/// The name of the layout of [`Snapshot`].
const RECORD_FORMAT: &str = "expectimax-3";
/// A game of about this many afterstates takes seconds. In a larger one, a position that can win at once gets
/// its answer at once, and not after the values of its other moves.
const QUICK_GAME: f64 = 3e7;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub seconds: f64,
    #[serde(skip)]
    pub snapshot: Snapshot,
    /// Set in place of `snapshot`, if the problem in hand is being solved by slots.
    pub slots: Option<SlotSnapshot>,
    /// Whether only the answer is wanted.
    pub drops_table: bool,
    pub wants_outcomes: bool,
    pub outcomes: Option<Vec<TileChance>>,
    /// For a question about every tile: those that are finished.
    pub tiles: FinishedTiles,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FinishedTiles {
    pub odds: Vec<TileOdds>,
    pub boards: u64,
    pub widest_layer: u64,
    pub rounding_bound: f64,
}

impl askable::History for History {
    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn has_findings(&self) -> bool {
        !self.tiles.odds.is_empty()
    }

    fn parts(&self) -> Vec<Part> {
        self.slots.as_ref().map_or(Vec::new(), SlotSnapshot::parts)
    }

    fn engine_record(&self) -> Option<EngineRecord> {
        Some(EngineRecord::new(RECORD_FORMAT, &self.snapshot))
    }
}

impl History {
    pub fn restore(&mut self, record: &EngineRecord, goal: Goal) -> std::result::Result<(), String> {
        self.snapshot = match record.format.as_str() {
            RECORD_FORMAT => record.decode()?,
            "expectimax-2" => record.decode::<SecondSnapshot>()?.upgrade(goal),
            "expectimax-1" => record.decode::<FirstSnapshot>()?.into(),
            _ => return Err(record.unknown()),
        };
        Ok(())
    }

    /// Whether the problem in hand has its answer.
    pub fn is_solved(&self) -> bool {
        self.slots.as_ref().map_or(self.snapshot.answer, |slots| slots.answer).is_some()
    }

    pub fn is_unstarted(&self) -> bool {
        self.slots.is_none()
            && self.snapshot.layers.is_empty()
            && self.snapshot.growth.bound.is_none()
            && !self.is_solved()
    }

    /// The slots of the problem in hand, if they are the way to solve it, and the cost. Work goes on as it began.
    pub fn method(&self, problem: &Problem, machine: &Machine) -> Result<(Option<SlotSpace>, Cost)> {
        if self.slots.is_some() {
            let space = SlotSpace::new(problem).map_err(Error::Usage)?;
            let cost = cost::of_slots(&space, problem.goal, machine);
            Ok((Some(space), cost))
        } else if self.is_unstarted() && !self.wants_outcomes {
            method::choose(problem, self.drops_table, machine).map_err(Error::Usage)
        } else {
            Ok((None, cost::of_problem(problem, machine)))
        }
    }

    /// Solves the problem. `planned` is its cost, if that has been worked out by timing this machine.
    pub fn work(&mut self, problem: &Problem, planned: Option<&Cost>, context: &Context<Self>) -> Work<()> {
        let machine = Machine::at_work(context.control, context.folder.path());
        let (space, cost) = self.method(problem, &machine)?;
        let plan = planned.filter(|planned| planned.method == cost.method).unwrap_or(&cost);
        match space {
            Some(space) => self.work_by_slots(problem, &space, (plan, &machine), context),
            None => self.work_by_table(problem, (plan, &machine), context),
        }
    }

    fn work_by_slots(
        &mut self,
        problem: &Problem,
        space: &SlotSpace,
        (plan, machine): (&Cost, &Machine),
        context: &Context<Self>,
    ) -> Work<()> {
        let control = context.control;
        // A checkpoint that is there already is half of what the disk must hold.
        let unwritten = plan.disk_bytes / if self.slots.is_some() { 2 } else { 1 };
        if let Some(shortage) = machine.disk_shortage(unwritten).filter(|_| control.time_left().is_none()) {
            return Err(shortage.into());
        }
        if self.slots.is_none() && !self.drops_table && problem.rules.player == Player::Best {
            (context.note)("a table would not fit the disk, so none is kept: the run gives the answer alone");
        }
        let snapshot = self.slots.clone().unwrap_or_default();
        let boards = plan.boards - snapshot.slots_done;
        let seconds = plan.seconds * boards as f64 / plan.boards.max(1) as f64;
        control.progress.foresee(Some(Forecast { boards: boards.max(1), seconds, later_seconds: 0.0 }));
        let mut last_commit = Instant::now();
        expectimax::solve_by_slots(
            problem,
            space,
            snapshot,
            (context.folder, control, Vectors::detect()),
            &mut |snapshot| {
                self.slots = Some(snapshot.clone());
                self.seconds += std::mem::replace(&mut last_commit, Instant::now()).elapsed().as_secs_f64();
                (context.save)(self)
            },
        )
    }

    fn work_by_table(
        &mut self,
        problem: &Problem,
        (plan, machine): (&Cost, &Machine),
        context: &Context<Self>,
    ) -> Work<()> {
        let control = context.control;
        // A run that has listed all its boards is not held to an estimate of their number.
        let is_open_ended = control.time_left().is_none() && !self.snapshot.is_listed;
        let unwritten = plan.disk_bytes.saturating_sub(self.snapshot.bytes);
        if let Some(shortage) = machine.disk_shortage(unwritten).filter(|_| is_open_ended) {
            return Err(shortage.into());
        }
        control.progress.foresee(Some(self.forecast(problem, plan)));
        if !self.snapshot.layers.is_empty() {
            (context.note)(&format!("resuming, with {} layers of boards listed", self.snapshot.layers.len()));
        }
        let (mut snapshot, started, before) = (self.snapshot.clone(), Instant::now(), self.seconds);
        let commit = &mut |snapshot: &Snapshot| {
            self.snapshot = snapshot.clone();
            self.seconds = before + started.elapsed().as_secs_f64();
            (context.save)(self)
        };
        expectimax::solve(problem, &mut snapshot, context.folder, control, commit)
            .map_err(|stop| stop.allowing_for_growth(plan.least_memory_bytes))
    }

    /// A board counts once as it is listed, and once more as it is solved. A count solves none, and a grown
    /// region spends little of its time on that.
    fn forecast(&self, problem: &Problem, plan: &Cost) -> Forecast {
        let planned = plan.boards.max(1) as f64;
        let (whole, from_this_round) = match problem.goal {
            Goal::Count { .. } => (planned, planned),
            Goal::Grown { width } => {
                let work = |growth: &Growth| planned * growth.work_left(width, &problem.rules);
                (work(&Growth::default()), work(&self.snapshot.growth))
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
