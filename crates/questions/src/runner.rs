//! Does work on a pool of threads and within limits, while the calling thread passes on its progress.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::Duration;

use rules::setting::Settings;
use runtime::cluster::Cluster;
use runtime::control::{Control, Task, bytes_in_words};
use runtime::error::Result;

use crate::cost::{Machine, free_disk};
use crate::limits::{Limits, with_margin};

const TICK: Duration = Duration::from_millis(200);

/// Hears how work is going. By default it ignores everything.
pub trait Observer: Send + Sync {
    /// Called five times a second, on the thread that asked the question. `done` counts afterstates.
    fn progress(&self, _task: &Task, _done: u64) {}

    /// The work has ended or paused, so no progress follows until the next begins.
    fn rest(&self) {}

    /// What is about to happen.
    fn note(&self, _text: &str) {}

    /// Something that the user should hear of even when notes are off, such as a damaged file.
    fn warning(&self, _text: &str) {}

    /// Whether it shows notes. If it does, a long run first spends a second or two to state its cost.
    fn shows_notes(&self) -> bool {
        false
    }
}

struct Silent;

impl Observer for Silent {}

pub struct Runner {
    pub observer: Arc<dyn Observer>,
    /// Setting this, from any thread, makes the work save and stop.
    pub cancel: Arc<AtomicBool>,
    /// The other processes of a cluster.
    pub cluster: Option<Arc<dyn Cluster>>,
    pool: rayon::ThreadPool,
    memory: u64,
    /// What the system lets this process hold, if that is less than `memory`.
    allowed_memory: Option<u64>,
    has_warned: Once,
    time_limit: Option<Duration>,
    checkpoint_every: Duration,
}

impl Runner {
    /// It is silent, and leaves the process's signals alone.
    pub fn new(limits: &Limits) -> Result<Self> {
        let memory = limits.memory()?;
        Ok(Self {
            observer: Arc::new(Silent),
            cancel: Arc::default(),
            cluster: None,
            pool: runtime::machine::thread_pool(limits.threads()?)?,
            memory,
            allowed_memory: runtime::machine::allowed_memory(limits.threads()?)
                .filter(|&allowed| allowed < memory),
            has_warned: Once::new(),
            time_limit: limits.time_limit,
            checkpoint_every: limits.with_defaults().checkpoint_every.unwrap_or_default(),
        })
    }

    /// The time limit starts afresh with each call.
    pub fn run<T: Send>(&self, work: impl FnOnce(&Control) -> T + Send) -> T {
        self.warn_of_less_memory();
        let mut control = Control::new(self.usable_memory(), self.time_limit, self.checkpoint_every);
        (control.signalled, control.cluster) = (self.cancel.clone(), self.cluster.clone());
        let (control, (sender, receiver)) = (&control, mpsc::channel());
        let outcome = self.pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(control))));
            loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) => {
                        let (task, done) = control.progress.read();
                        self.observer.progress(&task, done);
                    }
                    ended => break ended,
                }
            }
        });
        self.observer.rest();
        outcome.expect("the scope passes on a panic")
    }

    /// Work that passed the system's limit would be killed, and lose all since its last checkpoint. A plan
    /// is still made for the memory that was given, since it may be meant for another machine.
    pub fn usable_memory(&self) -> u64 {
        self.allowed_memory.map_or(self.memory, with_margin)
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    fn warn_of_less_memory(&self) {
        let Some(allowed) = self.allowed_memory else { return };
        let [given, most, kept] = [self.memory, allowed, with_margin(allowed)].map(bytes_in_words);
        let warning =
            format!("memory: {given} was given, but the system allows only {most}, so the limit is {kept}");
        self.has_warned.call_once(|| self.observer.warning(&warning));
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }

    pub(crate) fn machine(&self, folder: &Path) -> Machine {
        let ranks = self.cluster.as_ref().map_or(1, |cluster| cluster.ranks() as u64);
        Machine {
            memory: self.memory,
            threads: self.threads(),
            ranks,
            free_disk: free_disk(folder),
            is_measured: true,
        }
    }

    /// Whether a second or two, and the memory for a trial run, can be spent on stating a cost.
    pub(crate) fn has_room_to_plan(&self) -> bool {
        self.observer.shows_notes()
            && self.memory >= 256 << 20
            && self.time_limit.is_none_or(|limit| limit.as_secs() >= 5)
    }
}
