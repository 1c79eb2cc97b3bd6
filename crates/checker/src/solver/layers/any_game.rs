//! The layers of any game that [`Solver`] takes. Each block of the digest is a piece, held row after row.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Block, Layout, Method, Size, Strike};
use crate::solver::game::Material;
use crate::solver::moves::{Frame, Turned};
use crate::solver::numbering::{self, Half, Weight};
use crate::solver::{Key, Place, Solver};

/// A block's entries in a layout, and its hash while the digest is made.
const BYTES_PER_BLOCK: u64 = 320;

pub struct AnyGame<'a> {
    solver: &'a Solver,
    /// For each number of tiles that a half can have: how many sequences there are of each weight.
    sequences: Vec<FxHashMap<Weight, u64>>,
}

impl<'a> AnyGame<'a> {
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
        Self { solver, sequences }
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
        let needs_corner = |weight: Weight| self.solver.game.corner_mass(Material((weight >> 32) as u32)) > 0;
        for frame in self.solver.frames.iter().map(|rules| rules.frame) {
            for ([near_tiles, far_tiles], mask_pairs) in mask_pairs(frame) {
                for (&far, &columns) in &self.sequences[far_tiles] {
                    for near in totals.iter().filter_map(|total| total.checked_sub(far)) {
                        let Some(&rows) = self.sequences[near_tiles].get(&near) else { continue };
                        if !(needs_corner(near) && needs_corner(far)) {
                            visit(frame, &mask_pairs, [near, far], rows, columns);
                        }
                    }
                }
            }
        }
    }
}

impl Method for AnyGame<'_> {
    fn layout(&self, sum: u64) -> Box<dyn Layout + '_> {
        Box::new(self.blocks(sum))
    }

    fn strike<'s>(&'s self, sum: u64, tile: u64, safe: &'s [u64]) -> Box<Strike<'s>> {
        let keys = self.keys(sum);
        let above = self.blocks(sum + tile);
        Box::new(move |piece, words, should_stop| above.strike(&keys[piece], tile, words, safe, should_stop))
    }
}

impl AnyGame<'_> {
    pub fn size(&self, sum: u64) -> Size {
        let mut size = Size::default();
        if self.solver.game.has_layer(sum) {
            self.each_size(sum, |_, masks, _, rows, columns| {
                let block = rows.saturating_mul(columns).div_ceil(64).saturating_mul(8);
                size.bits = size.bits.saturating_add(block.saturating_mul(masks.len() as u64));
                size.index += BYTES_PER_BLOCK * masks.len() as u64;
                size.largest_piece = size.largest_piece.max(block);
            });
        }
        size
    }

    /// Of the blocks of a layer, ascending.
    pub fn keys(&self, sum: u64) -> Vec<Key> {
        self.blocks(sum).keys
    }

    fn blocks(&self, sum: u64) -> Blocks<'_> {
        let mut sizes = Vec::new();
        if self.solver.game.has_layer(sum) {
            self.each_size(sum, |frame, masks, weights, rows, columns| {
                sizes.extend(
                    masks.iter().map(|&masks| (numbering::key(frame, masks, weights), rows, columns)),
                );
            });
        }
        sizes.sort_unstable();
        let mut layout = Blocks {
            solver: self.solver,
            sum,
            keys: Vec::new(),
            pieces: Vec::new(),
            origins: FxHashMap::default(),
        };
        let mut start = 0;
        for (key, rows, columns) in sizes {
            let end = start + (rows * columns).div_ceil(64) as usize;
            layout.keys.push(key);
            layout.pieces.push(start..end);
            layout.origins.insert(key, Origin { bit: 64 * start as u64, width: columns });
            start = end;
        }
        layout
    }
}

struct Blocks<'a> {
    solver: &'a Solver,
    sum: u64,
    /// The key of each piece.
    keys: Vec<Key>,
    pieces: Vec<Range<usize>>,
    origins: FxHashMap<Key, Origin>,
}

struct Origin {
    /// The block's first bit in the layer.
    bit: u64,
    /// Its columns, those that are pruned away included.
    width: u64,
}

impl Blocks<'_> {
    /// This is the layer above, and `safe` has its bits. `words` are those of the block `key`, one `tile` lower.
    fn strike(&self, key: &Key, tile: u64, words: &mut [u64], safe: &[u64], should_stop: &dyn Fn() -> bool) {
        let (solver, sum) = (self.solver, self.sum - tile);
        let rules = solver.rules_of(key);
        let spares = solver.spares(sum, key);
        let [rows, columns] = [Half::Near, Half::Far].map(|half| {
            let kept = solver.kept_halves(key, half).into_iter();
            Vec::from_iter(kept.map(|(number, half)| (number, rules.turner.turn(half))))
        });
        let look_up = |_, Place { key, row, column }| {
            let origin = self.origins.get(&key).expect("every move leads to a block of the layer above");
            super::is_set(safe, origin.bit + row * origin.width + column)
        };
        let (_, width) = solver.block_size(key);
        for (row, near) in rows.iter().take_while(|_| !should_stop()) {
            for (column, far) in &columns {
                let bit = row * width + column;
                let board: Turned = std::array::from_fn(|direction| near[direction] | far[direction]);
                if super::is_set(words, bit) && !solver.survives(sum, &[tile], rules, board, spares, look_up)
                {
                    words[(bit / 64) as usize] &= !(1 << (bit % 64));
                }
            }
        }
    }
}

impl Layout for Blocks<'_> {
    fn pieces(&self) -> &[Range<usize>] {
        &self.pieces
    }

    fn every_board(&self, piece: usize, words: &mut [u64]) {
        let Block { rows, columns } = self.block(&self.keys[piece]).expect("each piece is a block");
        let first = 64 * self.pieces[piece].start as u64;
        words.fill(0);
        for row in rows {
            columns.iter().for_each(|column| super::set(words, row + column - first));
        }
    }

    fn keys(&self) -> Vec<Key> {
        self.keys.clone()
    }

    fn block(&self, key: &Key) -> Option<Block> {
        let origin = self.origins.get(key)?;
        let numbers = |half| self.solver.kept_halves(key, half).into_iter().map(|(number, _)| number);
        Some(Block {
            rows: numbers(Half::Near).map(|row| origin.bit + row * origin.width).collect(),
            columns: numbers(Half::Far).collect(),
        })
    }

    fn count(&self, words: &[u64]) -> u64 {
        let count_ones = |piece: &Range<usize>| -> u64 {
            words[piece.clone()].iter().map(|word| u64::from(word.count_ones())).sum()
        };
        let blocks = self.keys.iter().zip(&self.pieces);
        blocks.map(|(key, piece)| self.solver.copies(key) * count_ones(piece)).sum()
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
