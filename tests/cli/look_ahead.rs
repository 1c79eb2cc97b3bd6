//! `review` and `best --batch` with no run, and the further formats of a replay.

use std::fs;

use serde_json::{Value, json};
use solve2048::settings::Setup;
use solve2048::{Advisor, Effort, Grid, Move};

use crate::harness::{Workspace, project_file};

/// Writes `game.json`: 300 moves of the look-ahead, but for the worst move at each of the numbers that it returns.
fn game_with_blunders(workspace: &Workspace) -> Vec<usize> {
    let advisor = Advisor::looking_ahead(&Setup::default(), Effort::Boards(1000)).unwrap();
    let random = &mut fastrand::Rng::with_seed(1);
    let start: Grid = "4096 2048 1024 512 / 2 . . . / . . . . / . . . 2".parse().unwrap();
    let mut board = start;
    let mut turns = Vec::new();
    let mut blunders = Vec::new();
    for number in 1..=300 {
        let advice = advisor.advise(&board).unwrap();
        let Some(mut towards) = advice.best else { break };
        let lets_go = board.slide(Move::Down).is_some_and(|after| after.get(0).is_none());
        if lets_go
            && number > 60 * (blunders.len() + 1)
            && blunders.len() < 2
            && board.get(0) == board.largest()
        {
            towards = Move::Down;
            blunders.push(number);
        }
        let after = board.slide(towards).unwrap();
        let (cell, tile) = advisor.rules.random_spawn(&after, random);
        board = after.with(cell, Some(tile));
        turns.push(json!({ "move": towards, "board": board.to_string() }));
    }
    let line = json!({ "start": start.to_string(), "turns": turns });
    let game = json!({ "format": "solve2048-game", "version": 1, "rules": { "board": "4x4" }, "line": line });
    workspace.write("game.json", game.to_string());
    blunders
}

#[test]
fn a_review_with_no_run_judges_every_move_and_finds_planted_blunders() {
    let workspace = Workspace::new();
    let blunders = game_with_blunders(&workspace);
    let review = workspace.json("review game.json --effort 3000 --threads 1", 0);
    let moves = review["moves"].as_array().unwrap();
    assert!(review["measure"] == "estimate" && review["judged"] == moves.len());
    let worst = &review["mistakes"].as_array().unwrap()[..blunders.len()];
    assert!(
        !blunders.is_empty() && blunders.iter().all(|&number| worst.contains(&json!(number))),
        "{worst:?}"
    );
    assert_eq!(workspace.json("review game.json --effort 3000 --threads 3", 0), review);

    workspace.write("list.txt", format!("{}\n", moves[9]["position"].as_str().unwrap()));
    let row = workspace.json("best --batch list.txt --effort 3000", 0)["rows"][0].take();
    assert_eq!([&row["measure"], &row["best_by"]], ["estimate", "look-ahead"]);
    assert_eq!(row["moves"][row["best"].as_str().unwrap()], moves[9]["best_value"]);

    let text = workspace.run("review game.json --effort 3000 --out page.html").stdout;
    for words in [text, fs::read_to_string(workspace.path("page.html")).unwrap()] {
        assert!(
            words.contains("Estimated accuracy") && !words.contains("proved") && !words.contains("Chance")
        );
    }
}

#[test]
fn on_4x4_the_look_ahead_judges_what_a_table_leaves() {
    let workspace = Workspace::new();
    workspace.json("odds --formation 442 --target 16 --horizon 40 --out run", 0);
    let turns = [
        ("down", ". . . 2 / 2 . 2 . / 4 2 64 32 / 128 256 512 1024"),
        ("up", "2 2 2 2 / 4 256 64 32 / 128 . 512 1024 / . . 2 ."),
    ];
    let turns =
        Vec::from_iter(turns.iter().map(|(towards, board)| json!({ "move": towards, "board": board })));
    let line = json!({ "start": "2 . . . / . . 2 . / 4 2 64 32 / 128 256 512 1024", "turns": turns });
    let game = json!({ "format": "solve2048-game", "version": 1, "rules": { "board": "4x4" }, "line": line });
    workspace.write("game.json", game.to_string());
    let review = workspace.json("review run game.json", 0);
    let of_moves = |field| [0, 1].map(|at| &review["moves"][at][field]);
    assert_eq!(of_moves("judged_by"), ["table", "look-ahead"]);
    assert_eq!(of_moves("measure"), ["probability", "estimate"]);
    let alone = workspace.json("review run game.json --no-look-ahead", 0);
    assert_eq!((&alone["accuracy"], &alone["judged"]), (&review["accuracy"], &json!(1)));
    assert!(
        workspace.run("review run game.json").stdout.contains("The run judged move 1, and the look-ahead")
    );
    workspace.assert_fails("review run game.json --spawn 2", 2, "has its own rules");
}

#[test]
fn a_batch_with_no_run_heeds_the_rules() {
    let workspace = Workspace::new();
    workspace.write("list.txt", "2 4 / 2 4\n8 2 / . .\n2 4 / 4 2\n");
    let statuses = |flags: &str| {
        let rows = workspace.json(&format!("best --batch list.txt --board 2x2 {flags}"), 0)["rows"].take();
        [0, 1, 2].map(|at| rows[at]["status"].clone())
    };
    assert_eq!(statuses("--time-limit 1ms"), ["covered", "covered", "lost"]);
    assert_eq!(statuses("--loss board-full --target 8"), ["lost", "won", "lost"]);
    assert_eq!(statuses("--spawn-sequence 2,4"), ["covered", "not-covered", "lost"]);
    workspace.assert_fails("best --batch list.txt", 2, "the board is 4x4");
}

fn summary(game: &Value) -> Value {
    json!([game["moves"].as_array().unwrap().len(), game["score"], game["final"]])
}

#[test]
fn the_older_replay_is_read_as_unicode_and_in_its_code_page() {
    let workspace = Workspace::new();
    let text = fs::read_to_string(project_file("tests/data/old-replay.txt")).unwrap();
    let in_code_page =
        |character| match "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá".chars().position(|each| each == character)
        {
            Some(at) => 128 + at as u8,
            None => character as u8,
        };
    for bytes in [
        text.clone().into_bytes(),
        text.chars().map(in_code_page).collect(),
        text.chars().map(|character| character as u8).collect(),
        (text.replace("replay_", "replay:4x4") + "\r\n").into(),
    ] {
        workspace.write("game.txt", bytes);
        let expected = json!([30, 168, "8 . . . / 4 . . 4 / 8 2 8 . / 2 32 2 4"]);
        assert_eq!(summary(&workspace.json("show game.txt", 0)), expected);
    }
    workspace.write("game.txt", text.replace("replay_", "replay_3x3"));
    workspace.assert_fails("show game.txt", 2, "record 2: its tile appears at row 4, column 2, which is off");
}

#[test]
fn an_rpl1_replay_is_read_unless_it_was_altered() {
    let workspace = Workspace::new();
    let text = fs::read_to_string(project_file("tests/data/rpl1-replay.txt")).unwrap();
    workspace.write("game.txt", text.replace("ZC1k", "ZC\n1k") + "\n");
    let expected = json!([25, 120, "2 2 8 8 / 16 16 . . / 2 . . . / 4 . 2 ."]);
    assert_eq!(summary(&workspace.json("show game.txt", 0)), expected);
    workspace.write("game.txt", text.replace("ZC1k", "ZC2k"));
    workspace.assert_fails("show game.txt", 2, "checksum");
}
