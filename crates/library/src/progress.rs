//! What a caller hears while a question is being answered.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use questions::Observer;
use runtime::control::Task;

/// How far the work is. A run may have several tasks, one after another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The task in hand, in words.
    pub task: &'a str,
    /// Where in the task the work is, in words. It may be empty.
    pub detail: &'a str,
    /// The boards that the task has dealt with.
    pub done: u64,
    /// The boards of the whole task, where that is known.
    pub total: Option<u64>,
    /// An estimate, where there is one.
    pub time_left: Option<Duration>,
}

type OnProgress = dyn Fn(Progress) + Send + Sync;
type OnWarning = dyn Fn(&str) + Send + Sync;

#[derive(Clone, Default)]
pub struct Callbacks {
    pub progress: Option<Arc<OnProgress>>,
    pub warning: Option<Arc<OnWarning>>,
}

impl Observer for Callbacks {
    fn progress(&self, task: &Task, done: u64) {
        if let Some(callback) = self.progress.as_ref().filter(|_| task.started.is_some()) {
            let Task { name, detail, total, time_left, .. } = task;
            callback(Progress { task: name, detail, done, total: *total, time_left: *time_left });
        }
    }

    fn warning(&self, text: &str) {
        if let Some(callback) = &self.warning {
            callback(text);
        }
    }
}

impl fmt::Debug for Callbacks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Callbacks").finish_non_exhaustive()
    }
}
