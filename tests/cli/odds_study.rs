//! `best POSITION`, with no run.

use serde_json::{Value, json};

use crate::harness::Workspace;
use crate::odds_regions::ENDGAME;

#[test]
fn an_endgame_gets_its_milestone_and_says_what_was_assumed() {
    let workspace = Workspace::new();
    // The limit grows, so that a busy machine only makes the test slower.
    let studies = [1, 4, 16, 64]
        .iter()
        .map(|time| workspace.run(&format!("best '{ENDGAME}' --time-limit {time}s --json")));
    let mut studies = studies.map(|ran| serde_json::from_str::<Value>(&ran.stdout).unwrap());
    let study = studies.find(|study| study["moves"]["right"].as_f64() >= Some(0.6865)).unwrap();
    assert_eq!((&study["target"], &study["moves_are"]), (&json!(8192), &json!("lower-bounds")));
    assert!(study["assumed"]["right"]["grow"].as_u64() >= Some(200));
    assert!(!workspace.path("results").exists());
}

#[test]
fn a_small_milestone_keeps_the_corner_unless_every_move_gives_it_up() {
    let workspace = Workspace::new();
    let study = workspace.json("best '256 128 . / 8 4 . / . . 2' --time-limit 5m", 0);
    assert_eq!([&study["target"], &study["kept"]], [&json!(64), &json!([256, 128])]);
    assert_eq!(study["moves"]["right"], 0.0);
    assert!(
        study["moves"]["up"].as_f64() > Some(0.0) && study["assumed"]["right"]["moves_a_kept_tile"] == true
    );
    let forced = workspace.json("best '256 128 . / 8 4 . / . . .' --time-limit 1s", 0);
    assert_eq!(forced["kept"], json!([]));
}

#[test]
fn on_small_boards_the_bounds_close_on_the_exact_values_from_below() {
    let workspace = Workspace::new();
    for (number, position) in ["32 8 4 / 2 . .", "2 16 . / . 4 2", "8 2 16 4 . 2 . ."].into_iter().enumerate()
    {
        workspace.json(&format!("odds --from '{position}' --target 64 --out {number}"), 0);
        let exact = workspace.json(&format!("best {number} '{position}'"), 0);
        let study = workspace.json(&format!("best '{position}' --target 64 --time-limit 5m"), 0);
        assert_eq!(study["best"], exact["best"]);
        for (towards, value) in exact["moves"].as_object().unwrap() {
            let gap = value.as_f64().unwrap() - study["moves"][towards].as_f64().unwrap();
            assert!((0.0..1e-9).contains(&gap), "{position}, {towards}: {gap}");
        }
    }
}

#[test]
fn a_position_that_is_settled_or_hopeless_has_no_made_up_best_move() {
    let workspace = Workspace::new();
    let study = |flags: &str, code| workspace.json(&format!("best {flags}"), code);
    assert_eq!(study("'2 4 / 4 2'", 0)["status"], "lost");
    assert_eq!(study("'64 . / 4 2' --target 32", 0)["status"], "won");
    let hopeless = study("'2 . / 4 2' --target 256", 0);
    assert_eq!((&hopeless["best"], &hopeless["moves"]["right"]), (&Value::Null, &json!(0.0)));
    let hurried = study(&format!("'{ENDGAME}' --time-limit 0"), 3);
    assert_eq!((&hurried["best"], &hurried["status"]), (&Value::Null, &json!("not-covered")));
    workspace.assert_fails("best .", 2, "is a folder");
}

#[test]
fn a_run_marks_no_move_as_best_when_all_lose_or_are_unknown() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 64 --out odds", 0);
    assert_eq!(workspace.json("best odds '2 2 / . .'", 0)["best"], Value::Null);
    workspace.verdict("--board 2x3 --target 32 --certificate --out verdict");
    for position in ["4 . 4 / . . .", "2 . . / . . 2", "2 2 . / . . ."] {
        let printed = workspace.run(&format!("best verdict '{position}'")).stdout;
        assert!(printed.contains("right") && !printed.contains("<- best"), "{printed}");
    }
}

#[test]
fn the_other_moves_of_a_position_that_can_win_at_once_have_their_values() {
    let workspace = Workspace::new();
    let position = "'16 16 8 / 2 4 .'";
    workspace.json("odds --board 2x3 --target 32 --out whole", 0);
    workspace.json(&format!("odds --from {position} --target 32 --out own"), 0);
    let [whole, own] =
        ["whole", "own"].map(|run| workspace.json(&format!("best {run} {position}"), 0)["moves"].take());
    assert!(own["down"].is_f64(), "{own}");
    assert_eq!(own, whole);

    let position = "'1024 1024 . . / . . . . / . . . . / . . . 2'";
    workspace.json(&format!("odds --from {position} --out large"), 0);
    let text = workspace.run(&format!("best large {position}")).stdout;
    assert!(text.contains("not solved") && !text.contains("not covered"), "{text}");
}

#[test]
fn a_larger_tile_is_not_called_the_target() {
    let workspace = Workspace::new();
    let position = "'1024 2 / . 4'";
    for line in [
        format!("odds --from {position} --target 512 --out run"),
        format!("verdict --from {position} --target 512"),
        format!("best run {position}"),
        format!("best {position} --target 512"),
    ] {
        let text = workspace.run(&line).stdout;
        assert!(text.contains("it has 1024, which is above the target of 512"), "{line}: {text}");
    }
    assert!(workspace.run("best run '1024 512 / . 4'").stdout.contains("it has 512."));
}

#[test]
fn a_run_calls_no_move_best_that_is_only_the_highest_bound() {
    let workspace = Workspace::new();
    workspace.json("odds --board 3x3 --target 128 --grow 20 --out grown", 0);
    let printed = workspace.run("best grown '2 2 . / . . . / . . .'").stdout;
    assert!(printed.contains("<- highest") && !printed.contains("<- best"), "{printed}");
}

#[test]
fn a_position_that_the_keys_cannot_move_is_lost() {
    let workspace = Workspace::new();
    workspace.json("odds --from '2 . / 4 .' --player left --target 8 --out keys", 0);
    assert_eq!(workspace.json("best keys '2 . / 4 .'", 0)["status"], "lost");
}

#[test]
fn a_bare_plan_takes_the_rules_of_odds_and_count() {
    let workspace = Workspace::new();
    for (flags, command) in [("--formation L3 --target 8", "odds"), ("--board 2x2 --max-sum 10", "count")] {
        let planned = workspace.json(&format!("plan {flags}"), 0);
        assert!(planned["command"].as_str().unwrap().starts_with(&format!("solve2048 {command} ")));
    }
}
