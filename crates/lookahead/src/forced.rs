//! Finds short *forced wins*: moves that reach a goal within a few more, whatever tiles appear.
//!
//! Each move can double a tile only once, so the tiles alone say how soon the goal can come at best. The search
//! first follows only the moves that keep to that pace, then those that fall one move behind it, and so on.
//! What it finds is proved. What it fails to find may still be a win.

use rules::board::Word;
use rules::{Grid, Move, Rules};
use runtime::control::Control;
use rustc_hash::FxHashMap;

use crate::boards::Boards;
use crate::goal::Goal;
use crate::spawns::{Spawns, turn_at};

/// No longer win is looked for.
pub const MOST_MOVES: u8 = 20;
/// One win is what matters, so the other moves get only this many more afterstates.
const WORK_AFTER_A_WIN: u64 = 20_000;
/// A generous figure for an entry of the hash table, with the old table that is held while it grows.
const BYTES_AN_AFTERSTATE: u64 = 128;

#[derive(Default)]
pub struct ForcedWins {
    /// In the order of `Move::ALL`.
    moves: [Option<u8>; 4],
    safe: Vec<u128>,
}

impl ForcedWins {
    /// About a second. A chain of twelve merges on 4x4 takes less than a third of it.
    pub const USUAL_WORK: u64 = 300_000;

    /// Whether the tiles leave room for a win that is short enough to look for.
    pub(crate) fn may_exist(rules: &Rules, position: &Grid, goal: Goal) -> bool {
        let cells = rules.shape.cells();
        goal.can_be_packed()
            && goal.fewest_moves(u128::pack(position), cells, rules.spawn.smallest(), MOST_MOVES).is_some()
    }

    pub(crate) fn find<B: Boards>(
        (boards, spawns): &(B, Spawns<B::Board>),
        rules: &Rules,
        position: &Grid,
        goal: Goal,
        work: u64,
        control: &Control,
    ) -> Self {
        let work_left = work.min(control.memory / 4 / BYTES_AN_AFTERSTATE);
        let last_winners = Default::default();
        Search { boards, spawns, rules, goal, known: FxHashMap::default(), last_winners, work_left, control }
            .run(position)
    }

    /// The most moves that the goal takes, counting this one, if it is proved to win.
    pub fn within(&self, towards: Move) -> Option<u8> {
        self.moves[towards as usize]
    }

    pub fn has_any(&self) -> bool {
        self.moves.iter().any(Option::is_some)
    }

    /// The proof. After any spawn on one of these afterstates, some move reaches the goal or another of them.
    pub fn safe_afterstates(&self, rules: &Rules) -> impl Iterator<Item = Grid> {
        self.safe.iter().map(|board| board.unpack(rules.shape))
    }
}

/// What is known of an afterstate, in further moves.
#[derive(Clone, Copy, Default)]
struct Known {
    wins_within: Option<u8>,
    no_win_within: u8,
}

/// The search has used up its work or its time.
struct Spent;

/// The most further moves that the goal takes, if a win was found.
type Found = Result<Option<u8>, Spent>;

struct Search<'a, B: Boards> {
    boards: &'a B,
    spawns: &'a Spawns<B::Board>,
    rules: &'a Rules,
    goal: Goal,
    known: FxHashMap<B::Board, Known>,
    /// By the moves allowed: the number of the move that last led to a new win.
    last_winners: [usize; MOST_MOVES as usize],
    work_left: u64,
    control: &'a Control,
}

impl<B: Boards> Search<'_, B> {
    fn run(mut self, position: &Grid) -> ForcedWins {
        let state = B::Board::pack(position);
        let Some(turn) = turn_at(self.rules, position.sum()) else { return ForcedWins::default() };
        let afterstates = self.boards.slides(state);
        let mut moves = [None; 4];
        'deepening: for allowed in 0..MOST_MOVES {
            for (found, after) in moves.iter_mut().zip(afterstates) {
                if found.is_none() && after != state && self.fewest_moves(after, allowed).is_some() {
                    let Ok(further) = self.afterstate(after, allowed, turn) else { break 'deepening };
                    *found = further.map(|further| further + 1);
                    if found.is_some() {
                        self.work_left = self.work_left.min(WORK_AFTER_A_WIN);
                    }
                }
            }
        }
        let safe = self.known.iter().filter(|(_, known)| known.wins_within.is_some());
        ForcedWins {
            moves,
            safe: safe.map(|(board, _)| u128::pack(&board.unpack(self.rules.shape))).collect(),
        }
    }

    fn fewest_moves(&self, afterstate: B::Board, most: u8) -> Option<u8> {
        self.goal.fewest_moves(afterstate, self.rules.shape.cells(), self.rules.spawn.smallest(), most)
    }

    /// `allowed` is the number of further moves, and is 0 only for an afterstate that has won.
    fn afterstate(&mut self, board: B::Board, allowed: u8, turn: usize) -> Found {
        if self.goal.is_reached_in(board, self.rules.shape.cells()) {
            return Ok(Some(0));
        }
        let known = self.known.get(&board).copied().unwrap_or_default();
        if let Some(moves) = known.wins_within.filter(|&moves| moves <= allowed) {
            return Ok(Some(moves));
        } else if known.no_win_within >= allowed {
            return Ok(None);
        }
        self.work_left = self.work_left.checked_sub(1).ok_or(Spent)?;
        if self.work_left.is_multiple_of(256) {
            self.control.check_stop().map_err(|_| Spent)?;
        }
        let found = self.worst_spawn(board, allowed, turn)?;
        let known = match found {
            Some(_) => Known { wins_within: found, ..known },
            None => Known { no_win_within: allowed, ..known },
        };
        self.known.insert(board, known);
        Ok(found)
    }

    fn worst_spawn(&mut self, board: B::Board, allowed: u8, turn: usize) -> Found {
        let mut longest = 0;
        for arrival in self.spawns.arrivals(turn) {
            if self.goal.is_reached_by(arrival.exponent) {
                continue;
            } else if self.spawns.next_is_fatal(board) {
                return Ok(None);
            }
            for state in self.spawns.states(board, arrival.exponent) {
                let Some(moves) = self.state(state, allowed, self.spawns.turn_after(turn))? else {
                    return Ok(None);
                };
                longest = longest.max(moves);
            }
        }
        Ok(Some(longest))
    }

    fn state(&mut self, state: B::Board, allowed: u8, turn: usize) -> Found {
        let afterstates = self.boards.slides(state);
        // A move into what is already proved keeps the proof small. It is most often the one that won last time.
        let last_winner = self.last_winners[usize::from(allowed)];
        for at in (0..4).map(|at| at ^ last_winner).filter(|&at| afterstates[at] != state) {
            let known = self.known.get(&afterstates[at]).and_then(|known| known.wins_within);
            if let Some(moves) = known.filter(|&moves| moves < allowed) {
                return Ok(Some(moves + 1));
            }
        }
        let mut options = [0, 1, 2, 3].map(|at| {
            let after = Some(afterstates[at]).filter(|&after| after != state)?;
            // Clutter is never negative, so its bits are in the same order as its values.
            Some((self.fewest_moves(after, allowed - 1)?, self.boards.clutter(after).to_bits(), at))
        });
        options.sort_unstable();
        for (.., at) in options.into_iter().flatten() {
            if let Some(moves) = self.afterstate(afterstates[at], allowed - 1, turn)? {
                self.last_winners[usize::from(allowed)] = at;
                return Ok(Some(moves + 1));
            }
        }
        Ok(None)
    }
}
