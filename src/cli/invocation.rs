//! What a command is given besides its own arguments.

use std::sync::Arc;

use library::Result;
use library::runs::cluster::Cluster;
use library::runs::{Limits, Runner};
use library::settings::Config;

use super::allocator;
use super::progress::ProgressDisplay;

pub struct Invocation {
    /// The other processes of a cluster.
    pub cluster: Option<Arc<dyn Cluster>>,
    /// For a survey: the keys of its config that may be lists.
    pub lists: Option<Config>,
}

impl Invocation {
    /// A runner that shows its progress, and that a signal stops.
    pub fn runner(&self, limits: &Limits, is_quiet: bool) -> Result<Runner> {
        library::runs::cluster::check_launch(self.cluster.as_deref())?;
        let mut runner = Runner::new(limits)?;
        allocator::keep_within(runner.usable_memory(), runner.threads())?;
        runner.observer = Arc::new(ProgressDisplay::new(is_quiet));
        runner.cancel = library::runs::catch_signals()?;
        runner.cluster = self.cluster.clone();
        Ok(runner)
    }
}
