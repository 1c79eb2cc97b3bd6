//! A layer's digest, as `docs/formats.md` defines it.
//!
//! The digest goes by *blocks*: the rectangle of a matrix in which both halves have a fixed pattern
//! of occupied cells. Where a flip exchanges the two patterns, only one of the two blocks is *listed*.

use std::ops::Range;

use runtime::Vectors;
use serde::{Deserialize, Serialize};

use crate::layout::{Bits, Layout, MatrixKey, Pattern, Row, low_bits};

/// Long enough for BLAKE3 to use its widest vectors, and short enough to stay in the cache.
const BUFFER_WORDS: usize = 8192;

/// The line length, the near and far masks, and the near and far weights.
pub type BlockKey = [u32; 7];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BlockHash {
    key: BlockKey,
    hash: [u8; 32],
}

/// `None` for a block that is not listed.
pub fn block_key(MatrixKey { rows, columns }: MatrixKey, near: &Pattern, far: &Pattern) -> Option<BlockKey> {
    let is_listed = rows.lines > columns.lines || rows.lines == columns.lines && near.mask <= far.mask;
    let [near_weight, far_weight] = [rows.weight, columns.weight];
    is_listed.then(|| {
        [
            rows.length.into(),
            near.mask,
            far.mask,
            near_weight.large(),
            near_weight.small(),
            far_weight.large(),
            far_weight.small(),
        ]
    })
}

/// The key of a block, or of its flip if that is the one that is listed.
pub fn listed_block_key(key: MatrixKey, near: &Pattern, far: &Pattern) -> BlockKey {
    let listed = block_key(key, near, far).or(block_key(key.transposed(), far, near));
    listed.expect("a block or its flip is listed")
}

pub fn of_layer(mut blocks: Vec<BlockHash>) -> String {
    blocks.sort_unstable_by_key(|block| block.key);
    let mut hasher = blake3::Hasher::new();
    for blocks in blocks.chunks(BUFFER_WORDS / 4) {
        hasher.update(Vec::from_iter(blocks.iter().map(|block| block.hash)).as_flattened());
    }
    hasher.finalize().to_string()
}

/// Adds the hashes of the listed blocks of a stored matrix and of its transpose. Gives their safe boards, flips included.
pub fn hash_matrix(
    layout: &Layout,
    vectors: Vectors,
    key: MatrixKey,
    bits: &Bits,
    hashes: &mut Vec<BlockHash>,
) -> u64 {
    let is_even = key.rows.lines == key.columns.lines;
    let mut total = 0;
    let buffer = &mut Vec::new();
    each_listed(layout, vectors, key, bits, |key, bits, near, far| {
        let (safe, hash) = vectors.run(
            #[inline(always)]
            || hash_block(key, bits, near, far, buffer),
        );
        hashes.extend(hash.map(|hash| BlockHash { key, hash: hash.into() }));
        total += if is_even && near.mask != far.mask { 2 * safe } else { safe };
    });
    total
}

/// Visits the listed blocks of a stored matrix and of its transpose, each with its rows as the digest has them.
/// Blocks with no safe board may be left out.
pub fn each_block(
    layout: &Layout,
    vectors: Vectors,
    key: MatrixKey,
    bits: &Bits,
    visit: &mut dyn FnMut(&BlockKey, &[u64]),
) {
    let mut rows = Vec::new();
    each_listed(layout, vectors, key, bits, |key, bits, near, far| {
        rows.clear();
        append_rows(bits, near.members.clone(), far, &mut rows);
        visit(&key, &rows);
    });
}

/// Skips the blocks whose rows are all lost.
fn each_listed(
    layout: &Layout,
    vectors: Vectors,
    key: MatrixKey,
    bits: &Bits,
    mut visit: impl FnMut(BlockKey, &Bits, &Pattern, &Pattern),
) {
    let is_even = key.rows.lines == key.columns.lines;
    // A full half has the greatest mask, so no block is listed with it first.
    let transposed =
        (is_even && !key.columns.is_full && key.rows != key.columns).then(|| bits.transposed(vectors));
    for (key, bits) in [(key, bits)].into_iter().chain(transposed.iter().map(|bits| (key.transposed(), bits)))
    {
        let [rows, columns] = layout.sides(key);
        for near in rows
            .patterns
            .iter()
            .filter(|near| near.members.clone().any(|row| !matches!(bits.row(row), Row::Lost)))
        {
            for far in &columns.patterns {
                if let Some(key) = block_key(key, near, far) {
                    visit(key, bits, near, far);
                }
            }
        }
    }
}

/// Appends the columns that `far` has of some rows, each row padded to whole words.
#[inline(always)]
fn append_rows(bits: &Bits, rows: Range<usize>, far: &Pattern, buffer: &mut Vec<u64>) {
    let (first, shift) = (far.members.start / 64, far.members.start % 64);
    let join = |low: u64, high: u64| low >> shift | high << 1 << (63 - shift);
    let words = far.members.len().div_ceil(64);
    let last_bits = low_bits((far.members.len() - 1) % 64 + 1);
    if let Bits::Mixed(matrix) = bits
        && matrix.is_narrow()
        && words == 1
    {
        let (low, high) = (matrix.words_at(first), matrix.words_at(first + 1));
        return buffer.extend(rows.map(|row| join(low(row), high(row)) & last_bits));
    }
    for row in rows {
        let end = buffer.len() + words;
        match bits.row(row) {
            Row::Lost => buffer.resize(end, 0),
            Row::Safe => buffer.resize(end, u64::MAX),
            Row::Mixed(row) => {
                let pairs = row[first..][..words].iter().zip(&row[first + 1..]);
                buffer.extend(pairs.map(|(&low, &high)| join(low, high)));
            }
        }
        buffer[end - 1] &= last_bits;
    }
}

/// The safe boards of a block, and its hash if there are any.
#[inline(always)]
fn hash_block(
    key: BlockKey,
    bits: &Bits,
    near: &Pattern,
    far: &Pattern,
    buffer: &mut Vec<u64>,
) -> (u64, Option<blake3::Hash>) {
    let boards = near.members.len() as u64 * far.members.len() as u64;
    let key_bytes = bytemuck::bytes_of(&key);
    if near.members.clone().all(|row| matches!(bits.row(row), Row::Safe)) {
        return (boards, Some(blake3::hash(key_bytes)));
    }
    let mut hasher = Aligned::new(key_bytes, buffer);
    let mut safe = 0;
    let rows_at_once = (BUFFER_WORDS / 8).div_ceil(far.members.len().div_ceil(64));
    for first in near.members.clone().step_by(rows_at_once) {
        hasher.make_room();
        let start = hasher.buffer.len();
        append_rows(bits, first..near.members.end.min(first + rows_at_once), far, hasher.buffer);
        safe += hasher.buffer[start..].iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
    }
    (safe, (safe > 0).then(|| if safe == boards { blake3::hash(key_bytes) } else { hasher.finish() }))
}

/// Hashes a key and then words. BLAKE3 is several times as fast when each update starts at a large power of two.
struct Aligned<'a> {
    hasher: blake3::Hasher,
    /// What is still to be hashed, after `SKIPPED_BYTES`.
    buffer: &'a mut Vec<u64>,
}

impl<'a> Aligned<'a> {
    /// A key is three and a half words.
    const SKIPPED_BYTES: usize = 4;

    fn new(key: &[u8], buffer: &'a mut Vec<u64>) -> Self {
        buffer.clear();
        buffer.resize((Self::SKIPPED_BYTES + key.len()) / 8, 0);
        bytemuck::cast_slice_mut(buffer)[Self::SKIPPED_BYTES..].copy_from_slice(key);
        Self { hasher: blake3::Hasher::new(), buffer }
    }

    #[inline(always)]
    fn make_room(&mut self) {
        while self.buffer.len() > BUFFER_WORDS {
            self.hasher.update(&bytemuck::cast_slice(self.buffer)[Self::SKIPPED_BYTES..][..8 * BUFFER_WORDS]);
            self.buffer.drain(..BUFFER_WORDS);
        }
    }

    fn finish(mut self) -> blake3::Hash {
        self.hasher.update(&bytemuck::cast_slice(self.buffer)[Self::SKIPPED_BYTES..]).finalize()
    }
}
