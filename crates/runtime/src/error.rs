//! The ways in which work goes wrong, kept apart so that a caller can tell a full disk from a damaged file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why there is no answer. Its text names the cause.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is at fault; nothing was started.
    #[error("{0}")]
    Usage(String),
    /// Another process is working in this run folder.
    #[error("{0} is in use by another solve2048 process")]
    InUse(PathBuf),
    /// This folder holds something that the run would replace, which `what` names.
    #[error("{path} holds {what}. Give another folder with --out")]
    Occupied { path: PathBuf, what: String },
    /// The system refused to read or write a file. A full disk has the kind `StorageFull`.
    #[error("cannot {action} {path}: {cause}")]
    Io { action: String, path: PathBuf, kind: io::ErrorKind, cause: String },
    /// A file is not what was written.
    #[error("{path} is damaged: {why}. Restore it from a copy, or start again in another folder")]
    Damaged { path: PathBuf, why: String },
    /// A later release wrote this. `what` is the thing in it that is not known here, such as a version.
    #[error("this solve2048 cannot read {path} ({what}): use a newer one")]
    NewerFormat { path: PathBuf, what: String },
    /// Two computations that must agree do not, which means a bug or faulty hardware.
    #[error("{0}")]
    Contradiction(String),
    /// Anything else, such as a terminal or a thread that cannot be had.
    #[error("{0}")]
    Failed(String),
}

/// With [`Error`] as its error.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Whether the request was turned away, as opposed to work having failed.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Usage(_) | Self::InUse(_) | Self::Occupied { .. })
    }

    /// For `map_err`: blames the request.
    pub fn usage(why: impl fmt::Display) -> Self {
        Self::Usage(why.to_string())
    }

    /// For `map_err`: names what was being done, and to which file.
    pub fn io(action: &str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            action: action.into(),
            path: path.into(),
            kind: cause.kind(),
            cause: cause.to_string(),
        }
    }
}
