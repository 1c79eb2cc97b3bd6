//! Runs the engine of an attempt, with checkpoints, and draws the verdict from how it ends.

use std::sync::OnceLock;

use certificate::{Oracle, Proof};
use results::{Line, Verdict};
use rules::{Grid, Rules};
use runtime::control::{Control, Pause, Stop, Work};
use runtime::error::{Error, Result};
use search::{Conclusion, Search};
use store::Folder;
use sweep::{Estimate, Finding, Game, Pass, Sweep};

use super::attempt::{Attempt, AttemptOutcome, Engine, Snapshot};
use super::time_left::WorkLeft;
use super::{line, sweep_cost};
use crate::cost::{Cost, Machine};

/// What an attempt runs in.
pub struct Workplace<'a> {
    pub folder: &'a Folder,
    pub control: &'a Control,
    pub plan: Option<&'a Cost>,
    pub wants_proof: bool,
    /// Whether a search for the same target has given up.
    pub was_searched: bool,
    /// Puts news in the run's checkpoint.
    pub commit: &'a mut dyn FnMut(News) -> Result<()>,
}

pub enum News {
    Saved(Snapshot),
    Ended(AttemptOutcome),
    Proved(Proof),
    /// The attempt needs its snapshot no longer.
    Released,
}

impl Attempt {
    /// Starts afresh, or from a snapshot. After a pause, all that was decided is on disk.
    pub fn run(&self, rules: &Rules, snapshot: Option<&Snapshot>, place: Workplace) -> Work<()> {
        let rules = rules.with_target(self.target);
        place.control.progress.foresee(None);
        match self.engine {
            Engine::Search { budget } => {
                self.search(&rules, budget, snapshot, place).map_err(|stop| stop.allowing_for_growth(0))
            }
            Engine::Sweep(pass) => self.sweep(&rules, pass, snapshot, place),
        }
    }

    fn search(
        &self,
        rules: &Rules,
        budget: Option<u64>,
        snapshot: Option<&Snapshot>,
        mut place: Workplace,
    ) -> Work<()> {
        let mut search = Search::new(rules, budget);
        if let Some(Snapshot::Search(snapshot)) = snapshot {
            search.restore(place.folder, snapshot, place.control)?;
        }
        place.control.progress.begin(self.to_string(), search.settled(), None);
        let conclusion = place.drive(&mut search, |search, control| Ok(search.advance(control)?))?;
        let (verdict, line) = match conclusion {
            Conclusion::Always => (Verdict::Always, None),
            Conclusion::NotAlways(play) => (Verdict::NotAlways, Some(Line { forced: true, play })),
            Conclusion::OverBudget => (Verdict::Unknown, None),
        };
        let outcome = AttemptOutcome {
            verdict,
            afterstates: search.settled(),
            finding: None,
            layers: Vec::new(),
            line,
            last_safe_boards: None,
        };
        let held = search.bytes();
        place.conclude(rules, outcome, &mut search, held)
    }

    fn sweep(
        &self,
        rules: &Rules,
        pass: Pass,
        snapshot: Option<&Snapshot>,
        mut place: Workplace,
    ) -> Work<()> {
        let control = place.control;
        let snapshot = if let Some(Snapshot::Sweep(snapshot)) = snapshot { Some(snapshot) } else { None };
        place.wants_proof &= snapshot.is_none_or(sweep::Snapshot::has_every_layer);
        let game = Game::new(rules, pass).map_err(Error::Usage)?;
        let estimate = Estimate::new(&game, place.wants_proof);
        let machine = Machine::at_work(control, place.folder.path());
        let cost = sweep_cost::cost(&game, &estimate, &machine, 1.0);
        // The widest layers come first, so a sweep that is past its middle needs no more disk than it has had.
        let is_early = snapshot.is_none_or(|snapshot| snapshot.decided < estimate.boards / 2);
        let unwritten = cost.disk_bytes.saturating_sub(bytes_in(place.folder));
        if let Some(shortage) =
            machine.disk_shortage(unwritten).filter(|_| is_early && control.time_left().is_none())
        {
            return Err(shortage.into());
        }
        let mut sweep = Sweep::start(game, &estimate, place.folder, snapshot, control)?;
        control.progress.begin(self.to_string(), sweep.decided, Some(estimate.boards));
        let planned = place.plan.and_then(|plan| plan.seconds_of(&self.to_string()));
        let (seconds, later_seconds) = planned.unwrap_or((cost.seconds, 0.0));
        let work_left = WorkLeft::new(&sweep, &estimate, seconds, later_seconds, &control.progress);
        let finding = place.drive(&mut sweep, |sweep, control| {
            sweep.advance_watched(control, |sweep| work_left.update(sweep, &control.progress))
        })?;
        control.progress.foresee(None);
        let verdict = match sweep.game().proves(finding) {
            Some(true) => Verdict::Always,
            Some(false) => Verdict::NotAlways,
            None => Verdict::Unknown,
        };
        let last_safe_boards =
            matches!(finding, Finding::EmptyLayer(_)).then(|| sweep.last_safe_boards()).transpose()?;
        let held = sweep.shrink(control)?;
        let line = (verdict == Verdict::NotAlways)
            .then(|| line::find(rules, control.memory.saturating_sub(held), place.was_searched));
        let (afterstates, layers) = (sweep.decided, sweep.records().to_vec());
        let outcome = AttemptOutcome {
            verdict,
            afterstates,
            finding: Some(finding),
            layers,
            line: line.flatten(),
            last_safe_boards,
        };
        place.conclude(rules, outcome, &mut sweep, held)?;
        (place.commit)(News::Released)?;
        sweep.delete_layers(control)
    }
}

fn bytes_in(folder: &Folder) -> u64 {
    folder.names().filter_map(|name| folder.path().join(name).metadata().ok()).map(|file| file.len()).sum()
}

/// What an attempt needs of either engine.
trait Resumable: Sync {
    fn snapshot(&mut self, folder: &Folder, control: &Control) -> Work<Snapshot>;

    /// The checkpoint now holds this snapshot.
    fn saved(&mut self, _snapshot: &Snapshot, _control: &Control) -> Work<()> {
        Ok(())
    }

    fn prove(
        &self,
        rules: &Rules,
        is_always: bool,
        held: u64,
        folder: &Folder,
        control: &Control,
    ) -> Work<Proof>;
}

impl Resumable for Search {
    fn snapshot(&mut self, folder: &Folder, _: &Control) -> Work<Snapshot> {
        Ok(Snapshot::Search(self.save(folder)?))
    }

    fn prove(
        &self,
        rules: &Rules,
        is_always: bool,
        held: u64,
        folder: &Folder,
        control: &Control,
    ) -> Work<Proof> {
        let oracle = Oracle { is_safe: &|afterstate, phase| self.is_safe(afterstate, phase), bytes: held };
        Proof::write(rules, is_always, &oracle, folder, control)
    }
}

impl Resumable for Sweep {
    fn snapshot(&mut self, folder: &Folder, control: &Control) -> Work<Snapshot> {
        self.save(folder, control).map(Snapshot::Sweep)
    }

    fn saved(&mut self, snapshot: &Snapshot, control: &Control) -> Work<()> {
        if let Snapshot::Sweep(snapshot) = snapshot { self.committed(snapshot, control) } else { Ok(()) }
    }

    fn prove(
        &self,
        rules: &Rules,
        is_always: bool,
        held: u64,
        folder: &Folder,
        control: &Control,
    ) -> Work<Proof> {
        // A layer that cannot be read leaves the prover without an answer. The cause is what the user must hear.
        let fault = OnceLock::new();
        let is_safe = |afterstate: &Grid, _| self.is_safe(afterstate).map_err(|error| fault.set(error)).ok();
        let proof =
            Proof::write(rules, is_always, &Oracle { is_safe: &is_safe, bytes: held }, folder, control);
        fault.into_inner().map_or(proof, |error| Err(error.into()))
    }
}

impl Workplace<'_> {
    /// Advances an engine to its end, and saves it at every pause.
    fn drive<E: Resumable, T>(
        &mut self,
        engine: &mut E,
        advance: impl Fn(&mut E, &Control) -> Work<T>,
    ) -> Work<T> {
        loop {
            self.control.restart_checkpoint_timer();
            let step = advance(engine, self.control);
            if let Err(Stop::Paused(_)) = step {
                let snapshot = engine.snapshot(self.folder, self.control)?;
                (self.commit)(News::Saved(snapshot.clone()))?;
                engine.saved(&snapshot, self.control)?;
            }
            if !matches!(step, Err(Stop::Paused(Pause::CheckpointDue))) {
                return step;
            }
        }
    }

    /// The verdict is committed first, so that it stands whatever becomes of its certificate. `held` is the engine's memory.
    fn conclude(
        &mut self,
        rules: &Rules,
        outcome: AttemptOutcome,
        engine: &mut impl Resumable,
        held: u64,
    ) -> Work<()> {
        let (verdict, folder) = (outcome.verdict, self.folder);
        (self.commit)(News::Ended(outcome))?;
        if !self.wants_proof || verdict == Verdict::Unknown {
            return Ok(());
        }
        self.control.progress.begin(format!("certificate for {}", rules.target), 0, None);
        let proof = self.drive(engine, |engine, control| {
            let proof = engine.prove(rules, verdict == Verdict::Always, held, folder, control);
            proof.map_err(|stop| stop.allowing_for_growth(0))
        })?;
        Ok((self.commit)(News::Proved(proof))?)
    }
}
