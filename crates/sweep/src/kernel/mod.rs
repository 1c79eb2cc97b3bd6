//! Decides boards, millions at a time: a board is safe when every spawn leaves it a move to a safe board.
//!
//! `docs/sweep.md` follows one board through it. In short, [`across`] finds the states that a move
//! across the lines saves, [`along`] finds those that a move along them saves, [`regroup`] brings
//! the first into the layout of the second, and both use [`product`].
//!
//! Each step is a list of *families*, which threads take in turn. A family needs only a few matrices
//! of the layers above, so those layers need not fit in memory.

mod across;
mod along;
mod builder;
mod gather;
mod itinerary;
mod join;
mod lines;
mod moves;
mod product;
mod regroup;
mod scratch;
mod shelf;
mod slice;
mod tables;
mod view;
mod words;

pub use join::join;
pub use lines::LineMoves;
pub use scratch::Scratch;
pub use slice::Slice;
pub use tables::Tables;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Instant;

use rayon::prelude::*;
use rules::{Player, Spawn};
use runtime::Vectors;
use runtime::control::{Control, Work, lock};
use runtime::error::Result;

use crate::game::{Census, Game, Weight};
use crate::layout::{Bits, MatrixKey};
use across::CrossFamily;
use along::{Crossed, Family};
use product::Buffers;
use view::{Half, View};

/// The finished layers that moves lead into.
pub trait Above: Sync {
    /// Any matrix, stored or not. With `is_inverted`, a 1 stands for a lost board.
    fn matrix(&self, sum: u64, key: MatrixKey, is_inverted: bool) -> Result<Bits>;
}

/// Takes the matrices of a family and of its flip, which are still to be [`join`]ed. They have the boards that
/// survive the spawns in their near half. The rows that the slice does not cover are safe.
pub type Sink<'a> = &'a (dyn Fn(&Slice, Vec<(MatrixKey, Bits)>) -> Result<()> + Sync);

/// The seconds that all threads have worked on each material, by its weight.
pub type Spent = BTreeMap<Weight, f64>;

/// Which moves to look for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quest {
    Safe,
    /// The player `any` must have no such move,
    Unsafe,
    /// and must have such a one.
    Legal,
}

/// One value of the spawn, and one question about the moves that follow it.
#[derive(Clone, Copy)]
struct Probe {
    code: u8,
    /// Of the layer that the moves lead into.
    sum: u64,
    quest: Quest,
}

fn quests(game: &Game) -> &'static [Quest] {
    if game.rules.player == Player::Any { &[Quest::Unsafe, Quest::Legal] } else { &[Quest::Safe] }
}

/// A layer has this many probes, or none.
pub fn most_probes(game: &Game) -> usize {
    let spawns = match &game.rules.spawn {
        Spawn::Sequence(_) => 1,
        values => values.tiles().iter().filter(|&&tile| tile < game.top).count(),
    };
    spawns * quests(game).len()
}

/// Work on one layer.
pub struct Job<'a> {
    tables: &'a Tables,
    above: &'a dyn Above,
    control: &'a Control,
    vectors: Vectors,
    /// How many families may be in hand at once.
    threads: usize,
    sum: u64,
    probes: Vec<Probe>,
    spent: Mutex<Spent>,
}

impl<'a> Job<'a> {
    pub fn new(
        tables: &'a Tables,
        above: &'a dyn Above,
        control: &'a Control,
        vectors: Vectors,
        threads: usize,
        sum: u64,
    ) -> Self {
        let game = &tables.game;
        let quests = quests(game);
        let probes = game.spawns_at(sum).flat_map(|tile| {
            quests.iter().map(move |&quest| Probe { code: game.code(tile), sum: sum + tile.value(), quest })
        });
        Self {
            tables,
            above,
            control,
            vectors,
            threads,
            sum,
            probes: probes.collect(),
            spent: Mutex::default(),
        }
    }

    /// Works in rounds that fit the scratch memory, and cuts a slice that is too large for one.
    pub fn decide(
        &self,
        slices: Vec<Slice>,
        census: &Census,
        scratch: &mut Scratch,
        sink: Sink,
    ) -> Work<Spent> {
        let (mut waiting, mut round, mut held) = (VecDeque::from(slices), Vec::new(), 0);
        while let Some(slice) = waiting.pop_front() {
            let families = CrossFamily::all(self, &slice);
            let bytes: u64 = families.iter().map(CrossFamily::bytes).sum();
            if bytes > scratch.quota {
                // The cut goes by an estimate, so it aims a little low.
                let count = (bytes + bytes / 8).div_ceil(scratch.quota.max(1)).min(u16::MAX.into());
                let mut parts =
                    slice.cut(self.tables, census, (1..count).map(|part| part as f64 / count as f64));
                parts.retain(|part| !part.weights.is_empty());
                if parts.len() > 1 && parts.iter().all(|part| *part != slice) {
                    parts.into_iter().rev().for_each(|part| waiting.push_front(part));
                    continue;
                }
                // It cannot be cut any finer, so the tables make way for it.
                self.tables.give_up(bytes - scratch.quota);
                scratch.quota = bytes;
            }
            if held + bytes > scratch.quota && !round.is_empty() {
                self.decide_round(std::mem::take(&mut round), scratch, sink)?;
                held = 0;
            }
            held += bytes;
            round.push((slice, families));
        }
        self.decide_round(round, scratch, sink)?;
        Ok(std::mem::take(&mut lock(&self.spent)))
    }

    fn decide_round(
        &self,
        mut round: Vec<(Slice, Vec<CrossFamily>)>,
        scratch: &mut Scratch,
        sink: Sink,
    ) -> Work<()> {
        let sizes =
            Vec::from_iter(round.iter().flat_map(|(_, families)| families).map(|family| family.vectors));
        let mut spaces = scratch.carve(&sizes)?;
        let families = round.iter_mut().flat_map(|(_, families)| families).zip(&mut spaces);
        let tasks = families.map(|(family, space)| (family.weights, (family, space)));
        self.in_turn(tasks.collect(), |(family, space), buffers| family.solve(self, space, &mut buffers[0]))?;

        let mut spaces = spaces.iter();
        let crossed = Vec::from_iter(round.iter().map(|(_, families)| {
            Crossed::from_iter(
                families
                    .iter()
                    .zip(&mut spaces)
                    .map(|(family, space)| ((family.view, family.weights[0]), (family, &**space))),
            )
        }));
        let mut tasks = Vec::new();
        for ((slice, _), crossed) in round.iter().zip(&crossed) {
            for (number, view) in
                self.tables.views.iter().enumerate().filter(|(_, view)| view.lines[0] >= view.lines[1])
            {
                let is_even = view.lines[0] == view.lines[1];
                for [near, far] in self
                    .family_weights(slice, view, [Half::Near, Half::Far])
                    .filter(|[near, far]| !is_even || near <= far)
                {
                    let family = |view, weights| Family { job: self, slice, crossed, view, weights };
                    let flipped =
                        (!is_even || near < far).then(|| family(number + usize::from(!is_even), [far, near]));
                    tasks.push(([near, far], (family(number, [near, far]), flipped)));
                }
            }
        }
        self.in_turn(tasks, |(family, flipped), buffers| {
            let mut halfway = family.solve(buffers)?;
            halfway.extend(flipped.map_or(Ok(Vec::new()), |flipped| flipped.solve(buffers))?);
            Ok(sink(family.slice, halfway)?)
        })
    }

    /// The ways to share a slice's weight between two halves.
    fn family_weights(
        &self,
        slice: &Slice,
        view: &View,
        halves: [Half; 2],
    ) -> impl Iterator<Item = [Weight; 2]> {
        let [first, second] = halves
            .map(|half| view.size_of(half))
            .map(|(lines, length)| self.tables.layout.halves(lines, length));
        let whole = slice.material.weight;
        let ways = whole.parts().map(move |part| [part, whole - part]);
        ways.filter(|&halves| {
            self.tables.game.may_join(halves) && first.has_weight(halves[0]) && second.has_weight(halves[1])
        })
    }

    /// Orders families so that those which fetch the same matrices come close together.
    ///
    /// A matrix serves the families whose word half has the weight of either of its sides, and the sums of the small
    /// tiles on those sides lie equally far from the middle. In an exact game the large tiles must match too. In a
    /// coarse one they merge by choice, so only the small sum counts, but for multiples of the threshold.
    fn turn(&self, [lane_half, word_half]: [Weight; 2]) -> (Weight, u32, u64) {
        let game = &self.tables.game;
        let above = self
            .probes
            .iter()
            .map(|probe| probe.sum)
            .sum::<u64>()
            .checked_div(self.probes.len() as u64)
            .unwrap_or(self.sum);
        let doubled = 2 * u64::from(word_half.small()) * game.unit.value();
        if game.is_coarse() {
            let period = 2 * game.large.value();
            let distance = doubled.abs_diff(above) % period;
            return (Weight::default(), 0, distance.min(period - distance));
        }
        let material = lane_half + word_half;
        let small_above = above - self.sum + u64::from(material.small()) * game.unit.value();
        let lighter = if doubled < small_above { word_half } else { lane_half };
        (material, lighter.large(), doubled.abs_diff(small_above))
    }

    /// Threads take the tasks one by one, each of which comes with the weights of its lane half and its word half.
    /// A thread has buffers for two probes.
    fn in_turn<T: Send>(
        &self,
        mut tasks: Vec<([Weight; 2], T)>,
        work: impl Fn(T, &mut [Buffers; 2]) -> Work<()> + Sync,
    ) -> Work<()> {
        tasks.sort_by_cached_key(|&(halves, _)| self.turn(halves));
        let tasks = Mutex::new(tasks.into_iter());
        (0..self.threads).into_par_iter().with_max_len(1).try_for_each(|_| {
            let (next, buffers) = (|| lock(&tasks).next(), &mut Default::default());
            let worked = std::iter::from_fn(next).try_for_each(|([lane_half, word_half], task)| {
                self.control.check_stop()?;
                let started = Instant::now();
                work(task, buffers)?;
                *lock(&self.spent).entry(lane_half + word_half).or_default() +=
                    started.elapsed().as_secs_f64();
                Ok(())
            });
            worked.inspect_err(|_| lock(&tasks).by_ref().for_each(drop))
        })
    }
}
