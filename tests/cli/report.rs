//! The page that `report` makes of saved results.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Workspace, project_file, read_json};

/// The page's words, without its tags.
fn words_of_report(workspace: &Workspace, folder: &str) -> String {
    workspace.json(&format!("report '{folder}' --out page.html"), 0);
    let page = fs::read_to_string(workspace.path("page.html")).unwrap();
    page.split('<').map(|piece| piece.split_once('>').unwrap_or_default().1).collect()
}

fn recorded(name: &str) -> Value {
    read_json(&project_file(&format!("results/recorded/{name}/result.json")))
}

fn save(workspace: &Workspace, name: &str, text: impl ToString) {
    fs::create_dir_all(workspace.path(&format!("runs/{name}"))).unwrap();
    workspace.write(&format!("runs/{name}/result.json"), text.to_string());
}

#[test]
fn the_opening_answers_follow_from_the_results_that_are_given() {
    let workspace = Workspace::new();
    for (added, expected) in [
        (
            "4x4-to-64",
            "do not settle whether 2048 can be prevented.The largest tile that a perfect player always reaches is at least 64.",
        ),
        ("4x4-border-to-2048", "do not settle whether 2048"),
        ("4x4-tidy-endgame", "do not settle whether 2048"),
        ("4x4-to-8192", "always reaches is at least 64 and at most 4096."),
        ("4x4-to-2048", "4x42048 can be prevented.Whoever"),
        ("4x4-to-1024", "4x42048 can be prevented, and so can 1024."),
        ("4x4-to-512", "4x42048 can be prevented, and so can 512."),
        ("1x16-largest", "1x162048 can be prevented, and so can 8."),
        ("odds-1x16-to-64", "these chances:640.718735"),
    ] {
        save(&workspace, added, recorded(added));
        let words = words_of_report(&workspace, "runs");
        assert!(words.contains(expected), "after {added}: {words:.6000}");
    }
}

/// The cell of the table of guaranteed tiles that has this row and this column.
fn guaranteed(workspace: &Workspace, board: &str, variant: &str) -> String {
    let page = fs::read_to_string(workspace.path("page.html")).unwrap();
    let table = page.split_once("id=\"heat-map\"").unwrap().1.split_once("</table>").unwrap().0;
    let cells = |row: &str| {
        let text = |cell: &str| cell.split_once("</").unwrap().0.rsplit('>').next().unwrap().to_string();
        Vec::from_iter(row.split("<t").skip(1).map(text))
    };
    let rows = Vec::from_iter(table.split("<tr>").skip(1).map(cells));
    let column = rows[0].iter().position(|heading| heading == variant).unwrap();
    rows.iter().find(|row| row[0] == board).unwrap()[column].clone()
}

#[test]
fn the_table_shows_no_range_that_other_results_close() {
    let workspace = Workspace::new();
    words_of_report(&workspace, project_file("results/recorded").to_str().unwrap());
    for (board, variant, expected) in [
        ("2x5", "only 2s", "1024"),
        ("2x5", "2, 4 in turn", "1024"),
        ("1x11", "2, 4 in turn", "256"),
        ("1x14", "2, 4 in turn", "1024"),
        ("1x15", "2, 4 in turn", "1024"),
        ("1x16", "2, 4 in turn", "2048"),
        ("2x6", "only 2s", "4096"),
        ("3x4", "only 2s", "4096"),
        ("3x4", "2, 4 in turn", "4096"),
        ("2x8", "classic rules", "128"),
        ("3x5", "classic rules", "at least 128"),
        ("1x16", "only 2s; keys left, right in turn", "2048 to 8192"),
    ] {
        assert_eq!(guaranteed(&workspace, board, variant), expected, "{board}, {variant}");
    }
}

#[test]
fn a_result_bounds_another_game_only_from_the_side_that_it_proves() {
    let workspace = Workspace::new();
    for (number, (line, expected)) in (0..).zip([
        ("verdict --board 2x3 --target 4", "at least 4"),
        // A win in an easier game says nothing, and nor does a loss in a harder one or in a region.
        ("verdict --board 2x3 --target 64 --spawn 2", "at least 4"),
        ("verdict --board 2x3 --target 16 --loss board-full", "at least 4"),
        ("odds --board 2x3 --target 16 --horizon 12", "at least 4"),
        ("odds --from '8 8 . / . . .' --target 16", "at least 4"),
        ("verdict --board 2x3 --target 8 --spawn 2,4,8", "at least 8"),
        ("verdict --board 2x3 --target 128 --spawn-sequence 2,4", "8 to 64"),
        ("odds --board 3x2 --target 32", "8 or 16"),
        ("odds --board 2x3 --target 16 --spawn 2:1,4:1", "16"),
    ]) {
        workspace.json(&format!("{line} --out runs/{number}"), 0);
        words_of_report(&workspace, "runs");
        assert_eq!(guaranteed(&workspace, "2x3", "classic rules"), expected, "after {line}");
    }
}

#[test]
fn bounds_formations_and_won_starts_are_not_shown_as_plain_odds() {
    let workspace = Workspace::new();
    workspace.json("odds --board 1x16 --target 16 --horizon 20 --out runs/horizon", 0);
    workspace.json("odds --formation L3 --target 8 --out runs/formation", 0);
    workspace.json("odds --from '16 2 / . .' --target 16 --out runs/won", 0);
    let words = words_of_report(&workspace, "runs");
    for expected in
        ["chances:16at least 0.", "of 16 is at least 0.", "of 8 inside the formation, from ", "already won"]
    {
        assert!(words.contains(expected), "{expected}: {words}");
    }
    assert!(!words.contains("The usual board"));
}

#[test]
fn an_altered_result_is_left_out_and_named() {
    let workspace = Workspace::new();
    for (name, field, value, why) in [
        ("odds-1x16-to-64", "/probability", json!(8.96), "8.96 is no probability"),
        ("odds-1x16-to-64", "/probability", json!(0.896), "do not add up to 1"),
        ("odds-1x16-to-64", "/probability", json!("high"), "are not numbers"),
        ("4x4-to-2048", "/verdict", json!("maybe"), "neither a `verdict` nor"),
        ("4x4-to-2048", "/threshold", json!(65), "65 is not a power of two"),
        ("4x4-to-2048", "/line/start", json!("2 2 / . ."), "not a board of 4x4"),
        ("4x4-to-2048", "/line/start", json!("2 2 / ."), "differ in length"),
        ("4x4-to-2048", "/line/start", json!(""), "2 to 25 cells"),
        ("4x4-to-2048", "/version", json!(2), "format version 2"),
        ("3x3-largest", "/at_most", json!(1u64 << 63), "nor tiles for"),
        ("survey-odds", "/rows/3/probability", json!(-0.5), "-0.5 is no probability"),
        ("odds-2x5-score", "/expected_score", json!(1e9), "expected score"),
        ("4x4-to-2048", "/verdict", json!("always"), "does not follow from its attempts"),
        ("4x4-to-2048", "/rules/target", json!(128), "does not follow from its attempts"),
        ("4x4-to-2048", "/layers/0/safe", json!(u64::MAX), "more boards than the whole"),
        ("4x4-to-2048", "/line/turns/1/move", json!("up"), "its lost game breaks the rules: move 2"),
        ("3x3-largest", "/guaranteed_tile", json!(64), "differs from `at_least`"),
        ("survey", "/rows/0/at_least", json!(3), "not possible on its board"),
        ("count-2x5", "/states", json!(5), "do not add up to `states`"),
        ("limits-4x4", "/fewest_moves", json!(400), "does not fit its bounds"),
        ("limits-4x4", "/command", json!("x".repeat(1 << 17)), "text longer than the limit"),
        ("limits-4x4", "/effort", json!(vec![0; 1 << 20]), "limit of 1000000 values"),
    ] {
        let mut result = recorded(name);
        *result.pointer_mut(field).unwrap() = value;
        save(&workspace, "altered", result);
        workspace.assert_fails("report runs", 2, why);
    }
    save(&workspace, "sound", recorded("3x3-largest"));
    assert!(words_of_report(&workspace, "runs").contains("The result in altered is left out: it holds more"));

    let mut of_formation = recorded("4x4-to-2048");
    of_formation["rules"]["formation"] = json!("L3");
    save(&workspace, "altered", of_formation);
    assert!(
        words_of_report(&workspace, "runs")
            .contains("The result in altered is left out: it has been altered or damaged: formation")
    );
}

#[test]
fn results_that_contradict_each_other_make_no_page() {
    let workspace = Workspace::new();
    save(&workspace, "lost", recorded("4x4-to-2048"));
    save(&workspace, "won", recorded("4x4-to-64").to_string().replace("\"target\":64", "\"target\":2048"));
    workspace.assert_fails("report runs", 2, "won and lost contradict each other");
}

#[test]
fn the_plots_in_the_docs_are_those_of_the_recorded_results() {
    let workspace = Workspace::new();
    let command =
        format!("report '{}' --out page.html --svg plots", project_file("results/recorded").display());
    assert_eq!(workspace.json(&command, 0)["skipped"], json!([]));
    for plot in fs::read_dir(project_file("docs/plots")).unwrap().map(Result::unwrap) {
        assert!(
            fs::read(workspace.path("plots").join(plot.file_name())).ok() == fs::read(plot.path()).ok(),
            "{:?} is out of date: run scripts/draw-plots.sh",
            plot.file_name()
        );
    }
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
            && page.contains("at most 16")
            && page.contains("expected score is 66.9641")
    );
    assert!(["<img", "<script", "url(", "@import"].iter().all(|outside| !page.contains(outside)));
    // The one link leads from the table's cell to the row that names its run.
    let links = Vec::from_iter(page.split("href=").skip(1).map(|rest| rest.split('"').nth(1).unwrap()));
    assert_eq!(links, ["#runs-2x3-0"]);
    let row = page.split_once("<tr id=\"runs-2x3-0\">").unwrap().1;
    assert!(row.contains("32 can be prevented, by &lt;img"), "{row}");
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
const caption = () => shown().map(step => step.querySelector('h3').textContent).join('+');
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
