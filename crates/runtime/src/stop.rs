//! The ways in which an engine hands back control without an outcome: a pause, or a failure.

use unit_prefix::NumberPrefix;

use crate::error::{Error, Result};

/// Why an engine handed back control without an outcome. It can always go on afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    CheckpointDue,
    Signal,
    TimeLimit,
    /// Going on would take this many bytes.
    Memory(u64),
    /// Work of unknown size has grown past the memory. This many bytes are likely to be enough.
    Outgrown(u64),
    /// By its plan, the work would take so many bytes of the disk.
    Disk {
        needed: u64,
        free: u64,
    },
}

/// An engine's step: its outcome, or the reason for a pause.
pub type Step<T> = std::result::Result<T, Pause>;

/// Either way for work to end early, so that one `?` passes on both.
#[derive(Debug)]
pub enum Stop {
    Paused(Pause),
    Failed(Error),
}

/// Work that can pause or fail.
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

impl Stop {
    /// For work that grows as it goes, where what the next step needs would only lead to the next stop.
    /// A pause for memory then asks for twice that, or for what was `planned` if that is more.
    pub fn allowing_for_growth(self, planned: u64) -> Self {
        match self {
            Self::Paused(Pause::Memory(needed)) => {
                Pause::Outgrown(needed.saturating_mul(2).max(planned)).into()
            }
            other => other,
        }
    }
}

/// Separates a failure from a pause.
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
            Self::Disk { needed, free } => {
                format!("it needs {} of disk, and {} are free", need_in_words(needed), bytes_in_words(free))
            }
            Self::Memory(needed) => format!(
                "it needs {} of memory, and the limit is {}",
                need_in_words(needed),
                bytes_in_words(memory)
            ),
            Self::Outgrown(enough) => format!(
                "{}. The need is an estimate, since the work grows as it goes",
                Self::Memory(enough).in_words(memory)
            ),
        }
    }
}

pub fn bytes_in_words(bytes: u64) -> String {
    match NumberPrefix::binary(bytes as f64) {
        // Estimates stop at the largest number that they can hold.
        _ if bytes == u64::MAX => "over 16 EiB".into(),
        NumberPrefix::Standalone(_) => format!("{bytes} B"),
        NumberPrefix::Prefixed(prefix, number) => format!("{number:.2} {prefix}B"),
    }
}

/// Rounds up, so that the figure is enough when it is given back as a limit.
pub fn need_in_words(bytes: u64) -> String {
    // Whole mebibytes, and quarters of the larger units, print with no rounding.
    let unit = 1u64 << (bytes.max(1).ilog2() / 10 * 10);
    let step = (unit / 4).max(1 << 20);
    bytes_in_words(bytes.checked_next_multiple_of(step).unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_is_never_rounded_down() {
        let needs = [64 << 20, (64 << 20) + 1, (1 << 30) - 1, (3 << 30) + 1, (1 << 40) + 1];
        assert_eq!(needs.map(need_in_words), ["64.00 MiB", "65.00 MiB", "1.00 GiB", "3.25 GiB", "1.25 TiB"]);
    }
}
