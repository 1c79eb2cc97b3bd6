//! Run folders written by earlier releases. Never regenerate them: add new ones beside them.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Workspace, layer_facts, project_file, read_json};

/// Every fact of a stored result is in the present one, which may have more fields and other wording.
fn assert_keeps(present: &Value, stored: &Value, place: &str) {
    match stored {
        Value::Object(fields) => {
            for (key, value) in fields {
                let present = match key.as_str() {
                    "reason" | "stopped" => continue,
                    "certificate" => &present["certificates"][0]["path"],
                    // A survey's row used to repeat its rules beside its other fields.
                    _ if stored["rules"].get(key).is_some() && fields.contains_key("question") => {
                        &present["rules"][key]
                    }
                    _ => &present[key],
                };
                assert_keeps(present, value, &format!("{place}/{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(present.as_array().map(Vec::len), Some(items.len()), "{place}");
            for (at, item) in items.iter().enumerate() {
                assert_keeps(&present[at], item, &format!("{place}/{at}"));
            }
        }
        _ => assert_eq!(present, stored, "{place}"),
    }
}

/// The words that give a fresh run like a resumed one. Its sweep may have begun before pruning was the default.
fn as_it_was_run(command: &Value, resumed: &Value) -> String {
    let line = command.as_str().unwrap().strip_prefix("solve2048").unwrap();
    format!("{line} {}", if resumed["pruned"] == false { "--no-prune" } else { "" })
}

#[test]
fn unfinished_version_1_runs_resume_to_the_answer_of_a_fresh_run() {
    let workspace = Workspace::new();
    for name in ["search", "wide-search", "sweep"] {
        workspace.copy_in(&project_file("tests/data/v1").join(name), name);
        let status = workspace.json(&format!("status {name}"), 0);
        assert!(status["state"] == "stopped" && status["attempts"][0]["afterstates"].as_u64() > Some(0));
        let resumed = workspace.json(&format!("resume {name}"), 0);
        let fresh = workspace.json(&as_it_was_run(&status["command"], &resumed), 0);
        assert_eq!((&resumed["verdict"], layer_facts(&resumed)), (&fresh["verdict"], layer_facts(&fresh)));
    }
}

#[test]
fn a_finished_version_1_run_gives_every_field_of_its_result() {
    let (workspace, sample) = (Workspace::new(), project_file("tests/data/v1/finished"));
    workspace.copy_in(&sample, "run");
    assert!(!workspace.run("resume run").stderr.contains("differs"));
    assert_keeps(&workspace.json("resume run", 0), &read_json(&sample.join("result.json")), "run");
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
        assert!(!workspace.run(&format!("resume {name}")).stderr.contains("differs"), "{name}");
        assert_keeps(&workspace.json(&format!("resume {name}"), 0), &stored, name);
    }
    let (workspace, _) = second_release("limits");
    assert_eq!(workspace.json("check limits/fewest-moves.cert", 0)["moves"], 4);
}

#[test]
fn tables_of_the_second_release_give_the_moves_of_a_fresh_run() {
    for name in ["verdict", "odds", "score"] {
        let (workspace, stored) = second_release(name);
        let command = stored["command"].as_str().unwrap().strip_prefix("solve2048").unwrap();
        workspace.json(&format!("{command} --out fresh"), 0);
        let [old, new] = [name, "fresh"].map(|run| workspace.json(&format!("best {run} '2 2 / . .'"), 0));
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
        let fresh = workspace.json(&as_it_was_run(&stored["command"], &resumed), 0);
        assert!(!resumed[answer].is_null(), "{name}");
        match name.as_str() {
            "stopped-sweep" => assert_eq!(layer_facts(&resumed), layer_facts(&fresh)),
            _ => assert_eq!(resumed[answer], fresh[answer], "{name}"),
        }
        assert_eq!(resumed["certificates"][0]["path"].is_string(), name == "stopped-sweep");
    }
}

#[test]
fn a_survey_of_the_second_release_keeps_its_rows() {
    let (workspace, stored) = second_release("survey");
    let line = format!("survey '{}' --out survey", project_file("tests/data/v2/survey.toml").display());
    let csv = || fs::read_to_string(workspace.path("survey/survey.csv")).unwrap();
    let stored_csv = csv();
    assert_keeps(&workspace.json(&format!("{line} --time-limit 0"), 0)["rows"], &stored["rows"], "rows");
    assert_eq!(csv(), stored_csv);
    assert_eq!(workspace.run("report survey").code, Some(0));
}

/// A stored L3 won on any cell, which a command must now ask for.
fn with_its_goal_cells(mut result: Value) -> Value {
    let command = result["command"].as_str().unwrap();
    result["command"] = command.replace("--formation L3", "--formation L3 --goal-cells any").into();
    result
}

#[test]
fn runs_with_checkpoints_of_version_3_open_and_resume() {
    for sample in fs::read_dir(project_file("tests/data/v3")).unwrap().map(Result::unwrap) {
        let (workspace, name) = (Workspace::new(), sample.file_name().into_string().unwrap());
        workspace.copy_in(&sample.path(), &name);
        let stored = with_its_goal_cells(read_json(&sample.path().join("result.json")));
        assert_keeps(&workspace.json(&format!("status {name}"), 0), &stored, &name);
        let resumed = workspace.json(&format!("resume {name}"), 0);
        assert_eq!(
            (&resumed["finished"], &resumed["built_from"][0]),
            (&true.into(), &stored["built_from"][0])
        );
        if name == "stopped-grown" {
            // Its rounds were not today's, so it ends with another region than a fresh run.
            let exact = workspace.json("odds --board 3x3 --target 64", 0)["probability"].as_f64();
            let [before, after] = [&stored, &resumed].map(|result| result["probability_at_least"].as_f64());
            assert!(before < after && after < exact, "{before:?} {after:?} {exact:?}");
        } else if name.starts_with("stopped") {
            let fresh = workspace.json(&as_it_was_run(&stored["command"], &resumed), 0);
            assert_eq!(layer_facts(&resumed), layer_facts(&fresh), "{name}");
            for field in ["verdict", "probability", "probability_at_least", "fewest_moves", "largest_tile"] {
                assert_eq!(resumed[field], fresh[field], "{name}: {field}");
            }
        }
    }
}

#[test]
fn tables_with_checkpoints_of_version_3_give_the_moves_of_a_fresh_run() {
    for (name, position) in [("formation", "110000001fff2fff"), ("line", "'2 8 4 2 2 . . .'")] {
        let workspace = Workspace::new();
        workspace.copy_in(&project_file("tests/data/v3").join(name), name);
        let stored = with_its_goal_cells(read_json(&workspace.path(name).join("result.json")));
        let command = stored["command"].as_str().unwrap().strip_prefix("solve2048").unwrap();
        workspace.json(&format!("{command} --out fresh"), 0);
        let [old, new] = [name, "fresh"].map(|run| workspace.json(&format!("best {run} {position}"), 0));
        assert!(old["status"] == "covered" && old == new, "{old} {new}");
    }
}

#[test]
fn a_grown_region_of_the_third_release_gives_the_moves_that_it_gave() {
    let workspace = Workspace::new();
    workspace.copy_in(&project_file("tests/data/v3/grown"), "run");
    assert_eq!(
        workspace.json("best run '2 2 . / . . . / . . .'", 0)["moves"],
        json!({"left": 0.4551707067522343, "right": 0.4551707067522343, "down": 0.45564833106920327})
    );
}

#[test]
fn a_finished_beam_run_gives_the_answer_and_the_moves_that_its_release_gave() {
    for (sample, position, answer, least, most) in [
        ("v2/wide-beam", "11000000000000000", "at least 0.999999", 0.9999999956953278, 0.999999995695328),
        ("v3/narrow-beam", "110000", "at least 0.80265", 0.8024855018591378, 1.0),
    ] {
        let workspace = Workspace::new();
        workspace.copy_in(&project_file("tests/data").join(sample), "run");
        for line in ["status run", "resume run"] {
            assert!(workspace.run(line).stdout.contains(answer), "{sample}: {line}");
        }
        workspace.json("report run --out page.html", 0);
        assert!(fs::read_to_string(workspace.path("page.html")).unwrap().contains(answer), "{sample}");
        let advice = workspace.json(&format!("best run {position}"), 0);
        let left = json!([advice["best"], advice["moves"]["left"], advice["upper_bounds"]["left"]]);
        assert_eq!(left, json!(["left", least, most]));
    }
}

#[test]
fn a_stopped_beam_run_is_left_as_it_is_and_names_what_to_ask_instead() {
    let workspace = Workspace::new();
    let sample = project_file("tests/data/stopped-beam");
    workspace.copy_in(&sample, "run");
    assert_keeps(&workspace.json("status run", 0), &read_json(&sample.join("result.json")), "run");
    let instead = "odds --board 3x3 --target 1024 --grow 20";
    let status = workspace.run("status run").stdout;
    assert!(status.contains(instead) && !status.contains("resume"), "{status}");
    workspace.assert_fails("resume run", 2, instead);
    workspace.assert_fails("best run 110000000", 2, instead);
    workspace.assert_fails(&format!("{instead} --out run"), 2, "beam is 20 there");
    for file in fs::read_dir(sample).unwrap().map(Result::unwrap) {
        assert_eq!(
            fs::read(workspace.path("run").join(file.file_name())).unwrap(),
            fs::read(file.path()).unwrap()
        );
    }
    workspace.write("beam.toml", "beam = 20");
    for line in ["odds --beam 20", "plan --beam 20", "odds beam.toml"] {
        workspace.assert_fails(line, 2, "beam");
    }
}

#[test]
fn a_result_names_each_build_that_worked_on_it_and_guesses_at_none() {
    let (workspace, _) = second_release("stopped-odds");
    workspace.copy_in(&project_file("tests/data/v2/odds"), "odds");
    let this = workspace.json("count --board 2x2", 0)["built_from"][0].take();
    assert_eq!(this["version"], env!("CARGO_PKG_VERSION"));
    assert!(this["commit"].as_str().map_or(this["note"].is_string(), |commit| commit.len() >= 40));

    let finished = workspace.run("resume odds --json");
    let release = serde_json::from_str::<Value>(&finished.stdout).unwrap()["built_from"].take();
    assert!(
        release[0]["commit"].is_null() && release[0]["note"].as_str().unwrap().contains("earlier release")
    );
    assert!(release[1].is_null() && !finished.stderr.contains("differs"));
    workspace.json("resume stopped-odds --time-limit 0", 3);
    assert_eq!(
        workspace.json("resume stopped-odds", 0)["built_from"],
        Value::from([release[0].clone(), this])
    );
}

#[test]
fn a_run_with_a_rule_that_is_not_known_here_is_refused_and_left_alone() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x2 --out run");
    let whole = std::fs::read(workspace.path("run/checkpoint.bin")).unwrap();
    let text = String::from_utf8(whole[..whole.len() - 32].to_vec()).unwrap();
    let body = text.replacen("\"rules\":{", "\"rules\":{\"gravity\":\"up\",", 1);
    let later = [body.as_bytes(), blake3::hash(body.as_bytes()).as_bytes()].concat();
    workspace.write("run/checkpoint.bin", &later);
    for line in ["resume run", "status run", "verdict --board 2x2 --out run"] {
        workspace.assert_fails(line, 1, "`gravity`");
    }
    assert_eq!(std::fs::read(workspace.path("run/checkpoint.bin")).unwrap(), later);
}
