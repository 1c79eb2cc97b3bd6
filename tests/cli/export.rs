//! `export`. The Python tests also read its archives with NumPy.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::harness::Workspace;

/// The rows of the run's export, each of which must have the values that `best` gives.
fn exported(workspace: &Workspace, run: &str) -> Vec<String> {
    let count = workspace.json(&format!("export {run} {run}.csv"), 0)["rows"].take();
    let text = fs::read_to_string(workspace.path(&format!("{run}.csv"))).unwrap();
    let rows = Vec::from_iter(text.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    let positions = Vec::from_iter(rows.iter().map(|row| row[0].to_string()));
    workspace.write("positions.txt", positions.join("\n"));
    let answers = workspace.json(&format!("best {run} --batch positions.txt"), 0)["rows"].take();
    assert!(count == rows.len() && count == answers.as_array().unwrap().len());
    for (row, answer) in rows.iter().zip(answers.as_array().unwrap()) {
        let expected = ["left", "right", "up", "down"].map(|towards| match &answer["moves"][towards] {
            Value::String(verdict) => {
                ["not-always", "always"].iter().position(|word| word == verdict).map(|at| at as f64)
            }
            number => number.as_f64(),
        });
        assert_eq!(
            Vec::from_iter(row[1..].iter().map(|field| field.parse().ok())),
            expected,
            "{run}: {row:?}"
        );
    }
    assert_eq!(BTreeSet::from_iter(&positions).len(), positions.len());
    positions
}

#[test]
fn an_export_has_each_position_once_with_the_values_of_best() {
    let workspace = Workspace::new();
    for (number, (rules, question)) in [
        ("--board 2x3 --target 16", ""),
        ("--board 2x2", "--objective score"),
        ("--board 1x5 --target 16 --spawn 2,4,8 --loss board-full", ""),
        ("--board 3x3 --target 8 --spawn-cells border --spawn-sequence 2,2,4", ""),
    ]
    .into_iter()
    .enumerate()
    {
        workspace.json(&format!("odds {rules} {question} --out {number}"), 0);
        let states = workspace.json(&format!("count {rules}"), 0)["states"].take();
        assert_eq!(states, exported(&workspace, &number.to_string()).len(), "{rules}");
    }
}

#[test]
fn proofs_regions_and_formations_can_be_exported() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 16 --out proof");
    assert!(exported(&workspace, "proof").len() > 100);
    workspace.json("odds --from '16 8 . / . . 2' --keep 8 --target 32 --out region", 0);
    assert!(exported(&workspace, "region").contains(&"16 8 . / . . 2".into()));
    workspace.json("odds --board 2x3 --formation 000ff0 --target 16 --out formation", 0);
    let positions = exported(&workspace, "formation");
    assert!(positions.len() > 50 && positions.iter().all(|position| position.contains("/ x x")));
}

#[test]
fn an_archive_holds_the_rows_of_the_csv_file() {
    let workspace = Workspace::new();
    workspace.json("odds --from '2 . / 4 8' --target 16 --out run", 0);
    let rows = exported(&workspace, "run").len();
    assert_eq!(workspace.json("export run all.NPZ", 0)["rows"], rows);
    let archive = fs::read(workspace.path("all.NPZ")).unwrap();
    let array = |shape: String| {
        let header = archive.windows(shape.len()).position(|window| window == shape.as_bytes()).unwrap();
        archive[header..].splitn(2, |&byte| byte == b'\n').nth(1).unwrap()
    };
    let text = fs::read_to_string(workspace.path("run.csv")).unwrap();
    let (mut faces, mut values) =
        (array(format!("({rows}, 2, 2)")).chunks(4), array(format!("({rows}, 4)")).chunks(8));
    for (position, numbers) in text.lines().skip(1).filter_map(|line| line.split_once(',')) {
        for face in position.split(' ').filter(|&face| face != "/") {
            assert_eq!(faces.next().unwrap(), face.parse().unwrap_or(0i32).to_le_bytes());
        }
        for number in numbers.split(',') {
            assert_eq!(values.next().unwrap(), number.parse().unwrap_or(f64::NAN).to_le_bytes());
        }
    }
}

#[test]
fn a_refused_or_stopped_export_leaves_what_was_there() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    workspace.assert_fails("export run all.txt", 2, ".npz or .csv");
    workspace.write("mine.csv", "a,b\n");
    workspace.assert_fails("export run mine.csv", 2, "left as it is");
    workspace.json("export run out/all.csv", 0);
    let whole = fs::read(workspace.path("out/all.csv")).unwrap();
    workspace.assert_fails("export run out/all.csv --memory 2M", 3, "of memory, and the limit is 2.00 MiB");
    workspace.assert_fails("export run out/all.csv --time-limit 0", 3, "the time limit was reached");
    assert_eq!(fs::read(workspace.path("out/all.csv")).unwrap(), whole);
    assert_eq!(fs::read_dir(workspace.path("out")).unwrap().count(), 1);
}

#[test]
fn a_certificate_alone_is_looked_up_and_exported_like_its_run() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 32 --out run");
    fs::create_dir(workspace.path("kept")).unwrap();
    fs::copy(workspace.path("run/not-always-32.cert"), workspace.path("kept/not-always-32.cert")).unwrap();
    let positions = exported(&workspace, "run");
    assert_eq!(exported(&workspace, "kept"), positions);
    assert_eq!(exported(&workspace, "kept/not-always-32.cert"), positions);
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_certificate_and_a_long_batch_keep_the_memory_limit() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x3 --target 32 --out run", 0);
    // The list is too long to hold with its answers, and the proof too large to check.
    let row = format!("2 4 . / . 8 2,{}\n", "a note ".repeat(20));
    workspace.write("long.csv", format!("position,note\n{}", row.repeat(100_000)));
    workspace.verdict("--board 3x4 --target 32 --certificate --out proof");
    for (line, code) in [("best run --batch long.csv", 0), ("export proof/always-32.cert all.npz", 3)] {
        let (status, peak) = workspace.peak_memory(&format!("{line} --memory 45M --threads 1"));
        assert!(status == Some(code) && peak <= 45 << 20, "{line}: {status:?}, {peak} bytes");
    }
}
