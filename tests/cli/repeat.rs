//! `repeat`: the sweep against the second solver.

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, read_json};

#[test]
fn the_second_solver_agrees_with_the_sweep_under_every_rule() {
    let workspace = Workspace::new();
    let questions = [
        "--board 3x3 --target 32 --method sweep --spawn-cells border --loss board-full --horizon 60",
        "--board 3x2 --target 32 --method sweep --player any",
        "--board 2x3 --largest --method sweep",
        "--board 6x1 --target 32 --method sweep --spawn-sequence 2,4,2 --start-tiles 3",
        "--board 2x3 --target 16 --method sweep --spawn 4:1,16:1",
        "--target 64 --method sweep --spawn 4:1,8:1 --from '2 16 . / . . 4'",
        "--target 256 --method coarse --threshold 16 --from '64 64 16 / 2 . . / . . .'",
        "--board 2x4 --target 128 --method coarse --threshold 16 --min-mass 96",
        "--board 2x4 --target 32 --large-tile 8 --max-mass 48 --max-large-tiles 3",
        "--board 3x2 --target 32 --prune --player any",
        "--board 2x4 --largest --prune --spawn-cells border --loss board-full",
        "--target 64 --prune --spawn 4:1,8:1 --from '2 16 . / . . 4'",
        "--target 16 --prune --horizon 40 --past-horizon lost --large-tile 8 --spawn-cells border",
        "--target 2048 --prune --horizon 160 --past-horizon safe --spawn 16 --loss board-full",
        "--board 1x9 --target 64 --method coarse --threshold 8 --spawn 2",
    ];
    for (index, question) in questions.iter().enumerate() {
        workspace.run(&format!("verdict {question} --out run-{index}"));
        let result = read_json(&workspace.path(&format!("run-{index}/result.json")));
        let repeated = workspace.json(&format!("repeat run-{index}"), 0);
        let digests = |json: &Value| {
            Vec::from_iter(json["layers"].as_array().unwrap().iter().map(|layer| layer["digest"].clone()))
        };
        assert_eq!(
            (&repeated["agreement"], digests(&repeated)),
            (&json!("same"), digests(&result)),
            "{question}"
        );
    }
}

#[test]
fn an_altered_result_is_found_different() {
    let workspace = Workspace::new();
    let result = workspace.verdict("--board 2x3 --target 32 --method sweep --horizon 48 --out run");
    let sum = &result["layers"][3]["sum"];
    let alterations: [fn(&mut Value); 4] = [
        |layers| layers[3]["digest"] = layers[2]["digest"].clone(),
        |layers| layers[3]["safe"] = json!(1),
        |layers| layers[3]["boards_by_large_tiles"] = json!({}),
        |layers| drop(layers.as_array_mut().unwrap().remove(3)),
    ];
    for alter in alterations {
        let mut altered = result.clone();
        alter(&mut altered["layers"]);
        workspace.write("altered.json", altered.to_string());
        let repeated = workspace.json("repeat altered.json", 1);
        assert_eq!(
            (&repeated["agreement"], &repeated["difference"]["repeated"]["sum"]),
            (&json!("different"), sum)
        );
        assert!(workspace.run("repeat altered.json --layers 3").stdout.starts_with("SAME so far"));
    }
    assert!(workspace.run("repeat altered.json").stdout.starts_with("DIFFERENT"));
}

#[test]
fn an_answer_that_is_not_that_of_the_layers_fails() {
    let workspace = Workspace::new();
    let [lost, won, largest] = ["--target 32", "--target 16", "--largest"]
        .map(|question| workspace.verdict(&format!("--board 2x3 --method sweep {question}")));
    let always = || json!("always");
    for (result, alterations, cause) in [
        (&lost, vec![("/verdict", always())], "gave `not-always` for 32"),
        (&won, vec![("/verdict", json!("not-always"))], "gave `always` for 16"),
        (&lost, vec![("/attempts/0/verdict", json!("unknown"))], "gave `unknown` for 32"),
        (&lost, vec![("/verdict", always()), ("/attempts/0/verdict", always())], "has no safe board"),
        (&lost, vec![("/rules/target", json!(16))], "asks about 16"),
        (&largest, vec![("/guaranteed_tile", json!(32))], "gave `not-always` for 32"),
        (
            &largest,
            ["/guaranteed_tile", "/at_least", "/at_most"].map(|field| (field, json!(8))).into(),
            "for 32",
        ),
    ] {
        let mut altered = result.clone();
        for (field, value) in alterations {
            *altered.pointer_mut(field).unwrap() = value;
        }
        workspace.write("altered.json", altered.to_string());
        workspace.assert_fails("repeat altered.json", 1, cause);
    }
}

#[test]
fn what_cannot_be_repeated_gets_no_answer() {
    let workspace = Workspace::new();
    let large = format!("repeat '{}'", project_file("results/recorded/4x4-to-32768").display());
    for (limit, cause) in [("--memory 40M", "of memory"), ("--time-limit 0", "time limit")] {
        let repeated = workspace.json(&format!("{large} {limit}"), 3);
        assert_eq!((&repeated["agreement"], &repeated["layers"]), (&json!("unknown"), &json!([])));
        assert!(repeated["stopped"].as_str().unwrap().contains(cause), "{repeated}");
    }
    workspace.verdict("--board 2x2 --target 16 --method search --out searched");
    workspace.json("odds --board 2x2 --target 16 --out odds", 0);
    workspace.write("notes.json", "[1]");
    for (path, cause) in [
        ("searched", "no layers"),
        ("odds", "not the result of a verdict"),
        ("notes.json", "not a result"),
        ("nowhere", "cannot read"),
    ] {
        workspace.assert_fails(&format!("repeat {path}"), 2, cause);
    }
}

#[test]
fn blocks_of_a_stopped_run_are_checked_from_its_disk() {
    let workspace = Workspace::new();
    workspace.copy_in(&project_file("tests/data/v3/stopped-sweep"), "run");
    let saved = read_json(&workspace.path("run/result.json"));
    let checked = workspace.json("repeat run --blocks 50 --seed 1", 0);
    let [blocks, boards, safe] =
        ["blocks", "boards", "safe"].map(|key| checked["checked"][key].as_u64().unwrap());
    assert!(checked["agreement"] == "same" && blocks > 5 && 0 < safe && safe < boards, "{checked}");
    assert_eq!(workspace.json("repeat run --blocks 50 --seed 1", 0), checked);
    assert_eq!(workspace.json("repeat run --blocks 50 --time-limit 0", 3)["agreement"], "unknown");
    assert_eq!(workspace.json("status run", 0)["layers"], saved["layers"]);

    workspace.json("resume run", 0);
    workspace.assert_fails("repeat run --blocks 5", 2, "holds no layer");
}

#[test]
fn an_empty_layer_at_a_sum_that_no_game_has_is_no_end() {
    let workspace = Workspace::new();
    let mut result = workspace.verdict("--board 2x3 --target 16 --method sweep");
    let layers = result["layers"].as_array_mut().unwrap();
    let mut empty = layers.iter().find(|layer| layer["boards"] == 0).unwrap().clone();
    empty["sum"] = json!(11);
    layers.retain(|layer| layer["sum"].as_u64() > Some(11));
    layers.push(empty);
    workspace.write("forged.json", result.to_string());
    let repeated = workspace.json("repeat forged.json", 1);
    assert!(repeated["difference"]["repeated"]["sum"] == 10 && repeated["proves"].is_null(), "{repeated}");
    assert!(!workspace.run("repeat forged.json --out last --from-sum 11").stdout.contains("prevented"));
}

#[test]
fn a_cut_record_proves_nothing_and_fails_if_it_claims_a_verdict() {
    let workspace = Workspace::new();
    for (target, kept) in [(16, 2), (16, 9), (32, 2), (32, 20)] {
        let mut result = workspace.verdict(&format!("--board 2x3 --target {target} --method sweep"));
        workspace.write("whole.json", result.to_string());
        assert!(workspace.run("repeat whole.json").stdout.starts_with("SAME:"));
        let cut = &result["layers"].as_array().unwrap()[kept..];
        let first_cut = cut.iter().find(|layer| layer["boards"] != 0).unwrap().clone();
        result["layers"].as_array_mut().unwrap().truncate(kept);
        workspace.write("cut.json", result.to_string());
        let repeated = workspace.json("repeat cut.json", 1);
        assert_eq!(repeated["difference"]["repeated"]["digest"], first_cut["digest"]);
        assert!(repeated["reaches_an_end"] == false && repeated["complete"] == false);

        result["verdict"] = json!("unknown");
        result["attempts"][0]["verdict"] = json!("unknown");
        workspace.write("stopped.json", result.to_string());
        let repeated = workspace.json("repeat stopped.json", 0);
        assert!(repeated["reaches_an_end"] == false && repeated["complete"] == false);
        assert!(workspace.run("repeat stopped.json").stdout.starts_with("SAME so far"));
    }
}
