//! What a sweep's `result.json` says: which game was solved, and what each layer came to.

use std::path::Path;

use checker::solver::{Layer, Solver};
use results::{AttemptReport, Decision, LayerRecord, Report, Saved, SweptGame, Verdict, VerdictAnswer};
use rules::{Player, Setup, Tile};
use runtime::error::{Error, Result};
use sweep::{Finding, Game, second_solver_game};

use crate::input;

/// What `repeat` writes in place of a result.
pub const REPORT_FILE: &str = "repeat.json";

pub struct RecordedSweep {
    /// The game as the result words it, as the sweep takes it, and as the second solver does.
    pub(super) game: SweptGame,
    pub(super) sweep: Game,
    pub(super) solver: Solver,
    /// From the top down. There is at least one.
    pub(super) layers: Vec<Layer>,
    /// What the result draws from these layers.
    pub(super) verdict: Verdict,
}

impl RecordedSweep {
    /// `path` is a `result.json`, or the run folder that holds one.
    pub fn open(path: &Path) -> Result<Self> {
        if path.join(REPORT_FILE).exists() && !path.join(store::RESULT).exists() {
            let name = path.display();
            return Err(Error::Usage(format!(
                "{name} holds the work of `repeat`. To go on with it: repeat RESULT --out {name}"
            )));
        }
        let path = if path.is_dir() { path.join(store::RESULT) } else { path.into() };
        let text = input::read_list(&path).map_err(Error::Usage)?;
        let refuse = |why: String| Error::Usage(format!("{} cannot be repeated: {why}", path.display()));
        let Saved::Verdict(result) = Saved::parse(&text).map_err(refuse)? else {
            return Err(refuse("it is not the result of a verdict".into()));
        };
        let (decision, asked) = (result.answer.decision, result.rules.given_target());
        let record = Self::of(result).map_err(refuse)?;
        match record.contradiction(decision, asked) {
            Some(why) => Err(Error::Contradiction(format!("{} contradicts itself: {why}", path.display()))),
            None => Ok(record),
        }
    }

    fn of(result: Report<VerdictAnswer>) -> std::result::Result<Self, String> {
        let layers = Vec::from_iter(result.answer.layers.into_iter().flatten().map(without_audit));
        if layers.is_empty() {
            return Err(
                "it has no layers. A sweep records each as it ends; for a certificate, use `check`".into()
            );
        } else if !layers.is_sorted_by(|above, below| above.sum > below.sum) {
            return Err("its layers are not in order from the top down".into());
        }
        let attempt = swept(&result.answer.attempts).ok_or("it has layers, but no attempt")?;
        let game = result.answer.game.ok_or("it has layers, but no `min_mass`")?;
        let setup = Setup { target: Some(attempt.target.value()), ..result.rules.setup() };
        let rules = setup.validate().map_err(|why| why.to_string())?;
        if let Player::Keys(_) = rules.player {
            return Err("no sweep takes a list of keys as its player".into());
        }
        let pass = game.try_into()?;
        Ok(Self {
            solver: Solver::new(second_solver_game(&rules, pass))?,
            sweep: Game::new(&rules, pass)?,
            verdict: attempt.verdict,
            game,
            layers,
        })
    }

    /// Confirming the layers must not lend credit to an answer that is not theirs.
    fn contradiction(&self, decision: Decision, asked: Option<Tile>) -> Option<String> {
        let (target, verdict) = (self.sweep.rules.target, self.verdict);
        if let Some(asked) = asked.filter(|&asked| asked != target) {
            return Some(format!("it asks about {asked}, but its layers are those of a sweep for {target}"));
        } else if verdict == Verdict::Always && self.shows_a_loss() {
            return Some(format!(
                "it says that {target} is always reached, but its last layer has no safe board"
            ));
        }
        let agrees = match (decision, verdict) {
            (Decision::Target { verdict: claimed }, _) => claimed == verdict || claimed == Verdict::Unknown,
            (Decision::Largest { guaranteed_tile: Some(tile), at_least, at_most }, _)
                if [at_least, at_most] != [tile; 2] =>
            {
                false
            }
            (Decision::Largest { at_least, at_most, .. }, Verdict::Always) => {
                at_least == target && target <= at_most
            }
            (Decision::Largest { at_least, at_most, .. }, Verdict::NotAlways) => {
                at_least <= at_most && at_most.value() == target.value() / 2
            }
            (Decision::Largest { .. }, Verdict::Unknown) => true,
        };
        (!agrees).then(|| format!("its answer is not that of its sweep, which gave `{verdict}` for {target}"))
    }

    pub(super) fn last(&self) -> &Layer {
        self.layers.last().expect("a result with no layer is refused")
    }

    /// A sum that no game passes through has no safe board either, and ends nothing.
    pub(super) fn reaches_an_end(&self) -> bool {
        let Layer { sum, safe, .. } = *self.last();
        self.solver.game().has_layer(sum) && self.sweep.reaches_an_end(sum, safe)
    }

    /// Whether the last layer has no safe board, in a game in which that proves a real loss.
    pub(super) fn shows_a_loss(&self) -> bool {
        let Layer { sum, safe, .. } = *self.last();
        self.reaches_an_end()
            && self.sweep.is_dead_end(sum, safe)
            && self.sweep.proves(Finding::EmptyLayer(sum)) == Some(false)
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

fn without_audit(record: LayerRecord) -> Layer {
    let LayerRecord { sum, boards, safe, boards_by_large_tiles, safe_by_large_tiles, digest, .. } = record;
    Layer { sum, boards, safe, boards_by_large_tiles, safe_by_large_tiles, digest }
}

/// A run for the largest tile tries several targets. Its layers are those of the unfinished attempt,
/// or else of the lowest loss, or else of the highest win, or else of the last attempt.
fn swept(attempts: &[AttemptReport]) -> Option<&AttemptReport> {
    let with = |verdict| attempts.iter().filter(move |attempt| attempt.verdict == verdict);
    let last = attempts.last()?;
    let lowest_loss = with(Verdict::NotAlways).min_by_key(|attempt| attempt.target);
    let highest_win = with(Verdict::Always).max_by_key(|attempt| attempt.target);
    lowest_loss.or(highest_win).filter(|_| last.finished).or(Some(last))
}
