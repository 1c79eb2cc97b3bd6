//! The two ways a command goes wrong, which map to the exit codes 2 and 1.

use std::{fmt, io, path::Path};

/// Why there is no answer. Its text names the cause.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The request is at fault; nothing was started.
    Usage(String),
    /// The work or the disk failed.
    Failed(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// For `map_err`: names what was being done, and to which file.
    pub(crate) fn io(action: &str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Failed(format!("cannot {action} {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}
