//! Carries the flow of afterstates through their spawns and the moves chosen, into one layer.
//!
//! Flow is added up in whole units, so that the order in which threads add it changes nothing.

use std::array::from_fn;
use std::hint::select_unpredictable;

use rules::Tile;
use rules::board::Word;
use runtime::prefetch;

use super::guide::Guide;
use super::judge::Judge;
use super::tally::Tally;
use crate::moves::{LANES, Spawner, Spawns, lanes_of};
use crate::snapshot::LayerId;

/// The units that flow into a layer in all. Each trial move can add as much again.
pub const UNITS: f64 = (1u64 << 61) as f64;
/// The share of a state's flow that also tries a new move, for each unit of its best known move's shortfall.
const TRIAL_SHARE: f32 = 0.08;
/// How far ahead of the work its places are fetched from memory.
const GROUPS_AHEAD: usize = 1;

pub struct Flow<'a, W> {
    pub spawner: &'a Spawner<W>,
    pub judge: &'a Judge<'a, W>,
    pub guide: &'a Guide<W>,
    /// A trial with no more flow than this is not made.
    pub least_trial: f32,
}

/// The units that have arrived in a layer.
#[derive(Default)]
pub struct Arrived<W> {
    /// By place in the guide. What is at the place 0 means nothing.
    pub known: Vec<u64>,
    pub new: Tally<W>,
    pub won: u64,
}

impl<W: Word> Arrived<W> {
    /// Leaves the other empty.
    pub fn take_from(&mut self, other: &mut Self) {
        self.known.iter_mut().zip(other.known.drain(..)).for_each(|(sum, units)| *sum += units);
        if self.new.is_empty() {
            std::mem::swap(&mut self.new, &mut other.new);
        } else {
            self.new.add(&other.new.drain());
        }
        self.won += std::mem::take(&mut other.won);
    }
}

/// What one thread keeps from batch to batch.
#[derive(Default)]
pub struct Buffers<W> {
    pub arrived: Arrived<W>,
    spawns: Spawns<W>,
    keys: Vec<W>,
    lanes: Vec<u32>,
    /// By group, move and lane: the place of the move's afterstate in the guide.
    places: Vec<[[[u64; 1]; LANES]; 4]>,
    /// By group and lane: the highest of those.
    best_places: Vec<[u32; LANES]>,
}

impl<W: Word> Flow<'_, W> {
    /// `flows` times `scale` are the units that reach each afterstate of the batch and then get this tile.
    #[inline(never)]
    pub fn spread(
        &self,
        (below, tile, scale): (LayerId, Tile, f32),
        batch: &[W],
        flows: &[f32],
        Buffers { arrived, spawns, keys, lanes, places, best_places }: &mut Buffers<W>,
    ) {
        let (vectors, shortfalls) = (self.spawner.vectors(), &self.guide.shortfalls[..]);
        self.spawner.find_spots(batch, spawns);
        self.spawner.spawn(below, tile, spawns);
        spawns.moves.flatten(vectors, keys, lanes);
        places.clear();
        places.resize(spawns.moves.groups().len(), [[[0]; LANES]; 4]);
        vectors.run(
            #[inline(always)]
            || self.guide.places.look_up(keys, lanes, places.as_flattened_mut().as_flattened_mut(), false),
        );

        let mut by_spot = vec![0.0; batch.len()];
        spawns.owners.iter().for_each(|&owner| by_spot[owner as usize] += 1.0);
        by_spot.iter_mut().zip(flows).for_each(|(spots, flow)| *spots = flow * scale / *spots);
        arrived.known.resize(shortfalls.len(), 0);
        best_places.clear();
        best_places.extend(places.iter().map(|places| {
            from_fn(|lane| places.iter().fold(0, |best, places| best.max(places[lane][0] as u32)))
        }));
        // For each state that makes a trial: its flow, and how many of `keys` are its unknown moves.
        let mut trials = Vec::new();
        keys.clear();
        let groups = spawns.moves.groups().iter().zip(&*places).zip(spawns.owners.chunks(LANES));
        for (number, ((group, places), owners)) in groups.enumerate() {
            for &place in best_places.get(number + GROUPS_AHEAD).into_iter().flatten() {
                prefetch(shortfalls, place as usize);
                prefetch(&arrived.known, place as usize);
            }
            let (mut offers, mut tries) = ([0.0; LANES], 0);
            for (lane, &owner) in (0..LANES).zip(owners) {
                let place = best_places[number][lane] as usize;
                let (flow, shortfall) = (by_spot[owner as usize], shortfalls[place]);
                let is_followed = (shortfall < 1.0) & (group.wins >> lane & 1 == 0);
                arrived.known[place] += units(flow) * u64::from(is_followed);
                let share = select_unpredictable(is_followed, TRIAL_SHARE * shortfall, 1.0);
                offers[lane] = (flow + 1.0) * share;
                tries |= u64::from(offers[lane] > self.least_trial) << lane;
            }
            arrived.won += lanes_of(group.wins).map(|lane| units(offers[lane])).sum::<u64>();
            for lane in lanes_of(tries & !group.wins) {
                let (mut unknown, mut count) = ([W::default(); 4], 0);
                for (number, places) in places.iter().enumerate() {
                    unknown[count % 4] = group.keys[number][lane];
                    count += usize::from((group.open[number] >> lane & 1 == 1) & (places[lane] == [0]));
                }
                keys.extend(unknown);
                keys.truncate(keys.len() - 4 + count);
                trials.push((offers[lane], count));
            }
        }

        self.try_moves(&trials, keys, below.after(tile).spawn_sum(), &mut arrived.new);
    }

    /// Each trial is a flow, and the number of `keys` that are its moves.
    fn try_moves(&self, trials: &[(f32, usize)], keys: &mut Vec<W>, spawn_sum: u64, new: &mut Tally<W>) {
        let mut outlooks = self.judge.outlooks(keys, spawn_sum);
        // Every trial reads four moves, so that no branch depends on how many it has.
        outlooks.extend([0.0; 4]);
        keys.extend([W::default(); 4]);
        let mut tried = vec![(W::default(), 0); keys.len()];
        let mut first = 0;
        let mut count = 0;
        for &(flow, moves) in trials {
            let own: &[f32; 4] = outlooks[first..].first_chunk().expect("four more follow the last");
            let shares = trial_shares(from_fn(|at| select_unpredictable(at < moves, own[at], 0.0)));
            for (share, &key) in shares.into_iter().zip(&keys[first..][..4]) {
                tried[count] = (key, units(flow * share));
                count += usize::from(flow * share > self.least_trial);
            }
            first += moves;
        }
        new.add(&tried[..count]);
    }
}

/// The best move gets a trial's whole flow. Each other gets its share of the best outlook, to the power 1024.
#[inline(always)]
fn trial_shares(outlooks: [f32; 4]) -> [f32; 4] {
    /// The power of any less is too small for a normal `f32`, which is slow.
    const LEAST_RATIO: f32 = 0.92;
    let best = outlooks.into_iter().fold(f32::MIN_POSITIVE, |best, own| if own > best { own } else { best });
    let ratios = outlooks.map(|own| own / best).map(|ratio| if ratio < LEAST_RATIO { 0.0 } else { ratio });
    (0..10).fold(ratios, |powers, _| powers.map(|power| power * power))
}

/// Never 0, so that a region with room for every board that play reaches gets them all, and can prove a certain win.
#[inline(always)]
fn units(flow: f32) -> u64 {
    flow as i64 as u64 + 1
}
