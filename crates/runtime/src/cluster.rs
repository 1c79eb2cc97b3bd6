//! What an engine needs of a cluster: its processes, the *ranks*, can ask one another questions.

use std::sync::Arc;

/// Answers a request. Each call has a thread of its own, so it may take long, and may itself ask other ranks.
pub type Handler = Arc<dyn Fn(Vec<u8>) -> Vec<u8> + Send + Sync>;

/// A failure of the network ends the whole job, so no call returns an error.
pub trait Cluster: Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    fn ranks(&self) -> usize;

    /// Sends a request to another rank, and waits for the answer. Many threads may do so at once.
    fn call(&self, rank: usize, request: Vec<u8>) -> Vec<u8>;

    /// Sets what answers the requests that reach this rank.
    fn serve(&self, handler: Option<Handler>);
}
