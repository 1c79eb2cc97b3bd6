//! Shares a rank's memory among the threads, the scratch memory and the caches.

use runtime::control::base_bytes;
use serde::{Deserialize, Serialize};

use super::needs::{Needs, TABLE_BYTES};
use super::{Estimate, total};

/// The scratch memory that a board of 4x4 takes, in bits: one for each of its spawns, and some padding.
const SCRATCH_BITS_A_BOARD: u64 = 4;
/// The same in a pruned pass, where about as many idle states ride along.
const PRUNED_SCRATCH_BITS_A_BOARD: u64 = 8;
/// The smallest slice is about this part of its material.
const SLICES_A_MATERIAL: u64 = 16;
/// A batch is about two seconds of each thread's work, which is what a stop can cost.
const BATCH_BOARDS_A_THREAD: u64 = 1 << 31;
/// Small matrices take several times their bits, so a cache of copies may have this much more.
const PADDING_BYTES: u64 = 1 << 24;
const MOST_TABLE_BYTES: u64 = 1 << 30;
/// A rank fetches about eight bits for each board that it decides. So up to eight can fetch whole layers for no more.
const MOST_MIRRORING_RANKS: u64 = 8;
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
    /// If not 0, each rank fetches every finished layer whole, and has this much more room for it.
    pub mirror_bytes: u64,
    /// Whether the landings are kept on disk too.
    pub shelves_landings: bool,
    /// What all ranks together decide between two chances of a checkpoint, unless one material is more.
    pub batch_boards: u64,
    /// What a rank judges at once. Each such batch may read all the layers from the disk, so there should be few.
    pub audit_boards: usize,
    /// The audit samples a smaller layer as if it had so many boards, since its power depends on the number of samples.
    pub least_sampled_boards: u64,
}

impl Budget {
    /// The cache for the matrices of other ranks.
    pub fn fetched_bytes(&self) -> u64 {
        self.copy_bytes + self.mirror_bytes
    }
}

/// Memory that the threads share.
#[derive(Clone, Copy)]
struct Shared {
    scratch_bytes: u64,
    table_bytes: u64,
}

impl Shared {
    fn bytes(self) -> u64 {
        total([self.scratch_bytes, self.table_bytes])
    }
}

impl Estimate {
    /// With less memory the pass does not start.
    pub fn least_memory(&self, threads: u64) -> u64 {
        let needed = total([self.needs.fixed_bytes, self.thread_bytes(), self.least_shared().bytes()]);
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
            budget.table_bytes.min(self.all_table_bytes().max(self.needs.material_table_bytes)),
            self.held_boards / 8 / ranks,
            budget.landing_bytes,
            budget.copy_bytes * ranks.min(2),
            budget.mirror_bytes,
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
        let workers = (usable.saturating_sub(self.least_shared().bytes()) / self.thread_bytes().max(1))
            .clamp(1, threads);
        let mut spare = usable
            .saturating_sub(workers.saturating_mul(self.thread_bytes()))
            .saturating_sub(self.least_shared().bytes());
        let held_bytes = self.held_boards / 8 / ranks;
        let take = |spare: &mut u64, least: u64, wanted: u64, percent: u64| {
            let extra = wanted.saturating_sub(least).min(*spare / 100 * percent);
            *spare -= extra;
            least + extra
        };

        // Nothing costs more than to build the same tables again and again.
        let Shared { scratch_bytes, table_bytes } = self.least_shared();
        let table_bytes =
            workers * needs.table_bytes + take(&mut spare, table_bytes, needs.material_table_bytes, 80);
        // Each slice reads the layers above again. That is cheap only if they and their copies stay in memory.
        let scratch_percent = match spare {
            _ if spare / 5 * 2 >= held_bytes => 60,
            _ if spare / 2 >= held_bytes => 25,
            _ => 90,
        };
        let batch_boards = (BATCH_BOARDS_A_THREAD * workers).min(self.widest_boards / ranks / 3);
        // An eighth more, since a material that only just fails to fit is cut in two.
        let material_bytes = self.scratch_for(needs.largest_material / ranks);
        let material_bytes = material_bytes.saturating_add(material_bytes / 8);
        let scratch_bytes = take(&mut spare, scratch_bytes, material_bytes, scratch_percent);
        let wanted_scratch = self.scratch_for(batch_boards).max(1 << 24);
        let scratch_bytes = take(&mut spare, scratch_bytes, wanted_scratch, 25);
        let table_bytes = take(&mut spare, table_bytes, self.all_table_bytes(), 40);
        let sources = workers * needs.fan_out * needs.family_bytes / 2;
        let copy_bytes = take(&mut spare, sources, (2 * sources).max(1 << 22), 10);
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
        let mirror_bytes = self.mirror_bytes(own_bytes.saturating_sub(held_bytes), ranks);
        let own_bytes = own_bytes - mirror_bytes;
        // A cache that is a little too small builds every table again for each layer. So what the layers cannot use
        // guards against a low estimate.
        let unused = own_bytes.saturating_sub(held_bytes.saturating_mul(4) + PADDING_BYTES) / 2;
        let (own_bytes, table_bytes) = (own_bytes - unused, table_bytes + unused);
        Budget {
            threads: workers as usize,
            scratch_bytes,
            table_bytes,
            own_bytes,
            landing_bytes: sources / 2 + landing_bytes,
            copy_bytes,
            mirror_bytes,
            shelves_landings: !self.is_pruned && own_bytes < held_bytes && landing_bytes < wanted,
            batch_boards: ranks * batch_boards.max(1 << 22).min(scratch_bytes / self.scratch_for(8) * 8),
            audit_boards: (memory / MEMORY_AN_AUDITED_BOARD).clamp(1 << 16, 1 << 22) as usize,
            // The mean layer bounds this, so that it cannot double the audit of a short run.
            least_sampled_boards: self.mean_boards.min(BOARDS_OF_A_SHARP_AUDIT),
        }
    }

    /// Room for the other ranks' parts of the layers, if there is so much to spare.
    fn mirror_bytes(&self, spare: u64, ranks: u64) -> u64 {
        let wanted = self.held_boards / 8 / ranks * (ranks - 1) + PADDING_BYTES;
        if (2..=MOST_MIRRORING_RANKS).contains(&ranks) && wanted <= spare { wanted } else { 0 }
    }

    /// The move tables of all the layers.
    fn all_table_bytes(&self) -> u64 {
        self.halves.saturating_mul(TABLE_BYTES).clamp(1 << 22, MOST_TABLE_BYTES)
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

    /// Either a whole material fits in the scratch memory, or its tables stay while it is decided in slices.
    /// With neither, each slice would build them again, which can take fifty times as long as the pass should.
    fn least_shared(&self) -> Shared {
        let material_bytes = self.scratch_for(self.needs.largest_material);
        // Narrow boards take up to twice the usual scratch memory.
        let whole = Shared { scratch_bytes: material_bytes.saturating_mul(2), table_bytes: 0 };
        let sliced = Shared {
            scratch_bytes: material_bytes / SLICES_A_MATERIAL,
            table_bytes: self.needs.material_table_bytes,
        };
        if self.is_coarse {
            // Most of its materials are small or hopeless, so few are cut at all.
            return Shared { table_bytes: 0, ..sliced };
        }
        if whole.bytes() < sliced.bytes() { whole } else { sliced }
    }

    fn scratch_for(&self, boards: u64) -> u64 {
        (boards / 8).saturating_mul(if self.is_pruned {
            PRUNED_SCRATCH_BITS_A_BOARD
        } else {
            SCRATCH_BITS_A_BOARD
        })
    }

    /// The bytes of move tables that one rank builds again, because the cache cannot hold those of a material.
    pub fn rebuilt_table_bytes(&self, memory: u64, threads: u64, ranks: u64) -> f64 {
        let Needs { material_table_bytes, .. } = self.needs;
        if self.budget(memory, threads, ranks).table_bytes >= material_table_bytes / 4 * 3 {
            return 0.0;
        }
        self.large_materials() * self.slices(memory, threads, ranks) * material_table_bytes as f64
    }

    /// The halves that the kernel goes through. Each counts once for each material that has it.
    pub fn visited_halves(&self) -> f64 {
        self.large_materials() * self.needs.material_halves as f64
    }

    /// The pass has the boards of so many materials like its largest.
    fn large_materials(&self) -> f64 {
        self.boards as f64 / self.needs.largest_material.max(1) as f64
    }

    /// Into how many slices the largest material is cut, for lack of scratch memory.
    pub fn slices(&self, memory: u64, threads: u64, ranks: u64) -> f64 {
        let scratch_bytes = self.budget(memory, threads, ranks).scratch_bytes.max(1);
        let slices = self.scratch_for(self.needs.largest_material / ranks) as f64 / scratch_bytes as f64;
        slices.max(1.0)
    }
}
