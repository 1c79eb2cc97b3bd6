//! Repeats the layers of a sweep's result with the second solver, and compares them.
//!
//! Of the sweep's run only `result.json` is read: its rules say which game to solve, and its layers what to
//! expect. A layer is *confirmed* once the second solver has found it the same, starting from layers above
//! that have the recorded digests. So layers can be confirmed in any order, and by different people.

mod bits;
mod journal;
mod last_layers;
mod record;
mod report;
mod supply;
mod work;

use std::path::PathBuf;

pub use checker::solver::Layer;
use journal::{Journal, how_to_keep};
pub use last_layers::FILE as LAST_LAYERS;
use record::REPORT_FILE;
pub use record::RecordedSweep;
pub use report::{Agreement, Difference, Repetition};
use runtime::control::step_of;
use runtime::error::{Error, Result};

use crate::runner::Runner;

pub(crate) const COMMAND: &str = "repeat";

/// Which layers to repeat, and where the work is kept.
#[derive(Default)]
pub struct Scope {
    /// Only the top so many of those that the sums leave.
    pub layers: Option<usize>,
    /// None with a larger sum. It needs `out`.
    pub from_sum: Option<u64>,
    /// None with a smaller sum.
    pub to_sum: Option<u64>,
    /// The folder that the work is saved in, and goes on from.
    pub out: Option<PathBuf>,
    /// Earlier reports, whose confirmed layers are not repeated again. They need `out`.
    pub confirmed: Vec<PathBuf>,
    /// Instead of all the above: only the last layers, from the safe boards in this file.
    pub last_layers: Option<PathBuf>,
    /// The command line that asks for this, for the report.
    pub command: String,
}

impl RecordedSweep {
    pub fn repeat(&self, scope: &Scope, runner: &Runner) -> Result<Repetition> {
        self.compare(scope, runner).map_err(|error| match (error, &scope.out) {
            (Error::Damaged { path, why }, Some(out)) if out.join(REPORT_FILE).exists() => {
                Error::Damaged { path, why: format!("{why}. {}", how_to_keep(out)) }
            }
            (error, _) => error,
        })
    }

    fn compare(&self, scope: &Scope, runner: &Runner) -> Result<Repetition> {
        let is_asked = |layer: &&Layer| {
            (scope.to_sum.unwrap_or(0)..=scope.from_sum.unwrap_or(u64::MAX)).contains(&layer.sum)
        };
        let asked =
            Vec::from_iter(self.layers.iter().filter(is_asked).take(scope.layers.unwrap_or(usize::MAX)));
        let Some(lowest) = asked.last() else {
            return Err(Error::Usage(format!(
                "that leaves no layer to repeat: the result has those from the sum {} down to {}",
                self.layers[0].sum,
                self.last().sum
            )));
        };
        let sums = lowest.sum..=scope.from_sum.unwrap_or(u64::MAX);
        let earlier =
            scope.confirmed.iter().map(|path| Repetition::read(path, self)).collect::<Result<Vec<_>>>()?;

        let mut journal = Journal::open(self, scope)?;
        journal.warnings().iter().for_each(|text| runner.observer.warning(text));
        earlier.into_iter().for_each(|earlier| journal.take_up(earlier));
        let note = &|text: &str| runner.observer.note(text);
        let ending = runner.run(|control| {
            let compared = match &scope.last_layers {
                Some(path) => last_layers::compare(self, path, &mut journal, control),
                None => work::compare(self, sums, &mut journal, control, note),
            };
            step_of(compared).map(|step| step.map_err(|pause| journal.explain(pause, control.memory)))
        })?;
        journal.close(ending)
    }
}
