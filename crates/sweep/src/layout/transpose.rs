//! Transposes 64 rows of bits, 256 columns at a time, so that each column becomes one word.
//!
//! It takes two steps. The first transposes the 8 x 8 squares of bits within each group of eight
//! rows, and the second interleaves the bytes of the eight groups. The words are left where vector
//! instructions put them most cheaply, and [`slot`] says where that is.

use runtime::Vectors;

/// Rows that are worked on together: the bits of a word.
pub const STRIP: usize = 64;
pub const VECTOR_WORDS: usize = 4;
pub const PANE_COLUMNS: usize = 64 * VECTOR_WORDS;
/// So many panes go through both steps while they are in the first-level cache.
pub const PANES_AT_ONCE: usize = 8;
/// How far prefetching runs ahead of a transposition.
const ROWS_AHEAD: usize = 16;

pub type Vector = [u64; VECTOR_WORDS];

/// A strip of 256 columns.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Pane(pub [Vector; STRIP]);

impl Pane {
    pub const ZERO: Self = Self([[0; VECTOR_WORDS]; STRIP]);
}

/// Which word of a run of transposed panes holds a column.
#[inline(always)]
pub const fn slot(column: usize) -> usize {
    let (byte, bit) = (column / 8 % 32, column % 8);
    column / PANE_COLUMNS * PANE_COLUMNS + byte % 16 / 2 * 32 + bit * 4 + byte / 16 * 2 + byte % 2
}

/// The slots of the columns of one pane.
pub const SLOTS: [u8; PANE_COLUMNS] = {
    let (mut slots, mut column) = ([0; PANE_COLUMNS], 0);
    while column < PANE_COLUMNS {
        slots[column] = slot(column) as u8;
        column += 1;
    }
    slots
};

/// Fills `panes` with the first columns of `rows`, each of which must have a vector for every pane.
pub fn transpose_rows(vectors: Vectors, rows: &[&[Vector]; STRIP], panes: &mut [Pane]) {
    for row in &rows[..ROWS_AHEAD] {
        (1..=panes.len().min(PANES_AT_ONCE) / 2).for_each(|line| runtime::prefetch(row, 2 * line));
    }
    #[cfg(target_arch = "x86_64")]
    match (vectors.0.as_avx512(), vectors.0.as_avx2()) {
        (Some(avx512), _) => return avx512::transpose_rows(avx512, rows, panes),
        (_, Some(avx2)) => return avx2::transpose_rows(avx2, rows, panes),
        _ => {}
    }
    for (at, pane) in panes.iter_mut().enumerate() {
        pane.0 = rows.map(|row| row[at]);
        transpose_pane(vectors, pane);
    }
}

/// The same for a pane that holds its rows already.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn transpose_pane(vectors: Vectors, pane: &mut Pane) {
    #[cfg(target_arch = "x86_64")]
    match (vectors.0.as_avx512(), vectors.0.as_avx2()) {
        (Some(avx512), _) => return avx512::transpose_pane(avx512, pane),
        (_, Some(avx2)) => return avx2::transpose_pane(avx2, pane),
        _ => {}
    }
    let mut rows = pane.0;
    for apart in [32, 16, 8, 4, 2, 1] {
        for pairs in rows.chunks_exact_mut(2 * apart) {
            let (upper, lower) = pairs.split_at_mut(apart);
            for (a, b) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
                let differing = (*a >> apart ^ *b) & low_halves(apart);
                *a ^= differing << apart;
                *b ^= differing;
            }
        }
    }
    for column in 0..PANE_COLUMNS {
        pane.0.as_flattened_mut()[slot(column)] = rows[column % 64][column / 64];
    }
}

/// What to prefetch while the `N` rows from `row` on are transposed from the vector `first` on: the rows whose turn
/// comes a little later, and their vector. Spread out like this, the waiting for memory overlaps the work.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn ahead<'a, const N: usize>(
    rows: &'a [&'a [Vector]; STRIP],
    row: usize,
    first: usize,
) -> (&'a [&'a [Vector]; N], usize) {
    let coming = row + ROWS_AHEAD;
    // A row seldom starts a cache line, so its last line matters more than its first, which has been asked for.
    (&rows.as_chunks().0[coming % STRIP / N], first + coming / STRIP * PANES_AT_ONCE + 2)
}

/// A word whose lowest bits are set, so many of them.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// Alternate runs of so many ones and zeros, ones lowest.
const fn low_halves(run: usize) -> u64 {
    u64::MAX / ((1 << run) + 1)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    use fearless_simd::kernel;
    use runtime::prefetch;

    use super::{PANES_AT_ONCE, Pane, STRIP, Vector, ahead, low_halves};

    kernel!(
        pub fn transpose_rows(avx2: Avx2, rows: &[&[Vector]; STRIP], panes: &mut [Pane]) {
            for (round, panes) in panes.chunks_mut(PANES_AT_ONCE).enumerate() {
                let first = round * PANES_AT_ONCE;
                for group in 0..STRIP / 8 {
                    let part = |row: usize| &rows[8 * group + row][first..][..panes.len()];
                    let (coming, later) = ahead::<8>(rows, 8 * group, first);
                    let rows = [part(0), part(1), part(2), part(3), part(4), part(5), part(6), part(7)];
                    for (at, pane) in panes.iter_mut().enumerate() {
                        coming[at % 2 * 4..][..4].iter().for_each(|row| prefetch(row, later + at / 2 * 2));
                        let read = |row: usize| rows[row][at];
                        let square = [read(0), read(1), read(2), read(3), read(4), read(5), read(6), read(7)];
                        pane.0.as_chunks_mut::<8>().0[group] = cast(transpose_bits(cast(square)));
                    }
                }
                panes.iter_mut().for_each(|pane| interleave_bytes(pane));
            }
        }
    );

    kernel!(
        pub fn transpose_pane(avx2: Avx2, pane: &mut Pane) {
            for group in pane.0.as_chunks_mut::<8>().0 {
                *group = cast(transpose_bits(cast(*group)));
            }
            interleave_bytes(pane);
        }
    );

    #[inline]
    #[target_feature(enable = "avx2")]
    fn transpose_bits([a, b, c, d, e, f, g, h]: [__m256i; 8]) -> [__m256i; 8] {
        let [[a, e], [b, f], [c, g], [d, h]] =
            [swap::<4>(a, e), swap::<4>(b, f), swap::<4>(c, g), swap::<4>(d, h)];
        let [[a, c], [b, d], [e, g], [f, h]] =
            [swap::<2>(a, c), swap::<2>(b, d), swap::<2>(e, g), swap::<2>(f, h)];
        cast([swap::<1>(a, b), swap::<1>(c, d), swap::<1>(e, f), swap::<1>(g, h)])
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn swap<const APART: i32>(a: __m256i, b: __m256i) -> [__m256i; 2] {
        let low = _mm256_set1_epi64x(low_halves(APART as usize) as i64);
        let differing = _mm256_and_si256(_mm256_xor_si256(_mm256_srli_epi64::<APART>(a), b), low);
        [_mm256_xor_si256(a, _mm256_slli_epi64::<APART>(differing)), _mm256_xor_si256(b, differing)]
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn interleave_bytes(pane: &mut Pane) {
        let by_8 = |a, b| [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)];
        let by_16 = |a, b| [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)];
        let by_32 = |a, b| [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)];
        for bit in 0..8 {
            let pair = |group: usize| by_8(cast(pane.0[8 * group + bit]), cast(pane.0[8 * group + 8 + bit]));
            let [[a, b], [c, d], [e, f], [g, h]] = [pair(0), pair(2), pair(4), pair(6)];
            let [[a, b], [c, d], [e, f], [g, h]] = [by_16(a, c), by_16(b, d), by_16(e, g), by_16(f, h)];
            let words: [Vector; 8] = cast([by_32(a, e), by_32(b, f), by_32(c, g), by_32(d, h)]);
            for (at, words) in words.into_iter().enumerate() {
                pane.0[8 * at + bit] = words;
            }
        }
    }
}

/// The same steps on vectors of twice the length. The first takes two groups of rows at once, and the second two bits.
#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    use fearless_simd::kernel;
    use runtime::prefetch;

    use super::{PANES_AT_ONCE, Pane, STRIP, Vector, ahead, low_halves};

    kernel!(
        pub fn transpose_rows(avx512: Avx512, rows: &[&[Vector]; STRIP], panes: &mut [Pane]) {
            for (round, panes) in panes.chunks_mut(PANES_AT_ONCE).enumerate() {
                let first = round * PANES_AT_ONCE;
                for (groups, own) in rows.as_chunks::<16>().0.iter().enumerate() {
                    let (coming, later) = ahead::<16>(rows, 16 * groups, first);
                    let mut rows = *own;
                    for row in &mut rows {
                        *row = &row[first..][..panes.len()];
                    }
                    for (at, pane) in panes.iter_mut().enumerate() {
                        for row in &coming[at % 2 * 8..][..8] {
                            prefetch(row, later + at / 2 * 2);
                        }
                        pane.0.as_chunks_mut::<16>().0[groups] = transpose_bits(|row| rows[row][at]);
                    }
                }
                for pane in panes {
                    interleave_bytes(pane);
                }
            }
        }
    );

    kernel!(
        pub fn transpose_pane(avx512: Avx512, pane: &mut Pane) {
            for groups in pane.0.as_chunks_mut::<16>().0 {
                *groups = transpose_bits(|row| groups[row]);
            }
            interleave_bytes(pane);
        }
    );

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn transpose_bits(row: impl Fn(usize) -> Vector) -> [Vector; 16] {
        let read = |at| _mm512_inserti64x4::<1>(_mm512_castsi256_si512(cast(row(at))), cast(row(at + 8)));
        let [a, b, c, d, e, f, g, h] =
            [read(0), read(1), read(2), read(3), read(4), read(5), read(6), read(7)];
        let [[a, e], [b, f], [c, g], [d, h]] =
            [swap::<4>(a, e), swap::<4>(b, f), swap::<4>(c, g), swap::<4>(d, h)];
        let [[a, c], [b, d], [e, g], [f, h]] =
            [swap::<2>(a, c), swap::<2>(b, d), swap::<2>(e, g), swap::<2>(f, h)];
        let pairs = [swap::<1>(a, b), swap::<1>(c, d), swap::<1>(e, f), swap::<1>(g, h)];
        let low = |at: usize| _mm512_shuffle_i64x2::<0b01_00_01_00>(pairs[at][0], pairs[at][1]);
        let high = |at: usize| _mm512_shuffle_i64x2::<0b11_10_11_10>(pairs[at][0], pairs[at][1]);
        cast([low(0), low(1), low(2), low(3), high(0), high(1), high(2), high(3)])
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn swap<const APART: u32>(a: __m512i, b: __m512i) -> [__m512i; 2] {
        /// The bits of the second operand where the first has ones, and else those of the third.
        const SELECT: i32 = 0xCA;
        let low = _mm512_set1_epi64(low_halves(APART as usize) as i64);
        [
            _mm512_ternarylogic_epi64::<SELECT>(low, a, _mm512_slli_epi64::<APART>(b)),
            _mm512_ternarylogic_epi64::<SELECT>(low, _mm512_srli_epi64::<APART>(a), b),
        ]
    }

    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn interleave_bytes(pane: &mut Pane) {
        let by_8 = |a, b| [_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)];
        let by_16 = |a, b| [_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)];
        let by_32 = |a, b| [_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b)];
        let pane: &mut [__m512i; STRIP / 2] = bytemuck::cast_mut(pane);
        for bits in 0..4 {
            let pair = |group: usize| by_8(pane[4 * group + bits], pane[4 * group + 4 + bits]);
            let [[a, b], [c, d], [e, f], [g, h]] = [pair(0), pair(2), pair(4), pair(6)];
            let [[a, b], [c, d], [e, f], [g, h]] = [by_16(a, c), by_16(b, d), by_16(e, g), by_16(f, h)];
            let words: [__m512i; 8] = cast([by_32(a, e), by_32(b, f), by_32(c, g), by_32(d, h)]);
            for (at, words) in words.into_iter().enumerate() {
                pane[4 * at + bits] = words;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_reaches_the_slot_of_its_column() {
        let mut random = fastrand::Rng::with_seed(2);
        let rows: [[Vector; 11]; STRIP] =
            [[[0; 4]; 11]; STRIP].map(|row| row.map(|words| words.map(|_| random.u64(..))));
        for vectors in Vectors::all() {
            let (mut panes, mut first) = ([Pane::ZERO; 11], Pane(rows.map(|row| row[0])));
            transpose_rows(vectors, &rows.each_ref().map(|row| &row[..]), &mut panes);
            transpose_pane(vectors, &mut first);
            assert_eq!(first.0, panes[0].0);
            let words: &[u64] = bytemuck::cast_slice(&panes);
            for (lane, row) in rows.iter().enumerate() {
                for column in 0..11 * PANE_COLUMNS {
                    assert_eq!(
                        words[slot(column)] >> lane & 1,
                        row.as_flattened()[column / 64] >> (column % 64) & 1
                    );
                }
            }
        }
    }
}
