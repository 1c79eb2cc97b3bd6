//! How far a repetition is. With a folder, this is its checkpoint, and `repeat.json` is written from it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use checker::solver::{FewSafe, Layer, Layers};
use results::{AskedRules, Build};
use runtime::control::{Pause, need_in_words, to_milliseconds};
use runtime::error::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Folder, Part};
use sweep::{Snapshot, Sweep};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::record::{REPORT_FILE, RecordedSweep};
use super::report::{Agreement, Difference, FORMAT, Repetition, VERSION};
use super::{COMMAND, Scope};
use crate::checkpoint::typed;
use crate::storage::{self, EngineRecord, Stored, current_build};
use crate::verdict::{Attempt, Engine, Verdict};

const SWEEP_RECORD: &str = "sweep-2";

/// The first difference, if the work came to its end, and otherwise why it stopped.
pub type Ending = std::result::Result<Option<Difference>, String>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RepeatHistory {
    /// By sum.
    pub confirmed: BTreeMap<u64, Layer>,
    /// The layers that confirmed ones were decided from, and that were not confirmed themselves. By sum.
    assumed: BTreeMap<u64, Layer>,
    /// How many of the confirmed layers came from earlier reports.
    taken_on_trust: usize,
    /// The bits of the layers that the next ones follow from, by sum.
    pub saved: BTreeMap<u64, Part>,
    /// The sum down to which `sweep` is making layers to start from.
    pub sweep_goal: Option<u64>,
    #[serde(skip)]
    pub sweep: Option<Snapshot>,
    seconds: f64,
    cpu_seconds: f64,
}

pub struct Journal<'a> {
    pub folder: Option<Folder>,
    pub history: RepeatHistory,
    /// What would be enough with a folder, if the work was refused for lack of one.
    pub least_memory: Option<u64>,
    record: &'a RecordedSweep,
    scope: &'a Scope,
    built_from: Vec<Build>,
    /// The clock and the process's CPU seconds when the history's times were last brought up to date.
    counted_until: (Instant, f64),
}

impl<'a> Journal<'a> {
    /// Takes up the work in the scope's folder if it is on the same game. Anything else there is refused.
    pub fn open(record: &'a RecordedSweep, scope: &'a Scope) -> Result<Self> {
        let mut journal = Self {
            folder: None,
            history: RepeatHistory::default(),
            least_memory: None,
            record,
            scope,
            built_from: Vec::new(),
            counted_until: (Instant::now(), cpu_seconds()),
        };
        let Some(path) = &scope.out else { return Ok(journal) };
        let folder = Folder::lock(path)?;
        match storage::read(&folder)? {
            None if path.join(REPORT_FILE).exists() => {
                return Err(folder.occupied(&format!(
                    "a report of `repeat` without its checkpoint. {}",
                    how_to_keep(path)
                )));
            }
            None if folder.holds_run_files() => {
                return Err(
                    folder.occupied("the files of another run, but no work of `repeat` to go on with")
                );
            }
            None => {}
            Some(stored) if stored.kind != COMMAND => {
                return Err(folder.occupied(&format!("a run of `{}`", stored.kind)));
            }
            Some(stored) => {
                let rules: rules::Setup = typed(stored.rules, &folder)?;
                if rules != record.sweep.rules.setup() || record.game != typed(stored.options, &folder)? {
                    return Err(folder.occupied("the repeat of another game"));
                }
                journal.built_from = stored.built_from;
                journal.history = typed(stored.history, &folder)?;
                let snapshot = stored.engine.map(|engine| match &*engine.format {
                    SWEEP_RECORD => engine.decode(),
                    _ => Err(engine.unknown()),
                });
                journal.history.sweep = snapshot.transpose().map_err(|why| storage::too_new(&folder, why))?;
            }
        }
        if let Some(sum) = record.first_other(journal.history.assumed.values()) {
            return Err(
                folder.occupied(&format!("the repeat of a result with another layer at the sum {sum}"))
            );
        }
        folder.tidy(&journal.parts())?;
        journal.folder = Some(folder);
        journal.write_checkpoint()?;
        Ok(journal)
    }

    pub fn warnings(&self) -> &[String] {
        self.folder.as_ref().map_or(&[], Folder::warnings)
    }

    /// Counts the layers of an earlier report as confirmed. Its cost counts too, in the share of them that is new.
    pub fn take_up(&mut self, earlier: Repetition) {
        let mut boards = 0.0;
        let mut new_boards = 0.0;
        for layer in earlier.layers {
            boards += layer.boards as f64;
            if self.record.find(layer.sum).is_some() && !self.history.confirmed.contains_key(&layer.sum) {
                new_boards += layer.boards as f64;
                self.history.taken_on_trust += 1;
                self.add(layer);
            }
        }
        if new_boards > 0.0 {
            self.history.seconds += earlier.seconds * new_boards / boards;
            self.history.cpu_seconds += earlier.cpu_seconds * new_boards / boards;
            earlier.built_from.into_iter().for_each(|build| build.join(&mut self.built_from));
        }
    }

    /// Adds a layer that this build has found the same.
    pub fn confirm(&mut self, layer: Layer) {
        current_build().join(&mut self.built_from);
        self.add(layer);
    }

    /// The layer holds only for the layers above that it was decided from, so those are noted too.
    fn add(&mut self, layer: Layer) {
        for tile in self.record.solver.game().spawns_to_try(layer.sum) {
            let above = self.record.find(layer.sum + tile);
            if let Some(above) = above.filter(|above| !self.history.confirmed.contains_key(&above.sum)) {
                self.history.assumed.insert(above.sum, above.clone());
            }
        }
        self.history.assumed.remove(&layer.sum);
        self.history.confirmed.insert(layer.sum, layer);
    }

    /// For work that goes on. If the process is killed, `repeat.json` still says what is confirmed.
    pub fn save(&mut self) -> Result<()> {
        self.write(Err("it is under way, or was killed".into())).map(drop)
    }

    pub fn close(mut self, ending: Ending) -> Result<Repetition> {
        if matches!(ending, Ok(None)) && self.is_complete() {
            self.history.saved.clear();
        }
        self.write(ending)
    }

    pub fn explain(&self, pause: Pause, memory: u64) -> String {
        let why = pause.in_words(memory);
        match self.least_memory.filter(|&least| Pause::Memory(least) != pause) {
            Some(least) => format!("{why}. With `--out DIR`, {} would do", need_in_words(least)),
            None => why,
        }
    }

    fn is_complete(&self) -> bool {
        let is_confirmed = |layer: &Layer| self.history.confirmed.get(&layer.sum) == Some(layer);
        self.record.reaches_an_end() && self.record.layers.iter().all(is_confirmed)
    }

    fn write(&mut self, ending: Ending) -> Result<Repetition> {
        let (since, cpu_before) = std::mem::replace(&mut self.counted_until, (Instant::now(), cpu_seconds()));
        self.history.seconds += since.elapsed().as_secs_f64();
        self.history.cpu_seconds += self.counted_until.1 - cpu_before;
        self.write_checkpoint()?;
        let report = self.report(ending);
        if let Some(folder) = &self.folder {
            let json = serde_json::to_string_pretty(&report).expect("its keys are text") + "\n";
            folder.write_file(REPORT_FILE, json.as_bytes())?;
        }
        Ok(report)
    }

    fn write_checkpoint(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let stored = Stored {
            kind: COMMAND.into(),
            rules: json!(self.record.sweep.rules.setup()),
            options: json!(self.record.game),
            built_from: self.built_from.clone(),
            history: json!(self.history),
            engine: self.history.sweep.as_ref().map(|snapshot| EngineRecord::new(SWEEP_RECORD, snapshot)),
        };
        stored.write(folder, &self.parts())?;
        if self.history.sweep.is_none() {
            Sweep::delete_layers_in(folder);
        }
        Ok(())
    }

    fn parts(&self) -> Vec<Part> {
        let of_sweep = self.history.sweep.iter().flat_map(Snapshot::parts);
        self.history.saved.values().cloned().chain(of_sweep).collect()
    }

    fn report(&self, ending: Ending) -> Repetition {
        let record = self.record;
        let is_confirmed = |layer: &&Layer| self.history.confirmed.get(&layer.sum) == Some(layer);
        let layers = Vec::from_iter(record.layers.iter().filter(is_confirmed).cloned());
        let (agreement, difference, stopped) = match ending {
            Ok(None) => (Agreement::Same, None, None),
            Ok(difference) => (Agreement::Different, difference, None),
            Err(why) => (Agreement::Unknown, None, Some(why)),
        };
        let complete = agreement == Agreement::Same && self.is_complete();
        let ends_in_a_loss =
            agreement == Agreement::Same && layers.last() == Some(record.last()) && record.shows_a_loss();
        Repetition {
            format: FORMAT.into(),
            version: VERSION,
            agreement,
            complete,
            proves: (complete && ends_in_a_loss).then_some(Verdict::NotAlways),
            ends_in_a_loss,
            sweep: Attempt { target: record.sweep.rules.target, engine: Engine::Sweep(record.sweep.pass) }
                .to_string(),
            recorded_layers: record.layers.len(),
            reaches_an_end: record.reaches_an_end(),
            rests_on: self.history.assumed.values().rev().cloned().collect(),
            taken_on_trust: self.history.taken_on_trust,
            stopped,
            difference,
            rules: AskedRules { rules: record.sweep.rules.clone(), has_target: true },
            game: record.game,
            solver: match self.scope.last_layers {
                Some(_) => FewSafe::SOURCE_FILE.into(),
                None => Layers::source_file(&record.solver).into(),
            },
            command: self.scope.command.clone(),
            seconds: to_milliseconds(self.history.seconds),
            cpu_seconds: to_milliseconds(self.history.cpu_seconds),
            built_from: self.built_from.clone(),
            layers,
        }
    }
}

/// For the error about a folder whose work cannot go on, though it has a report.
pub fn how_to_keep(folder: &Path) -> String {
    format!("`--confirmed {}` carries its confirmed layers over to a new folder", folder.display())
}

/// Of this process so far, or 0 where the system does not say.
fn cpu_seconds() -> f64 {
    let Ok(pid) = sysinfo::get_current_pid() else { return 0.0 };
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().with_cpu(),
    );
    system.process(pid).map_or(0.0, |process| process.accumulated_cpu_time() as f64 / 1000.0)
}
