//! What a run may use of the machine.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use super::settings::Settings;
use super::{output, progress};
use crate::forecast::Machine;
use runtime::control::Control;
use runtime::error::{Error, Result};
use runtime::exchange::Exchange;

/// With the time that a batch and the write take, a crash then costs under a minute.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(40);
const MOST_THREADS: u64 = 1024;

pub struct Limits {
    threads: usize,
    memory: u64,
    time: Option<Duration>,
    checkpoint_every: Duration,
    is_quiet: bool,
    signalled: Arc<AtomicBool>,
    exchange: Option<Arc<dyn Exchange>>,
}

impl Limits {
    pub fn new(settings: &Settings) -> Result<Self> {
        let limits = Self::embedded(settings)?;
        Ok(Self {
            is_quiet: settings.is_on("quiet")?,
            signalled: catch_signals()?,
            exchange: settings.exchange.clone(),
            ..limits
        })
    }

    /// For work inside another program: it prints nothing, and leaves the signals alone.
    pub fn embedded(settings: &Settings) -> Result<Self> {
        let threads = match settings.number("threads")? {
            None => std::thread::available_parallelism().map_or(1, NonZero::get),
            Some(threads @ 1..=MOST_THREADS) => threads as usize,
            Some(other) => {
                return Err(Error::Usage(format!("threads: give 1 to {MOST_THREADS}, not {other}")));
            }
        };
        Ok(Self {
            threads,
            memory: memory(settings)?,
            time: settings.get("time-limit", parse_time)?,
            checkpoint_every: settings.get("checkpoint-every", parse_time)?.unwrap_or(CHECKPOINT_EVERY),
            is_quiet: true,
            signalled: Arc::default(),
            exchange: None,
        })
    }

    /// Does the work on its own threads, within the limits, and shows its progress. It is given a way to print a note.
    pub fn apply<T: Send>(
        &self,
        work: impl FnOnce(&Control, &dyn Fn(&str)) -> Result<T> + Send,
    ) -> Result<T> {
        let (mut control, pool) =
            (Control::new(self.memory, self.time, self.checkpoint_every), thread_pool(self.threads)?);
        (control.signalled, control.exchange) = (self.signalled.clone(), self.exchange.clone());
        progress::show(&control.progress, self.is_quiet, |note| pool.install(|| work(&control, note)))
    }

    /// Advice that has no place in the answer on stdout.
    pub fn remark(&self, text: Option<String>) {
        text.filter(|_| !self.is_quiet).inspect(|text| output::remark(text));
    }

    pub fn machine(&self) -> Machine {
        let ranks = self.exchange.as_ref().map_or(1, |team| team.ranks() as u64);
        Machine { memory: self.memory, threads: self.threads, ranks, is_measured: true }
    }

    /// Whether a second or two, and the memory for a trial run, can be spent on a note.
    pub fn has_room_to_plan(&self) -> bool {
        !self.is_quiet && self.memory >= 256 << 20 && self.time.is_none_or(|limit| limit.as_secs() >= 5)
    }

    pub fn is_interrupted(&self) -> bool {
        self.signalled.load(Relaxed)
    }
}

pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    // A thread that waits for its blocks takes on other groups, on top of its own stack.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(32 << 20).build();
    pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))
}

/// Turns SIGINT and SIGTERM into requests to stop.
pub fn catch_signals() -> Result<Arc<AtomicBool>> {
    let signalled = Arc::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&signalled))
            .map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
    }
    Ok(signalled)
}

pub fn memory(settings: &Settings) -> Result<u64> {
    Ok(settings.get("memory", parse_size)?.unwrap_or_else(|| free_memory() / 5 * 4))
}

/// A container's file cache counts as free, since the kernel gives it up on demand.
fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container.unwrap_or(u64::MAX))
}

fn parse_size(typed: &str) -> std::result::Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(typed).ok();
    bytes
        .filter(|_| typed.ends_with(char::is_alphabetic) || bytes >= Some(1 << 20))
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| format!("`{typed}` is not a size such as 8G or 500M"))
}

/// A bare number is seconds.
fn parse_time(typed: &str) -> std::result::Result<Duration, String> {
    let time = match typed.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&typed.to_lowercase()).ok(),
    };
    time.ok_or_else(|| format!("`{typed}` is not a time such as 90s, 15m or 2h"))
}
