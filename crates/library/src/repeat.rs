//! Repeats the layers of a sweep's result with the second solver, and compares them.
//!
//! Only `result.json` is read: its rules say which game to solve, and its layers what to expect. So a
//! result can be checked without its run folder, and nothing is written.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use checker::solver::{Layer, Layers, Solver};
use rules::{Player, Rules, Setup, Tile, keywords};
use runtime::control::{Control, Pause, base_bytes, to_milliseconds};
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use sweep::{Pass, PastHorizon, second_solver_game};

use crate::input;
use crate::runner::Runner;

/// The solver's own tables, which do not depend on the layer.
const TABLE_BYTES: u64 = 16 << 20;

keywords! {
    pub enum Agreement { Same = "same", Different = "different", Unknown = "unknown" }
}

/// What came of repeating a result.
#[derive(Debug, Serialize)]
pub struct Repetition {
    /// `Same` only if every layer that was asked for was repeated.
    pub agreement: Agreement,
    /// How many layers the result has.
    pub recorded_layers: usize,
    /// Whether they go down to the start, or to a layer with no safe board. No verdict follows from fewer.
    pub reaches_an_end: bool,
    /// Why the work ended early, or did not begin.
    pub stopped: Option<String>,
    /// The first layer that differs. The layers below it depend on it, and are not repeated.
    pub difference: Option<Difference>,
    pub rules: Setup,
    pub seconds: f64,
    /// The layers that were found the same, from the top down.
    pub layers: Vec<LayerFacts>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub recorded: LayerFacts,
    pub repeated: LayerFacts,
}

/// What is compared of a layer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerFacts {
    pub sum: u64,
    pub boards: u64,
    pub safe: u64,
    pub boards_by_large_tiles: BTreeMap<u32, u64>,
    pub safe_by_large_tiles: BTreeMap<u32, u64>,
    pub digest: String,
}

/// The game and the layers that a sweep's result records.
pub struct RecordedSweep {
    rules: Rules,
    solver: Solver,
    layers: Vec<LayerFacts>,
}

impl RecordedSweep {
    /// `path` is a `result.json`, or the run folder that holds one.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(store::RESULT) } else { path.into() };
        let text = input::read_list(&path).map_err(Error::Usage)?;
        Self::parse(&text)
            .map_err(|why| Error::Usage(format!("{} cannot be repeated: {why}", path.display())))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let not_a_result = |cause| format!("it is not a result of solve2048 ({cause})");
        let Kind { format, version } = serde_json::from_str(text).map_err(not_a_result)?;
        if format != "solve2048-result" {
            return Err("it is not the result of a verdict".into());
        } else if version != 1 {
            return Err(format!("it has format version {version}, which this solve2048 does not read"));
        }
        let result: StoredResult = serde_json::from_str(text).map_err(not_a_result)?;
        if result.layers.is_empty() {
            return Err(
                "it has no layers. A sweep records each as it ends; for a certificate, use `check`".into()
            );
        } else if !result.layers.is_sorted_by(|above, below| above.sum > below.sum) {
            return Err("its layers are not in order from the top down".into());
        }
        let setup = Setup { target: result.swept_target().or(result.rules.target), ..result.rules.clone() };
        let rules = setup.validate().map_err(|why| why.to_string())?;
        if let Player::Keys(_) = rules.player {
            return Err("no sweep takes a list of keys as its player".into());
        }
        let solver = Solver::new(second_solver_game(&rules, result.pass()?))?;
        Ok(Self { rules, solver, layers: result.layers })
    }

    /// Repeats the top `count` layers, or all of them. Starts nothing if they do not fit in memory.
    pub fn repeat(&self, count: Option<usize>, runner: &Runner) -> Repetition {
        let expected = &self.layers[..count.unwrap_or(usize::MAX).clamp(1, self.layers.len())];
        let (started, mut layers) = (Instant::now(), Vec::new());
        let outcome = runner.run(|control| self.compare(expected, control, &mut layers));
        let (agreement, difference, stopped) = match outcome {
            Ok(None) => (Agreement::Same, None, None),
            Ok(difference) => (Agreement::Different, difference, None),
            Err(why) => (Agreement::Unknown, None, Some(why)),
        };
        let (rules, seconds) = (self.rules.setup(), to_milliseconds(started.elapsed().as_secs_f64()));
        let start_sum = *self.rules.start_sums().end();
        Repetition {
            agreement,
            recorded_layers: self.layers.len(),
            reaches_an_end: self.layers.last().is_some_and(|last| last.safe == 0 || last.sum <= start_sum),
            stopped,
            difference,
            rules,
            seconds,
            layers,
        }
    }

    /// Fails with the reason for a stop. Adds each layer that agrees to `same`.
    fn compare(
        &self,
        expected: &[LayerFacts],
        control: &Control,
        same: &mut Vec<LayerFacts>,
    ) -> std::result::Result<Option<Difference>, String> {
        let check_stop = || control.check_stop().map_err(|pause| pause.in_words(control.memory));
        let mut layers = Layers::new(&self.solver);
        let lowest = expected.last().map_or(u64::MAX, |layer| layer.sum);
        for (sum, bytes) in layers.memory().take_while(|&(sum, _)| sum >= lowest) {
            check_stop()?;
            let needed = bytes.saturating_add(base_bytes(rayon::current_num_threads() as u64) + TABLE_BYTES);
            if needed > control.memory {
                let fitting = expected.iter().take_while(|layer| layer.sum > sum).count();
                let hint =
                    if fitting > 0 { format!(". `--layers {fitting}` would fit") } else { String::new() };
                return Err(format!(
                    "at the sum {sum} {}{hint}",
                    Pause::Memory(needed).in_words(control.memory)
                ));
            }
        }

        let total = expected.iter().fold(0, |total: u64, layer| total.saturating_add(layer.boards));
        control.progress.begin("second solver".into(), 0, Some(total));
        for (index, recorded) in expected.iter().enumerate() {
            control.progress.describe(format!(
                "layer {} of {}, sum {}",
                index + 1,
                expected.len(),
                recorded.sum
            ));
            // Either side may leave out a layer that has no board, and no other.
            let mut repeated = LayerFacts::empty(recorded.sum);
            while layers.next_sum() >= Some(recorded.sum) {
                let Some(layer) = layers.solve_next(|| control.check_stop().is_err()) else {
                    return check_stop().and(Err("it was interrupted".into()));
                };
                if layer.sum == recorded.sum {
                    repeated = layer.into();
                } else if layer.boards > 0 {
                    return Ok(Some(Difference {
                        recorded: LayerFacts::empty(layer.sum),
                        repeated: layer.into(),
                    }));
                }
            }
            if repeated != *recorded {
                return Ok(Some(Difference { recorded: recorded.clone(), repeated }));
            }
            control.progress.advance(repeated.boards);
            same.push(repeated);
        }
        Ok(None)
    }
}

impl LayerFacts {
    fn empty(sum: u64) -> Self {
        Layer { sum, digest: blake3::hash(&[]).to_string(), ..Layer::default() }.into()
    }
}

impl From<Layer> for LayerFacts {
    fn from(layer: Layer) -> Self {
        let Layer { sum, boards, safe, boards_by_large_tiles, safe_by_large_tiles, digest } = layer;
        Self { sum, boards, safe, boards_by_large_tiles, safe_by_large_tiles, digest }
    }
}

#[derive(Deserialize)]
struct Kind {
    format: String,
    version: u64,
}

/// The fields of `result.json` that say which game was swept, and what was found.
#[derive(Deserialize)]
struct StoredResult {
    rules: Setup,
    attempts: Vec<StoredAttempt>,
    threshold: Option<Tile>,
    large_tile: Option<Tile>,
    horizon: Option<u64>,
    past_horizon: Option<PastHorizon>,
    min_mass: Option<u64>,
    max_mass: Option<u64>,
    max_large_tiles: Option<u32>,
    pruned: Option<bool>,
    #[serde(default)]
    layers: Vec<LayerFacts>,
}

#[derive(Deserialize)]
struct StoredAttempt {
    target: u64,
    verdict: String,
    finished: bool,
}

impl StoredResult {
    /// A run for the largest tile tries several targets. Its layers are those of the unfinished attempt,
    /// or else of the lowest loss, or else of the highest win, or else of the last attempt.
    fn swept_target(&self) -> Option<u64> {
        let targets = |verdict: &'static str| {
            self.attempts
                .iter()
                .filter(move |attempt| attempt.verdict == verdict)
                .map(|attempt| attempt.target)
        };
        let last = self.attempts.last()?;
        let decisive = targets("not-always").min().or(targets("always").max());
        decisive.filter(|_| last.finished).or(Some(last.target))
    }

    fn pass(&self) -> std::result::Result<Pass, String> {
        if self.horizon.is_some() && self.past_horizon.is_none() {
            return Err("it has a horizon, but no `past_horizon`".into());
        }
        Ok(Pass {
            threshold: self.threshold,
            horizon: self.horizon.zip(self.past_horizon),
            min_mass: self.min_mass.unwrap_or(0),
            floor: 0,
            large_tile: self.large_tile,
            max_mass: self.max_mass,
            max_large_tiles: self.max_large_tiles,
            is_pruned: self.pruned == Some(true),
        })
    }
}
