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
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// Room for what the process and each of its threads can touch between two looks, with some to spare.
const RESERVE_BYTES: u64 = 256 << 20;
const RESERVE_BYTES_A_THREAD: u64 = 32 << 20;
/// An hour. If it were told to keep memory for ever, mimalloc would not note what it keeps, and could not give it back later.
const KEEPING_MILLISECONDS: std::ffi::c_long = 3_600_000;

pub fn keep_for_reuse() {
    mimalloc::option_set(mi_option_purge_delay, KEEPING_MILLISECONDS);
}

fn give_back_at_once() {
    mimalloc::option_set(mi_option_purge_delay, 0);
}

/// Watches the process from a thread of its own, until the process ends. The limit is that of the latest call.
pub fn keep_within(memory: u64, threads: usize) -> Result<()> {
    static ROOMY_BYTES: AtomicU64 = AtomicU64::new(0);
    static IS_WATCHED: AtomicBool = AtomicBool::new(false);
    let roomy_bytes = memory.saturating_sub(RESERVE_BYTES + RESERVE_BYTES_A_THREAD * threads as u64);
    ROOMY_BYTES.store(roomy_bytes, Relaxed);
    if roomy_bytes == 0 {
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
            if system.process(pid).is_some_and(|process| process.memory() < ROOMY_BYTES.load(Relaxed)) {
                keep_for_reuse();
            } else {
                give_back_at_once();
                mimalloc::collect(true);
            }
            thread::sleep(LOOK_EVERY);
        }
    };
    let started = thread::Builder::new().spawn(watch);
    started.map(drop).map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))
}
