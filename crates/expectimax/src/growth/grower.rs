//! Lists one layer of a round: the boards that get the most flow.

use std::collections::BTreeMap;
use std::path::Path;

use lookahead::Lookahead;
use rayon::prelude::*;
use rules::board::Word;
use runtime::control::Work;
use runtime::error::Result;
use store::{BoardSet, EncodedBlock, Log};

use super::flow::{Arrived, Buffers, Flow, UNITS};
use super::guide::Guide;
use super::judge::Judge;
use super::rounds::{Growth, SolvedRound};
use super::scouting;
use crate::passes::Context;
use crate::per_thread::PerThread;
use crate::snapshot::{Layer, LayerId, Snapshot};

const BLOCK: usize = 1024;
const BATCH: usize = 256;
const SAMPLE: usize = 256;
/// For each board of a layer in hand: its guide, and several candidates in hash tables and lists.
const BYTES_A_BOARD: u64 = 400;

// These were chosen by the bound that they give for 512, and for crowded endgames, on 4x4.
/// A trial is made only if its flow is above this share of the merit that the last layer demanded.
const LEAST_TRIAL: f32 = 0.03;
/// A board that the guide does not have keeps this share of its flow, so that trials which find nothing fade.
const NEW_BOARD: f32 = 0.8;
/// Its merit is this share of its flow if it looks as good as the known boards are on average. The share falls by a
/// factor of e for this much more burden.
const NEW_MERIT: f32 = 0.4;
const NEW_MERIT_SCALE: f32 = 0.04;
/// With no guide, a board's merit and its flow each fall by a factor of e for this much burden.
const SHORT_GAME_SCALES: [f32; 2] = [0.015, 0.05];
/// The same in a long game, chosen by the bound for 4096. These let small tiles crowd the board, which saves room.
const LONG_GAME_SCALES: [f32; 2] = [0.05, 0.15];
/// No share is beyond e to this power, so that a flow is never 0.
const MOST_FAVOUR: f32 = 30.0;

pub struct Grower<'a, W: Word> {
    context: &'a Context<'a, W>,
    guide_log: Option<Log>,
    judge: Judge<'a, W>,
    width: usize,
    /// The layers that a spawn can still lead on from, with their ascending keys and the flow of each.
    sources: BTreeMap<LayerId, (Vec<W>, Vec<f32>)>,
    buffers: PerThread<Buffers<W>>,
}

/// A board that may be kept. Its `merit` is its flow, less for a board that is unlikely to win.
struct Candidate<W> {
    key: W,
    flow: f32,
    merit: f32,
}

impl<'a, W: Word> Grower<'a, W> {
    pub fn new(
        context: &'a Context<'a, W>,
        lookahead: &'a Lookahead,
        folder: &Path,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let (growth, log, mut sources) = (&snapshot.growth, &context.log, BTreeMap::new());
        for (layer, &flows) in snapshot.layers.iter().rev().zip(&growth.flows) {
            let blocks = BoardSet::load(log, layer.keys)?.blocks;
            let keys = blocks.iter().map(|block| block.read::<W>(log)).collect::<Result<Vec<_>>>()?;
            sources.insert(layer.id(), (keys.concat(), log.read_list(flows)?));
        }
        let open = |guide: &SolvedRound| Log::look_at(&folder.join(growth.guide_table()), guide.bytes);
        let guide =
            growth.guide.as_ref().filter(|_| !scouting::is_scout(&context.problem.rules, growth.width));
        Ok(Self {
            context,
            guide_log: guide.map(open).transpose()?,
            judge: Judge::new(context.problem, &context.spawner, lookahead, growth.width),
            width: growth.width as usize,
            sources,
            buffers: PerThread::new(),
        })
    }

    /// Puts the flows into the table. A checkpoint needs that first.
    pub fn save(&self, growth: &mut Growth) -> Result<()> {
        let saved = self.sources.values().rev().map(|(_, flows)| self.context.log.append_list(flows));
        growth.flows = saved.collect::<Result<_>>()?;
        Ok(())
    }

    /// Adds the layer to the snapshot. `first_moves` are those of the game that lead into it.
    pub fn list(&mut self, id: LayerId, first_moves: &[W], snapshot: &mut Snapshot, held: u64) -> Work<()> {
        let Context { problem, log, control, .. } = self.context;
        let sizes = || self.sources.values().map(|(keys, _)| keys.len() as u64);
        let in_hand = (4 * sizes().max().unwrap_or(0)).min(self.width as u64);
        self.context
            .budget(held + BYTES_A_BOARD * in_hand + sizes().sum::<u64>() * (size_of::<W>() as u64 + 4))?;

        let growth = &mut snapshot.growth;
        let layer = growth.guide.as_ref().and_then(|guide| Layer::among(&guide.layers, id));
        let guide = Guide::load(self.guide_log.as_ref().zip(layer))?;
        let (mut candidates, inflow, won) = self.candidates(id, first_moves, &guide, growth)?;
        // From here on nothing pauses, so the layer is added whole or not at all.
        let (all, floor) = (candidates.len(), growth.least_merit(&problem.rules));
        candidates.retain(|candidate| candidate.merit >= floor);
        growth.cut = floor;
        if candidates.len() > self.width {
            let by_merit =
                |a: &Candidate<W>, b: &Candidate<W>| b.merit.total_cmp(&a.merit).then(a.key.cmp(&b.key));
            growth.cut = candidates.select_nth_unstable_by(self.width, by_merit).1.merit;
            growth.highest_cut = growth.highest_cut.max(f64::from(growth.cut) * growth.undecided());
            candidates.truncate(self.width);
        }
        growth.note_wins(won);
        candidates.par_sort_unstable_by_key(|candidate| candidate.key);
        let (keys, flows): (Vec<_>, _) = candidates.iter().map(|each| (each.key, each.flow)).unzip();

        let mut keys_on_disk = BoardSet::default();
        keys.chunks(BLOCK).try_for_each(|block| keys_on_disk.push(log, &EncodedBlock::new(block)))?;
        let (boards, LayerId { forgotten, sum }) = (keys.len() as u64, id);
        let (dropped, index) = (all as u64 - boards, keys_on_disk.save(log)?);
        snapshot.layers.push(Layer {
            sum,
            boards,
            dropped,
            keys: index,
            values: None,
            tally: None,
            forgotten,
        });
        control.progress.advance(boards);

        // Flows are kept as shares of the latest layer's inflow, so that they never underflow.
        self.sources.retain(|below, _| below.after(problem.rules.spawn.largest()) > id);
        self.sources
            .values_mut()
            .flat_map(|(_, flows)| flows)
            .for_each(|flow| *flow = (*flow / inflow).min(1e6));
        self.sources.insert(id, (keys, flows));
        Ok(())
    }

    /// With the layer's inflow, and the share of it that has won. The candidates' flows are shares of it too.
    fn candidates(
        &mut self,
        id: LayerId,
        first_moves: &[W],
        guide: &Guide<W>,
        growth: &Growth,
    ) -> Work<(Vec<Candidate<W>>, f32, f64)> {
        let Context { problem, spawner, control, .. } = self.context;
        let (mut tasks, mut inflow) = (Vec::new(), if first_moves.is_empty() { 1e-15 } else { 1.0 });
        for (below, (keys, flows)) in &self.sources {
            for &tile in problem.tiles_at(below.spawn_sum()).iter().filter(|&&tile| below.after(tile) == id) {
                let share = problem.rules.spawn.share(tile);
                inflow += share * flows.iter().map(|&flow| f64::from(flow)).sum::<f64>();
                tasks.extend(
                    keys.chunks(BLOCK).zip(flows.chunks(BLOCK)).map(|block| (*below, tile, share, block)),
                );
            }
        }
        let least_trial = LEAST_TRIAL * growth.cut * UNITS as f32;
        let flow = Flow { spawner, judge: &self.judge, guide, least_trial };
        let spread = tasks.into_par_iter().try_for_each(|(below, tile, share, (keys, mut flows))| {
            let buffers = &mut *self.buffers.get_or_default().borrow_mut();
            for batch in spawner.batches(keys, BATCH) {
                let flows = flows.split_off(..batch.len()).expect("each key has a flow");
                flow.spread((below, tile, (share * UNITS / inflow) as f32), batch, flows, buffers);
            }
            control.check_stop()
        });
        let mut arrived = Arrived { known: vec![0; guide.shortfalls.len()], ..Arrived::default() };
        self.buffers.iter_mut().for_each(|buffers| arrived.take_from(&mut buffers.get_mut().arrived));
        spread?;

        let Arrived { mut known, mut new, won } = arrived;
        let (numbers, mut places) =
            (Vec::from_iter(0..first_moves.len() as u32), vec![[0]; first_moves.len()]);
        guide.places.look_up(first_moves, &numbers, &mut places, false);
        for (&key, [place]) in first_moves.iter().zip(places) {
            let units = (UNITS / inflow) as u64 / first_moves.len() as u64 + 1;
            match place {
                0 => new.add(&[(key, units)]),
                _ => known[place as usize] += units,
            }
        }

        let share = |units: u64| units as f32 / UNITS as f32;
        let old =
            guide.places.entries.iter().zip(&guide.shortfalls).zip(known).filter(|&(_, units)| units > 0);
        let old = old.map(|((entry, shortfall), units)| Candidate {
            key: entry.key,
            flow: share(units),
            merit: share(units) * (1.0 - shortfall),
        });
        let (mut candidates, (keys, units)): (Vec<_>, (Vec<_>, Vec<_>)) =
            (old.collect(), new.drain().into_iter().unzip());
        let burdens: Vec<f32> =
            keys.par_chunks(BATCH).flat_map_iter(|keys| self.judge.burdens(keys, id.spawn_sum())).collect();
        let least = burdens.iter().copied().fold(f32::INFINITY, f32::min);
        let usual = self.mean_burden(&candidates, id);
        let [merit_scale, flow_scale] =
            if scouting::is_long(&problem.rules) { LONG_GAME_SCALES } else { SHORT_GAME_SCALES };
        let new_candidates = keys.into_par_iter().zip(units).zip(burdens).map(|((key, units), own)| {
            let favour =
                |than: f32, scale: f32| ((than - own) / scale).clamp(-MOST_FAVOUR, MOST_FAVOUR).exp();
            let (flow, merit) = match guide.has_hope() {
                true => (NEW_BOARD, (NEW_MERIT * favour(usual, NEW_MERIT_SCALE)).min(1.0)),
                // With nothing to go by, boards that look good are favoured, and hand some of that on to the boards that follow.
                false => (favour(least, flow_scale), favour(least, merit_scale)),
            };
            Candidate { key, flow: share(units) * flow, merit: share(units) * merit }
        });
        candidates.par_extend(new_candidates);
        self.buffers.get_or_default().borrow_mut().arrived.new = new;
        Ok((candidates, inflow as f32, won as f64 / UNITS))
    }

    /// From an evenly spread sample.
    fn mean_burden(&self, boards: &[Candidate<W>], id: LayerId) -> f32 {
        let sample = Vec::from_iter(boards.iter().step_by(boards.len() / SAMPLE + 1).map(|board| board.key));
        self.judge.burdens(&sample, id.spawn_sum()).iter().sum::<f32>() / sample.len().max(1) as f32
    }
}
