//! Lists a layer's afterstates from the layers one spawn below it.

use super::beam::Beam;
use super::census::Census;
use super::engine::{Engine, Layer};
use super::game::Goal;
use super::gather::{Sink, Source};
use super::opening;
use super::spawner::Spawns;
use rules::Tile;
use rules::board::Word;
use runtime::control::Work;
use store::{Block, Draft, Shelf};

/// A block is the unit of work and of reading: small enough to share out a small layer, and large
/// enough to keep a large layer's index small.
const BLOCKS_A_LAYER: u64 = 2048;
const BLOCK_SIZES: (u64, u64) = (1024, 8192);
const BATCH: usize = 256;
const OPENINGS_A_TASK: usize = 256;

/// What leads into a layer.
pub struct Inflow<'a, W> {
    pub blocks: Vec<(Tile, Block)>,
    pub openings: Vec<&'a [(W, f64)]>,
    /// Of the largest layer below: its size, and the first key of each block.
    pub size: u64,
    pub sample: Vec<W>,
}

impl<W: Word> Engine<'_, W> {
    /// The lowest sum above the listed layers that play can reach.
    pub(super) fn next_sum(&self, layers: &[Layer]) -> Option<u64> {
        let above = layers.last().map_or(0, |last| last.sum + 1);
        let reach = self.game.rules.spawn.largest().value();
        let sources = layers
            .iter()
            .rev()
            .take_while(|layer| layer.sum + reach >= above)
            .filter(|layer| layer.boards > 0);
        let sums = sources
            .flat_map(|layer| self.game.tiles_at(layer.sum).iter().map(|tile| layer.sum + tile.value()));
        let next = sums.chain(self.openings.layers.keys().copied()).filter(|&sum| sum >= above).min();
        next.filter(|&sum| !matches!(self.game.goal, Goal::Count { max_sum: Some(most) } if sum > most))
    }

    pub(super) fn list(&self, sum: u64, below: &[Layer], census: Option<&mut Census<W>>) -> Work<Layer> {
        let inflow = self.inflow(sum, below)?;
        let produce = |task: usize, sink: &mut Sink<W>, scratch: &mut _| {
            match inflow.blocks.get(task) {
                Some((tile, block)) => self.list_moves(&block.read(&self.log)?, *tile, sink, scratch),
                None => {
                    for (state, _) in inflow.openings[task - inflow.blocks.len()] {
                        let rules = &self.game.rules;
                        sink.take(&Vec::from_iter(opening::keys(rules, &state.unpack(rules.shape))));
                    }
                }
            }
            Ok(())
        };
        let tasks = inflow.blocks.len() + inflow.openings.len();
        let source = Source {
            tasks,
            produce: &produce,
            sample: &inflow.sample,
            size: inflow.size,
            recent: &self.recent,
        };
        let block_size = (inflow.size / BLOCKS_A_LAYER).clamp(BLOCK_SIZES.0, BLOCK_SIZES.1) as usize;
        let draft = |keys: Vec<W>| {
            let even_size = keys.len().div_ceil(keys.len().div_ceil(block_size).max(1)).max(1);
            keys.chunks(even_size).map(Draft::new).collect::<Vec<_>>()
        };
        let mut shelf = Shelf::default();
        let mut store =
            |drafts: Vec<Draft>| Ok(drafts.iter().try_for_each(|draft| shelf.push(&self.log, draft))?);
        let mut dropped = 0;
        if let Goal::Bounds { beam } = self.game.goal {
            let beam = Beam::new(&self.spawner, beam);
            let kept;
            (kept, dropped) = beam.select(&self.gatherer, &source)?;
            store(draft(kept))?;
        } else {
            self.gatherer.gather(&source, draft, store)?;
        }
        let tally = census.map(|census| census.tally(self, &inflow, shelf.count())).transpose()?;
        self.gatherer.control.progress.advance(shelf.count());
        Ok(Layer { sum, boards: shelf.count(), dropped, shelf: shelf.save(&self.log)?, values: None, tally })
    }

    fn list_moves(&self, keys: &[W], tile: Tile, sink: &mut Sink<W>, spawns: &mut Spawns<W>) {
        for batch in self.spawner.batches(keys, BATCH) {
            self.spawner.find_spots(batch, spawns);
            self.spawner.spawn(tile, spawns);
            sink.take(spawns.moves.keys());
        }
    }

    fn inflow(&self, sum: u64, below: &[Layer]) -> Work<Inflow<'_, W>> {
        let openings = self.openings.at(sum).chunks(OPENINGS_A_TASK).collect();
        let mut inflow = Inflow { blocks: Vec::new(), openings, size: 0, sample: Vec::new() };
        let reach = self.game.rules.spawn.largest().value();
        for layer in below.iter().rev().take_while(|layer| layer.sum + reach >= sum) {
            if let Some(&tile) =
                self.game.tiles_at(layer.sum).iter().find(|tile| layer.sum + tile.value() == sum)
            {
                let shelf = Shelf::load(&self.log, layer.shelf)?;
                if layer.boards > inflow.size {
                    (inflow.size, inflow.sample) =
                        (layer.boards, shelf.blocks.iter().map(Block::first).collect());
                }
                inflow.blocks.extend(shelf.blocks.into_iter().map(|block| (tile, block)));
            }
        }
        Ok(inflow)
    }
}
