//! `repeat --out`: work that is saved, stopped, shared, and checked at its end.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Workspace, layer_facts, project_file, read_json};

/// One game for each of the second solver's two methods.
const GAMES: [&str; 2] = [
    "--board 2x4 --target 64 --method sweep --prune",
    "--target 16 --method sweep --prune --horizon 40 --past-horizon lost --large-tile 8",
];

fn sum(result: &Value, layer: usize) -> u64 {
    result["layers"][layer]["sum"].as_u64().unwrap()
}

fn parts(workspace: &Workspace, folder: &str) -> Vec<std::path::PathBuf> {
    let paths = fs::read_dir(workspace.path(folder)).unwrap().map(|entry| entry.unwrap().path());
    Vec::from_iter(paths.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("part-")))
}

/// Runs a sweep, whatever its verdict, and gives its result.
fn sweep(workspace: &Workspace, game: &str) -> Value {
    workspace.run(&format!("verdict {game} --out run"));
    read_json(&workspace.path("run/result.json"))
}

#[test]
fn saved_work_goes_on_and_ranges_add_up() {
    for game in GAMES {
        let workspace = Workspace::new();
        let result = sweep(&workspace, game);
        let middle = result["layers"].as_array().unwrap().len() / 2;
        let [above, below] = [sum(&result, middle - 1), sum(&result, middle)];

        let upper = workspace.json(&format!("repeat run --out upper --to-sum {above}"), 0);
        assert_eq!(layer_facts(&upper), layer_facts(&result)[..middle]);
        assert!(upper["complete"] == false && upper["rests_on"] == json!([]));
        let lower = workspace.json(&format!("repeat run --out lower --from-sum {below}"), 0);
        assert_eq!(layer_facts(&lower), layer_facts(&result)[middle..]);
        assert!(
            lower["complete"] == false
                && lower["rests_on"] == json!(layer_facts(&result)[middle - 2..middle])
        );

        fs::copy(workspace.path("upper/repeat.json"), workspace.path("kept.json")).unwrap();
        for (folder, flags, trusted) in [
            ("joined", "--confirmed upper --confirmed lower", layer_facts(&result).len()),
            ("anew", "--confirmed kept.json", middle),
            ("upper", "", 0),
            ("lower", "", 0),
        ] {
            let whole = workspace.json(&format!("repeat run --out {folder} {flags}"), 0);
            assert_eq!(layer_facts(&whole), layer_facts(&result));
            assert!(whole["complete"] == true && whole["built_from"] == result["built_from"], "{whole}");
            assert_eq!(read_json(&workspace.path(&format!("{folder}/repeat.json"))), whole);
            assert!(parts(&workspace, folder).is_empty());
            assert_eq!(whole["taken_on_trust"], trusted);
            let words = workspace.run(&format!("repeat run --out {folder}")).stdout;
            assert_eq!(words.contains("on trust"), trusted > 0);
        }
    }
}

#[test]
fn faults_are_found_across_a_resume() {
    for game in GAMES {
        let workspace = Workspace::new();
        let result = sweep(&workspace, game);
        let middle = result["layers"].as_array().unwrap().len() / 2;
        workspace.json(&format!("repeat run --out half --layers {middle}"), 0);
        let other_digest = json!(blake3::hash(b"one bit differs").to_string());

        // Before the point at which the work stopped, and after it.
        for (at, fault) in
            [middle - 3, middle + 3].into_iter().flat_map(|at| [(at, "bit"), (at, "drop"), (at, "cut")])
        {
            let mut altered = result.clone();
            altered["attempts"][0]["verdict"] = json!("not-always");
            let layers = altered["layers"].as_array_mut().unwrap();
            match fault {
                "bit" => layers[at]["digest"] = other_digest.clone(),
                "drop" => drop(layers.remove(at)),
                _ => layers.truncate(at),
            }
            workspace.write("altered.json", altered.to_string());
            workspace.copy_in(&workspace.path("half"), &format!("{fault}-{at}"));
            let repeated = workspace.json(&format!("repeat altered.json --out {fault}-{at}"), 1);
            assert_eq!(repeated["difference"]["repeated"], layer_facts(&result)[at], "{fault} at {at}");
            workspace.assert_fails(
                &format!("repeat altered.json --out new --confirmed {fault}-{at}"),
                2,
                "a difference",
            );
        }

        let part = &parts(&workspace, "half")[0];
        let mut bytes = fs::read(part).unwrap();
        bytes[12] ^= 1;
        fs::write(part, bytes).unwrap();
        workspace.assert_fails("repeat run --out half", 1, "is damaged");
        workspace.assert_fails("repeat run --out half", 1, "--confirmed half");
        fs::remove_file(workspace.path("half/checkpoint.bin")).unwrap();
        workspace.assert_fails("repeat run --out half", 2, "--confirmed half");
        assert_eq!(workspace.json("repeat run --out mended --confirmed half", 0)["complete"], true);
    }
}

#[test]
fn layers_from_the_sweep_must_have_the_recorded_digests() {
    let workspace = Workspace::new();
    let mut result = sweep(&workspace, GAMES[0]);
    result["layers"][29]["digest"] = json!("0");
    workspace.write("altered.json", result.to_string());
    let line = format!("repeat altered.json --out lower --from-sum {}", sum(&result, 30));
    workspace.assert_fails(&line, 1, "not the one that the result records");
}

#[test]
fn layers_count_only_with_the_layers_that_they_were_decided_from() {
    let workspace = Workspace::new();
    let mut result = sweep(&workspace, GAMES[0]);
    let from = sum(&result, 30);
    workspace.json(&format!("repeat run --out lower --from-sum {from} --layers 2"), 0);
    result["layers"][29]["digest"] = json!("0");
    workspace.write("other.json", result.to_string());
    let cause = format!("another layer at the sum {}", from + 2);
    workspace.assert_fails(
        "repeat other.json --out joined --confirmed lower",
        1,
        &format!("repeat.json has {cause}"),
    );
    workspace.assert_fails("repeat other.json --out lower", 2, &cause);
}

#[test]
fn a_loss_is_claimed_only_where_the_layers_prove_it() {
    for (flags, proves) in [
        ("--target 32", json!("not-always")),
        ("--target 16", json!(null)),
        ("--target 16 --horizon 16 --past-horizon lost", json!(null)),
    ] {
        let workspace = Workspace::new();
        sweep(&workspace, &format!("--board 2x3 --method sweep {flags}"));
        let repeated = workspace.json("repeat run", 0);
        assert!(repeated["complete"] == true && repeated["proves"] == proves, "{flags}");
        assert_eq!(workspace.run("repeat run").stdout.contains("prevented"), !proves.is_null());
    }
}

#[test]
fn a_folder_that_holds_something_else_is_left_alone() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 16 --method sweep --out small");
    workspace.verdict("--board 2x3 --target 32 --method sweep --out large");
    let saved = workspace.json("repeat small --out work", 0);
    workspace.assert_fails("repeat large --out work", 2, "another game");
    workspace.assert_fails("repeat large --out new --confirmed work", 2, "another game");
    workspace.assert_fails("repeat large --out new --confirmed large/result.json", 2, "not a report");
    workspace.assert_fails("repeat large --out large", 2, "a run of `verdict`");
    workspace.assert_fails("repeat large --to-sum 1000", 2, "no layer to repeat");
    workspace.assert_fails("verdict --board 2x2 --out work", 2, "repeat");
    workspace.assert_fails("resume work", 2, "repeat.json");
    assert_eq!(read_json(&workspace.path("work/repeat.json")), saved);
}

#[cfg(unix)]
#[test]
fn work_survives_kills_and_a_full_disk() {
    let workspace = Workspace::new();
    let result = sweep(&workspace, GAMES[1]);
    let confirmed = || {
        let text = fs::read(workspace.path("work/repeat.json")).unwrap_or_default();
        serde_json::from_slice(&text).map_or(0, |report: Value| report["layers"].as_array().unwrap().len())
    };
    for _ in 0..3 {
        let before = confirmed();
        let mut child = workspace.command("repeat run --out work --quiet --threads 1").spawn().unwrap();
        while confirmed() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(layer_facts(&workspace.json("repeat run --out work", 0)), layer_facts(&result));

    workspace.json("repeat run --out full --layers 2", 0);
    // A limit on file size fails a write half-way, as a full disk does.
    let ran = workspace.after("trap '' XFSZ; ulimit -f 16", "repeat run --out full").output().unwrap();
    assert!(ran.status.code() == Some(1) && String::from_utf8_lossy(&ran.stderr).contains("cannot write"));
    assert_eq!(workspace.json("repeat run --out full", 0)["complete"], true);
}

#[cfg(target_os = "linux")]
#[test]
fn with_a_folder_one_layer_in_memory_is_enough() {
    let workspace = Workspace::new();
    let line =
        format!("repeat '{}' --layers 1 --threads 2", project_file("results/recorded/4x4-to-32").display());
    let needs = |flags: &str, memory: u64| {
        let stopped = workspace.json(&format!("{line} {flags} --memory {memory}"), 3)["stopped"].clone();
        let mebibytes: f64 = stopped.as_str().unwrap().split(' ').nth(2).unwrap().parse().unwrap();
        (mebibytes * 1024.0 + 20.0) as u64 * 1024
    };
    let least = needs("--out work", 40 << 20);
    assert!(needs("", least) > least);
    let (code, peak) = workspace.peak_memory(&format!("{line} --out work --memory {least}"));
    assert!(code == Some(0) && peak <= least, "{code:?}: {peak} of {least}");
}

#[test]
fn the_last_layers_follow_from_the_safe_boards_that_were_written() {
    for game in [
        GAMES[0],
        "--board 3x3 --target 128 --method sweep --horizon 136 --past-horizon safe --prune",
        "--board 2x4 --target 256 --method coarse --threshold 16",
        "--target 32 --prune --horizon 40 --past-horizon lost --spawn 2 --large-tile 8",
    ] {
        let workspace = Workspace::new();
        let mut result = sweep(&workspace, game);
        workspace.assert_fails("repeat run --last-layers", 2, "`repeat --out DIR` writes");
        workspace.json("repeat run --out work", 0);
        fs::copy(workspace.path("work/last-layers.bin"), workspace.path("run/last-layers.bin")).unwrap();
        let end = workspace.json("repeat run --last-layers", 0);
        assert!(
            !layer_facts(&end).is_empty() && layer_facts(&result).ends_with(&layer_facts(&end)),
            "{game}"
        );
        assert!(end["complete"] == false && end["rests_on"] != json!([]));
        let words = workspace.run("repeat run --last-layers work").stdout;
        assert_eq!(words.contains("prevented, if"), result["verdict"] == "not-always", "{game}");
        assert_eq!(workspace.json("repeat run --last-layers --memory 40M", 3)["agreement"], "unknown");

        result["layers"].as_array_mut().unwrap().last_mut().unwrap()["boards"] = json!(1);
        workspace.write("run/altered.json", result.to_string());
        workspace.json("repeat run/altered.json --last-layers", 1);
    }
}

#[test]
fn stored_work_goes_on_and_no_altered_file_of_last_layers_passes() {
    let workspace = Workspace::new();
    workspace.copy_in(&project_file("tests/data/repeat"), "stored");
    assert_eq!(workspace.json("repeat stored/result.json --out stored/stopped", 0)["complete"], true);
    workspace.json("repeat stored/result.json --last-layers", 0);

    let whole = fs::read(workspace.path("stored/last-layers.bin")).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] ^= 1 << random.u8(..8);
        workspace.write("altered.bin", bytes);
        let code = workspace.run("repeat stored/result.json --last-layers=altered.bin").code;
        assert!(matches!(code, Some(1 | 2)), "{code:?}");
    }
}
