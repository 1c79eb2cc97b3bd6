//! What a sweep's `result.json` says: which game was solved, and what each layer came to.

use std::path::Path;

use checker::solver::{Layer, Solver};
use rules::{Player, Setup, Tile};
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use sweep::{Finding, Game, Pass, PastHorizon, second_solver_game};

use crate::input;

pub struct RecordedSweep {
    /// The game as the result words it, as the sweep takes it, and as the second solver does.
    pub(super) game: SweptGame,
    pub(super) sweep: Game,
    pub(super) solver: Solver,
    /// From the top down. There is at least one.
    pub(super) layers: Vec<Layer>,
    /// The result draws a verdict from these layers.
    pub(super) has_verdict: bool,
}

/// How a sweep's game differs from the real one, by the fields of `result.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SweptGame {
    threshold: Option<Tile>,
    horizon: Option<u64>,
    past_horizon: Option<PastHorizon>,
    min_mass: Option<u64>,
    large_tile: Option<Tile>,
    max_mass: Option<u64>,
    max_large_tiles: Option<u32>,
    pruned: Option<bool>,
}

impl RecordedSweep {
    /// `path` is a `result.json`, or the run folder that holds one.
    pub fn open(path: &Path) -> Result<Self> {
        if path.join(super::report::FILE).exists() && !path.join(store::RESULT).exists() {
            let name = path.display();
            return Err(Error::Usage(format!(
                "{name} holds the work of `repeat`. To go on with it: repeat RESULT --out {name}"
            )));
        }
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
        let target = result.swept().map(|attempt| attempt.target).or(result.rules.target);
        let setup = Setup { target, ..result.rules.clone() };
        let rules = setup.validate().map_err(|why| why.to_string())?;
        if let Player::Keys(_) = rules.player {
            return Err("no sweep takes a list of keys as its player".into());
        }
        let pass = result.game.pass()?;
        Ok(Self {
            solver: Solver::new(second_solver_game(&rules, pass))?,
            sweep: Game::new(&rules, pass)?,
            has_verdict: result.swept().is_some_and(|attempt| attempt.verdict != "unknown"),
            game: SweptGame::of(pass),
            layers: result.layers,
        })
    }

    pub(super) fn last(&self) -> &Layer {
        self.layers.last().expect("a result with no layer is refused")
    }

    pub(super) fn reaches_an_end(&self) -> bool {
        self.sweep.reaches_an_end(self.last().sum, self.last().safe)
    }

    /// Whether the last layer has no safe board, in a game in which that proves a real loss.
    pub(super) fn shows_a_loss(&self) -> bool {
        let Layer { sum, safe, .. } = *self.last();
        self.sweep.is_dead_end(sum, safe) && self.sweep.proves(Finding::EmptyLayer(sum)) == Some(false)
    }

    /// The sum of the first of these layers that the record has otherwise. Those below its last are not judged.
    pub(super) fn first_other<'a>(&self, mut layers: impl Iterator<Item = &'a Layer>) -> Option<u64> {
        layers
            .find(|layer| layer.sum >= self.last().sum && **layer != self.expects(layer.sum))
            .map(|layer| layer.sum)
    }

    pub(super) fn find(&self, sum: u64) -> Option<&Layer> {
        self.layers.binary_search_by(|layer| sum.cmp(&layer.sum)).ok().map(|at| &self.layers[at])
    }

    /// A result may leave out a layer that has no board, and no other.
    pub(super) fn expects(&self, sum: u64) -> Layer {
        self.find(sum).cloned().unwrap_or_else(|| Layer::empty(sum))
    }
}

impl SweptGame {
    fn of(pass: Pass) -> Self {
        let (horizon, past_horizon) = pass.horizon.unzip();
        Self {
            threshold: pass.threshold,
            horizon,
            past_horizon,
            min_mass: Some(pass.min_mass),
            large_tile: pass.large_tile,
            max_mass: pass.max_mass,
            max_large_tiles: pass.max_large_tiles,
            pruned: Some(pass.is_pruned),
        }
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
    #[serde(flatten)]
    game: SweptGame,
    #[serde(default)]
    layers: Vec<Layer>,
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
    fn swept(&self) -> Option<&StoredAttempt> {
        let with =
            |verdict: &'static str| self.attempts.iter().filter(move |attempt| attempt.verdict == verdict);
        let last = self.attempts.last()?;
        let lowest_loss = with("not-always").min_by_key(|attempt| attempt.target);
        let highest_win = with("always").max_by_key(|attempt| attempt.target);
        lowest_loss.or(highest_win).filter(|_| last.finished).or(Some(last))
    }
}
