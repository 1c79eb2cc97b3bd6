use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, read_json};

#[test]
fn a_sweep_is_counted_exactly() {
    let workspace = Workspace::new();
    for flags in [
        "--board 3x3 --target 32 --method sweep",
        "--board 2x4 --target 16 --spawn-sequence 2,4 --horizon 60",
    ] {
        let plan = workspace.json(&format!("plan {flags}"), 0);
        assert!(!workspace.path("run").exists() && !workspace.path("results").exists());
        let attempts = Workspace::new().verdict(flags)["attempts"].take();
        assert_eq!(
            (&plan["boards"], &plan["method"], &plan["fits"]),
            (&attempts[0]["afterstates"], &json!("sweep"), &json!(true))
        );
    }
    for name in ["4x4-to-32", "4x4-to-128", "4x4-board-full-to-64"] {
        let recorded = read_json(&project_file(&format!("results/recorded/{name}/result.json")));
        let Value::Object(rules) = &recorded["rules"] else { panic!("{name} has no rules") };
        let game = format!(
            "--target {} --loss {} --horizon {} --past-horizon lost --{}",
            rules["target"],
            rules["loss"].as_str().unwrap(),
            recorded["horizon"],
            if recorded["pruned"] == true { "prune" } else { "no-prune" }
        );
        assert_eq!(
            workspace.json(&format!("plan {game} --memory 20G"), 0)["boards"],
            recorded["attempts"].as_array().unwrap().last().unwrap()["afterstates"],
            "{name}"
        );
    }
}

#[test]
fn memory_is_a_limit_and_ranks_share_the_disk() {
    let workspace = Workspace::new();
    let line = "plan --target 512 --horizon 768 --past-horizon safe --no-prune --threads 2 --memory 20G";
    let [one, four] = [1, 4].map(|ranks| workspace.json(&format!("{line} --ranks {ranks}"), 0));
    let bytes = |plan: &Value, key: &str| plan[key].as_u64().unwrap();
    assert!(bytes(&one, "boards") > 1 << 44 && bytes(&one, "memory_bytes") <= 20 << 30);
    assert!((20_000_000_000..80_000_000_000).contains(&bytes(&one, "disk_bytes")), "{one}");
    assert!(5 * bytes(&four, "disk_bytes") <= 2 * bytes(&one, "disk_bytes"), "{four}");
    assert!(four["seconds"].as_f64() < one["seconds"].as_f64());
    assert_eq!(workspace.json("plan --target 2048 --method sweep --memory 16G", 0)["fits"], false);
    workspace.assert_fails("plan --ranks 0", 2, "ranks");
}

#[test]
fn a_run_that_is_said_to_fit_does_not_stop_for_memory() {
    let workspace = Workspace::new();
    let flags = "--board 3x3 --target 64 --method sweep --certificate --threads 2";
    let least = workspace.json(&format!("plan {flags}"), 0)["least_memory_bytes"].as_u64().unwrap();
    let [too_little, enough] = [least - 1, least].map(|bytes| format!("{flags} --memory {bytes}"));
    assert_eq!(workspace.json(&format!("plan {too_little}"), 0)["fits"], false);
    assert_eq!(workspace.json(&format!("plan {enough}"), 0)["fits"], true);
    assert!(workspace.verdict(&enough)["certificates"][0]["path"].is_string());
}

#[test]
fn a_certificate_adds_to_the_cost() {
    let [plain, certified] = ["", "--certificate"]
        .map(|flag| Workspace::new().json(&format!("plan --target 32 --memory 8G {flag}"), 0));
    assert_eq!(plain["boards"], certified["boards"]);
    assert!(certified["memory_bytes"].as_u64() > plain["memory_bytes"].as_u64());
    assert!(
        certified["basis"].as_str().unwrap().contains("certificate") && plain["basis"] != certified["basis"]
    );
}

/// The formula for the boards was fitted to 3x3 to 1024, and to the whole games of 2x5 and 4x3.
#[test]
fn estimates_are_called_so_and_hold_on_games_that_they_were_not_fitted_to() {
    let workspace = Workspace::new();
    for line in [
        "odds --board 2x4 --target 128",
        "odds --board 3x3 --target 64",
        "odds --board 2x5 --target 32",
        "odds --board 1x10 --target 64",
        "count --board 2x3",
    ] {
        let plan = workspace.json(&format!("plan {line}"), 0);
        assert!(plan["is_exact"] == false && plan["basis"].as_str().unwrap().contains("estimate"), "{plan}");
        let listed = workspace.json(line, 0)["boards"].as_f64().unwrap();
        let ratio = plan["boards"].as_f64().unwrap() / listed;
        assert!((0.2..2.0).contains(&ratio), "{line}: {ratio}");
    }
    assert!(workspace.run("plan --target 256 --method search").stdout.contains("an estimated"));
    assert_eq!(workspace.json("plan --board 1x16", 0)["method"], "search");
}

#[test]
fn a_long_run_starts_with_the_same_line() {
    let workspace = Workspace::new();
    let flags = "--target 8192 --memory 2G --threads 1";
    let (planned, started) = (
        workspace.run(&format!("plan {flags}")).stdout,
        workspace.run(&format!("verdict {flags} --time-limit 5s")).stderr,
    );
    let figures = planned.split(", about").next().unwrap();
    let (record, rest) = started.split_once("\n\n").unwrap();
    assert!(record.ends_with("So 8192 can be prevented."), "{started}");
    assert!(
        figures.starts_with("coarse: ") && rest.starts_with(&format!("plan: {figures}")),
        "{planned}{rest}"
    );
}

#[test]
fn classic_4x4_goes_straight_to_the_sweeps_that_settled_it() {
    let plan = |flags: String| {
        let mut plan = Workspace::new().json(&format!("plan {flags} --memory 4G"), 0);
        (plan["boards"].take(), plan["basis"].take())
    };
    // By cost alone, 1024 would give up above its empty layer.
    for target in [256, 512, 1024] {
        let config = project_file(&format!("configs/4x4-to-{target}.toml"));
        assert_eq!(plan(format!("--target {target}")), plan(format!("'{}'", config.display())));
    }
}

#[test]
fn the_limits_that_won_a_tile_serve_the_smaller_ones() {
    let asked = "plan --spawn 2 --target 128 --memory 4G";
    let named = format!("{asked} --corner 32 --max-rest 96 --horizon 320 --past-horizon lost");
    let [found, named] = [asked, &named].map(|line| Workspace::new().json(line, 0));
    assert_eq!((&found["method"], &found["boards"]), (&json!("sweep"), &named["boards"]));
}

#[test]
fn the_first_horizons_are_those_that_have_settled_4x4() {
    for (flags, horizon) in [
        ("--target 64", 148),
        ("--target 128", 224),
        ("--target 256 --method sweep", 448),
        ("--target 512 --method sweep", 576),
    ] {
        let past = if horizon < 512 { "lost" } else { "safe" };
        let named = format!("{flags} --horizon {horizon} --past-horizon {past} --prune");
        let [found, named] =
            [flags, &named].map(|flags| Workspace::new().json(&format!("plan {flags} --memory 20G"), 0));
        assert_eq!(found["boards"], named["boards"], "{flags}");
    }
}

#[test]
fn the_largest_tile_is_sought_from_the_cheap_targets_up() {
    let workspace = Workspace::new();
    let mut run = workspace.command("verdict --largest --no-certificate --memory 8G --out run");
    let mut run = run.stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut notes = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first_sweep = notes.find(|note| note.contains("starting") && note.contains("sweep"));
    run.kill().unwrap();
    run.wait().unwrap();
    let is_cheap = |note: &String| ["for 16 ", "for 32 "].iter().any(|target| note.contains(target));
    assert!(first_sweep.as_ref().is_some_and(is_cheap), "{first_sweep:?}");
}

#[test]
fn a_run_that_cannot_finish_is_refused_with_one_that_can() {
    for (line, instead) in [
        ("odds", "odds --board 4x4 --target 2048 --grow"),
        ("odds --objective score", "--grow"),
        ("odds --from '2 4 8 16 / . . . . / . . . . / . . . .' --memory 1G", "--grow"),
        ("count", "count --board 4x4 --max-sum"),
        ("verdict --target 32768 --method sweep", "verdict --board 4x4 --target 32768"),
        ("verdict --board 5x5", "--method search"),
    ] {
        let workspace = Workspace::new();
        let refused = workspace.run(&format!("{line} --json"));
        assert_eq!((refused.code, refused.stdout.as_str()), (Some(2), ""), "{line}: {}", refused.stderr);
        assert!(refused.stderr.contains("of disk") && !workspace.path("results").exists(), "{line}");
        let advised = refused.stderr.lines().find_map(|line| line.strip_prefix("  solve2048 ")).unwrap();
        assert!(advised.contains(instead), "{line}: {advised}");
        let plan = workspace.json(&format!("plan {advised} --memory 1G"), 0);
        assert!(plan["disk_bytes"].as_u64() < plan["free_disk_bytes"].as_u64(), "{advised}");
    }
}

#[test]
fn a_time_limit_starts_what_cannot_finish_and_a_refusal_keeps_that_work() {
    let workspace = Workspace::new();
    let started = workspace.json("odds --time-limit 0.2 --out run", 3);
    assert_eq!(started["stopped"], "the time limit was reached");
    workspace.assert_fails("resume run", 2, "--grow");
    assert_eq!(workspace.json("status run", 0)["boards"], started["boards"]);
}

#[test]
fn a_small_game_on_a_large_board_is_not_refused() {
    let workspace = Workspace::new();
    let crowded = "--from '4 8 16 32 / 64 128 256 512 / 8 16 32 64 / 128 256 512 .'";
    let plan = workspace.json(&format!("plan odds {crowded}"), 0);
    let odds = workspace.json(&format!("odds {crowded}"), 0);
    assert_eq!((&plan["fits"], &plan["boards"]), (&json!(true), &odds["boards"]));
    assert_eq!(workspace.verdict(crowded)["verdict"], "not-always");
}

#[test]
fn what_is_recorded_comes_first_and_is_not_the_answer() {
    for (line, code, known) in [
        ("verdict --time-limit 0", 3, "2048 is not-always"),
        ("odds --time-limit 0", 3, "2048 is reached with probability at least 0.9999"),
        ("plan odds --target 128", 0, "So 128 is reached with probability 1."),
    ] {
        let ran = Workspace::new().run(&format!("{line} --json"));
        let opening = ran.stderr.split("\n\n").next().unwrap();
        assert!(opening.starts_with("Recorded results") && opening.contains(known), "{}", ran.stderr);
        let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(
            ran.code == Some(code) && answer["verdict"] != "not-always" && answer["probability"].is_null()
        );
    }
}

#[test]
fn a_recorded_sweep_has_one_folder_by_flags_and_by_config() {
    let config = |target| format!("'{}'", project_file(&format!("configs/4x4-to-{target}.toml")).display());
    for (first, second, name) in [
        ("--target 512".into(), config(512), "4x4-to-512"),
        (config(256), "--target 256".into(), "4x4-to-256-sweep-horizon-448-past-horizon-lost"),
        (String::new(), config(2048), "4x4-to-2048"),
    ] {
        let workspace = Workspace::new();
        for flags in [&first, &second, &first] {
            let asked = workspace.json(&format!("verdict {flags} --time-limit 0"), 3);
            assert_eq!(workspace.json(&format!("status results/{name}"), 0)["command"], asked["command"]);
        }
        assert_eq!(std::fs::read_dir(workspace.path("results")).unwrap().count(), 1);
    }
    // A run that is after a certificate makes other sweeps.
    let workspace = Workspace::new();
    workspace.json("verdict --target 256 --certificate --time-limit 0", 3);
    workspace.json(&format!("verdict {} --time-limit 0", config(256)), 3);
    assert_eq!(std::fs::read_dir(workspace.path("results")).unwrap().count(), 2);
}

#[test]
fn a_plan_that_names_no_command_heeds_or_refuses_every_flag() {
    let workspace = Workspace::new();
    workspace.write("bounded.toml", "objective = 'probability'\nhorizon = 100\n");
    for flags in ["--objective probability --horizon 100", "bounded.toml"] {
        let plan = workspace.json(&format!("plan {flags} --board 2x3 --target 64"), 0);
        assert_eq!(plan["command"], "solve2048 odds --board 2x3 --target 64 --horizon 100");
    }
    workspace.assert_fails("plan --board 2x3 --grow 10 --method sweep", 2, "--method");
    workspace.assert_fails("plan --board 2x3 --objective score --certificate", 2, "--certificate");
}

#[test]
fn a_plan_allows_for_mpi_and_says_when_its_horizon_is_a_guess() {
    let workspace = Workspace::new();
    let plan = |flags: &str| workspace.json(&format!("plan --board 3x4 --target 64 --threads 1 {flags}"), 0);
    let [alone, ranks, named] = ["--ranks 1", "--ranks 2", "--horizon 112 --past-horizon lost"].map(plan);
    let least = |plan: &serde_json::Value| plan["least_memory_bytes"].as_u64().unwrap();
    // A rank of this sweep was seen to hold 23 MiB more than one process.
    assert!(least(&ranks) > least(&alone) + (23 << 20));
    let is_a_guess =
        |plan: &serde_json::Value| plan["basis"].as_str().unwrap().contains("a larger sweep follows");
    assert_eq!([&alone, &named].map(is_a_guess), [true, false]);
}

#[test]
fn the_memory_that_a_stop_names_is_enough() {
    for (line, too_little) in [
        ("verdict --board 3x3 --target 64 --method sweep", "30M"),
        ("verdict --target 32768", "50M"),
        ("verdict --board 3x4 --largest --no-certificate", "60M"),
        ("odds --board 1x16 --target 512", "38M"),
    ] {
        let workspace = Workspace::new();
        let stopped = workspace.json(&format!("{line} --threads 2 --memory {too_little} --out run"), 3);
        let why = stopped["stopped"].as_str().unwrap();
        let enough = why.strip_prefix("it needs ").and_then(|rest| rest.split_once(" of memory")).unwrap().0;
        workspace.json(&format!("resume run --threads 2 --memory '{enough}'"), 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn odds_of_few_boards_take_about_the_planned_memory() {
    let workspace = Workspace::new();
    let line = "odds --board 3x4 --target 16 --threads 2";
    let planned = workspace.json(&format!("plan {line}"), 0)["memory_bytes"].as_u64().unwrap();
    let (status, peak) = workspace.peak_memory(line);
    assert!(status == Some(0) && peak <= 2 * planned, "{peak} bytes, against {planned}");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "takes half a minute"]
fn freed_memory_does_not_pile_up_near_the_limit() {
    // The sweep's own budget is four fifths of the limit. With freed memory kept, it peaks at 97%.
    let (status, peak) = Workspace::new().peak_memory("verdict --target 16384 --memory 290M --threads 1");
    assert!(status == Some(0) && peak <= 260 << 20, "{status:?}, {peak} bytes");
}
