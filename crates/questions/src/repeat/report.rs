//! What came of repeating a result, as `repeat.json` holds it.

use std::path::Path;

use checker::solver::Layer;
use results::{AskedRules, Build, SweptGame};
use rules::keywords;
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::record::{REPORT_FILE, RecordedSweep};
use crate::input;
use crate::verdict::Verdict;

pub const FORMAT: &str = "solve2048-repeat";
pub const VERSION: u32 = 1;

keywords! {
    pub enum Agreement { Same = "same", Different = "different", Unknown = "unknown" }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Repetition {
    pub(super) format: String,
    pub(super) version: u32,
    /// `Same` only if every layer that was asked for is confirmed.
    pub agreement: Agreement,
    /// Every layer is confirmed, and they reach an end.
    pub complete: bool,
    /// `NotAlways` if it is complete, and the layers alone show that. No other verdict is judged here.
    pub proves: Option<Verdict>,
    /// The same holds of the confirmed layers, provided that those in `rests_on` are right.
    #[serde(skip)]
    pub ends_in_a_loss: bool,
    /// In words: the sweep that was repeated.
    pub sweep: String,
    /// How many layers the result has.
    pub recorded_layers: usize,
    /// Whether a verdict can be drawn from them: they go down to the start, or to a layer that the adversary
    /// can steer to and that has no safe board.
    pub reaches_an_end: bool,
    /// The layers that confirmed ones were decided from, and that are not confirmed themselves.
    pub rests_on: Vec<Layer>,
    /// How many of the confirmed layers were not decided here, but taken from earlier reports.
    #[serde(default)]
    pub taken_on_trust: usize,
    /// Why the work ended early, or did not begin.
    pub stopped: Option<String>,
    /// The first layer that differs. The layers below it depend on it, and are not repeated.
    pub difference: Option<Difference>,
    pub rules: AskedRules,
    pub game: SweptGame,
    /// The source file that decides this game's boards.
    pub solver: String,
    pub command: String,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub built_from: Vec<Build>,
    /// The confirmed layers, from the top down.
    pub layers: Vec<Layer>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Difference {
    pub recorded: Layer,
    pub repeated: Layer,
}

impl Repetition {
    /// Reads a `repeat.json`, or the one in a folder. It must have the same game and layers as `record`.
    pub(super) fn read(path: &Path, record: &RecordedSweep) -> Result<Self> {
        let path = if path.is_dir() { path.join(REPORT_FILE) } else { path.into() };
        let refuse =
            |why: String| Error::Usage(format!("the layers of {} cannot be counted: {why}", path.display()));
        let text = input::read_list(&path).map_err(Error::Usage)?;
        let earlier: Self = serde_json::from_str(&text)
            .map_err(|cause| refuse(format!("it is not a report of `repeat` ({cause})")))?;
        if (&*earlier.format, earlier.version) != (FORMAT, VERSION) {
            Err(refuse(format!("it has the format {} {}", earlier.format, earlier.version)))
        } else if earlier.rules.setup() != record.sweep.rules.setup() || earlier.game != record.game {
            Err(refuse("it is about another game".into()))
        } else if let Some(difference) = &earlier.difference {
            Err(refuse(format!("it found a difference, at the sum {}", difference.recorded.sum)))
        } else if let Some(sum) = record.first_other(earlier.rests_on.iter().chain(&earlier.layers)) {
            Err(Error::Contradiction(format!(
                "{} has another layer at the sum {sum} than this result",
                path.display()
            )))
        } else {
            Ok(earlier)
        }
    }
}
