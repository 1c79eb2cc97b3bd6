//! Shares a rank's memory among the threads, the scratch memory and the caches.

use runtime::control::base_bytes;
use serde::{Deserialize, Serialize};

use super::split::Split;
use super::{Estimate, total};

/// A batch is about two seconds of each thread's work, which is what a stop can cost.
const BATCH_BOARDS_A_THREAD: u64 = 1 << 31;
/// Small matrices take several times their bits, so a cache may have this much more.
const PADDING_BYTES: u64 = 1 << 24;
/// A material that does not fit is cut, at a cost. So with memory to spare, it gets so many times its estimate.
const SCRATCH_GUARD: u64 = 2;
/// A rank fetches about eight bits for each board that it decides. So up to eight can fetch whole layers for no more.
const MOST_MIRRORING_RANKS: u64 = 8;
/// What a rank takes for MPI itself, and for the threads that serve the other ranks.
const MPI_BYTES: u64 = 32 << 20;
/// A board of the audit makes about a dozen look-ups, of some 40 bytes each.
const BYTES_AN_AUDITED_BOARD: u64 = 12 * 40;
/// The audit of even a wide layer takes about one batch in so much.
const BYTES_OF_A_WHOLE_AUDIT: u64 = BYTES_AN_AUDITED_BOARD << 19;
/// The audit's power is tested with the samples of a layer of this size.
pub const BOARDS_OF_A_SHARP_AUDIT: u64 = 10_000_000_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Budget {
    /// Fewer than there are, if memory is short.
    pub threads: usize,
    pub scratch_bytes: u64,
    pub table_bytes: u64,
    /// The caches: for this rank's matrices, for transposes, and for the matrices of other ranks.
    pub own_bytes: u64,
    pub copy_bytes: u64,
    pub fetched_bytes: u64,
    /// Whether each rank fetches every finished layer whole.
    pub mirrors: bool,
    /// What all ranks together decide between two chances of a checkpoint, unless one material is more.
    pub batch_boards: u64,
    /// What a rank judges at once. Each such batch may read all the layers from the disk, so there should be few.
    pub audit_boards: usize,
    /// Whether the scratch memory is freed for the audit, which then has larger batches.
    pub audit_takes_scratch: bool,
    /// The audit samples a smaller layer as if it had so many boards, since its power depends on the number of samples.
    pub least_sampled_boards: u64,
}

impl Estimate {
    /// With less memory the pass does not start.
    pub fn least_memory(&self, threads: u64, ranks: u64) -> u64 {
        let needed = total([self.needs.fixed_bytes, self.thread_bytes(), self.least_split().bytes()]);
        total([process_bytes(threads, ranks), needed, needed / 4])
    }

    /// The most that one rank is likely to use of this limit.
    pub fn likely_memory(&self, memory: u64, threads: u64, ranks: u64) -> u64 {
        let memory = memory.max(self.least_memory(threads, ranks));
        let (workers, shared) = self.workers(memory, threads, ranks);
        let split = self.best_split(shared, ranks);
        // Blocks then come and go all the time, and the allocator keeps what they leave while it has room.
        if split.transposed_bytes == 0 {
            return memory;
        }
        let budget = self.share_out(split, memory, threads, ranks);
        let used = total([
            process_bytes(threads, ranks),
            self.needs.fixed_bytes,
            workers * self.private_bytes(),
            budget.scratch_bytes.min(self.usual_scratch(split, workers, ranks)),
            split.table_bytes,
            split.layer_bytes.saturating_mul(if budget.mirrors { ranks } else { 1 }),
            split.transposed_bytes,
        ]);
        used.clamp(self.least_memory(threads, ranks), memory)
    }

    /// What one rank loses for lack of memory, in CPU seconds on the machine in `docs/performance.md`.
    pub fn seconds_lost(&self, memory: u64, threads: u64, ranks: u64) -> f64 {
        self.seconds_lost_by(self.split(memory, threads, ranks), ranks)
    }

    pub fn budget(&self, memory: u64, threads: u64, ranks: u64) -> Budget {
        self.share_out(self.split(memory, threads, ranks), memory, threads, ranks)
    }

    fn split(&self, memory: u64, threads: u64, ranks: u64) -> Split {
        self.best_split(self.workers(memory, threads, ranks).1, ranks)
    }

    /// Adds to the split what each thread needs, and the memory that is spare.
    fn share_out(&self, split: Split, memory: u64, threads: u64, ranks: u64) -> Budget {
        let (workers, shared) = self.workers(memory, threads, ranks);
        let mut spare = shared.saturating_sub(split.bytes());
        let mut take = |wanted: u64, percent: u64| {
            let taken = wanted.min(spare / 100 * percent);
            spare -= taken;
            taken
        };
        let wanted_scratch =
            self.usual_scratch(split, workers, ranks).max(split.scratch_bytes.saturating_mul(SCRATCH_GUARD));
        let scratch_bytes = split.scratch_bytes + take(wanted_scratch - split.scratch_bytes, 25);
        let others_bytes = split.layer_bytes.saturating_mul(ranks - 1).saturating_add(PADDING_BYTES);
        let may_mirror = (2..=MOST_MIRRORING_RANKS).contains(&ranks) && split.layer_bytes > 0;
        let fetched_bytes = if ranks > 1 { take(others_bytes, 75) } else { 0 };
        // A cache that is a little too small misses every time. So the rest guards against a low estimate.
        let guard = spare / 3;
        // The caches of matrices share the room for those that the families in hand read.
        let caches = if ranks > 1 { 3 } else { 2 };
        let sources = workers * self.needs.fan_out * self.needs.family_bytes / caches;
        let audit_takes_scratch = split.layer_bytes == 0 && memory / 16 < BYTES_OF_A_WHOLE_AUDIT;
        let audit_bytes = memory / 16 + if audit_takes_scratch { scratch_bytes / 2 } else { 0 };
        Budget {
            threads: workers as usize,
            scratch_bytes,
            table_bytes: workers * self.needs.table_bytes + split.table_bytes + guard,
            own_bytes: sources + split.layer_bytes + split.neighbour_bytes + guard,
            copy_bytes: sources + split.transposed_bytes + split.neighbour_bytes + guard,
            fetched_bytes: if ranks > 1 { sources + fetched_bytes } else { 0 },
            mirrors: may_mirror && fetched_bytes == others_bytes,
            batch_boards: ranks
                * self.batch_boards(workers, ranks).max(1 << 22).min(self.boards_for_scratch(scratch_bytes)),
            audit_boards: (audit_bytes / BYTES_AN_AUDITED_BOARD).clamp(1 << 16, 1 << 22) as usize,
            audit_takes_scratch,
            // The mean layer bounds this, so that it cannot double the audit of a short run.
            least_sampled_boards: self.mean_boards.min(BOARDS_OF_A_SHARP_AUDIT),
        }
    }

    /// For one rank.
    fn batch_boards(&self, workers: u64, ranks: u64) -> u64 {
        (BATCH_BOARDS_A_THREAD * workers).min(self.widest_boards / ranks / 3)
    }

    /// What a pass takes if it may: room for a whole batch.
    fn usual_scratch(&self, split: Split, workers: u64, ranks: u64) -> u64 {
        self.scratch_for(self.batch_boards(workers, ranks)).max(PADDING_BYTES).max(split.scratch_bytes)
    }

    /// How many threads can work at once, and the bytes that are left for them to share.
    fn workers(&self, memory: u64, threads: u64, ranks: u64) -> (u64, u64) {
        // A fifth is left for what the allocator has not yet given back, and for messages and the audit.
        let usable = (memory.saturating_sub(process_bytes(threads, ranks)) / 5 * 4)
            .saturating_sub(self.needs.fixed_bytes);
        let usable = if self.keeps_layers { usable / 2 } else { usable };
        let workers = usable.saturating_sub(self.least_split().bytes()) / self.thread_bytes().max(1);
        let workers = workers.clamp(1, threads);
        (workers, usable.saturating_sub(workers.saturating_mul(self.thread_bytes())))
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
}

/// What a process holds before the pass stores anything.
fn process_bytes(threads: u64, ranks: u64) -> u64 {
    base_bytes(threads) + if ranks > 1 { MPI_BYTES } else { 0 }
}
