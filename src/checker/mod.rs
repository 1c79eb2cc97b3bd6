//! Checks a certificate, as `docs/formats.md` specifies it.
//!
//! This folder imports nothing else from the crate, so a fault in an engine cannot vouch for itself.
//! The checker makes every board by its own rules and reads only choices, which can lose but cannot
//! hide a board. It holds the boards of the layers within one spawn of the one in hand.

#![forbid(unsafe_code)]

mod file;
mod game;

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use file::Choices;
pub use file::{Claim, Header};
use game::{Board, Game, Player};

/// A waiting board, in a list that may have just doubled its room.
const BOARD_BYTES: u64 = 48;

#[derive(Debug)]
pub enum Fault {
    Invalid(String),
    /// Nothing is known: the boards do not fit in the memory allowed.
    TooLarge,
    Unreadable(std::io::Error),
}

pub struct Verified {
    pub header: Header,
    /// The states in which the player moved. For one game, that is its length.
    pub states: u64,
}

pub fn check(input: impl Read + Seek, memory: u64) -> Result<Verified, Fault> {
    let (header, choices) = file::open(input)?;
    let game = Game::new(&header.rules).map_err(|why| Fault::Invalid(format!("its rules are bad: {why}")))?;
    let mut walk = Walk {
        must_win: header.claim != Claim::NotAlways,
        chooses_spawn: header.claim != Claim::Always,
        chooses_move: match game.player {
            Player::Best => header.claim != Claim::NotAlways,
            Player::Any => header.claim != Claim::Always,
            Player::Keys(_) => false,
        },
        game,
        choices,
        waiting: BTreeMap::new(),
        room: memory / BOARD_BYTES,
        states: 0,
    };
    walk.open()?;
    while let Some(((sum, side, phase), numbers)) = walk.take_first() {
        for &number in &numbers {
            let board = walk.game.board(number);
            match side {
                Side::Player => walk.play(&board, sum, phase)?,
                Side::Adversary => walk.spawn(&board, sum, |walk, state, sum| {
                    walk.wait((sum, Side::Player, phase), walk.game.least_number(&state))
                })?,
            }
        }
        walk.room += numbers.len() as u64;
    }
    walk.choices.finish()?;
    Ok(Verified { header, states: walk.states })
}

/// Whose turn it is. A layer's states come before its afterstates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Player,
    Adversary,
}

/// The tile sum, the side to act, and the place in a list of keys.
type Stage = (u64, Side, usize);

struct Walk<R> {
    game: Game,
    choices: Choices<R>,
    /// Every game must end in a win, or else in a loss.
    must_win: bool,
    /// Where the certificate does not choose, every option is followed.
    chooses_move: bool,
    chooses_spawn: bool,
    waiting: BTreeMap<Stage, Vec<u128>>,
    /// How many more boards may wait.
    room: u64,
    states: u64,
}

impl<R: Read> Walk<R> {
    fn open(&mut self) -> Result<(), Fault> {
        let (first, spawns) =
            self.game.from.map_or((Board::default(), self.game.start_tiles), |from| (from, 0));
        self.wait((game::sum(&first), Side::Player, 0), self.game.number(&first))?;
        for _ in 0..spawns {
            self.replace_waiting(|walk, board, sum| {
                walk.spawn(board, sum, |walk, next, sum| {
                    walk.wait((sum, Side::Player, 0), walk.game.number(&next))
                })
            })?;
        }
        self.replace_waiting(|walk, board, sum| {
            walk.wait((sum, Side::Player, 0), walk.game.least_number(board))
        })
    }

    fn replace_waiting(
        &mut self,
        replace: impl Fn(&mut Self, &Board, u64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let stages: Vec<_> = std::iter::from_fn(|| self.take_first()).collect();
        for ((sum, ..), numbers) in stages {
            numbers.iter().try_for_each(|&number| replace(self, &self.game.board(number), sum))?;
            self.room += numbers.len() as u64;
        }
        Ok(())
    }

    fn play(&mut self, state: &Board, sum: u64, phase: usize) -> Result<(), Fault> {
        if self.ends_in_a_win(state)? {
            return Ok(());
        }
        let options = self.game.moves(state, phase);
        if options.iter().all(Option::is_none) {
            return match self.must_win {
                true => Err(self.invalid("the claim fails, as the game is lost at", state)),
                false => Ok(()),
            };
        }
        self.states += 1;
        let options = match self.chooses_move {
            true => std::slice::from_ref(&options[self.choices.next_move()?]),
            false => &options,
        };
        if options == [None] {
            return Err(self.invalid("it chooses an illegal move at", state));
        }
        for (afterstate, next_phase) in options.iter().flatten() {
            if !self.ends_in_a_win(afterstate)? {
                self.wait((sum, Side::Adversary, *next_phase), self.game.least_number(afterstate))?;
            }
        }
        Ok(())
    }

    fn spawn(
        &mut self,
        board: &Board,
        sum: u64,
        follow: impl Fn(&mut Self, Board, u64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut options = self.game.spawns(board, sum);
        if self.chooses_spawn {
            options = Vec::from_iter(options.get(self.choices.next_spawn()?).copied());
        }
        if options.is_empty() {
            return Err(self.invalid("it needs an illegal spawn at", board));
        }
        options.into_iter().try_for_each(|(cell, exponent)| {
            let mut next = *board;
            next[cell] = exponent;
            follow(self, next, sum + (1 << exponent))
        })
    }

    fn ends_in_a_win(&self, board: &Board) -> Result<bool, Fault> {
        match self.game.is_won(board) {
            true if !self.must_win => Err(self.invalid("the claim fails, as the game is won at", board)),
            is_won => Ok(is_won),
        }
    }

    fn wait(&mut self, stage: Stage, number: u128) -> Result<(), Fault> {
        self.room = self.room.checked_sub(1).ok_or(Fault::TooLarge)?;
        self.waiting.entry(stage).or_default().push(number);
        Ok(())
    }

    fn take_first(&mut self) -> Option<(Stage, Vec<u128>)> {
        let (stage, mut numbers) = self.waiting.pop_first()?;
        self.room += numbers.len() as u64;
        numbers.sort_unstable();
        numbers.dedup();
        numbers.shrink_to_fit();
        self.room -= numbers.len() as u64;
        Some((stage, numbers))
    }

    fn invalid(&self, what: &str, board: &Board) -> Fault {
        Fault::Invalid(format!("{what} `{}`", self.game.show(board)))
    }
}
