//! Decides when freed memory goes back to the system.
//!
//! To keep it for reuse saves a tenth of a large sweep's time. But what is kept counts against `--memory`, and
//! it piles up, since a new block seldom fits the hole of an old one. So it is kept only while the process is
//! well below its limit.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use library::{Error, Result};
use mimalloc::sys::mi_option_purge_delay;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The process is looked at again before its threads can have touched the rest of its memory, within these bounds.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);
const LONGEST_WAIT: Duration = Duration::from_millis(20);
const TOUCHED_BYTES_A_SECOND_AND_THREAD: f64 = 2e10;
/// Room for a look that comes late: an eighth of the memory up to this, and at least so much for each thread.
const MOST_RESERVE_BYTES: u64 = 256 << 20;
const RESERVE_BYTES_A_THREAD: u64 = 32 << 20;
/// An hour. If it were told to keep memory for ever, mimalloc would not note what it keeps, and could not give it back later.
const KEEPING_MILLISECONDS: std::ffi::c_long = 3_600_000;

pub fn keep_for_reuse() {
    mimalloc::option_set(mi_option_purge_delay, KEEPING_MILLISECONDS);
}

fn give_back_at_once() {
    mimalloc::option_set(mi_option_purge_delay, 0);
}

/// Below this, freed memory is kept.
fn roomy_bytes(limit: u64, threads: u64) -> u64 {
    limit.saturating_sub((limit / 8).min(MOST_RESERVE_BYTES).max(RESERVE_BYTES_A_THREAD * threads))
}

/// Watches the process from a thread of its own, until the process ends. The limit is that of the latest call.
pub fn keep_within(memory: u64, threads: usize) -> Result<()> {
    static LIMIT: AtomicU64 = AtomicU64::new(0);
    static THREADS: AtomicU64 = AtomicU64::new(0);
    static IS_WATCHED: AtomicBool = AtomicBool::new(false);
    LIMIT.store(memory, Relaxed);
    THREADS.store(threads as u64, Relaxed);
    if roomy_bytes(memory, threads as u64) == 0 {
        give_back_at_once();
        return Ok(());
    }
    if IS_WATCHED.swap(true, Relaxed) {
        return Ok(());
    }
    let pid = sysinfo::get_current_pid().map_err(|why| Error::Failed(why.into()))?;
    let watch = move || {
        let mut system = System::new();
        loop {
            let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
            let (limit, threads) = (LIMIT.load(Relaxed), THREADS.load(Relaxed));
            let used = system.process(pid).map_or(limit, Process::memory);
            if used < roomy_bytes(limit, threads) {
                keep_for_reuse();
            } else {
                give_back_at_once();
                mimalloc::collect(true);
            }
            let seconds =
                limit.saturating_sub(used) as f64 / threads as f64 / TOUCHED_BYTES_A_SECOND_AND_THREAD;
            thread::sleep(Duration::from_secs_f64(seconds).clamp(SHORTEST_WAIT, LONGEST_WAIT));
        }
    };
    let started = thread::Builder::new().spawn(watch);
    started.map(drop).map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))
}
