//! Has the sweep make the layers that the second solver starts from, when it does not start at the top.
//!
//! The sweep is many times as fast, and nothing is taken on its word: the second solver computes the digest
//! of each layer that it is handed, and that must be the recorded one.

use bytemuck::cast_slice;
use checker::solver::{Layers, Sizes};
use runtime::control::{Control, Pause, Stop, Work};
use runtime::error::Error;
use sweep::{Estimate, Sweep};

use super::journal::Journal;
use super::record::RecordedSweep;

pub struct Supply<'a> {
    pub record: &'a RecordedSweep,
    pub layers: &'a Layers<'a>,
    pub sizes: &'a Sizes<'a>,
    pub control: &'a Control,
    /// The memory that the second solver holds meanwhile.
    pub held_bytes: u64,
}

impl Supply<'_> {
    /// Saves the layers with these sums, which are within one spawn of each other and come from the top down.
    pub fn make(&self, sums: &[u64], journal: &mut Journal) -> Work<()> {
        let Some(&lowest) = sums.last() else { return Ok(()) };
        if journal.folder.is_none() {
            return Err(Error::Usage("starting below the top layer needs a folder: give --out".into()).into());
        }
        if journal.history.sweep_goal.replace(lowest).is_some_and(|goal| goal < lowest) {
            // That sweep may have passed these layers already.
            journal.history.sweep = None;
            journal.save()?;
        }
        let estimate = Estimate::new(&self.record.sweep, false);
        let widest = sums.iter().map(|&sum| self.sizes.of(sum).bits).max().unwrap_or(0);
        let least = estimate.least_memory(rayon::current_num_threads() as u64, 1);
        self.control.check_memory(least.saturating_add(self.held_bytes + widest))?;
        self.sweep_to(lowest, &estimate, journal)?;

        // The sweep starts again from its disk, and leaves room for a layer of the second solver.
        let sweep = self.start(&estimate, journal, self.held_bytes + widest)?;
        let mut words = Vec::with_capacity(widest as usize / 8);
        for &sum in sums {
            self.control.progress.begin(format!("checking the digest of the sweep's layer {sum}"), 0, None);
            let layout = self.layers.layout(sum);
            words.clear();
            words.resize(layout.words(), 0);
            sweep.each_block(sum, self.control, &mut |key, rows| {
                Layers::fill_block(&*layout, key, rows, &mut words)
            })?;
            let layer = self.layers.describe(sum, &words, &|| self.control.check_stop().is_err());
            self.control.check_stop()?;
            if layer != Some(self.record.expects(sum)) {
                return Err(Error::Contradiction(format!(
                    "the sweep made the layer of the sum {sum} again, and it is not the one that the result records"
                ))
                .into());
            }
            let folder = journal.folder.as_ref().expect("it was asked for above");
            let part = folder.write_part(|out| out.write_all(cast_slice(&words)))?;
            journal.history.saved.insert(sum, part);
        }
        journal.history.sweep = None;
        journal.history.sweep_goal = None;
        Ok(journal.save()?)
    }

    /// When this returns, all that the sweep has done is in the checkpoint.
    fn sweep_to(&self, sum: u64, estimate: &Estimate, journal: &mut Journal) -> Work<()> {
        let control = self.control;
        let mut sweep = self.start(estimate, journal, self.held_bytes)?;
        // The sweep counts a board and its flip once.
        let boards =
            self.record.layers.iter().take_while(|layer| layer.sum >= sum).map(|layer| layer.boards / 2);
        control.progress.begin(
            format!("sweep down to {sum}"),
            sweep.decided,
            Some(boards.fold(0, u64::saturating_add)),
        );
        loop {
            control.restart_checkpoint_timer();
            let step = sweep.advance_to(sum, control);
            if let Err(Stop::Failed(_)) = step {
                return step;
            }
            let snapshot = sweep.save(journal.folder.as_ref().expect("`make` asks for it"), control)?;
            journal.history.sweep = Some(snapshot.clone());
            journal.save()?;
            sweep.committed(&snapshot, control)?;
            if !matches!(step, Err(Stop::Paused(Pause::CheckpointDue))) {
                return step;
            }
        }
    }

    /// From the checkpoint, with all the memory but `taken` bytes.
    fn start(&self, estimate: &Estimate, journal: &Journal, taken: u64) -> Work<Sweep> {
        let mut limits = Control::unlimited();
        limits.memory = self.control.memory - taken;
        let folder = journal.folder.as_ref().expect("`make` asks for it");
        Sweep::start(self.record.sweep.clone(), estimate, folder, journal.history.sweep.as_ref(), &limits)
    }
}
