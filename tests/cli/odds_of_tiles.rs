//! Odds with no table, of every tile, of a random player, and of how games end.

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((number(found) / expected - 1.0).abs() < tolerance, "{found} against {expected}");
}

#[test]
fn a_random_player_has_the_known_odds() {
    let workspace = Workspace::new();
    let result = workspace.json("odds --board 2x3 --target 32 --player random --out run", 0);
    assert_near(&result["probability"], 0.092_104_754_214_8, 1e-11);
    workspace.assert_fails("best run '2 4 . / . . 2'", 2, "no table");
    workspace.assert_fails("odds --board 1x8 --target 32 --player random", 2, "two rows");
    workspace.assert_fails("verdict --board 2x3 --player random", 2, "`any`");
}

#[test]
fn every_tile_has_the_odds_of_its_own_run() {
    let workspace = Workspace::new();
    for flags in ["--board 2x3", "--board 2x2 --player random", "--board 1x4"] {
        let all = workspace.json(&format!("odds {flags} --largest"), 0);
        let tiles = all["tiles"].as_array().unwrap();
        assert!(tiles.len() >= 4 && tiles[0]["tile"] == 4 && all["rules"]["target"].is_null(), "{all}");
        for each in tiles {
            let alone = workspace.json(&format!("odds {flags} --target {}", each["tile"]), 0);
            assert_eq!(each["probability"], alone["probability"], "{flags}");
        }
    }
    assert!(!workspace.path("results/odds-2x3-largest/layers.table").exists());
    let bounds = workspace.json("odds --board 2x2 --largest --grow 4", 0);
    assert!(
        bounds["tiles"][0]["probability_at_least"].is_number() && bounds["tiles"][0]["probability"].is_null()
    );
    workspace.assert_fails("odds --board 2x2 --largest --objective score", 2, "largest");
    assert!(workspace.json("plan --board 2x2 --largest", 0)["command"].as_str().unwrap().contains("verdict"));
}

#[test]
fn the_report_shows_each_tile_of_each_variant_and_how_games_end() {
    let workspace = Workspace::new();
    let grid = "question = 'odds'\nboard = '2x2'\nspawn = ['2:9,4:1', '2,4']\nplayer = ['best', 'random']";
    workspace.write("grid.toml", format!("{grid}\nlargest = true"));
    workspace.json("survey grid.toml", 0);
    workspace.json("odds --board 2x2 --objective score --outcomes", 0);
    workspace.json("odds --board 2x4 --target 256 --time-limit 0", 3);
    workspace.json("report results --svg plots", 0);
    let read = |name| std::fs::read_to_string(workspace.path(name)).unwrap();
    for plot in ["plots/tiles.svg", "plots/tiles-2.svg"].map(read) {
        assert!(
            ["2x2, best play", "2x2, random play", "\n32\n"].iter().all(|text| plot.contains(text)),
            "{plot}"
        );
    }
    let page = read("results/report.html");
    assert!(page.contains("The run has no answer yet."));
    let table =
        |id: &str| page.split(&format!("id=\"{id}\"")).nth(1).unwrap().split("</table>").next().unwrap();
    assert!(
        table("chances").contains(">0.962511<") && table("chances").matches("<tr>").count() == 5,
        "{page}"
    );
    assert!(
        table("endings").contains("2x2, for the score") && table("endings").contains(">0.0828873<"),
        "{page}"
    );

    let result = workspace.path("results/odds-2x2-score/result.json");
    std::fs::write(&result, read("results/odds-2x2-score/result.json").replace("0.0828", "0.5828")).unwrap();
    assert_eq!(workspace.json("report results", 0)["skipped"], json!(["odds-2x2-score"]));
}

/// Yamashita, Kaneko and Nakayashiki solved this game for the score.
#[test]
#[ignore = "slow"]
fn play_for_the_score_on_3x3_reaches_512_as_published() {
    let result = Workspace::new().json("odds --board 3x3 --objective score --outcomes", 0);
    let endings = result["largest_tiles"].as_array().unwrap().iter();
    let reaching =
        endings.filter(|each| number(&each["tile"]) >= 512.0).map(|each| number(&each["probability"]));
    assert_near(&json!(reaching.sum::<f64>()), 0.736_648, 1e-6);
}

#[test]
fn outcomes_on_a_line_cut_no_game_off() {
    let workspace = Workspace::new();
    let line = "odds --board 1x10 --objective score";
    let whole = workspace.json(&format!("{line} --outcomes --out whole"), 0);
    assert_eq!(whole["largest_tiles"].as_array().unwrap().last().unwrap()["tile"], 2048);
    assert_near(&workspace.json(line, 0)["expected_score"], number(&whole["expected_score"]), 1e-12);
    workspace.assert_fails(&format!("{line} --outcomes"), 2, "cut games off at 2048");
}

#[test]
fn outcomes_that_a_limit_cuts_short_are_no_answer() {
    let workspace = Workspace::new();
    let line = "odds --board 2x3 --target 64 --out run";
    workspace.json(line, 0);
    let stopped = workspace.json(&format!("{line} --outcomes --time-limit 0.000001"), 3);
    assert!(stopped["probability"].is_number() && stopped["largest_tiles"].is_null(), "{stopped}");
    assert!(workspace.run("resume run").stdout.contains("no move is better than another"));
    assert!(
        workspace.run("odds --board 2x2 --objective score --target 8").stderr.contains("target is not used")
    );
    workspace.assert_fails("odds --board 2x3 --outcomes", 2, "2048 is out of reach");
}

#[test]
fn a_plan_is_for_the_command_that_it_names() {
    let workspace = Workspace::new();
    for flags in ["--target 16 --outcomes", "--target 16 --no-table", "--target 16 --player random"] {
        let plan = workspace.json(&format!("plan --board 2x2 {flags}"), 0);
        assert_eq!(plan["command"], format!("solve2048 odds --board 2x2 {flags}"));
    }
}

#[test]
fn outcomes_can_be_added_to_a_run_and_fit_its_simulated_games() {
    let workspace = Workspace::new();
    let line = "odds --board 2x3 --objective score --out run";
    assert!(workspace.json(line, 0)["largest_tiles"].is_null());
    let exact = workspace.json(&format!("{line} --outcomes"), 0)["largest_tiles"].take();
    let exact = exact.as_array().unwrap();
    assert_near(&json!(exact.iter().map(|each| number(&each["probability"])).sum::<f64>()), 1.0, 1e-12);

    let played = workspace.json("simulate run --games 4000", 0);
    for each in played["largest_tiles"].as_array().unwrap() {
        let chance =
            number(&exact.iter().find(|exact| exact["tile"] == each["tile"]).unwrap()["probability"]);
        assert!((number(&each["games"]) / 4000.0 - chance).abs() < 0.04, "{each} against {chance}");
    }
    let [least, median, most] = ["0", "0.5", "1"].map(|share| number(&played["score_quantiles"][share]));
    let mean = number(&played["points"]) / 4000.0;
    assert!(least < median.min(mean) && median.max(mean) < most, "{played}");
    assert!(
        workspace.run("simulate run --games 40").stdout.contains("The run says 480.258271776. The standard")
    );
    workspace.assert_fails("odds --board 2x3 --target 32 --grow 9 --outcomes", 2, "outcomes");
}

#[test]
fn no_table_gives_the_same_answer_and_says_what_is_lost() {
    let workspace = Workspace::new();
    for (game, method) in
        [("--board 2x3 --target 32", "expectimax"), ("--board 3x4 --target 8 --loss board-full", "slots")]
    {
        let bare = workspace.json(&format!("odds {game} --no-table --out bare-{method}"), 0);
        assert_near(
            &bare["probability"],
            number(&workspace.json(&format!("odds {game}"), 0)["probability"]),
            1e-12,
        );
        assert!(bare["method"] == method && bare["command"].as_str().unwrap().ends_with("--no-table"));
        assert!(!workspace.path(&format!("bare-{method}/layers.table")).exists());
        assert!(workspace.run(&format!("resume bare-{method}")).stdout.contains("No table was kept"));
    }
    // A table that is there already stays.
    workspace.json("odds --board 2x3 --target 32 --no-table", 0);
    workspace.json("best results/odds-2x3-to-32 '2 4 . / . . 2'", 0);
}

#[test]
fn slots_are_planned_where_no_disk_holds_the_table() {
    let plan = Workspace::new().json("plan odds --board 3x4 --target 4096 --memory 16G", 0);
    assert!(plan["method"] == "slots" && plan["is_exact"] == true, "{plan}");
}

#[test]
fn a_stored_pass_over_slots_goes_on_to_the_answer_of_a_fresh_one() {
    let workspace = Workspace::new();
    workspace.copy_in(&project_file("tests/data/slots/stopped"), "stored");
    let stopped = workspace.json("status stored", 0);
    assert!(
        stopped["method"] == "slots"
            && stopped["boards"].as_u64() > Some(0)
            && stopped["probability"].is_null()
    );
    let fresh = workspace.json(stopped["command"].as_str().unwrap().strip_prefix("solve2048 ").unwrap(), 0);
    assert_eq!(workspace.json("resume stored", 0)["probability"], fresh["probability"]);
}
