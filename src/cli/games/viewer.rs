//! Steps through a game at the terminal. Step n shows the board after n moves.

use crossterm::event::KeyCode;
use library::games::Replay;
use library::{Grid, Result};

use super::keyboard::{self, View};
use super::words;
use crate::cli::screen;

/// The moves that the up and down keys pass over.
const LEAP: usize = 25;

struct Viewer<'a> {
    replay: &'a Replay,
    boards: Vec<Grid>,
    scores: Vec<u64>,
    step: usize,
}

pub fn step_through(replay: &Replay, step: usize) -> Result<()> {
    keyboard::attend(&mut Viewer { replay, boards: replay.boards().collect(), scores: replay.scores(), step })
}

impl View for Viewer<'_> {
    fn lines(&self) -> Vec<String> {
        let (step, replay) = (self.step, self.replay);
        let spawned = step.checked_sub(1).and_then(|turn| replay.spawned(turn));
        let board = screen::board(&self.boards[step], spawned.map(|cell| (cell, ['(', ')'])));
        let head = [words::step(replay, step), format!("Score: {}", self.scores[step]), String::new()];
        let help = format!("Left, right: step   Up, down: {LEAP} moves   Home, End   q: quit");
        let kind = if replay.is_illustration { words::ILLUSTRATION } else { "" };
        [&head[..], &board, &[kind.into(), help]].concat()
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        let step = match key {
            KeyCode::Right | KeyCode::Enter | KeyCode::Char(' ') => self.step + 1,
            KeyCode::Left | KeyCode::Backspace => self.step.saturating_sub(1),
            KeyCode::Down | KeyCode::PageDown => self.step + LEAP,
            KeyCode::Up | KeyCode::PageUp => self.step.saturating_sub(LEAP),
            KeyCode::Home => 0,
            KeyCode::End => usize::MAX,
            _ => self.step,
        };
        self.step = step.min(self.replay.turns.len());
        Ok(())
    }
}
