//! Carries the outcomes of the moves across the lines into the layout of the moves along them.
//!
//! ```text
//!   across:  word (B, D), lanes (C, A)
//!   along:   word (C, D), lanes (B, A)
//! ```
//!
//! So B and C change places. For one B and one C, a run of A's is some fourteen neighbouring bits on
//! 4x4, and the same shifts move that run for every D. The words of four D's are moved as one vector.

use fearless_simd::{Simd, SimdBase, SimdFrom, dispatch, u64x4};
use runtime::{Vectors, prefetch};

use super::product::Found;
use crate::layout::low_bits;
use crate::layout::transpose::{STRIP, VECTOR_WORDS, Vector};

/// Each count in every word of a vector. A shift by a count that the compiler knows to be the same for all four words
/// takes an instruction that is slower on Intel's processors.
static COUNTS: [Vector; STRIP] = {
    let mut counts = [[0; VECTOR_WORDS]; STRIP];
    let mut count = 0;
    while count < STRIP {
        counts[count] = [count as u64; VECTOR_WORDS];
        count += 1;
    }
    counts
};

/// Where the first step has left the states of a piece.
pub struct Source<'a> {
    /// From the first B and D of the first strip on.
    pub vectors: &'a [Vector],
    /// Which strips have been written. Empty if all have.
    pub is_set: &'a [bool],
    /// The vectors of a strip.
    pub width: usize,
    /// Of the first A and C, counted from the first strip.
    pub first_lane: usize,
}

impl Source<'_> {
    #[inline(always)]
    fn has(&self, strip: usize) -> bool {
        self.is_set.get(strip).is_none_or(|&is_set| is_set)
    }
}

/// The states in which all four quadrants have fixed weights.
pub struct Piece<'a> {
    pub source: Source<'a>,
    /// The first vector of its far halves.
    pub target: usize,
    pub c_count: usize,
    /// The vectors that hold its D's, with every probe.
    pub d_vectors: usize,
}

/// Lanes of one strip: the same stretch of a run of A's, for each of some B's in a row.
#[derive(Clone, Copy)]
pub struct Band {
    a_count: usize,
    first_a: usize,
    length: usize,
    first_b: usize,
    b_count: usize,
    first_lane: usize,
}

impl Band {
    /// The lanes `from..to` of a split, the first of which is `lane` of its strip. The last run may overhang the strip.
    pub fn cover(a_count: usize, mut from: usize, to: usize, mut lane: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (first_a, first_b, left) =
                (from % a_count, from / a_count, to.checked_sub(from).filter(|&left| left > 0)?);
            let (length, b_count) = if first_a > 0 || a_count >= left {
                (left.min(a_count - first_a), 1)
            } else {
                (a_count, left.div_ceil(a_count))
            };
            let band = Self { a_count, first_a, length, first_b, b_count, first_lane: lane };
            (from, lane) = (from + length * b_count, lane + length * b_count);
            Some(band)
        })
    }

    pub fn copy(self, vectors: Vectors, pieces: &[Piece], found: &mut Found) {
        dispatch!(vectors.0, simd => self.copy_with(simd, pieces, found));
    }

    #[inline(always)]
    fn copy_with<S: Simd>(self, simd: S, pieces: &[Piece], found: &mut Found) {
        for (at, piece) in pieces.iter().enumerate() {
            if let Some(next) = pieces.get(at + 1) {
                self.prefetch(next);
            }
            let mut done = 0;
            while done < piece.d_vectors {
                done += match piece.d_vectors - done {
                    1 => self.copy_vectors::<S, 1>(simd, piece, done, found),
                    2 => self.copy_vectors::<S, 2>(simd, piece, done, found),
                    3 => self.copy_vectors::<S, 3>(simd, piece, done, found),
                    4 | 5 | 7 | 8 => self.copy_vectors::<S, 4>(simd, piece, done, found),
                    6 | 10 | 12 | 14 => self.copy_vectors::<S, 6>(simd, piece, done, found),
                    _ => self.copy_vectors::<S, 9>(simd, piece, done, found),
                };
            }
        }
    }

    #[inline(always)]
    fn prefetch(self, &Piece { ref source, c_count, d_vectors, .. }: &Piece) {
        let strips = source.first_lane / STRIP..(source.first_lane + c_count * self.a_count).div_ceil(STRIP);
        for strip in strips.filter(|&strip| source.has(strip)) {
            let first = strip * source.width + self.first_b * d_vectors;
            (0..=self.b_count * d_vectors / 2).for_each(|line| prefetch(source.vectors, first + 2 * line));
        }
    }

    /// Copies `N` vectors of D's, from the vector `skipped` on, and gives `N`.
    /// A run that lies across two strips of the source is copied in two parts.
    #[inline(always)]
    fn copy_vectors<S: Simd, const N: usize>(
        self,
        simd: S,
        &Piece { ref source, target, c_count, d_vectors }: &Piece,
        skipped: usize,
        found: &mut Found,
    ) -> usize {
        let count = |count: usize| u64x4::simd_from(simd, COUNTS[count % STRIP]);
        let step = count(self.length);
        let first = self.first_b * d_vectors + skipped;
        let mut c = 0;
        let mut done = 0;
        while c < c_count {
            let lane = source.first_lane + c * self.a_count + self.first_a + done;
            let length = (self.length - done).min(STRIP - lane % STRIP);
            if source.has(lane / STRIP) {
                let words = &source.vectors[lane / STRIP * source.width + first..];
                let shift = count(lane);
                let mask = u64x4::splat(simd, low_bits(length));
                let mut runs = [u64x4::splat(simd, 0); N];
                for b in (0..self.b_count).rev() {
                    for (runs, &words) in runs.iter_mut().zip(&words[b * d_vectors..][..N]) {
                        *runs = *runs << step | u64x4::simd_from(simd, words) >> shift & mask;
                    }
                }
                let shift = count(self.first_lane + done);
                for (words, runs) in
                    found.words_to_set()[target + c * d_vectors + skipped..][..N].iter_mut().zip(runs)
                {
                    *words = (u64x4::simd_from(simd, *words) | runs << shift).into();
                }
            }
            let is_whole = done + length == self.length;
            c += usize::from(is_whole);
            done = std::hint::select_unpredictable(is_whole, 0, length);
        }
        N
    }
}
