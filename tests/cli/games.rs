//! `show` and `review`, and their page.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use solve2048::{Grid, Move, Shape, Tile};

use crate::harness::{Workspace, project_file, read_json};

/// A careless game to its end, as the records of a 2048verse replay, and as `show --json` must print it.
fn careless_game(shape: Shape, seed: u64) -> (Vec<usize>, Value) {
    let (random, mut board) = (&mut fastrand::Rng::with_seed(seed), Grid::empty(shape));
    let (mut records, mut moves, mut score) = (Vec::new(), Vec::new(), 0);
    loop {
        let mut code = 0;
        if records.len() >= 2 {
            let keys = [Move::Up, Move::Down, Move::Left, Move::Right].into_iter().enumerate();
            let legal = Vec::from_iter(keys.filter_map(|(code, to)| Some((code, to, board.slide(to)?))));
            let Some((key, played, after)) = random.choice(legal) else { break };
            moves.push(json!({ "position": board.to_string(), "played": played }));
            (code, score, board) = (key, score + board.gain(&after), after);
        }
        let free = Vec::from_iter((0..shape.cells()).filter(|&cell| board.get(cell).is_none()));
        let (cell, is_four) = (random.choice(free).unwrap(), usize::from(random.u8(..10) == 0));
        board = board.with(cell, Some(Tile::from_exponent(1 + is_four as u8)));
        let (row, column) = (cell / shape.columns(), cell % shape.columns());
        records.push(random.usize(..2048) << 10 | row << 7 | column << 4 | is_four << 2 | code);
    }
    (records, json!({ "score": score, "final": board.to_string(), "ending": "lost", "moves": moves }))
}

fn replay_text(header: &str, records: &[usize]) -> String {
    let digits = ('0'..='9').chain('a'..='z').chain('A'..='Z').chain('À'..='ÿ').chain(['¤', '¾']);
    let digits = Vec::from_iter(digits);
    let characters = records.iter().flat_map(|record| [14, 7, 0].map(|shift| digits[record >> shift & 127]));
    header.chars().chain(characters).collect()
}

fn one_byte_each(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

/// Solves 2x3 to 32 in `run`, and writes `game.vrs`, which has mistakes and goes on past that tile.
fn reviewable(workspace: &Workspace) -> Value {
    workspace.json("odds --board 2x3 --target 32 --out run", 0);
    let mut games = (0..).map(|seed| careless_game("2x3".parse().unwrap(), seed));
    let (records, game) = games.find(|(_, game)| game["score"].as_u64() > Some(200)).unwrap();
    workspace.write("game.vrs", one_byte_each(&replay_text("2x3-1_", &records)));
    game
}

#[test]
fn a_replay_is_read_however_it_was_saved() {
    let workspace = Workspace::new();
    for board in ["4x4", "2x4", "3x3"] {
        let (records, game) = careless_game(board.parse().unwrap(), 1);
        let text = replay_text(&format!("{board}-1_"), &records);
        let wrapped =
            Vec::from_iter(text.chars()).chunks(70).map(String::from_iter).collect::<Vec<_>>().join("\r\n");
        for bytes in [
            one_byte_each(&text),
            text.clone().into(),
            format!("\u{feff}My_best-game\r\n\r\n {wrapped}\r\n").into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            replay_text(&format!("{board}-a-b_c_"), &records).into(),
        ] {
            workspace.write("game.txt", bytes);
            assert_eq!(workspace.json("show game.txt", 0), game);
        }
    }
}

#[test]
fn a_cut_altered_or_illegal_replay_is_refused_at_its_record() {
    let workspace = Workspace::new();
    // On 2x2: a 2 in each cell of the top row, and then left, with a 2 below the 4 that this makes.
    let start = [0, 1 << 4, 1 << 7 | 2];
    let with = |record: usize| replay_text("2x2-1_", &[&start[..], &[record]].concat());
    let whole = with(2047 << 10 | 3);
    for (text, message) in [
        (whole.chars().take(16).collect(), "record 4: it has 1 of its 3 characters, so the replay was cut"),
        (whole.chars().take(9).collect(), "record 2: it is missing"),
        (whole.replacen('¾', "!", 1), "record 4: '!' is not a character of a replay"),
        (whole.replacen('¾', "_", 1), "record 4: '_' is not a character of a replay"),
        (with(2), "record 4: the move left changes nothing in `4 . / 2 .`"),
        (with(1 << 4 | 3), "record 4: its tile appears at row 1, column 2, which is taken"),
        (with(2 << 7 | 3), "record 4: its tile appears at row 3, column 1, which is off the 2x2 board"),
        (with(2 << 2 | 3), "record 4: its tile is neither a 2 nor a 4"),
        (whole.replace("2x2", "9x9"), "its header: a board has 2 to 25 cells"),
        (String::new(), "has no header"),
    ] {
        for bytes in [one_byte_each(&text), text.clone().into()] {
            workspace.write("game.vrs", bytes);
            workspace.assert_fails("show game.vrs", 2, message);
        }
    }
    workspace.write("game.vrs", &whole);
    assert_eq!(workspace.json("show game.vrs", 0)["ending"], "unfinished");
}

#[test]
fn lucky_lost_and_saved_games_are_shown() {
    let (workspace, recorded) = (Workspace::new(), project_file("results/recorded"));
    let show = |name: &str| format!("show '{}'", recorded.join(name).display());
    let lucky = workspace.json(&show("limits-4x4/fewest-moves.cert"), 0);
    assert_eq!((lucky["moves"].as_array().unwrap().len(), &lucky["ending"]), (519, &json!("won")));
    assert_eq!(workspace.run(&show("limits-4x4")).stdout.lines().count(), 519 + 4);

    let (lost, line) = (
        workspace.json(&show("1x16-to-2048"), 0),
        read_json(&recorded.join("1x16-to-2048/result.json"))["line"].take(),
    );
    assert_eq!(
        (&lost["ending"], &lost["final"]),
        (&json!("lost"), &line["turns"].as_array().unwrap().last().unwrap()["board"])
    );
    workspace.assert_fails(&show("2x2-largest/always-8.cert"), 2, "a strategy for many games");
    workspace.assert_fails(&show("limits-4x4/result.json"), 2, "holds no game");

    let saved = fs::read_to_string(project_file("tests/data/game-v1.json")).unwrap();
    workspace.write("game.json", format!("\u{feff}{}", saved.replace('\n', "\r\n")));
    let game = workspace.json("show game.json", 0);
    assert_eq!(
        (&game["score"], &game["final"], &game["ending"]),
        (&json!(12), &json!("8 . / . ."), &json!("won"))
    );
    for (old, new, message) in [
        (
            "\"4 . / 4 .\"",
            "\"4 . / 8 .\"",
            "move 1: left gives `4 . / . .`, and no spawn makes `4 . / 8 .` of that",
        ),
        ("\"left\"", "\"up\"", "move 1: up is not legal"),
        ("\"version\": 1", "\"version\": 2", "format version 2"),
        ("]", "", "neither a whole saved game nor a result"),
    ] {
        workspace.write("game.json", saved.replace(old, new));
        workspace.assert_fails("show game.json", 2, message);
    }
}

#[test]
fn a_review_has_the_values_of_best_and_names_what_it_cannot_judge() {
    let workspace = Workspace::new();
    let (game, review) = (reviewable(&workspace), workspace.json("review run game.vrs", 0));
    assert_eq!((&review["score"], &review["final"]), (&game["score"], &game["final"]));
    let moves = review["moves"].as_array().unwrap();
    workspace.write(
        "positions.txt",
        String::from_iter(moves.iter().map(|each| format!("{}\n", each["position"].as_str().unwrap()))),
    );
    let (answers, mut ratios) =
        (workspace.json("best run --batch positions.txt", 0)["rows"].take(), Vec::new());
    for (each, answer) in
        moves.iter().zip(answers.as_array().unwrap()).filter(|(_, answer)| answer["status"] == "covered")
    {
        let value = |key: &str| &answer["moves"][each[key].as_str().unwrap()];
        assert_eq!(
            (&each["best"], &each["value"], &each["best_value"]),
            (&answer["best"], value("played"), value("best"))
        );
        ratios.push(value("played").as_f64().unwrap() / value("best").as_f64().unwrap());
    }
    assert_eq!(review["accuracy"], ratios.iter().product::<f64>());
    let worst = 1 + (0..ratios.len()).min_by(|&a, &b| ratios[a].total_cmp(&ratios[b])).unwrap();
    assert_eq!(review["mistakes"][0], worst);

    let text = workspace.run("review run --threads 1 game.vrs").stdout;
    let won =
        format!("Not judged, as 32 was already reached: moves {} to {}.", ratios.len() + 1, moves.len());
    assert!(text.contains(&won) && text.contains(&format!("position\n  {worst:5}  ")), "{text}");

    workspace
        .json(&format!("odds --from '{}' --target 32 --out late", moves[8]["position"].as_str().unwrap()), 0);
    assert!(
        workspace.run("review late game.vrs").stdout.contains("does not cover the position: moves 1 to 8.")
    );
    workspace.json("odds --from '32 16 8 / . . 4' --spawn 4 --target 64 --out other", 0);
    let ran = workspace.run("review other game.vrs");
    assert!(ran.stdout.contains("other rules"), "{}", ran.stdout);
    workspace.json("odds --board 2x2 --target 8 --out small", 0);
    workspace.assert_fails("review small game.vrs", 2, "the game is on 2x3, but the run is for 2x2");
    workspace.verdict("--board 2x3 --target 32 --out proof");
    workspace.assert_fails("review proof game.vrs", 2, "does not grade moves");
}

#[test]
fn bounds_make_a_mistake_only_of_what_they_prove() {
    let workspace = Workspace::new();
    let perfect = format!("'{}'", project_file("tests/data/perfect-3x3.vrs").display());
    workspace.json("odds --board 3x3 --target 64 --grow 200 --out grown", 0);
    let review = workspace.json(&format!("review grown {perfect}"), 0);
    assert_eq!((&review["mistakes"], &review["accuracy"]), (&json!([]), &Value::Null));
    let text = workspace.run(&format!("review grown {perfect} --out page.html")).stdout;
    let page = fs::read_to_string(workspace.path("page.html")).unwrap();
    for words in [&text, &page] {
        assert!(
            words.contains("No move is proved to be a mistake") && !words.contains("Accuracy"),
            "{words}"
        );
    }
    assert!(page.contains("highest bound") && !page.contains("class=\"mistake\""));

    // A stored beam run has upper bounds too. The wider it is, the more of the real mistakes they prove.
    reviewable(&workspace);
    let mistakes = |run: &str| -> BTreeSet<u64> {
        serde_json::from_value(workspace.json(&format!("review {run} game.vrs"), 0)["mistakes"].take())
            .unwrap()
    };
    let real = mistakes("run");
    let [narrow, whole] = ["narrow-beam", "whole-beam"].map(|name| {
        workspace.copy_in(&project_file("tests/data/v3").join(name), name);
        mistakes(name)
    });
    assert!(narrow.is_subset(&real) && narrow.len() < real.len(), "{narrow:?} of {real:?}");
    assert_eq!(whole, real);
}

#[test]
fn an_illustration_says_so_and_reaches_the_tile_that_is_certain() {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("runs")).unwrap();
    workspace.copy_in(&project_file("results/recorded/4x4-to-512-first-run"), "runs/lost");
    let game = workspace.json("show runs/lost", 0);
    let last = game["final"].as_str().unwrap().parse::<solve2048::Grid>().unwrap();
    assert_eq!(last.largest().map(Tile::value), Some(256));
    assert_eq!((&game["ending"], &game["illustration"]), (&json!("lost"), &json!(true)));
    assert!(workspace.run("show runs/lost --out game.html").stdout.contains("an illustration"));
    workspace.json("report runs --out report.html", 0);
    for name in ["game.html", "report.html"] {
        let page = fs::read_to_string(workspace.path(name)).unwrap();
        let shows_tile = page.contains(">256</b>") || page.contains("\"--level:8\">256</td>");
        assert!(page.contains("an illustration") && shows_tile, "{name}");
    }
}

#[test]
fn a_game_saved_as_the_docs_describe_it_is_read() {
    let workspace = Workspace::new();
    let line = json!({ "start": "2 2 / . .", "turns": [{ "move": "left", "board": "4 . / . 2" }] });
    let game = json!({ "format": "solve2048-game", "version": 1, "rules": { "board": "2x2" }, "line": line });
    workspace.write("game.json", game.to_string());
    let shown = workspace.json("show game.json", 0);
    assert_eq!((&shown["score"], &shown["illustration"]), (&json!(4), &Value::Null));
}

#[test]
fn a_saved_formation_keeps_its_target_and_is_no_verdict() {
    let workspace = Workspace::new();
    let line = json!({ "start": "2 2 . / x x .", "turns": [{ "move": "left", "board": "4 . 2 / x x ." }] });
    let rules = json!({ "board": "2x3", "formation": "000ff0" });
    let game = json!({ "format": "solve2048-game", "version": 1, "rules": rules, "line": line });
    workspace.write("game.json", game.to_string());
    assert_eq!(workspace.json("show game.json", 0)["ending"], "unfinished");

    let mut result = workspace.verdict("--board 2x3 --largest");
    result["rules"] = rules;
    result["line"] = line;
    workspace.write("result.json", result.to_string());
    workspace.assert_fails("show result.json", 2, "formation");
}

#[test]
fn a_formation_judges_a_real_game_in_any_corner() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x3 --formation 000ff0 --target 16 --out run", 0);
    let turns = [("right", "2 64 128 / 2 . 4"), ("up", "4 64 128 / 2 . 4"), ("down", "4 2 128 / 2 64 4")];
    let turns =
        Vec::from_iter(turns.iter().map(|(towards, board)| json!({ "move": towards, "board": board })));
    let line = json!({ "forced": false, "start": "2 64 128 / 2 2 .", "turns": turns });
    let game = json!({ "format": "solve2048-game", "version": 1, "rules": { "board": "2x3" }, "line": line });
    workspace.write("game.json", game.to_string());
    let (review, best) =
        (workspace.json("review run game.json", 0), workspace.json("best run '. 2 2 / x x 2'", 0));
    assert!(best["moves"]["left"].as_f64() > Some(0.0));
    assert_eq!(review["moves"][0]["value"], best["moves"]["left"]);
    assert_eq!((&review["judged"], &review["moves"][2]["unjudged"]), (&json!(2), &json!("leaves-table")));

    workspace.write("opening.vrs", replay_text("2x3-1_", &[0, 1 << 4, 1 << 7 | 2]));
    let review = workspace.json("review run opening.vrs", 3);
    assert_eq!((&review["accuracy"], &review["moves"][0]["unjudged"]), (&Value::Null, &json!("not-covered")));
}

#[test]
fn a_page_keeps_names_as_text_and_replaces_only_a_page() {
    let workspace = Workspace::new();
    reviewable(&workspace);
    fs::rename(workspace.path("game.vrs"), workspace.path("a&b.vrs")).unwrap();
    workspace.json("show a&b.vrs --out game.html", 0);
    workspace.json("review run a&b.vrs --out game.html --from-move 5", 0);
    let page = fs::read_to_string(workspace.path("game.html")).unwrap();
    assert!(
        page.contains("<h1>a&amp;b.vrs</h1>") && page.contains("Move 5 of") && !page.contains("Move 4 of")
    );
    workspace.assert_fails("show a&b.vrs --out a&b.vrs", 2, "left as it is");
    workspace.assert_fails("show a&b.vrs --from-move 0", 2, "from-move: give 1 to ");
}

/// Uses the page's buttons, its plot and its list of mistakes, and writes what it sees into the title.
const PROBE: &str = "<script>
const shown = () => [...document.querySelectorAll('section')].filter(step => step.offsetHeight > 0);
const after = target => { target.click(); return shown().map(step => step.querySelector('h3').textContent).join('+'); };
const plot = document.querySelector('svg').getBoundingClientRect();
document.title = [after(shown()[0].querySelectorAll('label')[2]), after(document.elementFromPoint(plot.right - 2, plot.top + 9)),
  after(document.querySelector('#mistakes label')), document.querySelector('path').getBBox().height > 0].join('|');
</script>";

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_a_review_works_in_chromium() {
    let workspace = Workspace::new();
    reviewable(&workspace);
    let review = workspace.json("review run game.vrs --out page.html", 0);
    workspace.write("page.html", fs::read_to_string(workspace.path("page.html")).unwrap() + PROBE);
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split(' '));
    #[cfg(unix)]
    chromium.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    chromium
        .arg(format!("--user-data-dir={}", workspace.path("profile").display()))
        .arg(workspace.path("page.html"));
    let page =
        String::from_utf8(chromium.output().expect("Chromium is on the PATH, or named by CHROMIUM").stdout)
            .unwrap();
    let title = page.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).unwrap().0;
    let expected =
        ["Move 2 of".into(), "After ".into(), format!("Move {} of", review["mistakes"][0]), "true".into()];
    assert!(title.split('|').count() == 4 && !title.contains('+'), "{title}");
    assert!(
        title.split('|').zip(expected).all(|(seen, start): (_, String)| seen.starts_with(&start)),
        "{title}"
    );
}
