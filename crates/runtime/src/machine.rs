//! What the process takes from the machine: threads, the signals that stop it, and memory.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Error, Result};

/// Generous, since a thread that waits for others takes on more work on top of its own stack.
const STACK_BYTES: usize = 32 << 20;
/// The address space that the program and its libraries take before it allocates anything.
const PROGRAM_BYTES: u64 = 64 << 20;

pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let hint =
        address_space_limit().map_or("", |_| ". Raise the limit that `ulimit` sets, or give fewer threads");
    pool.map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}{hint}")))
}

/// Makes the signals that would end the process set the returned flag instead: Ctrl-C, SIGTERM, a closed
/// terminal, and passing a limit on file size or a soft one on processor time. The hard one kills unannounced.
pub fn catch_signals() -> Result<Arc<AtomicBool>> {
    let signalled = Arc::default();
    for signal in [SIGINT, SIGTERM].into_iter().chain(unix_signals()) {
        signal_hook::flag::register(signal, Arc::clone(&signalled))
            .map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
    }
    Ok(signalled)
}

/// SIGHUP is left out if it is being ignored: a run under `nohup` must outlive its terminal.
#[cfg(unix)]
#[allow(unsafe_code)]
fn unix_signals() -> Vec<i32> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the old one.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    let hangup = (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP);
    [libc::SIGXCPU, libc::SIGXFSZ].into_iter().chain(hangup).collect()
}

#[cfg(not(unix))]
fn unix_signals() -> Vec<i32> {
    Vec::new()
}

/// The bytes that a process of this many threads can still allocate, under every limit that the system sets.
pub fn free_memory(threads: usize) -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system.available_memory().min(allowed_memory(threads).unwrap_or(u64::MAX))
}

/// The bytes past which the system would end or stall such a process, if a control group or `ulimit` sets a limit.
pub fn allowed_memory(threads: usize) -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let reserved = PROGRAM_BYTES + (threads * STACK_BYTES) as u64;
    let limits = [
        free_in_control_groups(&groups, Path::new("/sys/fs/cgroup")),
        address_space_limit().map(|limit| limit.saturating_sub(reserved)),
    ];
    limits.into_iter().flatten().min()
}

/// What `ulimit -v` and `ulimit -d` allow.
#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}

/// The least room under the limit of any Linux control group that the process is in. Containers, Slurm
/// and systemd all limit memory this way, often in a group some levels above the process's own.
///
/// `membership` is the text of `/proc/self/cgroup`. The file cache counts as free, since the kernel
/// gives it up on demand. The files of a tmpfs (`shmem`) do not, as they have no disk to go back to.
/// Past `memory.high` a process is not killed, but slowed almost to a halt.
fn free_in_control_groups(membership: &str, root: &Path) -> Option<u64> {
    let free_in_hierarchy = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (top, limit_files, used_fields) = match controllers {
            "" => (root.to_path_buf(), &["memory.max", "memory.high"][..], ["anon", "shmem"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"][..], ["total_rss", "total_shmem"])
            }
            _ => return None,
        };
        let free_in_group = |group: &Path| {
            let read = |name: &str| fs::read_to_string(top.join(group).join(name)).unwrap_or_default();
            let limit: u64 = limit_files.iter().filter_map(|name| read(name).trim().parse().ok()).min()?;
            let statistics = read("memory.stat");
            let fields = statistics.lines().filter_map(|line| line.split_once(' '));
            let used = fields.filter(|(name, _)| used_fields.contains(name));
            Some(limit.saturating_sub(used.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum()))
        };
        Path::new(group).ancestors().filter_map(free_in_group).min()
    };
    membership.lines().filter_map(free_in_hierarchy).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_above_the_process_sets_the_limit() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job/memory.max", "5000\n"),
            ("slurm/job/memory.stat", "file 4000\nanon 1000\nanon_thp 7\n"),
            ("slurm/job/step/memory.max", "max\n"),
            ("desktop/memory.max", "max\n"),
            ("desktop/memory.high", "7000\n"),
            ("desktop/memory.stat", "anon 1000\nfile 4000\nshmem 2500\nshmem_thp 7\n"),
            ("desktop/app/memory.max", "8000\n"),
            ("desktop/app/memory.high", "2000\n"),
            ("memory/job/memory.limit_in_bytes", "3000\n"),
            ("memory/job/memory.stat", "rss 1\ntotal_rss 500\ntotal_shmem 200\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let free = |membership| free_in_control_groups(membership, root.path());
        assert_eq!(free("0::/slurm/job/step\n"), Some(4000));
        assert_eq!(free("5:cpu:/slurm\n4:cpuacct,memory:/job/task\n0::/\n"), Some(2300));
        assert_eq!(free("0::/desktop\n"), Some(3500));
        assert_eq!(free("0::/desktop/app\n"), Some(2000));
        assert_eq!(free("0::/elsewhere\n"), None);
    }
}
