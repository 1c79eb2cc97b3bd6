//! Checks a certificate, as `docs/formats.md` specifies it.
//!
//! This folder imports nothing else from the crate, so a fault in an engine cannot vouch for itself.
//! The checker makes every board by its own rules and reads only choices, which can lose but cannot
//! hide a board. It holds the boards of the layers within one spawn of the one in hand.

#![forbid(unsafe_code)]

mod file;
mod game;
pub mod solver;

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use file::Choices;
pub use file::{Claim, Header};
use game::{Board, Game, Player};

/// Sixteen bytes for a place in a list that is about to double, and as much again for the list in hand.
const BOARD_BYTES: u64 = 80;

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
        memory,
        states: 0,
    };
    let (first, spawns) =
        walk.game.from.map_or((Board::default(), header.rules.start_tiles), |from| (from, 0));
    walk.wait((game::sum(&first), Side::Opening, spawns), &first)?;
    while let Some(((sum, side, phase), mut numbers)) = walk.waiting.pop_first() {
        numbers.sort_unstable();
        numbers.dedup();
        for board in numbers.into_iter().map(game::board) {
            match side {
                Side::Opening if phase == 0 => walk.wait((sum, Side::Player, 0), &board)?,
                Side::Opening => walk.spawn(&board, (sum, Side::Opening, phase - 1))?,
                Side::Player => walk.play(&board, sum, phase)?,
                Side::Adversary => walk.spawn(&board, (sum, Side::Player, phase))?,
            }
        }
    }
    walk.choices.finish()?;
    Ok(Verified { header, states: walk.states })
}

/// Whose turn it is, in the order in which a layer's boards are taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Opening,
    Player,
    Adversary,
}

/// The tile sum, the side to act, and the place in a list of keys or else the opening spawns to come.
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
    memory: u64,
    states: u64,
}

impl<R: Read> Walk<R> {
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
                self.wait((sum, Side::Adversary, *next_phase), afterstate)?;
            }
        }
        Ok(())
    }

    /// The new boards wait at this stage, with the new tile added to its sum.
    fn spawn(&mut self, board: &Board, (sum, side, phase): Stage) -> Result<(), Fault> {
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
            self.wait((sum + (1 << exponent), side, phase), &next)
        })
    }

    fn ends_in_a_win(&self, board: &Board) -> Result<bool, Fault> {
        match self.game.is_won(board) {
            true if !self.must_win => Err(self.invalid("the claim fails, as the game is won at", board)),
            is_won => Ok(is_won),
        }
    }

    fn wait(&mut self, stage: Stage, board: &Board) -> Result<(), Fault> {
        let list = self.waiting.entry(stage).or_default();
        list.push(self.game.number(board, stage.1 != Side::Opening));
        let is_full = list.len() == list.capacity();
        let room = || self.waiting.values().map(Vec::capacity).sum::<usize>() as u64;
        if is_full && room() * BOARD_BYTES > self.memory { Err(Fault::TooLarge) } else { Ok(()) }
    }

    fn invalid(&self, what: &str, board: &Board) -> Fault {
        Fault::Invalid(format!("{what} `{}`", self.game.show(board)))
    }
}
