use std::fs;

use serde_json::json;

use crate::harness::{Workspace, command_for, project_file, read_json};

#[test]
fn bad_input_exits_2_naming_the_cause_and_writes_nothing() {
    let workspace = Workspace::new();
    workspace.write("typo.toml", "bord = '2x2'");
    workspace.write("broken.toml", "board = 2x2");
    workspace.write("both.toml", "spawn = 2\nspawn-sequence = [2, 4]");
    workspace.write("huge.toml", "#".repeat(2 << 20));
    for (flags, message) in [
        ("--bord 2x2", "--board"),
        ("typo.toml", "did you mean `board`?"),
        ("broken.toml", "line 1"),
        ("both.toml", "not both"),
        ("huge.toml", "1 MiB"),
        ("missing.toml", "missing.toml"),
        ("--board 6x6", "board: a board has 2 to 25 cells"),
        ("--board 4", "board: `4`"),
        ("--target 2000", "target: 2000 is not a power of two; did you mean 2048?"),
        ("--target 2", "target: 2 is below"),
        ("--target 134217728", "target: 134217728 is above"),
        ("--target -4", "target: `-4`"),
        ("--spawn 3", "spawn: 3"),
        ("--spawn-cells boarder", "did you mean `border`?"),
        ("--loss full", "loss: `full`"),
        ("--player left,rihgt", "did you mean `right`?"),
        ("--method swep", "did you mean `sweep`?"),
        ("--board 3x3 --spawn-cells border --start-tiles 9", "start-tiles: the opening needs 1 to 8"),
        ("--start-tiles 0", "start-tiles"),
        ("--from '2 3 / . .'", "row 1, column 2"),
        ("--from '. . / . .'", "no tile"),
        ("--from @nowhere", "nowhere"),
        ("--from typo.toml", "write @typo.toml"),
        ("--horizon 100 --player left,right", "--method search"),
        ("--from '2 2 / . .' --spawn-sequence 2,4", "never has"),
        ("--largest --target 8", "not both"),
        ("--method sweep --player left,right", "--method search"),
        ("--method sweep --target 131072", "at most 15 tiles"),
        ("--method coarse --player any", "best player"),
        ("--method coarse --threshold 4", "above the largest spawn"),
        ("--threshold 128 --target 64", "at most the target"),
        ("--method search --threshold 8", "--method coarse"),
        ("--method search --horizon 100", "horizon"),
        ("--min-mass 100", "min-mass: 100"),
        ("--threads 0", "threads"),
        ("--memory lots", "memory: `lots`"),
        ("--time-limit soon", "time-limit: `soon`"),
    ] {
        workspace.assert_fails(&format!("verdict {flags}"), 2, message);
    }
    workspace.assert_fails("resume nowhere", 2, "not a run folder");
    workspace.assert_fails("status nowhere", 2, "not a run folder");
    assert!(!workspace.path("results").exists() && !workspace.path("nowhere").exists());
}

#[test]
fn spellings_of_the_same_rules_share_a_run() {
    let workspace = Workspace::new();
    let config = "\u{feff}# comment\r\n\r\nBoard = \"4 x 4\"\r\ntarget\u{a0}= 8\r\nSPAWN = { 2 = 9, 4 = 1 }\r\nspawn_cells = 'ANY'\r\n";
    workspace.write("windows.toml", config);
    workspace.write("utf16.toml", config.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let first = workspace.verdict("--target 8 --out 'my résultats/été 1'");
    for flags in
        ["--board 4X4 --target 8", "--board 4×4 --target 8 --spawn 2:90,4:10", "windows.toml", "utf16.toml"]
    {
        assert_eq!(workspace.verdict(&format!("{flags} --out 'my résultats/été 1'")), first);
    }
    assert_eq!(read_json(&workspace.path("my résultats/été 1/result.json")), first);
    let rules = json!({
        "board": "4x4", "target": 8, "spawn": "2:0.9,4:0.1", "spawn-sequence": null, "spawn-cells": "any",
        "start-tiles": 2, "loss": "no-move", "from": null, "player": "best",
    });
    assert_eq!(
        (&first["rules"], &first["certificates"][0]["path"]),
        (&rules, &json!("my résultats/été 1/always-8.cert"))
    );
}

#[test]
fn flags_override_the_file() {
    let workspace = Workspace::new();
    workspace.write(
        "line.toml",
        "board = '1x5'\nlargest = true\nspawn-sequence = [2, 4]\nplayer = ['left', 'right']",
    );
    let result = workspace.verdict("line.toml --spawn 2 --target 16");
    assert_eq!(result["command"], "solve2048 verdict --board 1x5 --target 16 --spawn 2 --player left,right");
    assert_eq!(result["verdict"], "always");
}

#[test]
fn a_position_comes_from_a_file_and_is_echoed() {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("games")).unwrap();
    workspace.write("games/board.txt", "\u{feff}-\t16\r\n2\t4\r\n");
    workspace.write("games/ask.toml", "from = '@board.txt'\ntarget = 32");
    for flags in ["--from @games/board.txt --target 32", "games/ask.toml", "--from '- 16/2 4' --target 32"] {
        let ran = workspace.run(&format!("verdict {flags}"));
        assert!(
            ran.stdout.starts_with("not-always") && ran.stdout.contains("from\n   . 16\n   2  4\n"),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn a_recorded_command_asks_the_same_question() {
    let workspace = Workspace::new();
    let first =
        workspace.verdict("--from 1200 --board 2x2 --spawn 2,4,8 --loss board-full --largest --out here");
    let command = first["command"].as_str().unwrap().strip_prefix("solve2048 verdict").unwrap();
    assert_eq!(workspace.verdict(&format!("{command} --out here")), first);
}

#[test]
fn every_example_config_is_accepted() {
    let workspace = Workspace::new();
    for config in fs::read_dir(project_file("configs")).unwrap().map(|entry| entry.unwrap().path()) {
        // Another test asks those that have a recorded result.
        if project_file("results/recorded").join(config.file_stem().unwrap()).exists() {
            continue;
        }
        let command = command_for(config.file_name().unwrap().to_str().unwrap());
        let ran = workspace.run(&format!("{command} '{}' --time-limit 0", config.display()));
        assert!(matches!(ran.code, Some(0 | 3)), "{}: {}", config.display(), ran.stderr);
    }
}

#[test]
fn boards_and_masks_are_read_as_other_programs_write_them() {
    let workspace = Workspace::new();
    workspace.copy_in(&project_file("tests/data/inputs"), "in");
    workspace.assert_fails("odds --from @in/wall.txt --target 16", 2, "a comment or a row with a wall");
    assert_eq!(
        workspace.verdict("--from @in/marked-tile.txt")["rules"]["from"],
        ". . 4 2 / 2 8 16 4 / 32 64 128 8 / 256 512 1024 2048"
    );
    let probability = workspace.json("odds in/short-masks.toml", 0)["probability"].as_f64().unwrap();
    assert!((probability - 0.999997139937).abs() < 1e-12, "{probability}");
}

#[test]
fn a_position_with_a_wall_is_not_dropped_from_a_list() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 8 --out run", 0);
    workspace.write("comments.txt", "# 2 . / . 4\n#2 . / . 4\n2 . / . 2\n");
    assert_eq!(workspace.json("best run --batch comments.txt", 0)["rows"].as_array().unwrap().len(), 1);
    workspace.write("wall.txt", "2 . / . 2\n# . / . 4\n");
    workspace.assert_fails(
        "best run --batch wall.txt",
        2,
        "line 2: it could be a comment or a position with a wall",
    );
}

#[test]
fn keys_that_can_never_move_are_refused() {
    let workspace = Workspace::new();
    for (line, message) in [
        ("verdict --board 16x1 --player left,right", "can never move a tile on 16x1"),
        ("odds --board 1x4 --player up", "Only left and right can"),
        ("plan --from 2/./2 --player right", "Only up and down can"),
    ] {
        workspace.assert_fails(line, 2, message);
    }
    let with_idle_key = workspace.verdict("--board 4x1 --target 8 --spawn 2 --player left,up,down");
    assert_eq!(with_idle_key["verdict"], "always");
}
