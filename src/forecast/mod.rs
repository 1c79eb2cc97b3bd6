//! What a run would cost on this machine, before it is made.

mod odds;
mod sweep;
mod verdict;

use serde::Serialize;

pub use odds::of_odds;
use runtime::control::bytes_in_words;
pub use verdict::of_verdict;

/// A run that is likely to take longer than this states its cost as it starts.
pub const LONG_SECONDS: f64 = 15.0;
/// What each thread after the first adds, as a part of the first.
const THREAD_GAIN: f64 = 0.87;

/// What the run would be given.
#[derive(Clone, Copy)]
pub struct Machine {
    pub memory: u64,
    pub threads: usize,
    pub ranks: u64,
    /// Otherwise the speed is that of the machine in `docs/performance.md`, and no search is tried.
    pub is_measured: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Cost {
    pub method: String,
    /// Afterstates. A sweep counts a board and its flip once.
    pub boards: u64,
    /// The peak, on each node.
    pub memory_bytes: u64,
    /// With less the run does not start.
    pub least_memory_bytes: u64,
    pub disk_bytes: u64,
    pub seconds: f64,
    /// Whether `boards` is a count.
    pub is_exact: bool,
    /// What the figures come from.
    pub basis: String,
}

impl Machine {
    fn cores(&self) -> f64 {
        1.0 + THREAD_GAIN * (self.threads - 1) as f64
    }
}

impl Cost {
    pub fn line(&self) -> String {
        let boards = match self.boards {
            u64::MAX => "over 1.8e19".into(),
            boards if self.is_exact => indicatif::HumanCount(boards).to_string(),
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

fn time_in_words(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (size, name) = units.into_iter().find(|&(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "seconds"));
    match seconds / size {
        count if count >= 1e6 => format!("{count:.1e} {name}"),
        count => format!("{:.*} {name}", usize::from(count < 10.0), count.max(0.1)),
    }
}
