//! Gives each afterstate of a layer its value, from the solved layers one spawn above it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use rayon::prelude::*;

use super::engine::{Engine, Layer, Snapshot};
use super::frames;
use super::index::{Entry, Index};
use super::table::{self, Stored};
use super::value::{Mean, Objective, Worth, better};
use crate::board::Word;
use crate::control::Work;
use crate::error::{Error, Result};
use crate::rules::{MAX_CELLS, Tile};
use crate::store::{Block, Extent, Record, Shelf};

/// Boards whose moves are looked up together when the layers above are in memory.
const BATCH: usize = 128;
/// What a move takes on its way to a layer on disk and back, with lists that double as they grow.
const MOVE_BYTES: u64 = 128;
const OPENINGS_A_BATCH: usize = 1 << 12;

pub struct Backward<'a, W, O, const N: usize> {
    engine: &'a Engine<'a, W>,
    /// By sum: those of the layers within reach that fit.
    window: BTreeMap<u64, Index<W, N>>,
    objective: PhantomData<fn() -> O>,
}

enum Above<'a, W, const N: usize> {
    InMemory(&'a Index<W, N>),
    OnDisk(Stored),
}

/// What the spawns of a layer lead to.
struct Spawns<'a, W, const N: usize> {
    tiles: &'a [Tile],
    layers: Vec<Above<'a, W, N>>,
    shares: Vec<f64>,
    /// The share of the spawns that win on the spot, if any do.
    winning: Option<f64>,
}

/// The moves after one value of spawn.
#[derive(Clone, Default)]
struct Moves<W> {
    count: usize,
    keys: Vec<W>,
    /// The state that each is made from.
    states: Vec<u32>,
    gains: Vec<f64>,
}

#[derive(Default)]
struct Scratch<W, const N: usize> {
    moves: Vec<Moves<W>>,
    /// By state: the value of its best move.
    best: Vec<[u64; N]>,
    /// By afterstate: how many cells can take a spawn.
    cells: Vec<u8>,
}

impl<'a, W: Word, O: Objective<N>, const N: usize> Backward<'a, W, O, N> {
    pub fn new(engine: &'a Engine<'a, W>) -> Self {
        Self { engine, window: BTreeMap::new(), objective: PhantomData }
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
        let (shelf, spawns) = (Shelf::load(log, layer.shelf)?, self.spawns(layer.sum, snapshot)?);

        // From the disk, the more moves are looked up together, the less often each block is read.
        let moves = (4 * game.rules.shape.cells() * spawns.tiles.len().max(1)) as u64;
        let room = gatherer.budget / 3 / rayon::current_num_threads() as u64 / MOVE_BYTES / moves * 4;
        let is_in_memory = spawns.layers.iter().all(|layer| matches!(layer, Above::InMemory(_)));
        let batch = if is_in_memory { BATCH } else { BATCH.max(room as usize) };
        let block_size = shelf.blocks.iter().map(Block::count).max().unwrap_or(1);
        let blocks_a_task = batch.div_ceil(block_size);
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
            let solve = |scratch: &mut _, (blocks, entries)| {
                self.solve_blocks(blocks, entries, &spawns, batch, scratch)
            };
            let (aside, records) = rayon::join(aside, || {
                tasks
                    .into_par_iter()
                    .with_max_len(1)
                    .map_init(Scratch::default, solve)
                    .collect::<Work<Vec<_>>>()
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

    fn spawns(&self, sum: u64, snapshot: &Snapshot) -> Result<Spawns<'_, W, N>> {
        let Engine { game, log, .. } = self.engine;
        let (spawn, tiles) = (&game.rules.spawn, game.tiles_at(sum));
        let above = |tile: &Tile| match self.window.get(&(sum + tile.value())) {
            Some(index) => Ok(Above::InMemory(index)),
            None => Stored::load(log, snapshot.layer(sum + tile.value())).map(Above::OnDisk),
        };
        Ok(Spawns {
            tiles,
            layers: tiles.iter().map(above).collect::<Result<_>>()?,
            shares: tiles.iter().map(|&tile| spawn.share(tile)).collect(),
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
        spawns: &Spawns<W, N>,
        batch: usize,
        scratch: &mut Scratch<W, N>,
    ) -> Work<Vec<Record>> {
        let Engine { log, gatherer, .. } = self.engine;
        gatherer.control.check_stop()?;
        let keys = blocks.iter().map(|block| block.read(log)).collect::<Result<Vec<_>>>()?.concat();
        let mut values = Vec::with_capacity(keys.len());
        for keys in keys.chunks(batch) {
            self.list_moves(keys, spawns.tiles, scratch);
            for (moves, above) in scratch.moves.iter().zip(&spawns.layers) {
                self.pick_best(moves, above, &mut scratch.best)?;
            }
            Self::average(spawns, scratch, &mut values);
        }
        for (entry, (&key, &value)) in entries.into_iter().flatten().zip(keys.iter().zip(&values)) {
            *entry = Entry { key, value };
        }
        gatherer.control.progress.advance(keys.len() as u64);
        let mut rest = &values[..];
        Ok(blocks.iter().filter_map(|block| rest.split_off(..block.count())).map(table::encode).collect())
    }

    #[inline(never)]
    fn list_moves(&self, keys: &[W], tiles: &[Tile], Scratch { moves, best, cells }: &mut Scratch<W, N>) {
        moves.resize(tiles.len(), Moves::default());
        moves.iter_mut().for_each(|moves| moves.count = 0);
        best.clear();
        cells.clear();
        for &key in keys {
            for moves in moves.iter_mut().filter(|moves| moves.keys.len() < moves.count + 4 * MAX_CELLS) {
                let size = 2 * moves.count + 8 * BATCH;
                moves.keys.resize(size, W::default());
                moves.states.resize(size, 0);
                moves.gains.resize(if O::HAS_GAIN { size } else { 0 }, 0.0);
            }
            let count = self.engine.spawner.spawn(
                O::HAS_GAIN,
                key,
                tiles,
                #[inline(always)]
                |tile, axes| {
                    let moves = &mut moves[tile];
                    let (keys, states) =
                        (&mut moves.keys[moves.count..][..4], &mut moves.states[moves.count..][..4]);
                    states.fill(best.len() as u32);
                    let mut count = 0;
                    for axis in axes {
                        for (key, leads_on) in axis.keys.into_iter().zip(axis.leads_on) {
                            keys[count] = key;
                            if O::HAS_GAIN {
                                moves.gains[moves.count + count] = axis.gain as i64 as f64;
                            }
                            count += usize::from(leads_on);
                        }
                    }
                    moves.count += count;
                    best.push(if axes[0].wins | axes[1].wins { O::WON } else { [0; N] });
                },
            );
            cells.push(count as u8);
        }
    }

    #[inline(never)]
    fn pick_best(&self, moves: &Moves<W>, above: &Above<W, N>, best: &mut [[u64; N]]) -> Result<()> {
        let mut offer = |at: usize, value: [u64; N], is_found: bool| {
            let value = if O::HAS_GAIN { O::with_gain(value, moves.gains[at]) } else { value };
            let best = &mut best[moves.states[at] as usize];
            *best = better(*best, value.map(|code| code * u64::from(is_found)));
        };
        let keys = &moves.keys[..moves.count];
        let missing = match above {
            Above::InMemory(index) => index.look_up(keys, &mut offer),
            Above::OnDisk(stored) => {
                stored.look_up(&self.engine.log, keys, |at, value| offer(at, value, true))?
            }
        };
        missing.into_iter().try_for_each(|at| dropped::<O, N>().map(|value| offer(at, value, true)))
    }

    #[inline(never)]
    fn average(spawns: &Spawns<W, N>, scratch: &Scratch<W, N>, values: &mut Vec<[u64; N]>) {
        let mut best = scratch.best.iter();
        values.extend(scratch.cells.iter().map(|&cells| {
            let mut mean = Mean::new();
            for _ in 0..cells {
                spawns.shares.iter().zip(&mut best).for_each(|(&share, &value)| mean.add::<O>(value, share));
            }
            if let Some(share) = spawns.winning {
                mean.add::<O>(O::WON, share * f64::from(cells));
            }
            mean.finish::<O>(cells.into())
        }));
    }

    /// The value of the game, once every layer is solved.
    pub fn start(&self, snapshot: &Snapshot) -> Work<Worth> {
        let Engine { game, log, openings, gatherer, .. } = self.engine;
        let (rules, mut mean) = (&game.rules, Mean::new());
        openings.won.into_iter().for_each(|chance| mean.add::<O>(O::WON, chance));
        for (&sum, states) in &openings.layers {
            let above = Above::OnDisk(Stored::load(log, snapshot.layer(sum))?);
            for states in states.chunks(OPENINGS_A_BATCH) {
                gatherer.control.check_stop()?;
                let (mut moves, mut best) = (Moves::default(), vec![[0; N]; states.len()]);
                for (number, state) in states.iter().map(|(state, _)| state.unpack(rules.shape)).enumerate() {
                    for (towards, after, _) in rules.replies(&state, 0) {
                        if rules.is_won(&after) {
                            best[number] = O::WON;
                        } else {
                            moves.keys.push(frames::key(&after, towards));
                            moves.states.push(number as u32);
                            moves.gains.push(state.gain(&after) as f64);
                            moves.count += 1;
                        }
                    }
                }
                self.pick_best(&moves, &above, &mut best)?;
                best.into_iter().zip(states).for_each(|(value, &(_, chance))| mean.add::<O>(value, chance));
            }
        }
        Ok(O::worth(mean.finish::<O>(1.0)))
    }
}

fn dropped<O: Objective<N>, const N: usize>() -> Result<[u64; N]> {
    O::DROPPED
        .ok_or_else(|| Error::Failed("a board is missing from its layer, so the run gives no answer".into()))
}
