//! What a command is given besides its own arguments.

use std::sync::Arc;

use library::input::Config;
use library::{Limits, Result, Runner};
use runtime::cluster::Cluster;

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
        library::cluster::check_launch(self.cluster.as_deref())?;
        if is_tight(limits)? {
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        }
        let mut runner = Runner::new(limits)?;
        runner.observer = Arc::new(ProgressDisplay::new(is_quiet));
        runner.cancel = runtime::machine::catch_signals()?;
        runner.cluster = self.cluster.clone();
        Ok(runner)
    }
}

/// Whether the freed memory that the allocator keeps for reuse, some megabytes for each thread, could break the
/// limit. It must then go back to the system at once, which is slower.
fn is_tight(limits: &Limits) -> Result<bool> {
    Ok(limits.memory()? >> 20 < 256 + 32 * limits.threads()? as u64)
}
