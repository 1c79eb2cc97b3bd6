//! Every stored `result.json` is read by the types that write one.

use std::fs;

use serde_json::Value;
use solve2048::answers::Saved;
use walkdir::WalkDir;

use crate::harness::{Workspace, project_file, read_json};

/// Older results lack these, which are read as null, false, 0 or an empty list.
const LATER_FIELDS: [&str; 8] = [
    "built_from",
    "certificates",
    "large_tile",
    "max_mass",
    "max_large_tiles",
    "pruned",
    "audited_blocks",
    "audited_every_candidate",
];

fn written_back(text: &str) -> Value {
    match Saved::parse(text).unwrap() {
        Saved::Verdict(report) => report.to_json(),
        Saved::Odds(report) => report.to_json(),
        Saved::Count(report) => report.to_json(),
        Saved::BestCase(report) => report.to_json(),
        Saved::Survey(report) => report.to_json(),
    }
}

fn drop_later_fields(written: &mut Value, stored: &Value) {
    match written {
        Value::Array(items) => {
            items.iter_mut().zip(0..).for_each(|(item, at)| drop_later_fields(item, &stored[at]))
        }
        Value::Object(fields) => fields.retain(|key, value| {
            drop_later_fields(value, &stored[key]);
            let is_blank = ["null", "false", "0", "[]"].contains(&&*value.to_string());
            stored.get(key).is_some() || !(is_blank && LATER_FIELDS.contains(&key.as_str()))
        }),
        _ => {}
    }
}

#[test]
fn every_recorded_result_and_stored_sample_is_written_back_equal() {
    let entries = ["results/recorded", "tests/data"].map(project_file).into_iter().flat_map(WalkDir::new);
    let files =
        Vec::from_iter(entries.map(Result::unwrap).filter(|entry| entry.file_name() == "result.json"));
    assert!(files.len() > 80);
    for path in files.iter().map(|file| file.path()) {
        let text = fs::read_to_string(path).unwrap();
        let mut stored: Value = serde_json::from_str(&text).unwrap();
        // Older results repeat the path of their first certificate, and the rules of each row.
        if let Some(path) = stored.as_object_mut().unwrap().shift_remove("certificate") {
            assert_eq!(path, stored["certificates"][0]["path"]);
        }
        for row in stored.get_mut("rows").and_then(Value::as_array_mut).into_iter().flatten() {
            let rules = row["rules"].clone();
            row.as_object_mut().unwrap().retain(|key, value| rules.get(key) != Some(value));
        }
        let mut written = written_back(&text);
        // A stored L3 won on any cell, which its rules now spell out.
        if stored["rules"]["formation"] == "L3" && stored["rules"].get("goal-cells").is_none() {
            let goal_cells = written["rules"].as_object_mut().unwrap().shift_remove("goal-cells");
            assert_eq!(goal_cells, Some("any".into()));
        }
        drop_later_fields(&mut written, &stored);
        assert!(written == stored, "{path:?}");
        // The fields have had their present order since results have named their builds.
        let [written_text, stored_text] = [&written, &stored].map(Value::to_string);
        assert!(stored.get("built_from").is_none() || written_text == stored_text, "order: {path:?}");
    }
}

#[test]
fn results_that_no_sample_has_are_written_back_equal() {
    let workspace = Workspace::new();
    for (number, (line, code)) in (0..).zip([
        // These two boards have room for a tile above any that a user may name.
        ("verdict --board 5x5 --spawn 2,8 --largest --time-limit 0", 3),
        ("limits --board 5x5 --spawn 2,8 --time-limit 0", 3),
        ("limits --board 2x2 --target 64", 0),
        ("verdict --board 1x4 --target 16", 0),
        ("odds --board 2x3 --target 16 --horizon 12", 0),
        ("odds --board 2x3 --target 16 --horizon 12 --time-limit 0", 3),
        ("odds --board 2x3 --objective score --time-limit 0", 3),
    ]) {
        let result = workspace.json(&format!("{line} --out {number}"), code).to_string();
        assert_eq!(written_back(&result).to_string(), result, "{line}");
    }
}

/// To quote another result, add its name to the file, and run this test with `UPDATE_RECORDED=1`.
#[test]
fn the_results_that_the_program_quotes_are_the_recorded_ones() {
    let path = project_file("crates/questions/src/recorded.json");
    let Value::Object(quoted) = read_json(&path) else { panic!("it is an object") };
    let without_evidence = |name: &String| {
        let mut result = read_json(&project_file(&format!("results/recorded/{name}/result.json")));
        let is_evidence = |key: &str| ["layers", "line", "last_safe_boards"].contains(&key);
        result.as_object_mut().unwrap().retain(|key, _| !is_evidence(key));
        result.get_mut("attempts").into_iter().for_each(|attempts| *attempts = Value::Array(Vec::new()));
        result
    };
    if std::env::var_os("UPDATE_RECORDED").is_some() {
        let lines =
            Vec::from_iter(quoted.keys().map(|name| format!("\"{name}\": {}", without_evidence(name))));
        return fs::write(path, format!("{{\n{}\n}}\n", lines.join(",\n"))).unwrap();
    }
    assert!(!quoted.is_empty());
    for (name, result) in &quoted {
        assert_eq!(*result, without_evidence(name), "{name}: run this test with UPDATE_RECORDED=1");
    }
}
