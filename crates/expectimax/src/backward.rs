//! Gives each afterstate of a layer its value, from the solved layers one spawn above it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use rayon::prelude::*;

use super::average::{Above, Outlook, Scratch};
use super::engine::{Engine, Layer, Snapshot};
use super::frames;
use super::index::{Entry, Index};
use super::per_thread::PerThread;
use super::table::{self, Stored};
use super::value::{Objective, Sum, Worth, better};
use rules::Tile;
use rules::board::Word;
use runtime::control::Work;
use runtime::error::Result;
use store::{Block, Extent, Record, Shelf};

/// Boards whose moves are looked up together when the layers above are in memory.
const BATCH: usize = 256;
/// What a state's moves take on their way to a layer on disk and back, in lists that double as they grow.
const STATE_BYTES: u64 = 512;
const OPENINGS_A_BATCH: usize = 1 << 12;

pub struct Backward<'a, W, O, const N: usize> {
    engine: &'a Engine<'a, W>,
    /// By sum: those of the layers within reach that fit.
    window: BTreeMap<u64, Index<W, N>>,
    scratch: PerThread<Scratch<W, N>>,
    objective: PhantomData<fn() -> O>,
}

impl<'a, W: Word, O: Objective<N>, const N: usize> Backward<'a, W, O, N> {
    pub fn new(engine: &'a Engine<'a, W>) -> Self {
        Self { engine, window: BTreeMap::new(), scratch: PerThread::new(), objective: PhantomData }
    }

    /// Where the layer's values are.
    pub fn solve(&mut self, layer: &Layer, snapshot: &Snapshot) -> Work<Extent> {
        let Engine { game, log, gatherer, .. } = self.engine;
        let outgrown = self.window.split_off(&(layer.sum + game.rules.spawn.largest().value() + 1));
        let spare = outgrown.into_values().next().filter(|spare| spare.bytes() < gatherer.budget / 16);
        for tile in game.tiles_at(layer.sum) {
            self.load(snapshot.layer(layer.sum + tile.value()))?;
        }
        let mut index = self.fits(layer).then(|| Index::new(layer.boards, spare));
        let (shelf, outlook) = (Shelf::load(log, layer.shelf)?, self.outlook(layer.sum, snapshot)?);

        // From the disk, the more moves are looked up together, the less often each block is read.
        let room = gatherer.budget
            / 3
            / (rayon::current_num_threads() * game.rules.shape.cells()) as u64
            / STATE_BYTES;
        let is_in_memory = outlook.spawns.iter().all(|(.., layer)| matches!(layer, Above::InMemory(_)));
        let batch = room.clamp(1, if is_in_memory { BATCH as u64 } else { 1 << 22 }) as usize;
        let block_size = shelf.blocks.iter().map(Block::count).max().unwrap_or(1);
        let blocks_a_task = (batch / block_size).max(1);
        let tasks_a_round = (gatherer.budget as usize / 16 / (9 * N * blocks_a_task * block_size))
            .max(rayon::current_num_threads());

        let (mut entries, mut slots) =
            index.as_mut().map(|index| (&mut index.entries[1..], &mut index.slots)).unzip();
        let mut extents = Vec::new();
        for round in shelf.blocks.chunks(tasks_a_round * blocks_a_task) {
            let count = |blocks: &[Block]| blocks.iter().map(Block::count).sum::<usize>();
            let mut take =
                |blocks| entries.as_mut().and_then(|entries| entries.split_off_mut(..count(blocks)));
            let tasks: Vec<_> = round.chunks(blocks_a_task).map(|blocks| (blocks, take(blocks))).collect();
            let aside = || {
                log.flush()?;
                let Some(slots) = slots.take() else { return Ok(()) };
                slots.clear(layer.boards);
                shelf.blocks.iter().try_for_each(|block| block.read::<W>(log).map(|keys| slots.insert(&keys)))
            };
            let solve = |(blocks, entries)| self.solve_blocks(blocks, entries, &outlook, batch);
            let (aside, records) = rayon::join(aside, || {
                tasks.into_par_iter().with_max_len(1).map(solve).collect::<Work<Vec<_>>>()
            });
            aside?;
            for record in records?.iter().flatten() {
                extents.push(log.append(record)?);
            }
        }
        self.window.extend(index.filter(|_| layer.boards > 0).map(|index| (layer.sum, index)));
        Ok(log.append_list(&extents)?)
    }

    /// Half the budget is for layers, and the rest for the work on them.
    fn fits(&self, layer: &Layer) -> bool {
        let held: u64 = self.window.values().map(Index::bytes).sum();
        held.saturating_add(Index::<W, N>::bytes_for(layer.boards)) <= self.engine.gatherer.budget / 2
    }

    fn load(&mut self, layer: Option<&Layer>) -> Work<()> {
        let Some(layer) = layer.filter(|layer| !self.window.contains_key(&layer.sum) && self.fits(layer))
        else {
            return Ok(());
        };
        let (log, mut index) = (&self.engine.log, Index::new(0, None));
        let stored = Stored::load(log, Some(layer))?;
        index.entries.reserve_exact(layer.boards as usize);
        index.slots.clear(layer.boards);
        for (number, block) in stored.shelf.blocks.iter().enumerate() {
            self.engine.gatherer.control.check_stop()?;
            let keys = block.read(log)?;
            index.slots.insert(&keys);
            index.entries.extend(
                keys.into_iter().zip(stored.values(log, number)?).map(|(key, value)| Entry { key, value }),
            );
        }
        self.window.insert(layer.sum, index);
        Ok(())
    }

    fn outlook(&self, sum: u64, snapshot: &Snapshot) -> Result<Outlook<'_, W, N>> {
        let Engine { game, log, .. } = self.engine;
        let (spawn, tiles) = (&game.rules.spawn, game.tiles_at(sum));
        let above = |tile: &Tile| match self.window.get(&(sum + tile.value())) {
            Some(index) => Ok(Above::InMemory(index)),
            None => Stored::load(log, snapshot.layer(sum + tile.value())).map(Above::OnDisk),
        };
        let spawn_of = |tile: &Tile| Ok((*tile, spawn.share(*tile), above(tile)?));
        Ok(Outlook {
            log,
            spawns: tiles.iter().map(spawn_of).collect::<Result<_>>()?,
            winning: spawn.tiles_at(sum)[tiles.len()..]
                .iter()
                .map(|&tile| spawn.share(tile))
                .reduce(|a, b| a + b),
        })
    }

    fn solve_blocks(
        &self,
        blocks: &[Block],
        entries: Option<&mut [Entry<W, N>]>,
        outlook: &Outlook<W, N>,
        batch: usize,
    ) -> Work<Vec<Record>> {
        let Engine { log, gatherer, spawner, .. } = self.engine;
        gatherer.control.check_stop()?;
        let keys = blocks.iter().map(|block| block.read(log)).collect::<Result<Vec<_>>>()?.concat();
        let mut values = Vec::with_capacity(keys.len());
        for batch in spawner.batches(&keys, batch) {
            outlook.average::<O>(spawner, batch, &mut self.scratch.own(), &mut values)?;
        }
        for (entry, (&key, &value)) in entries.into_iter().flatten().zip(keys.iter().zip(&values)) {
            *entry = Entry { key, value };
        }
        gatherer.control.progress.advance(keys.len() as u64);
        let mut rest = &values[..];
        Ok(blocks.iter().filter_map(|block| rest.split_off(..block.count())).map(table::encode).collect())
    }

    /// The value of the game, once every layer is solved.
    pub fn start(&self, snapshot: &Snapshot) -> Work<Worth> {
        let Engine { game, log, openings, gatherer, .. } = self.engine;
        let rules = &game.rules;
        let mut total = openings.won.map_or(Sum::ZERO, |chance| Sum::of::<O>(O::WON, chance));
        for (&sum, states) in &openings.layers {
            let above = Above::<W, N>::OnDisk(Stored::load(log, snapshot.layer(sum))?);
            for states in states.chunks(OPENINGS_A_BATCH) {
                gatherer.control.check_stop()?;
                let (mut keys, mut moves, mut best) = (Vec::new(), Vec::new(), vec![[0; N]; states.len()]);
                for (number, state) in states.iter().map(|(state, _)| state.unpack(rules.shape)).enumerate() {
                    for (_, after, _) in rules.replies(&state, 0) {
                        if rules.is_won(&after) {
                            best[number] = O::WON;
                        } else {
                            keys.push(frames::key(&after));
                            moves.push((number, state.gain(&after) as f64));
                        }
                    }
                }
                let (places, mut values) = (Vec::from_iter(0..keys.len() as u32), vec![[0; N]; keys.len()]);
                above.look_up::<O>(log, gatherer.vectors, &keys, &places, &mut values)?;
                for ((number, gain), value) in moves.into_iter().zip(values) {
                    best[number] = better(best[number], O::with_gain(value, gain));
                }
                best.into_iter()
                    .zip(states)
                    .for_each(|(value, &(_, chance))| total.add(Sum::of::<O>(value, chance)));
            }
        }
        Ok(O::worth(total.mean::<O>(1.0)))
    }
}
