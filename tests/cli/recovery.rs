//! What a run keeps when something goes wrong around it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::harness::{Ran, Workspace, project_file, signal};

const ENDLESS: &str = "verdict --method search --target 256 --threads 1 --out run";

fn afterstates(workspace: &Workspace) -> u64 {
    let status: Value = serde_json::from_str(&workspace.run("status run --json").stdout).unwrap_or_default();
    status["attempts"][0]["afterstates"].as_u64().unwrap_or(0)
}

fn spawn(mut command: Command) -> Child {
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn names(workspace: &Workspace, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(workspace.path(folder)).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_closed_terminal_saves_and_stops_a_run_unless_it_is_under_nohup() {
    let workspace = Workspace::new();
    // No checkpoint falls due in this test, so all that is saved is saved by the signal. With so little
    // memory no trial run is made for a plan, so the first progress is that of the search.
    let mut child = spawn(workspace.command(&format!("{ENDLESS} --checkpoint-every 1h --memory 250M")));
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("M/s")));
    signal(&child, "HUP");
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert!(afterstates(&workspace) > 0);
    assert!(fs::read_to_string(workspace.path("run/result.json")).unwrap().contains("interrupted"));

    let mut child =
        spawn(workspace.after("trap '' HUP", &format!("{ENDLESS} --checkpoint-every 20ms --quiet")));
    for _ in 0..3 {
        let before = afterstates(&workspace);
        while afterstates(&workspace) == before {
            assert!(child.try_wait().unwrap().is_none());
            sleep(Duration::from_millis(10));
        }
        signal(&child, "HUP");
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
}

#[test]
fn a_certificate_that_was_asked_for_is_remembered_after_a_full_disk() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x4 --target 64 --method sweep --out old");
    for (line, folder, blocks) in
        [("verdict --board 2x4 --target 64 --method sweep --out new", "new", 2), ("resume old", "old", 0)]
    {
        // A limit on file size fails a write half-way, as a full disk does.
        let mut command =
            workspace.after(&format!("trap '' XFSZ; ulimit -f {blocks}"), &format!("{line} --certificate"));
        let ran = Ran::from(command.output().unwrap());
        assert!(ran.code == Some(1) && ran.stderr.contains("cannot write"), "{}", ran.stderr);
        let resumed = workspace.json(&format!("resume {folder}"), 0);
        assert_eq!(resumed["certificates"][0]["path"], format!("{folder}/not-always-64.cert"));
        assert!(names(&workspace, folder).iter().all(|name| !name.starts_with("unsaved")));
    }
}

#[test]
fn a_damaged_or_missing_file_of_a_proof_is_named() {
    let workspace = Workspace::new();
    for name in ["always-16.cert", "always-16.table"] {
        workspace.verdict("--board 2x3 --target 16 --certificate --out run");
        workspace.write(&format!("run/{name}"), "cut");
        let ran = workspace.run("resume run --quiet");
        assert!(
            ran.code == Some(0) && ran.stderr.contains(&format!("{name} is missing or damaged")),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_damaged_file_is_also_named_in_a_survey_and_among_the_lucky_games() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = '2x2'");
    for (line, file) in [
        ("survey grid.toml --certificate --out survey", "survey/2x2-largest/always-8.cert"),
        ("limits --board 2x2 --target 16 --out limits", "limits/fewest-moves.cert"),
    ] {
        workspace.json(line, 0);
        workspace.write(file, "cut");
        let ran = workspace.run(&format!("{line} --quiet"));
        assert!(ran.stderr.contains(&format!("{file} is missing or damaged")), "{}", ran.stderr);
    }
    workspace.json("check survey/2x2-largest/always-8.cert", 0);
    let result = workspace.json("resume limits", 0);
    assert!(result["fewest_moves"] == 4 && result["fewest_moves_witness"].is_null());
    assert_eq!(result["largest_tile_witness"], "limits/largest-tile.cert");
}

#[test]
fn a_survey_remembers_that_certificates_were_asked_for() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = '2x2'");
    for folder in ["full", "late"] {
        workspace.json(&format!("survey grid.toml --out {folder}"), 0);
    }
    let ran = Ran::from(workspace.after("ulimit -f 0", "resume full --certificate").output().unwrap());
    assert!(ran.code == Some(1) && ran.stderr.contains("cannot write"), "{}", ran.stderr);
    let ran = workspace.run("resume late --certificate --time-limit 0");
    assert!(ran.stdout.contains("1 of 1 rows still lack a certificate"), "{}", ran.stdout);
    for (line, folder) in [("resume full", "full"), ("survey grid.toml --out late", "late")] {
        workspace.json(line, 0);
        workspace.json(&format!("check {folder}/2x2-largest/always-8.cert"), 0);
    }
}

#[test]
fn a_limit_on_processor_time_saves_and_stops_a_run() {
    let workspace = Workspace::new();
    let mut command = workspace.after("ulimit -S -t 1", &format!("{ENDLESS} --checkpoint-every 1h --quiet"));
    assert_eq!(command.output().unwrap().status.code(), Some(3));
    assert!(afterstates(&workspace) > 0);

    let stopped = workspace.json("resume run --time-limit 0", 3)["stopped"].take();
    assert_eq!(stopped, "the time limit was reached before any new work could be saved");
    let stopped = workspace.json("limits --board 3x3 --time-limit 0", 3)["stopped"].take();
    assert_eq!(stopped, "the time limit was reached");
}

#[test]
fn what_a_kill_left_behind_is_deleted_and_the_users_files_are_not() {
    let workspace = Workspace::new();
    for (line, folder, orphans) in [
        (
            "verdict --board 2x3 --largest",
            "verdict",
            &["always-8.cert", "always-8.table", "always-16.cert.tmp"][..],
        ),
        ("count --board 2x2", "count", &["layers.table", "layers.csv.tmp"]),
        ("limits --board 2x2", "limits", &["largest-tile.cert.tmp"]),
    ] {
        workspace.json(&format!("{line} --out {folder}"), 0);
        for own in ["notes.tmp", "notes.csv.tmp", "always-1024.cert"] {
            workspace.write(&format!("{folder}/{own}"), "mine");
        }
        let before = names(&workspace, folder);
        for orphan in orphans.iter().chain(&["checkpoint.bin.tmp", "result.json.tmp", "part-000003.bin"]) {
            workspace.write(&format!("{folder}/{orphan}"), "half");
        }
        workspace.json(&format!("resume {folder}"), 0);
        assert_eq!(names(&workspace, folder), before);
    }
}

#[test]
fn a_file_that_a_run_would_replace_keeps_it_out() {
    let workspace = Workspace::new();
    workspace.write("layers.csv", "mine");
    workspace.assert_fails("count --board 2x2 --out .", 2, "left as it is");
    assert_eq!(fs::read_to_string(workspace.path("layers.csv")).unwrap(), "mine");
}

#[test]
fn a_survey_whose_result_is_cut_goes_on() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = ['1x3', '2x2']");
    workspace.json("survey grid.toml --certificate --time-limit 0 --out run", 3);
    workspace.write("run/result.json", "{\"format\": \"solve2048-su");
    assert_eq!(workspace.json("resume run", 0)["rows"][1]["guaranteed_tile"], 8);
    assert!(workspace.path("run/2x2-largest/always-8.cert").exists());

    // As if a kill had come between a row's last checkpoint and its result.
    workspace.json("survey grid.toml --out killed", 0);
    let (row, whole) = ("killed/2x2-largest", names(&workspace, "killed/2x2-largest"));
    fs::rename(
        workspace.path(&format!("{row}/result.json")),
        workspace.path(&format!("{row}/result.json.tmp")),
    )
    .unwrap();
    workspace.json("resume killed", 0);
    assert_eq!(names(&workspace, row), whole);

    // A survey of an earlier release has no checkpoint, so it takes its config to go on.
    workspace.copy_in(&project_file("tests/data/v2/survey"), "old");
    workspace.write("old/result.json", "{");
    let config = project_file("tests/data/v2/survey.toml");
    assert_eq!(workspace.json(&format!("survey '{}' --out old", config.display()), 0)["finished"], true);
}

#[test]
fn the_shortest_time_limit_still_advances_the_best_case() {
    let (workspace, line) = (Workspace::new(), "limits --board 2x2 --target 16");
    let stops =
        (0..1000).take_while(|_| workspace.run(&format!("{line} --time-limit 0 --out run")).code == Some(3));
    assert!((10..1000).contains(&stops.count()));
    let [stopped, whole] = [workspace.json("resume run", 0), workspace.json(line, 0)];
    for field in ["fewest_moves", "largest_tile"] {
        assert!(stopped[field].is_u64() && stopped[field] == whole[field], "{field}");
    }
    assert!(names(&workspace, "run").iter().all(|name| !name.starts_with("part-")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_address_space_is_seen_and_kept() {
    let workspace = Workspace::new();
    for memory in ["", "--memory 8G"] {
        let mut command = workspace.after("ulimit -v 250000", &format!("{ENDLESS} {memory} --json"));
        let ran = Ran::from(command.output().unwrap());
        let result: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
        assert!(ran.code == Some(3) && result["stopped"].as_str().unwrap().contains("MiB of memory"));
        assert_eq!(result["verdict"], "unknown");
        assert_eq!(ran.stderr.contains("the system allows only"), !memory.is_empty());
    }
}
