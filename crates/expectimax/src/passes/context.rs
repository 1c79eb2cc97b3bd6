//! What all passes of a run share: the problem, the table, and the limits of memory and time.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::ThreadPool;
use rules::board::Word;
use runtime::Vectors;
use runtime::control::{Control, Step, Work, base_bytes, lock};
use runtime::machine::thread_pool;
use store::{Folder, Log};

use crate::layers::{Gatherer, Numberer};
use crate::moves::Spawner;
use crate::problem::Problem;
use crate::snapshot::Snapshot;

const SCRATCH: &str = "scratch.table";
/// The least memory that the passes can work in.
const LEAST_BUDGET: u64 = 1 << 20;
/// A second thread is used only if each can have this much, on top of what the allocator keeps for it.
/// The keys that one task finds can take several megabytes before the budget is looked at again.
const THREAD_BUDGET: u64 = 12 << 20;
/// To pause in the middle of a layer takes extra work, so a checkpoint waits this long for the layer's end.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Context<'a, W> {
    pub problem: &'a Problem,
    pub control: &'a Control,
    pub spawner: Spawner<W>,
    pub numberer: Numberer,
    pub log: Log,
    pub scratch: PathBuf,
    /// What the process holds for the whole run.
    held: u64,
    step_started: Mutex<Instant>,
    /// Used in place of the caller's pool, if that has too many threads for the memory.
    smaller_pool: Option<ThreadPool>,
}

/// How many of the pool's threads this much memory can keep at work.
fn threads_within(memory: u64) -> usize {
    let fits = |&threads: &usize| base_bytes(threads as u64) + threads as u64 * THREAD_BUDGET <= memory;
    (2..=rayon::current_num_threads()).rev().find(fits).unwrap_or(1)
}

impl<'a, W: Word> Context<'a, W> {
    pub fn new(
        problem: &'a Problem,
        snapshot: &Snapshot,
        folder: &Folder,
        control: &'a Control,
    ) -> Work<Self> {
        let threads = threads_within(control.memory);
        let held = base_bytes(threads as u64);
        control.check_memory(held + LEAST_BUDGET)?;
        let (spawner, for_numberer) = (Spawner::new(problem, Vectors::detect()), (control.memory - held) / 8);
        let numberer = Numberer::new(spawner.key_cells(problem), for_numberer);
        Ok(Self {
            problem,
            control,
            held: held + numberer.most_bytes(),
            numberer,
            spawner,
            log: Log::reopen(&folder.path().join(snapshot.table()), snapshot.bytes)?,
            scratch: folder.path().join(SCRATCH),
            step_started: Mutex::new(Instant::now()),
            smaller_pool: (threads < rayon::current_num_threads())
                .then(|| thread_pool(threads))
                .transpose()?,
        })
    }

    /// The memory that is left for the work on a layer, if `more` is held besides. A third is set aside,
    /// since the allocator keeps freed lists for a while, and threads do not share what they have freed.
    pub fn budget(&self, more: u64) -> Step<u64> {
        self.control.check_memory(self.held + more + LEAST_BUDGET / 2)?;
        Ok((self.control.memory - self.held - more) / 3 * 2)
    }

    /// Does some work on one layer.
    pub fn step(&self, work: impl FnOnce() -> Work<()> + Send) -> Work<()> {
        *lock(&self.step_started) = Instant::now();
        match &self.smaller_pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// For the middle of a layer.
    pub fn check_pause(&self) -> Step<()> {
        match lock(&self.step_started).elapsed() < PATIENCE {
            true => self.control.check_stop(),
            false => self.control.check_pause(),
        }
    }

    /// Runs `work` with a gatherer that leaves `more` bytes alone.
    pub fn gathering<T>(&self, more: u64, work: impl FnOnce(&Gatherer) -> Work<T>) -> Work<T> {
        work(&Gatherer {
            check_pause: &|| self.check_pause(),
            budget: self.budget(more)?,
            held: self.held + more,
            scratch: &self.scratch,
            vectors: self.spawner.vectors(),
        })
    }
}
