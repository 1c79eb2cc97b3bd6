//! Solves groups on this machine's threads, as many side by side as the scratch space allows.

use rayon::prelude::*;

use super::half::Group;
use super::kernel::{Job, Kernel};
use super::solved::SolvedGroup;
use super::words::{Words, carve};
use runtime::control::Step;

/// A group, and which of its blocks to decide. `None` is all of them.
pub type Task<'a> = (&'a Group, Option<&'a [bool]>);

pub struct Workbench {
    scratch: Words,
    /// Small groups are solved side by side until they need this much scratch space.
    batch_words: usize,
}

impl Workbench {
    pub fn new(batch_words: usize) -> Self {
        Self { scratch: Words::zeroed(0), batch_words }
    }

    /// Solves the first task and as many more as fit. `held` is all other memory.
    pub fn solve<'a>(
        &mut self,
        kernel: &Kernel,
        tasks: impl Iterator<Item = Task<'a>>,
        held: u64,
    ) -> Step<Vec<SolvedGroup>> {
        let (mut batch, mut words) = (Vec::new(), 0);
        for (group, blocks) in tasks {
            let job = (!kernel.is_hopeless(group)).then(|| Job::new(kernel.tables, group, blocks));
            let needed = job.as_ref().map_or(0, Job::scratch_words);
            if words > 0 && words + needed > self.batch_words {
                break;
            }
            words += needed;
            batch.push(job);
        }
        // The solved groups take at most two of the scratch space's three buffers.
        kernel.control.check_memory(held + 8 * (words.max(self.scratch.len()) + 2 * words / 3) as u64)?;
        if words > self.scratch.len() {
            self.scratch = Words::zeroed(words);
        }
        let spaces =
            carve(&mut self.scratch, batch.iter().map(|job| job.as_ref().map_or(0, Job::scratch_words)));
        let solve = |(job, space): (Option<Job>, _)| {
            job.map_or(Ok(SolvedGroup::lost()), |job| kernel.solve(&job, space))
        };
        (batch, spaces).into_par_iter().with_max_len(1).map(solve).collect()
    }
}
