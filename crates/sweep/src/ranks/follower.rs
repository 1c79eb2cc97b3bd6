//! A rank other than the first, which does what it is asked.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use runtime::Vectors;
use runtime::cluster::Cluster;
use runtime::control::{Control, Work, lock};
use runtime::error::Error;

use super::messages::{Order, Request, decode, wrap};
use super::rank::{Rank, not_begun};
use crate::game::Game;

/// Is told the bytes and the threads that a rank may use, whenever a pass begins.
type OnLimits = fn(u64, usize) -> Result<(), Error>;

pub struct Follower {
    cluster: Arc<dyn Cluster>,
    signalled: Arc<AtomicBool>,
    on_limits: OnLimits,
    pass: Mutex<Option<Arc<InPass>>>,
}

struct InPass {
    rank: Rank,
    control: Control,
    threads: rayon::ThreadPool,
}

impl Follower {
    /// Has this rank answer the leader's requests from now on. `signalled` stops its work.
    pub fn serve(cluster: &Arc<dyn Cluster>, signalled: Arc<AtomicBool>, on_limits: OnLimits) {
        let follower = Self { cluster: cluster.clone(), signalled, on_limits, pass: Mutex::default() };
        cluster.serve(Some(Arc::new(move |request| wrap(follower.answer(&request)))));
    }

    fn answer(&self, request: &[u8]) -> Work<Vec<u8>> {
        let request = decode(request)?;
        match &request {
            Request::Begin(order) => self.begin(order)?,
            Request::Interrupt => self.signalled.store(true, Relaxed),
            _ => {}
        }
        let pass = lock(&self.pass).clone().ok_or_else(not_begun)?;
        match request {
            Request::Interrupt => Ok(Vec::new()),
            Request::Read(_) | Request::LookUp(_) => pass.rank.serve(request),
            _ => pass.threads.install(|| pass.rank.answer(request, &pass.control)),
        }
    }

    fn begin(&self, order: &str) -> Result<(), Error> {
        *lock(&self.pass) = None;
        let order = serde_json::from_str(order)
            .ok()
            .filter(|order: &Order| order.version == env!("CARGO_PKG_VERSION"));
        let order = order.ok_or_else(|| Error::Failed("the ranks do not run the same solve2048".into()))?;
        let game =
            Game::new(&order.setup.validate().map_err(Error::usage)?, order.pass).map_err(Error::Failed)?;
        let mut control = Control::new(u64::MAX, order.time_left, Duration::MAX);
        control.signalled = self.signalled.clone();
        (self.on_limits)(order.memory, order.threads)?;
        let threads = runtime::machine::thread_pool(order.threads)?;
        let rank =
            Rank::new(game, &order.folder, order.budget, Vectors::detect(), Some(self.cluster.clone()))?;
        *lock(&self.pass) = Some(Arc::new(InPass { rank, control, threads }));
        Ok(())
    }
}
