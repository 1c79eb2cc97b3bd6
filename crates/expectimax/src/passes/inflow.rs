//! The listed layers that one spawn turns into a given layer.

use rules::Tile;
use rules::board::Word;
use runtime::error::Result;
use store::{BoardBlock, BoardSet};

use super::context::Context;
use crate::problem::Problem;
use crate::snapshot::{Layer, LayerId};

pub struct Inflow<W> {
    /// Each block of those layers, with the tile that spawns on it.
    pub blocks: Vec<(LayerId, Tile, BoardBlock)>,
    /// Of the largest of those layers: its size, and the first key of each block.
    pub size: u64,
    pub sample: Vec<W>,
}

impl<W: Word> Inflow<W> {
    /// `listed` are the layers before `id`.
    pub fn new(context: &Context<W>, id: LayerId, listed: &[Layer]) -> Result<Self> {
        let mut inflow = Self { blocks: Vec::new(), size: 0, sample: Vec::new() };
        for (layer, tile) in
            spawns_near(context.problem, id, listed).filter(|(layer, tile)| layer.id().after(*tile) == id)
        {
            let keys_on_disk = BoardSet::load(&context.log, layer.keys)?;
            if layer.boards > inflow.size {
                (inflow.size, inflow.sample) =
                    (layer.boards, keys_on_disk.blocks.iter().map(BoardBlock::first).collect());
            }
            inflow.blocks.extend(keys_on_disk.blocks.into_iter().map(|block| (layer.id(), tile, block)));
        }
        Ok(inflow)
    }
}

/// Each spawn on each of the listed layers that are within one spawn of `id`.
pub fn spawns_near<'a>(
    problem: &'a Problem,
    id: LayerId,
    listed: &'a [Layer],
) -> impl Iterator<Item = (&'a Layer, Tile)> {
    let largest = problem.rules.spawn.largest();
    let near = listed.iter().rev().take_while(move |layer| layer.id().after(largest) >= id);
    near.filter(|layer| layer.boards > 0)
        .flat_map(|layer| problem.tiles_at(layer.id().spawn_sum()).iter().map(move |&tile| (layer, tile)))
}
