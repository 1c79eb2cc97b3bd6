//! What a run would cost, before it is made. Each kind of question works out its own.

use std::path::Path;

use runtime::control::{Control, Pause, bytes_in_words};
use serde::Serialize;
use thousands::Separable;

/// Each thread after the first adds this much of the speed of one.
const THREAD_GAIN: f64 = 0.87;

/// What the run would be given.
#[derive(Clone, Copy)]
pub struct Machine {
    pub memory: u64,
    pub threads: usize,
    pub ranks: u64,
    /// Where the run folder is, if that is known.
    pub free_disk: Option<u64>,
    /// Whether to time this machine. If not, the speed is that of the machine in `docs/performance.md`, and no search is tried.
    pub is_measured: bool,
}

/// What a run would take.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cost {
    /// The engine that is likely to take longest.
    pub method: String,
    /// Afterstates. A sweep counts a board and its flip once.
    pub boards: u64,
    /// The peak, on each node.
    pub memory_bytes: u64,
    /// With less the run does not start.
    pub least_memory_bytes: u64,
    /// The peak, on each node.
    pub disk_bytes: u64,
    /// An estimate of the wall time.
    pub seconds: f64,
    /// Whether `boards` is a count.
    pub is_exact: bool,
    /// What the figures come from.
    pub basis: String,
    /// The steps of a run that has several, in order.
    #[serde(skip)]
    pub(crate) stages: Vec<Stage>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub name: String,
    /// An estimate of the wall time.
    pub seconds: f64,
}

impl Machine {
    /// What work has that runs in this folder, on the current pool of threads.
    pub(crate) fn at_work(control: &Control, folder: &Path) -> Self {
        Self {
            memory: control.memory,
            threads: rayon::current_num_threads(),
            ranks: control.ranks(),
            free_disk: free_disk(folder),
            is_measured: false,
        }
    }

    /// The pause for work that would write more than the disk has free.
    pub(crate) fn disk_shortage(&self, needed: u64) -> Option<Pause> {
        self.free_disk.filter(|&free| free < needed).map(|free| Pause::Disk { needed, free })
    }

    /// How many times as fast as one thread it is.
    pub(crate) fn cores(&self) -> f64 {
        1.0 + THREAD_GAIN * (self.threads - 1) as f64
    }
}

impl Cost {
    /// The seconds of the stage of this name, and those of all that follow it.
    pub(crate) fn seconds_of(&self, name: &str) -> Option<(f64, f64)> {
        let mut stages = self.stages.iter().skip_while(|stage| stage.name != name);
        Some((stages.next()?.seconds, stages.map(|stage| stage.seconds).sum()))
    }

    /// All of it in one line of words.
    pub fn line(&self) -> String {
        let boards = match self.boards {
            u64::MAX => "over 1.8e19".into(),
            boards if self.is_exact => boards.separate_with_commas(),
            boards @ ..1000 => format!("an estimated {boards}"),
            boards => format!("an estimated {:.1e}", boards as f64),
        };
        let (memory, disk) = (bytes_in_words(self.memory_bytes), bytes_in_words(self.disk_bytes));
        format!(
            "{}: {boards} boards, {memory} of memory, {disk} of disk, about {}",
            self.method,
            time_in_words(self.seconds)
        )
    }
}

/// The free bytes of the disk that this folder is on, or would be on.
pub fn free_disk(folder: &Path) -> Option<u64> {
    std::path::absolute(folder).ok()?.ancestors().find_map(|path| fs4::available_space(path).ok())
}

pub fn time_in_words(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (size, name) = units.into_iter().find(|&(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "seconds"));
    match seconds / size {
        count if count >= 1e6 => format!("{count:.1e} {name}"),
        count => format!("{:.*} {name}", usize::from(count < 10.0), count.max(0.1)),
    }
}
