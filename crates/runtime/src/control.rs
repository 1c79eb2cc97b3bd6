//! What an engine shares with its caller while it runs: limits going in, progress coming out.
//!
//! Nothing interrupts an engine from outside. It calls the `check_` methods between pieces of work, and when
//! one of them gives a [`Pause`], saves its work and returns that.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::cluster::Cluster;
pub use crate::forecast::Forecast;
pub use crate::progress::{Progress, Task, lock};
pub use crate::stop::{Pause, Step, Stop, Work, bytes_in_words, need_in_words, step_of};

pub struct Control {
    /// Set by whoever wants the work to save and stop.
    pub signalled: Arc<AtomicBool>,
    /// Bytes that the whole process may hold.
    pub memory: u64,
    pub progress: Progress,
    /// The other ranks of a cluster.
    pub cluster: Option<Arc<dyn Cluster>>,
    deadline: Option<Instant>,
    checkpoint_every: Duration,
    last_checkpoint: Mutex<Instant>,
}

impl Control {
    pub fn new(memory: u64, time_limit: Option<Duration>, checkpoint_every: Duration) -> Self {
        let now = Instant::now();
        Self {
            signalled: Arc::default(),
            memory,
            progress: Progress::default(),
            cluster: None,
            deadline: time_limit.and_then(|limit| now.checked_add(limit)),
            checkpoint_every,
            last_checkpoint: Mutex::new(now),
        }
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX, None, Duration::MAX)
    }

    pub fn ranks(&self) -> u64 {
        self.cluster.as_ref().map_or(1, |cluster| cluster.ranks() as u64)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|at| at.saturating_duration_since(Instant::now()))
    }

    /// Fails when work must be dropped at once.
    pub fn check_stop(&self) -> Step<()> {
        if self.signalled.load(Relaxed) {
            Err(Pause::Signal)
        } else if self.deadline.is_some_and(|at| Instant::now() >= at) {
            Err(Pause::TimeLimit)
        } else {
            Ok(())
        }
    }

    /// For moments at which a pause loses no work.
    pub fn check_pause(&self) -> Step<()> {
        self.check_stop()?;
        if lock(&self.last_checkpoint).elapsed() >= self.checkpoint_every {
            return Err(Pause::CheckpointDue);
        }
        Ok(())
    }

    pub fn check_memory(&self, needed: u64) -> Step<()> {
        if needed > self.memory {
            return Err(Pause::Memory(needed));
        }
        Ok(())
    }

    pub fn restart_checkpoint_timer(&self) {
        *lock(&self.last_checkpoint) = Instant::now();
    }
}

/// What the process holds before an engine stores anything: the program, its small tables, and
/// the allocator's pages for each thread.
pub fn base_bytes(threads: u64) -> u64 {
    (28 << 20) + threads * (4 << 20)
}

pub fn to_milliseconds(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
