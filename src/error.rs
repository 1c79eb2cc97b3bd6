//! The released error, which tells only whose fault it was. Its two kinds are the exit codes 2 and 1.

use std::fmt;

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

impl From<runtime::error::Error> for Error {
    fn from(error: runtime::error::Error) -> Self {
        match error {
            runtime::error::Error::Usage(message) => Self::Usage(message),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}
