//! `odds`, `count` and `best`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Workspace, data};

fn assert_digits(found: &Value, expected: &toml::Value) {
    let expected = expected.as_str().unwrap();
    let decimals = expected.len() - expected.find('.').unwrap() - 1;
    assert_eq!(format!("{:.decimals$}", found.as_f64().unwrap()), expected);
}

fn assert_whole_games(is_wanted: impl Fn(&str) -> bool) {
    for (board, known) in
        data("whole-games.toml")["games"].as_table().unwrap().iter().filter(|(board, _)| is_wanted(board))
    {
        let workspace = Workspace::new();
        let count = workspace.json(&format!("count --board {board}"), 0);
        for field in ["states", "afterstates", "dead"] {
            assert_eq!(count[field].as_i64(), known[field].as_integer(), "{field} of {board}");
        }
        assert_digits(
            &workspace.json(&format!("odds --board {board} --objective score"), 0)["expected_score"],
            &known["score"],
        );
        for (target, probability) in known["odds"].as_table().unwrap() {
            assert_digits(
                &workspace.json(&format!("odds --board {board} --target {target}"), 0)["probability"],
                probability,
            );
        }
    }
}

#[test]
fn small_whole_games() {
    assert_whole_games(|board| board != "3x3");
}

#[test]
#[ignore = "slow"]
fn the_whole_3x3_game() {
    assert_whole_games(|board| board == "3x3");
}

#[test]
fn published_counts() {
    let (workspace, known) = (Workspace::new(), data("whole-games.toml"));
    for (board, states) in known["first-layers"].as_table().unwrap() {
        let layers = workspace.json(&format!("count --board {board} --max-sum 22"), 0)["layers"].take();
        assert_eq!(
            json!(Vec::from_iter(layers.as_array().unwrap().iter().map(|layer| &layer["states"]))),
            json!(states)
        );
    }
    for (flags, alive) in known["alive"].as_table().unwrap() {
        let count = workspace.json(&format!("count {flags}"), 0);
        assert_eq!(
            count["states"].as_i64().zip(count["dead"].as_i64()).map(|(all, dead)| all - dead),
            alive.as_integer(),
            "{flags}"
        );
    }
}

#[test]
fn a_count_gives_its_layers_as_csv() {
    let workspace = Workspace::new();
    let printed = workspace.run("count --board 2x2 --max-sum 6 --csv --out run").stdout;
    assert_eq!(printed, "sum,states,afterstates,dead\n4,2,2,0\n6,3,1,0\n");
    assert_eq!(fs::read_to_string(workspace.path("run/layers.csv")).unwrap(), printed);
}

#[test]
fn a_near_certain_win_is_not_printed_as_1() {
    let workspace = Workspace::new();
    let [certain, nearly] =
        [32, 64].map(|target| workspace.json(&format!("odds --board 3x3 --target {target}"), 0));
    assert_eq!((&certain["probability"], &certain["probability_of_losing"]), (&json!(1.0), &json!(0.0)));
    assert!(nearly["probability"].as_f64() < Some(1.0));
    assert!((1e-18..1e-17).contains(&nearly["probability_of_losing"].as_f64().unwrap()));
    assert!(workspace.run("odds --board 3x3 --target 64").stdout.contains("probability 0.9999999999999999."));
}

#[test]
fn the_portable_path_is_taken_when_asked_for_and_gives_the_same_bits() {
    let run = |is_portable: bool| {
        let workspace = Workspace::new();
        let output_of = |line| {
            let mut command = workspace.command(line);
            command.env_remove("SOLVE2048_PORTABLE").envs(is_portable.then_some(("SOLVE2048_PORTABLE", "1")));
            String::from_utf8(command.output().unwrap().stdout).unwrap()
        };
        assert!(output_of("odds --board 3x3 --target 128 --threads 1 --out run").contains("probability 0.9"));
        let table = fs::read(workspace.path("run").join(solve2048::files::TABLE)).unwrap();
        (output_of("--version").contains("instructions: portable"), blake3::hash(&table))
    };
    let (says_portable, portable_table) = run(true);
    assert!(says_portable);
    let (says_portable, usual_table) = run(false);
    assert_eq!(portable_table, usual_table);
    #[cfg(target_arch = "x86_64")]
    assert_eq!(says_portable, !is_x86_feature_detected!("avx2"));
    #[cfg(not(target_arch = "x86_64"))]
    assert!(says_portable);
}

#[test]
fn best_gives_each_move_in_the_orientation_typed() {
    let workspace = Workspace::new();
    let whole = workspace.json("odds --from '8 4 . / 2 . .' --target 64 --out run", 0);
    let advice = workspace.json("best run '8 4 . / 2 . .'", 0);
    let (right, down) = (&advice["moves"]["right"], &advice["moves"]["down"]);
    assert!(right != down && advice["moves"] == json!({ "right": right, "down": down }));
    assert_eq!(advice["moves"][advice["best"].as_str().unwrap()], whole["probability"]);
    assert_eq!(workspace.json("best run '- - 2 / - 4 8'", 0)["moves"], json!({ "left": right, "up": down }));

    let uncovered = workspace.json("best run '2 2 . / . . .'", 3);
    assert_eq!(
        (&uncovered["status"], &uncovered["best"], &uncovered["moves"]["left"]),
        (&json!("not-covered"), &Value::Null, &Value::Null)
    );
    let dead = workspace.json("best run '2 4 2 / 4 2 4'", 0);
    assert_eq!((&dead["status"], &dead["moves"]), (&json!("lost"), &json!({})));
    assert_eq!(
        workspace.json("best run '32 32 2 / 2 4 8'", 0)["moves"],
        json!({ "left": 1.0, "right": 1.0 })
    );

    workspace.write("list.txt", "\u{feff}Position\r\n8 4 . / 2 . .\r\n\r\n110000\r\n");
    let csv = workspace.run("best run --batch list.txt").stdout;
    let best = advice["best"].as_str().unwrap();
    assert_eq!(
        csv,
        format!(
            "position,status,best,left,right,up,down\n8 4 . / 2 . .,covered,{best},,{right},,{down}\n2 2 . / . . .,not-covered,,,,,\n"
        )
    );
    for table in [&csv, "note;Position\n1;\"8,4,0/2,0,0\"\n\"a;b\";110000\n", "board\n8,4,0/2,0,0\n110000"] {
        workspace.write("table.csv", table);
        assert_eq!(workspace.run("best run --batch table.csv").stdout, csv, "{table}");
    }
    workspace.assert_fails("best run 8,4,0,2,0,0", 2, "[ ] around");
    workspace.write("bad.txt", "110000\n\n2 3 . / . . .");
    workspace.assert_fails("best run --batch bad.txt", 2, "line 3: row 1, column 2");
}

#[test]
fn a_certain_win_settles_a_position_that_play_never_reaches() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x3 --target 64 --out run", 0);
    let advice = workspace.json("best run '32 32 . / . . .'", 0);
    assert_eq!(
        (&advice["status"], &advice["moves"]),
        (&json!("covered"), &json!({ "left": 1.0, "right": 1.0, "down": null }))
    );

    std::fs::remove_file(workspace.path("run/layers.table")).unwrap();
    workspace.assert_fails("best run 110000", 1, "it is missing");
    assert!(!workspace.run("resume run").stdout.contains("solve2048 best"));
}

#[test]
fn a_csv_that_is_cut_short_says_so() {
    let ran = Workspace::new().run("count --csv --quiet --time-limit 0.2s");
    assert!(ran.code == Some(3) && ran.stderr.contains("Stopped"), "{}", ran.stderr);
}

#[test]
fn best_on_a_score_run_counts_the_move_itself() {
    let workspace = Workspace::new();
    let whole = workspace.json("odds --from '32768 32768 / 2 4' --objective score --out run", 0);
    let advice = workspace.json("best run '32768 32768 / 2 4'", 0);
    assert!(whole["expected_score"].as_f64() > Some(65536.0));
    assert_eq!(advice["moves"][advice["best"].as_str().unwrap()], whole["expected_score"]);
}

#[test]
fn what_cannot_be_asked_is_refused() {
    let workspace = Workspace::new();
    workspace.write("careless.toml", "player = 'any'");
    workspace.json("odds --board 2x2 --out odds", 0);
    workspace.json("count --board 2x2 --out count", 0);
    workspace.json("odds --time-limit 0 --out stopped", 3);
    workspace.verdict("--board 2x2 --method sweep --out swept");
    for (line, message) in [
        ("odds --objective scor", "did you mean `score`?"),
        ("odds careless.toml", "player"),
        ("odds --board 5x5 --start-tiles 12", "openings"),
        ("count --spawn 67108864", "2^30"),
        ("odds --board 2x2 --spawn 2:1,4:1 --out odds", "spawn is 2:0.9,4:0.1 there"),
        ("count --board 2x2 --out odds", "another run"),
        ("verdict --board 2x2 --out odds", "another run"),
        ("odds --board 2x2 --out swept", "another run"),
        ("best odds '2 2 .'", "the board is 2x2"),
        ("best count 1100", "holds a count"),
        ("best stopped 1100", "not finished"),
        ("best swept 1100", "--certificate"),
        ("best nowhere 1100", "not a run folder"),
        ("play odds", "needs a terminal"),
    ] {
        workspace.assert_fails(line, 2, message);
    }
    assert!(!workspace.path("results").exists());
}
