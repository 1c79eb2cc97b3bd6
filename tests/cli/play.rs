//! `play` and `show`, in a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Child;

use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{Termios, tcgetattr};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::harness::{Workspace, project_file};

const ARROWS: [&str; 4] = ["\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"];
/// Every frame ends by clearing what is below it.
const FRAME_END: &[u8] = b"\x1b[J";

struct Terminal {
    child: Child,
    master: File,
    slave: OwnedFd,
    before: Termios,
    parser: vt100::Parser,
}

impl Terminal {
    fn start(workspace: &Workspace, line: &str) -> Self {
        let pty = openpty(&Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let (before, end) = (tcgetattr(&pty.slave).unwrap(), || pty.slave.try_clone().unwrap());
        let mut command = workspace.command(line);
        let child = command
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .env_remove("NO_COLOR")
            .process_group(0)
            .spawn()
            .unwrap();
        let mut terminal = Self {
            child,
            master: pty.master.into(),
            slave: pty.slave,
            before,
            parser: vt100::Parser::default(),
        };
        terminal.read_until(FRAME_END);
        assert!(
            terminal.parser.screen().alternate_screen()
                && tcgetattr(&terminal.slave).unwrap() != terminal.before
        );
        terminal
    }

    fn read_until(&mut self, end: &[u8]) {
        let mut bytes = Vec::new();
        while !bytes.windows(end.len()).any(|window| window == end) {
            // The limit only turns a hang into a failure.
            let ready = poll(&mut [PollFd::new(self.master.as_fd(), PollFlags::POLLIN)], 60_000u16).unwrap();
            assert!(ready > 0, "{}", String::from_utf8_lossy(&bytes));
            let mut buffer = [0; 4096];
            let count = self.master.read(&mut buffer).unwrap();
            bytes.extend(&buffer[..count]);
        }
        self.parser.process(&bytes);
    }

    fn text(&self) -> String {
        self.parser.screen().contents()
    }

    /// Without the line that comments on the last key.
    fn position(&self) -> String {
        let lines = Vec::from_iter(self.text().lines().map(String::from));
        lines[..lines.len() - 2].join("\n")
    }

    fn press(&mut self, key: &str) -> String {
        self.master.write_all(key.as_bytes()).unwrap();
        self.read_until(FRAME_END);
        self.text()
    }

    fn assert_is_restored(mut self, code: i32) {
        self.read_until(b"\x1b[?1049l");
        assert_eq!(self.child.wait().unwrap().code(), Some(code));
        assert!(!self.parser.screen().alternate_screen() && !self.parser.screen().hide_cursor());
        assert_eq!(tcgetattr(&self.slave).unwrap(), self.before);
    }

    fn quit(mut self, key: &str) {
        self.master.write_all(key.as_bytes()).unwrap();
        self.assert_is_restored(0);
    }

    /// Presses seeded keys until the game is over.
    fn play_out(&mut self, keys: &[&str], seed: u64) -> String {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut screens = (0..20_000).map(|_| self.press(keys[random.usize(..keys.len())]));
        screens.find(|screen| screen.contains("Game over")).expect("the game ends")
    }
}

#[test]
fn the_proved_side_wins_whatever_the_person_does() {
    let workspace = Workspace::new();
    let placing = [&ARROWS[..], &["\r", "\t", "2", "4", " "]].concat();
    for (number, rules) in [
        "--board 3x3",
        "--board 2x3 --player any",
        "--board 1x6 --spawn-sequence 2,4 --player left,right",
        "--board 2x3 --method sweep --certificate --loss board-full",
    ]
    .into_iter()
    .enumerate()
    {
        let guaranteed =
            workspace.verdict(&format!("{rules} --largest --out {number}"))["guaranteed_tile"].take();
        let mut terminal = Terminal::start(&workspace, &format!("play {number}"));
        assert!(terminal.play_out(&ARROWS, 1).contains("the game is lost"), "{rules}");
        terminal.quit("q");
        let mut terminal = Terminal::start(&workspace, &format!("play {number} --target {guaranteed}"));
        assert!(terminal.play_out(&placing, 2).contains(&format!("{guaranteed} is reached")), "{rules}");
        terminal.quit("\x03");
    }
}

#[test]
fn the_board_is_coloured_and_undo_goes_back() {
    let workspace = Workspace::new();
    workspace.verdict("--from '2 . . / . 8 . / . . .' --target 64 --out run");
    let mut terminal = Terminal::start(&workspace, "play run");
    let (start, screen) = (terminal.position(), terminal.parser.screen());
    let colour = |face: &str| {
        let cells = (3..12).flat_map(|row| (0..30).filter_map(move |column| screen.cell(row, column)));
        cells.filter(|cell| cell.contents() == face).map(vt100::Cell::bgcolor).next().unwrap()
    };
    assert!(colour("2") != colour("8") && colour("2") != colour(".") && colour("8") != vt100::Color::Default);
    assert!(terminal.press(ARROWS[1]).contains("Moves: 1") && terminal.position() != start);
    for _ in 0..2 {
        terminal.press("u");
        assert_eq!(terminal.position(), start);
    }
    terminal.quit("q");
}

#[test]
fn an_odds_run_deals_by_its_seed_and_shows_what_moves_cost() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x3 --target 64 --out run", 0);
    let game = |seed: u64| {
        let mut terminal = Terminal::start(&workspace, &format!("play run --seed {seed}"));
        let screens = Vec::from_iter(
            ARROWS
                .iter()
                .cycle()
                .take(24)
                .map(|key| terminal.press(key).replace(&format!("seed {seed}"), "")),
        );
        terminal.quit("q");
        screens.concat()
    };
    let first = game(1);
    assert!(first == game(1) && first != game(2));
    assert!(first.contains(", the best move.") && first.contains(" was better ("), "{first}");
}

#[test]
fn a_certificate_alone_can_be_played() {
    let (workspace, recorded) = (Workspace::new(), project_file("results/recorded/2x4-largest"));
    let mut terminal = Terminal::start(&workspace, &format!("play '{}'", recorded.display()));
    assert!(
        terminal.text().contains("prevent 64") && terminal.play_out(&ARROWS, 1).contains("the game is lost")
    );
    terminal.quit("q");
    let mut terminal = Terminal::start(&workspace, &format!("play '{}/always-32.cert'", recorded.display()));
    assert!(terminal.play_out(&[&ARROWS[..], &["2", "4"]].concat(), 1).contains("32 is reached"));
    terminal.quit("q");
    for (number, ending) in [(1, "lost"), (2, "won")] {
        assert_eq!(workspace.json(&format!("show results/games/game-{number}.json"), 0)["ending"], ending);
    }
}

#[test]
fn the_trainer_hints_grades_and_saves_and_shows_no_chance_once_the_game_is_over() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x3 --target 32 --out run", 0);
    let after = |screen: &str, label: &str| {
        screen.split_once(label).unwrap().1.split_whitespace().next().unwrap().to_string()
    };
    let mut terminal = Terminal::start(&workspace, "play run --seed 3 --out game.json");
    let shown = terminal.press("v");
    for _ in 0..5 {
        let hint = after(&terminal.press("h"), "Hint: move ");
        let best = ["left.", "right.", "up.", "down."].iter().position(|word| *word == hint).unwrap();
        assert!(terminal.press(ARROWS[best]).contains("Accuracy: 100%"));
    }
    // The game is on the disk before the person quits.
    let first = workspace.json("review run game.json", 0)["moves"][0].take();
    let number = |text: String| text.trim_end_matches('%').parse::<f64>().ok();
    let is_near = |a: Option<f64>, b: Option<f64>| {
        a.is_some() == b.is_some() && a.zip(b).is_none_or(|(a, b)| (a - b).abs() < 1e-4)
    };
    assert!(is_near(number(after(&shown, "Chance to win: ")), first["best_value"].as_f64()));
    for (at, label) in ["left ", "right ", "up ", "down "].into_iter().enumerate() {
        assert!(is_near(number(after(&shown, label)), first["values"][at].as_f64()), "{shown}");
    }
    terminal.press("u");
    assert_eq!(workspace.json("show game.json", 0)["moves"].as_array().unwrap().len(), 4);

    let end = terminal.play_out(&ARROWS, 5);
    assert!(!end.contains("Chance to win"), "only the accuracy is left: {end}");
    terminal.quit("q");
    let accuracy = workspace.json("review run game.json", 0)["accuracy"].as_f64();
    let shown_accuracy = number(after(&end, "Accuracy: ")).map(|percent| percent / 100.0);
    assert!(accuracy < Some(1.0) && is_near(shown_accuracy, accuracy), "{end}");

    workspace.write("notes.txt", "mine");
    for line in ["--out notes.txt", "--out game.json", "--out game.json --agent true"] {
        workspace.assert_fails(&format!("play run {line}"), 2, "left as it is");
    }
}

#[test]
fn a_chance_near_one_is_still_the_chance_to_win() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x2 --target 16 --out run", 0);
    let mut terminal = Terminal::start(&workspace, "play run --seed 1");
    assert!(terminal.text().contains("Chance to win: 0.9"));
    assert!(ARROWS.iter().cycle().take(16).all(|key| !terminal.press(key).contains("losing")));
    terminal.quit("q");
}

#[test]
fn show_steps_through_a_game() {
    let (workspace, run) = (Workspace::new(), project_file("results/recorded/limits-4x4"));
    let mut terminal = Terminal::start(&workspace, &format!("show '{}' --from-move 2", run.display()));
    for (key, caption) in [
        (ARROWS[1], "Move 3 of 519"),
        (ARROWS[3], "Move 28 of 519"),
        ("\x1b[F", "After 519 moves. 2048 is reached."),
        (ARROWS[1], "After 519 moves."),
        (ARROWS[0], "Move 519 of 519"),
    ] {
        assert!(terminal.press(key).contains(caption), "{}", terminal.text());
    }
    terminal.quit("q");
}

#[test]
fn a_signal_or_a_failure_restores_the_terminal() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 32 --out run");
    for signal in [Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP] {
        let terminal = Terminal::start(&workspace, "play run");
        kill(Pid::from_raw(terminal.child.id() as i32), signal).unwrap();
        terminal.assert_is_restored(3);
    }
    let mut terminal = Terminal::start(&workspace, "play run");
    workspace.write("run/not-always-32.table", "");
    terminal.master.write_all(ARROWS.concat().as_bytes()).unwrap();
    terminal.assert_is_restored(1);
}

#[test]
fn a_suspended_game_gives_the_terminal_back_and_goes_on_where_it_was() {
    let workspace = Workspace::new();
    workspace.verdict("--board 2x3 --target 32 --out run");
    let mut terminal = Terminal::start(&workspace, "play run");
    let process = Pid::from_raw(terminal.child.id() as i32);
    let shown = terminal.text();
    for by_key in [true, false] {
        if by_key {
            terminal.master.write_all(b"\x1a").unwrap();
        } else {
            kill(process, Signal::SIGTSTP).unwrap();
        }
        terminal.read_until(b"\x1b[?1049l");
        assert!(matches!(waitpid(process, Some(WaitPidFlag::WUNTRACED)), Ok(WaitStatus::Stopped(..))));
        assert_eq!(tcgetattr(&terminal.slave).unwrap(), terminal.before);

        kill(process, Signal::SIGCONT).unwrap();
        terminal.read_until(FRAME_END);
        assert_eq!(terminal.text(), shown);
        assert_ne!(tcgetattr(&terminal.slave).unwrap(), terminal.before);
    }
    terminal.quit("q");
}

#[test]
fn the_trainer_calls_no_move_worse_for_a_lower_bound() {
    let workspace = Workspace::new();
    workspace.json("odds --board 2x3 --target 32 --grow 3 --out run", 0);
    let mut terminal = Terminal::start(&workspace, "play run --seed 1");
    let screens = String::from_iter(ARROWS.iter().cycle().take(12).map(|key| terminal.press(key)));
    terminal.quit("q");
    assert!(screens.contains("bounds do not show") && !screens.contains("was better"), "{screens}");
}

#[test]
fn the_viewer_marks_an_illustration_which_reaches_the_certain_tile_of_its_rules() {
    let run = project_file("results/recorded/4x4-border-to-2048");
    let workspace = Workspace::new();
    let mut terminal = Terminal::start(&workspace, &format!("show '{}'", run.display()));
    assert!(terminal.text().contains("an illustration"));
    let end = terminal.press("\x1b[F");
    assert!(end.split_whitespace().any(|word| word == "128"), "{end}");
    terminal.quit("q");
}
