//! `play`: a match in the terminal against a finished run.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use expectimax::Goal;
use library::advisor::Source;
use library::play::{Match, Remark, Turn};
use library::{Advisor, Error, Result};
use rules::{Move, Player, Tile};

use crate::cli::output;
use crate::cli::screen::{self, Screen};
use crate::cli::words::moves;

#[derive(clap::Args)]
pub struct Play {
    /// The run folder
    run_dir: PathBuf,
    /// Which proof of a --largest run [default: the tile that the adversary prevents]
    #[arg(long, value_name = "TILE", allow_negative_numbers = true)]
    target: Option<Tile>,
    /// For the tiles of an odds run [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Play {
    pub fn run(&self) -> Result<ExitCode> {
        let advisor = Advisor::open(&self.run_dir, self.target, false)?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(Error::Usage(
                "play needs a terminal. In a script, `best` gives the value of each move".into(),
            ));
        }
        let mut table =
            Table { game: Match::new(advisor, seed)?, seed, cursor: 0, choice: 0, remark: String::new() };
        let broken = |cause| Error::Failed(format!("cannot use the terminal: {cause}"));
        let screen = Screen::take().map_err(broken)?;
        loop {
            screen.draw(&table.lines()).map_err(broken)?;
            match event::read().map_err(broken)? {
                Event::Key(key) if is_quit(key) => break,
                Event::Key(key) if key.kind != KeyEventKind::Release => table.press(key.code)?,
                _ => {}
            }
        }
        drop(screen);
        let now = &table.game.now;
        output::print(&format!("Moves: {}; score: {}; board: {}\n", now.moves, now.score, now.board))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn is_quit(key: KeyEvent) -> bool {
    matches!(key.code, KeyCode::Char('q' | 'Q') | KeyCode::Esc)
        || key.modifiers.contains(KeyModifiers::CONTROL) && matches!(key.code, KeyCode::Char('c' | 'd'))
}

struct Table {
    game: Match,
    seed: u64,
    cursor: usize,
    /// Which of the values that can appear is in hand.
    choice: usize,
    remark: String,
}

impl Table {
    fn press(&mut self, key: KeyCode) -> Result<()> {
        let towards = match key {
            KeyCode::Left => Some(Move::Left),
            KeyCode::Right => Some(Move::Right),
            KeyCode::Up => Some(Move::Up),
            KeyCode::Down => Some(Move::Down),
            _ => None,
        };
        let remark = match (key, towards, self.game.now.turn) {
            (KeyCode::Char('u' | 'U') | KeyCode::Backspace, ..) => {
                self.game.undo();
                None
            }
            (_, Some(towards), Turn::Move) => Some(self.game.press(towards)?),
            (_, Some(towards), Turn::Spawn) => {
                self.step(towards);
                return Ok(());
            }
            (KeyCode::Tab, _, Turn::Spawn) => {
                self.choice += 1;
                return Ok(());
            }
            (KeyCode::Enter | KeyCode::Char(' '), _, Turn::Spawn) => {
                self.game.place(self.cursor, self.tile())?
            }
            (KeyCode::Char(digit), _, Turn::Spawn) if digit.is_ascii_digit() => {
                match digit.to_string().parse() {
                    Ok(tile) => self.game.place(self.cursor, tile)?,
                    Err(_) => Some(Remark::Illegal),
                }
            }
            _ => return Ok(()),
        };
        self.remark = remark.map_or(String::new(), |remark| self.describe(&remark));
        Ok(())
    }

    fn step(&mut self, towards: Move) {
        let shape = self.game.now.board.shape();
        let (row, column) = (self.cursor / shape.columns(), self.cursor % shape.columns());
        let (row, column) = match towards {
            Move::Left => (row, column.saturating_sub(1)),
            Move::Right => (row, (column + 1).min(shape.columns() - 1)),
            Move::Up => (row.saturating_sub(1), column),
            Move::Down => ((row + 1).min(shape.rows() - 1), column),
        };
        self.cursor = row * shape.columns() + column;
    }

    fn tile(&self) -> Tile {
        self.game.tiles()[self.choice % self.game.tiles().len()]
    }

    fn describe(&self, remark: &Remark) -> String {
        match remark {
            Remark::Illegal if self.game.places_tiles() => match self.game.now.board.get(self.cursor) {
                Some(_) => "That cell is taken.".into(),
                None => "That tile cannot appear there.".into(),
            },
            Remark::Illegal => "That move changes nothing.".into(),
            Remark::OffTheProof(towards) => {
                format!("This proof is about a player who presses {towards} here.")
            }
            Remark::Answered(towards) => format!("The player moved {towards}."),
            Remark::Moved(towards, advice) => moves::cost(*towards, advice),
        }
    }

    fn lines(&self) -> Vec<String> {
        let (now, target) = (&self.game.now, self.game.advisor.rules.target);
        let title = match &self.game.advisor.source {
            Source::Proof(proof, _) if proof.is_always => {
                format!("You place the tiles. The player is proved to reach {target}.")
            }
            Source::Proof(..) => format!("You move. The adversary is proved to prevent {target}."),
            Source::Odds(Goal::Score, _) => {
                format!("Play for score. The tiles are random (--seed {}).", self.seed)
            }
            Source::Odds(..) => format!("Reach {target}. The tiles are random (--seed {}).", self.seed),
        };
        let (marked, help) = match now.turn {
            Turn::Spawn => (
                Some((self.cursor, ['[', ']'])),
                format!("Arrows: pick a cell   Enter: place a {}   Tab: other value   ", self.tile()),
            ),
            Turn::Move => (now.spawned.map(|cell| (cell, ['(', ')'])), "Arrows: move   ".into()),
            Turn::Won => (None, format!("Game over: {target} is reached.   ")),
            Turn::Lost => {
                (now.spawned.map(|cell| (cell, ['(', ')'])), "Game over: the game is lost.   ".into())
            }
        };
        let player = match &self.game.advisor.rules.player {
            Player::Best => String::new(),
            Player::Any => "   Player: any".into(),
            keys => format!("   Keys: only {keys}, in turn"),
        };
        let head = [title, format!("Moves: {}   Score: {}{player}", now.moves, now.score), String::new()];
        let foot = [String::new(), self.remark.clone(), format!("{help}u: undo   q: quit")];
        head.into_iter().chain(screen::board(&now.board, marked)).chain(foot).collect()
    }
}
