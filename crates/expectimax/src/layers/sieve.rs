//! Turns a stream of keys with many repeats into a sorted set, for layers that have no ordinals.
//!
//! Each thread drops the keys that it has seen lately, and deals the rest into ranges. A range is then small
//! enough to be sifted again, and sorted, within the cache.

use std::hint::select_unpredictable;

use rayon::prelude::*;
use rules::board::Word;
use runtime::{Vectors, prefetch};

use crate::moves::Moves;

/// Each thread remembers up to this many keys, which stay in the cache.
const MOST_RECENT: usize = 1 << 17;
const BATCH: usize = 256;
const STAGED: usize = 1 << 10;
/// The keys that a range should end up with.
const RANGE: usize = 1024;
const MOST_RANGES: usize = 2048;

pub struct Sieve<W> {
    flat_keys: Vec<W>,
    flat_places: Vec<u32>,
    recent: Vec<W>,
    /// The first `count` have passed `recent`, and wait to be dealt.
    staged: Vec<W>,
    count: usize,
    /// One fewer than the ranges, which are a power of two.
    bounds: Vec<W>,
    ranges: Vec<Vec<W>>,
    pub dealt: usize,
    vectors: Vectors,
}

/// All ones is no key, as every afterstate has an empty cell.
fn no_keys<W: Word>(count: usize) -> Vec<W> {
    vec![W::low_ones(128); count]
}

impl<W: Word> Sieve<W> {
    /// For one of `threads` that collect about `size` keys, spread like the ascending `sample`.
    pub fn new(sample: &[W], size: usize, threads: usize, vectors: Vectors) -> Self {
        let ranges = (size / RANGE).min(MOST_RANGES).min(sample.len()).next_power_of_two();
        Self {
            flat_keys: Vec::new(),
            flat_places: Vec::new(),
            recent: no_keys((3 * size / threads).clamp(BATCH, MOST_RECENT)),
            staged: Vec::new(),
            count: 0,
            bounds: (1..ranges).map(|at| sample[at * sample.len() / ranges]).collect(),
            ranges: (0..ranges).map(|_| Vec::with_capacity(2 * size / ranges / threads)).collect(),
            dealt: 0,
            vectors,
        }
    }

    pub fn take(&mut self, keys: &[W]) {
        self.staged.resize(self.staged.len().max(self.count + keys.len() + BATCH), W::default());
        self.count += sift(self.vectors, keys, &mut self.recent, &mut self.staged[self.count..]);
        if self.count > STAGED {
            self.deal();
        }
    }

    pub fn take_moves(&mut self, moves: &Moves<W>) {
        let mut keys = std::mem::take(&mut self.flat_keys);
        moves.flatten(self.vectors, &mut keys, &mut self.flat_places);
        self.take(&keys);
        self.flat_keys = keys;
    }

    /// Moves the staged keys to their ranges. Several binary searches run at once, to overlap their waits.
    #[inline(never)]
    fn deal(&mut self) {
        const AT_ONCE: usize = 8;
        let (bounds, count) = (&self.bounds[..], std::mem::take(&mut self.count));
        for (keys, first) in self.staged.as_chunks::<AT_ONCE>().0.iter().zip((0..count).step_by(AT_ONCE)) {
            let mut searches = keys.map(|key| (key, 0));
            let mut step = self.ranges.len() / 2;
            while step > 0 {
                for (key, range) in &mut searches {
                    *range = select_unpredictable(bounds[*range + step - 1] <= *key, *range + step, *range);
                }
                step /= 2;
            }
            searches[..AT_ONCE.min(count - first)]
                .iter()
                .for_each(|&(key, range)| self.ranges[range].push(key));
        }
        self.dealt += count;
    }
}

/// Copies the keys that are not in `seen` to `fresh`, and gives their number. A slot of `seen` remembers only
/// its last key, so some repeats get through. `fresh` has room for all the keys and a batch more.
#[inline(never)]
fn sift<W: Word>(vectors: Vectors, keys: &[W], seen: &mut [W], fresh: &mut [W]) -> usize {
    vectors.run(
        #[inline(always)]
        || {
            let (mut kept, mut slots, size) = (0, [0; BATCH], seen.len() as u32);
            for batch in keys.chunks(BATCH) {
                slots.iter_mut().zip(batch).for_each(|(slot, key)| *slot = key.slot(size));
                slots[..batch.len()].iter().for_each(|&slot| prefetch(seen, slot as usize));
                let (window, mut count) = (&mut fresh[kept..][..BATCH], 0);
                for (&slot, &key) in slots.iter().zip(batch) {
                    window[count % BATCH] = key;
                    count += usize::from(std::mem::replace(&mut seen[slot as usize], key) != key);
                }
                kept += count;
            }
            kept
        },
    )
}

/// Has each range of all the sieves prepared, sorted and without repeats.
pub fn sort<W: Word, T: Send>(sieves: Vec<Sieve<W>>, prepare: impl Fn(Vec<W>) -> T + Sync) -> Vec<T> {
    let (mut ranges, mut vectors) = (Vec::<Vec<Vec<W>>>::new(), Vectors::PORTABLE);
    for mut sieve in sieves {
        sieve.deal();
        vectors = sieve.vectors;
        ranges.resize_with(sieve.ranges.len(), Vec::new);
        ranges.iter_mut().zip(sieve.ranges).for_each(|(parts, part)| parts.push(part));
    }
    let sort = |parts: Vec<Vec<W>>| {
        let dealt: usize = parts.iter().map(Vec::len).sum();
        let (mut seen, mut keys) = (no_keys(2 * dealt), vec![W::default(); dealt + BATCH]);
        let fresh =
            parts.iter().fold(0, |fresh, part| fresh + sift(vectors, part, &mut seen, &mut keys[fresh..]));
        keys.truncate(fresh);
        keys.sort_unstable();
        keys.dedup();
        prepare(keys)
    };
    ranges.into_par_iter().with_max_len(1).map(sort).collect()
}
