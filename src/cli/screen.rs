//! The whole terminal, taken over for a game and given back however the process ends.

use std::io::{self, Write};

use crossterm::style::{Color, Stylize};
use crossterm::{cursor, execute, queue, style, terminal};

use rules::{Grid, Tile};

/// By exponent, from the empty cell up; larger tiles share the last.
const COLOURS: [u8; 13] = [250, 255, 230, 215, 209, 203, 196, 228, 227, 226, 220, 214, 141];

pub struct Screen(());

impl Screen {
    pub fn take() -> io::Result<Self> {
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
            let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
            std::thread::spawn(move || {
                if signals.forever().next().is_some() {
                    let _nothing_more_is_drawn = io::stdout().lock();
                    restore();
                    std::process::exit(super::output::NO_ANSWER.into());
                }
            });
        }
        terminal::enable_raw_mode()?;
        let screen = Self(());
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)?;
        Ok(screen)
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
        out.write_all(&frame).and_then(|()| out.flush())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    let _ = execute!(io::stdout(), style::ResetColor, cursor::Show, terminal::LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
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
