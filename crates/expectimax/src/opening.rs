//! The start states, with their chances.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::frames;
use rules::board::{Mover, Word};
use rules::{Grid, Rules, Tile};
use runtime::control::{Control, Step};

pub struct Openings<W> {
    /// By tile sum: states that have not won, up to symmetry, each with its chance.
    pub layers: BTreeMap<u64, Vec<(W, f64)>>,
    /// The chance that the opening itself holds the target, if it can.
    pub won: Option<f64>,
    pub count: u64,
}

impl<W: Word> Openings<W> {
    /// `held` is the memory that is taken already.
    pub fn new(rules: &Rules, control: &Control, held: u64) -> Step<Self> {
        let mover = Mover::<W>::new(rules.shape, Tile::from_exponent(1));
        let (mut openings, mut total) = (Self { layers: BTreeMap::new(), won: None, count: 0 }, 0.0);
        // Every set of cells is as likely as any other, and so is every order of a sequence's tiles.
        let flow = rules.for_each_start(|start| {
            let spawned = start.tiles().filter(|_| rules.from.is_none());
            let weight: f64 = spawned.map(|tile| rules.spawn.share(tile)).product();
            total += weight;
            openings.count += 1;
            match rules.is_won(&start) {
                true => *openings.won.get_or_insert(0.0) += weight,
                false => openings
                    .layers
                    .entry(start.sum())
                    .or_default()
                    .push((mover.canonical(W::pack(&start)), weight)),
            }
            match control.check_memory(held + 2 * size_of::<(W, f64)>() as u64 * openings.count) {
                Ok(()) => ControlFlow::Continue(()),
                Err(pause) => ControlFlow::Break(pause),
            }
        });
        flow.break_value().map_or(Ok(()), Err)?;
        for states in openings.layers.values_mut() {
            states.sort_by_key(|&(state, _)| state);
            let merged =
                |same: &[(W, f64)]| (same[0].0, same.iter().map(|&(_, weight)| weight).sum::<f64>() / total);
            *states = states.chunk_by(|a, b| a.0 == b.0).map(merged).collect();
        }
        Ok(Self { won: openings.won.map(|weight| weight / total), ..openings })
    }

    pub fn at(&self, sum: u64) -> &[(W, f64)] {
        self.layers.get(&sum).map_or(&[], Vec::as_slice)
    }

    pub fn bytes(&self) -> u64 {
        self.layers.values().map(|states| size_of_val(&states[..]) as u64).sum()
    }
}

/// The keys of the moves that do not win.
pub fn keys<W: Word>(rules: &Rules, state: &Grid) -> impl Iterator<Item = W> {
    let replies = rules.replies(state, 0).into_iter().filter(|(_, after, _)| !rules.is_won(after));
    replies.map(|(_, after, _)| frames::key(&after))
}
