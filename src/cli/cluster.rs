//! Running under `mpirun` or `srun`. The first rank runs the command, and the others serve its sweeps.
//!
//! A rank that returned or panicked on its own would leave the rest waiting, so every failure aborts the job.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};

use super::output::{self, FAILED};
use runtime::control::Control;
use runtime::error::Result;
use runtime::exchange::Exchange;
use runtime::machine::{catch_signals, thread_pool};
use sweep::Order;

/// Open MPI's, MPICH's and Slurm's launchers each set one of these.
const LAUNCHER_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK"];
/// MPI counts in 32 bits.
const MOST_WORDS: usize = 1 << 24;
/// MPI looks through every open request as it works.
const MOST_UNDER_WAY: usize = 256;

#[derive(Default)]
struct World {
    /// Microseconds spent sending blocks, and waiting for slower ranks.
    exchanging: AtomicU64,
    waiting: AtomicU64,
}

/// Runs `command`, which is given the other ranks if there are any.
pub fn run(command: impl FnOnce(Option<Arc<dyn Exchange>>) -> ExitCode) -> ExitCode {
    let is_launched = LAUNCHER_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
    // The calls come from one thread at a time, though not from the main one.
    let Some((_universe, threading)) =
        is_launched.then(|| mpi::initialize_with_threading(Threading::Serialized)).flatten()
    else {
        return command(None);
    };
    let world = Arc::new(World::default());
    if world.ranks() == 1 {
        return command(None);
    }
    if threading < Threading::Serialized {
        abort("this MPI cannot be called from more than one thread");
    }
    std::panic::set_hook(Box::new(|panic| abort(&panic.to_string())));
    if world.rank() > 0 {
        serve(world).unwrap_or_else(|error| abort(&error.to_string()));
        return ExitCode::SUCCESS;
    }
    let status = command(Some(world.clone()));
    if status == ExitCode::from(FAILED) {
        SimpleCommunicator::world().abort(FAILED.into());
    }
    let [exchanging, waiting] =
        [&world.exchanging, &world.waiting].map(|time| time.load(Relaxed) as f64 / 1e6);
    output::remark(&format!("{} ranks: {exchanging:.3} s exchanging, {waiting:.3} s waiting", world.ranks()));
    Order::send(&*world, None);
    status
}

fn serve(world: Arc<dyn Exchange>) -> Result<()> {
    let signalled = catch_signals()?;
    while let Some(order) = Order::receive(&*world)? {
        let mut control = Control::new(order.memory, order.time_left, Duration::MAX);
        (control.signalled, control.exchange) = (signalled.clone(), Some(world.clone()));
        thread_pool(order.threads)?.install(|| order.follow(&control))?;
    }
    Ok(())
}

fn abort(why: &str) -> ! {
    let world = SimpleCommunicator::world();
    output::remark(&format!("error on rank {}: {why}", world.rank()));
    world.abort(FAILED.into())
}

fn timed(total: &AtomicU64, work: impl FnOnce()) {
    let started = Instant::now();
    work();
    total.fetch_add(started.elapsed().as_micros() as u64, Relaxed);
}

impl Exchange for World {
    fn rank(&self) -> usize {
        SimpleCommunicator::world().rank() as usize
    }

    fn ranks(&self) -> usize {
        SimpleCommunicator::world().size() as usize
    }

    fn gather(&self, own: u64) -> Vec<u64> {
        let mut all = vec![0; self.ranks()];
        timed(&self.waiting, || SimpleCommunicator::world().all_gather_into(&own, &mut all[..]));
        all
    }

    fn broadcast(&self, parcels: Vec<(usize, &mut [u64])>) {
        let world = SimpleCommunicator::world();
        let mut pieces = parcels
            .into_iter()
            .flat_map(|(from, words)| words.chunks_mut(MOST_WORDS).map(move |words| (from, words)))
            .peekable();
        timed(&self.exchanging, || {
            while pieces.peek().is_some() {
                mpi::request::multiple_scope(MOST_UNDER_WAY, |scope, requests| {
                    for (from, words) in pieces.by_ref().take(MOST_UNDER_WAY) {
                        requests
                            .add(world.process_at_rank(from as i32).immediate_broadcast_into(scope, words));
                    }
                    requests.wait_all(&mut Vec::new());
                });
            }
        });
    }

    fn rest(&self) {
        let mut barrier = SimpleCommunicator::world().immediate_barrier();
        while let Err(pending) = barrier.test() {
            barrier = pending;
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
