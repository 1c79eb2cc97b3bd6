//! Checks a certificate, as `docs/formats.md` specifies it.
//!
//! A certificate is a strategy for one side, with the boards left out. The checker plays every game
//! that the strategy allows, by its own rules. Where the proving side acts, it reads that side's
//! *choice* from the file. Where the other side acts, it follows every option. So a wrong choice can
//! lose a game, but nothing in the file can hide a board.
//!
//! Boards are taken in ascending order of their tile sum, which is the order of the choices in the
//! file. Only the boards within one spawn of the current sum are in memory.

mod file;
mod game;

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use file::Choices;
pub use file::{Claim, Header};
pub use game::Board;
use game::{Game, Player};

/// The memory allowed for each place in the waiting lists. A board takes 16 bytes, but a list that grows
/// briefly holds its old places and twice as many new ones, and the list being walked is not counted.
const BOARD_BYTES: u64 = 80;

/// Why a certificate was not accepted.
#[derive(Debug)]
pub enum Fault {
    /// The file does not prove its claim, for this reason.
    Invalid(String),
    /// Nothing is known: the boards do not fit in the memory allowed.
    TooLarge,
    Unreadable(std::io::Error),
}

pub struct Verified {
    pub header: Header,
    /// The number of boards on which the player moved. For a single game, that is its length.
    pub states: u64,
}

/// Verifies the whole certificate, in at most `memory` bytes.
pub fn check(input: impl Read + Seek, memory: u64) -> Result<Verified, Fault> {
    check_each(input, memory, |_, _, _| ())
}

/// Like [`check`], and shows each board before it is played, with the side to act and the phase.
pub fn check_each(
    mut input: impl Read + Seek,
    memory: u64,
    mut visit: impl FnMut(Side, usize, &Board),
) -> Result<Verified, Fault> {
    walk(&mut input, memory, &mut visit)
}

trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

/// Not generic, so that it is compiled here, with this crate's optimisation, whoever calls it.
fn walk(
    input: &mut dyn Input,
    memory: u64,
    visit: &mut dyn FnMut(Side, usize, &Board),
) -> Result<Verified, Fault> {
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
            visit(side, phase, &board);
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

/// Whose turn it is. Boards with the same tile sum are taken in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Opening,
    Player,
    Adversary,
}

/// Names a list of waiting boards: their tile sum, the side to act, and a *phase*. In the opening the
/// phase is the number of spawns still to come. After it, the phase is the player's place in a list of keys.
type Stage = (u64, Side, usize);

struct Walk<R> {
    game: Game,
    choices: Choices<R>,
    /// If true, every game must end in a win. If false, every game must end in a loss.
    must_win: bool,
    /// Whether the certificate picks one move, or one spawn. Otherwise every option is followed.
    chooses_move: bool,
    chooses_spawn: bool,
    /// Boards still to be examined, as the numbers that `Game::number` gives them.
    waiting: BTreeMap<Stage, Vec<u128>>,
    memory: u64,
    states: u64,
}

impl<R: Read> Walk<R> {
    /// The player's turn: ends the game, or queues the boards that the moves give.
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

    /// The adversary's turn: queues the boards that the spawns give. They go to the given stage, with
    /// the spawned tile added to its sum.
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

    /// Whether the board holds the target. That is a fault if the certificate claims a loss.
    fn ends_in_a_win(&self, board: &Board) -> Result<bool, Fault> {
        match self.game.is_won(board) {
            true if !self.must_win => Err(self.invalid("the claim fails, as the game is won at", board)),
            is_won => Ok(is_won),
        }
    }

    /// Queues a board. After the opening, mirror images are queued as one board.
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
