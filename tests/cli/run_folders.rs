use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::harness::{Ran, Workspace, signal};

const SWEEP: &str = "verdict --board 3x4 --target 1024 --threshold 32 --horizon 1040";
const SEARCH: &str = "verdict --board 1x12 --target 512 --spawn-sequence 2,4 --method search";
/// Neither ends within any test.
const ENDLESS: [&str; 2] =
    ["verdict --method search --target 256", "verdict --method sweep --target 64 --horizon 400"];

fn start(workspace: &Workspace, line: &str) -> Child {
    workspace.command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn parts(workspace: &Workspace, folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(workspace.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path());
    files.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("part-")).collect()
}

/// A run that has saved some work and is still going.
fn under_way(workspace: &Workspace, line: &str, folder: &str) -> Child {
    let mut child = start(workspace, &format!("{line} --out {folder} --checkpoint-every 20ms --json"));
    while parts(workspace, folder).is_empty() {
        assert!(child.try_wait().unwrap().is_none(), "{line} ended too soon");
        sleep(Duration::from_millis(2));
    }
    child
}

fn interrupted(workspace: &Workspace, line: &str, folder: &str) {
    let mut child = under_way(workspace, line, folder);
    signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

fn answer(result: &Value) -> [&Value; 2] {
    [&result["verdict"], &result["layers"]]
}

#[test]
fn killed_at_any_moment_a_run_resumes_to_the_same_answer() {
    let (workspace, mut random) = (Workspace::new(), fastrand::Rng::with_seed(10));
    for (line, folder) in [(SWEEP, "sweep"), (SEARCH, "search")] {
        let expected = workspace.json(line, 0);
        let mut child = under_way(&workspace, line, folder);
        for _ in 0..8 {
            child.kill().unwrap();
            assert!(matches!(child.wait().unwrap().code(), None | Some(0)));
            child = start(
                &workspace,
                &format!("resume {folder} --checkpoint-every 5ms --threads {}", random.u8(1..=4)),
            );
            sleep(Duration::from_millis(random.u64(20..400)));
        }
        assert!(child.wait_with_output().unwrap().status.success());
        assert_eq!(answer(&workspace.json(&format!("{line} --out {folder}"), 0)), answer(&expected));
        assert_eq!(parts(&workspace, folder), [] as [PathBuf; 0]);
    }
}

#[test]
fn a_signal_saves_and_stops_and_a_second_process_is_refused() {
    let workspace = Workspace::new();
    for (line, name) in ENDLESS.into_iter().zip(["INT", "TERM"]) {
        let child = under_way(&workspace, line, name);
        assert_eq!(workspace.json(&format!("status {name}"), 0)["state"], "running");
        workspace.assert_fails(&format!("resume {name}"), 2, "in use");
        signal(&child, name);
        let ran = Ran::from(child.wait_with_output().unwrap());
        let result: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!((ran.code, &result["verdict"]), (Some(3), &"unknown".into()));
        let status = workspace.json(&format!("status {name}"), 0);
        assert_eq!((&status["state"], &status["attempts"]), (&"stopped".into(), &result["attempts"]));
        assert!(status["attempts"][0]["afterstates"].as_u64() > Some(0));
    }
}

#[test]
fn another_question_in_the_same_folder_is_refused() {
    let workspace = Workspace::new();
    let first = workspace.verdict("--board 2x2 --target 8 --out run");
    for (flags, message) in [
        ("--spawn 2:0.5,4:0.5", "spawn is 2:0.9,4:0.1 there and 2:0.5,4:0.5 here"),
        ("--method sweep", "method is auto there and sweep here"),
        ("--horizon 20", "horizon is not set there and 20 here"),
    ] {
        workspace.assert_fails(&format!("verdict --board 2x2 --target 8 --out run {flags}"), 2, message);
    }
    assert_eq!(workspace.json("resume run --threads 3 --memory 1G --time-limit 1h", 0), first);

    fs::remove_file(workspace.path("run/checkpoint.bin")).unwrap();
    let saved = fs::read(workspace.path("run/result.json")).unwrap();
    workspace.assert_fails("verdict --board 2x3 --out run", 2, "left as it is");
    assert_eq!(fs::read(workspace.path("run/result.json")).unwrap(), saved);
}

#[test]
fn a_damaged_file_is_named_and_never_read() {
    let workspace = Workspace::new();
    for (line, folder) in [(SWEEP, "sweep"), (SEARCH, "search")] {
        interrupted(&workspace, line, folder);
        for path in [workspace.path(folder).join("checkpoint.bin"), parts(&workspace, folder).remove(0)] {
            let (whole, name) = (fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
            let mut altered = whole.clone();
            altered[whole.len() / 2] ^= 1;
            for damaged in [&altered, &whole[..whole.len() - 1], &whole[..0], &[&whole[..], &[0]].concat()] {
                fs::write(&path, damaged).unwrap();
                workspace.assert_fails(&format!("resume {folder}"), 1, &format!("{name} is damaged"));
                assert_eq!(fs::read(&path).unwrap(), damaged);
            }
            fs::write(&path, whole).unwrap();
        }
        assert_eq!(workspace.json(&format!("resume {folder}"), 0)["verdict"], "not-always");
    }
}

#[test]
fn an_edited_result_is_not_believed() {
    let workspace = Workspace::new();
    let first = workspace.verdict("--board 2x2 --out run");
    workspace.write("run/result.json", first.to_string().replace("not-always", "always"));
    let ran = workspace.run("resume run");
    assert!(ran.stdout.starts_with("not-always") && ran.stderr.contains("result.json differs"));
}

#[test]
fn a_failed_write_leaves_the_last_checkpoint_good() {
    let workspace = Workspace::new();
    interrupted(&workspace, SWEEP, "run");
    // A limit on file size fails a write half-way, as a full disk does.
    let mut command = workspace.after("trap '' XFSZ; ulimit -f 8", "resume run --checkpoint-every 1ms");
    let ran = Ran::from(command.output().unwrap());
    assert!(ran.code == Some(1) && ran.stderr.contains("cannot write"), "{}", ran.stderr);
    assert_eq!(answer(&workspace.json("resume run", 0)), answer(&workspace.json(SWEEP, 0)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_stays_within_its_memory() {
    let workspace = Workspace::new();
    let refused = workspace.json("verdict --method coarse --memory 100M", 3);
    assert!(
        refused["stopped"].as_str().unwrap().contains("MiB of memory")
            && refused["attempts"] == serde_json::json!([])
    );
    for (line, megabytes, code) in [(ENDLESS[0], 80, 3), ("verdict --target 32768", 130, 0)] {
        let (status, peak) = workspace.peak_memory(&format!("{line} --memory {megabytes}M --threads 2"));
        assert!(status == Some(code) && peak <= megabytes << 20, "{line}: {status:?}, {peak} bytes");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_sweep_of_many_short_lines_stays_within_its_least_memory() {
    let workspace = Workspace::new();
    // Its states are mostly idle, and its strips mostly padding.
    let line =
        "verdict --board 2x9 --target 16 --horizon 32 --past-horizon safe --no-certificate --threads 2";
    let least = workspace.json(&format!("plan {line}"), 0)["least_memory_bytes"].as_u64().unwrap();
    let (status, peak) = workspace.peak_memory(&format!("{line} --memory {least}"));
    assert!(status == Some(3) && peak <= least, "{status:?}, {peak} bytes of {least}");
}

#[test]
fn more_memory_brings_back_the_sweep_that_did_not_fit() {
    let workspace = Workspace::new();
    let starved = workspace.json("verdict --target 32768 --memory 64M --threads 2 --out run", 3);
    assert_eq!(starved["method"], "search");
    assert_eq!(workspace.json("resume run --memory 1G", 0)["method"], "coarse");
}

const ODDS: [&str; 3] =
    ["odds --board 3x3 --target 256", "odds --board 1x16 --target 256", "count --board 3x3 --target 128"];

fn without_time(mut result: Value) -> Value {
    result["seconds"].take();
    result
}

#[test]
fn killed_at_any_moment_odds_and_counts_resume_to_the_same_bits() {
    let (workspace, mut random) = (Workspace::new(), fastrand::Rng::with_seed(22));
    for (number, line) in ODDS.into_iter().enumerate() {
        let resumed = format!("{line} --out {number} --checkpoint-every 5ms");
        let checkpoint = || fs::read(workspace.path(&format!("{number}/checkpoint.bin"))).ok();
        let mut saved = Vec::new();
        for _ in 0..10 {
            let mut child = start(&workspace, &format!("{resumed} --threads {}", random.u8(1..=4)));
            // A kill tests nothing unless the run is at work, which a few new checkpoints show.
            for _ in 0..random.u8(2..5) {
                let before = checkpoint();
                while checkpoint() == before && child.try_wait().unwrap().is_none() {
                    sleep(Duration::from_millis(1));
                }
            }
            sleep(Duration::from_millis(random.u64(..10)));
            child.kill().unwrap();
            assert!(matches!(child.wait().unwrap().code(), None | Some(0)));
            let status = workspace.json(&format!("status {number}"), 0);
            if status["state"] == "stopped" && status["boards"].as_u64() > Some(0) {
                saved.push(status["reason"].clone());
            }
        }
        saved.dedup();
        assert!(saved.len() >= 2, "{line}: the kills did not land in the middle of the work: {saved:?}");
        assert_eq!(without_time(workspace.json(&resumed, 0)), without_time(workspace.json(line, 0)));
    }
}

#[test]
fn a_signal_stops_odds_with_no_number() {
    let workspace = Workspace::new();
    let child =
        start(&workspace, "odds --board 3x4 --time-limit 10m --out run --checkpoint-every 20ms --json");
    while !workspace.run("status run").stdout.contains("so far") {
        sleep(Duration::from_millis(5));
    }
    signal(&child, "INT");
    let ran = Ran::from(child.wait_with_output().unwrap());
    let result: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, &result["probability"]), (Some(3), &Value::Null));
    assert_eq!(workspace.json("status run", 0)["boards"], result["boards"]);
}

#[test]
fn a_damaged_table_is_named_and_never_read_as_values() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    workspace.write(
        "all.txt",
        String::from_iter(
            (1..256).map(|board| format!("{}{}{}{}\n", board % 4, board / 4 % 4, board / 16 % 4, board / 64)),
        ),
    );
    let (path, line) = (workspace.path("run/layers.table"), "best run --batch all.txt");
    let (whole, expected, mut noticed) = (fs::read(&path).unwrap(), workspace.run(line).stdout, 0);
    for at in (0..whole.len()).step_by(23) {
        fs::write(&path, [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat()).unwrap();
        let ran = workspace.run(line);
        assert!(ran.stdout == expected || ran.code == Some(1) && ran.stderr.contains("layers.table"), "{at}");
        noticed += usize::from(ran.code == Some(1));
    }
    assert!(noticed > whole.len() / 23 / 2);
    fs::write(&path, &whole[..whole.len() - 1]).unwrap();
    workspace.assert_fails(line, 1, "truncated");
}

#[cfg(target_os = "linux")]
#[test]
fn odds_stay_within_less_memory_than_a_layer_takes() {
    let workspace = Workspace::new();
    let line = "odds --board 4x4 --target 16 --spawn 2 --threads 2";
    let (status, peak) = workspace.peak_memory(&format!("{line} --memory 40M --out tight"));
    let result = workspace.json("resume tight", 0);
    // The code of a debug build is larger, and its peak here is about 8 MiB above that of a release build.
    let most_mebibytes = if cfg!(debug_assertions) { 44 } else { 40 };
    assert!(status == Some(0) && peak <= most_mebibytes << 20, "{status:?}, {peak} bytes");
    // A board takes 32 bytes in memory, and 4 MiB are left for layers.
    assert!(result["widest_layer"].as_u64().unwrap() * 32 > 4 << 20, "{}", result["widest_layer"]);
    assert_eq!(without_time(result), without_time(workspace.json(line, 0)));
}

#[test]
fn several_tasks_that_are_no_cluster_are_refused() {
    let workspace = Workspace::new();
    let launch = |tasks| {
        workspace.command("verdict --board 2x2 --out run").env("SLURM_STEP_NUM_TASKS", tasks).output()
    };
    let refused = Ran::from(launch("4").unwrap());
    assert!(refused.code == Some(2) && refused.stderr.contains("4 tasks"), "{}", refused.stderr);
    assert!(!workspace.path("run").exists() && launch("1").unwrap().status.success());
}
