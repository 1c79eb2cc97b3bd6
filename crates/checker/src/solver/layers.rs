//! Solves whole layers from the top down, and gives their counts and digests.
//!
//! Threads take blocks, and decide their boards one at a time. A layer stays in memory, at one bit a
//! board, for as long as a spawn can lead to it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::moves::{Frame, Turned};
use super::numbering::{self, Half, Weight, contents};
use super::{Key, Place, Solver};

/// A block's key, its entry in a hash table that is half empty, and its hash while the layer is solved.
const BYTES_PER_BLOCK: u64 = 320;

/// A layer as `result.json` describes it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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

struct Block {
    columns: u64,
    /// Those that are not pruned away, and the safe ones among them.
    boards: u64,
    safe: u64,
    /// Row after row with no padding. Empty if no board is safe.
    bits: Vec<u64>,
}

impl Block {
    fn is_safe(&self, row: u64, column: u64) -> bool {
        let bit = row * self.columns + column;
        self.safe > 0 && self.bits[(bit / 64) as usize] >> (bit % 64) & 1 == 1
    }

    fn hash(&self, key: &Key, [rows, columns]: &[Vec<u64>; 2]) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(key.map(u32::to_le_bytes).as_flattened());
        if self.safe < self.boards {
            for &row in rows {
                for columns in columns.chunks(64) {
                    let bits = columns.iter().rev().map(|&column| u64::from(self.is_safe(row, column)));
                    let word = bits.fold(0, |word, bit| word << 1 | bit);
                    hasher.update(&word.to_le_bytes());
                }
            }
        }
        hasher.finalize()
    }
}

pub struct Layers<'a> {
    solver: &'a Solver,
    /// For each number of tiles that a half can have: how many sequences there are of each weight.
    sequences: Vec<FxHashMap<Weight, u64>>,
    /// The layers with this sum or more are solved.
    solved_from: u64,
    solved: Vec<(u64, FxHashMap<Key, Block>)>,
}

impl<'a> Layers<'a> {
    pub fn new(solver: &'a Solver) -> Self {
        let halves = solver.frames.iter().map(|rules| Half::Near.lines(rules.frame) * rules.frame.length);
        let (mut sequences, ceiling) = (vec![FxHashMap::from_iter([(0, 1u64)])], solver.game.ceiling());
        for shorter in 0..halves.max().unwrap_or(0) {
            let mut longer = FxHashMap::<Weight, u64>::default();
            for (weight, &count) in &sequences[shorter] {
                let weights = solver.tile_weights.iter().map(|tile| weight + tile);
                for weight in weights.filter(|&weight| u64::from(weight as u32) * solver.unit < ceiling) {
                    longer.entry(weight).and_modify(|all| *all = all.saturating_add(count)).or_insert(count);
                }
            }
            sequences.push(longer);
        }
        Self { solver, sequences, solved_from: u64::MAX, solved: Vec::new() }
    }

    /// For each unsolved layer from the top down: its sum, and the most bytes that are held while it is solved.
    pub fn memory(&self) -> impl Iterator<Item = (u64, u64)> {
        let mut held: Vec<(u64, u64)> = Vec::new();
        self.solver.game.sums_below(self.solved_from).map(move |sum| {
            let mut bytes = 0u64;
            self.each_size(sum, |_, masks, _, rows, columns| {
                let block = rows.saturating_mul(columns) / 8 + BYTES_PER_BLOCK;
                bytes = bytes.saturating_add(block.saturating_mul(masks.len() as u64));
            });
            held.retain(|&(above, _)| self.is_within_a_spawn(sum, above));
            held.push((sum, bytes));
            (sum, held.iter().fold(0, |all: u64, &(_, bytes)| all.saturating_add(bytes)))
        })
    }

    /// The sum of the layer that [`Self::solve_next`] would solve.
    pub fn next_sum(&self) -> Option<u64> {
        self.solver.game.sums_below(self.solved_from).next()
    }

    /// Solves the highest unsolved layer, on the current rayon pool. Gives `None` if no layer is left, or
    /// as soon as `should_stop` says so.
    pub fn solve_next(&mut self, should_stop: impl Fn() -> bool + Sync) -> Option<Layer> {
        self.solve(&should_stop)
    }

    /// Not generic, so that it is compiled here, with this crate's optimisation, whoever calls it.
    fn solve(&mut self, should_stop: &(dyn Fn() -> bool + Sync)) -> Option<Layer> {
        let sum = self.next_sum()?;
        let solved = std::mem::take(&mut self.solved).into_iter();
        self.solved = solved.filter(|&(above, _)| self.is_within_a_spawn(sum, above)).collect();
        let mut keys = Vec::new();
        self.each_block(sum, |key, _, _| keys.push(key));
        keys.sort_unstable();
        let blocks = keys.par_iter().map(|&key| {
            let (block, hash) = self.solve_block(sum, &key, should_stop)?;
            Some((key, hash, block))
        });
        let blocks: Vec<_> = blocks.collect::<Option<_>>()?;

        let (mut layer, mut digest) = (Layer { sum, ..Layer::default() }, blake3::Hasher::new());
        for (key, hash, block) in blocks.iter().filter(|(.., block)| block.boards > 0) {
            // A block stands for the flips of its boards as well, unless those are listed themselves.
            let has_flip = self.solver.rules_of(key).frame.lines.is_multiple_of(2) && key[1] != key[2];
            let (copies, large_tiles) = (1 + u64::from(has_flip), contents(key).0.count());
            *layer.boards_by_large_tiles.entry(large_tiles).or_default() += copies * block.boards;
            if let Some(hash) = hash {
                *layer.safe_by_large_tiles.entry(large_tiles).or_default() += copies * block.safe;
                digest.update(hash.as_bytes());
            }
        }
        layer.boards = layer.boards_by_large_tiles.values().sum();
        layer.safe = layer.safe_by_large_tiles.values().sum();
        layer.digest = digest.finalize().to_string();
        self.solved.push((sum, blocks.into_iter().map(|(key, _, block)| (key, block)).collect()));
        self.solved_from = sum;
        Some(layer)
    }

    /// The key and the numbers of rows and columns of every block of a layer, in no particular order.
    pub fn each_block(&self, sum: u64, mut visit: impl FnMut(Key, u64, u64)) {
        self.each_size(sum, |frame, masks, weights, rows, columns| {
            masks.iter().for_each(|&masks| visit(numbering::key(frame, masks, weights), rows, columns));
        });
    }

    /// Visits at once the blocks whose halves have the same numbers of tiles and the same weights. They
    /// differ only in their masks, and so have the same numbers of rows and columns.
    fn each_size(&self, sum: u64, mut visit: impl FnMut(Frame, &[[u32; 2]], [Weight; 2], u64, u64)) {
        let materials = self.solver.game.materials(sum).into_iter();
        let totals: Vec<Weight> = materials
            .filter_map(|(mass, material)| {
                Some(numbering::weight(material, ((sum - mass) / self.solver.unit).try_into().ok()?))
            })
            .collect();
        for frame in self.solver.frames.iter().map(|rules| rules.frame) {
            for ([near_tiles, far_tiles], mask_pairs) in mask_pairs(frame) {
                for (&far, &columns) in &self.sequences[far_tiles] {
                    for near in totals.iter().filter_map(|total| total.checked_sub(far)) {
                        let Some(&rows) = self.sequences[near_tiles].get(&near) else { continue };
                        visit(frame, &mask_pairs, [near, far], rows, columns);
                    }
                }
            }
        }
    }

    fn is_within_a_spawn(&self, sum: u64, above: u64) -> bool {
        self.solver
            .game
            .spawn_values()
            .iter()
            .any(|&tile| tile < self.solver.game.target && sum + tile >= above)
    }

    /// With its hash, if it has a safe board.
    fn solve_block(
        &self,
        sum: u64,
        key: &Key,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<(Block, Option<blake3::Hash>)> {
        let (solver, rules) = (self.solver, self.solver.rules_of(key));
        let [(rows, near_halves), (columns, far_halves)] = [Half::Near, Half::Far].map(|half| {
            let halves = solver.numbering.halves(rules.frame, half, key);
            let kept = (0..).zip(halves.iter()).filter(|&(_, half)| solver.keeps(rules.frame, half));
            kept.map(|(number, half)| (number, rules.turner.turn(half)))
                .unzip::<_, _, Vec<u64>, Vec<Turned>>()
        });
        let ((height, width), spares) = (solver.block_size(key), solver.spares(sum, key));
        let (mut bits, mut boards) = (vec![0u64; (height * width).div_ceil(64) as usize], 0);
        for (row, near) in rows.iter().zip(&near_halves) {
            for (column, far) in columns.iter().zip(&far_halves) {
                if boards % 4096 == 0 && should_stop() {
                    return None;
                }
                let board = std::array::from_fn(|direction| near[direction] | far[direction]);
                let is_safe = solver.decide(sum, rules, board, spares, |sum, place| self.look_up(sum, place));
                let bit = (row * width + column) as usize;
                bits[bit / 64] |= u64::from(is_safe) << (bit % 64);
                boards += 1;
            }
        }
        let safe = bits.iter().map(|word| u64::from(word.count_ones())).sum();
        let block = Block { columns: width, boards, safe, bits: if safe > 0 { bits } else { Vec::new() } };
        let hash = (safe > 0).then(|| block.hash(key, &[rows, columns]));
        Some((block, hash))
    }

    #[inline]
    fn look_up(&self, sum: u64, place: Place) -> bool {
        let layer = self.solved.iter().find(|(solved, _)| *solved == sum);
        let block = layer.and_then(|(_, blocks)| blocks.get(&place.key));
        block.expect("every move leads to a block of a solved layer").is_safe(place.row, place.column)
    }
}

/// The near and far masks of the listed boards, by the numbers of tiles in the two halves.
fn mask_pairs(frame: Frame) -> BTreeMap<[usize; 2], Vec<[u32; 2]>> {
    let masks = |half: Half| {
        (0..half.lines(frame)).fold(vec![0u32], |masks, _| {
            let extend =
                |mask: u32| (0..=frame.length).map(move |tiles| mask << frame.length | ((1 << tiles) - 1));
            masks.into_iter().flat_map(extend).collect()
        })
    };
    let mut pairs = BTreeMap::<_, Vec<_>>::new();
    for near in masks(Half::Near) {
        for far in masks(Half::Far).into_iter().filter(|&far| frame.lines % 2 == 1 || near <= far) {
            let tiles = [near, far].map(|mask| mask.count_ones() as usize);
            if (1..frame.cells()).contains(&(tiles[0] + tiles[1])) {
                pairs.entry(tiles).or_default().push([near, far]);
            }
        }
    }
    pairs
}
