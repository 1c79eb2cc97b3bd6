//! The harness checks every certificate that any test's JSON names. These tests are about the rest.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, read_json};

#[test]
fn the_search_certifies_by_default_and_the_sweep_on_request() {
    let workspace = Workspace::new();
    for (flags, names) in [
        ("--target 32", json!(["a/always-32.cert"])),
        ("--target 64 --no-certificate", json!([])),
        ("--target 64 --method sweep", json!([])),
        ("--largest", json!(["a/always-32.cert", "a/not-always-64.cert"])),
        ("--largest --method sweep --certificate", json!(["a/always-32.cert", "a/not-always-64.cert"])),
        ("--largest --prune --certificate", json!(["a/always-32.cert", "a/not-always-64.cert"])),
    ] {
        let result = workspace.verdict(&format!("--board 3x3 {flags} --out a"));
        let paths =
            Vec::from_iter(result["certificates"].as_array().unwrap().iter().map(|each| &each["path"]));
        assert_eq!(json!(paths), names, "{flags}");
        let files = fs::read_dir(workspace.path("a"))
            .unwrap()
            .flatten()
            .filter(|file| file.path().extension() == Some("cert".as_ref()));
        assert_eq!(files.count(), paths.len());
        fs::remove_dir_all(workspace.path("a")).unwrap();
    }
    workspace.assert_fails("verdict --method coarse --certificate", 2, "coarse game gives none");
}

#[test]
fn a_certificate_can_be_asked_for_afterwards_and_again() {
    let workspace = Workspace::new();
    let first = workspace.verdict("--board 2x4 --target 64 --method sweep --out run");
    let mut seconds = first["seconds"].as_f64();
    let untimed = |result: &Value| {
        let mut attempts = result["attempts"].clone();
        attempts[0]["seconds"].take();
        attempts
    };
    for _ in 0..2 {
        let later = workspace.json("resume run --certificate", 0);
        assert_eq!(later["certificates"][0]["path"], "run/not-always-64.cert");
        assert_eq!((untimed(&later), &later["layers"]), (untimed(&first), &first["layers"]));
        assert!(later["seconds"].as_f64() > std::mem::replace(&mut seconds, later["seconds"].as_f64()));
        fs::remove_file(workspace.path("run/not-always-64.cert")).unwrap();
        assert_eq!(workspace.json("resume run", 0)["certificates"], json!([]));
    }
}

#[test]
fn a_damaged_proof_is_not_offered_and_is_made_again() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 16 --out run");
    for (name, cut) in [("run/always-16.cert", 0), ("run/always-16.cert", 1), ("run/always-16.table", 1)] {
        let mut bytes = fs::read(workspace.path(name)).unwrap();
        bytes[20] ^= 1;
        workspace.write(name, &bytes[..bytes.len() - cut]);
        assert_eq!(workspace.json("resume run", 0)["certificates"], json!([]));
        assert_eq!(
            workspace.json("resume run --certificate", 0)["certificates"][0]["path"],
            "run/always-16.cert"
        );
        assert_eq!(workspace.json("best run 110000", 0)["status"], "covered");
    }
}

#[test]
fn check_says_what_it_found() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 16 --spawn-cells border --out run");
    let printed = workspace.run("check run/always-16.cert").stdout;
    let rules = "board 2x3; target 16; spawn 2:0.9,4:0.1; spawn-cells border; start-tiles 2; loss no-move; player best";
    assert!(printed.starts_with("VERIFIED always") && printed.contains(rules), "{printed}");

    let mut file = fs::read(workspace.path("run/always-16.cert")).unwrap();
    file[300] ^= 1;
    workspace.write("changed.cert", file);
    workspace.assert_fails("check changed.cert", 1, "checksum");
    workspace.assert_fails("check run/result.json", 1, "magic");
    workspace.assert_fails("check missing.cert", 2, "missing.cert");
    assert_eq!(workspace.json("check changed.cert", 1)["valid"], false);
    assert_eq!(workspace.json("check run/always-16.cert --memory 1K", 3)["valid"], Value::Null);
}

#[test]
fn best_on_a_verdict_run_never_contradicts_a_run_from_the_position() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --largest --method sweep --certificate --out run");
    let (mut words, random) = (Vec::new(), &mut fastrand::Rng::with_seed(21));
    for _ in 0..40 {
        let (code, target) =
            (String::from_iter((0..6).map(|_| random.char('0'..='3'))), 16 << random.u8(..2));
        let ran = workspace.run(&format!("best run {code} --target {target} --json"));
        let advice: Value = serde_json::from_str(&ran.stdout).unwrap();
        let moves = Vec::from_iter(
            advice["moves"].as_object().unwrap().values().map(|word| word.as_str().unwrap().to_string()),
        );
        assert_eq!(ran.code == Some(3), advice["status"] == "not-covered");
        if ran.code == Some(0) && !moves.iter().any(|word| word == "unknown") {
            let verdict =
                &workspace.verdict(&format!("--board 2x3 --from {code} --target {target}"))["verdict"];
            assert_eq!(verdict == "always", moves.iter().any(|word| word == "always"), "{code} to {target}");
        }
        words.extend(moves);
    }
    assert!(["always", "not-always", "unknown"].iter().all(|word| words.iter().any(|each| each == word)));
}

#[test]
fn every_recorded_certificate_proves_its_result() {
    let (workspace, mut checked) = (Workspace::new(), 0);
    for folder in fs::read_dir(project_file("results/recorded")).unwrap().map(|entry| entry.unwrap().path()) {
        let (result, mut named) = (read_json(&folder.join("result.json")), 0);
        let listed = result["certificates"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|each| each["bytes"].as_u64() < Some(1_000_000));
        let listed = listed.map(|each| (&each["path"], each["verdict"].clone(), &each["target"]));
        let witnesses = [
            ("fewest_moves_witness", &result["rules"]["target"]),
            ("largest_tile_witness", &result["largest_tile_at_least"]),
        ];
        let witnesses = witnesses.map(|(field, target)| (&result[field], json!("possible"), target));
        for (path, verdict, target) in listed.chain(witnesses).filter(|(path, ..)| path.is_string()) {
            let found =
                workspace.check(&project_file(path.as_str().unwrap()), &result["rules"], &verdict, target);
            assert!(
                *path != result["fewest_moves_witness"] || found["moves"] == result["fewest_moves_at_most"]
            );
            named += 1;
        }
        let files = fs::read_dir(&folder)
            .unwrap()
            .flatten()
            .filter(|file| file.path().extension() == Some("cert".as_ref()));
        assert_eq!(files.count(), named, "{}", folder.display());
        checked += named;
    }
    assert!(checked >= 16, "only {checked} certificates");
}

#[test]
#[ignore = "slow"]
fn three_by_four_has_certificates_both_ways() {
    let result = Workspace::new().verdict("--board 3x4 --largest --certificate");
    assert_eq!(
        (&result["guaranteed_tile"], result["certificates"].as_array().unwrap().len()),
        (&json!(64), 2)
    );
}
