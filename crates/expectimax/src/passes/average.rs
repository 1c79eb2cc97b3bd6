//! The values of a batch of afterstates: for each, the mean over its spawns of the best move's value.

use rules::Tile;
use rules::board::Word;
use runtime::error::Result;

use crate::layers::{Arrivals, LookUps, Solved};
use crate::moves::{LANES, Spawner, Spawns, lanes_of};
use crate::snapshot::LayerId;
use crate::value::{Objective, Sum, better};

/// All that the spawns on one layer lead to.
pub struct Successors<'a, W, const N: usize> {
    pub layer: LayerId,
    /// Each tile that does not win on the spot, with its chance and the layer that it leads to.
    pub spawns: Vec<(Tile, f64, Solved<'a, W, N>)>,
    /// The chance of the other tiles, if there are any.
    pub winning: Option<f64>,
    pub arrivals: &'a Arrivals<W>,
}

/// Lists that one thread uses again from batch to batch.
#[derive(Default)]
pub struct Buffers<W, const N: usize> {
    spawns: Spawns<W>,
    look_ups: LookUps<W, N>,
    /// By spot: the value of the best move after the tile in hand, and the sum over the tiles so far.
    best: Vec<[[u64; N]; LANES]>,
    by_spot: Vec<Sum<N>>,
    /// With the number of cells that a tile can appear in.
    by_afterstate: Vec<(Sum<N>, f64)>,
}

impl<W: Word, const N: usize> Successors<'_, W, N> {
    /// Appends to `averages`. Sums run over the tiles of a spot, and then over the spots.
    #[inline(never)]
    pub fn average<O: Objective<N>>(
        &self,
        spawner: &Spawner<W>,
        batch: &[W],
        Buffers { spawns, look_ups, best, by_spot, by_afterstate }: &mut Buffers<W, N>,
        averages: &mut Vec<[u64; N]>,
    ) -> Result<()> {
        spawner.find_spots(batch, spawns);
        let (vectors, groups) = (spawner.vectors(), spawns.owners.len().div_ceil(LANES));
        by_spot.clear();
        by_spot.resize(groups * LANES, self.winning.map_or(Sum::ZERO, |share| Sum::of::<O>(O::WON, share)));
        // A state with no move is lost, which is all zeros. Each use of `best` leaves it so.
        best.resize(best.len().max(groups), [[0; N]; LANES]);
        let best = &mut best[..groups];
        for (tile, share, solved) in &self.spawns {
            spawner.spawn(self.layer, *tile, spawns);
            for (group, best) in spawns.moves.groups().iter().zip(best.iter_mut()) {
                lanes_of(group.wins).for_each(|lane| best[lane] = O::WON);
            }
            solved.improve::<O>(vectors, &spawns.moves, look_ups, best)?;
            let best = best.as_flattened_mut();
            for jump in &spawns.moves.jumps {
                let (best, value) =
                    (&mut best[jump.spot as usize], self.arrivals.value(jump.layer, jump.key)?);
                *best = better(*best, O::with_gain(value, jump.gain));
            }
            for (number, group) in spawns.moves.groups().iter().enumerate() {
                for spot in lanes_of(group.shares).map(|lane| number * LANES + lane) {
                    best[spot] = better(best[spot], best[spot - 1]);
                }
            }
            vectors.run(
                #[inline(always)]
                || {
                    let share = *share;
                    for (sum, best) in by_spot.iter_mut().zip(best) {
                        sum.add(Sum::of::<O>(std::mem::replace(best, [0; N]), share));
                    }
                },
            );
        }
        by_afterstate.clear();
        by_afterstate.resize(batch.len(), (Sum::ZERO, 0.0));
        let mut add = |owner: u32, term, width| {
            let (sum, cells) = &mut by_afterstate[owner as usize];
            sum.add(term);
            *cells += width;
        };
        let spots = spawns.owners.iter().zip(by_spot.iter());
        match spawns.widths.is_empty() {
            true => spots.for_each(|(&owner, &term)| add(owner, term, 1.0)),
            false => spots
                .zip(&spawns.widths)
                .for_each(|((&owner, term), &width)| add(owner, term.times(width), width)),
        }
        vectors.run(
            #[inline(always)]
            || {
                let first = averages.len();
                averages.resize(first + batch.len(), [0; N]);
                for (average, &(sum, cells)) in averages[first..].iter_mut().zip(by_afterstate.iter()) {
                    *average = sum.mean::<O>(cells);
                }
            },
        );
        Ok(())
    }
}
