//! Running under `mpirun` or `srun`. The first rank runs the command, and the others serve its sweeps.

#[cfg(feature = "mpi")]
mod world;

use std::sync::Arc;

pub use runtime::cluster::Cluster;
use runtime::error::{Error, Result};

/// How Open MPI, MPICH and Slurm say how many tasks they have started. The first that is set counts.
const TASK_COUNTS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// Runs `lead` in the first rank, with the cluster if there are other ranks. In those it serves until
/// `lead` has returned, and gives `None`. They tell `on_limits` the bytes and threads that they may use.
#[cfg_attr(not(feature = "mpi"), allow(unused_variables))]
pub fn join<T>(
    lead: impl FnOnce(Option<Arc<dyn Cluster>>) -> T,
    on_limits: fn(u64, usize) -> Result<()>,
) -> Result<Option<T>> {
    #[cfg(feature = "mpi")]
    if let Some(world) = world::World::join() {
        let cluster: Arc<dyn Cluster> = world.cluster();
        if cluster.rank() > 0 {
            sweep::Follower::serve(&cluster, runtime::machine::catch_signals()?, on_limits);
        }
        let outcome =
            (cluster.rank() == 0).then(|| lead(Some(cluster).filter(|cluster| cluster.ranks() > 1)));
        world.leave();
        return Ok(outcome);
    }
    Ok(Some(lead(None)))
}

/// Refuses a process that is one of several tasks but no rank of a cluster: all would do the same work in one folder.
pub fn check_launch(cluster: Option<&dyn Cluster>) -> Result<()> {
    let tasks =
        TASK_COUNTS.iter().find_map(|&name| Some((name, std::env::var(name).ok()?.parse::<u64>().ok()?)));
    let (Some((name, tasks @ 2..)), None) = (tasks, cluster) else { return Ok(()) };
    let why = match cfg!(feature = "mpi") {
        true => "MPI has not joined them. Start them with mpirun, or with srun --mpi=pmix",
        false => "this solve2048 was built without MPI. Install it with --features mpi, or start one task",
    };
    Err(Error::Usage(format!(
        "{tasks} tasks were started, and each would do the whole run alone, since {why}. \
         If they are meant to make different runs, unset {name} for them"
    )))
}
