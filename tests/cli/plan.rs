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
    for name in ["4x4-to-32", "4x4-to-64"] {
        let plan = workspace.json(
            &format!("plan '{}' --memory 20G", project_file(&format!("configs/{name}.toml")).display()),
            0,
        );
        let recorded = read_json(&project_file(&format!("results/recorded/{name}/result.json")));
        assert_eq!(
            plan["boards"],
            recorded["attempts"].as_array().unwrap().last().unwrap()["afterstates"],
            "{name}"
        );
    }
}

#[test]
fn memory_is_a_limit_and_ranks_share_the_disk() {
    let workspace = Workspace::new();
    let line = "plan --target 512 --horizon 768 --past-horizon safe --threads 2 --memory 20G";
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
    assert!(workspace.verdict(&enough)["certificate"].is_string());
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

#[test]
fn other_sizes_are_called_estimates() {
    let workspace = Workspace::new();
    for (line, method, boards) in [
        ("odds --board 3x3 --target 1024", "expectimax", 1.8e7),
        ("--board 2x5 --objective score", "expectimax", 1.25e9),
        ("count --board 4x3", "expectimax", 7.4e11),
        ("odds --board 1x16 --beam 1000", "beam", 1e6),
    ] {
        let plan: Value = workspace.json(&format!("plan {line}"), 0);
        assert!(
            plan["method"] == method
                && plan["is_exact"] == false
                && plan["basis"].as_str().unwrap().contains("estimate")
        );
        assert!(
            (0.4..2.5).contains(&(plan["boards"].as_f64().unwrap() / boards)),
            "{line}: {}",
            plan["boards"]
        );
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
    assert!(
        figures.starts_with("coarse: ") && started.starts_with(&format!("plan: {figures}")),
        "{planned}{started}"
    );
}

#[test]
fn classic_4x4_goes_straight_to_the_sweeps_that_settled_it() {
    let plan = |flags: String| {
        let mut plan = Workspace::new().json(&format!("plan {flags} --memory 4G"), 0);
        (plan["boards"].take(), plan["basis"].take())
    };
    // By cost alone, 256 would get a horizon that is too low, and 1024 would give up above its empty layer.
    for target in [256, 512, 1024] {
        let config = project_file(&format!("configs/4x4-to-{target}.toml"));
        assert_eq!(plan(format!("--target {target}")), plan(format!("'{}'", config.display())));
    }
}
