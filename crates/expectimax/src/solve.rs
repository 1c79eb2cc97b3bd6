//! Runs the passes a layer at a time, and commits what is done.

use std::fs;

use lookahead::Lookahead;
use rules::board::Word;
use runtime::Vectors;
use runtime::control::{Control, Pause, Stop, Work};
use runtime::error::{Error, Result};
use store::Folder;

use crate::growth::{Grower, SPARE_TABLE};
use crate::layers::{Arrivals, Numberer};
use crate::moves::Spawner;
use crate::passes::{Backward, Census, Context, Openings, list, next_layer};
use crate::per_thread::PerThread;
use crate::problem::{Goal, Problem};
use crate::snapshot::{Snapshot, TABLE};
use crate::value::{CappedScore, LowerBound, Objective, Probability, Score};

/// Makes the snapshot the run's checkpoint.
type Commit<'a> = dyn FnMut(&Snapshot) -> Result<()> + 'a;

/// Goes on from the snapshot until it is finished. After a pause, all that is done is committed.
pub fn solve(
    problem: &Problem,
    snapshot: &mut Snapshot,
    folder: &Folder,
    control: &Control,
    commit: &mut Commit,
) -> Work<()> {
    assert!(problem.rules.player != rules::Player::Random, "only the pass over slots plays at random");
    if snapshot.layers.is_empty() && snapshot.cap.is_none() {
        snapshot.cap = problem.first_cap();
    }
    // Its tables are made when a region first needs them, and serve every round.
    let lookahead = &Lookahead::new(&problem.rules);
    while !snapshot.is_finished(problem.goal) {
        let (adapted, journal) = (&snapshot.adapt(problem), Journal { snapshot, folder, commit });
        match problem.goal {
            Goal::Grown { width } if !journal.snapshot.growth.has_rounds_left(width, &problem.rules) => {
                journal.end_growth()?
            }
            _ if adapted.fits_nibbles() => journal.run::<u64>(adapted, lookahead, control)?,
            _ => journal.run::<u128>(adapted, lookahead, control)?,
        }
    }
    if let Goal::Count { .. } = problem.goal {
        let _ = fs::remove_file(folder.path().join(TABLE));
    }
    Ok(())
}

/// The memory that the tables for numbering keys take, if layers have up to so many boards and there is room.
pub fn numbering_bytes(problem: &Problem, boards: u64) -> u64 {
    if !problem.fits_nibbles() {
        return 0;
    }
    let cells = Spawner::<u64>::new(problem, Vectors::PORTABLE).key_cells(problem);
    Numberer::new(cells, u64::MAX).likely_bytes(boards)
}

/// The snapshot, with the way to make it the run's checkpoint.
struct Journal<'a, 'c> {
    snapshot: &'a mut Snapshot,
    folder: &'a Folder,
    commit: &'a mut Commit<'c>,
}

impl Journal<'_, '_> {
    fn run<W: Word>(mut self, problem: &Problem, lookahead: &Lookahead, control: &Control) -> Work<()> {
        let context = &Context::<W>::new(problem, self.snapshot, self.folder, control)?;
        let openings = Openings::new(context)?;
        let mut arrivals = openings.arrivals(context);
        for &saved in &self.snapshot.arrivals {
            arrivals.load(&context.log, saved)?;
        }
        self.snapshot.openings = openings.count;
        context.control.restart_checkpoint_timer();
        let listed = match problem.goal {
            Goal::Grown { .. } => self.grow(context, lookahead, &arrivals, openings.bytes()),
            _ => self.forward(context, &openings, &mut arrivals),
        };
        let worked = listed.and_then(|()| {
            let arrivals = &mut arrivals;
            match (context.problem.goal, self.snapshot.cap) {
                (Goal::Probability, _) => self.backward::<W, Probability, 1>(context, &openings, arrivals),
                (Goal::Bounds { .. }, _) => unreachable!("a stored beam run is only read"),
                (Goal::Grown { .. }, _) => self.backward::<W, LowerBound, 1>(context, &openings, arrivals),
                (Goal::Score, None) => self.backward::<W, Score, 1>(context, &openings, arrivals),
                (Goal::Score, Some(_)) => self.backward::<W, CappedScore, 2>(context, &openings, arrivals),
                (Goal::Count { .. }, _) => Ok(()),
            }
        });
        if let Err(Stop::Failed(_)) = worked {
            return worked;
        }
        self.snapshot.bytes = context.log.sync()?;
        match self.snapshot.sequel(problem).filter(|_| worked.is_ok()) {
            Some(sequel) => {
                *self.snapshot = sequel;
                (self.commit)(self.snapshot)?;
            }
            None => self.commit(context)?,
        }
        worked
    }

    /// Makes the best round the run's answer, and its file the run's table.
    fn end_growth(self) -> Result<()> {
        let [table, spare] = [TABLE, SPARE_TABLE].map(|name| self.folder.path().join(name));
        // The spare is gone if a process was killed between this and the commit.
        if self.snapshot.growth.guide_table() == SPARE_TABLE && spare.exists() {
            fs::rename(&spare, &table).map_err(Error::io("write", &table))?;
        }
        *self.snapshot = self.snapshot.solved().expect("the first round fits every width");
        self.snapshot.growth.is_in_spare_table = false;
        (self.commit)(self.snapshot)?;
        self.folder.delete(SPARE_TABLE);
        Ok(())
    }

    /// Lists the layers of one round of a grown region.
    fn grow<W: Word>(
        &mut self,
        context: &Context<W>,
        lookahead: &Lookahead,
        arrivals: &Arrivals<W>,
        held: u64,
    ) -> Work<()> {
        let (progress, held) = (&context.control.progress, held + arrivals.bytes());
        let task = format!("growing the region to the width {}", self.snapshot.growth.width);
        progress.begin(task, self.snapshot.listed_boards(), None);
        let mut grower = Grower::new(context, lookahead, self.folder.path(), self.snapshot)?;
        while let Some(id) = next_layer(context.problem, &self.snapshot.layers, arrivals) {
            progress.describe(id.to_string());
            let worked = context.step(|| grower.list(id, &arrivals.keys(id), self.snapshot, held));
            match worked.and_then(|()| Ok(context.control.check_pause()?)) {
                Err(Stop::Paused(pause)) => {
                    grower.save(&mut self.snapshot.growth)?;
                    if pause != Pause::CheckpointDue {
                        return Err(pause.into());
                    }
                    self.commit(context)?;
                }
                other => other?,
            }
        }
        (self.snapshot.is_listed, self.snapshot.growth.flows) = (true, Vec::new());
        Ok(())
    }

    fn forward<W: Word>(
        &mut self,
        context: &Context<W>,
        openings: &Openings,
        arrivals: &mut Arrivals<W>,
    ) -> Work<()> {
        let (progress, buffers, held) = (&context.control.progress, PerThread::new(), openings.bytes());
        progress.begin("listing the boards".into(), self.snapshot.listed_boards(), None);
        let mut census = matches!(context.problem.goal, Goal::Count { .. }).then(|| Census::new(context));
        while !self.snapshot.is_listed {
            let is_uncounted = self.snapshot.layers.last().is_some_and(|last| last.tally.is_none());
            if let Some(census) = census.as_mut().filter(|_| is_uncounted) {
                self.step(context, |snapshot| {
                    census.tally(context, openings, snapshot, held + arrivals.bytes())
                })?;
            } else if let Some(id) = next_layer(context.problem, &self.snapshot.layers, arrivals) {
                progress.describe(id.to_string());
                self.step(context, |snapshot| list(context, id, snapshot, arrivals, &buffers, held))?;
                if census.is_none() {
                    // However many boards were planned, each that is listed has yet to be solved.
                    progress.expect(|left| left.max(self.snapshot.listed_boards()));
                }
            } else {
                self.snapshot.is_listed = true;
            }
        }
        Ok(())
    }

    fn backward<W: Word, O: Objective<N>, const N: usize>(
        &mut self,
        context: &Context<W>,
        openings: &Openings,
        arrivals: &mut Arrivals<W>,
    ) -> Work<()> {
        let (progress, Snapshot { layers, growth, .. }) = (&context.control.progress, &*self.snapshot);
        let unsolved = layers.partition_point(|layer| layer.values.is_none());
        let [done, all]: [u64; 2] =
            [unsolved, 0].map(|first| layers[first..].iter().map(|layer| layer.boards).sum());
        progress.begin("solving the boards".into(), done, Some(all));
        match context.problem.goal {
            Goal::Grown { width } => match growth.later_work(width, &context.problem.rules) {
                // This is all that is left, and its own speed is the best guide.
                0.0 => progress.foresee(None),
                later => progress.expect(|_| (all as f64 * later) as u64),
            },
            _ => progress.expect(|_| all - done),
        }
        let mut backward = Backward::<W, N>::new::<O>(context, arrivals, self.snapshot, openings.bytes())?;
        for at in (0..unsolved).rev() {
            progress.describe(self.snapshot.layers[at].id().to_string());
            while self.snapshot.layers[at].values.is_none() {
                self.step(context, |snapshot| backward.solve(at, snapshot))?;
            }
        }
        let value = openings.value::<W, O, N>(context, self.snapshot)?;
        self.snapshot.answer = O::worth(value, &context.problem.rules);
        Ok(())
    }

    /// Does some work on one layer, and commits if that is due. The work may be left unfinished by that.
    fn step<W: Word>(
        &mut self,
        context: &Context<W>,
        work: impl FnOnce(&mut Snapshot) -> Work<()> + Send,
    ) -> Work<()> {
        // The checkpoint must let go of the scratch file before the next layer writes to it.
        let used_scratch =
            self.snapshot.unfinished.as_ref().is_some_and(|work| !work.gathering.runs.is_empty());
        match context.step(|| work(self.snapshot)).and_then(|()| Ok(context.control.check_pause()?)) {
            Ok(()) if !used_scratch => Ok(()),
            Ok(()) | Err(Stop::Paused(Pause::CheckpointDue)) => Ok(self.commit(context)?),
            stop => stop,
        }
    }

    fn commit<W: Word>(&mut self, context: &Context<W>) -> Result<()> {
        self.snapshot.bytes = context.log.sync()?;
        (self.commit)(self.snapshot)?;
        if self.snapshot.unfinished.as_ref().is_none_or(|work| work.gathering.runs.is_empty()) {
            let _ = fs::remove_file(&context.scratch);
        }
        context.control.restart_checkpoint_timer();
        Ok(())
    }
}
