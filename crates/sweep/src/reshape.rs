//! Carries bits from a view's cross matrices to its blocks.
//!
//! Boards whose four quadrants have fixed weights form a *piece*, a four-dimensional array that is
//! a rectangle in both layouts. The far wall quadrant is the fastest index in both, so the copy
//! moves runs of bits, about a dozen at a time on 4x4, rather than single boards.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::bits::{STRIP, low_bits};
use super::product::Quest;
use super::rank::Split;
use super::view::{Block, View};
use super::words::OVERREAD;
use runtime::prefetch;

/// An unaligned read of eight bytes holds this many bits from any starting bit.
const READ_BITS: usize = 56;

pub struct Piece {
    /// Which cross matrix, and where in it.
    pub cross: u32,
    cross_row: u32,
    cross_column: u32,
    /// Which split of the block's columns.
    far: u32,
}

/// The rows of a block in which the near quadrants have fixed weights, and the pieces that matter there.
pub struct Band<'a> {
    pub near: &'a Split,
    pub pieces: Vec<Piece>,
}

impl<'a> Band<'a> {
    /// Keeps the pieces in which `pending`, the block's bits, may have a one. `seen` is a spare buffer.
    #[inline(always)]
    pub fn new(view: &View, block: &Block, near: &'a Split, pending: &[u64], seen: &mut Vec<u64>) -> Self {
        let mut band = Self { near, pieces: Vec::new() };
        let stride = block.matrix.stride;
        seen.clear();
        seen.resize(stride, 0);
        for row in pending[band.words(stride)].chunks_exact(stride) {
            for (all, word) in seen.iter_mut().zip(row) {
                *all |= word;
            }
        }
        for (index, far) in block.columns.splits.iter().enumerate() {
            if seen[far.offset / 64..(far.offset + far.size()).div_ceil(64)].iter().any(|&word| word != 0) {
                let cross = view.cross_index(near.inner + far.inner);
                band.pieces.push(Piece {
                    cross: cross as u32,
                    cross_row: view.cross[cross].rows.split(block.column_weight - far.inner).offset as u32,
                    cross_column: view.cross[cross].columns.split(far.inner).offset as u32,
                    far: index as u32,
                });
            }
        }
        band
    }

    fn words(&self, stride: usize) -> Range<usize> {
        self.near.offset * stride..(self.near.offset + self.near.size()) * stride
    }

    /// The strips of its cross matrix that a piece lies in.
    pub fn strips(&self, block: &Block, piece: &Piece) -> Range<usize> {
        let rows = self.cross_rows(block, piece);
        rows.start / STRIP..rows.end.div_ceil(STRIP)
    }

    fn cross_rows(&self, block: &Block, piece: &Piece) -> Range<usize> {
        let first = piece.cross_row as usize;
        first..first + self.near.outer_count * block.columns.splits[piece.far as usize].outer_count
    }

    #[inline(always)]
    fn prefetch(&self, block: &Block, piece: &Piece, cross: &[u64], cross_stride: usize) {
        let first = piece.cross_column as usize;
        let last = first + self.near.inner_count * block.columns.splits[piece.far as usize].inner_count - 1;
        for row in self.cross_rows(block, piece) {
            prefetch(cross, row * cross_stride + first / 64);
            prefetch(cross, row * cross_stride + last / 64);
        }
    }

    /// ORs a piece into `rows`, the band's bits. Both buffers must go on for a word past their last row.
    #[inline(always)]
    fn copy(&self, block: &Block, piece: &Piece, cross: &[u64], cross_stride: usize, rows: &mut [u64]) {
        let far = &block.columns.splits[piece.far as usize];
        let run = far.inner_count;
        let mut copy = Runs {
            source: bytemuck::cast_slice(&cross[piece.cross_row as usize * cross_stride..]),
            source_stride: 8 * cross_stride,
            target: rows,
            target_stride: block.matrix.stride,
            near: self.near,
            far,
            first_bit: piece.cross_column as usize,
        };
        let at_once = (64 / run).clamp(1, 4);
        let mut far_open = 0;
        while far_open < far.outer_count {
            let count = at_once.min(far.outer_count - far_open);
            match count {
                4 => copy.runs::<4>(far_open, 0, run),
                3 => copy.runs::<3>(far_open, 0, run),
                2 => copy.runs::<2>(far_open, 0, run),
                _ => {
                    for skipped in (0..run).step_by(READ_BITS) {
                        copy.runs::<1>(far_open, skipped, READ_BITS.min(run - skipped));
                    }
                }
            }
            far_open += count;
        }
    }
}

/// The states with a move across the lines that meets the quest.
pub struct Across<'a> {
    pub view: &'a View,
    /// Each cross matrix, running on into the next.
    pub words: &'a [&'a [u64]],
    pub has_ones: &'a [Vec<AtomicBool>],
}

impl Across<'_> {
    /// Takes the pending boards that these moves do not save out of the survivors.
    #[inline(always)]
    pub fn settle(
        &self,
        quest: Quest,
        block: &Block,
        bands: &[Band],
        pending: &[u64],
        survivors: &mut [u64],
    ) {
        let invert = if quest == Quest::Unsafe { u64::MAX } else { 0 };
        let mut found = Vec::new();
        for band in bands {
            let words = band.words(block.matrix.stride);
            found.clear();
            found.resize(words.len() + OVERREAD, 0);
            let has_ones = |piece: &&Piece| {
                self.has_ones[piece.cross as usize][band.strips(block, piece)]
                    .iter()
                    .any(|flag| flag.load(Relaxed))
            };
            let source =
                |cross: u32| (self.words[cross as usize], self.view.cross[cross as usize].matrix.stride);
            let mut pieces = band.pieces.iter().filter(has_ones).peekable();
            while let Some(piece) = pieces.next() {
                if let Some(next) = pieces.peek() {
                    let (cross, stride) = source(next.cross);
                    band.prefetch(block, next, cross, stride);
                }
                let (cross, stride) = source(piece.cross);
                band.copy(block, piece, cross, stride, &mut found);
            }
            for ((survivor, pending), found) in
                survivors[words.clone()].iter_mut().zip(&pending[words]).zip(&found)
            {
                *survivor &= !pending | found ^ invert;
            }
        }
    }
}

struct Runs<'a> {
    source: &'a [u8],
    source_stride: usize,
    target: &'a mut [u64],
    target_stride: usize,
    near: &'a Split,
    far: &'a Split,
    first_bit: usize,
}

impl Runs<'_> {
    /// Copies `width` bits, from `skipped` on, of the runs of `COUNT` far open quadrants.
    #[inline(always)]
    fn runs<const COUNT: usize>(&mut self, far_open: usize, skipped: usize, width: usize) {
        let (run, mask) = (self.far.inner_count, low_bits(width));
        let column = self.far.offset + far_open * run + skipped;
        let (mut word, shift) = (column / 64, column % 64);
        let span = (self.first_bit + self.near.inner_count * run) / 8 + 8;
        for near_open in 0..self.near.outer_count {
            let first_row = near_open * self.far.outer_count + far_open;
            let rows: [&[u8]; COUNT] = std::array::from_fn(
                #[inline(always)]
                |index| &self.source[(first_row + index) * self.source_stride..][..span],
            );
            let mut bit = self.first_bit + skipped;
            for _ in 0..self.near.inner_count {
                let mut bits = 0;
                for row in rows.iter().rev() {
                    let read = u64::from_le_bytes(row[bit / 8..bit / 8 + 8].try_into().expect("eight bytes"));
                    bits = bits << width | read >> (bit % 8) & mask;
                }
                let pair = &mut self.target[word..word + 2];
                pair[0] |= bits << shift;
                pair[1] |= bits >> 1 >> (63 - shift);
                word += self.target_stride;
                bit += run;
            }
        }
    }
}
