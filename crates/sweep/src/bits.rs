//! Bit matrices, stored row by row in words with column 0 in the lowest bit, and their transposition.

use super::cpu::Cpu;
use runtime::prefetch;

/// Rows that are worked on together: the bits of a word.
pub const STRIP: usize = 64;
pub const LANES: usize = 4;
/// Columns of a tile.
pub const TILE_COLUMNS: usize = 64 * LANES;
/// Two spare rows keep the same row of neighbouring tiles out of the same cache set.
const TILE_ROWS: usize = STRIP + 2;

/// One vector register.
pub type Lanes = [u64; LANES];

/// A strip of rows by 256 columns: four square bit matrices side by side.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct BitTile(pub [Lanes; TILE_ROWS]);

impl BitTile {
    pub const ZERO: Self = Self([[0; LANES]; TILE_ROWS]);

    /// Transposes each of the four squares in place, by six rounds of swaps between rows.
    /// `Cpu::transpose` does the same faster.
    pub fn transpose(&mut self) {
        for apart in [32, 16, 8, 4, 2, 1] {
            let low_bits = u64::MAX / ((1 << apart) + 1);
            for rows in self.0[..STRIP].chunks_exact_mut(2 * apart) {
                let (upper, lower) = rows.split_at_mut(apart);
                for (a, b) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
                    let differing = (*a >> apart ^ *b) & low_bits;
                    *a ^= differing << apart;
                    *b ^= differing;
                }
            }
        }
    }
}

/// Which word of a run of transposed tiles holds a column.
#[inline(always)]
pub const fn slot(column: usize) -> usize {
    column / TILE_COLUMNS * TILE_ROWS * LANES + column % 64 * LANES + column / 64 % LANES
}

/// The dimensions of a bit matrix. Bits past the last column are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// Words from one row to the next.
    pub stride: usize,
}

impl Matrix {
    /// As stored.
    pub fn tight(rows: usize, columns: usize) -> Self {
        Self { rows, columns, stride: columns.div_ceil(64) }
    }

    /// As worked on: rows are whole vectors.
    pub fn padded(rows: usize, columns: usize) -> Self {
        Self { rows, columns, stride: columns.div_ceil(TILE_COLUMNS) * LANES }
    }

    pub fn words(self) -> usize {
        self.rows * self.stride
    }

    pub fn bits(self) -> u64 {
        self.rows as u64 * self.columns as u64
    }

    pub fn get(self, words: &[u64], row: usize, column: usize) -> bool {
        words[row * self.stride + column / 64] >> (column % 64) & 1 == 1
    }

    pub fn set(self, words: &mut [u64], row: usize, column: usize) {
        words[row * self.stride + column / 64] |= 1 << (column % 64);
    }

    pub fn fill(self, words: &mut [u64]) {
        let (first, rest) = words.split_at_mut(self.stride);
        for (index, word) in first.iter_mut().enumerate() {
            *word = low_bits(self.columns.saturating_sub(64 * index));
        }
        rest.chunks_exact_mut(self.stride).for_each(|row| row.copy_from_slice(first));
    }

    /// `(row, column)` of the set bits from the word `first` on.
    pub fn ones(self, words: &[u64], first: usize) -> impl Iterator<Item = (usize, usize)> {
        (first..self.words()).flat_map(move |index| {
            std::iter::successors(Some(words[index]), |word| Some(word & word.wrapping_sub(1)))
                .take_while(|&word| word != 0)
                .map(move |word| {
                    (index / self.stride, index % self.stride * 64 + word.trailing_zeros() as usize)
                })
        })
    }

    /// Overwrites `target`, whose rows are `target_stride` words, with the transpose of `source`.
    pub fn transpose(self, cpu: Cpu, source: &[u64], target: &mut [u64], target_stride: usize) {
        // Eight strips at a time, so that whole cache lines of the target are written.
        let mut tiles = [BitTile::ZERO; 8];
        for (chunk, target_rows) in target.chunks_mut(TILE_COLUMNS * target_stride).enumerate() {
            let lanes = LANES.min(self.stride - chunk * LANES);
            for first_strip in (0..target_stride).step_by(tiles.len()) {
                let tiles = &mut tiles[..(target_stride - first_strip).min(8)];
                for (strip, tile) in (first_strip..).zip(&mut *tiles) {
                    *tile = BitTile::ZERO;
                    for (row, vector) in (strip * STRIP..self.rows).zip(&mut tile.0[..STRIP]) {
                        let words = &source[row * self.stride + chunk * LANES..];
                        prefetch(words, 2 * LANES);
                        match words.first_chunk() {
                            Some(whole) if lanes == LANES => *vector = *whole,
                            _ => vector[..lanes].copy_from_slice(&words[..lanes]),
                        }
                    }
                    if strip * STRIP < self.rows {
                        cpu.transpose(tile);
                    }
                }
                for (column, row) in target_rows.chunks_exact_mut(target_stride).enumerate() {
                    for (word, tile) in row[first_strip..].iter_mut().zip(&*tiles) {
                        *word = tile.0[column % 64][column / 64 % LANES];
                    }
                }
            }
        }
    }
}

#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[inline(always)]
pub fn is_zero(words: &[u64]) -> bool {
    words.chunks(32).all(
        #[inline(always)]
        |chunk| chunk.iter().fold(0, |all, word| all | word) == 0,
    )
}

#[inline(always)]
pub fn count_ones(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_moves_every_bit_and_clears_the_padding() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..40 {
            let (rows, columns) = (random.usize(1..600), random.usize(1..600));
            let (from, to) = (Matrix::tight(rows, columns), Matrix::padded(columns, rows));
            let (mut source, mut expected) = (vec![0; from.words()], vec![0; to.words()]);
            for _ in 0..rows * columns / 3 {
                let (row, column) = (random.usize(..rows), random.usize(..columns));
                from.set(&mut source, row, column);
                to.set(&mut expected, column, row);
            }
            for cpu in [Cpu::PORTABLE, Cpu::detect()] {
                let mut target = vec![u64::MAX; to.words()];
                from.transpose(cpu, &source, &mut target, to.stride);
                assert_eq!(target, expected, "{rows}x{columns}");
            }
        }
    }
}
