//! `limits`, `score` and `merge`.

use std::fs::File;

use serde_json::{Value, json};

use crate::harness::{Ran, Workspace};

#[test]
fn limits_are_exact_on_small_boards_and_meet_their_bounds_on_larger_ones() {
    let workspace = Workspace::new();
    let tiny = workspace.json("limits --board 2x2", 0);
    assert_eq!((tiny.get("fewest_moves"), &tiny["largest_tile"]), (Some(&Value::Null), &json!(32)));
    let result = workspace.json("limits --board 3x3 --target 128 --out run", 0);
    assert_eq!((&result["fewest_moves"], &result["largest_tile"]), (&json!(35), &json!(1024)));
    let replayed = workspace.check(
        &workspace.path("run/fewest-moves.cert"),
        &result["rules"],
        &json!("possible"),
        &json!(128),
    );
    assert_eq!(replayed["moves"], 35);
    assert_eq!(workspace.json("resume run", 0), result);
    assert_eq!(workspace.json("status run", 0)["state"], "finished");
}

#[test]
fn limits_that_do_not_meet_are_both_given() {
    let workspace = Workspace::new();
    let result = workspace.json("limits --board 5x5 --target 64 --effort 1", 3);
    assert_eq!(
        (&result["fewest_moves"], result.get("largest_tile"), &result["largest_tile_at_most"]),
        (&json!(18), None, &json!(1 << 26))
    );
    assert!(result["largest_tile_at_least"].as_u64() >= Some(1024));
    assert!(
        workspace.run("limits --board 5x5 --target 64").stdout.contains("not settled. The bound is 67108864")
    );
}

#[test]
#[ignore = "slow"]
fn the_best_case_on_4x4() {
    let workspace = Workspace::new();
    for (spawn, moves, tile) in [("2:9,4:1", 519, 131_072), ("2", 1032, 65_536)] {
        let result = workspace.json(&format!("limits --spawn {spawn}"), 0);
        assert_eq!((&result["fewest_moves"], &result["largest_tile"]), (&json!(moves), &json!(tile)));
    }
}

#[test]
fn scores_are_read_as_people_write_them() {
    let workspace = Workspace::new();
    let first = workspace.json("score 20492", 0);
    assert!((first["level"].as_f64().unwrap() - 11.0007).abs() < 5e-5 && first["tile"] == 2048);
    assert!(first["corrected_level"].as_f64() > first["level"].as_f64());
    for typed in ["20,492", "20 492", "'20 492'", "20\u{202f}492", "20_492"] {
        assert_eq!(workspace.json(&format!("score {typed}"), 0), first);
    }
    let slow = workspace.json("score 20492 --seconds-per-merge 2.5", 0);
    assert_eq!(slow["seconds"].as_f64(), first["merges"].as_f64().map(|merges| 2.5 * merges));

    workspace.write("twos.toml", "spawn = 2");
    let tile = workspace.json("score --tile 2048", 0);
    assert_eq!(
        (&tile["least_score"], &tile["most_score"], &tile["most_merges"]),
        (&json!(18432), &json!(20480), &json!(1023))
    );
    assert_eq!(workspace.json("score --tile 2048 --config twos.toml", 0)["expected_score"], 20480.0);
    for (flags, message) in [
        ("20.492", "whole score"),
        ("20,49", "whole score"),
        ("-5", "whole score"),
        ("", "either"),
        ("5 --tile 8", "either"),
        ("--tile 3000", "power of two"),
        ("99999999999999999999", "limit"),
        ("5 --seconds-per-merge nan", "seconds"),
        ("4,100,000", "any more than 3,932,100"),
        ("1300 --board 2x3", "any more than 1,260"),
        ("1,001", "multiple of 4"),
        ("200 --from '32 4 / 2 .'", "any more than 180"),
        ("136 --from '32 4 / 2 .'", "from 96 to 132, not 136"),
        ("108 --from '32 4 / 2 .' --spawn 2,8", "132 less a multiple of 16"),
        ("0 --from '2 . / . .'", "no spawn for a move"),
        ("0 --from '2 4 / . .' --spawn 4", "has the tile 2"),
    ] {
        workspace.assert_fails(&format!("score {flags}"), 2, message);
    }
    assert!(workspace.run("score 3,932,100").stdout.contains("This is an estimate"));
}

#[test]
fn a_board_from_a_spreadsheet_keeps_its_empty_corners() {
    let workspace = Workspace::new();
    workspace.write("board.tsv", "\t2\r\n4\t\r\n");
    assert_eq!(workspace.json("score 0 --from @board.tsv", 0)["rules"]["from"], ". 2 / 4 .");
}

#[test]
fn a_board_and_its_score_tell_the_moves_and_the_fours() {
    let workspace = Workspace::new();
    let facts = |flags: &str| {
        let result = workspace.json(&format!("score {flags} --from '32 4 2 / . . .'"), 0);
        json!(["tile", "fours", "moves", "moves_at_least", "moves_at_most"].map(|field| &result[field]))
    };
    assert_eq!(facts("108"), json!([32, 6, 11, 11, 11]));
    assert_eq!(facts("108 --spawn-sequence 2,4"), json!([32, 6, 11, 11, 11]));
    assert_eq!(facts("132 --spawn 2 --start-tiles 1"), json!([32, 0, 18, 18, 18]));
    assert_eq!(facts("108 --spawn 2,4,8"), json!([32, null, null, 4, 17]));
}

#[test]
fn merge_answers_a_file_standard_input_and_one_query() {
    let workspace = Workspace::new();
    workspace.write("queries.txt", "\u{feff}3\r\n4\r\n1024 512 64 512\r\n\r\n1\r\n4096\r\n2\r\n2048 1\r\n");
    assert_eq!(workspace.run("merge queries.txt").stdout, "YES\nNO\nYES\n");
    let piped = workspace
        .command("merge --target 4096")
        .stdin(File::open(workspace.path("queries.txt")).unwrap())
        .output();
    assert_eq!(Ran::from(piped.unwrap()).stdout, "NO\nYES\nNO\n");
    assert_eq!(
        workspace.run("merge --tiles 1024,512,512 --explain").stdout,
        "YES\n  512 + 512 = 1024\n  1024 + 1024 = 2048\n"
    );
    workspace.write("bad.txt", "2\n1\n2048\n2\n4 6\n");
    workspace.assert_fails("merge bad.txt", 2, "bad.txt, line 5: `6`");
}

#[test]
fn a_score_is_explained_only_by_boards_that_can_occur() {
    let workspace = Workspace::new();
    assert_eq!(workspace.json("score 180 --board 2x2", 0)["likely_tiles"], json!([32, 16, 4, 4]));
    let ran = workspace.run("score 180 --from '32 32 / . .'");
    assert!(ran.code == Some(2) && ran.stderr.contains("2 tiles of 32 or more"), "{}", ran.stderr);
}
