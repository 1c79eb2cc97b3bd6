//! The kernel's innermost loops, which fetch words from the places that a table lists.
//!
//! Each table knows its greatest places, so bounds are checked once for a whole loop.
#![allow(unsafe_code)]

use runtime::prefetch;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::shelf::whole_list;
use crate::layout::transpose::{Pane, VECTOR_WORDS};

/// The words that are written are far from the cache, so they are asked for this long before.
const WORDS_AHEAD: usize = 512;

/// Lists of `N` places each.
pub struct Places<const N: usize> {
    places: Vec<[u32; N]>,
    /// Every place is below the end that has the same position.
    ends: [usize; N],
}

impl<const N: usize> Places<N> {
    pub fn new(mut places: Vec<[u32; N]>) -> Self {
        places.shrink_to_fit();
        let end =
            |at: usize| places.iter().map(|places| places[at]).max().map_or(0, |last| last as usize + 1);
        Self { ends: std::array::from_fn(end), places }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.places[..])
    }
}

impl<const N: usize> Serialize for Places<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        whole_list::serialize(&self.places, serializer)
    }
}

/// The ends are found again, so that no unchecked read rests on a file.
impl<'de, const N: usize> Deserialize<'de> for Places<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole_list::deserialize(deserializer).map(Self::new)
    }
}

/// One of every `step` words: those of one probe.
pub struct EveryNth<Words> {
    pub words: Words,
    pub step: usize,
}

impl<Words: AsRef<[u64]>> EveryNth<Words> {
    fn count(&self) -> usize {
        self.words.as_ref().len().div_ceil(self.step)
    }
}

impl Places<2> {
    /// `target[n] = source[first] | source[second]`, for the nth pair of places.
    #[inline(never)]
    pub fn unite(&self, target: EveryNth<&mut [u64]>, source: &[u64]) {
        assert!(self.places.len() <= target.count() && self.ends.iter().all(|&end| end <= source.len()));
        let EveryNth { words, step } = target;
        let put = |words: &mut [u64], at: usize, [first, second]: [u32; 2]| {
            // SAFETY: `new` took `ends` from the places, which never change, and all have just been checked.
            unsafe {
                *words.get_unchecked_mut(at * step) =
                    source.get_unchecked(first as usize) | source.get_unchecked(second as usize);
            }
        };
        let (groups, rest) = self.places.as_chunks::<4>();
        for (at, group) in (0..).step_by(4).zip(groups) {
            prefetch(words, at * step + WORDS_AHEAD);
            (0..4).for_each(|within| put(words, at + within, group[within]));
        }
        (4 * groups.len()..).zip(rest).for_each(|(at, &places)| put(words, at, places));
    }

    /// `target[first] |= source[second]`.
    #[inline(never)]
    pub fn add(&self, target: EveryNth<&mut [u64]>, source: &[u64]) {
        assert!(self.ends[0] <= target.count() && self.ends[1] <= source.len());
        for &[to, from] in &self.places {
            // SAFETY: as in `unite`.
            unsafe {
                *target.words.get_unchecked_mut(to as usize * target.step) |=
                    source.get_unchecked(from as usize);
            }
        }
    }
}

impl Places<3> {
    /// For each column, ANDs `(source[first] | source[second] | found[third]) ^ flipped` over `P` neighbouring
    /// probes, and with the column's word in `panes` unless these probes come `FIRST`. That becomes its word, from the
    /// column `64 * first_word` on. Gives the OR of those words. Only a single probe can be flipped.
    #[inline(never)]
    pub fn intersect<const P: usize, const FIRST: bool>(
        &self,
        panes: &mut [Pane],
        first_word: usize,
        sources: [&[u64]; P],
        found: &EveryNth<&[u64]>,
        flipped: u64,
    ) -> u64 {
        assert!(sources.iter().all(|source| self.ends[0].max(self.ends[1]) <= source.len()));
        assert!(self.ends[2] * found.step + P <= found.words.len() + found.step);
        assert!(P == 1 || flipped == 0);
        let mut any = 0;
        for (word, places) in (first_word..).zip(self.places.chunks(64)) {
            let vectors = &mut panes[word / VECTOR_WORDS].0;
            for (vector, &[first, second, third]) in vectors.iter_mut().zip(places) {
                let held = &mut vector[word % VECTOR_WORDS];
                let mut kept = if FIRST { u64::MAX } else { *held };
                for (probe, source) in sources.iter().enumerate() {
                    // SAFETY: as in `unite`.
                    let united = unsafe {
                        source.get_unchecked(first as usize)
                            | source.get_unchecked(second as usize)
                            | found.words.get_unchecked(third as usize * found.step + probe)
                    };
                    kept &= if P == 1 { united ^ flipped } else { united };
                }
                *held = kept;
                any |= kept;
            }
            vectors[places.len()..].iter_mut().for_each(|vector| vector[word % VECTOR_WORDS] = u64::MAX);
        }
        any
    }
}
