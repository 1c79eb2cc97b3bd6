//! Has the second solver decide chosen blocks of an unfinished sweep again, from the layers on its disk.

use std::path::Path;

use runtime::control::Stop;
use runtime::error::{Error, Result};
use store::Folder;
use sweep::{Game, Rechecked, Sweep};

use super::VerdictQuestion;
use super::attempt::Snapshot;
use crate::checkpoint::Checkpoint;
use crate::runner::Runner;

impl Checkpoint<VerdictQuestion> {
    /// Checks up to `blocks` blocks, which `seed` chooses, in the run folder that this checkpoint is from.
    /// A disagreement is an [`Error::Contradiction`]. Gives the reason if the runner stops it first.
    pub fn recheck(
        &self,
        folder: &Path,
        blocks: usize,
        seed: u64,
        runner: &Runner,
    ) -> Result<std::result::Result<Rechecked, String>> {
        let nothing = || {
            Error::Usage(format!(
                "{} holds no layer together with those that it was decided from. A sweep has those only once it \
                 has saved some work, and until it ends. Without --blocks, `repeat` solves the layers again from the top",
                folder.display()
            ))
        };
        let in_hand = self.history.in_hand.as_ref().ok_or_else(nothing)?;
        let (Some(pass), Some(Snapshot::Sweep(snapshot))) = (in_hand.attempt.pass(), &in_hand.snapshot)
        else {
            return Err(nothing());
        };
        let rules = self.question.rules.with_target(in_hand.attempt.target);
        let game = Game::new(&rules, pass).map_err(Error::Usage)?;
        runner.run(|control| {
            match Sweep::recheck(game, &Folder::look_at(folder), snapshot, (blocks, seed), control) {
                Ok(checked) => checked.map(Ok).ok_or_else(nothing),
                Err(Stop::Paused(pause)) => Ok(Err(pause.in_words(control.memory))),
                Err(Stop::Failed(error)) => Err(error),
            }
        })
    }
}
