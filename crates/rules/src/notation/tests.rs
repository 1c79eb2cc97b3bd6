use super::*;

fn read(typed: &str, board: &str) -> Result<String, String> {
    parse(typed, board.parse().ok()).map(|grid| grid.to_string())
}

#[test]
fn every_notation_gives_the_same_grid() {
    let saved = r#"{"grid":{"size":2,"cells":[[{"position":{"x":0,"y":0},"value":2},null],
            [{"value":1024},null],[null,{"value":65536}]]},"score":0}"#;
    for (typed, board) in [
        ("2 1024 . / . . 65536", ""),
        ("\u{feff}2,1024,0\r\n\r\n-\t_\t65536\r\n", "2x3"),
        ("2;1024;\n;;65536", ""),
        ("# a/b\n2.0,1024.0,0.0\n0.0,0.0,65536.0", ""),
        ("[[2,1024,0],[0,null,65536]]", ""),
        ("[2,1024.0,0,0,0,65536]", "2x3"),
        ("1a000g", "2x3"),
        ("0X1A000G", "2x3"),
        (saved, ""),
    ] {
        assert_eq!(read(typed, board).as_deref(), Ok("2 1024 . / . . 65536"), "{typed}");
    }
}

#[test]
fn one_row_is_a_line() {
    assert_eq!(read("2 4 . .", "").as_deref(), Ok("2 4 . ."));
    assert_eq!(read("[[2]\n [4]\n [0]]", "").as_deref(), Ok("2 / 4 / ."));
    assert_eq!(parse("2/4/.", None).unwrap().shape().to_string(), "3x1");
}

#[test]
fn faults_are_located() {
    for (typed, board, expected) in [
        ("2 4 / 8 1000", "", "row 2, column 2: 1000 is not a power of two; did you mean 1024?"),
        ("2 4 / 8", "", "row 2 has 1 cells"),
        ("2 4 8 / 8 2 / 4 4", "", "row 1 has 3 cells, but row 2 has 2"),
        ("2 about 4 / 8 2", "", "row 1, column 2: `about`"),
        ("2 > 4 / 8 2", "", "row 1, column 2: `>`"),
        ("[2, 4, eight]", "", "cell 3: `eight`"),
        ("n/a,4\n8,2", "", "has `n/a`"),
        ("\"1,024\",4\n8,2", "", "1024: write it with no separator"),
        ("4;16 384\n8;2", "", "16384: write it with no separator"),
        ("4 2.048 / 8 2", "", "2048: write it with no separator"),
        ("# my board", "", "`#` is a comment"),
        ("1200", "", "put 0x before"),
        ("0x12000000000000000", "", "17 cells, but the board is 4x4"),
        ("2 4 / 8 .", "3x3", "is 2x2, but the board is 3x3"),
        ("[2,4,0]", "", "3 cells, but the board is 4x4"),
        ("12z0", "2x2", "cell 3"),
        ("[[2,-4],[0,0]]", "", "row 1, column 2"),
        ("{}", "", "grid.cells"),
        ("2,4,0,\n0,8,2,", "", "size is unclear"),
        ("2,4,0\n0,8,2\n,,", "", "size is unclear"),
        ("2,4,0,0\n0,8,2,", "2x3", "is 2x4"),
        (",2,4,\n,8,2,", "2x3", "is 2x4"),
        ("2,,4,8\n8,,2,2", "2x3", "is 2x4"),
        ("[]", "", "2 to 25 cells"),
    ] {
        let error = read(typed, board).unwrap_err();
        assert!(error.contains(expected), "{typed}: {error}");
    }
}

const BOARD: &str = "256 64 8 . / 32 16 2 . / 4 . . . / 2 . . 2";

/// Prints `BOARD` with these pieces of text for an empty cell, between cells, and between rows.
fn print(empty: &str, between_cells: &str, between_rows: &str) -> String {
    let row = |row: &str| text::join(row.split(' ').map(|face| face.replace('.', empty)), between_cells);
    text::join(BOARD.split(" / ").map(row), between_rows)
}

#[test]
fn boards_are_read_as_programs_print_them() {
    let (rule, pad) = ("+---+---+---+---+", "|   |   |   |   |");
    let table = format!("| {} |", print(" ", " | ", " |\n| "));
    let (top, rest) = table.split_once('\n').unwrap();
    let numbered = |corner: &str, gap: &str| {
        let rows = print("0", gap, "\n");
        let rows = rows.lines().enumerate().map(|(index, row)| format!("{index}{gap}{row}"));
        format!("{corner}0{gap}1{gap}2{gap}3\n{}", text::join(rows, "\n"))
    };
    for typed in [
        print("·", " ", "\n"),
        print("0", ", ", "; "),
        print("0", " ", ";\n") + ";",
        print("", "\t", "\r\n"),
        print("-", "\t\t", "\n"),
        print("0", "|", "\n----+----+----\n"),
        print("\x1b[90m.\x1b[0m", " ", "\n"),
        print("0", ".000000e+00 ", ".0\n"),
        format!("[{}]", print("0", ", ", "; ")),
        format!("[{}]", print("0", " ", "\n ")),
        format!("[{}]", print("0", " ", " ").replacen(" 0 0 2", "\n 0 0 2", 1)),
        format!("[[{}]]", print("0", "  ", "]\n [")),
        format!("[{}]", print("None", ", ", "]\n[")),
        format!("[{}]", print("  ", "][", "]\n[")),
        format!("(({}))", print("0", ", ", "), (")),
        format!("board =\n{{{{{}}}}};", print("0", ", ", "}, {")),
        format!("board = [\n  [{}],\n]", print("0", ", ", "],\n  [")),
        format!("array([[{}.]], dtype=float32)", print("0", "., ", ".],\n       [")),
        format!("[[np.int64({})]]", print("0", "), np.int64(", ")], [np.int64(")),
        format!("{rule}\n|  {} |\n{rule}", print("0", "   ", " |\n|  ")),
        format!("{rule}\n{}\n{rule}", table.replace('\n', &format!("\n{rule}\n"))),
        format!("{pad}\n{}\n{pad}", table.replace('\n', &format!("\n{pad}\n{rule}\n{pad}\n"))),
        format!("┌─┬─┐\n│{}│\n└─┴─┘", print(" ", "│", "│\n├─┼─┤\n│")),
        format!("{pad}\n|:-:|:-:|---|---|\n{table}"),
        format!("{pad}\n|-|-|-|-|\n{table}"),
        format!("| A | B | C | D |\n|-|-|-|-|\n{table}"),
        format!("{top}\n| --- | --- | --- | --- |\n{rest}"),
        format!("2048\nScore: 2316   Best: 4096\n\n{}\n\nYour move (w/a/s/d)?", print(".", " ", "\n")),
        format!("{}\nscore 36000 max 2048 sum 4108", print(".", " ", "\n")),
        format!("{}\nScore: 1,024 (+8)  Best: 36,000", print(".", " ", "\n")),
        format!("# 2048\n# move 12 of 20\n# 2 4 8 16\n####\n{}", print(".", " ", "\n")),
        print("", "\t", "\n").replacen("8\t", "8\tNaN", 1),
        format!("```text\n{}\n```", print(".", " ", "\n")),
        format!("0,1,2,3\n{}", print("0", ",", "\n")),
        numbered("   ", "  "),
        numbered(",", ","),
        format!("'{BOARD}'"),
        "Position after move 12\n0x8630541020001001".into(),
    ] {
        for board in ["", "4x4"] {
            assert_eq!(read(&typed, board).as_deref(), Ok(BOARD), "{typed}");
        }
    }
}

#[test]
fn marks_around_a_tile_are_left_out() {
    for marked in ["> 4 <", ">4<", "<4>", "(4)", "[4]", "[ 4 ]", "{4}", "*4*", "**4**", "4*", "_4_"] {
        for (typed, expected) in [
            ("2 M 8", "2 4 8"),
            ("M . / . 2", "4 . / . 2"),
            ("2,M\n,8", "2 4 / . 8"),
            ("M\t\n\t8", "4 . / . 8"),
            ("|   |M|\n| 2 | 8 |", ". 4 / 2 8"),
        ] {
            let typed = typed.replace('M', marked);
            assert_eq!(read(&typed, "").as_deref(), Ok(expected), "{typed}");
        }
    }
    assert_eq!(read("|* 4 *| 2 |", "").as_deref(), Ok("4 2"));
    assert_eq!(read("[2], [4]", "").as_deref(), Ok("2 / 4"));
}

#[test]
fn a_line_with_the_score_is_no_row_of_a_small_board() {
    for caption in ["Score: 8", "Score: 128 Best: 256", "moves 4 max 8 sum 16", "Score - 120"] {
        assert_eq!(
            read(&format!("2 4 .\n. 8 .\n{caption}"), "").as_deref(),
            Ok("2 4 . / . 8 ."),
            "{caption}"
        );
    }
}

#[test]
fn a_code_after_0x_may_lack_its_leading_zeros() {
    assert_eq!(read("0x1200b", "").as_deref(), Ok(". . . . / . . . . / . . . 2 / 4 . . 2048"));
    assert_eq!(read("0x12", "2x3").as_deref(), Ok(". . . / . 2 4"));
    assert_eq!(read("0x1f010f002fffff", "3x3").as_deref(), Ok(". . 2 / . 2 . / . . 4"));
}

#[test]
fn the_board_tells_a_comment_from_a_row_with_a_wall() {
    assert_eq!(read("2 2 .\n# . .\n. . 4", "2x3").as_deref(), Ok("2 2 . / . . 4"));
}

#[test]
fn empty_rows_are_not_taken_for_decoration() {
    for typed in [
        "- -\n2 -",
        "|-|-|\n|2|-|",
        "| | |\n|---|---|\n|2| |",
        "+-+-+\n| | |\n| | |\n+-+-+\n|2| |\n| | |\n+-+-+",
        "| | |\n|---|---|\n| | |\n|2| |",
    ] {
        assert_eq!(read(typed, "").as_deref(), Ok(". . / 2 ."), "{typed}");
    }
}

#[test]
fn a_spreadsheets_margins_are_left_out_where_the_board_tells_them() {
    for typed in [
        "2,4,,\n,8,,",
        "2,4,\n,8,\n,,\n,,",
        "My game,,,\n,,,\n2,4,0,\n0,8,0,",
        ",2,4,0\n,0,8,0",
        "2\t4\t\t\n\t8\t\t",
    ] {
        assert_eq!(read(typed, "2x3").as_deref(), Ok("2 4 . / . 8 ."), "{typed}");
    }
    assert_eq!(read("\t2\n4\t\n", "").as_deref(), Ok(". 2 / 4 ."));
}

#[test]
fn a_saved_game_is_read_inside_quotes() {
    let saved = r#"{"grid":{"cells":[[{"value":2},{"value":4}],[null,null]]}}"#;
    let (escaped, doubled) = (saved.replace('"', "\\\""), saved.replace('"', "\"\""));
    for typed in [format!("gameState: '{saved}'"), format!("\"{escaped}\""), format!("\"{doubled}\"")] {
        assert_eq!(read(&typed, "").as_deref(), Ok("2 . / 4 ."), "{typed}");
    }
}

#[test]
fn walls_around_a_smaller_board_are_left_out() {
    assert_eq!(read("121f010f002fffff", "3x3").as_deref(), Ok("2 4 2 / . 2 . / . . 4"));
    assert_eq!(read("ffff12000003ffff", "2x4").as_deref(), Ok("2 4 . . / . . . 8"));
    assert_eq!(read("0x1f000000000fFFFF", "3x4").as_deref(), Ok("2 32768 . . / . . . . / . . . 32768"));
    assert!(read("121f010f002fffff", "").unwrap().starts_with("2 4 2 32768 /"));
}

#[test]
fn what_could_be_another_board_is_refused() {
    for (typed, board, expected) in [
        ("121f010f002ffff0", "3x3", "must all be walls"),
        ("ffff12000003ffff", "3x4", "more walls"),
        ("1 2 3 / 0 0 11", "", "look like exponents"),
        ("[[1,2,3],[0,0,11]]", "", "`2 4 8 / . . 2048`"),
        ("0 1 2\n0 0 0\n2 2 4", "", "look like exponents"),
        ("2 4 O O\n2 4 8 16", "", "row 1, column 3"),
        ("2 4 8 16\n2 4 8 sixteen", "", "row 2, column 4"),
        ("2 4 8 16\n2 4 big big", "", "row 2, column 3"),
        ("inf,4,8,\n2,4,,2", "", "row 1, column 1"),
        ("#DIV/0!,4\n2,4", "", "error value"),
        ("2 2 .\n# . .\n. . .", "", "a row with a wall"),
        ("2 2 .\n# . .\n. . .", "3x3", "a row with a wall"),
        ("#,2,\n4,,2\n8,2,2", "", "a row with a wall"),
        ("2\t\t4\n#\t8\t\n\t2\t2", "", "a row with a wall"),
        ("2 2 .\n. . 4\n## | . | #", "", "a row with a wall"),
        ("2 2 .\n#4 . .\n. . .", "", "a row with a wall"),
        ("# . . / 2 2 . / . . .", "", "a row with a wall"),
        ("2 2 . / # . . / . . .", "", "row 2, column 1: `#`"),
        ("2 2 . / * . . / . . .", "", "row 2, column 1: `*`"),
        ("wall wall .\n2 2 .\n. . 4", "", "row 1, column 1: `wall`"),
        ("2 4 8 Score: 16\n2 4 8\n2 4 8", "", "row 1, column 4: `Score:`"),
        ("0x120000ffff", "3x4", "may be a wall or a tile"),
        ("2 4 8\n2 4 8\no o o", "", "row 3, column 1"),
        ("? ? ?\n2 4 8\n2 4 8", "", "row 1, column 1"),
        ("2 4 8\n2 4 8\n* * *", "", "row 3, column 1"),
        ("Score Best Moves\n16 256 8\n2 4 8\n. 2 .", "", "`Score`"),
        ("x x x\n2 4 8\n2 4 8", "", "row 1, column 1"),
        ("Board: 2 4 8\n2 4 8\n2 4 8", "", "row 1, column 1: `Board:`"),
        ("2 4\n8 16\nand later\n4 4\n8 16", "", "row 3, column 1"),
        ("2,0;4,0\n8,0;2,0", "", "decimal commas"),
        ("2.000 4 / 8 2", "", "row 1, column 1"),
        ("| | | | |\n|---|\n|2|4|8|2|\n|2|4|8|2|", "", "may be a header"),
        ("{\"grid\": [", "", "not valid JSON"),
        (&"2 ".repeat(1 << 20), "", "up to 1 MiB"),
    ] {
        let error = read(typed, board).unwrap_err();
        assert!(error.contains(expected), "{typed:.60}: {error}");
    }
}

#[test]
fn no_text_panics() {
    let pieces = [
        "2", "0", "1", " ", "\t", "\n", "|", "│", "-", "[", "]", "{", "\"", ",", ";", "/", "ab", "\x1b", "#",
        ">", "<", "0x", "f",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let read_as_boards = (0..50_000).filter(|_| {
        let typed: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        read(&typed, ["", "2x2"][random.usize(..2)]).is_ok()
    });
    assert!(read_as_boards.count() > 100);
}
