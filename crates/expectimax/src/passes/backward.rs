//! Gives each afterstate of a layer its value, from the solved layers one spawn above it.
//!
//! Half the memory is for those layers. One that does not fit is read from the disk, in batches so large that
//! each of its blocks serves many look-ups.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rules::Tile;
use rules::board::Word;
use runtime::control::Work;
use runtime::error::Result;
use store::{BoardBlock, BoardSet, Extent, Record};

use super::average::{Buffers, Successors};
use super::context::Context;
use crate::layers::{Arrivals, Index, Room, Solved, Stored};
use crate::moves::Spawner;
use crate::per_thread::PerThread;
use crate::problem::Goal;
use crate::snapshot::{Layer, LayerId, Snapshot, Unfinished};
use crate::value::Objective;

/// Afterstates whose moves are looked up together, when the layers above are in memory and when they are not.
const BATCH: u64 = 256;
const MOST_DISK_BATCH: u64 = 1 << 22;
/// What a state's moves take on their way to a layer on disk and back, in lists that double as they grow.
const STATE_BYTES: u64 = 512;
/// Values are written, and a pause is possible, after each thread has solved at most this many afterstates.
const MOST_A_ROUND: u64 = 1 << 22;

/// [`Successors::average`] for the run's objective. As a pointer, it spares compiling this module for each.
type Average<W, const N: usize> =
    fn(&Successors<W, N>, &Spawner<W>, &[W], &mut Buffers<W, N>, &mut Vec<[u64; N]>) -> Result<()>;

pub struct Backward<'a, W: Word, const N: usize> {
    context: &'a Context<'a, W>,
    arrivals: &'a mut Arrivals<W>,
    budget: u64,
    /// The solved layers that are still needed, as far as they fit.
    window: BTreeMap<LayerId, Index<'a, W, N>>,
    buffers: PerThread<Buffers<W, N>>,
    average: Average<W, N>,
}

impl<'a, W: Word, const N: usize> Backward<'a, W, N> {
    /// `held` is the memory that the caller holds, besides the arrivals.
    pub fn new<O: Objective<N>>(
        context: &'a Context<'a, W>,
        arrivals: &'a mut Arrivals<W>,
        snapshot: &Snapshot,
        held: u64,
    ) -> Work<Self> {
        let budget = context.budget(held + arrivals.bytes())?;
        let average: Average<W, N> = |successors, spawner, batch, buffers, values| {
            successors.average::<O>(spawner, batch, buffers, values)
        };
        let mut backward =
            Self { context, arrivals, budget, window: BTreeMap::new(), buffers: PerThread::new(), average };
        for layer in snapshot.layers.iter().filter(|layer| layer.values.is_some()) {
            context.control.check_stop()?;
            backward.value_arrivals(layer.id(), snapshot)?;
        }
        Ok(backward)
    }

    /// Solves the layer at this place in the snapshot.
    pub fn solve(&mut self, at: usize, snapshot: &mut Snapshot) -> Work<()> {
        let (Context { problem, log, .. }, layer) = (self.context, snapshot.layers[at].clone());
        let (id, reach) = (layer.id(), layer.id().after(problem.rules.spawn.largest()));
        let outgrown = self.window.split_off(&LayerId { sum: reach.sum + 1, ..reach });
        let spare = outgrown.into_values().next().filter(|spare| spare.bytes() < self.budget / 16);
        for &tile in problem.tiles_at(id.spawn_sum()) {
            self.load(snapshot.layer(id.after(tile)))?;
        }
        let written = snapshot.unfinished.take().and_then(|unfinished| unfinished.blocks);
        let mut written: Vec<Extent> =
            written.map(|list| log.read_list(list)).transpose()?.unwrap_or_default();
        // A layer that is taken up half-way is loaded when it is next needed.
        let mut index =
            if written.is_empty() && layer.boards > 0 { self.new_index(&layer, spare) } else { None };

        let worked = self.solve_rounds(&layer, &self.successors(id, snapshot)?, index.as_mut(), &mut written);
        let values = Some(log.append_list(&written)?);
        worked.inspect_err(|_| {
            snapshot.unfinished = Some(Unfinished { blocks: values, ..Unfinished::default() })
        })?;
        snapshot.layers[at].values = values;
        self.window.extend(index.map(|index| (id, index)));
        Ok(self.value_arrivals(id, snapshot)?)
    }

    /// Appends the place of each further block of values to `written`.
    fn solve_rounds(
        &self,
        layer: &Layer,
        successors: &Successors<W, N>,
        index: Option<&mut Index<W, N>>,
        written: &mut Vec<Extent>,
    ) -> Work<()> {
        let (log, threads) = (&self.context.log, rayon::current_num_threads() as u64);
        let keys_on_disk = BoardSet::load(log, layer.keys)?;
        let is_on_disk = |(.., solved): &(Tile, f64, Solved<W, N>)| matches!(solved, Solved::OnDisk(..));
        let most = if successors.spawns.iter().any(is_on_disk) { MOST_DISK_BATCH } else { BATCH };
        let cells = self.context.problem.rules.shape.cells() as u64;
        let batch = (self.budget / 3 / threads / cells / STATE_BYTES).clamp(1, most) as usize;
        let block_size = keys_on_disk.blocks.iter().map(BoardBlock::count).max().unwrap_or(1);
        let blocks_a_task = (batch / block_size).max(1);
        // A value takes at most 9 bytes a code while it waits to be written.
        let boards_a_round = (self.budget / 16 / (9 * N as u64)).min(threads * MOST_A_ROUND) as usize;
        let tasks_a_round = (boards_a_round / (blocks_a_task * block_size)).max(threads as usize);

        let (mut finder, mut room) = index.map(Index::parts).unzip();
        for round in keys_on_disk.blocks[written.len()..].chunks(tasks_a_round * blocks_a_task) {
            self.context.check_pause()?;
            let mut room_for = |blocks: &[BoardBlock]| {
                room.as_mut().map(|room| room.split_off(blocks.iter().map(BoardBlock::count).sum()))
            };
            let tasks = Vec::from_iter(round.chunks(blocks_a_task).map(|blocks| (blocks, room_for(blocks))));
            let aside = || -> Result<()> {
                let Some(finder) = &mut finder else { return Ok(()) };
                round.iter().try_for_each(|block| block.read::<W>(log).map(|keys| finder.insert(&keys)))
            };
            let solve = |(blocks, room)| self.solve_blocks(blocks, room, successors, batch);
            let (aside, records) =
                rayon::join(aside, || tasks.into_par_iter().with_max_len(1).map(solve).collect::<Vec<_>>());
            aside?;
            for records in records {
                for record in records? {
                    written.push(log.append(&record)?);
                }
            }
        }
        Ok(())
    }

    fn solve_blocks(
        &self,
        blocks: &[BoardBlock],
        room: Option<Room<W, N>>,
        successors: &Successors<W, N>,
        batch: usize,
    ) -> Work<Vec<Record>> {
        let Context { problem, log, control, spawner, .. } = self.context;
        control.check_stop()?;
        let mut keys = blocks[0].read(log)?;
        for block in &blocks[1..] {
            keys.extend(block.read::<W>(log)?);
        }
        let mut values = Vec::with_capacity(keys.len());
        for batch in spawner.batches(&keys, batch) {
            let buffers = &mut self.buffers.get_or_default().borrow_mut();
            (self.average)(successors, spawner, batch, buffers, &mut values)?;
        }
        if let Some(room) = room {
            room.fill(&keys, &values);
        }
        match problem.goal {
            // To solve a board of a region takes little time beside choosing it.
            Goal::Grown { .. } => control.progress.skip(keys.len() as u64),
            _ => control.progress.advance(keys.len() as u64),
        }
        let mut rest = &values[..];
        Ok(blocks.iter().filter_map(|block| rest.split_off(..block.count())).map(Stored::encode).collect())
    }

    fn new_index(&self, layer: &Layer, spare: Option<Index<'a, W, N>>) -> Option<Index<'a, W, N>> {
        let held: u64 = self.window.values().map(Index::bytes).sum();
        Index::new(layer, &self.context.numberer, (self.budget / 2).saturating_sub(held), spare)
    }

    /// Brings a solved layer into the window, if it is not there and fits.
    fn load(&mut self, layer: Option<&Layer>) -> Work<()> {
        let wanted = layer.filter(|layer| layer.boards > 0 && !self.window.contains_key(&layer.id()));
        let Some((layer, mut index)) = wanted.and_then(|layer| Some((layer, self.new_index(layer, None)?)))
        else {
            return Ok(());
        };
        let (log, (mut finder, mut room)) = (&self.context.log, index.parts());
        let stored = Stored::load(log, Some(layer))?;
        for (number, block) in stored.keys.blocks.iter().enumerate() {
            self.context.control.check_stop()?;
            let keys = block.read(log)?;
            finder.insert(&keys);
            room.split_off(keys.len()).fill(&keys, &stored.values(log, number)?);
        }
        self.window.insert(layer.id(), index);
        Ok(())
    }

    fn solved(&self, id: LayerId, snapshot: &Snapshot) -> Result<Solved<'_, W, N>> {
        let Context { problem, log, .. } = self.context;
        match self.window.get(&id) {
            Some(index) => Ok(Solved::InMemory(index)),
            None if problem.rules.region.is_past_horizon(id.sum) => Ok(Solved::PastHorizon),
            None => Ok(Solved::OnDisk(log, Stored::load(log, snapshot.layer(id))?)),
        }
    }

    fn successors(&self, layer: LayerId, snapshot: &Snapshot) -> Result<Successors<'_, W, N>> {
        let (problem, sum) = (self.context.problem, layer.spawn_sum());
        let (spawn, tiles) = (&problem.rules.spawn, problem.tiles_at(sum));
        let after = |&tile: &Tile| Ok((tile, spawn.share(tile), self.solved(layer.after(tile), snapshot)?));
        let winning = spawn.tiles_at(sum)[tiles.len()..].iter().map(|&tile| spawn.share(tile));
        Ok(Successors {
            layer,
            spawns: tiles.iter().map(after).collect::<Result<_>>()?,
            winning: winning.reduce(|a, b| a + b),
            arrivals: self.arrivals,
        })
    }

    /// Notes the values that moves into this solved layer from far below will need.
    fn value_arrivals(&mut self, id: LayerId, snapshot: &Snapshot) -> Result<()> {
        // Such moves kill a tile.
        if id.forgotten.tiles > 0 {
            let keys = self.arrivals.keys(id);
            let values = self.solved(id, snapshot)?.values(self.context.spawner.vectors(), &keys, None)?;
            self.arrivals.set_values(id, &keys, &values);
        }
        Ok(())
    }
}
