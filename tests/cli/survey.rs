//! `survey`, and the `report` of its results.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, read_json};

fn column(result: &Value, field: &str) -> Value {
    result["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn every_combination_is_answered_and_saved() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = ['1x5', '2x2']\nspawn = ['2:9,4:1', 2]\nspawn-sequence = [2, 4]");
    let result = workspace.json("survey grid.toml", 0);
    assert_eq!(column(&result, "guaranteed_tile"), json!([4, 16, 8, 8, 16, 16]));
    assert_eq!(read_json(&workspace.path("results/survey-grid/result.json")), result);
    let csv = fs::read_to_string(workspace.path("results/survey-grid/survey.csv")).unwrap();
    assert!(
        csv.lines().count() == 7
            && csv.contains("guaranteed-tile,1x5,,,\"2,4\",any,2,no-move,,best,answered,8,"),
        "{csv}"
    );

    let again = workspace.run("survey grid.toml");
    assert!(
        !again.stderr.contains("row ")
            && again.stdout.lines().any(|line| line.split_whitespace().eq(["1x5", "2", "16"]))
    );
    let odds = workspace
        .json("survey grid.toml --question odds --target 16 --board 2x2 --spawn 2:9,4:1 --out odds", 0);
    assert_eq!(
        column(&odds, "probability"),
        json!([workspace.json("odds --board 2x2 --target 16", 0)["probability"]])
    );
}

#[test]
fn what_does_not_finish_is_unknown_with_its_bounds_and_goes_on_later() {
    let workspace = Workspace::new();
    workspace.write(
        "grid.toml",
        "question = ['guaranteed-tile', 'score']\nboard = ['1x2', '2x3']\nstart-tiles = [2, 3]",
    );
    let cut = workspace.json("survey grid.toml --time-limit 0", 3);
    assert_eq!(column(&cut, "status"), json!(["unknown", "refused", "unknown", "unknown"].repeat(2)));
    assert_eq!((&cut["rows"][2]["at_least"], &cut["rows"][2]["at_most"]), (&json!(2), &json!(128)));
    assert!(workspace.run("status results/survey-grid").stdout.contains("unknown: 2 to 128"));
    let whole = workspace.json("resume results/survey-grid", 0);
    assert_eq!(whole, workspace.json("survey grid.toml", 0));
    assert_eq!(workspace.json("status results/survey-grid", 0)["state"], "finished");
    assert_eq!(whole["rows"][2]["guaranteed_tile"], 16);
    assert!((whole["rows"][6]["expected_score"].as_f64().unwrap() - 480.258271776).abs() < 1e-9);
}

#[test]
fn a_bad_survey_is_refused_before_any_work() {
    let workspace = Workspace::new();
    let long = format!("{:?}", Vec::from_iter(1..=101));
    for (config, message) in [
        ("board = ['2x2', '9x9']", "2 to 25 cells"),
        ("board = []", "empty"),
        ("question = 'ods'", "did you mean `odds`?"),
        ("bord = '2x2'", "did you mean `board`?"),
        (&format!("start-tiles = {long}\nspawn = {long}"), "the limit is 10000"),
    ] {
        workspace.write("grid.toml", config);
        workspace.assert_fails("survey grid.toml", 2, message);
    }
    assert!(!workspace.path("results").exists());
    workspace.verdict("--board 2x2 --out run");
    workspace.write("grid.toml", "board = '2x2'");
    workspace.assert_fails("survey grid.toml --out run", 2, "another run");
}

#[test]
fn a_survey_may_grow_and_replaces_no_other_table() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = ['1x2', '2x2']\ntarget = [16, 32]\nstart-tiles = [2, 3]");
    workspace.json("survey grid.toml --board 2x2 --out run", 0);
    let grown = workspace.json("survey grid.toml --out run", 0);
    assert_eq!(column(&grown, "status"), json!(["answered", "refused", "answered", "answered"]));
    workspace.assert_fails("survey grid.toml --board 2x2 --out run", 2, "another survey");

    for (folder, name, message) in
        [("copy", "result.json", "without its runs"), ("mine", "survey.csv", "of its own")]
    {
        fs::create_dir(workspace.path(folder)).unwrap();
        fs::copy(workspace.path("run").join(name), workspace.path(folder).join(name)).unwrap();
        workspace.assert_fails(&format!("survey grid.toml --out {folder}"), 2, message);
    }
    assert_eq!(read_json(&workspace.path("run/result.json")), grown);
}

#[test]
fn a_report_stands_alone_and_keeps_text_as_text() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 32 --method sweep --out 'runs/<img src=x>&'");
    workspace.json("odds --board 2x2 --objective score --out runs/score", 0);
    workspace.write("runs/result.json", "{");
    assert_eq!(workspace.json("report runs --svg plots", 0)["path"], "runs/report.html");
    let page = fs::read_to_string(workspace.path("runs/report.html")).unwrap();
    assert!(
        page.contains("&lt;img src=x&gt;&amp;")
            && page.contains("2 to 16")
            && page.contains("expected score 66.964149")
    );
    assert!(["<img", "<script", "href=", "url(", "@import"].iter().all(|outside| !page.contains(outside)));
    assert!(
        workspace.path("plots/score.svg").exists() && workspace.run("report runs").stderr.contains("skipped")
    );

    workspace.write(
        "notes.html",
        "mine: run solve2048 report, whose files start with <!-- solve2048 report -->\n",
    );
    workspace.assert_fails("report runs --out notes.html", 2, "left as it is");
    workspace.assert_fails("report plots", 2, "holds no result.json");
    workspace.assert_fails("report nowhere", 2, "nowhere");
}

/// Steps through the first game, and writes what it sees into the page's title.
const PROBE: &str = "<script>
const shown = () => [...document.querySelector('.steps').querySelectorAll('.step')].filter(step => step.offsetHeight > 0);
const caption = () => shown().map(step => step.querySelector('span').textContent).join('+');
const press = at => { shown()[0].querySelectorAll('label')[at].click(); return caption(); };
const inks = [document.body, document.querySelector('svg text')].map(getComputedStyle);
document.title = [inks[0].backgroundColor, inks[1].fill, document.querySelectorAll('svg').length > 2,
  document.querySelectorAll('#heat-map .tile').length > 50, caption(), press(2), press(1), press(3)].join('|');
</script>";

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_the_recorded_results_works_in_chromium() {
    let workspace = Workspace::new();
    workspace.json(&format!("report '{}' --out page.html", project_file("results/recorded").display()), 0);
    workspace.write("probed.html", fs::read_to_string(workspace.path("page.html")).unwrap() + PROBE);
    let (light, dark) = ("rgb(253, 252, 249)|rgb(31, 29, 26)", "rgb(23, 24, 27)|rgb(231, 229, 224)");
    for (scheme, colours) in [(1, light), (0, dark)] {
        let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
        chromium.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split(' '));
        #[cfg(unix)]
        chromium.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        chromium.arg(format!("--user-data-dir={}", workspace.path("profile").display()));
        chromium
            .arg(format!("--blink-settings=preferredColorScheme={scheme}"))
            .arg(workspace.path("probed.html"));
        let page = String::from_utf8(
            chromium.output().expect("Chromium is on the PATH, or named by CHROMIUM").stdout,
        )
        .unwrap();
        let title = page.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).unwrap().0;
        let seen = Vec::from_iter(title.strip_prefix(colours).unwrap_or(title).split('|'));
        assert_eq!(
            [seen[0], seen[1], seen[2], seen[3], seen[5]],
            ["", "true", "true", "The start", "The start"],
            "{title}"
        );
        assert!(
            seen[4].starts_with("Move 1 of")
                && seen[6].ends_with("The game is lost.")
                && !title.contains('+'),
            "{title}"
        );
    }
}
