use std::fs;

use serde_json::Value;

use crate::harness::{Workspace, command_for, data, layer_facts, project_file, read_json};

#[test]
fn guaranteed_tiles_by_every_exact_method() {
    let workspace = Workspace::new();
    for rules in data("guaranteed-tiles.toml")["rules"].as_array().unwrap() {
        let flags = rules["flags"].as_str().unwrap();
        for (board, tile) in rules["tiles"].as_table().unwrap() {
            let can_sweep = !flags.contains("left") && board != "1x16";
            for method in ["auto", "search"].into_iter().chain(can_sweep.then_some("sweep")) {
                let result =
                    workspace.verdict(&format!("--largest --board {board} {flags} --method {method}"));
                for field in ["guaranteed_tile", "at_least", "at_most"] {
                    assert_eq!(result[field].as_i64(), tile.as_integer(), "{board} {flags} {method}");
                }
            }
        }
    }
}

#[test]
fn the_line_of_sixteen() {
    let workspace = Workspace::new();
    for (flags, verdict) in [
        ("", "not-always"),
        ("--target 4", "always"),
        ("--target 8", "not-always"),
        ("--spawn 2 --player left,right", "always"),
        ("--spawn 2 --player any --target 512", "always"),
        ("--spawn 2 --player any --target 1024", "not-always"),
        ("--spawn-sequence 2,4 --player left,right --target 1024", "not-always"),
        ("--spawn-sequence 2,4", "always"),
    ] {
        let result = workspace.verdict(&format!("--board 1x16 {flags}"));
        assert_eq!(result["verdict"], verdict, "{flags}");
        assert_eq!(result["line"].is_object(), verdict == "not-always");
    }
}

#[test]
fn wide_boards_and_large_tiles() {
    let workspace = Workspace::new();
    for (flags, verdict) in [
        ("--board 1x20 --spawn 2 --target 2048", "always"),
        ("--board 5x5 --target 8 --method search", "always"),
        ("--board 5x5 --target 4 --method sweep --horizon 12", "always"),
        ("--from '32768 32768 / 2 4' --target 65536", "always"),
        ("--from '32768 32768 / 2 4' --target 131072", "not-always"),
        ("--from '33554432 33554432 2' --target 67108864", "always"),
        // The target is made by the last possible move, and the win is tested before the loss.
        ("--from '8 8 / 2 4' --target 16 --method sweep", "always"),
        ("--from '16 8 / 2 4' --target 16 --loss board-full", "always"),
        ("--from '8 8 / 2 4' --target 16 --loss board-full", "not-always"),
    ] {
        assert_eq!(workspace.verdict(flags)["verdict"], verdict, "{flags}");
    }
}

fn assert_reproduces_the_trial(target: &str) {
    let [pruned, result] =
        ["", "--no-prune"].map(|flag| Workspace::new().verdict(&format!("--target {target} {flag}")));
    assert_eq!((&pruned["verdict"], &pruned["pruned"]), (&"not-always".into(), &true.into()));
    assert!(lost_in_both(&pruned, &result).iter().any(|(_, lost)| lost[0] < lost[1]));
    let trial = &data("coarse-layers.toml")[target];
    assert_eq!((&result["verdict"], &result["method"]), (&"not-always".into(), &"coarse".into()));
    assert_eq!(result["horizon"].as_i64(), trial["horizon"].as_integer());
    let layers = result["layers"].as_array().unwrap();
    for (sum, safe) in trial["safe"].as_table().unwrap() {
        let layer = layers.iter().find(|layer| layer["sum"].as_u64() == sum.parse().ok()).unwrap();
        assert_eq!(layer["safe"].as_i64(), safe.as_integer(), "at {sum}");
    }
    let recorded = read_json(&project_file(&format!("results/recorded/4x4-to-{target}/result.json")));
    assert_eq!(layer_facts(&result), layer_facts(&recorded));
}

#[test]
fn the_adversary_prevents_32768() {
    assert_reproduces_the_trial("32768");
}

#[test]
#[ignore = "slow"]
fn the_adversary_prevents_16384() {
    assert_reproduces_the_trial("16384");
}

#[test]
fn a_closed_top_part_settles_nothing() {
    let result =
        Workspace::new().json("verdict --target 16384 --horizon 16384 --min-mass 16320 --no-prune", 3);
    assert_eq!(result["verdict"], "unknown");
    let last = result["layers"].as_array().unwrap().last().unwrap();
    // The count is that of the trial program of `coarse-layers.toml`.
    assert_eq!((&last["sum"], &last["safe"]), (&16320.into(), &58.into()));
}

#[test]
fn a_sweep_names_the_last_safe_boards() {
    let workspace = Workspace::new();
    for (board, target) in [("2x4", 64), ("3x3", 64), ("3x2", 32)] {
        let result = workspace.verdict(&format!("--board {board} --target {target} --method sweep"));
        let last = result["layers"].as_array().unwrap().iter().rfind(|layer| layer["safe"] != 0).unwrap();
        let positions = result["last_safe_boards"].as_array().unwrap();
        // A board that is not square is counted twice if it lies against both walls.
        let counted = last["safe"].as_u64().unwrap().min(100) as usize;
        let least = if board == "3x3" { counted } else { counted / 2 };
        assert!((least..=counted).contains(&positions.len()), "{board}");
        // The search agrees that the first of them survives a 2 in any empty cell.
        let position = positions[0].as_str().unwrap();
        let tiles = position.split(' ').filter_map(|tile| tile.parse::<u64>().ok());
        assert_eq!(last["sum"], tiles.sum::<u64>());
        for (at, _) in position.match_indices('.') {
            let state = format!("{}2{}", &position[..at], &position[at + 1..]);
            let flags = format!("--board {board} --from '{state}' --target {target} --method search");
            assert_eq!(workspace.verdict(&flags)["verdict"], "always", "{state}");
        }
    }
    assert!(workspace.verdict("--board 2x3 --target 16 --method sweep")["last_safe_boards"].is_null());
}

#[test]
fn a_sweep_is_pruned_unless_told_not_to() {
    let workspace = Workspace::new();
    let sweep = |flags: &str| workspace.verdict(&format!("--board 2x4 --target 64 --method sweep {flags}"));
    let released = read_json(&project_file("tests/data/v3/pruned-sweep/result.json"));
    assert_eq!(layer_facts(&sweep("")), layer_facts(&released));
    workspace.write("whole.toml", "prune = false\n");
    let whole = sweep("whole.toml");
    assert!(whole["pruned"] == false && whole["command"].as_str().unwrap().ends_with("--no-prune"));
    let boards = |result: &Value| result["attempts"][0]["afterstates"].as_u64().unwrap();
    assert!(boards(&whole) > boards(&released));
    assert_eq!(workspace.verdict("--board 1x6 --target 8 --method sweep")["pruned"], false);
}

#[test]
fn naming_the_pruning_of_a_coarse_sweep_changes_nothing() {
    let line = "verdict --board 2x4 --target 128 --threshold 16 --out run";
    let workspace = Workspace::new();
    let [plain, named] = ["", "--prune"].map(|flag| workspace.json(&format!("{line} {flag}"), 0));
    assert!(plain["pruned"] == true && plain["command"] == named["command"]);
    workspace.assert_fails(&format!("{line} --no-prune"), 2, "no-prune");
    workspace.assert_fails("verdict --board 1x8 --target 64 --threshold 16 --prune", 2, "one line");
}

#[test]
fn a_sweep_that_was_begun_unpruned_goes_on_so() {
    let line = "verdict --board 2x3 --target 32 --method sweep";
    let whole = Workspace::new().json(&format!("{line} --no-prune"), 0);
    for flag in ["", "--no-prune"] {
        let workspace = Workspace::new();
        workspace.copy_in(&project_file("tests/data/v2/stopped-sweep"), "run");
        let resumed = workspace.json(&format!("{line} {flag} --out run"), 0);
        assert_eq!(resumed["attempts"].as_array().unwrap().len(), 1);
        assert_eq!(layer_facts(&resumed), layer_facts(&whole));
    }
    let workspace = Workspace::new();
    workspace.json(&format!("{line} --out run"), 0);
    workspace.assert_fails(&format!("{line} --no-prune --out run"), 2, "no-prune");
}

#[test]
fn the_coarse_game_never_says_always() {
    let workspace = Workspace::new();
    for flags in [
        "--board 3x3 --target 32 --threshold 8",
        "--board 3x3 --target 32",
        "--from '64 2 / . .' --target 64",
    ] {
        assert_eq!(workspace.json(&format!("verdict --method coarse {flags}"), 3)["verdict"], "unknown");
    }
}

#[test]
fn classic_2048_cut_short_is_unknown_and_quotes_the_record() {
    let ran = Workspace::new().run("verdict --time-limit 1s");
    assert_eq!(ran.code, Some(3));
    assert!(ran.stdout.starts_with("unknown"));
    assert!(
        ran.stdout.contains("Recorded results") && ran.stdout.contains("solve2048 resume"),
        "{}",
        ran.stdout
    );
}

#[test]
fn the_two_runs_for_512_have_the_same_layers() {
    let [first, second] = ["4x4-to-512-first-run", "4x4-to-512"]
        .map(|name| read_json(&project_file(&format!("results/recorded/{name}/result.json"))));
    assert_ne!(first["built_from"], second["built_from"]);
    assert_eq!(layer_facts(&first), layer_facts(&second));
}

#[test]
fn each_pruned_layer_for_256_is_a_part_of_the_whole_one() {
    let [pruned, whole] = ["4x4-to-256", "4x4-to-256-first-run"]
        .map(|name| read_json(&project_file(&format!("results/recorded/{name}/result.json"))));
    let lost = lost_in_both(&pruned, &whole);
    assert_eq!(lost.len(), 222);
    assert!(lost.iter().all(|&(sum, [pruned, whole])| sum > 62 || pruned == whole), "{lost:?}");
}

/// Each sum with its lost boards in the two results. Fails unless each pruned layer can be a part of the whole one.
fn lost_in_both(pruned: &Value, whole: &Value) -> Vec<(u64, [u64; 2])> {
    let compare = |(pruned, whole): (Value, Value)| {
        let counts = |layer: Value| ["sum", "boards", "safe"].map(|key| layer[key].as_u64().unwrap());
        let [[sum, boards, safe], [whole_sum, whole_boards, whole_safe]] = [pruned, whole].map(counts);
        let lost = [boards - safe, whole_boards - whole_safe];
        assert!(sum == whole_sum && safe <= whole_safe && lost[0] <= lost[1], "{sum}");
        (sum, lost)
    };
    layer_facts(pruned).into_iter().zip(layer_facts(whole)).map(compare).collect()
}

#[test]
#[ignore = "slow"]
fn the_end_of_the_proof_for_512_follows_from_its_saved_layers() {
    let line = format!("repeat '{}' --last-layers", project_file("results/recorded/4x4-to-512").display());
    let repeated = Workspace::new().json(&line, 0);
    assert_eq!(repeated["layers"].as_array().unwrap().len(), 12);
}

/// A result can be recorded again while its `repeat.json` stays, and the docs would go on saying that it was repeated.
#[test]
fn every_recorded_repeat_confirms_the_whole_result_beside_it() {
    let folders = fs::read_dir(project_file("results/recorded")).unwrap().map(|entry| entry.unwrap().path());
    let folders = Vec::from_iter(folders.filter(|folder| folder.join("repeat.json").exists()));
    assert!(folders.iter().any(|folder| folder.ends_with("4x4-to-512")));
    for folder in folders {
        let [report, result] = ["repeat.json", "result.json"].map(|file| read_json(&folder.join(file)));
        assert!(report["complete"] == true && report["rules"] == result["rules"], "{folder:?}");
        assert_eq!(layer_facts(&report), layer_facts(&result), "{folder:?}");
    }
}

#[test]
fn every_recorded_result_answers_its_config() {
    let workspace = Workspace::new();
    for folder in fs::read_dir(project_file("results/recorded")).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let config = project_file(&format!("configs/{name}.toml"));
        let asked = workspace.run(&format!(
            "{} '{}' --time-limit 0 --json --out {name}",
            command_for(&name),
            config.display()
        ));
        let asked: Value = serde_json::from_str(&asked.stdout).unwrap();
        let recorded = read_json(&folder.path().join("result.json"));
        let commands = |result: &Value| {
            Vec::from_iter(result["rows"].as_array().into_iter().flatten().map(|row| row["command"].clone()))
        };
        assert_eq!((&asked["rules"], &asked["command"]), (&recorded["rules"], &recorded["command"]));
        assert_eq!(commands(&asked), commands(&recorded));
    }
}

#[test]
fn a_start_with_no_move_is_lost_whatever_the_method_and_the_limits() {
    for flags in [
        "--large-tile 8 --max-mass 16",
        "--horizon 20 --past-horizon lost",
        "--method sweep",
        "--method coarse --threshold 8",
    ] {
        let result = Workspace::new().verdict(&format!("--board 2x2 --target 32 --from '2 4 / 4 2' {flags}"));
        assert_eq!(result["verdict"], "not-always", "{flags}");
    }
}
