//! Runs the workers over every start state, saves what they settle, and reads a losing line from the table.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use lookahead::{ForcedWins, Goal, Lookahead};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dead::Forgetter;
use super::scout::Scout;
use super::table::{Entry, SettledBoards};
use super::worker::{Halt, Journal, Shared, Worker};
use rules::board::{Expander, Key, Word};
use rules::{Grid, Play, Player, Rules};
use runtime::control::{Control, Step, Work, base_bytes};
use runtime::error::Result;
use store::{Folder, Part};

/// A search with a smaller budget uses one thread and no scout, so that its outcome never depends on timing.
const PARALLEL_BUDGET: u64 = 1_000_000;
/// On a board of up to so many cells, the search itself soon finds any short win.
const SMALL_BOARD: usize = 9;

pub enum Conclusion {
    Always,
    /// With a game in which every spawn keeps the player lost.
    NotAlways(Play),
    OverBudget,
}

/// What a search has on disk. Its layout is the stored format `search-1`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SearchSnapshot {
    pub parts: Vec<Part>,
    pub settled: u64,
    has_scouted: bool,
}

pub struct Engine<W: Word> {
    expander: Expander<W>,
    forgetter: Forgetter,
    table: SettledBoards<W>,
    /// The most afterstates to settle.
    budget: u64,
    journal: Journal<W>,
    saved: SearchSnapshot,
}

impl<W: Word> Engine<W> {
    pub fn new(rules: &Rules, budget: Option<u64>) -> Self {
        Self {
            expander: Expander::new(rules),
            forgetter: Forgetter::new(rules),
            table: SettledBoards::new(),
            budget: budget.unwrap_or(u64::MAX),
            journal: Vec::new(),
            saved: SearchSnapshot::default(),
        }
    }

    pub fn settled(&self) -> u64 {
        self.table.settled()
    }

    pub fn bytes_for(&self, settled: u64) -> (u64, u64) {
        (
            SettledBoards::<W>::bytes_for(settled.min(1 << 56)),
            settled.saturating_mul(SettledBoards::<W>::ENTRY_BYTES as u64),
        )
    }

    pub fn bytes(&self) -> u64 {
        SettledBoards::<W>::bytes_for(self.settled())
            + self.journal.iter().map(|chunk| size_of_val(&chunk[..]) as u64).sum::<u64>()
    }

    pub fn is_safe(&self, afterstate: &Grid, phase: usize) -> Option<bool> {
        let key = self.forgetter.key(self.expander.key(W::pack(afterstate), phase));
        self.table.get(key).filter(|&entry| entry != Entry::Busy).map(|entry| entry == Entry::Safe)
    }

    pub fn advance(&mut self, control: &Control) -> Step<Conclusion> {
        if self.settled() == 0 && self.finds_forced_win(control)? {
            return Ok(Conclusion::Always);
        }
        if self.budget >= PARALLEL_BUDGET && !self.saved.has_scouted {
            self.scout(control)?;
        }
        let threads = if self.budget < PARALLEL_BUDGET { 1 } else { rayon::current_num_threads() };
        let shared = Shared {
            expander: &self.expander,
            forgetter: self.forgetter,
            table: &self.table,
            control,
            budget: self.budget,
            threads: threads as u64,
            saved: self.saved.settled,
            is_over: AtomicBool::new(false),
        };
        let (ends, journals): (Vec<_>, Vec<_>) =
            (0..threads).into_par_iter().with_max_len(1).map(|_| find_lost_start(&shared)).unzip();
        self.journal.extend(journals.into_iter().flatten());
        let mut halt = Ok(Conclusion::OverBudget);
        for end in ends {
            match end {
                Ok(None) => return Ok(Conclusion::Always),
                Ok(Some(start)) => return Ok(Conclusion::NotAlways(self.losing_line(start))),
                Err(Halt::Paused(pause)) => halt = Err(pause),
                Err(Halt::OverBudget | Halt::Overtaken) => {}
            }
        }
        halt
    }

    /// On a large board the search heads for tidy boards, and can pass by a win that is a dozen moves away.
    fn finds_forced_win(&mut self, control: &Control) -> Step<bool> {
        let rules = &self.expander.rules;
        let is_large = rules.shape.cells() > SMALL_BOARD && !rules.shape.is_line();
        let is_wanted = |start: &Grid| is_large && rules.player == Player::Best && !rules.is_won(start);
        let Some(start) = rules.from.filter(is_wanted) else { return Ok(false) };
        let goal = Goal::new(rules.target, &start);
        let wins = Lookahead::new(rules).forced_wins(&start, goal, ForcedWins::USUAL_WORK, control);
        if !wins.has_any() {
            return control.check_stop().map(|()| false);
        }
        let key = |afterstate| self.forgetter.key(self.expander.key(W::pack(&afterstate), 0));
        let keys = wins.safe_afterstates(rules).map(key);
        let found = keys.filter(|&key| self.table.settle(key, true)).map(|key| (key, true)).collect();
        self.note_settled(found, control);
        Ok(true)
    }

    fn scout(&mut self, control: &Control) -> Step<()> {
        let mut found = Vec::new();
        let step = Scout::new(&self.expander, &self.table, control).explore(|key| {
            if self.table.settle(key, true) {
                found.push((key, true));
            }
        });
        self.note_settled(found, control);
        self.saved.has_scouted = step.is_ok();
        step
    }

    fn note_settled(&mut self, found: Vec<(Key<W>, bool)>, control: &Control) {
        self.table.count_settled(found.len() as u64);
        control.progress.advance(found.len() as u64);
        if !found.is_empty() {
            self.journal.push(found);
        }
    }

    /// Of the moves and spawns that the table knows to keep the player lost, each side takes the one it likes best.
    fn losing_line(&self, start: Grid) -> Play {
        let rules = &self.expander.rules;
        let cost = |after: &Grid| self.expander.cost(W::pack(after));
        let is_lost = |after: &Grid, phase| !rules.is_won(after) && self.is_safe(after, phase) == Some(false);
        // `None` unless the state is known to be lost; then the player's best-looking move, if there is one.
        let resistance = |state: &Grid, phase| {
            let replies = rules.replies(state, phase);
            let lost: Vec<_> =
                replies.iter().copied().filter(|(_, after, next)| is_lost(after, *next)).collect();
            let is_refuted = lost.len() == replies.len() || rules.player == Player::Any && !lost.is_empty();
            is_refuted.then(|| lost.into_iter().min_by_key(|(_, after, _)| cost(after)))
        };
        let mut play = Play::new(start);
        let mut reply = resistance(&start, 0).expect("the start was found to be lost");
        while let Some((towards, after, phase)) = reply {
            let (state, next) = rules
                .spawns(&after, after.sum())
                .filter(|state| !rules.is_won(state))
                .filter_map(|state| Some((state, resistance(&state, phase)?)))
                .max_by_key(|(_, reply)| reply.map_or(u32::MAX, |(_, after, _)| cost(&after)))
                .expect("a lost afterstate has a spawn that refutes it");
            play.push(towards, state);
            reply = next;
        }
        play
    }

    pub fn save(&mut self, folder: &Folder) -> Result<SearchSnapshot> {
        if !self.journal.is_empty() {
            self.saved.parts.push(folder.write_part(|out| SettledBoards::write(out, &self.journal))?);
            self.saved.settled = self.table.settled();
            self.journal = Vec::new();
        }
        Ok(self.saved.clone())
    }

    pub fn restore(&mut self, folder: &Folder, snapshot: &SearchSnapshot, control: &Control) -> Work<()> {
        for part in &snapshot.parts {
            control.check_stop()?;
            control.check_memory(base_bytes(1) + SettledBoards::<W>::bytes_for(snapshot.settled))?;
            folder.read_part(part, |input| self.table.read(input, |key| self.forgetter.key(key)))?;
        }
        self.saved = snapshot.clone();
        Ok(())
    }
}

fn find_lost_start<W: Word>(shared: &Shared<W>) -> (std::result::Result<Option<Grid>, Halt>, Journal<W>) {
    let (rules, mut worker) = (&shared.expander.rules, Worker::new(shared));
    let flow = rules.for_each_start(|start| {
        let is_safe = worker
            .check()
            .and_then(|()| if rules.is_won(&start) { Ok(true) } else { worker.solve(W::pack(&start)) });
        match is_safe {
            Ok(true) => ControlFlow::Continue(()),
            other => ControlFlow::Break(other.map(|_| start)),
        }
    });
    shared.is_over.store(true, Relaxed);
    (flow.break_value().transpose(), worker.finish())
}
