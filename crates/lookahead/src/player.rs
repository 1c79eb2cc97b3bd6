//! The look-ahead as callers use it: it goes one spawn deeper at a time, for as long as it may.

use std::cell::{RefCell, RefMut};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rules::board::Word;
use rules::{Grid, Rules, Shape, Tile};
use runtime::control::{Control, base_bytes};
use thread_local::ThreadLocal;

use crate::boards::{AnyBoards, Boards, ClassicBoards};
use crate::estimates::{Estimates, Outlook};
use crate::forced::{ForcedWins, MOST_MOVES};
use crate::goal::Goal;
use crate::memo::Memo;
use crate::spawns::{Spawns, turn_at};
use crate::tree::{Tree, outlook_of};

/// Only a board of a few cells gets this far.
const DEEPEST: u8 = 24;
/// This depth takes microseconds on 4x4, and is reached whatever the limit.
const SHALLOWEST: u8 = 2;
/// One more spawn takes about this many times the work.
const GROWTH: u32 = 4;
/// The table of one thread is 1 MiB, which stays in its cache.
const SLOTS_OF_A_THREAD: usize = 1 << 16;
/// A shared table gets about a slot for each afterstate that there is time for, up to 64 MiB.
const SLOTS_A_SECOND: f64 = 4e6;
const MOST_SLOTS: u64 = 1 << 22;

type Game<B> = (B, Spawns<<B as Boards>::Board>);

pub struct Lookahead {
    rules: Rules,
    /// Each takes some milliseconds to make, and most callers need only one.
    classic: OnceLock<Game<ClassicBoards>>,
    any: OnceLock<Game<AnyBoards>>,
    memos: ThreadLocal<RefCell<Memo>>,
}

#[derive(Clone, Copy)]
enum Limit<'a> {
    /// On one thread, until about so many states have been visited.
    Work(u64),
    /// On the threads of the caller's pool.
    Time(Duration, &'a Control),
}

impl Lookahead {
    /// It heeds the board, the spawns and the rule for losing, and plays on past any target.
    pub fn new(rules: &Rules) -> Self {
        Self {
            rules: rules.clone(),
            classic: OnceLock::new(),
            any: OnceLock::new(),
            memos: ThreadLocal::new(),
        }
    }

    /// Whether this can be a position of its game. Any other gets no estimates.
    pub fn covers(&self, position: &Grid) -> bool {
        position.shape() == self.rules.shape
            && position.tiles().max().is_some_and(|largest| largest != Tile::LARGE)
            && position.sum() + u64::from(DEEPEST) * self.rules.spawn.largest().value()
                < AnyBoards::NEVER_MADE.value()
            && turn_at(&self.rules, position.sum()).is_some()
    }

    /// Visits roughly `work` states, on one thread. The same position always gets the same estimates.
    pub fn estimate(&self, position: &Grid, work: u64) -> Estimates {
        self.estimate_under(position, Limit::Work(work))
    }

    /// Looks as deep as this time allows, on the threads of the caller's pool. The control can end it sooner.
    pub fn estimate_for(&self, position: &Grid, time: Duration, control: &Control) -> Estimates {
        self.estimate_under(position, Limit::Time(time, control))
    }

    /// The outlook of each of these afterstates, which have this tile sum, so many spawns ahead. At the depth 0 it
    /// follows from the clutter alone. Only there may a cell hold the highest code, which then counts as a huge tile.
    pub fn outlooks<W: Word>(
        &self,
        afterstates: impl Iterator<Item = W>,
        sum: u64,
        depth: u8,
    ) -> Vec<Outlook> {
        let turn = turn_at(&self.rules, sum).unwrap_or(0);
        if self.rules.shape == Shape::CLASSIC && W::CELL_BITS == u64::CELL_BITS {
            self.outlooks_in(self.classic(), afterstates.map(|board| board.into() as u64), turn, depth)
        } else {
            let cells = self.rules.shape.cells();
            let widened = |board: W| (0..cells).fold(0, |wide: u128, cell| wide.with(cell, board.get(cell)));
            self.outlooks_in(self.any(), afterstates.map(widened), turn, depth)
        }
    }

    /// Visits at most `work` afterstates, and ends sooner if the control says so.
    pub fn forced_wins(&self, position: &Grid, goal: Goal, work: u64, control: &Control) -> ForcedWins {
        let rules = &self.rules;
        if !self.can_play(position) || !ForcedWins::may_exist(rules, position, goal) {
            ForcedWins::default()
        } else if ClassicBoards::can_hold(rules, position, MOST_MOVES) {
            ForcedWins::find(self.classic(), rules, position, goal, work, control)
        } else {
            ForcedWins::find(self.any(), rules, position, goal, work, control)
        }
    }

    fn can_play(&self, position: &Grid) -> bool {
        self.covers(position) && !self.rules.is_lost_by_filling(position)
    }

    fn classic(&self) -> &Game<ClassicBoards> {
        self.classic.get_or_init(|| (ClassicBoards::new(&self.rules), Spawns::new(&self.rules)))
    }

    fn any(&self) -> &Game<AnyBoards> {
        self.any.get_or_init(|| (AnyBoards::new(&self.rules), Spawns::new(&self.rules)))
    }

    fn memo(&self) -> RefMut<'_, Memo> {
        self.memos.get_or(|| RefCell::new(Memo::new(SLOTS_OF_A_THREAD))).borrow_mut()
    }

    fn outlooks_in<B: Boards>(
        &self,
        (boards, spawns): &Game<B>,
        afterstates: impl Iterator<Item = B::Board>,
        turn: usize,
        depth: u8,
    ) -> Vec<Outlook> {
        if depth == 0 {
            return afterstates.map(|board| Outlook(outlook_of(boards.clutter(board)))).collect();
        }
        let tree = Tree { boards, spawns, memo: &self.memo(), must_stop: &|| false };
        afterstates.map(|board| Outlook(tree.afterstate(board, depth, turn, &mut 0))).collect()
    }

    fn estimate_under(&self, position: &Grid, limit: Limit) -> Estimates {
        if !self.can_play(position) {
            Estimates::default()
        } else if ClassicBoards::can_hold(&self.rules, position, DEEPEST) {
            self.estimate_in(self.classic(), position, limit)
        } else {
            self.estimate_in(self.any(), position, limit)
        }
    }

    fn estimate_in<B: Boards>(&self, game: &Game<B>, position: &Grid, limit: Limit) -> Estimates {
        let (boards, spawns) = game;
        let state = B::Board::pack(position);
        let turn = turn_at(&self.rules, position.sum()).expect("the position is covered");
        let afterstates = boards.slides(state).map(|after| (after != state).then_some(after));
        let at_a_glance = afterstates.map(|after| Some(outlook_of(boards.clutter(after?))));
        match limit {
            Limit::Work(most) => {
                let mut memo = self.memo();
                memo.forget();
                let tree = Tree { boards, spawns, memo: &memo, must_stop: &|| false };
                let mut work = 0;
                deepen(at_a_glance, |depth| {
                    // Half of the growth, so that the work ends up as often above the limit as below.
                    let may_go_on = depth <= SHALLOWEST || work * u64::from(GROWTH) / 2 < most;
                    let outlook = |after: Option<_>| Some(tree.afterstate(after?, depth, turn, &mut work));
                    may_go_on.then(|| afterstates.map(outlook))
                })
            }
            Limit::Time(time, control) => {
                let start = Instant::now();
                let memo = Memo::new(shared_slots(time, control));
                let is_late = || start.elapsed() >= time || control.check_stop().is_err();
                let tree = Tree { boards, spawns, memo: &memo, must_stop: &is_late };
                let mut last_took = Duration::ZERO;
                deepen(at_a_glance, |depth| {
                    if depth <= SHALLOWEST {
                        return Some(
                            afterstates.map(|after| Some(tree.afterstate(after?, depth, turn, &mut 0))),
                        );
                    }
                    let before = start.elapsed();
                    if before + last_took * GROWTH / 2 > time {
                        return None;
                    }
                    let mut outlooks = [None; 4];
                    outlooks.par_iter_mut().zip(afterstates).for_each(|(outlook, after)| {
                        *outlook = after.map(|after| tree.afterstate_on_threads(after, depth, turn));
                    });
                    last_took = start.elapsed() - before;
                    (!is_late()).then_some(outlooks)
                })
            }
        }
    }
}

/// `at_depth` gives the outlook of each legal move, or `None` once the limit is reached.
fn deepen(
    at_a_glance: [Option<f32>; 4],
    mut at_depth: impl FnMut(u8) -> Option<[Option<f32>; 4]>,
) -> Estimates {
    let typed = |outlooks: [Option<f32>; 4], depth| Estimates {
        outlooks: outlooks.map(|own| own.map(Outlook)),
        depth,
        ends_within: None,
    };
    let mut deepest = typed(at_a_glance, 0);
    for deeper in (1..=DEEPEST).map_while(|depth| Some(typed(at_depth(depth)?, depth))) {
        if !deeper.has_hope() {
            return Estimates { ends_within: deepest.best().map(|_| deeper.depth), ..deepest };
        }
        deepest = deeper;
    }
    deepest
}

fn shared_slots(time: Duration, control: &Control) -> usize {
    let spare_bytes = control.memory.saturating_sub(base_bytes(rayon::current_num_threads() as u64));
    let wanted = (time.as_secs_f64() * SLOTS_A_SECOND) as u64;
    wanted.min(MOST_SLOTS).min(spare_bytes / Memo::SLOT_BYTES).max(1 << 12) as usize
}
