//! Counts a layer's states, up to symmetry. Values need only the afterstates, so nothing else lists them.

use rules::board::{Mover, Word};
use rules::{Loss, Move, Shape};
use runtime::control::Work;

use super::context::Context;
use super::inflow::Inflow;
use super::opening::Openings;
use crate::layers::{Sink, Source};
use crate::snapshot::{Snapshot, Tally, Unfinished};

/// One state in this many is kept, to divide the next layer's work by.
const SAMPLE_STEP: usize = 512;
const BATCH: usize = 256;

pub struct Census<W> {
    shape: Shape,
    mover: Mover<W>,
    /// Each cell that can take a spawn, with the bit at which each symmetry puts it.
    spawn_cells: Vec<(usize, [u8; 8])>,
    /// Of the last layer's states.
    sample: Vec<W>,
}

impl<W: Word> Census<W> {
    pub fn new(context: &Context<W>) -> Self {
        let (rules, mover) = (&context.problem.rules, Mover::for_rules(&context.problem.rules));
        let spawn_cells = (0..rules.shape.cells()).filter(|&cell| rules.may_spawn_in(cell));
        let shifts =
            |cell| (cell, mover.images(W::default().with(cell, 1)).map(|image: W| image.lowest_bit() as u8));
        Self { shape: rules.shape, spawn_cells: spawn_cells.map(shifts).collect(), mover, sample: Vec::new() }
    }

    /// Gives the last listed layer its tally. `held` is the memory that the caller holds.
    pub fn tally(
        &mut self,
        context: &Context<W>,
        openings: &Openings,
        snapshot: &mut Snapshot,
        held: u64,
    ) -> Work<()> {
        let (layer, below) =
            snapshot.layers.split_last_mut().expect("a layer is listed before it is counted");
        let (inflow, images) = (Inflow::new(context, layer.id(), below)?, self.mover.image_count());
        let produce = |task: usize, sink: &mut Sink<W>| {
            let Some((_, tile, block)) = inflow.blocks.get(task) else {
                let starts = openings.with_sum(layer.sum).iter();
                starts.for_each(|(state, _)| sink.take(&[self.mover.canonical(W::pack(state))]));
                return Ok(());
            };
            let (tile, mut states) = (W::from(tile.exponent().into()), Vec::new());
            for keys in block.read(&context.log)?.chunks(BATCH) {
                for turns in keys.iter().map(|&key| self.mover.images(context.spawner.board(key))) {
                    for (_, shifts) in self.spawn_cells.iter().filter(|(cell, _)| turns[0].get(*cell) == 0) {
                        let spawned = turns[..images]
                            .iter()
                            .zip(shifts)
                            .map(|(&turn, &shift)| turn | tile << shift.into());
                        states.push(spawned.fold(W::low_ones(128), W::min));
                    }
                }
                sink.take(&states);
                states.clear();
            }
            Ok(())
        };
        let is_dead = |&state: &W| {
            (0..self.shape.cells()).fold(true, |is_full, cell| is_full & (state.get(cell) != 0))
                && (context.problem.rules.loss == Loss::BoardFull
                    || [Move::Left, Move::Up]
                        .iter()
                        .all(|&towards| self.mover.slide(state, towards) == state))
        };
        let count = |states: Vec<W>| {
            let sample = Vec::from_iter(states.iter().copied().step_by(SAMPLE_STEP));
            (states.len() as u64, states.iter().filter(|state| is_dead(state)).count() as u64, sample)
        };
        let source = Source {
            tasks: inflow.blocks.len() + 1,
            produce: &produce,
            sample: &self.sample,
            size: inflow.size,
            sum: layer.sum,
            numberer: &context.numberer,
        };
        let (Unfinished { mut gathering, mut tally, .. }, mut sample) =
            (snapshot.unfinished.take().unwrap_or_default(), Vec::new());
        let add = |(states, dead, piece): (u64, u64, Vec<W>)| {
            (tally.states, tally.dead) = (tally.states + states, tally.dead + dead);
            sample.extend(piece);
            Ok(())
        };
        context
            .gathering(held, |gatherer| gatherer.gather(&source, &mut gathering, count, add))
            .inspect_err(|_| snapshot.unfinished = Some(Unfinished { gathering, tally, blocks: None }))?;
        (self.sample, layer.tally) = (sample, Some(Tally { afterstates: layer.boards, ..tally }));
        Ok(())
    }
}
