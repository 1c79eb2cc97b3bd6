//! Carries the outcomes of the moves across the lines into the layout of the moves along them.
//!
//! ```text
//!   across:  word (B, D), lanes (C, A)
//!   along:   word (C, D), lanes (B, A)
//! ```
//!
//! So B and C change places. For one B and one C, a run of A's is some ten neighbouring bits on
//! 4x4, and the same rotation moves that run for every D. So the words of all D's are moved as vectors.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x4, u64x8};
use runtime::Vectors;

use super::itinerary::{Itinerary, Prefetcher};
use crate::layout::transpose::{STRIP, VECTOR_WORDS, low_bits};

/// Where the first step has left the states of a piece.
pub struct Source<'a> {
    /// From the first B and D of the first strip on.
    pub words: &'a [u64],
    /// Which strips have been written. Empty if all have.
    pub is_set: &'a [bool],
    /// The words of a strip.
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
    /// The first word of its far halves.
    pub target: usize,
    pub c_count: usize,
    /// The words that hold its D's, with every probe. They fill whole vectors.
    pub d_words: usize,
}

/// Neighbouring lanes of one strip and one split: the runs of A's of some B's in a row, as far as the strip has them.
pub struct Band {
    a_count: usize,
    /// The A's that it has with some B: at most a strip of them.
    first_a: usize,
    length: usize,
    first_b: usize,
    b_count: usize,
    /// The lane of `first_a` with `first_b`, modulo a strip, since the strip may start later.
    origin: usize,
    /// The lanes of each B.
    lanes_of_b: [u64; STRIP],
    /// The lanes of the first so many of its A's.
    lanes_of_first: [u64; STRIP + 1],
}

impl Band {
    /// The lanes `from..to` of a split, the first of which is `lane` of its strip.
    pub fn cover(a_count: usize, from: usize, to: usize, lane: usize) -> impl Iterator<Item = Self> {
        // The end of one long run and the start of the next have no A in common, so each gets a band.
        let cut = if a_count > STRIP { (from + 1).next_multiple_of(a_count).min(to) } else { to };
        let parts = [(from, cut), (cut, to)].into_iter().filter(|(from, to)| from < to);
        parts.map(move |(start, end)| Self::new(a_count, start, end, lane + start - from))
    }

    fn new(a_count: usize, from: usize, to: usize, lane: usize) -> Self {
        let first_b = from / a_count;
        let b_count = to.div_ceil(a_count) - first_b;
        let skipped = from % a_count;
        let (first_a, length) = if b_count == 1 { (skipped, to - from) } else { (0, a_count) };
        let origin = (lane + first_a).wrapping_sub(skipped) % STRIP;
        let in_strip = |lanes: u128| ((lanes >> (skipped - first_a)) as u64 & low_bits(to - from)) << lane;
        let (mut lanes_of_b, mut lanes_of_first) = ([0; STRIP], [0; STRIP + 1]);
        let mut lanes_of_first_a = 0u128;
        for (b, lanes) in lanes_of_b[..b_count].iter_mut().enumerate() {
            // Counted from the band's first A with its first B, which may lie before the strip.
            let start = b * length;
            lanes_of_first_a |= 1 << start;
            *lanes = in_strip(u128::from(low_bits(length)) << start);
        }
        for a in 0..length {
            lanes_of_first[a + 1] = lanes_of_first[a] | in_strip(lanes_of_first_a << a);
        }
        Self { a_count, first_a, length, first_b, b_count, origin, lanes_of_b, lanes_of_first }
    }

    /// ORs the band's states into the words of its strip.
    pub fn copy(&self, vectors: Vectors, pieces: &[Piece], found: &mut [u64], itinerary: &mut Itinerary) {
        dispatch!(vectors.0, simd => self.copy_with(simd, pieces, found, itinerary));
    }

    #[inline(always)]
    fn copy_with<S: Simd>(&self, simd: S, pieces: &[Piece], found: &mut [u64], itinerary: &mut Itinerary) {
        self.list_reads(pieces, itinerary);
        let ahead = &mut itinerary.prefetcher();
        for (number, piece) in pieces.iter().enumerate() {
            ahead.begin_stage(number);
            let mut done = 0;
            while done < piece.d_words {
                done += match (piece.d_words - done) / VECTOR_WORDS {
                    1 => self.copy_words::<S, 0, 1>(simd, piece, done, found, ahead),
                    2 => self.copy_words::<S, 1, 0>(simd, piece, done, found, ahead),
                    3 => self.copy_words::<S, 1, 1>(simd, piece, done, found, ahead),
                    4 => self.copy_words::<S, 2, 0>(simd, piece, done, found, ahead),
                    5 => self.copy_words::<S, 2, 1>(simd, piece, done, found, ahead),
                    6 => self.copy_words::<S, 3, 0>(simd, piece, done, found, ahead),
                    7 => self.copy_words::<S, 3, 1>(simd, piece, done, found, ahead),
                    9 => self.copy_words::<S, 4, 1>(simd, piece, done, found, ahead),
                    10 => self.copy_words::<S, 5, 0>(simd, piece, done, found, ahead),
                    _ => self.copy_words::<S, 4, 0>(simd, piece, done, found, ahead),
                };
            }
        }
    }

    /// Each piece is a stage.
    #[inline(always)]
    fn list_reads(&self, pieces: &[Piece], itinerary: &mut Itinerary) {
        itinerary.clear();
        for &Piece { ref source, c_count, d_words, .. } in pieces {
            itinerary.begin_stage();
            let first_lane = source.first_lane + self.first_a;
            let end = first_lane + (c_count - 1) * self.a_count + self.length;
            for strip in (first_lane / STRIP..end.div_ceil(STRIP)).filter(|&strip| source.has(strip)) {
                itinerary.add(
                    &source.words[strip * source.width + self.first_b * d_words..][..self.b_count * d_words],
                );
            }
        }
    }

    /// Copies the words of some D's, from the word `skipped` on, and says how many: `LONG` vectors of eight words
    /// and `SHORT` ones of four. A run that lies across two strips of the source is copied in two parts.
    #[inline(always)]
    fn copy_words<S: Simd, const LONG: usize, const SHORT: usize>(
        &self,
        simd: S,
        &Piece { ref source, target, c_count, d_words }: &Piece,
        skipped: usize,
        found: &mut [u64],
        ahead: &mut Prefetcher,
    ) -> usize {
        let count = 8 * LONG + 4 * SHORT;
        let first = self.first_b * d_words + skipped;
        let step = u64x8::splat(simd, self.a_count as u64);
        let (mut run, mut target, mut done) = (source.first_lane + self.first_a, target + skipped, 0);
        let end = target + c_count * d_words;
        while target < end {
            let lane = run + done;
            let reached = self.length.min(done + STRIP - lane % STRIP);
            if source.has(lane / STRIP) {
                // On average a C is the first to read about so many lines.
                ahead.ask(LONG + SHORT);
                let mut from = lane / STRIP * source.width + first;
                let mut turn = u64x8::splat(simd, self.origin.wrapping_sub(run) as u64);
                let mut runs = Runs::<S, LONG, SHORT>::zero(simd);
                for &lanes in &self.lanes_of_b[..self.b_count] {
                    runs.add_rotated(&source.words[from..from + count], turn, lanes);
                    from += d_words;
                    turn += step;
                }
                let lanes = self.lanes_of_first[reached] ^ self.lanes_of_first[done];
                runs.add_to(&mut found[target..target + count], lanes);
            }
            let is_whole = reached == self.length;
            run += select_unpredictable(is_whole, self.a_count, 0);
            target += select_unpredictable(is_whole, d_words, 0);
            done = select_unpredictable(is_whole, 0, reached);
        }
        count
    }
}

/// The words of some D's, with one C, while they are in registers.
struct Runs<S: Simd, const LONG: usize, const SHORT: usize> {
    simd: S,
    long: [u64x8<S>; LONG],
    short: [u64x4<S>; SHORT],
}

impl<S: Simd, const LONG: usize, const SHORT: usize> Runs<S, LONG, SHORT> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { simd, long: [u64x8::splat(simd, 0); LONG], short: [u64x4::splat(simd, 0); SHORT] }
    }

    /// The compiler makes one instruction of the two shifts where the processor has it.
    #[inline(always)]
    fn add_rotated(&mut self, words: &[u64], turn: u64x8<S>, lanes: u64) {
        let simd = self.simd;
        let (left, right) = (turn & 63, (u64x8::splat(simd, 0) - turn) & 63);
        let lanes = u64x8::splat(simd, lanes);
        for at in 0..LONG {
            let words = u64x8::from_slice(simd, &words[8 * at..][..8]);
            self.long[at] |= (words << left | words >> right) & lanes;
        }
        for runs in &mut self.short {
            let words = u64x4::from_slice(simd, &words[8 * LONG..]);
            let low = |vector| simd.split_u64x8(vector).0;
            *runs |= (words << low(left) | words >> low(right)) & low(lanes);
        }
    }

    #[inline(always)]
    fn add_to(self, words: &mut [u64], lanes: u64) {
        let (long, short) = words.split_at_mut(8 * LONG);
        for at in 0..LONG {
            let words = &mut long[8 * at..][..8];
            (u64x8::from_slice(self.simd, words) | self.long[at] & lanes).store_slice(words);
        }
        for runs in self.short {
            (u64x4::from_slice(self.simd, short) | runs & lanes).store_slice(short);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_state_of_a_band_reaches_its_lane_and_word() {
        let mut random = fastrand::Rng::with_seed(4);
        for round in 0..300 {
            let a_count = random.usize(1..[8, 40, 150][round % 3]);
            let (b_count, c_count) = (random.usize(1..70), random.usize(1..6));
            let (d_words, first_lane) = (VECTOR_WORDS * random.usize(1..20), random.usize(..200));
            let (width, strips) = (b_count * d_words + 8, (first_lane + c_count * a_count).div_ceil(STRIP));
            let words = Vec::from_iter((0..strips * width).map(|_| random.u64(..)));
            let is_set = Vec::from_iter((0..strips).map(|_| random.u8(..5) > 0));
            let lane = if random.bool() { 0 } else { random.usize(..STRIP) };
            let from = random.usize(..a_count * b_count);
            let to = (from + STRIP - lane).min(a_count * b_count);

            let mut expected = vec![0; VECTOR_WORDS + c_count * d_words];
            for (word, expected) in expected[VECTOR_WORDS..].iter_mut().enumerate() {
                for state in from..to {
                    let (a, b, c, d) = (state % a_count, state / a_count, word / d_words, word % d_words);
                    let across = first_lane + c * a_count + a;
                    let bit = words[across / STRIP * width + b * d_words + d] >> (across % STRIP) & 1;
                    *expected |= (bit & u64::from(is_set[across / STRIP])) << (lane + state - from);
                }
            }
            let source = Source { words: &words, is_set: &is_set, width, first_lane };
            let pieces = [Piece { source, target: VECTOR_WORDS, c_count, d_words }];
            for vectors in Vectors::all() {
                let mut found = vec![0; expected.len()];
                for band in Band::cover(a_count, from, to, lane) {
                    band.copy(vectors, &pieces, &mut found, &mut Itinerary::default());
                }
                assert_eq!(found, expected, "round {round}");
            }
        }
    }
}
