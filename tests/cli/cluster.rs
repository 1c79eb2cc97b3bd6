//! Real ranks under Open MPI, on this machine alone.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use serde_json::Value;

use crate::harness::{BINARY, Ran, Workspace, layer_facts, project_file, read_json};

const SHORT: &str = "verdict --board 3x4 --target 1024 --threshold 32 --horizon 1040";
const LONGER: &str = "verdict --target 32768 --method coarse";

/// `wrapper` is shell code that each rank runs first.
fn launch(workspace: &Workspace, ranks: u32, wrapper: &str, line: &str) -> Child {
    let mut mpirun = Command::new("mpirun");
    mpirun.args(geteuid().is_root().then_some("--allow-run-as-root"));
    mpirun.args("--oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n".split(' '));
    mpirun.args([
        &ranks.to_string(),
        "sh",
        "-c",
        &format!("{wrapper}\nexec \"$0\" {line} --threads 1 --json"),
        BINARY,
    ]);
    mpirun
        .current_dir(workspace.path(""))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

fn answer(ran: &Ran) -> [Value; 2] {
    let result: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
    [result["verdict"].clone(), result["layers"].clone()]
}

fn decided(workspace: &Workspace, folder: &str) -> u64 {
    let status: Value =
        serde_json::from_str(&workspace.run(&format!("status {folder} --json")).stdout).unwrap_or_default();
    status["attempts"][0]["afterstates"].as_u64().unwrap_or(0)
}

/// Starts or resumes a run, and signals one rank once it has saved more work.
fn disturb(workspace: &Workspace, ranks: u32, rank: u32, signal: Signal) -> Ran {
    let (before, line) = (decided(workspace, "run"), format!("{LONGER} --out run --checkpoint-every 1ms"));
    let mut job = launch(workspace, ranks, "echo $$ > pid-$OMPI_COMM_WORLD_RANK", &line);
    while decided(workspace, "run") == before {
        assert!(job.try_wait().unwrap().is_none(), "{}", finish(job).stderr);
        sleep(Duration::from_millis(10));
    }
    let (saved, pid) =
        (decided(workspace, "run"), fs::read_to_string(workspace.path(&format!("pid-{rank}"))).unwrap());
    kill(Pid::from_raw(pid.trim().parse().unwrap()), signal).unwrap();
    let (started, ran) = (Instant::now(), finish(job));
    assert!(started.elapsed() < Duration::from_secs(10) && decided(workspace, "run") >= saved);
    ran
}

#[test]
fn one_two_and_three_ranks_agree_with_one_process() {
    let workspace = Workspace::new();
    for (number, line) in
        [SHORT, "verdict --board 3x3 --largest --method sweep --certificate"].into_iter().enumerate()
    {
        let expected = answer(&workspace.run(&format!("{line} --json")));
        for ranks in 1..=3 {
            let ran = finish(launch(&workspace, ranks, "", &format!("{line} --out {number}-{ranks}")));
            assert_eq!((ran.code, answer(&ran)), (Some(0), expected.clone()));
            assert_eq!(ran.stderr.contains(&format!("{ranks} ranks")), ranks > 1);
        }
    }
    assert_eq!(workspace.json("check 1-3/not-always-64.cert", 0)["valid"], true);
}

#[test]
fn a_run_survives_a_killed_rank_and_goes_on_with_fewer_or_none() {
    let workspace = Workspace::new();
    assert_ne!(disturb(&workspace, 3, 2, Signal::SIGKILL).code, Some(0));
    assert_ne!(disturb(&workspace, 2, 0, Signal::SIGKILL).code, Some(0));
    let stopped = disturb(&workspace, 2, 1, Signal::SIGTERM);
    assert_eq!((stopped.code, &answer(&stopped)[0]), (Some(3), &"unknown".into()));
    assert_eq!(
        answer(&workspace.run("resume run --json")),
        answer(&workspace.run(&format!("{LONGER} --json")))
    );
}

#[test]
fn an_error_on_any_one_rank_ends_the_job() {
    let workspace = Workspace::new();
    // First the leader cannot replace its checkpoint.
    let mut job = launch(&workspace, 2, "", &format!("{LONGER} --out run --checkpoint-every 1ms"));
    while decided(&workspace, "run") == 0 {
        assert!(job.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(10));
    }
    while fs::create_dir(workspace.path("run/checkpoint.bin.tmp")).is_err() {}
    let (started, ran) = (Instant::now(), finish(job));
    assert!(
        ran.code == Some(1) && ran.stderr.contains("cannot write") && started.elapsed().as_secs() < 10,
        "{}",
        ran.stderr
    );
    fs::remove_dir(workspace.path("run/checkpoint.bin.tmp")).unwrap();

    // Then the second rank has a disk of its own, on which a file stands where its layers should go.
    fs::create_dir(workspace.path("disk")).unwrap();
    workspace.write("disk/run", "");
    let (saved, blocked) = (decided(&workspace, "run"), "[ $OMPI_COMM_WORLD_RANK = 0 ] || cd disk");
    let ran = finish(launch(&workspace, 2, blocked, "resume run --checkpoint-every 1ms"));
    assert!(ran.code == Some(1) && ran.stderr.contains("rank 1: cannot make"), "{}", ran.stderr);
    assert!(decided(&workspace, "run") >= saved);
    assert_eq!(answer(&finish(launch(&workspace, 2, "", "resume run")))[0], "not-always");
}

#[test]
fn ranks_with_disks_of_their_own_name_the_files_that_fewer_ranks_need() {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("disk")).unwrap();
    let own_disk = "[ $OMPI_COMM_WORLD_RANK = 0 ] || cd disk; echo $$ > pid";
    let line = format!("{LONGER} --no-prune --out run --checkpoint-every 1ms");
    let mut job = launch(&workspace, 2, own_disk, &line);
    while decided(&workspace, "run") < 50_000_000 {
        assert!(job.try_wait().unwrap().is_none(), "{}", finish(job).stderr);
        sleep(Duration::from_millis(10));
    }
    let leader = fs::read_to_string(workspace.path("pid")).unwrap();
    kill(Pid::from_raw(leader.trim().parse().unwrap()), Signal::SIGTERM).unwrap();
    assert_eq!(finish(job).code, Some(3));

    let refused = workspace.run("resume run");
    assert_eq!(refused.code, Some(1));
    for file in fs::read_dir(workspace.path("disk/run")).unwrap().map(Result::unwrap) {
        assert!(refused.stderr.contains(file.file_name().to_str().unwrap()), "{}", refused.stderr);
        fs::copy(file.path(), workspace.path("run").join(file.file_name())).unwrap();
    }
    let recorded = read_json(&project_file("results/recorded/4x4-to-32768/result.json"));
    assert_eq!(layer_facts(&workspace.json("resume run", 0)), layer_facts(&recorded));
}
