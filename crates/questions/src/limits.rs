//! What a run may use of the machine. No answer depends on these, so they may change when a run resumes.

use std::num::NonZero;
use std::time::Duration;

use rules::setting::Setting;
use rules::text::whole_number;
use runtime::error::{Error, Result};

const MOST_THREADS: u64 = 1024;

rules::settings! {
    pub struct Limits {
        /// [default: one a core]
        "threads" threads: u64 = whole_number, Setting::value("N");
        /// Such as 8G or 500M [default: 80% of what is free]
        "memory" memory: u64 = parse_size, Setting::value("SIZE");
        /// Save and stop after this long, such as 90s or 2h
        "time-limit" time_limit: Duration = parse_time, Setting::value("TIME");
        /// Work between checkpoints
        "checkpoint-every" checkpoint_every: Duration = parse_time, Setting::value("TIME").default("40s");
    }
}

impl Limits {
    pub fn threads(&self) -> Result<usize> {
        match self.threads {
            None => Ok(std::thread::available_parallelism().map_or(1, NonZero::get)),
            Some(threads @ 1..=MOST_THREADS) => Ok(threads as usize),
            Some(other) => Err(Error::Usage(format!("threads: give 1 to {MOST_THREADS}, not {other}"))),
        }
    }

    /// In bytes.
    pub fn memory(&self) -> Result<u64> {
        let threads = self.threads()?;
        Ok(self.memory.unwrap_or_else(|| with_margin(runtime::machine::free_memory(threads))))
    }
}

/// How much of this much free memory a run takes when left to itself.
pub(crate) fn with_margin(free: u64) -> u64 {
    free / 5 * 4
}

/// A bare number is bytes. One below a mebibyte was surely meant to have a unit, and is refused.
pub fn parse_size(typed: &str) -> std::result::Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(typed).ok();
    bytes
        .filter(|_| typed.ends_with(char::is_alphabetic) || bytes >= Some(1 << 20))
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| format!("`{typed}` is not a size such as 8G or 500M"))
}

/// A bare number is seconds.
pub fn parse_time(typed: &str) -> std::result::Result<Duration, String> {
    let time = match typed.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&typed.to_lowercase()).ok(),
    };
    time.ok_or_else(|| format!("`{typed}` is not a time such as 90s, 15m or 2h"))
}
