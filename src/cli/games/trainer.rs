//! A person's match at the terminal. With random tiles it is a trainer, which grades each move.
//!
//! The game is saved after every change, so that it outlives a closed terminal.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossterm::event::KeyCode;
use library::games::values::{Grade, Values, game_accuracy};
use library::games::{GameFile, Match, PlayedBy, Refusal, Stage};
use library::text::join;
use library::{Advisor, Measure, Move, Player, Result, Tile};

use super::keyboard::{self, View};
use super::words;
use crate::cli::output::{self, quoted};
use crate::cli::screen;

struct Trainer {
    advisor: Arc<Advisor>,
    game: Match,
    seed: u64,
    /// Of each board of the game so far, the present one last. Empty against a proof.
    values: Vec<Values>,
    shows_values: bool,
    cursor: usize,
    /// Which of the tiles that can appear is in hand.
    choice: usize,
    remark: String,
    /// Unless the user names it, it is chosen at the first move, so that two open games do not choose the same.
    file: Option<GameFile>,
    /// How the last try to save went. `None` before the first move.
    saved: Option<Result<PathBuf>>,
}

/// `run` is how the user named the advisor's run, if it has one.
pub fn play(advisor: Arc<Advisor>, seed: u64, file: Option<GameFile>, run: Option<&Path>) -> Result<()> {
    let game = Match::against(&advisor, seed)?;
    let (values, shows_values, cursor, choice, remark, saved) = Default::default();
    let mut trainer =
        Trainer { advisor, game, seed, values, shows_values, cursor, choice, remark, file, saved };
    trainer.catch_up()?;
    keyboard::attend(&mut trainer)?;

    let now = &trainer.game.now;
    output::print(&format!("Moves: {}; score: {}; board: {}\n", now.moves, now.score, now.board))?;
    let accuracy = trainer.accuracy().map(|accuracy| format!("{accuracy}. "));
    let command = match run {
        _ if accuracy.is_none() => "show".into(),
        Some(run) => format!("review {}", quoted(run)),
        None => "review".into(),
    };
    let accuracy = accuracy.unwrap_or_default();
    match trainer.saved {
        Some(Ok(path)) => {
            output::print(&format!(
                "{accuracy}The game is saved:\n  solve2048 {command} {}\n",
                quoted(&path)
            ))?;
        }
        Some(Err(error)) => output::remark(&format!("{accuracy}The game is not saved: {error}")),
        None => {}
    }
    Ok(())
}

impl View for Trainer {
    fn press(&mut self, key: KeyCode) -> Result<()> {
        let key =
            if let KeyCode::Char(letter) = key { KeyCode::Char(letter.to_ascii_lowercase()) } else { key };
        let towards = match key {
            KeyCode::Left => Some(Move::Left),
            KeyCode::Right => Some(Move::Right),
            KeyCode::Up => Some(Move::Up),
            KeyCode::Down => Some(Move::Down),
            _ => None,
        };
        match (key, towards, self.game.now.stage) {
            (KeyCode::Char('u') | KeyCode::Backspace, ..) => {
                self.game.undo();
                self.catch_up()?;
                self.remark.clear();
            }
            (_, Some(towards), Stage::Move) => self.remark = self.make_move(towards)?,
            (KeyCode::Char('h' | '?'), _, Stage::Move) => self.remark = self.hint(),
            (KeyCode::Char('v'), ..) => self.shows_values ^= true,
            (_, Some(towards), Stage::Spawn) => self.move_cursor(towards),
            (KeyCode::Tab, _, Stage::Spawn) => self.choice += 1,
            (KeyCode::Enter | KeyCode::Char(' '), _, Stage::Spawn) => {
                self.remark = self.place(Some(self.tile()))?
            }
            (KeyCode::Char(digit @ '0'..='9'), _, Stage::Spawn) => {
                self.remark = self.place(digit.to_string().parse().ok())?;
            }
            _ => {}
        }
        Ok(())
    }

    fn lines(&self) -> Vec<String> {
        let (now, rules) = (&self.game.now, self.game.rules());
        let player = match &rules.player {
            Player::Best => String::new(),
            player @ (Player::Any | Player::Random) => format!("   Player: {player}"),
            keys => format!("   Keys: only {keys}, in turn"),
        };
        let accuracy = self.accuracy().map(|accuracy| format!("   {accuracy}"));
        let figures =
            format!("Moves: {}   Score: {}{}{player}", now.moves, now.score, accuracy.unwrap_or_default());
        let marked = match now.stage {
            Stage::Spawn => Some((self.cursor, ['[', ']'])),
            _ => now.spawned.map(|cell| (cell, ['(', ')'])),
        };
        let [outlook, by_move] = self.outlook();
        let foot =
            [String::new(), outlook, by_move, self.remark.clone(), self.help() + "   u: undo   q: quit"];
        [&[self.title(), figures, String::new()][..], &screen::board(&now.board, marked), &foot].concat()
    }
}

impl Trainer {
    fn measure(&self) -> Measure {
        self.advisor.measure()
    }

    /// Brings the values and the saved file into step with the game.
    fn catch_up(&mut self) -> Result<()> {
        let now = &self.game.now;
        if self.game.has_random_tiles() {
            self.values.truncate(now.moves);
            self.values.push(Values::of(&self.advisor, &now.board)?);
        }
        if now.moves > 0 || self.saved.is_some() {
            self.saved = Some(self.save());
        }
        Ok(())
    }

    fn save(&mut self) -> Result<PathBuf> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(GameFile::check(&unused_name(), PlayedBy::Person)?),
        };
        file.save(&self.game.replay)?;
        Ok(file.path().into())
    }

    /// As `review` would give it for the game so far. A list of keys leaves no choice to grade.
    fn accuracy(&self) -> Option<String> {
        let played = self.game.replay.turns.iter().map(|turn| turn.towards);
        let accuracy = game_accuracy(self.values.iter().zip(played))?;
        (self.game.rules().player == Player::Best).then(|| words::accuracy(self.measure(), accuracy))
    }

    fn make_move(&mut self, towards: Move) -> Result<String> {
        match self.game.press(towards)? {
            Some(Refusal::Illegal) => return Ok("That move changes nothing.".into()),
            Some(Refusal::NotAllowed) if self.game.rules().player == Player::Best => {
                return Ok("That move leaves the positions that this run keeps to.".into());
            }
            Some(Refusal::NotAllowed) => {
                return Ok(format!(
                    "This run is about a player who presses {} here.",
                    join(self.game.options()?, " or ")
                ));
            }
            None => {}
        }
        let before = self.values.last().copied().filter(|_| self.game.rules().player == Player::Best);
        self.catch_up()?;
        let Some(before) = before else { return Ok(format!("You moved {towards}.")) };
        let is_estimate = self.measure() == Measure::Estimate;
        let was = if is_estimate { "looked" } else { "was" };
        Ok(match (before.grade(towards), before.best) {
            (None, _) => format!("You moved {towards}. The run does not cover that position."),
            (Some(Grade::Unproved), _) => {
                format!("You moved {towards}. The run's bounds do not show which move was best.")
            }
            (_, None) => format!("You moved {towards}. No move was better than another."),
            (Some(Grade::Best), _) if is_estimate => {
                format!("You moved {towards}. No move looked clearly better.")
            }
            (Some(Grade::Best), _) => format!("You moved {towards}, the best move."),
            // The chances from before the spawn would contradict the end of the game below them.
            (_, Some(best)) if self.game.now.stage != Stage::Move => {
                format!("You moved {towards}, but {best} {was} better.")
            }
            (_, Some(best)) => {
                let [own, top] = words::gap(&before, towards, best);
                format!("You moved {towards} ({own}), but {best} {was} better ({top}).")
            }
        })
    }

    fn hint(&self) -> String {
        let Some(values) = self.values.last() else {
            return "The adversary has an answer to every move.".into();
        };
        match (values.best, values.top()) {
            (Some(best), _) if self.measure() == Measure::Estimate => format!("Hint: {best} looks best."),
            (Some(best), _) if values.grade(best) == Some(Grade::Best) => format!("Hint: move {best}."),
            (Some(best), _) => {
                format!("Hint: move {best}. It has the highest bound, but may not be the best.")
            }
            (None, Some(_)) if self.measure() == Measure::AtLeast => {
                "The run knows of no way to win from here.".into()
            }
            (None, Some(_)) => "No move is better than another here.".into(),
            (None, None) => "The run does not cover this position.".into(),
        }
    }

    /// `None` for a key that names no tile.
    fn place(&mut self, tile: Option<Tile>) -> Result<String> {
        let moves = self.game.now.moves;
        if self.game.now.board.get(self.cursor).is_some() {
            return Ok("That cell is taken.".into());
        } else if tile
            .map_or(Ok(Some(Refusal::Illegal)), |tile| self.game.place(self.cursor, tile))?
            .is_some()
        {
            return Ok("That tile cannot appear there.".into());
        }
        self.catch_up()?;
        let answer = self.game.replay.turns.get(moves);
        Ok(answer.map_or(String::new(), |turn| format!("The player moved {}.", turn.towards)))
    }

    fn move_cursor(&mut self, towards: Move) {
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

    fn title(&self) -> String {
        let (target, seed) = (self.game.rules().target, self.seed);
        match self.measure() {
            Measure::Verdict if self.game.guest_places_tiles() => {
                format!("You place the tiles. The player is proved to reach {target}.")
            }
            Measure::Verdict => format!("You move. The adversary is proved to prevent {target}."),
            _ if target == Tile::OUT_OF_REACH => {
                format!("Play for score. The tiles are random (--seed {seed}).")
            }
            _ => format!("Reach {target}. The tiles are random (--seed {seed})."),
        }
    }

    /// What the present board is worth, and each move on it. A game that is over has no chances.
    fn outlook(&self) -> [String; 2] {
        let (measure, is_over) = (self.measure(), self.game.now.stage != Stage::Move);
        let Some(values) = self.values.last().filter(|_| !is_over) else { return Default::default() };
        let top = values.top().map_or("not covered".into(), |top| words::value(measure, top));
        let texts = Move::ALL.iter().zip(words::values(values, Move::ALL));
        let shown = texts.filter(|_| self.shows_values).map(|(towards, text)| format!("{towards} {text}"));
        let by_move = join(shown, "  ");
        [format!("{}: {top}", words::caption(measure)), by_move]
    }

    fn help(&self) -> String {
        match self.game.now.stage {
            Stage::Spawn => {
                format!("Arrows: pick a cell   Enter: place a {}   Tab: other value", self.tile())
            }
            Stage::Move if self.values.is_empty() => "Arrows: move".into(),
            Stage::Move => "Arrows: move   h: hint   v: each move's value".into(),
            Stage::Won => format!("Game over: {} is reached.", self.game.rules().target),
            Stage::Lost if self.game.rules().target == Tile::OUT_OF_REACH => {
                "Game over: there is no move.".into()
            }
            Stage::Lost if self.game.rules().region.is_whole_game() => "Game over: the game is lost.".into(),
            Stage::Lost => "Game over: no move stays within the run.".into(),
        }
    }
}

fn unused_name() -> PathBuf {
    let mut names = (1u64..).map(|number| Path::new("results/games").join(format!("game-{number}.json")));
    names.find(|name| !name.exists()).expect("some number is free")
}
