//! One thread's depth-first search. The stack is explicit, since lines of play run to millions of moves.
//!
//! An afterstate is safe when each of its *demands* is met, and a demand is met by any one safe
//! reply in it. For the best player a demand is all the replies to one spawn; for the others each
//! reply is a demand of its own. Threads run the same search, and put off what another has claimed.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::dead::Forgetter;
use super::table::{Entry, SettledBoards};
use rules::Player;
use rules::board::{Expander, Key, Replies, Reply, Word};
use runtime::control::{Control, Pause, base_bytes};

const STEPS_BETWEEN_CHECKS: u32 = 512;

/// Settled entries are listed in chunks of this many until they are saved.
const JOURNAL_CHUNK: usize = 4096;

pub type Journal<W> = Vec<Vec<(Key<W>, bool)>>;

pub enum Halt {
    Paused(Pause),
    OverBudget,
    /// Another thread has ended the search.
    Overtaken,
}

pub struct Shared<'a, W: Word> {
    pub expander: &'a Expander<W>,
    pub forgetter: Forgetter,
    pub table: &'a SettledBoards<W>,
    pub control: &'a Control,
    pub budget: u64,
    pub threads: u64,
    /// How many settled entries are on disk, and so in no journal.
    pub saved: u64,
    pub is_over: AtomicBool,
}

struct Frame<W: Word> {
    /// `None` for a start state.
    key: Option<Key<W>>,
    /// Its demands are those from here up, the next one last.
    first_demand: usize,
}

pub struct Worker<'a, W: Word> {
    shared: &'a Shared<'a, W>,
    frames: Vec<Frame<W>>,
    demands: Vec<Replies<W>>,
    pub journal: Journal<W>,
    unreported: u64,
    steps: u32,
    steps_since_pruning: usize,
}

impl<'a, W: Word> Worker<'a, W> {
    pub fn new(shared: &'a Shared<'a, W>) -> Self {
        Self {
            shared,
            frames: Vec::new(),
            demands: Vec::new(),
            journal: Vec::new(),
            unreported: 0,
            steps: 0,
            steps_since_pruning: 0,
        }
    }

    /// Whether the player, to move in this state, always wins.
    pub fn solve(&mut self, state: W) -> Result<bool, Halt> {
        self.frames.push(Frame { key: None, first_demand: 0 });
        let mut outcome = (!self.demand(state, 0)).then_some(false);
        loop {
            if let Some(is_safe) = outcome {
                match self.pop() {
                    Some(key) => self.settle(key, is_safe),
                    None => return Ok(is_safe),
                }
            }
            outcome = self.step();
            self.steps += 1;
            if outcome.is_none() && self.steps >= STEPS_BETWEEN_CHECKS {
                self.check()?;
            }
        }
    }

    /// Works on the top frame, and gives its value once that is known.
    fn step(&mut self) -> Option<bool> {
        let first = self.frames.last()?.first_demand;
        let mut deferrals = self.demands.len() - first;
        while self.demands.len() > first {
            let last = self.demands.len() - 1;
            let entries = self.demands[last]
                .as_slice()
                .iter()
                .map(|reply| (reply.key, self.shared.table.get(reply.key)));
            let mut open = None;
            let mut is_met = false;
            for (key, entry) in entries {
                is_met |= entry == Some(Entry::Safe);
                open = open.or(Some((key, entry)).filter(|_| entry != Some(Entry::Lost)));
            }
            match open {
                _ if is_met => self.demands.truncate(last),
                None => return Some(false),
                Some((_, Some(Entry::Busy))) if deferrals > 0 => {
                    self.demands[first..].rotate_right(1);
                    deferrals -= 1;
                }
                Some((key, _)) => return self.enter(key),
            }
        }
        Some(true)
    }

    /// Pushes a frame, and gives its value if the table already decides it.
    fn enter(&mut self, key: Key<W>) -> Option<bool> {
        let (expander, first) = (self.shared.expander, self.demands.len());
        self.frames.push(Frame { key: Some(key), first_demand: first });
        if !expander.spawns(key.board).all(|state| self.demand(state, key.phase.into())) {
            return Some(false);
        }
        if self.demands.len() == first {
            return Some(true);
        }
        for demand in &mut self.demands[first..] {
            let unordered = std::mem::take(demand);
            for &Reply { key, .. } in unordered.as_slice() {
                demand.insert(Reply { cost: expander.cost(key.board), key });
            }
        }
        // The spawn whose best reply is worst comes next: it is likeliest to kill soon.
        self.demands[first..].sort_unstable_by_key(|demand| {
            (demand.as_slice()[0].cost, Reverse(demand.as_slice().len()), *demand)
        });
        let mut kept = first + 1;
        for index in first + 1..self.demands.len() {
            if self.demands[index] != self.demands[kept - 1] {
                self.demands[kept] = self.demands[index];
                kept += 1;
            }
        }
        self.demands.truncate(kept);
        if self.shared.threads > 1 {
            self.shared.table.claim(key);
        }
        None
    }

    /// Pushes what is still open in a state. False if the state is already lost.
    fn demand(&mut self, state: W, phase: usize) -> bool {
        let Shared { expander, forgetter, table, .. } = self.shared;
        let replies = forgetter.replies(expander.replies(state, phase));
        let must_all_win = expander.rules.player == Player::Any;
        if replies.as_slice().is_empty() || replies.can_win && !must_all_win {
            return replies.can_win;
        }
        let mut open = Replies::default();
        for &reply in replies.as_slice() {
            match table.get(reply.key) {
                Some(Entry::Safe) if !must_all_win => return true,
                Some(Entry::Lost) if must_all_win => return false,
                Some(Entry::Safe | Entry::Lost) => {}
                Some(Entry::Busy) | None => {
                    open.insert(reply);
                    if must_all_win {
                        self.demands.push(std::mem::take(&mut open));
                    }
                }
            }
        }
        if open.as_slice().is_empty() {
            return must_all_win;
        }
        self.demands.push(open);
        true
    }

    fn pop(&mut self) -> Option<Key<W>> {
        let frame = self.frames.pop()?;
        self.demands.truncate(frame.first_demand);
        frame.key
    }

    fn settle(&mut self, key: Key<W>, is_safe: bool) {
        if self.shared.table.settle(key, is_safe) {
            match self.journal.last_mut().filter(|chunk| chunk.len() < JOURNAL_CHUNK) {
                Some(chunk) => chunk.push((key, is_safe)),
                None => self.journal.push(vec![(key, is_safe)]),
            }
            self.unreported += 1;
        }
    }

    pub fn check(&mut self) -> Result<(), Halt> {
        let Shared { table, control, budget, threads, saved, is_over, .. } = self.shared;
        self.report();
        self.steps_since_pruning += std::mem::take(&mut self.steps) as usize;
        if is_over.load(Relaxed) {
            return Err(Halt::Overtaken);
        }
        let (settled, depth) = (table.settled(), self.frames.len() as u64);
        if settled + depth >= *budget {
            return Err(Halt::OverBudget);
        }
        let stack = self.demands.capacity() * size_of::<Replies<W>>()
            + self.frames.capacity() * size_of::<Frame<W>>();
        // A list that doubles holds its old and its new room for a while.
        let journal = 3 * (settled - saved) * size_of::<(Key<W>, bool)>() as u64;
        let needed = base_bytes(*threads)
            + SettledBoards::<W>::bytes_for(settled + threads * depth)
            + 2 * threads * stack as u64;
        control.check_memory(needed).map_err(Halt::Paused)?;
        // Saving empties the journals.
        control.check_memory(needed + journal).map_err(|_| Halt::Paused(Pause::CheckpointDue))?;
        // A pause drops the stack, so the timer waits for something to show for it.
        if self.journal.is_empty() { control.check_stop() } else { control.check_pause() }
            .map_err(Halt::Paused)?;
        if *threads > 1 && self.steps_since_pruning > self.frames.len() {
            self.steps_since_pruning = 0;
            self.drop_work_done_elsewhere();
        }
        Ok(())
    }

    fn drop_work_done_elsewhere(&mut self) {
        let is_done = |frame: &Frame<W>| frame.key.is_some_and(|key| self.shared.table.is_settled(key));
        if let Some(depth) = self.frames.iter().position(is_done) {
            self.unwind(depth);
        }
    }

    fn unwind(&mut self, depth: usize) {
        while self.frames.len() > depth {
            if let Some(key) = self.pop().filter(|_| self.shared.threads > 1) {
                self.shared.table.release(key);
            }
        }
    }

    fn report(&mut self) {
        self.shared.table.count_settled(self.unreported);
        self.shared.control.progress.advance(std::mem::take(&mut self.unreported));
    }

    pub fn finish(mut self) -> Journal<W> {
        self.unwind(0);
        self.report();
        self.journal
    }
}
