//! Lists a layer's afterstates: the moves after each spawn that leads into it, and its arrivals.

use std::sync::Mutex;

use rules::board::Word;
use runtime::control::{Work, lock};
use store::{BoardSet, EncodedBlock};

use super::context::Context;
use super::inflow::{Inflow, spawns_near};
use crate::layers::{Arrivals, Sink, Source};
use crate::moves::Spawns;
use crate::per_thread::PerThread;
use crate::problem::{Goal, Problem};
use crate::snapshot::{Layer, LayerId, Snapshot, Unfinished};

/// A block is the unit of work and of reading: small enough to share out a small layer, and large
/// enough to keep a large layer's index small.
const BLOCKS_A_LAYER: u64 = 2048;
const BLOCK_SIZES: (u64, u64) = (1024, 8192);
/// The moves of this many afterstates stay in the cache.
const BATCH: usize = 256;

/// The first layer after the listed ones that play may reach.
pub fn next_layer<W: Word>(problem: &Problem, listed: &[Layer], arrivals: &Arrivals<W>) -> Option<LayerId> {
    let last = listed.last().map(Layer::id);
    let spawned =
        spawns_near(problem, last.unwrap_or_default(), listed).map(|(layer, tile)| layer.id().after(tile));
    let next = spawned.filter(|&id| Some(id) > last).chain(arrivals.next_layer(last)).min()?;
    let is_past_count = matches!(problem.goal, Goal::Count { max_sum: Some(most) } if next.sum > most);
    (!is_past_count && !problem.rules.region.is_past_horizon(next.sum)).then_some(next)
}

/// Adds the layer to the snapshot. `held` is the memory that the caller holds, besides the arrivals.
pub fn list<W: Word>(
    context: &Context<W>,
    id: LayerId,
    snapshot: &mut Snapshot,
    arrivals: &mut Arrivals<W>,
    buffers: &PerThread<Spawns<W>>,
    held: u64,
) -> Work<()> {
    let Context { log, spawner, .. } = context;
    let (inflow, arrived, new_jumps) =
        (Inflow::new(context, id, &snapshot.layers)?, arrivals.keys(id), Mutex::new(Vec::new()));
    let produce = |task: usize, sink: &mut Sink<W>| {
        let Some((below, tile, block)) = inflow.blocks.get(task) else {
            sink.take(&arrived);
            return Ok(());
        };
        let (keys, spawns) = (block.read(log)?, &mut *buffers.get_or_default().borrow_mut());
        for batch in spawner.batches(&keys, BATCH) {
            spawner.find_spots(batch, spawns);
            spawner.spawn(*below, *tile, spawns);
            sink.take_moves(&spawns.moves);
            let jumps = spawns.moves.jumps.iter().map(|jump| (jump.layer, jump.key));
            let new = Vec::from_iter(jumps.filter(|&(layer, key)| !arrivals.contains(layer, key)));
            if !new.is_empty() {
                lock(&new_jumps).extend(new);
            }
        }
        Ok(())
    };
    let source = Source {
        tasks: inflow.blocks.len() + usize::from(!arrived.is_empty()),
        produce: &produce,
        sample: &inflow.sample,
        size: inflow.size.max(arrived.len() as u64),
        sum: id.sum,
        numberer: &context.numberer,
    };
    let block_size = (source.size / BLOCKS_A_LAYER).clamp(BLOCK_SIZES.0, BLOCK_SIZES.1) as usize;
    let encode = |keys: Vec<W>| {
        let even_size = keys.len().div_ceil(keys.len().div_ceil(block_size).max(1)).max(1);
        Vec::from_iter(keys.chunks(even_size).map(EncodedBlock::new))
    };

    let Unfinished { mut gathering, blocks, .. } = snapshot.unfinished.take().unwrap_or_default();
    let mut keys_on_disk = blocks.map(|blocks| BoardSet::load(log, blocks)).transpose()?.unwrap_or_default();
    let store = |encoded: Vec<EncodedBlock>| {
        Ok(encoded.iter().try_for_each(|block| keys_on_disk.push(log, block))?)
    };
    let gathered = context.gathering(held + arrivals.bytes(), |gatherer| {
        gatherer.gather(&source, &mut gathering, encode, store)
    });
    snapshot.arrivals.extend(arrivals.record(std::mem::take(&mut lock(&new_jumps)), log)?);

    let (boards, keys) = (keys_on_disk.count(), keys_on_disk.save(log)?);
    gathered.inspect_err(|_| {
        snapshot.unfinished = Some(Unfinished { gathering, blocks: Some(keys), ..Unfinished::default() });
    })?;
    context.control.progress.advance(boards);
    let LayerId { forgotten, sum } = id;
    snapshot.layers.push(Layer { sum, boards, dropped: 0, keys, values: None, tally: None, forgotten });
    Ok(())
}
