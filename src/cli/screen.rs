//! The whole terminal, taken over for a game, and given back however the process ends or is suspended.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossterm::style::{Color, Stylize};
use crossterm::{cursor, execute, queue, style, terminal};

use library::runs::lock;
use library::{Grid, Tile};

/// By exponent, from the empty cell up; larger tiles share the last.
const COLOURS: [u8; 13] = [250, 255, 230, 215, 209, 203, 196, 228, 227, 226, 220, 214, 141];

/// Whether the terminal is in the game's mode. It changes only while standard output is locked.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// What is drawn again when a suspended game goes on.
static LAST_FRAME: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub struct Screen(());

impl Screen {
    pub fn take() -> io::Result<Self> {
        #[cfg(unix)]
        watch_signals()?;
        // A panic's message is printed before anything is dropped, and would vanish with the game's screen.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let screen = Self(());
        enter()?;
        Ok(screen)
    }

    /// Does what Ctrl-Z does outside a game, where the terminal itself sends this signal.
    #[cfg(unix)]
    pub fn suspend(&self) -> io::Result<()> {
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)
    }

    pub fn draw(&self, lines: &[String]) -> io::Result<()> {
        let mut frame = Vec::new();
        queue!(frame, cursor::MoveTo(0, 0))?;
        for line in lines {
            queue!(
                frame,
                style::Print(line),
                terminal::Clear(terminal::ClearType::UntilNewLine),
                style::Print("\r\n")
            )?;
        }
        queue!(frame, terminal::Clear(terminal::ClearType::FromCursorDown))?;
        let mut out = io::stdout().lock();
        out.write_all(&frame)?;
        *lock(&LAST_FRAME) = frame;
        out.flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> io::Result<()> {
    let mut out = io::stdout().lock();
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, SeqCst);
    queue!(out, terminal::EnterAlternateScreen, cursor::Hide)?;
    out.write_all(&lock(&LAST_FRAME))?;
    out.flush()
}

/// Gives the terminal back, and says whether it was taken.
fn restore() -> bool {
    let mut out = io::stdout().lock();
    let was_taken = IS_TAKEN.swap(false, SeqCst);
    if was_taken {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(out, style::ResetColor, cursor::Show, terminal::LeaveAlternateScreen);
    }
    was_taken
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let _nothing_is_drawn_meanwhile = io::stdout().lock();
            let was_taken = restore();
            if signal != SIGTSTP {
                std::process::exit(super::output::NO_ANSWER.into());
            }
            // This stops the process, and returns when it goes on.
            let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
            if was_taken {
                let _ = wait_for_foreground().and_then(|()| enter());
            }
        }
    });
    Ok(())
}

/// After `bg` the terminal is in the shell's own mode, which must not be taken for the one to restore. A read
/// from the terminal, even of no bytes, stops a background job until `fg`.
#[cfg(unix)]
fn wait_for_foreground() -> io::Result<()> {
    use std::io::Read;
    use std::os::fd::AsFd;
    let mut unbuffered = std::fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    unbuffered.read(&mut []).map(drop)
}

/// The coloured board, as large as the terminal allows. The marked cell stands between two signs.
pub fn board(grid: &Grid, marked: Option<(usize, [char; 2])>) -> Vec<String> {
    let (shape, (columns, rows)) =
        (grid.shape(), terminal::size().ok().filter(|&(width, _)| width > 0).unwrap_or((80, 24)));
    let digits = |cell: usize| grid.get(cell).map_or(1, |tile| tile.to_string().len());
    let widest = (0..shape.cells()).map(digits).fold(4, usize::max);
    let is_roomy = shape.columns() * (widest + 3) < columns.into();
    let is_tall = 3 * shape.rows() + 9 <= rows.into();
    let cell_text = |cell: usize, has_face: bool| {
        let column = (cell % shape.columns()..shape.cells()).step_by(shape.columns());
        let width = if is_roomy { widest } else { column.map(digits).fold(1, usize::max) };
        let face = grid.get(cell).map_or(".".into(), |tile| tile.to_string());
        let [before, after] = marked.filter(|&(at, _)| at == cell).map_or([' '; 2], |(_, signs)| signs);
        let text = if has_face { format!("{before}{face:^width$}{after}") } else { " ".repeat(width + 2) };
        let colour = COLOURS[usize::from(grid.get(cell).map_or(0, Tile::exponent)).min(COLOURS.len() - 1)];
        format!(
            "{}{}",
            text.with(Color::AnsiValue(16)).on(Color::AnsiValue(colour)),
            if is_roomy { " " } else { "" }
        )
    };
    let faces: &[bool] = if is_tall { &[false, true, false] } else { &[true] };
    let line = |row: usize, has_face| {
        (0..shape.columns()).map(|at| cell_text(row * shape.columns() + at, has_face)).collect()
    };
    (0..shape.rows()).flat_map(|row| faces.iter().map(move |&has_face| line(row, has_face))).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;
    use std::process::Command;

    use nix::sys::termios::tcgetattr;

    use super::*;

    /// Set for the copy of the test that runs in a terminal, and panics there.
    const IN_TERMINAL: &str = "SOLVE2048_TEST_IN_TERMINAL";

    #[test]
    fn a_panic_gives_the_terminal_back_before_its_message() {
        if std::env::var_os(IN_TERMINAL).is_some() {
            let _screen = Screen::take().unwrap();
            panic!("the game broke");
        }
        let pty = nix::pty::openpty(None, None).unwrap();
        let before = tcgetattr(&pty.slave).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let status = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_gives_the_terminal_back", "--nocapture"])
            .envs([(IN_TERMINAL, "1"), ("RUST_BACKTRACE", "0")])
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .status();
        assert!(!status.unwrap().success());
        assert_eq!(tcgetattr(&pty.slave).unwrap(), before);

        drop(pty.slave);
        let mut printed = Vec::new();
        // Once its other end is closed, a terminal's output ends with an error.
        let _ = std::fs::File::from(pty.master).read_to_end(&mut printed);
        let mut terminal = vt100::Parser::default();
        terminal.process(&printed);
        assert!(
            !terminal.screen().alternate_screen() && terminal.screen().contents().contains("the game broke")
        );
    }
}
