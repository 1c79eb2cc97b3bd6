//! The ways in which an engine hands back control without an outcome: a pause, or a failure.

use crate::error::{Error, Result};

/// Why an engine handed back control without an outcome. It can always go on afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    CheckpointDue,
    Signal,
    TimeLimit,
    /// Going on would take at least this many bytes.
    Memory(u64),
    /// Going on would take at least so many bytes of the disk.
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
                format!("it needs {} of disk, and {} are free", bytes_in_words(needed), bytes_in_words(free))
            }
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
