//! How far the work in hand is. An engine counts as it goes, and another thread reads the count to show it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// The task in hand, and how many afterstates it has dealt with.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    task: Mutex<Task>,
}

#[derive(Clone, Default)]
pub struct Task {
    pub name: String,
    pub detail: String,
    /// The afterstates of the whole task, where that is known.
    pub total: Option<u64>,
    /// What earlier commands did of it.
    pub done_before_start: u64,
    pub started: Option<Instant>,
}

impl Progress {
    pub fn begin(&self, name: String, done: u64, total: Option<u64>) {
        let mut task = lock(&self.task);
        self.done.store(done, Relaxed);
        *task = Task {
            name,
            detail: String::new(),
            total,
            done_before_start: done,
            started: Some(Instant::now()),
        };
    }

    pub fn describe(&self, detail: String) {
        lock(&self.task).detail = detail;
    }

    pub fn advance(&self, afterstates: u64) {
        self.done.fetch_add(afterstates, Relaxed);
    }

    pub fn read(&self) -> (Task, u64) {
        let task = lock(&self.task);
        (task.clone(), self.done.load(Relaxed))
    }
}

/// A panic in another thread ends the process anyway, so a poisoned lock is simply taken.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
