//! Carries the outcomes of the moves across the lines into the layout of the moves along them.
//!
//! ```text
//!   across:  word (B, D), lanes (C, A)
//!   along:   word (C, D), lanes (B, A)
//! ```
//!
//! So B and C change places. For one B and one C, a run of A's is some fourteen neighbouring bits on
//! 4x4, and the same shifts move that run for every D. The words of four D's are moved as one vector.

use fearless_simd::{Simd, SimdBase, SimdFrom, u64x4};
use runtime::prefetch;

use super::across::Located;
use super::product::Found;
use crate::layout::low_bits;
use crate::layout::transpose::{STRIP, Vector};

/// The states in which all four quadrants have fixed weights.
pub struct Piece<'a> {
    pub source: Located<'a>,
    /// The first vector of its far halves.
    pub target: usize,
    pub c_count: usize,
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
    first_lane: u32,
}

impl Band {
    /// The lanes `from..to` of a split, the first of which is `lane` of its strip. The last run may overhang the strip.
    pub fn cover(a_count: usize, mut from: usize, to: usize, mut lane: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (first_a, first_b, left) =
                (from % a_count, from / a_count, to.checked_sub(from).filter(|&left| left > 0)?);
            let (length, b_count) = match first_a > 0 || a_count >= STRIP {
                true => (left.min(a_count - first_a), 1),
                false => (a_count, left.div_ceil(a_count)),
            };
            let band = Self { a_count, first_a, length, first_b, b_count, first_lane: lane as u32 };
            (from, lane) = (from + length * b_count, lane + length * b_count);
            Some(band)
        })
    }

    /// `zeros` is as long as any strip of the source.
    #[inline(always)]
    pub fn copy<S: Simd>(self, simd: S, pieces: &[Piece], probe: usize, zeros: &[Vector], found: &mut Found) {
        for (at, piece) in pieces.iter().enumerate() {
            if let Some(next) = pieces.get(at + 1) {
                self.prefetch(next, probe);
            }
            let mut done = 0;
            while done < piece.d_vectors {
                done += match piece.d_vectors - done {
                    1 => self.copy_vectors::<S, 1>(simd, piece, probe, done, zeros, found),
                    2 => self.copy_vectors::<S, 2>(simd, piece, probe, done, zeros, found),
                    3 => self.copy_vectors::<S, 3>(simd, piece, probe, done, zeros, found),
                    4 | 7 | 8 => self.copy_vectors::<S, 4>(simd, piece, probe, done, zeros, found),
                    5 | 9 | 10 => self.copy_vectors::<S, 5>(simd, piece, probe, done, zeros, found),
                    _ => self.copy_vectors::<S, 6>(simd, piece, probe, done, zeros, found),
                };
            }
        }
    }

    #[inline(always)]
    fn prefetch(self, &Piece { ref source, c_count, d_vectors, .. }: &Piece, probe: usize) {
        let strips = source.first_lane / STRIP..(source.first_lane + c_count * self.a_count).div_ceil(STRIP);
        for strip in strips.map(|strip| probe * source.strips + strip).filter(|&strip| source.is_set[strip]) {
            let first = strip * source.width + source.first_vector + self.first_b * d_vectors;
            (first..=first + self.b_count * d_vectors)
                .step_by(2)
                .for_each(|vector| prefetch(source.vectors, vector));
        }
    }

    /// Copies `N` vectors of D's, from the vector `skipped` on, and gives `N`.
    #[inline(always)]
    fn copy_vectors<S: Simd, const N: usize>(
        self,
        simd: S,
        &Piece { ref source, target, c_count, d_vectors }: &Piece,
        probe: usize,
        skipped: usize,
        zeros: &[Vector],
        found: &mut Found,
    ) -> usize {
        let (mask, step) = (u64x4::splat(simd, low_bits(self.length)), (self.length % STRIP) as u32);
        let first = source.first_vector + self.first_b * d_vectors + skipped;
        let strip = |strip: usize| {
            let strip = probe * source.strips + strip;
            source.is_set[strip].then(|| &source.vectors[strip * source.width + first..])
        };
        for c in 0..c_count {
            let lane = source.first_lane + c * self.a_count + self.first_a;
            let (low, shift) = (strip(lane / STRIP), (lane % STRIP) as u32);
            let high = if shift as usize + self.length > STRIP { strip(lane / STRIP + 1) } else { None };
            let mut runs = [u64x4::splat(simd, 0); N];
            match (low, high) {
                (None, None) => continue,
                (Some(low), None) => {
                    for b in (0..self.b_count).rev() {
                        for (runs, &low) in runs.iter_mut().zip(&low[b * d_vectors..][..N]) {
                            *runs = *runs << step | u64x4::simd_from(simd, low) >> shift & mask;
                        }
                    }
                }
                (low, Some(high)) => {
                    let low = low.unwrap_or(zeros);
                    for b in (0..self.b_count).rev() {
                        for ((runs, &low), &high) in
                            runs.iter_mut().zip(&low[b * d_vectors..][..N]).zip(&high[b * d_vectors..][..N])
                        {
                            let run = u64x4::simd_from(simd, low) >> shift
                                | u64x4::simd_from(simd, high) << (u64::BITS - shift);
                            *runs = *runs << step | run & mask;
                        }
                    }
                }
            }
            for (words, runs) in
                found.words_to_set()[target + c * d_vectors + skipped..][..N].iter_mut().zip(runs)
            {
                *words = (u64x4::simd_from(simd, *words) | runs << self.first_lane).into();
            }
        }
        N
    }
}
