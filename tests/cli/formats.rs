//! Run folders written by earlier releases. Never regenerate them: add new ones beside them.

use serde_json::Value;

use crate::harness::{Workspace, project_file, read_json};

#[test]
fn unfinished_version_1_runs_resume_to_the_answer_of_a_fresh_run() {
    let workspace = Workspace::new();
    for name in ["search", "wide-search", "sweep"] {
        workspace.copy_in(&project_file("tests/data/v1").join(name), name);
        let status = workspace.json(&format!("status {name}"), 0);
        assert!(status["state"] == "stopped" && status["attempts"][0]["afterstates"].as_u64() > Some(0));
        let resumed = workspace.json(&format!("resume {name}"), 0);
        let fresh = workspace.json(status["command"].as_str().unwrap().strip_prefix("solve2048").unwrap(), 0);
        assert_eq!((&resumed["verdict"], &resumed["layers"]), (&fresh["verdict"], &fresh["layers"]));
    }
}

#[test]
fn a_finished_version_1_run_gives_every_field_of_its_result() {
    let (workspace, sample) = (Workspace::new(), project_file("tests/data/v1/finished"));
    workspace.copy_in(&sample, "run");
    let result = workspace.json("resume run", 0);
    for (field, value) in read_json(&sample.join("result.json")).as_object().unwrap() {
        assert_eq!(&result[field], value, "{field}");
    }
}

/// A copy of a sample of the second release, under its own name.
fn second_release(name: &str) -> (Workspace, Value) {
    let (workspace, sample) = (Workspace::new(), project_file("tests/data/v2").join(name));
    workspace.copy_in(&sample, name);
    (workspace, read_json(&sample.join("result.json")))
}

#[test]
fn finished_runs_of_the_second_release_give_every_field_of_their_results() {
    for name in ["verdict", "odds", "score", "wide-beam", "count", "limits"] {
        let (workspace, stored) = second_release(name);
        let result = workspace.json(&format!("resume {name}"), 0);
        for (field, value) in stored.as_object().unwrap() {
            assert_eq!(&result[field], value, "{name}: {field}");
        }
    }
    let (workspace, _) = second_release("limits");
    assert_eq!(workspace.json("check limits/fewest-moves.cert", 0)["moves"], 4);
}

#[test]
fn tables_of_the_second_release_give_the_moves_of_a_fresh_run() {
    let corner = "'2 2 / . .'";
    for (name, position) in
        [("verdict", corner), ("odds", corner), ("score", corner), ("wide-beam", "11000000000000000")]
    {
        let (workspace, stored) = second_release(name);
        let command = stored["command"].as_str().unwrap().strip_prefix("solve2048").unwrap();
        workspace.json(&format!("{command} --out fresh"), 0);
        let [old, new] = [name, "fresh"].map(|run| workspace.json(&format!("best {run} {position}"), 0));
        assert!(old["status"] == "covered" && old == new, "{old} {new}");
    }
}

#[test]
fn unfinished_runs_of_the_second_release_resume_to_the_answer_of_a_fresh_run() {
    for (name, answer) in
        [("sweep", "layers"), ("odds", "probability"), ("count", "layers"), ("limits", "largest_tile")]
    {
        let name = format!("stopped-{name}");
        let (workspace, stored) = second_release(&name);
        assert_eq!(workspace.json(&format!("status {name}"), 0)["state"], "stopped");
        let resumed = workspace.json(&format!("resume {name}"), 0);
        let fresh = workspace.json(stored["command"].as_str().unwrap().strip_prefix("solve2048").unwrap(), 0);
        assert!(!resumed[answer].is_null() && resumed[answer] == fresh[answer], "{name}");
        assert_eq!(resumed["certificate"].is_string(), name == "stopped-sweep");
    }
}

#[test]
fn a_survey_of_the_second_release_keeps_its_rows() {
    let (workspace, stored) = second_release("survey");
    let line = format!("survey '{}' --out survey", project_file("tests/data/v2/survey.toml").display());
    assert_eq!(workspace.json(&format!("{line} --time-limit 0"), 0)["rows"], stored["rows"]);
    assert_eq!(workspace.run("report survey").code, Some(0));
}
