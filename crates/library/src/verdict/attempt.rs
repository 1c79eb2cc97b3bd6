//! One engine on one target: how it is run with checkpoints, and what its outcome proves.

use std::fmt;
use std::sync::OnceLock;

use certificate::{Oracle, Proof};
use results::{Line, Method, Verdict};
use rules::{Grid, Rules, Tile};
use runtime::control::{Control, Pause, Stop, Work};
use runtime::error::{Error, Result};
use search::{Conclusion, Search, SearchSnapshot};
use serde::{Deserialize, Serialize};
use store::{Folder, Part};
use sweep::{Estimate, Finding, Game, LayerRecord, Pass, Sweep};

use super::line;
use super::sweep_cost;
use super::time_left::WorkLeft;
use crate::cost::{Cost, Machine};
use crate::storage::EngineRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub target: Tile,
    pub engine: Engine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    /// It gives up after settling `budget` afterstates.
    Search {
        budget: Option<u64>,
    },
    Sweep(Pass),
}

/// How far an engine is with an attempt.
#[derive(Clone, Debug)]
pub enum Snapshot {
    Search(SearchSnapshot),
    Sweep(sweep::Snapshot),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub afterstates: u64,
    /// For a sweep.
    pub finding: Option<Finding>,
    pub layers: Vec<LayerRecord>,
    pub line: Option<Line>,
    /// For a sweep that ended at a layer with no safe board.
    #[serde(default)]
    pub last_safe_boards: Option<Vec<String>>,
}

/// What an attempt runs in.
pub struct Workplace<'a> {
    pub folder: &'a Folder,
    pub control: &'a Control,
    pub plan: Option<&'a Cost>,
    pub wants_proof: bool,
    /// Puts news in the run's checkpoint.
    pub commit: &'a mut dyn FnMut(News) -> Result<()>,
}

pub enum News {
    Saved(Snapshot),
    Ended(Outcome),
    Proved(Proof),
    /// The attempt needs its snapshot no longer.
    Released,
}

impl Attempt {
    pub fn method(&self) -> Method {
        match self.engine {
            Engine::Search { .. } => Method::Search,
            Engine::Sweep(Pass { threshold: None, .. }) => Method::Sweep,
            Engine::Sweep(_) => Method::Coarse,
        }
    }

    pub fn pass(&self) -> Option<Pass> {
        match self.engine {
            Engine::Sweep(pass) => Some(pass),
            Engine::Search { .. } => None,
        }
    }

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
            Conclusion::NotAlways(play) => (Verdict::NotAlways, Some(Line::new(&play, true))),
            Conclusion::OverBudget => (Verdict::Unknown, None),
        };
        let outcome = Outcome {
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
        let line =
            (verdict == Verdict::NotAlways).then(|| line::find(rules, control.memory.saturating_sub(held)));
        let (afterstates, layers) = (sweep.decided, sweep.records().to_vec());
        let outcome = Outcome {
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
        outcome: Outcome,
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

impl Snapshot {
    pub fn to_record(&self) -> EngineRecord {
        match self {
            Self::Search(search) => EngineRecord::new("search-1", search),
            Self::Sweep(sweep) => EngineRecord::new("sweep-2", sweep),
        }
    }

    pub fn from_record(record: &EngineRecord) -> std::result::Result<Self, String> {
        match record.format.as_str() {
            "search-1" => record.decode().map(Self::Search),
            "sweep-1" => {
                record.decode::<sweep::released::Snapshot>().map(|released| Self::Sweep(released.into()))
            }
            "sweep-2" => record.decode().map(Self::Sweep),
            _ => Err(record.unknown()),
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        match self {
            Self::Search(search) => search.parts.clone(),
            Self::Sweep(sweep) => sweep.parts(),
        }
    }

    pub fn afterstates(&self) -> u64 {
        match self {
            Self::Search(search) => search.settled,
            Self::Sweep(sweep) => sweep.decided,
        }
    }

    pub fn layers(&self) -> &[LayerRecord] {
        match self {
            Self::Search(_) => &[],
            Self::Sweep(sweep) => &sweep.records,
        }
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target;
        match self.engine {
            Engine::Search { budget: None } => write!(f, "search for {target}"),
            Engine::Search { budget: Some(budget) } => {
                write!(f, "search for {target} (at most {budget} afterstates)")
            }
            Engine::Sweep(Pass { threshold: Some(threshold), horizon, .. }) => {
                let horizon = horizon.map_or(String::new(), |(sum, _)| format!(", horizon {sum}"));
                write!(f, "coarse sweep for {target} (threshold {threshold}{horizon})")
            }
            Engine::Sweep(pass) => {
                let large = pass.large_tile.map_or(0, Tile::value);
                let limits = [
                    pass.horizon.map(|(sum, past)| format!("sums from {sum} count as {past}")),
                    pass.max_mass
                        .map(|most| format!("lost if the tiles of {large} or more add up to over {most}")),
                    pass.max_large_tiles
                        .map(|most| format!("lost with over {most} tiles of {large} or more")),
                ];
                let sweep = if pass.is_pruned { "pruned sweep" } else { "sweep" };
                match rules::text::join(limits.into_iter().flatten(), "; ").as_str() {
                    "" => write!(f, "{sweep} for {target}"),
                    limits => write!(f, "{sweep} for {target} ({limits})"),
                }
            }
        }
    }
}
