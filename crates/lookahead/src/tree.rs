//! Expectimax to a depth: the mean over the spawns, of the best over the moves.

use rayon::prelude::*;

use crate::boards::Boards;
use crate::memo::Memo;
use crate::spawns::Spawns;

/// Shallower afterstates are too quick to be worth a look at the clock.
const DEPTH_THAT_MAY_STOP: u8 = 3;

/// The outlook of a board at which the look-ahead ends: 1 with no clutter, and 0 only where no move is left.
#[inline(always)]
pub fn outlook_of(clutter: f32) -> f32 {
    1.0 / (1.0 + clutter)
}

pub struct Tree<'a, B: Boards> {
    pub boards: &'a B,
    pub spawns: &'a Spawns<B::Board>,
    pub memo: &'a Memo,
    /// Once this is true it must stay so, and the outlooks that follow mean nothing.
    pub must_stop: &'a (dyn Fn() -> bool + Sync),
}

impl<B: Boards> Tree<'_, B> {
    /// The outlook of an afterstate. `work` counts the states that are visited.
    #[inline(always)]
    pub fn afterstate(&self, board: B::Board, depth: u8, turn: usize, work: &mut u64) -> f32 {
        let hash = Memo::hash(board, depth);
        self.memo.get(hash).unwrap_or_else(|| {
            let outlook = self.expand(board, depth, turn, work);
            self.memo.put(hash, outlook);
            outlook
        })
    }

    /// The same to the last bit, with each spawn as a task for the caller's pool.
    pub fn afterstate_on_threads(&self, board: B::Board, depth: u8, turn: usize) -> f32 {
        let mut tasks = Vec::new();
        self.mean(board, depth, turn, |state, depth| {
            tasks.push((state, depth));
            0.0
        });
        let next_turn = self.spawns.turn_after(turn);
        let of_task = |(state, depth)| self.state(state, depth, next_turn, &mut 0);
        let outlooks: Vec<f32> = tasks.into_par_iter().with_max_len(1).map(of_task).collect();
        let mut outlooks = outlooks.into_iter();
        self.mean(board, depth, turn, |_, _| outlooks.next().expect("the spawns come in the same order"))
    }

    fn expand(&self, board: B::Board, depth: u8, turn: usize, work: &mut u64) -> f32 {
        if depth >= DEPTH_THAT_MAY_STOP && (self.must_stop)() {
            return 0.0;
        }
        let next_turn = self.spawns.turn_after(turn);
        self.mean(
            board,
            depth,
            turn,
            #[inline(always)]
            |state, depth| self.state(state, depth, next_turn, work),
        )
    }

    /// `of_state` is given each state with the depth that its spawn leaves.
    #[inline(always)]
    fn mean(
        &self,
        board: B::Board,
        depth: u8,
        turn: usize,
        mut of_state: impl FnMut(B::Board, u8) -> f32,
    ) -> f32 {
        if self.spawns.next_is_fatal(board) {
            return 0.0;
        }
        let mut mean = 0.0;
        for arrival in self.spawns.arrivals(turn) {
            let mut total = 0.0;
            let mut cells = 0u8;
            for state in self.spawns.states(board, arrival.exponent) {
                total += of_state(state, depth.saturating_sub(arrival.depth));
                cells += 1;
            }
            mean += arrival.share * total / f32::from(cells);
        }
        mean
    }

    #[inline(always)]
    fn state(&self, state: B::Board, depth: u8, turn: usize, work: &mut u64) -> f32 {
        *work += 1;
        if depth == 0 {
            return outlook_of(self.boards.least_clutter(state));
        }
        let mut best = 0.0f32;
        for after in self.boards.slides(state) {
            if after != state {
                best = best.max(self.afterstate(after, depth, turn, work));
            }
        }
        best
    }
}
