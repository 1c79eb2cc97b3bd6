//! Looks for a win that the adversary cannot influence, before the depth-first search starts.
//!
//! On a line with one spawn value at a time the player can often reach the same afterstate
//! wherever the tile appears, and then a proof is a single path. Depth-first search drowns below
//! its first bad move; a beam does not. What a beam fails to find proves nothing.

use std::ops::ControlFlow;

use super::table::{Entry, Table};
use rules::Player;
use rules::board::{Expander, Key, Replies, Word};
use runtime::control::{Control, Step};

const WIDTHS: [usize; 5] = [2, 16, 128, 512, 2048];
/// Afterstates over all beams: about ten seconds.
const EFFORT: u64 = 4_000_000;

pub struct Scout<'a, W: Word> {
    expander: &'a Expander<W>,
    table: &'a Table<W>,
    control: &'a Control,
    effort: u64,
}

#[derive(Clone, Copy)]
struct Node<W: Word> {
    key: Key<W>,
    parent: Option<u32>,
}

enum Beam<W: Word> {
    /// Afterstates that are safe, each by the next.
    Path(Vec<Key<W>>),
    TooNarrow,
    Hopeless,
}

impl<'a, W: Word> Scout<'a, W> {
    pub fn new(expander: &'a Expander<W>, table: &'a Table<W>, control: &'a Control) -> Self {
        let effort = EFFORT.min(control.memory / (8 * size_of::<Node<W>>() as u64));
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
            let replies = self.expander.replies(W::pack(&start), 0);
            for width in WIDTHS {
                match self.beam(&replies, width) {
                    Ok(Beam::Path(path)) => {
                        path.into_iter().for_each(&mut settle);
                        return ControlFlow::Continue(());
                    }
                    Ok(Beam::TooNarrow) => {}
                    Ok(Beam::Hopeless) => break,
                    Err(pause) => return ControlFlow::Break(Err(pause)),
                }
            }
            ControlFlow::Break(Ok(()))
        });
        flow.break_value().unwrap_or(Ok(()))
    }

    fn beam(&mut self, start: &Replies<W>, width: usize) -> Step<Beam<W>> {
        if start.can_win {
            return Ok(Beam::Path(Vec::new()));
        }
        let mut nodes: Vec<Node<W>> =
            start.as_slice().iter().map(|reply| Node { key: reply.key, parent: None }).collect();
        let (mut first, mut was_cut) = (0, false);
        while first < nodes.len() {
            self.control.check_stop()?;
            let Some(effort) = self.effort.checked_sub((nodes.len() - first) as u64) else {
                return Ok(Beam::Hopeless);
            };
            self.effort = effort;
            let mut next = Vec::new();
            for (index, node) in nodes.iter().enumerate().skip(first) {
                let is_known = self.table.get(node.key) == Some(Entry::Safe);
                let certain = if is_known { None } else { self.certain_replies(node.key) };
                let Some(certain) = certain else {
                    let path = std::iter::successors(Some(*node), |node| Some(nodes[node.parent? as usize]));
                    return Ok(Beam::Path(path.map(|node| node.key).collect()));
                };
                next.extend(
                    certain.as_slice().iter().map(|reply| {
                        (self.expander.looks.line_cost(reply.key.board), reply.key, index as u32)
                    }),
                );
            }
            next.sort_unstable();
            next.dedup_by_key(|&mut (_, key, _)| key);
            was_cut |= next.len() > width;
            first = nodes.len();
            nodes.extend(
                next.into_iter().take(width).map(|(_, key, parent)| Node { key, parent: Some(parent) }),
            );
        }
        Ok(if was_cut { Beam::TooNarrow } else { Beam::Hopeless })
    }

    /// The afterstates that the player can reach after every spawn that leaves no win. `None` if all do.
    fn certain_replies(&self, key: Key<W>) -> Option<Replies<W>> {
        let options = self.expander.spawns(key.board).map(|state| self.expander.replies(state, 0));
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
