//! Where the game starts: its start states with their chances, or its seeds. They give the first
//! afterstates, and in the end the value of the game.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rules::board::{Mover, Word};
use rules::{Grid, Tile};
use runtime::control::{Step, Work};

use super::context::Context;
use crate::layers::{Arrivals, Solved, Stored};
use crate::problem::Goal;
use crate::snapshot::{LayerId, Snapshot};
use crate::value::{Objective, Sum, better};

const STATES_A_BATCH: usize = 1 << 12;
/// In the map that finds equal states, whose nodes can be half empty, and then in the list.
const STATE_BYTES: u64 = 160;

pub struct Openings {
    /// The states that have not won, up to symmetry and by ascending sum, each with its chance.
    states: Vec<(Grid, f64)>,
    /// The chance that the opening itself holds the target, if it can.
    won: Option<f64>,
    pub count: u64,
}

impl Openings {
    pub fn new<W: Word>(context: &Context<W>) -> Step<Self> {
        let rules = &context.problem.rules;
        if let Some(position) = rules.from {
            let is_won = rules.is_won(&position);
            let states = Vec::from_iter((!is_won).then_some((position, 1.0)));
            return Ok(Self { states, won: is_won.then_some(1.0), count: 1 });
        }
        // Only its symmetries are used. With the least limit it has no tables of slides to fill.
        let mover = Mover::<u128>::new(rules.shape, Tile::from_exponent(1), &rules.symmetries());
        let mut weights = BTreeMap::new();
        let (mut won, mut total, mut count) = (None, 0.0, 0);
        // Every set of cells is as likely as any other, and so is every order of a sequence's tiles.
        let flow = rules.for_each_start(|start| {
            let weight: f64 = start.tiles().map(|tile| rules.spawn.share(tile)).product();
            (total, count) = (total + weight, count + 1);
            match rules.is_won(&start) {
                true => *won.get_or_insert(0.0) += weight,
                false => {
                    *weights.entry((start.sum(), mover.canonical(u128::pack(&start)))).or_insert(0.0) +=
                        weight
                }
            }
            match context.budget(STATE_BYTES * weights.len() as u64) {
                Ok(_) => ControlFlow::Continue(()),
                Err(pause) => ControlFlow::Break(pause),
            }
        });
        flow.break_value().map_or(Ok(()), Err)?;
        let state = |((_, state), weight): ((u64, u128), f64)| (state.unpack(rules.shape), weight / total);
        Ok(Self { states: weights.into_iter().map(state).collect(), won: won.map(|won| won / total), count })
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.states[..]) as u64
    }

    pub fn with_sum(&self, sum: u64) -> &[(Grid, f64)] {
        let first = |sum| self.states.partition_point(|(state, _)| state.sum() < sum);
        &self.states[first(sum)..first(sum + 1)]
    }

    /// The first afterstates.
    pub fn arrivals<W: Word>(&self, context: &Context<W>) -> Arrivals<W> {
        let (problem, rules, mut arrivals) = (context.problem, &context.problem.rules, Arrivals::default());
        if problem.is_settled_at_once() {
            return arrivals;
        }
        if let Goal::Count { .. } = problem.goal {
            self.states.iter().for_each(|(state, _)| arrivals.open(LayerId::of_sum(state.sum())));
        }
        let replies = self.states.iter().flat_map(|(state, _)| rules.replies(state, 0));
        for (after, phase) in
            replies.map(|(_, after, phase)| (after, phase)).chain(rules.seeds().map(|seed| (seed, 0)))
        {
            if !rules.is_won(&after) && !rules.region.is_past_horizon(after.sum()) {
                let (layer, key) = context.spawner.locate(&after, phase);
                arrivals.insert(layer, key);
            }
        }
        arrivals
    }

    /// The value of the game, once every layer is solved.
    pub fn value<W: Word, O: Objective<N>, const N: usize>(
        &self,
        context: &Context<W>,
        snapshot: &Snapshot,
    ) -> Work<[u64; N]> {
        let (rules, is_listed) = (&context.problem.rules, !snapshot.layers.is_empty());
        if let Some(seed) = rules.first_seed() {
            return Ok(values::<W, O, N>(context, snapshot, &[(seed, 0)])?[0]);
        }
        let mut total = self.won.map_or(Sum::ZERO, |chance| Sum::of::<O>(O::WON, chance));
        for states in self.states.chunks(STATES_A_BATCH) {
            context.control.check_stop()?;
            let (mut afterstates, mut owners, mut best) =
                (Vec::new(), Vec::new(), vec![[0; N]; states.len()]);
            for (owner, (state, _)) in states.iter().enumerate() {
                // A game that is settled at once lists nothing, and needs only its winning moves.
                let replies = rules.replies(state, 0).into_iter();
                for (_, after, phase) in replies.filter(|(_, after, _)| is_listed || rules.is_won(after)) {
                    afterstates.push((after, phase));
                    owners.push((owner, state.gain(&after) as f64));
                }
            }
            for ((owner, gain), value) in
                owners.into_iter().zip(values::<W, O, N>(context, snapshot, &afterstates)?)
            {
                best[owner] = better(best[owner], O::with_gain(value, gain));
            }
            best.into_iter()
                .zip(states)
                .for_each(|(value, &(_, chance))| total.add(Sum::of::<O>(value, chance)));
        }
        Ok(total.mean::<O>(1.0))
    }
}

/// Of afterstates with their phases, from the disk.
fn values<W: Word, O: Objective<N>, const N: usize>(
    context: &Context<W>,
    snapshot: &Snapshot,
    afterstates: &[(Grid, usize)],
) -> Work<Vec<[u64; N]>> {
    let (rules, mut values) = (&context.problem.rules, vec![[0; N]; afterstates.len()]);
    let mut wanted: BTreeMap<LayerId, (Vec<W>, Vec<usize>)> = BTreeMap::new();
    for (place, (after, phase)) in afterstates.iter().enumerate() {
        if rules.is_won(after) {
            values[place] = O::WON;
        } else if !rules.region.is_past_horizon(after.sum()) {
            let (layer, key) = context.spawner.locate(after, *phase);
            wanted.entry(layer).or_default().extend([(key, place)]);
        }
    }
    for (layer, (keys, places)) in wanted {
        let layer = Solved::<W, N>::OnDisk(&context.log, Stored::load(&context.log, snapshot.layer(layer))?);
        let found = layer.values(context.spawner.vectors(), &keys, O::DROPPED)?;
        places.into_iter().zip(found).for_each(|(place, value)| values[place] = value);
    }
    Ok(values)
}
