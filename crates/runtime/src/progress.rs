//! How far the work in hand is. An engine counts as it goes, and another thread reads the count to show it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::forecast::Forecast;

/// The task in hand, and how many afterstates it has dealt with.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    /// The afterstates that took work, over all tasks since the forecast.
    worked: AtomicU64,
    task: Mutex<Task>,
    outlook: Mutex<Option<Outlook>>,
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
    /// An estimate, as of the call to [`Progress::read`] that gave this task.
    pub time_left: Option<Duration>,
}

/// A forecast, with what has been learnt since it was made.
struct Outlook {
    forecast: Forecast,
    started: Instant,
    /// What `worked` is likely to be at the end.
    expected: u64,
}

impl Progress {
    pub fn begin(&self, name: String, done: u64, total: Option<u64>) {
        let mut task = lock(&self.task);
        self.done.store(done, Relaxed);
        *task =
            Task { name, total, done_before_start: done, started: Some(Instant::now()), ..Task::default() };
    }

    pub fn describe(&self, detail: String) {
        lock(&self.task).detail = detail;
    }

    pub fn advance(&self, afterstates: u64) {
        self.done.fetch_add(afterstates, Relaxed);
        self.worked.fetch_add(afterstates, Relaxed);
    }

    /// Counts afterstates that took no work, and so say nothing of the speed.
    pub fn skip(&self, afterstates: u64) {
        self.done.fetch_add(afterstates, Relaxed);
    }

    /// Sets the forecast for the tasks that follow. With none, the time left is that of the task in hand at
    /// its speed so far.
    pub fn foresee(&self, forecast: Option<Forecast>) {
        let mut outlook = lock(&self.outlook);
        self.worked.store(0, Relaxed);
        *outlook =
            forecast.map(|forecast| Outlook { forecast, started: Instant::now(), expected: forecast.boards });
    }

    /// The afterstates that have taken work since the forecast.
    pub fn worked(&self) -> u64 {
        self.worked.load(Relaxed)
    }

    /// Corrects the forecast. `revise` is given the afterstates that were thought to be left, and gives a
    /// better figure.
    pub fn expect(&self, revise: impl FnOnce(u64) -> u64) {
        if let Some(Outlook { expected, .. }) = &mut *lock(&self.outlook) {
            let worked = self.worked();
            *expected = worked.saturating_add(revise(expected.saturating_sub(worked)));
        }
    }

    pub fn read(&self) -> (Task, u64) {
        let task = lock(&self.task);
        let done = self.done.load(Relaxed);
        let time_left =
            self.seconds_left(&task, done).and_then(|left| Duration::try_from_secs_f64(left).ok());
        (Task { time_left, ..task.clone() }, done)
    }

    fn seconds_left(&self, task: &Task, done: u64) -> Option<f64> {
        if let Some(Outlook { forecast, started, expected }) = &*lock(&self.outlook) {
            let worked = self.worked();
            let elapsed = started.elapsed().as_secs_f64();
            return forecast.seconds_left(elapsed, worked, expected.saturating_sub(worked));
        }
        let pace = task.started?.elapsed().as_secs_f64() / (done - task.done_before_start) as f64;
        Some(task.total?.checked_sub(done)? as f64 * pace)
    }
}

/// A panic in another thread ends the process anyway, so a poisoned lock is simply taken.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
