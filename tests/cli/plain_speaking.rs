//! Answers that are easy to misread say what they are.

use serde_json::{Value, json};

use crate::harness::Workspace;

#[test]
fn a_start_that_is_already_won_or_lost_is_said_to_be() {
    let workspace = Workspace::new();
    for (line, start) in [
        ("verdict --from '16 2 / . .' --target 16", json!("won")),
        ("odds --from '16 2 / . .' --target 8", json!("won")),
        ("limits --from '16 2 / . .' --target 16", json!("won")),
        ("odds --board 2x2 --spawn 4 --target 4", json!("won")),
        ("verdict --from '2 4 / 4 2'", json!("lost")),
        ("count --from '2 4 / 4 2'", json!("lost")),
        ("odds --from '2 2 / 4 8' --loss board-full", json!("lost")),
        ("odds --board 1x2 --loss board-full", json!("lost")),
        ("odds --board 1x2 --loss board-full --target 4", Value::Null),
        // A score has no target to hold.
        ("odds --from '2048 2 / . .' --objective score", Value::Null),
        ("verdict --from '16 2 / . .' --target 32", Value::Null),
    ] {
        assert_eq!(workspace.json(line, 0)["start"], start, "{line}");
        let words = format!("The start is already {}", start.as_str().unwrap_or_default());
        assert_eq!(workspace.run(line).stdout.starts_with(&words), start.is_string(), "{line}");
    }
}

#[test]
fn a_survey_marks_the_rows_whose_start_is_decided() {
    let workspace = Workspace::new();
    workspace.write(
        "grid.toml",
        "question = 'odds'\ntarget = 16\nfrom = ['8 2 / . .', '16 2 / . .', '2 4 / 4 2']",
    );
    let rows = workspace.json("survey grid.toml --out run", 0)["rows"].take();
    assert_eq!(json!([rows[0]["start"], rows[1]["start"], rows[2]["start"]]), json!([null, "won", "lost"]));
    assert!(workspace.run("status run").stdout.contains("1 (the start is already won)"));
    let csv = std::fs::read_to_string(workspace.path("run/survey.csv")).unwrap();
    assert_eq!(
        Vec::from_iter(csv.lines().filter_map(|row| row.rsplit(',').next())),
        ["start", "", "won", "lost"]
    );
}

#[test]
fn a_code_with_walls_is_read_on_its_own_board_and_questioned_on_any_other() {
    let workspace = Workspace::new();
    for command in ["odds --target 256", "verdict --largest", "odds --objective score", "count"] {
        let ran = workspace.run(&format!("{command} --from 121f010f002fffff --time-limit 0"));
        assert!(ran.stdout.contains("7 tiles of 32768") && ran.stdout.contains("--board"), "{command}");
    }
    let result = workspace.json("odds --board 3x3 --from 121f010f002fffff --target 16", 0);
    assert!(result["rules"]["from"] == "2 4 2 / . 2 . / . . 4" && result["start"].is_null());
}

#[test]
fn no_move_is_best_unless_one_is_known_to_be_worth_something() {
    let workspace = Workspace::new();
    workspace.verdict("--from '8 2 / 4 .' --target 64 --out proof");
    workspace.json("odds --from '8 2 / 4 .' --target 64 --out odds", 0);
    for (run, value) in [("proof", json!("not-always")), ("odds", json!(0.0))] {
        let advice = workspace.json(&format!("best {run} '8 2 / 4 .'"), 0);
        assert_eq!(
            (&advice["best"], &advice["moves"]),
            (&Value::Null, &json!({ "right": value, "down": value }))
        );
        assert!(workspace.run(&format!("best {run} '8 2 / 4 .'")).stdout.contains("No move is best"));
    }
    workspace.verdict("--board 3x3 --target 64 --out open");
    let mut mixed = 0;
    for position in
        ["4 . 4 / . . . / . . .", "2 . 4 / . . . / . . .", "4 . . / . . . / . . 2", "2 . 2 / . . . / . . ."]
    {
        let ran = workspace.run(&format!("best open '{position}'"));
        assert!(!ran.stdout.contains("<- best") && ran.stdout.contains("unknown") == (ran.code == Some(3)));
        mixed += u32::from(ran.stdout.contains("unknown") && ran.stdout.contains("not-always"));
    }
    assert!(mixed > 0);
}

#[test]
fn a_batch_is_read_as_csv() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    let answer = |text: &str| {
        workspace.write("list.csv", text);
        workspace.run("best run --batch list.csv").stdout
    };
    let expected = answer("2 2 / . .\n2 4 / . 2\n4 8 / 2 .\n");
    assert_eq!(expected.matches(",covered,").count(), 3);
    for text in [
        "game,position,comment\n#1,2 2 / . .,first\n#2,\"2 4\n. 2\",\"two\nlines\"\nthird,4 8 / 2 .,\n",
        "My games\n\n#;Board;note\n1;1100;\"a \"\"good\"\" one\"\n# a comment\n2;1201;\n;;\n3;2310;\n",
        "position\n\"[[\"\"2\"\",\"\"2\"\"],[0,0]]\"\n\"2,4\n0,2\"\n4,8/2,0\n",
        "game,position\n# saved today, by me, as CSV\n1,1100\n2,1201\n3,2310",
        "```csv\ngame,position\n1,1100\n2,1201\n3,2310\n```\n",
        "# game, position\n1100\n[[2,4],[0,2]]\n\n2310",
    ] {
        assert_eq!(answer(text), expected, "{text}");
    }
    assert_eq!(workspace.json("best run --batch list.csv", 0)["rows"][2]["best"], "right");
    workspace.write("list.csv", "game,position\n");
    assert!(workspace.run("best run --batch list.csv").stderr.contains("list.csv holds no position"));
    for (text, message) in [
        ("note,position\n\"a\nb\",1100\n\n\nc,2 3 / . .\n".to_string(), "line 6: row 1, column 2"),
        ("position,note\n1100,\"fine\n1201,\n".into(), "line 2: a quote opens here"),
        ("game,position\n#1,1100\n#2,2 3 / . .".into(), "line 3: row 1, column 2"),
        ("game,position\n1,[[2,4],[0,2]]".into(), "put the position in double quotes"),
        ("2 ".repeat(1 << 20), "line 1: it is longer than the limit"),
        (format!("1100\n\"{}", "1100\n".repeat(1 << 18)), "line 2: a quote opens here"),
    ] {
        workspace.write("list.csv", text);
        workspace.assert_fails("best run --batch list.csv", 2, message);
    }
}

#[test]
fn an_empty_config_starts_nothing() {
    let workspace = Workspace::new();
    for text in ["", "\u{feff}# board = '2x2'\r\n"] {
        workspace.write("empty.toml", text);
        for command in ["verdict", "odds", "count", "limits", "survey", "plan", "plan odds"] {
            workspace.assert_fails(&format!("{command} empty.toml"), 2, "empty.toml: it sets nothing");
        }
    }
    workspace.write("idle.toml", "threads = 1");
    workspace.assert_fails("survey idle.toml", 2, "no rule to survey");
    assert!(!workspace.path("results").exists());
    assert_eq!(workspace.verdict("empty.toml --board 2x2")["verdict"], "not-always");
}

#[test]
fn a_folder_without_values_is_named_for_what_it_holds() {
    let workspace = Workspace::new();
    workspace.write("grid.toml", "board = '2x2'");
    workspace.json("limits --board 2x2 --out limits", 0);
    workspace.json("survey grid.toml --out survey", 0);
    for (folder, what) in [("limits", "holds a run of `limits`"), ("survey", "holds a survey")] {
        workspace.assert_fails(&format!("best {folder} 1100"), 2, what);
        workspace.assert_fails(
            &format!("verdict --board 2x2 --out {folder}"),
            2,
            &format!("`solve2048 {folder}`"),
        );
    }
    workspace.assert_fails("play survey", 2, "holds a survey");
}

#[test]
#[cfg(unix)]
fn on_a_narrow_terminal_no_word_is_broken_and_no_figure_is_cut() {
    let workspace = Workspace::new();
    let text = on_a_narrow_terminal(
        &workspace,
        "verdict --target 256 --method search --threads 1 --time-limit 2 --out run",
        3,
    );
    assert!(text.contains("time left unknown") && text.matches("boards").count() > 2, "{text}");
    assert!(text.contains("Stopped"), "{text}");
    on_a_narrow_terminal(&workspace, "odds --board 2x3 --target 32 --grow 5 --out grown", 0);
    on_a_narrow_terminal(&workspace, "best grown '2 2 . / . . .'", 0);
    on_a_narrow_terminal(&workspace, "verdict --method swep", 2);
    on_a_narrow_terminal(&workspace, "verdict --board 9x9 --from @no-such-file-is-here.txt", 2);
}

/// All that the command writes. The terminal itself must break no line but a command to copy.
#[cfg(unix)]
fn on_a_narrow_terminal(workspace: &Workspace, line: &str, code: i32) -> String {
    use std::io::Read;

    let size = nix::pty::Winsize { ws_row: 50, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 };
    let (terminal, mut command) = (nix::pty::openpty(&size, None).unwrap(), workspace.command(line));
    command.env("TERM", "xterm").stdout(terminal.slave.try_clone().unwrap()).stderr(terminal.slave);
    let mut child = command.spawn().unwrap();
    drop(command);
    // Linux ends the output of a terminal with an error.
    let mut bytes = Vec::new();
    let _ = std::fs::File::from(terminal.master).read_to_end(&mut bytes);
    assert_eq!(child.wait().unwrap().code(), Some(code), "{line}");

    let text = String::from_utf8(bytes).unwrap();
    let mut screen = vt100::Parser::new(size.ws_row.try_into().unwrap(), size.ws_col.try_into().unwrap(), 0);
    screen.process(text.as_bytes());
    let shown = screen.screen();
    let is_broken = |(row, line): (u16, String)| shown.row_wrapped(row) && !line.starts_with("  solve2048 ");
    assert!(!(0..).zip(shown.rows(0, size.ws_col)).any(is_broken), "{text}");
    text
}
