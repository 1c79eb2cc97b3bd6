//! Looks up the moves of a batch in a solved layer, wherever that layer is.

use rules::board::Word;
use runtime::Vectors;
use runtime::error::{Error, Result};
use store::Log;

use super::index::Index;
use super::stored::Stored;
use crate::moves::{LANES, Moves, lanes_of};
use crate::value::{Objective, better};

pub enum Solved<'a, W, const N: usize> {
    InMemory(&'a Index<'a, W, N>),
    OnDisk(&'a Log, Stored),
    /// Every afterstate of it is lost, and none is stored.
    PastHorizon,
}

/// Lists that one thread uses again from batch to batch.
#[derive(Default)]
pub struct LookUps<W, const N: usize> {
    keys: Vec<W>,
    places: Vec<u32>,
    values: Vec<[[u64; N]; LANES]>,
}

impl<W: Word, const N: usize> Solved<'_, W, N> {
    /// Raises each state's value in `best` to that of its best open move.
    pub fn improve<O: Objective<N>>(
        &self,
        vectors: Vectors,
        moves: &Moves<W>,
        LookUps { keys, places, values }: &mut LookUps<W, N>,
        best: &mut [[[u64; N]; LANES]],
    ) -> Result<()> {
        match self {
            Self::PastHorizon => return Ok(()),
            Self::InMemory(Index::Dense(dense)) => {
                let has_all = vectors.run(
                    #[inline(always)]
                    || dense.improve::<W, O>(moves.groups(), places, best),
                );
                return if has_all { Ok(()) } else { Err(missing()) };
            }
            _ => moves.flatten(vectors, keys, places),
        }
        values.resize(values.len().max(4 * moves.groups().len()), [[0; N]; LANES]);
        self.look_up(vectors, keys, places, values.as_flattened_mut(), O::DROPPED)?;
        for ((group, values), best) in moves.groups().iter().zip(values.as_chunks::<4>().0).zip(best) {
            for (number, values) in values.iter().enumerate() {
                for lane in lanes_of(group.open[number]) {
                    best[lane] =
                        better(best[lane], O::with_gain(values[lane], group.gains[number / 2][lane]));
                }
            }
        }
        Ok(())
    }

    /// The values of these keys, in their order. `dropped` is that of a key that is absent, if any may be.
    pub fn values(&self, vectors: Vectors, keys: &[W], dropped: Option<[u64; N]>) -> Result<Vec<[u64; N]>> {
        let (places, mut values) = (Vec::from_iter(0..keys.len() as u32), vec![[0; N]; keys.len()]);
        self.look_up(vectors, keys, &places, &mut values, dropped).map(|()| values)
    }

    /// Puts each key's value at its place in `values`.
    fn look_up(
        &self,
        vectors: Vectors,
        keys: &[W],
        places: &[u32],
        values: &mut [[u64; N]],
        dropped: Option<[u64; N]>,
    ) -> Result<()> {
        let absent = match self {
            Self::InMemory(Index::Hashed(hashed)) => vectors.run(
                #[inline(always)]
                || hashed.look_up(keys, places, values, dropped != Some([0; N])),
            ),
            Self::OnDisk(log, stored) => stored.look_up(log, keys, places, values)?,
            Self::InMemory(Index::Dense(_)) => unreachable!("dense layers are searched by `improve` alone"),
            Self::PastHorizon => Vec::new(),
        };
        for at in absent {
            values[at as usize] = dropped.ok_or_else(missing)?;
        }
        Ok(())
    }
}

/// Only a grown region leaves out what play reaches. Anywhere else, to count such a board as lost would be a wrong answer.
pub fn missing() -> Error {
    Error::Contradiction("a board is missing from its layer, so the run gives no answer".into())
}
