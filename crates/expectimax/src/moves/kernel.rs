//! The four moves of many states at once, with vector instructions, for a board of any shape.
//!
//! It unpacks states into [`lanes`](super::lanes), slides them, has their layout make keys of the results,
//! and packs those. The same code is compiled for each set of instructions, and again for the usual boards.

use fearless_simd::prelude::*;
use rules::MAX_CELLS;
use rules::board::Word;
use runtime::Vectors;

use super::frames;
use super::lanes::{self, Cell, Cells, Mask, Walk};
use super::lists::{Group, LANES, Moves};
use super::upright::Upright;

/// The rules, for states whose keys have one tag.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    /// Of the board as its keys lay it out.
    pub rows: usize,
    pub columns: usize,
    /// The frame, or with upright keys the phase.
    pub tag: usize,
    pub upright: Option<&'a Upright>,
    pub target: u8,
    pub loses_when_full: bool,
    pub scores: bool,
    pub vectors: Vectors,
}

/// Vectors that last from one move to the next, so that they are cleared only once.
struct Boards<S: Simd> {
    state: Cells<S>,
    after: Cells<S>,
    spare: Cells<S>,
    key_cells: Cells<S>,
}

/// What one move does to each state, a bit for each.
struct MoveEffect {
    changes: u64,
    is_in_place: u64,
    wins: u64,
}

impl Kernel<'_> {
    /// `states` are filled up to whole groups, and only the first `count` are real.
    pub fn slide<W: Word>(&self, states: &[W], count: usize, moves: &mut Moves<W>) {
        let groups = moves.reset(count);
        #[cfg(target_arch = "x86_64")]
        match (self.vectors.0.as_avx512(), self.vectors.0.as_avx2(), self.vectors.0.as_sse2()) {
            (Some(simd), ..) => self.slide_usual(simd, states, groups),
            (_, Some(simd), _) => self.slide_usual(simd, states, groups),
            (.., simd) => self.slide_any(simd.expect("SSE2 is part of x86-64"), states, groups),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(self.vectors.0, simd => self.slide_usual(simd, states, groups));
        if let Some(last) = groups.last_mut() {
            let is_real = u64::MAX >> (states.len() - count);
            (last.open, last.wins) = (last.open.map(|open| open & is_real), last.wins & is_real);
        }
    }

    /// With constant sides the loops unroll and the cells stay in registers, which is three times as fast.
    fn slide_usual<S: Simd, W: Word>(&self, simd: S, states: &[W], groups: &mut [Group<W>]) {
        if const { size_of::<W>() == 8 } {
            match (self.rows, self.columns, self.upright) {
                (3, 3, None) => return self.slide_as::<S, W, 3, false>(simd, states, groups),
                (4, 4, None) => return self.slide_as::<S, W, 4, false>(simd, states, groups),
                (4, 4, Some(_)) => return self.slide_as::<S, W, 4, true>(simd, states, groups),
                _ => {}
            }
        }
        self.slide_any(simd, states, groups)
    }

    fn slide_any<S: Simd, W: Word>(&self, simd: S, states: &[W], groups: &mut [Group<W>]) {
        self.slide_as::<S, W, 0, true>(simd, states, groups)
    }

    /// `SIDE` is that of a square board, or 0 for any board. Code for upright keys is left out unless asked for.
    fn slide_as<S: Simd, W: Word, const SIDE: usize, const UPRIGHT: bool>(
        &self,
        simd: S,
        states: &[W],
        groups: &mut [Group<W>],
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (rows, columns) = if SIDE == 0 { (self.rows, self.columns) } else { (SIDE, SIDE) };
                Self { rows, columns, ..*self }.slide_groups::<S, W, SIDE, UPRIGHT>(simd, states, groups)
            },
        )
    }

    #[inline(always)]
    fn slide_groups<S: Simd, W: Word, const SIDE: usize, const UPRIGHT: bool>(
        self,
        simd: S,
        states: &[W],
        groups: &mut [Group<W>],
    ) {
        let (zero, cells) = (Cell::<S>::splat(simd, 0), self.rows * self.columns);
        let empty = [zero; MAX_CELLS];
        let boards = &mut Boards::<S> { state: empty, after: empty, spare: empty, key_cells: empty };
        for (states, group) in states.as_chunks::<LANES>().0.iter().zip(groups) {
            let (mut changes, mut wins) = ([0; 4], [0; 4]);
            for first in (0..LANES).step_by(Cell::<S>::LEN) {
                let states = &states[first..][..Cell::<S>::LEN];
                lanes::unpack(simd, states, cells, &mut boards.state);
                if UPRIGHT && let Some(upright) = self.upright {
                    boards.spare[..cells].copy_from_slice(&boards.state[..cells]);
                    upright.spread::<S, W>(simd, &boards.spare, &mut boards.state);
                }
                let mut may_move = Mask::<S>::splat(simd, !self.loses_when_full);
                for cell in &boards.state[..if self.loses_when_full { cells } else { 0 }] {
                    may_move |= cell.simd_eq(zero);
                }
                macro_rules! make_move {
                    ($number:expr) => {{
                        let outcome =
                            self.make_move::<S, W, SIDE, UPRIGHT>(simd, $number, boards, first, group);
                        let changed = outcome.changes & may_move.to_bitmask();
                        changes[$number] |= changed << first;
                        wins[$number] |= (changed & outcome.wins) << first;
                        group.open[$number] |= (changed & outcome.is_in_place & !outcome.wins) << first;
                    }};
                }
                // The compiler will not unroll so large a loop by itself.
                if const { SIDE > 0 } {
                    make_move!(0);
                    make_move!(1);
                    make_move!(2);
                    make_move!(3);
                } else {
                    for number in if self.columns == 1 { 2 } else { 0 }..if self.rows == 1 { 2 } else { 4 } {
                        make_move!(number);
                    }
                }
            }
            if let Some(upright) = self.upright {
                upright.press_keys(self.tag, changes, &mut wins, group);
            }
            group.wins = wins[0] | wins[1] | wins[2] | wins[3];
        }
    }

    /// Writes the keys and gains of one move into the group, from the lane `first` on.
    #[inline(always)]
    fn make_move<S: Simd, W: Word, const SIDE: usize, const UPRIGHT: bool>(
        self,
        simd: S,
        number: usize,
        Boards { state, after, spare, key_cells }: &mut Boards<S>,
        first: usize,
        group: &mut Group<W>,
    ) -> MoveEffect {
        let (walk, cells) = (Walk::new(self.rows, self.columns, number), self.rows * self.columns);
        let mut gains = (self.scores && number.is_multiple_of(2))
            .then(|| &mut group.gains[number / 2][first..][..Cell::<S>::LEN]);
        gains.iter_mut().for_each(|gains| gains.fill(0.0));
        let (changes, made) = lanes::slide(simd, walk, state, after, gains);
        let (changes, keys) = (changes.to_bitmask(), &mut group.keys[number][first..][..Cell::<S>::LEN]);
        if UPRIGHT && let Some(upright) = self.upright {
            for line in 0..walk.lines {
                for distance in 0..walk.length {
                    spare[walk.cell(line, distance)] = after[line * walk.length + distance];
                }
            }
            let [is_in_place, wins] = upright.judge(simd, spare, cells, made, self.target as i8);
            upright.normalise::<S, W>(simd, spare, key_cells);
            lanes::pack(simd, key_cells, upright.free_cells.len(), Mask::<S>::splat(simd, false), keys);
            return MoveEffect { changes, is_in_place: is_in_place.to_bitmask(), wins: wins.to_bitmask() };
        }
        if const { SIDE == 0 || !UPRIGHT } {
            let is_square_or_line = self.rows == self.columns || self.rows == 1;
            let frame = if is_square_or_line { 0 } else { self.tag ^ (number / 2) };
            let is_in_second_frame = frames::normalise(simd, walk, frame, after, spare);
            lanes::pack(simd, after, cells, is_in_second_frame, keys);
        }
        MoveEffect { changes, is_in_place: u64::MAX, wins: made.simd_eq(self.target as i8).to_bitmask() }
    }
}
