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
fn every_position_with_a_move_gets_one_and_says_what_chose_it() {
    let workspace = Workspace::new();
    let study = |flags: &str| workspace.json(&format!("best {flags}"), 0);
    let lost = study("'2 4 / 4 2'");
    assert_eq!(
        [&lost["status"], &lost["best"], &lost["best_by"]],
        [&json!("lost"), &Value::Null, &Value::Null]
    );
    let hopeless = study("'2 . / 4 2' --target 256 --time-limit 5m");
    assert_eq!((&hopeless["best_by"], &hopeless["moves"]["right"]), (&json!("look-ahead"), &json!(0.0)));
    let hurried = study(&format!("'{ENDGAME}' --time-limit 0"));
    assert!(hurried["best"].is_string() && hurried["best_by"] == "look-ahead", "{hurried}");
    assert!(hurried["moves"]["right"].is_null() && hurried["estimates"]["right"].is_f64());
    workspace.assert_fails("best .", 2, "is a folder");
    workspace.assert_fails("best '2 . / . .' --player left", 2, "player");
}

#[test]
fn of_two_certain_wins_it_takes_the_one_that_leaves_the_better_game() {
    let workspace = Workspace::new();
    for (position, best) in [("8 8 4 / 4 2 .", "left"), ("4 8 8 / . 2 4", "right")] {
        let study = workspace.json(&format!("best '{position}' --target 16 --time-limit 5m"), 0);
        assert_eq!([&study["moves"]["left"], &study["moves"]["right"]], [1.0, 1.0]);
        assert_eq!([&study["best"], &study["best_by"]], [best, "proof"]);
    }
}

#[test]
fn a_chain_of_twelve_merges_is_a_certified_win() {
    let workspace = Workspace::new();
    let chain = "'16384 8192 4096 2048 / 128 256 512 1024 / 64 32 16 8 / . 2 4 8'";
    assert_eq!(workspace.verdict(&format!("--from {chain} --target 32768"))["verdict"], "always");
    // The limit grows, so that a busy machine only makes the test slower.
    let mut studies =
        [2, 8, 32].iter().map(|time| workspace.json(&format!("best {chain} --time-limit {time}s"), 0));
    let study = studies.find(|study| study["best_by"] == "proof").unwrap();
    assert!(
        study["best"] == "up" && study["moves"]["up"] == 1.0 && study["assumed"]["up"]["wins_within"] == 12
    );
}

#[test]
fn a_target_that_the_board_has_passed_asks_for_a_new_tile() {
    let workspace = Workspace::new();
    let study = workspace.json("best '512 32 16 4 / . . 2 2' --target 128 --time-limit 5m", 0);
    assert!(study["target_is_another"] == true && study["best"] == "down" && study["best_by"] == "proof");
    for (towards, exact) in [("left", 0.824846872608), ("right", 0.818071986579), ("down", 0.838262722436)] {
        assert!((study["moves"][towards].as_f64().unwrap() - exact).abs() < 1e-11, "{study}");
    }
    // The two 16s would merge, which is no new tile and which a region cannot follow.
    let twins = workspace.json("best '16 16 2 / 4 2 .' --target 16 --time-limit 5m", 0);
    assert!(twins["best"].is_string() && twins["assumed"]["left"]["grow"].is_null(), "{twins}");
    assert_ne!(twins["assumed"]["left"]["wins_within"], 1);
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

#[test]
fn a_game_that_ends_after_any_move_is_said_to() {
    let workspace = Workspace::new();
    let line = "best '2 4 8 16 / 32 64 128 256 / 512 1024 2 4 / 8 16 32 .' --time-limit 100ms";
    assert_eq!(workspace.json(line, 0)["ends_within"], 1);
    let words = workspace.run(line).stdout;
    assert!(words.contains("the game ends within 1 move") && !words.contains("far higher"), "{words}");
}
