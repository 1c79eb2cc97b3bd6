//! What an engine shares with its caller while it runs: limits going in, progress coming out.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::exchange::Exchange;

/// Why an engine handed back control without an outcome. It can always go on afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    CheckpointDue,
    Signal,
    TimeLimit,
    /// Going on would take at least this many bytes.
    Memory(u64),
}

/// An engine's step: its outcome, or the reason for a pause.
pub type Step<T> = std::result::Result<T, Pause>;

pub struct Control {
    pub signalled: Arc<AtomicBool>,
    /// Bytes that the whole process may hold.
    pub memory: u64,
    pub progress: Progress,
    /// The other ranks of a cluster.
    pub exchange: Option<Arc<dyn Exchange>>,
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
            exchange: None,
            deadline: time_limit.and_then(|limit| now.checked_add(limit)),
            checkpoint_every,
            last_checkpoint: Mutex::new(now),
        }
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX, None, Duration::MAX)
    }

    pub fn team(&self) -> Option<&dyn Exchange> {
        self.exchange.as_deref()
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

/// Whether the user has asked for code that runs on any processor.
pub fn is_portable() -> bool {
    std::env::var_os("SOLVE2048_PORTABLE").is_some()
}

/// What the process holds before an engine stores anything: the program, its small tables, and
/// the allocator's pages for each thread.
pub fn base_bytes(threads: u64) -> u64 {
    (28 << 20) + threads * (4 << 20)
}

/// Afterstates decided in the current attempt.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    task: Mutex<Task>,
}

#[derive(Clone, Default)]
pub struct Task {
    pub name: String,
    pub detail: String,
    /// Unknown for a search.
    pub total: Option<u64>,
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

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Either way for work to end early, so that one `?` passes on both.
pub enum Stop {
    Paused(Pause),
    Failed(Error),
}

pub type Work<T> = std::result::Result<T, Stop>;

impl From<Pause> for Stop {
    fn from(pause: Pause) -> Self {
        Self::Paused(pause)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub fn step_of<T>(work: Work<T>) -> Result<Step<T>> {
    match work {
        Ok(outcome) => Ok(Ok(outcome)),
        Err(Stop::Paused(pause)) => Ok(Err(pause)),
        Err(Stop::Failed(error)) => Err(error),
    }
}

impl Pause {
    /// `memory` is the limit that the command had.
    pub fn in_words(self, memory: u64) -> String {
        match self {
            Self::Signal | Self::CheckpointDue => "it was interrupted".into(),
            Self::TimeLimit => "the time limit was reached".into(),
            Self::Memory(needed) => format!(
                "it needs {} of memory, and the limit is {}",
                bytes_in_words(needed),
                bytes_in_words(memory)
            ),
        }
    }
}

pub fn bytes_in_words(bytes: u64) -> String {
    match bytes {
        u64::MAX => "an impossible amount".into(),
        _ => indicatif::BinaryBytes(bytes).to_string(),
    }
}

pub fn to_milliseconds(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
