//! Boards turned on their side: one vector holds the same cell of many boards, a byte for each.
//!
//! A slide, a merge or a reflection is then a selection between whole vectors, with no table and no branch
//! on the data. A byte is a tile's exponent, 0 for an empty cell, or -1 for a large tile.

use fearless_simd::prelude::*;
use rules::MAX_CELLS;
use rules::board::Word;

/// One cell of as many boards as the processor's vectors have bytes.
pub type Cell<S> = <S as Simd>::i8s;
/// A yes or no for each of those boards.
pub type Mask<S> = <S as Simd>::mask8s;
pub type Cells<S> = [Cell<S>; MAX_CELLS];

/// The lines of one move, as places among the cells of a board.
#[derive(Clone, Copy)]
pub struct Walk {
    pub lines: usize,
    pub length: usize,
    line_step: usize,
    step: usize,
    is_reversed: bool,
}

impl Walk {
    /// Moves are numbered as in `Move::ALL`.
    #[inline(always)]
    pub fn new(rows: usize, columns: usize, number: usize) -> Self {
        let is_reversed = number % 2 == 1;
        match number < 2 {
            true => Self { lines: rows, length: columns, line_step: columns, step: 1, is_reversed },
            false => Self { lines: columns, length: rows, line_step: 1, step: columns, is_reversed },
        }
    }

    /// The cell of this line that is `distance` from the wall moved towards.
    #[inline(always)]
    pub fn cell(self, line: usize, distance: usize) -> usize {
        line * self.line_step
            + self.step * if self.is_reversed { self.length - 1 - distance } else { distance }
    }
}

/// Slides the states, and lays the slid lines out in `after` one after the other, each from its wall.
/// Gives the states that change, and the largest tile that a merge makes in each. Adds scores to `gains`.
#[inline(always)]
pub fn slide<S: Simd>(
    simd: S,
    walk: Walk,
    state: &Cells<S>,
    after: &mut Cells<S>,
    mut gains: Option<&mut [f64]>,
) -> (Mask<S>, Cell<S>) {
    let (zero, last) = (Cell::<S>::splat(simd, 0), walk.length - 1);
    let (mut slides, mut largest) = (Mask::<S>::splat(simd, false), zero);
    for number in 0..walk.lines {
        let line = &mut after[number * walk.length..][..walk.length];
        line[last] = state[walk.cell(number, last)];
        let mut is_rest_empty = line[last].simd_eq(zero);
        for at in (0..last).rev() {
            let tile = state[walk.cell(number, at)];
            let is_gap = tile.simd_eq(zero);
            slides |= is_gap & !is_rest_empty;
            is_rest_empty &= is_gap;
            line[at] = tile | line[at + 1] & is_gap.to_vector();
            close_up::<S>(&mut line[at + 1..], is_gap);
        }
        for at in 0..last {
            // Large tiles are negative, so like empty cells they never merge.
            let merges = line[at].simd_eq(line[at + 1]) & line[at].simd_gt(zero);
            line[at] -= merges.to_vector();
            close_up::<S>(&mut line[at + 1..], merges);
            let made = line[at] & merges.to_vector();
            largest = largest.max(made);
            if let Some(gains) = &mut gains {
                // The exponent field of an `f32`, which is 0 for the value 0.
                let fields = (made + 127) & merges.to_vector();
                for (gain, &field) in gains.iter_mut().zip(fields.as_slice()) {
                    *gain += f64::from(f32::from_bits(u32::from(field as u8) << 23));
                }
            }
        }
    }
    (slides | largest.simd_gt(zero), largest)
}

/// Where the mask is set, drops the first cell and moves the others up.
#[inline(always)]
fn close_up<S: Simd>(cells: &mut [Cell<S>], mask: Mask<S>) {
    let last = cells.len() - 1;
    for at in 0..last {
        cells[at] = mask.select(cells[at + 1], cells[at]);
    }
    cells[last] &= !mask.to_vector();
}

/// Whether one number is less than another, given that of their lower digits, and their next digits.
#[inline(always)]
pub fn compare<S: Simd>(is_less: Mask<S>, own: Cell<S>, other: Cell<S>) -> Mask<S> {
    (other - is_less.to_vector()).simd_gt(own)
}

/// Reads the first `count` cells of a vector's worth of boards.
#[inline(always)]
pub fn unpack<S: Simd, W: Word>(simd: S, boards: &[W], count: usize, cells: &mut Cells<S>) {
    if const { size_of::<W>() != 8 } {
        for (number, cell) in cells[..count].iter_mut().enumerate() {
            cell.as_mut_slice()
                .iter_mut()
                .zip(boards)
                .for_each(|(byte, board)| *byte = board.get(number) as i8);
        }
        return;
    }
    // Three rounds split each board into halves, quarters and bytes, as `pack` does backwards.
    let mut source = bytemuck::cast_slice::<W, u32>(boards).chunks_exact(S::u32s::LEN);
    let [mut lows, mut highs] = [[S::u16s::splat(simd, 0); 4]; 2];
    for (lows, highs) in lows.iter_mut().zip(&mut highs) {
        let first = S::u32s::from_slice(simd, source.next().expect("boards fill eight vectors"));
        let (low, high) = first.deinterleave(S::u32s::from_slice(simd, source.next().expect("as above")));
        (*lows, *highs) = (low.bitcast(), high.bitcast());
    }
    for (half, parts) in [lows, highs].iter().enumerate() {
        let (first, second) = (parts[0].deinterleave(parts[1]), parts[2].deinterleave(parts[3]));
        for (quarter, (first, second)) in [(first.0, second.0), (first.1, second.1)].into_iter().enumerate() {
            let (low, high) = first.bitcast::<Cell<S>>().deinterleave(second.bitcast::<Cell<S>>());
            for (number, byte) in [low, high].into_iter().enumerate() {
                let at = 8 * half + 4 * quarter + 2 * number;
                (cells[at], cells[at + 1]) =
                    (byte & 15, (byte.bitcast::<S::u16s>() >> 4).bitcast::<Cell<S>>() & 15);
            }
        }
    }
}

/// Makes keys of the first `count` cells; the others are 0. The top bit is set where `is_tagged` is.
#[inline(always)]
pub fn pack<S: Simd, W: Word>(simd: S, cells: &Cells<S>, count: usize, is_tagged: Mask<S>, keys: &mut [W]) {
    if const { size_of::<W>() != 8 } {
        let tags = is_tagged.to_bitmask();
        for (lane, key) in keys.iter_mut().enumerate() {
            let tiles = cells[..count].iter().rev().map(|cell| W::from(cell.as_slice()[lane] as u16));
            *key = tiles.fold(W::default(), |key, tile| key << W::CELL_BITS | tile)
                | W::from((tags >> lane & 1) as u16) << 127;
        }
        return;
    }
    let mut bytes = [Cell::<S>::splat(simd, 0); 8];
    for (number, byte) in bytes.iter_mut().enumerate() {
        *byte = cells[2 * number] | (cells[2 * number + 1].bitcast::<S::u16s>() << 4).bitcast::<Cell<S>>();
    }
    bytes[7] |= is_tagged.to_vector() & i8::MIN;
    // Three rounds join bytes into quarters, halves and whole keys. Each doubles the vectors of a part.
    let mut quarters = [[S::u16s::splat(simd, 0); 2]; 4];
    for (number, quarter) in quarters.iter_mut().enumerate() {
        let (first, second) = bytes[2 * number].interleave(bytes[2 * number + 1]);
        *quarter = [first.bitcast(), second.bitcast()];
    }
    let mut targets = bytemuck::cast_slice_mut::<W, u32>(keys).chunks_exact_mut(S::u32s::LEN);
    for at in [0, 1] {
        let (low, high) =
            (quarters[0][at].interleave(quarters[1][at]), quarters[2][at].interleave(quarters[3][at]));
        for (low, high) in [(low.0, high.0), (low.1, high.1)] {
            let (first, second) = low.bitcast::<S::u32s>().interleave(high.bitcast::<S::u32s>());
            first.store_slice(targets.next().expect("keys fill eight vectors"));
            second.store_slice(targets.next().expect("as above"));
        }
    }
}
