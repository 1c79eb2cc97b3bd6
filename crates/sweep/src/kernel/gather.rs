//! The kernel's innermost loops, which fetch words from the places that a table lists.
//!
//! Each table knows its greatest places, so bounds are checked once for a whole loop.
#![allow(unsafe_code)]

use crate::layout::transpose::{Pane, VECTOR_WORDS};

/// Lists of `N` places each.
pub struct Places<const N: usize> {
    places: Vec<[u32; N]>,
    /// Every place is below the end that has the same position.
    ends: [usize; N],
}

impl<const N: usize> Places<N> {
    pub fn new(mut places: Vec<[u32; N]>) -> Self {
        places.shrink_to_fit();
        let end = |at: usize| places.iter().map(|places| places[at] as usize + 1).max().unwrap_or(0);
        Self { ends: std::array::from_fn(end), places }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.places[..])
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
        for (at, &[first, second]) in self.places.iter().enumerate() {
            // SAFETY: `new` took `ends` from the places, which never change, and all have just been checked.
            unsafe {
                *target.words.get_unchecked_mut(at * target.step) =
                    source.get_unchecked(first as usize) | source.get_unchecked(second as usize);
            }
        }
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
    /// ANDs `(source[first] | source[second] | found[third]) ^ flipped` into the words of `panes` that will become
    /// their columns, from the column `64 * first_word` on. Gives the OR of those words.
    #[inline(never)]
    pub fn intersect(
        &self,
        panes: &mut [Pane],
        first_word: usize,
        source: &[u64],
        found: &EveryNth<&[u64]>,
        flipped: u64,
    ) -> u64 {
        assert!(self.ends[0].max(self.ends[1]) <= source.len() && self.ends[2] <= found.count());
        let mut any = 0;
        for (word, places) in (first_word..).zip(self.places.chunks(64)) {
            for (vector, &[first, second, third]) in panes[word / VECTOR_WORDS].0.iter_mut().zip(places) {
                // SAFETY: as in `unite`.
                let united = unsafe {
                    source.get_unchecked(first as usize)
                        | source.get_unchecked(second as usize)
                        | found.words.get_unchecked(third as usize * found.step)
                };
                vector[word % VECTOR_WORDS] &= united ^ flipped;
                any |= vector[word % VECTOR_WORDS];
            }
        }
        any
    }
}
