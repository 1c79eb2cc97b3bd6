//! Looks for a win that the adversary cannot influence, before the depth-first search starts.
//!
//! On a line with one spawn value at a time the player can often reach the same afterstate
//! wherever the tile appears, and then a proof is a single path. Depth-first search can spend hours
//! below one bad move, where a beam drops it and goes on. What a beam fails to find proves nothing.

use std::ops::ControlFlow;

use super::dead::Forgetter;
use super::table::{Entry, SettledBoards};
use rules::Player;
use rules::board::{Beam, Expander, Key, Replies, Word};
use runtime::control::{Control, Step};

const WIDTHS: [usize; 5] = [2, 16, 128, 512, 2048];
/// Afterstates over all beams: about ten seconds.
const EFFORT: u64 = 4_000_000;

pub struct Scout<'a, W: Word> {
    expander: &'a Expander<W>,
    table: &'a SettledBoards<W>,
    control: &'a Control,
    effort: u64,
}

enum Trail<W: Word> {
    /// Afterstates that are safe, because from each the player can reach the next whatever appears.
    Path(Vec<Key<W>>),
    TooNarrow,
    Hopeless,
}

impl<'a, W: Word> Scout<'a, W> {
    pub fn new(expander: &'a Expander<W>, table: &'a SettledBoards<W>, control: &'a Control) -> Self {
        let effort = EFFORT.min(control.memory / (8 * size_of::<(Key<W>, u32)>() as u64));
        Self { expander, table, control, effort }
    }

    /// Hands each safe afterstate that it finds to `settle`, which must enter it in the table.
    pub fn explore(mut self, mut settle: impl FnMut(Key<W>)) -> Step<()> {
        let rules = &self.expander.rules;
        if !rules.shape.is_line() || rules.player != Player::Best {
            return Ok(());
        }
        let flow = rules.for_each_start(|start| {
            if rules.is_won(&start) {
                return ControlFlow::Continue(());
            }
            let replies = self.replies(W::pack(&start));
            for width in WIDTHS {
                match self.beam(&replies, width) {
                    Ok(Trail::Path(path)) => {
                        path.into_iter().for_each(&mut settle);
                        return ControlFlow::Continue(());
                    }
                    Ok(Trail::TooNarrow) => {}
                    Ok(Trail::Hopeless) => break,
                    Err(pause) => return ControlFlow::Break(Err(pause)),
                }
            }
            ControlFlow::Break(Ok(()))
        });
        flow.break_value().unwrap_or(Ok(()))
    }

    fn beam(&mut self, start: &Replies<W>, width: usize) -> Step<Trail<W>> {
        if start.can_win {
            return Ok(Trail::Path(Vec::new()));
        }
        let mut beam = Beam::new(width);
        let mut step = 0..start.as_slice().iter().map(|reply| beam.start(reply.key) + 1).max().unwrap_or(0);
        while !step.is_empty() {
            self.control.check_stop()?;
            let Some(effort) = self.effort.checked_sub(step.len() as u64) else {
                return Ok(Trail::Hopeless);
            };
            self.effort = effort;
            let mut next = Vec::new();
            for node in step {
                let is_known = self.table.get(beam.board(node)) == Some(Entry::Safe);
                let certain = if is_known { None } else { self.certain_replies(beam.board(node)) };
                let Some(certain) = certain else { return Ok(Trail::Path(beam.path(node).collect())) };
                let keys = certain.as_slice().iter().map(|reply| reply.key);
                next.extend(keys.map(|key| (self.expander.looks.line_cost(key.board), key, node)));
            }
            next.sort_unstable();
            next.dedup_by_key(|&mut (_, key, _)| key);
            step = beam.keep(next.into_iter().map(|(_, key, parent)| (key, parent)));
        }
        Ok(if beam.was_cut() { Trail::TooNarrow } else { Trail::Hopeless })
    }

    fn replies(&self, state: W) -> Replies<W> {
        Forgetter::new(&self.expander.rules).replies(self.expander.replies(state, 0))
    }

    /// The afterstates that the player can reach after every spawn that leaves no win. `None` if all do.
    fn certain_replies(&self, key: Key<W>) -> Option<Replies<W>> {
        let options = self.expander.spawns(key.board).map(|state| self.replies(state));
        options.filter(|replies| !replies.can_win).reduce(|certain, replies| {
            let mut common = Replies::default();
            certain
                .as_slice()
                .iter()
                .filter(|reply| replies.as_slice().contains(reply))
                .for_each(|&reply| common.insert(reply));
            common
        })
    }
}
