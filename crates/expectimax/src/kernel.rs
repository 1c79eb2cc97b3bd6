//! The four moves of 64 states at once, for any shape, with no table and no branch on the data.
//!
//! The boards are turned on their side: a vector holds one cell of every state, a byte each. A
//! slide, a merge and a symmetry are then selections between whole vectors.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u8x64};

use super::frames::frame_bit;
use rules::MAX_CELLS;
use rules::board::Word;
use runtime::Vectors;

pub const LANES: usize = 64;

type Cells<S> = [i8x64<S>; MAX_CELLS];

/// What the moves of some states lead to. The states are taken `LANES` at a time, and each such
/// group has four lists, one a move: the two along the states' lines, then the two across.
#[derive(Default)]
pub struct Moves<W> {
    /// Of the moves that are legal and do not win, the first `count`: the key, and the place among all lists.
    keys: Vec<W>,
    places: Vec<u32>,
    count: usize,
    /// By group, a bit for each state: some move wins.
    pub wins: Vec<u64>,
    /// By pair of lists, since opposite moves make the same merges.
    pub gains: Vec<[f64; LANES]>,
}

impl<W: Word> Moves<W> {
    pub fn keys(&self) -> &[W] {
        &self.keys[..self.count]
    }

    pub fn places(&self) -> &[u32] {
        &self.places[..self.count]
    }

    #[inline(always)]
    fn keep<S: Simd>(&mut self, simd: S, list: usize, keys: &[W; LANES], mut leads_on: u64) {
        #[cfg(target_arch = "x86_64")]
        if size_of::<W>() == 8 && simd.level().as_avx512().is_some() {
            return self.compress(simd, list, bytemuck::cast_slice(keys), leads_on);
        }
        let count = leads_on.count_ones() as usize;
        for (key, place) in
            self.keys[self.count..][..count].iter_mut().zip(&mut self.places[self.count..][..count])
        {
            let lane = leads_on.trailing_zeros() as usize % LANES;
            (*key, *place) = (keys[lane], (list * LANES + lane) as u32);
            leads_on &= leads_on - 1;
        }
        self.count += count;
    }

    /// The same, where a vector's lanes close up in one instruction.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn compress<S: Simd>(&mut self, simd: S, list: usize, keys: &[u64], leads_on: u64) {
        use fearless_simd::{mask32x16, mask64x8, u32x16, u64x8};
        let kept: &mut [u64] = bytemuck::cast_slice_mut(&mut self.keys[self.count..][..LANES]);
        let places = &mut self.places[self.count..][..LANES];
        let before = |lane: usize| (leads_on & !(u64::MAX << lane)).count_ones() as usize;
        for lane in (0..LANES).step_by(8) {
            let (keys, mask) =
                (u64x8::from_slice(simd, &keys[lane..][..8]), mask64x8::from_bitmask(simd, leads_on >> lane));
            simd.compress_u64x8(keys, mask).store_slice(&mut kept[before(lane)..][..8]);
        }
        for lane in (0..LANES).step_by(16) {
            let all = u32x16::from_fn(simd, |at| (lane + at) as u32) + (list * LANES) as u32;
            let mask = mask32x16::from_bitmask(simd, leads_on >> lane);
            simd.compress_u32x16(all, mask).store_slice(&mut places[before(lane)..][..16]);
        }
        self.count += leads_on.count_ones() as usize;
    }
}

/// The rules, for the states of one frame.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub lines: usize,
    pub length: usize,
    pub frame: usize,
    pub target: u8,
    pub loses_when_full: bool,
    pub scores: bool,
    pub vectors: Vectors,
}

/// The lines of one move, as places among the cells of the state.
#[derive(Clone, Copy)]
struct Walk {
    lines: usize,
    length: usize,
    line_step: usize,
    step: usize,
    is_reversed: bool,
}

impl Kernel {
    /// `states` are whole groups, filled up with empty boards.
    pub fn slide<W: Word>(&self, states: &[W], moves: &mut Moves<W>) {
        let groups = states.len() / LANES;
        moves.keys.resize(moves.keys.len().max(4 * states.len()), W::default());
        moves.places.resize(moves.keys.len(), 0);
        moves.gains.resize(moves.gains.len().max(2 * groups * usize::from(self.scores)), [0.0; LANES]);
        moves.count = 0;
        moves.wins.clear();
        #[cfg(target_arch = "x86_64")]
        match (self.vectors.0.as_avx512(), self.vectors.0.as_avx2(), self.vectors.0.as_sse2()) {
            (Some(simd), ..) => self.slide_unrolled(simd, states, moves),
            (_, Some(simd), _) => self.slide_unrolled(simd, states, moves),
            (.., simd) => self.slide_with(simd.expect("SSE2 is part of x86-64"), states, moves),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(self.vectors.0, simd => self.slide_with(simd, states, moves));
    }

    /// With constant sides the loops unroll, and the cells stay in registers.
    #[cfg(target_arch = "x86_64")]
    fn slide_unrolled<S: Simd, W: Word>(&self, simd: S, states: &[W], moves: &mut Moves<W>) {
        simd.vectorize(
            #[inline(always)]
            || match (size_of::<W>(), self.lines, self.length) {
                (8, 3, 3) => Self { lines: 3, length: 3, ..*self }.slide_with(simd, states, moves),
                (8, 4, 4) => Self { lines: 4, length: 4, ..*self }.slide_with(simd, states, moves),
                _ => self.slide_with(simd, states, moves),
            },
        )
    }

    #[inline(always)]
    fn slide_with<S: Simd, W: Word>(&self, simd: S, states: &[W], moves: &mut Moves<W>) {
        let Self { lines, length, .. } = *self;
        let (zero, cells) = (i8x64::splat(simd, 0), lines * length);
        let [mut state, mut after, mut spare] = [[zero; MAX_CELLS]; 3];
        let mut keys = [W::default(); LANES];
        for (group, states) in states.as_chunks::<LANES>().0.iter().enumerate() {
            unpack(simd, states, cells, &mut state);
            let mut may_move = u64::MAX;
            if self.loses_when_full {
                may_move = state[..cells].iter().fold(0, |gaps, cell| gaps | cell.simd_eq(zero).to_bitmask());
            }
            let mut wins = 0;
            for number in 0..4 {
                let (is_across, is_reversed) = (number >= 2, number % 2 == 1);
                let walk = match is_across {
                    false => Walk { lines, length, line_step: length, step: 1, is_reversed },
                    true => Walk { lines: length, length: lines, line_step: 1, step: length, is_reversed },
                };
                let gains = (self.scores && !is_reversed).then(|| &mut moves.gains[2 * group + number / 2]);
                if walk.length == 1 {
                    continue;
                }
                let (changes, makes_target) = self.slide_lines(simd, walk, &state, &mut after, gains);
                wins |= makes_target & may_move;

                let frame =
                    if lines == length || lines == 1 { 0 } else { self.frame ^ usize::from(is_across) };
                let in_second_frame = normalise(simd, walk, frame, &mut after, &mut spare);
                pack(simd, &after, cells, in_second_frame, &mut keys);
                moves.keep(simd, 4 * group + number, &keys, changes & may_move & !makes_target);
            }
            if self.scores && may_move != u64::MAX {
                for gains in &mut moves.gains[2 * group..][..2] {
                    (0..LANES).filter(|lane| may_move >> lane & 1 == 0).for_each(|lane| gains[lane] = 0.0);
                }
            }
            moves.wins.push(wins);
        }
    }

    /// Lays the slid lines out one after the other. Gives the states that change, and those that win.
    #[inline(always)]
    fn slide_lines<S: Simd>(
        &self,
        simd: S,
        walk: Walk,
        state: &Cells<S>,
        after: &mut Cells<S>,
        mut gains: Option<&mut [f64; LANES]>,
    ) -> (u64, u64) {
        let (zero, last) = (i8x64::splat(simd, 0), walk.length - 1);
        let (mut differences, mut largest) = (zero, zero);
        gains.iter_mut().for_each(|gains| gains.fill(0.0));
        for number in 0..walk.lines {
            let line = &mut after[number * walk.length..][..walk.length];
            let source = |at: usize| {
                number * walk.line_step + walk.step * if walk.is_reversed { last - at } else { at }
            };
            line[last] = state[source(last)];
            let mut is_packed = line[last].simd_eq(zero);
            for at in (0..last).rev() {
                let tile = state[source(at)];
                let is_gap = tile.simd_eq(zero);
                // Past a gap, the line is empty or something slides.
                differences |= (is_gap & !is_packed).to_vector();
                is_packed &= is_gap;
                line[at] = is_gap.select(line[at + 1], tile);
                close_up(&mut line[at + 1..], is_gap, zero);
            }
            for at in 0..last {
                let merges = line[at].simd_eq(line[at + 1]) & line[at].simd_gt(zero);
                line[at] -= merges.to_vector();
                close_up(&mut line[at + 1..], merges, zero);
                let made = line[at] & merges.to_vector();
                largest = largest.max(made);
                if let Some(gains) = &mut gains {
                    // The exponent field of an `f32`, which is 0 for the value 0.
                    let fields: u8x64<S> = ((made + 127) & merges.to_vector()).bitcast();
                    for (gain, &field) in gains.iter_mut().zip(fields.as_array()) {
                        *gain += f64::from(f32::from_bits(u32::from(field) << 23));
                    }
                }
            }
        }
        let changes = !(differences | largest).simd_eq(zero).to_bitmask();
        (changes, largest.simd_eq(self.target as i8).to_bitmask())
    }
}

/// Where the mask is set, drops the first cell and moves the others up.
#[inline(always)]
fn close_up<S: Simd>(cells: &mut [i8x64<S>], mask: mask8x64<S>, zero: i8x64<S>) {
    let mut next = zero;
    for cell in cells.iter_mut().rev() {
        (*cell, next) = (mask.select(next, *cell), *cell);
    }
}

/// Turns slid lines into the cells of keys. Gives those that are in the second frame.
#[inline(always)]
fn normalise<S: Simd>(
    simd: S,
    walk: Walk,
    frame: usize,
    cells: &mut Cells<S>,
    spare: &mut Cells<S>,
) -> mask8x64<S> {
    let Walk { lines, length, .. } = walk;
    let (zero, none) = (i8x64::splat(simd, 0), mask8x64::splat(simd, false));
    let (mut grows, mut shrinks, mut gaps_before) = (none, none, zero);
    for line in 0..if lines == 1 { 0 } else { lines } {
        let mut gaps = zero;
        for cell in &cells[line * length..][..length] {
            gaps -= cell.simd_eq(zero).to_vector();
        }
        if line > 0 {
            (grows, shrinks) = (grows | gaps_before.simd_gt(gaps), shrinks | gaps.simd_gt(gaps_before));
        }
        gaps_before = gaps;
    }
    let has_corner = grows ^ shrinks;

    let mut is_less = none;
    for line in (0..lines / 2).rev() {
        for at in 0..length {
            is_less = compare(is_less, cells[line * length + at], cells[(lines - 1 - line) * length + at]);
        }
    }
    let flips = has_corner.select(grows, is_less);
    for line in 0..lines / 2 {
        for at in 0..length {
            swap(cells, flips, line * length + at, (lines - 1 - line) * length + at);
        }
    }

    if lines == length {
        let mut is_less = none;
        for line in 1..lines {
            for at in 0..line {
                is_less = compare(is_less, cells[at * length + line], cells[line * length + at]);
            }
        }
        for line in 1..lines {
            for at in 0..line {
                swap(cells, is_less & has_corner, at * length + line, line * length + at);
            }
        }
    }
    if frame == 0 {
        return none;
    }
    spare[..lines * length].copy_from_slice(&cells[..lines * length]);
    for line in 0..lines {
        for at in 0..length {
            cells[at * lines + line] = has_corner.select(spare[line * length + at], spare[at * lines + line]);
        }
    }
    !has_corner
}

/// Whether one number is less than another, given that of their lower digits and their next ones.
#[inline(always)]
fn compare<S: Simd>(is_less: mask8x64<S>, own: i8x64<S>, other: i8x64<S>) -> mask8x64<S> {
    (other - is_less.to_vector()).simd_gt(own)
}

#[inline(always)]
fn swap<S: Simd>(cells: &mut Cells<S>, mask: mask8x64<S>, a: usize, b: usize) {
    let change = (cells[a] ^ cells[b]) & mask.to_vector();
    cells[a] ^= change;
    cells[b] ^= change;
}

#[inline(always)]
fn unpack<S: Simd, W: Word>(simd: S, states: &[W; LANES], count: usize, cells: &mut Cells<S>) {
    if size_of::<W>() != 8 {
        for (number, cell) in cells[..count].iter_mut().enumerate() {
            *cell = i8x64::load_array(simd, states.map(|state| state.get(number) as i8));
        }
        return;
    }
    let mut bytes = [u8x64::splat(simd, 0); 8];
    for (vector, source) in bytes.iter_mut().zip(bytemuck::cast_slice(states).chunks_exact(LANES)) {
        *vector = u8x64::from_slice(simd, source);
    }
    for _ in 0..3 {
        let mixed = bytes;
        for pair in 0..4 {
            (bytes[pair], bytes[pair + 4]) = mixed[2 * pair].deinterleave(mixed[2 * pair + 1]);
        }
    }
    for (number, byte) in bytes.into_iter().enumerate() {
        (cells[2 * number], cells[2 * number + 1]) = ((byte & 15).bitcast(), (byte >> 4).bitcast());
    }
}

/// The cells past `count` are 0.
#[inline(always)]
fn pack<S: Simd, W: Word>(
    simd: S,
    cells: &Cells<S>,
    count: usize,
    in_second_frame: mask8x64<S>,
    keys: &mut [W; LANES],
) {
    if size_of::<W>() != 8 {
        let frames = in_second_frame.to_bitmask();
        for (lane, key) in keys.iter_mut().enumerate() {
            let tiles = cells[..count].iter().rev().map(|cell| W::from(cell.as_array()[lane] as u16));
            *key = tiles.fold(W::default(), |key, tile| key << W::CELL_BITS | tile)
                | frame_bit((frames >> lane & 1) as usize);
        }
        return;
    }
    let mut bytes = [u8x64::splat(simd, 0); 8];
    for (number, byte) in bytes.iter_mut().enumerate() {
        *byte = (cells[2 * number] | cells[2 * number + 1] << 4).bitcast();
    }
    bytes[7] |= (in_second_frame.to_vector() & i8::MIN).bitcast::<u8x64<S>>();
    for _ in 0..3 {
        let apart = bytes;
        for pair in 0..4 {
            (bytes[2 * pair], bytes[2 * pair + 1]) = apart[pair].interleave(apart[pair + 4]);
        }
    }
    for (vector, target) in bytes.iter().zip(bytemuck::cast_slice_mut(keys).chunks_exact_mut(LANES)) {
        vector.store_slice(target);
    }
}
