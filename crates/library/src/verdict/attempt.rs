//! One engine on one target: how it is run with checkpoints, and what its outcome proves.

use std::fmt;

use certificate::{Oracle, Proof};
use rules::{Grid, Rules, Tile, keywords};
use runtime::control::{Control, Pause, Stop, Work};
use runtime::error::{Error, Result};
use search::{Conclusion, Search, SearchSnapshot};
use serde::{Deserialize, Serialize};
use store::{Folder, Part};
use sweep::{Estimate, Finding, Game, LayerRecord, Pass, Sweep, SweepSnapshot};

use super::line::{self, Line};
use super::options::Method;
use crate::storage::EngineRecord;

keywords! {
    /// Whether the target is reached whatever tiles appear.
    pub enum Verdict {
        /// The player has a strategy that wins against every spawn.
        Always = "always",
        /// Whoever chooses the spawns can prevent the target.
        NotAlways = "not-always",
        /// Neither has been proved.
        Unknown = "unknown",
    }
}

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
    Sweep(SweepSnapshot),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub afterstates: u64,
    /// For a sweep.
    pub finding: Option<Finding>,
    pub layers: Vec<LayerRecord>,
    pub line: Option<Line>,
}

/// What an attempt runs in.
pub struct Workplace<'a> {
    pub folder: &'a Folder,
    pub control: &'a Control,
    pub wants_proof: bool,
    /// Puts news in the run's checkpoint.
    pub commit: &'a mut dyn FnMut(News) -> Result<()>,
}

pub enum News {
    Saved(Snapshot),
    Ended(Outcome),
    Proved(Proof),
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
        match self.engine {
            Engine::Search { budget } => self.search(&rules, budget, snapshot, place),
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
        let save = |search: &mut Search, folder: &Folder| search.save(folder).map(Snapshot::Search);
        let conclusion = place.drive(&mut search, |search, control| Ok(search.advance(control)?), save)?;
        let (verdict, line) = match conclusion {
            Conclusion::Always => (Verdict::Always, None),
            Conclusion::NotAlways(play) => (Verdict::NotAlways, Some(Line::new(&play, true))),
            Conclusion::OverBudget => (Verdict::Unknown, None),
        };
        let outcome =
            Outcome { verdict, afterstates: search.settled(), finding: None, layers: Vec::new(), line };
        let held = search.bytes();
        place.conclude(rules, outcome, (&mut search, held), Search::is_safe, save)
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
        place.wants_proof &= snapshot.is_none_or(SweepSnapshot::has_every_layer);
        let game = Game::new(rules, pass).map_err(Error::Usage)?;
        let estimate = Estimate::new(&game, control.memory).keeping_layers(place.wants_proof);
        control.check_memory(estimate.bytes)?;
        let mut sweep = Sweep::new(game, &estimate, control.memory);
        sweep.keeps_layers = place.wants_proof;
        if let Some(snapshot) = snapshot {
            sweep.restore(place.folder, snapshot, control)??;
        }
        sweep.lead(snapshot, control);
        control.progress.begin(self.to_string(), sweep.decided, Some(estimate.boards));
        let save = |sweep: &mut Sweep, folder: &Folder| sweep.save(folder).map(Snapshot::Sweep);
        let finding = place.drive(&mut sweep, |sweep, control| Ok(sweep.advance(control)??), save)?;
        let verdict = match sweep.game().proves(finding) {
            Some(true) => Verdict::Always,
            Some(false) => Verdict::NotAlways,
            None => Verdict::Unknown,
        };
        let held = sweep.shrink();
        let line =
            (verdict == Verdict::NotAlways).then(|| line::find(rules, control.memory.saturating_sub(held)));
        let (afterstates, layers) = (sweep.decided, sweep.records().to_vec());
        let outcome = Outcome { verdict, afterstates, finding: Some(finding), layers, line: line.flatten() };
        let is_safe = |sweep: &Sweep, afterstate: &Grid, _| Some(sweep.is_safe(afterstate));
        place.conclude(rules, outcome, (&mut sweep, held), is_safe, save)
    }
}

impl Workplace<'_> {
    /// Advances an engine to its end, and saves it at every pause.
    fn drive<E, T>(
        &mut self,
        engine: &mut E,
        advance: impl Fn(&mut E, &Control) -> Work<T>,
        save: impl Fn(&mut E, &Folder) -> Result<Snapshot>,
    ) -> Work<T> {
        loop {
            self.control.restart_checkpoint_timer();
            let step = advance(engine, self.control);
            if let Err(Stop::Paused(_)) = step {
                (self.commit)(News::Saved(save(engine, self.folder)?))?;
            }
            if !matches!(step, Err(Stop::Paused(Pause::CheckpointDue))) {
                return step;
            }
        }
    }

    /// The verdict is committed first, so that it stands whatever becomes of its certificate.
    fn conclude<E: Sync>(
        &mut self,
        rules: &Rules,
        outcome: Outcome,
        (engine, held): (&mut E, u64),
        is_safe: impl Fn(&E, &Grid, usize) -> Option<bool> + Sync,
        save: impl Fn(&mut E, &Folder) -> Result<Snapshot>,
    ) -> Work<()> {
        let (verdict, folder) = (outcome.verdict, self.folder);
        (self.commit)(News::Ended(outcome))?;
        if !self.wants_proof || verdict == Verdict::Unknown {
            return Ok(());
        }
        self.control.progress.begin(format!("certificate for {}", rules.target), 0, None);
        let write = |engine: &mut E, control: &Control| {
            let oracle =
                Oracle { is_safe: &|afterstate, phase| is_safe(engine, afterstate, phase), bytes: held };
            Proof::write(rules, verdict == Verdict::Always, &oracle, folder, control)
        };
        let proof = self.drive(engine, write, save)?;
        Ok((self.commit)(News::Proved(proof))?)
    }
}

impl Snapshot {
    pub fn to_record(&self) -> EngineRecord {
        match self {
            Self::Search(search) => EngineRecord::new("search-1", search),
            Self::Sweep(sweep) => EngineRecord::new("sweep-1", sweep),
        }
    }

    pub fn from_record(record: &EngineRecord) -> std::result::Result<Self, String> {
        match record.format.as_str() {
            "search-1" => record.decode().map(Self::Search),
            "sweep-1" => record.decode().map(Self::Sweep),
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
            Engine::Sweep(Pass { horizon: Some((sum, past)), .. }) => {
                write!(f, "sweep for {target} (sums from {sum} count as {past})")
            }
            Engine::Sweep(_) => write!(f, "sweep for {target}"),
        }
    }
}
