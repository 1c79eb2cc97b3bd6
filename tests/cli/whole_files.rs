//! Files that commands write for a user: whole or not at all, and never in the place of the user's own.

use std::fs;
use std::process::Stdio;

use crate::harness::{Ran, Workspace, project_file};

fn names_in(workspace: &Workspace, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(workspace.path(folder)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn an_export_replaces_only_an_untouched_export() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    for name in ["all.npz", "all.npz", "all.csv", "all.csv"] {
        workspace.json(&format!("export run {name}"), 0);
    }
    let table = fs::read_to_string(workspace.path("all.csv")).unwrap();
    let saved_by_numpy = |name| fs::read(project_file("tests/data").join(name)).unwrap();
    for (name, bytes) in [
        ("mine.npz", saved_by_numpy("numpy-q-values.npz")),
        ("mine.npz", saved_by_numpy("numpy-values-and-boards.npz")),
        ("mine.csv", "position,left,right,up,down\n2 2 / . .,0.5,0.4,,0.1\n".into()),
        ("mine.csv", format!("My notes\n{table}").into()),
        ("mine.csv", format!("{table}2 . / . 2,good,bad,,\n").into()),
        ("mine.csv", format!("{},check this\n", table.trim_end()).into()),
    ] {
        workspace.write(name, &bytes);
        workspace.assert_fails(&format!("export run {name}"), 2, "left as it is");
        assert_eq!(fs::read(workspace.path(name)).unwrap(), bytes);
    }
}

#[test]
fn a_page_that_was_added_to_is_not_replaced() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 32 --out runs/lost");
    for line in ["report runs --out report.html", "show runs/lost --out game.html"] {
        workspace.json(line, 0);
        workspace.json(line, 0);
        let name = line.rsplit(' ').next().unwrap();
        let edited = fs::read_to_string(workspace.path(name)).unwrap().replace("</body>", "My notes</body>");
        workspace.write(name, &edited);
        workspace.assert_fails(line, 2, "left as it is");
        assert_eq!(fs::read_to_string(workspace.path(name)).unwrap(), edited);
    }
}

#[test]
fn a_full_disk_leaves_the_earlier_file() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 32 --out runs/lost");
    for (line, folder, name) in [
        ("report runs --out", "report", "page.html"),
        ("show runs/lost --out", "game", "page.html"),
        ("export runs/lost", "table", "all.csv"),
        ("export runs/lost", "archive", "all.npz"),
    ] {
        let path = format!("{folder}/{name}");
        workspace.json(&format!("{line} {path}"), 0);
        let whole = fs::read(workspace.path(&path)).unwrap();
        // A limit on file size fails a write half-way, as a full disk does.
        let mut command = workspace.after("ulimit -f 1", &format!("{line} {path}"));
        let ran = Ran::from(command.output().unwrap());
        assert!(ran.code == Some(1) && ran.stderr.contains("cannot write"), "{line}: {}", ran.stderr);
        assert_eq!(fs::read(workspace.path(&path)).unwrap(), whole);
        assert_eq!(names_in(&workspace, folder), [name]);
    }
}

#[test]
fn what_a_killed_export_leaves_is_visible_and_goes_with_the_next() {
    let workspace = Workspace::new();
    workspace.json("odds --board 3x3 --target 64 --out long", 0);
    let mut child = workspace.command("export long out/all.csv").stderr(Stdio::null()).spawn().unwrap();
    while names_in(&workspace, "out").is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(names_in(&workspace, "out").iter().all(|name| name.starts_with("all.csv")));

    workspace.json("odds --board 2x2 --target 8 --out short", 0);
    workspace.json("export short out/all.csv", 0);
    assert_eq!(names_in(&workspace, "out"), ["all.csv"]);
}
