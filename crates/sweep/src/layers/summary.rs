//! What a layer's index holds of one matrix.

use std::hash::BuildHasher;

use fastrand::Rng;
use runtime::Vectors;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use store::BlockId;

use super::digest::{BlockHash, hash_matrix};
use crate::layout::{Address, Bits, Layout, MatrixKey, Row, low_bits};

/// A matrix has one sample of each kind, and one more for so many boards.
const BOARDS_A_SAMPLE: u64 = 1 << 25;
/// The same for the kind of which it has fewer.
const BOARDS_A_RARE_SAMPLE: u64 = 1 << 20;
/// Each sample of the rarer kind lends its row to the columns of so many others.
const CROSSINGS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    Lost,
    Safe,
    Mixed(BlockId),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub key: MatrixKey,
    pub content: Content,
    /// With no reduction by symmetry.
    pub boards: u64,
    pub safe: u64,
    /// For the audit, drawn while the bits were at hand: the row and column of some lost boards, and of some safe ones.
    samples: [Vec<(u32, u32)>; 2],
}

impl Summary {
    /// Also adds the hashes of the matrix's blocks.
    pub fn new(
        layout: &Layout,
        vectors: Vectors,
        key: MatrixKey,
        (bits, content): (&Bits, Content),
        audit_scale: u64,
        hashes: &mut Vec<BlockHash>,
    ) -> Self {
        let [rows, columns] = layout.sides(key).map(|members| members.count);
        let has_flip = key.rows.lines == key.columns.lines && key.rows != key.columns;
        let boards = (rows * columns) as u64 * (1 + u64::from(has_flip));
        let safe = hash_matrix(layout, vectors, key, bits, hashes);
        let mut summary = Self { key, content, boards, safe, samples: Default::default() };
        let random = &mut Rng::with_seed(FxBuildHasher.hash_one(key));
        summary.samples = [false, true].map(|is_safe| {
            let each =
                if is_safe == summary.is_mostly_lost() { BOARDS_A_RARE_SAMPLE } else { BOARDS_A_SAMPLE };
            let count = 1 + (rows * columns) as u64 * audit_scale / each;
            (0..count).map_while(|_| draw(bits, rows, columns, is_safe, random)).collect()
        });
        summary
    }

    pub fn is_mostly_lost(&self) -> bool {
        2 * self.safe <= self.boards
    }

    /// Boards with the near half of one board of the rarer kind and the far half of another. Many are of that kind too.
    pub fn crossings(&self) -> impl Iterator<Item = Address> {
        let rare = &self.samples[usize::from(self.is_mostly_lost())];
        rare.iter().enumerate().flat_map(move |(at, &(row, _))| {
            let others = rare.iter().cycle().skip(at + 1).take(CROSSINGS.min(rare.len() - 1));
            others.map(move |&(_, column)| Address { key: self.key, row, column })
        })
    }

    pub fn samples(&self, is_safe: bool) -> impl Iterator<Item = Address> {
        self.samples[usize::from(is_safe)].iter().map(|&(row, column)| Address { key: self.key, row, column })
    }
}

/// The first board of the wanted kind after a random place, if there is any.
fn draw(bits: &Bits, rows: usize, columns: usize, is_safe: bool, random: &mut Rng) -> Option<(u32, u32)> {
    if matches!((bits, is_safe), (Bits::Lost, true) | (Bits::Safe, false)) {
        return None;
    }
    let (first_row, first_column) = (random.usize(..rows), random.usize(..columns));
    (first_row..rows).chain(0..first_row).find_map(|row| {
        let column = match bits.row(row) {
            Row::Mixed(words) => {
                (first_column / 64..columns.div_ceil(64)).chain(0..first_column / 64).find_map(|at| {
                    let wanted = if is_safe { words[at] } else { !words[at] & low_bits(columns - 64 * at) };
                    let turn = first_column as u32 % 64;
                    (wanted != 0)
                        .then(|| 64 * at + (wanted.rotate_right(turn).trailing_zeros() + turn) as usize % 64)
                })
            }
            uniform => (uniform.is_safe(0) == is_safe).then_some(first_column),
        };
        Some((row as u32, column? as u32))
    })
}
