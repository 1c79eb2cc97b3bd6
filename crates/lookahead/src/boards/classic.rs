//! 4x4 with tiles up to 32768. A row is 16 bits, so one look-up slides it or gives its clutter.

use std::array::from_fn;

use rules::{Grid, Rules, Shape};

use super::Boards;
use crate::Clutter;

const ROWS: usize = 1 << 16;

pub struct ClassicBoards {
    /// By row: after a move left, and after a move right.
    slid: Box<[[u16; 2]; ROWS]>,
    /// By row: along a wall, and as an inner line.
    clutter: Box<[[f32; 2]; ROWS]>,
}

impl ClassicBoards {
    /// Whether no tile can outgrow four bits within so many spawns after this position.
    pub fn can_hold(rules: &Rules, position: &Grid, spawns: u8) -> bool {
        let most_sum = position.sum() + u64::from(spawns) * rules.spawn.largest().value();
        rules.shape == Shape::CLASSIC && most_sum < 1 << 16
    }

    pub fn new(rules: &Rules) -> Self {
        let clutter = Clutter::new(rules);
        let slid = |row| [pack(slide_left(row)), pack(reversed(slide_left(reversed(row))))];
        Self { slid: table(slid), clutter: table(|row| clutter.of_line(&row)) }
    }

    /// `side` is 0 for left and 1 for right.
    #[inline(always)]
    fn slide_rows(&self, board: u64, side: usize) -> u64 {
        let slid = |at: usize| u64::from(self.slid[row(board, at)][side]) << (16 * at);
        slid(0) | slid(1) | slid(2) | slid(3)
    }

    #[inline(always)]
    fn clutter_of_rows(&self, board: u64) -> f32 {
        let of = |at: usize, is_inner: usize| self.clutter[row(board, at)][is_inner];
        (of(0, 0) + of(3, 0)) + (of(1, 1) + of(2, 1))
    }
}

impl Boards for ClassicBoards {
    type Board = u64;

    #[inline(always)]
    fn slides(&self, state: u64) -> [u64; 4] {
        let columns = transposed(state);
        [
            self.slide_rows(state, 0),
            self.slide_rows(state, 1),
            transposed(self.slide_rows(columns, 0)),
            transposed(self.slide_rows(columns, 1)),
        ]
    }

    #[inline(always)]
    fn clutter(&self, board: u64) -> f32 {
        self.clutter_of_rows(board) + self.clutter_of_rows(transposed(board))
    }

    /// A board and its transpose have the same clutter, so the moves up and down are never turned back.
    #[inline(always)]
    fn least_clutter(&self, state: u64) -> f32 {
        let mut least = f32::INFINITY;
        for board in [state, transposed(state)] {
            for side in 0..2 {
                let after = self.slide_rows(board, side);
                let own = std::hint::select_unpredictable(after == board, f32::INFINITY, self.clutter(after));
                least = if own < least { own } else { least };
            }
        }
        least
    }
}

#[inline(always)]
fn row(board: u64, at: usize) -> usize {
    usize::from((board >> (16 * at)) as u16)
}

/// Swaps the two cells off the diagonal of each 2x2 block, and then the two blocks off the board's diagonal.
#[inline(always)]
fn transposed(board: u64) -> u64 {
    let swap = |board: u64, mask: u64, distance: u32| {
        let differences = (board ^ board >> distance) & mask;
        board ^ differences ^ differences << distance
    };
    swap(swap(board, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24)
}

fn table<T>(of_row: impl Fn([u8; 4]) -> T) -> Box<[T; ROWS]> {
    let entries = Vec::from_iter((0..ROWS).map(|row| of_row(from_fn(|cell| (row >> (4 * cell)) as u8 & 15))));
    entries.try_into().unwrap_or_else(|_| unreachable!("it has an entry for each row"))
}

/// A row with two 32768s is never looked up, so what becomes of those does not matter.
fn pack(row: [u8; 4]) -> u16 {
    row.iter().rev().fold(0, |packed, &exponent| packed << 4 | u16::from(exponent & 15))
}

fn reversed(mut row: [u8; 4]) -> [u8; 4] {
    row.reverse();
    row
}

fn slide_left(row: [u8; 4]) -> [u8; 4] {
    let mut tiles = row.into_iter().filter(|&exponent| exponent != 0).peekable();
    from_fn(|_| tiles.next().map_or(0, |tile| tile + u8::from(tiles.next_if_eq(&tile).is_some())))
}
