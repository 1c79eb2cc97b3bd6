//! The loop of a full-screen view: draw it, wait for a key, and again.

use std::io::{self, IsTerminal};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use library::{Error, Result};

use crate::cli::screen::Screen;

pub trait View {
    fn lines(&self) -> Vec<String>;

    fn press(&mut self, key: KeyCode) -> Result<()>;
}

/// Whether a person can see the output and answer it.
pub fn is_there() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Returns when the person quits, with the terminal as it was.
pub fn attend(view: &mut impl View) -> Result<()> {
    let broken = |cause| Error::Failed(format!("cannot use the terminal: {cause}"));
    let screen = Screen::take().map_err(broken)?;
    loop {
        screen.draw(&view.lines()).map_err(broken)?;
        match event::read().map_err(broken)? {
            Event::Key(key) if is_quit(key) => return Ok(()),
            #[cfg(unix)]
            Event::Key(KeyEvent { code: KeyCode::Char('z'), modifiers: KeyModifiers::CONTROL, .. }) => {
                screen.suspend().map_err(broken)?
            }
            Event::Key(key) if key.kind != KeyEventKind::Release => view.press(key.code)?,
            _ => {}
        }
    }
}

fn is_quit(key: KeyEvent) -> bool {
    matches!(key.code, KeyCode::Char('q' | 'Q') | KeyCode::Esc)
        || key.modifiers.contains(KeyModifiers::CONTROL) && matches!(key.code, KeyCode::Char('c' | 'd'))
}
