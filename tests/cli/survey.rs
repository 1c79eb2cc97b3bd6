//! `survey`: its rows, its table, and the folders that it may take.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, read_json};

fn column(result: &Value, field: &str) -> Value {
    result["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn rows_take_the_options_of_odds_and_can_be_planned() {
    let workspace = Workspace::new();
    workspace.write("tiles.toml", "question = 'odds'\nboard = ['2x2', '1x4']\nlargest = true");
    let tiles = workspace.json("survey tiles.toml --out runs/tiles", 0);
    let alone = workspace.json("odds --board 2x2 --largest", 0);
    assert_eq!(tiles["rows"][0]["tiles"], alone["tiles"]);
    let csv = fs::read_to_string(workspace.path("runs/tiles/survey.csv")).unwrap();
    assert!(csv.contains("probability_16") && csv.contains(",0.96251125375"), "{csv}");

    workspace.write("grid.toml", "board = '2x3'\ntarget = 32\ngrow = [5, 50]");
    let bounds = column(&workspace.json("survey grid.toml --out runs/grown", 0), "at_least");
    assert_eq!(
        bounds[1],
        workspace.json("odds --board 2x3 --target 32 --grow 50", 0)["probability_at_least"]
    );
    assert!(bounds[0].as_f64() < bounds[1].as_f64());
    assert_eq!(column(&workspace.json("resume runs/grown", 0), "grow"), json!([5, 50]));

    let ends = workspace.json("survey tiles.toml --question score --outcomes --out runs/ends", 0);
    let alone = workspace.json("odds --board 2x2 --objective score --outcomes", 0);
    assert_eq!(ends["rows"][0]["largest_tiles"], alone["largest_tiles"]);
    assert_eq!(ends["command"], "solve2048 survey tiles.toml --question score --outcomes");
    assert_eq!(workspace.json("resume runs/ends", 0)["rows"], ends["rows"]);
    workspace.write("both.toml", "question = 'odds'\nboard = '2x2'\ntarget = 16\nlargest = [true, false]");
    assert_eq!(column(&workspace.json("survey both.toml", 0), "status"), json!(["answered", "answered"]));
    assert_eq!(workspace.json("report runs", 0)["skipped"], json!([]));

    let plan = workspace.json("plan survey grid.toml", 0);
    assert_eq!(column(&plan, "method"), json!(["grown-region", "grown-region"]));
    assert!(plan["fits"] == true && !workspace.path("results/survey-grid").exists());
    workspace.assert_fails("survey grid.toml --outcomes", 2, "outcomes: they need the whole game");
}

#[test]
fn outcomes_are_added_to_the_rows_that_can_have_them() {
    let workspace = Workspace::new();
    let grid = "question = 'odds'\nboard = ['2x2', '2x3']\nspawn = 2\ntarget = 32\nlargest = true";
    workspace.write("grid.toml", grid);
    workspace.json("survey grid.toml", 0);
    let table = workspace.json("survey grid.toml --outcomes", 0);
    let certain = json!([{ "tile": 32, "probability": 1.0 }]);
    assert_eq!(column(&table, "largest_tiles"), json!([null, null, certain, null]));
    assert!(table["rows"][0]["reason"].as_str().unwrap().contains("32 is out of reach"), "{table}");

    workspace.write("random.toml", "question = 'odds'\nboard = ['2x2', '6x1']\nplayer = 'random'");
    workspace.assert_fails("survey random.toml", 2, "no row with board = 6x1 can be asked");
    workspace.assert_fails("odds random.toml", 2, "`question` is for another command");
}

#[test]
fn every_combination_is_answered_and_saved() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = ['1x5', '2x2']\nspawn = ['2:9,4:1', 2]\nspawn-sequence = [2, 4]");
    let result = workspace.json("survey grid.toml", 0);
    assert_eq!(column(&result, "guaranteed_tile"), json!([4, 16, 8, 8, 16, 16]));
    assert_eq!(read_json(&workspace.path("results/survey-grid/result.json")), result);
    let csv = fs::read_to_string(workspace.path("results/survey-grid/survey.csv")).unwrap();
    assert!(
        csv.lines().count() == 7
            && csv.contains("guaranteed-tile,1x5,,,\"2,4\",any,2,no-move,,best,answered,8,"),
        "{csv}"
    );

    let again = workspace.run("survey grid.toml");
    assert!(
        !again.stderr.contains("row ")
            && again.stdout.lines().any(|line| line.split_whitespace().eq(["1x5", "2", "16"]))
    );
    let odds = workspace
        .json("survey grid.toml --question odds --target 16 --board 2x2 --spawn 2:9,4:1 --out odds", 0);
    assert_eq!(
        column(&odds, "probability"),
        json!([workspace.json("odds --board 2x2 --target 16", 0)["probability"]])
    );
}

#[test]
fn what_does_not_finish_is_unknown_with_its_bounds_and_goes_on_later() {
    let workspace = Workspace::new();
    workspace.write(
        "grid.toml",
        "question = ['guaranteed-tile', 'score']\nboard = ['1x2', '2x3']\nstart-tiles = [2, 3]",
    );
    let cut = workspace.json("survey grid.toml --time-limit 0", 3);
    assert_eq!(column(&cut, "status"), json!(["unknown", "refused", "unknown", "unknown"].repeat(2)));
    assert_eq!((&cut["rows"][2]["at_least"], &cut["rows"][2]["at_most"]), (&json!(2), &json!(128)));
    assert!(workspace.run("status results/survey-grid").stdout.contains("unknown: 2 to 128"));
    let whole = workspace.json("resume results/survey-grid", 0);
    assert_eq!(whole, workspace.json("survey grid.toml", 0));
    assert_eq!(workspace.json("status results/survey-grid", 0)["state"], "finished");
    assert_eq!(whole["rows"][2]["guaranteed_tile"], 16);
    assert!((whole["rows"][6]["expected_score"].as_f64().unwrap() - 480.258271776).abs() < 1e-9);
}

#[test]
fn a_bad_survey_is_refused_before_any_work() {
    let workspace = Workspace::new();
    let long = format!("{:?}", Vec::from_iter(1..=101));
    for (config, message) in [
        ("board = ['2x2', '9x9']", "2 to 25 cells"),
        ("board = []", "empty"),
        ("question = 'ods'", "did you mean `odds`?"),
        ("bord = '2x2'", "did you mean `board`?"),
        (&format!("start-tiles = {long}\nspawn = {long}"), "the limit is 10000"),
        (&format!("start-tiles = {long}\nplayer = '{}'", "up,".repeat(100_000)), "player: in 101 rows"),
    ] {
        workspace.write("grid.toml", config);
        workspace.assert_fails("survey grid.toml", 2, message);
    }
    assert!(!workspace.path("results").exists());
    workspace.verdict("--board 2x2 --out run");
    workspace.write("grid.toml", "board = '2x2'");
    workspace.assert_fails("survey grid.toml --out run", 2, "another run");
}

#[test]
fn a_survey_may_grow_and_replaces_no_other_table() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = ['1x2', '2x2']\ntarget = [16, 32]\nstart-tiles = [2, 3]");
    workspace.json("survey grid.toml --board 2x2 --out run", 0);
    let grown = workspace.json("survey grid.toml --out run", 0);
    assert_eq!(column(&grown, "status"), json!(["answered", "refused", "answered", "answered"]));
    workspace.assert_fails("survey grid.toml --board 2x2 --out run", 2, "another survey");

    for (folder, name, message) in
        [("copy", "result.json", "without its runs"), ("mine", "survey.csv", "of its own")]
    {
        fs::create_dir(workspace.path(folder)).unwrap();
        fs::copy(workspace.path("run").join(name), workspace.path(folder).join(name)).unwrap();
        workspace.assert_fails(&format!("survey grid.toml --out {folder}"), 2, message);
    }
    assert_eq!(read_json(&workspace.path("run/result.json")), grown);
}

#[test]
fn the_recorded_command_repeats_the_survey() {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("my surveys")).unwrap();
    workspace.write("my surveys/grid.toml", "target = [8, 16]\nspawn = [2, 4]");
    let flags = "--question odds --spawn 2:0.9,4:0.1 --from '2 . / . 4' --certificate";
    let first = workspace.json(&format!("survey 'my surveys/grid.toml' {flags} --out first"), 0);
    assert_eq!(first["command"], format!("solve2048 survey 'my surveys/grid.toml' {flags}"));
    let again = workspace.json(first["command"].as_str().unwrap().strip_prefix("solve2048").unwrap(), 0);
    assert_eq!(column(&again, "command"), column(&first, "command"));
}

const KEYS_ON_A_ROW_AND_A_COLUMN: &str = "board = ['1x3', '3x1']\nplayer = 'left,right'";

#[test]
fn a_row_whose_keys_can_never_move_is_refused() {
    let workspace = Workspace::new();
    workspace.write("keys.toml", KEYS_ON_A_ROW_AND_A_COLUMN);
    for line in ["survey keys.toml --out run", "resume run"] {
        let result = workspace.json(line, 0);
        assert_eq!(column(&result, "status"), json!(["answered", "refused"]));
        assert!(result["rows"][1]["reason"].as_str().unwrap().contains("can never move"));
    }
    workspace.assert_fails("survey keys.toml --board 3x1 --out column", 2, "can never move");
}

#[test]
fn stored_runs_whose_keys_can_never_move_still_open() {
    let workspace = Workspace::new();
    workspace.copy_in(&project_file("tests/data/idle-keys"), "run");
    workspace.write("keys.toml", KEYS_ON_A_ROW_AND_A_COLUMN);
    for line in ["resume run", "survey keys.toml --out run"] {
        assert_eq!(column(&workspace.json(line, 0), "guaranteed_tile"), json!([4, 2]));
    }
    let row = "run/3x1-largest-player-left-right";
    assert_eq!(workspace.json(&format!("resume {row}"), 0)["guaranteed_tile"], 2);
    assert_eq!(workspace.json(&format!("check {row}/not-always-4.cert"), 0)["valid"], true);
    assert_eq!(workspace.json("report run", 0)["skipped"], json!([]));
}
