//! A layer in the form that "The digest" in `docs/formats.md` defines: its counts and hash, and its blocks' rows.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Block, Layers, Layout, is_set, set};
use crate::solver::numbering::contents;
use crate::solver::{Key, Solver};

/// A layer as `result.json` describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layer {
    pub sum: u64,
    pub boards: u64,
    pub safe: u64,
    /// Counts of 0 are left out.
    pub boards_by_large_tiles: BTreeMap<u32, u64>,
    pub safe_by_large_tiles: BTreeMap<u32, u64>,
    /// In hexadecimal.
    pub digest: String,
}

/// The safe boards of a layer, by block. A board's number is `row * columns + column`, as the digest counts those.
pub type SafeBoards = Vec<(Key, Vec<u64>)>;

impl Layer {
    /// A layer with no board.
    pub fn empty(sum: u64) -> Self {
        Self {
            sum,
            boards: 0,
            safe: 0,
            boards_by_large_tiles: BTreeMap::new(),
            safe_by_large_tiles: BTreeMap::new(),
            digest: blake3::hash(&[]).to_string(),
        }
    }

    /// Adds up a layer's blocks, which come in ascending order of key.
    pub(super) fn of_blocks(solver: &Solver, sum: u64, blocks: &[Hashed]) -> Self {
        let mut layer = Self::empty(sum);
        let mut digest = blake3::Hasher::new();
        for block in blocks.iter().filter(|block| block.boards > 0) {
            let copies = solver.copies(&block.key);
            let large_tiles = contents(&block.key).0.count();
            *layer.boards_by_large_tiles.entry(large_tiles).or_default() += copies * block.boards;
            if block.safe > 0 {
                *layer.safe_by_large_tiles.entry(large_tiles).or_default() += copies * block.safe;
                digest.update(block.hash.as_bytes());
            }
        }
        layer.boards = layer.boards_by_large_tiles.values().sum();
        layer.safe = layer.safe_by_large_tiles.values().sum();
        layer.digest = digest.finalize().to_string();
        layer
    }
}

/// What a layer's description needs of one block.
pub(super) struct Hashed {
    key: Key,
    boards: u64,
    safe: u64,
    hash: blake3::Hash,
}

impl Hashed {
    pub fn all_lost(key: Key, rows: usize, columns: usize) -> Self {
        Self { key, boards: rows as u64 * columns as u64, safe: 0, hash: blake3::Hash::from_bytes([0; 32]) }
    }

    /// `fill` is given each row's number, and words of zeros in which to set the bits of its safe boards.
    pub fn new(key: Key, rows: usize, columns: usize, mut fill: impl FnMut(usize, &mut [u64])) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(key.map(u32::to_le_bytes).as_flattened());
        let hash_if_all_safe = hasher.finalize();
        let mut safe = 0;
        let mut words = vec![0; columns.div_ceil(64)];
        let mut bytes = Vec::new();
        for row in 0..rows {
            words.fill(0);
            fill(row, &mut words);
            safe += words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
            bytes.clear();
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            hasher.update(&bytes);
        }
        let boards = rows as u64 * columns as u64;
        Self { key, boards, safe, hash: if safe == boards { hash_if_all_safe } else { hasher.finalize() } }
    }
}

impl Layers<'_> {
    /// The counts and the digest of a layer with these words. `None` if it was told to stop.
    pub fn describe(
        &self,
        sum: u64,
        words: &[u64],
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Option<Layer> {
        let layout = self.layout(sum);
        let hash = |key: Key| {
            let Block { rows, columns } = layout.block(&key).expect("the layout lists it");
            Hashed::new(key, rows.len(), columns.len(), |row, row_words| {
                for (word, columns) in row_words.iter_mut().zip(columns.chunks(64)) {
                    let bits = columns.iter().rev().map(|column| is_set(words, rows[row] + column));
                    *word = bits.fold(0, |word, bit| 2 * word + u64::from(bit));
                }
            })
        };
        let blocks = layout.keys().into_par_iter().map(|key| (!should_stop()).then(|| hash(key)));
        let layer = Layer::of_blocks(self.solver, sum, &blocks.collect::<Option<Vec<_>>>()?);
        // The total is the method's own, so that "no board is safe" does not rest on this file.
        Some(Layer { safe: layout.count(words), ..layer })
    }

    /// Lists the safe boards of a layer with these words, which should be few.
    pub fn safe_boards(&self, sum: u64, words: &[u64]) -> SafeBoards {
        let layout = self.layout(sum);
        let list = |key: Key| {
            let Block { rows, columns } = layout.block(&key).expect("the layout lists it");
            let bits = rows.iter().flat_map(|row| columns.iter().map(move |column| row + column));
            let safe =
                Vec::from_iter((0..).zip(bits).filter(|&(_, bit)| is_set(words, bit)).map(|(at, _)| at));
            (!safe.is_empty()).then_some((key, safe))
        };
        layout.keys().into_par_iter().filter_map(list).collect()
    }

    /// Sets the bits of a block's safe boards, which `rows` has as the digest does. A block that the layer
    /// lacks is skipped, and one of the wrong size is cut: the layer's digest will not be the expected one.
    pub fn fill_block(layout: &dyn Layout, key: &Key, rows: &[u64], words: &mut [u64]) {
        for block in [layout.block(key), layout.flips(key)].into_iter().flatten() {
            let given_rows = rows.chunks(block.columns.len().div_ceil(64).max(1));
            for (row, given) in block.rows.iter().zip(given_rows) {
                for (columns, &given) in block.columns.chunks(64).zip(given) {
                    let mut left = given & u64::MAX >> (64 - columns.len());
                    while left != 0 {
                        set(words, row + columns[left.trailing_zeros() as usize]);
                        left &= left - 1;
                    }
                }
            }
        }
    }
}
