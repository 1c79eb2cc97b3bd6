//! Shares a rank's memory among the threads, the scratch memory and the caches.

use runtime::control::base_bytes;
use serde::{Deserialize, Serialize};

use super::needs::TABLE_BYTES;
use super::{Estimate, total};

/// The scratch memory that a board of 4x4 takes, in bits: one for each of its spawns, and some padding.
const SCRATCH_BITS_A_BOARD: u64 = 4;
/// The smallest slice is about this part of its material.
const SLICES_A_MATERIAL: u64 = 16;
/// A batch is about two seconds of each thread's work, which is what a stop can cost.
const BATCH_BOARDS_A_THREAD: u64 = 1 << 31;
/// Small matrices take several times their bits, so a cache of copies may have this much more.
const PADDING_BYTES: u64 = 1 << 24;
const MOST_TABLE_BYTES: u64 = 1 << 30;
/// A board of the audit makes about a dozen look-ups, of some 40 bytes each. They may take a sixteenth of the memory.
const MEMORY_AN_AUDITED_BOARD: u64 = 16 * 12 * 40;
/// The audit's power is tested with the samples of a layer of this size.
pub const BOARDS_OF_A_SHARP_AUDIT: u64 = 10_000_000_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Budget {
    /// Fewer than there are, if memory is short.
    pub threads: usize,
    pub scratch_bytes: u64,
    pub table_bytes: u64,
    /// The caches: for this rank's matrices, for the landings among them, and for each other kind of copy.
    pub own_bytes: u64,
    pub landing_bytes: u64,
    pub copy_bytes: u64,
    /// Whether the landings are kept on disk too.
    pub shelves_landings: bool,
    /// What all ranks together decide between two chances of a checkpoint, unless one material is more.
    pub batch_boards: u64,
    /// What a rank judges at once. Each such batch may read all the layers from the disk, so there should be few.
    pub audit_boards: usize,
    /// The audit samples a smaller layer as if it had so many boards, since its power depends on the number of samples.
    pub least_sampled_boards: u64,
}

impl Estimate {
    /// With less memory the pass does not start.
    pub fn least_memory(&self, threads: u64) -> u64 {
        let needed = total([self.needs.fixed_bytes, self.thread_bytes(), self.least_scratch()]);
        total([base_bytes(threads), needed, needed / 4])
    }

    /// The most that one rank is likely to use of this limit.
    pub fn likely_memory(&self, memory: u64, threads: u64, ranks: u64) -> u64 {
        let memory = memory.max(self.least_memory(threads));
        // Blocks then come and go all the time, and the allocator keeps what they leave while it has room.
        if !self.fits_in_memory(memory, threads, ranks) {
            return memory;
        }
        let budget = self.budget(memory, threads, ranks);
        let used = total([
            base_bytes(threads),
            self.needs.fixed_bytes,
            budget.threads as u64 * self.private_bytes(),
            budget.scratch_bytes,
            budget.table_bytes,
            self.held_boards / 8 / ranks,
            budget.landing_bytes,
            budget.copy_bytes * ranks.min(2),
        ]);
        used.clamp(self.least_memory(threads), memory)
    }

    /// Whether the layers that are in use fit in the cache.
    pub fn fits_in_memory(&self, memory: u64, threads: u64, ranks: u64) -> bool {
        self.held_boards / 8 / ranks <= self.budget(memory, threads, ranks).own_bytes
    }

    pub fn budget(&self, memory: u64, threads: u64, ranks: u64) -> Budget {
        let needs = &self.needs;
        // A fifth is left for what the allocator has not yet given back, and for messages and the audit.
        let usable = (memory.saturating_sub(base_bytes(threads)) / 5 * 4).saturating_sub(needs.fixed_bytes);
        let usable = if self.keeps_layers { usable / 2 } else { usable };
        let workers =
            (usable.saturating_sub(self.least_scratch()) / self.thread_bytes().max(1)).clamp(1, threads);
        let mut spare = usable
            .saturating_sub(workers.saturating_mul(self.thread_bytes()))
            .saturating_sub(self.least_scratch());
        let held_bytes = self.held_boards / 8 / ranks;
        // Slices cost less than the disk does.
        let scratch_percent = if spare / 5 * 2 < held_bytes { 25 } else { 60 };
        let mut take = |least: u64, wanted: u64, percent: u64| {
            let extra = wanted.saturating_sub(least).min(spare / 100 * percent);
            spare -= extra;
            least + extra
        };

        let batch_boards = (BATCH_BOARDS_A_THREAD * workers).min(self.widest_boards / ranks / 3);
        let wanted_scratch = batch_boards.max(needs.largest_material / ranks) / 8 * SCRATCH_BITS_A_BOARD;
        let scratch_bytes = take(self.least_scratch(), wanted_scratch.max(1 << 24), scratch_percent);
        let table_bytes = take(
            workers * needs.table_bytes,
            (self.halves.saturating_mul(TABLE_BYTES)).clamp(1 << 22, MOST_TABLE_BYTES),
            40,
        );
        let sources = workers * needs.fan_out * needs.family_bytes / 2;
        let copy_bytes = take(sources, (2 * sources).max(1 << 22), 10);
        // The kernel reads only the landings, and each many times. If the layers fit, those get the memory that is
        // left, and their transposes after them. If not, they come first, since the layers go to the disk anyway.
        // A pruned pass stores only landings, and so needs just their transposes.
        let wanted = self.widest_boards / 8 / ranks + PADDING_BYTES;
        let for_landings =
            spare.checked_sub(held_bytes).unwrap_or(if self.is_pruned { 0 } else { spare / 8 * 7 });
        let landing_bytes = if self.is_pruned { 0 } else { for_landings.min(wanted) };
        let transposed_bytes = (for_landings - landing_bytes).min(wanted) / ranks.min(2);
        let (copy_bytes, spare) = (copy_bytes + transposed_bytes, spare - landing_bytes - transposed_bytes);
        let own_bytes = (sources / 2 + spare).saturating_sub(if ranks > 1 { copy_bytes } else { 0 });
        Budget {
            threads: workers as usize,
            scratch_bytes,
            table_bytes,
            own_bytes,
            landing_bytes: sources / 2 + landing_bytes,
            copy_bytes,
            shelves_landings: !self.is_pruned && own_bytes < held_bytes && landing_bytes < wanted,
            batch_boards: ranks * batch_boards.max(1 << 22).min(scratch_bytes * 8 / SCRATCH_BITS_A_BOARD),
            audit_boards: (memory / MEMORY_AN_AUDITED_BOARD).clamp(1 << 16, 1 << 22) as usize,
            // The mean layer bounds this, so that it cannot double the audit of a short run.
            least_sampled_boards: self.mean_boards.min(BOARDS_OF_A_SHARP_AUDIT),
        }
    }

    /// What a thread holds of its own: the matrices that it is making, and its buffers.
    fn private_bytes(&self) -> u64 {
        total([self.needs.family_bytes.saturating_mul(2), self.needs.table_bytes])
    }

    /// That, and what the thread keeps from leaving the caches.
    fn thread_bytes(&self) -> u64 {
        total([
            self.private_bytes(),
            self.needs.table_bytes,
            self.needs.family_bytes.saturating_mul(self.needs.fan_out),
        ])
    }

    fn least_scratch(&self) -> u64 {
        self.needs.largest_material / 8 * SCRATCH_BITS_A_BOARD / SLICES_A_MATERIAL
    }
}
