//! The value of a batch of afterstates: the mean over their spawns of the best move's value.

use super::index::Index;
use super::kernel::{LANES, Moves};
use super::spawner::{Spawner, Spawns};
use super::table::Stored;
use super::value::{Objective, Sum, better};
use rules::Tile;
use rules::board::Word;
use runtime::Vectors;
use runtime::error::{Error, Result};
use store::Log;

/// A solved layer.
pub enum Above<'a, W, const N: usize> {
    InMemory(&'a Index<W, N>),
    OnDisk(Stored),
}

/// What the spawns of a layer lead to.
pub struct Outlook<'a, W, const N: usize> {
    pub log: &'a Log,
    /// Each tile that does not win on the spot, with its share.
    pub spawns: Vec<(Tile, f64, Above<'a, W, N>)>,
    /// The share of the other tiles, if there are any.
    pub winning: Option<f64>,
}

#[derive(Default)]
pub struct Scratch<W, const N: usize> {
    spawns: Spawns<W>,

    /// By list of moves.
    values: Vec<[[u64; N]; LANES]>,
    by_spot: Vec<Sum<N>>,
    /// With the number of spots.
    by_afterstate: Vec<(Sum<N>, f64)>,
}

impl<W: Word, const N: usize> Outlook<'_, W, N> {
    /// Appends to `averages`. Sums run over the tiles of a cell, and then over the cells.
    #[inline(never)]
    pub fn average<O: Objective<N>>(
        &self,
        spawner: &Spawner<W>,
        batch: &[W],
        scratch: &mut Scratch<W, N>,
        averages: &mut Vec<[u64; N]>,
    ) -> Result<()> {
        let Scratch { spawns, values, by_spot, by_afterstate } = scratch;
        spawner.find_spots(batch, spawns);
        let groups = spawns.owners.len().div_ceil(LANES);
        by_spot.clear();
        by_spot.resize(groups * LANES, self.winning.map_or(Sum::ZERO, |share| Sum::of::<O>(O::WON, share)));
        for (tile, share, above) in &self.spawns {
            spawner.spawn(*tile, spawns);
            values.clear();
            values.resize(4 * groups, [[0; N]; LANES]);
            let (keys, places) = (spawns.moves.keys(), spawns.moves.places());
            above.look_up::<O>(self.log, spawner.vectors(), keys, places, values.as_flattened_mut())?;
            spawner.vectors().run(
                #[inline(always)]
                || add_best::<W, O, N>(&spawns.moves, values, *share, by_spot),
            );
        }
        by_afterstate.clear();
        by_afterstate.resize(batch.len(), (Sum::ZERO, 0.0));
        for (&owner, &term) in spawns.owners.iter().zip(by_spot.iter()) {
            let (sum, spots) = &mut by_afterstate[owner as usize];
            sum.add(term);
            *spots += 1.0;
        }
        averages.extend(by_afterstate.iter().map(|&(sum, spots)| sum.mean::<O>(spots)));
        Ok(())
    }
}

/// A move that is not legal has the value 0, and gains nothing.
#[inline(always)]
fn add_best<W, O: Objective<N>, const N: usize>(
    moves: &Moves<W>,
    values: &[[[u64; N]; LANES]],
    share: f64,
    sums: &mut [Sum<N>],
) {
    for (group, (values, sums)) in
        values.as_chunks::<4>().0.iter().zip(sums.as_chunks_mut::<LANES>().0).enumerate()
    {
        let gains = if O::HAS_GAIN {
            [&moves.gains[2 * group], &moves.gains[2 * group + 1]]
        } else {
            [&[0.0; LANES]; 2]
        };
        let wins = moves.wins[group];
        for lane in 0..LANES {
            let along = O::with_gain(better(values[0][lane], values[1][lane]), gains[0][lane]);
            let across = O::with_gain(better(values[2][lane], values[3][lane]), gains[1][lane]);
            let best = if wins >> lane & 1 == 1 { O::WON } else { better(along, across) };
            sums[lane].add(Sum::of::<O>(best, share));
        }
    }
}

impl<W: Word, const N: usize> Above<'_, W, N> {
    /// Puts each key's value at its place in `values`.
    pub fn look_up<O: Objective<N>>(
        &self,
        log: &Log,
        vectors: Vectors,
        keys: &[W],
        places: &[u32],
        values: &mut [[u64; N]],
    ) -> Result<()> {
        let missing = match self {
            Self::InMemory(index) => vectors.run(
                #[inline(always)]
                || index.look_up(keys, places, values),
            ),
            Self::OnDisk(stored) => stored.look_up(log, keys, places, values)?,
        };
        for at in missing {
            values[at as usize] = O::DROPPED.ok_or_else(|| {
                Error::Failed("a board is missing from its layer, so the run gives no answer".into())
            })?;
        }
        Ok(())
    }
}
