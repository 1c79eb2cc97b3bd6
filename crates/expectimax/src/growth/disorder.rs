//! How untidy a board looks. It chooses among moves that no round has valued yet, and no answer rests on it.

use rules::board::Word;
use rules::{MAX_CELLS, Move};

use crate::moves::{LANES, Spawner};

// These were chosen by the bound that they give for 512 and 2048 on 4x4.
/// For each step in exponent between neighbours.
const STEP: i16 = 6;
/// For each step in the squared exponent that goes against the slope of its line.
const AGAINST_SLOPE: i16 = 2;
/// For each merge that a line offers.
const MERGE: i16 = -16;
/// For each unit of misplacement.
const OUT_OF_PLACE: f32 = 0.05;

pub struct Disorder<'a, W> {
    spawner: &'a Spawner<W>,
    /// The cells of each row, and of each column.
    lines: [Vec<Vec<usize>>; 2],
}

/// For each cell, its exponent in each board.
type Cells = [[i16; LANES]; MAX_CELLS];

impl<'a, W: Word> Disorder<'a, W> {
    pub fn new(spawner: &'a Spawner<W>) -> Self {
        let shape = spawner.shape();
        let lines = [Move::Left, Move::Up].map(|towards| {
            let (lines, length) = shape.lines(towards);
            let cells = |line| Vec::from_iter((0..length).map(|at| shape.cell(towards, line, at)));
            (0..lines).map(cells).collect()
        });
        Self { spawner, lines }
    }

    pub fn of_each(&self, keys: &[W]) -> Vec<i32> {
        self.measure(
            keys,
            #[inline(always)]
            |cells| {
                let mut total = self.misplacement(cells).map(|own| (OUT_OF_PLACE * own).min(5e8) as i32);
                for line in self.lines.iter().flatten() {
                    total
                        .iter_mut()
                        .zip(roughness(cells, line))
                        .for_each(|(total, own)| *total += i32::from(own));
                }
                total
            },
        )
    }

    pub fn misplacement_of_each(&self, keys: &[W]) -> Vec<f32> {
        self.measure(keys, |cells| self.misplacement(cells))
    }

    /// Every inner loop runs over the boards, so that it vectorises.
    #[inline(always)]
    fn measure<T: Copy>(&self, keys: &[W], of_boards: impl Fn(&Cells) -> [T; LANES]) -> Vec<T> {
        let (mut all, mut boards) = (Vec::with_capacity(keys.len()), [W::default(); LANES]);
        for keys in keys.chunks(LANES) {
            boards.iter_mut().zip(keys).for_each(|(board, &key)| *board = self.spawner.board(key));
            let found = self.spawner.vectors().run(
                #[inline(always)]
                || {
                    let mut cells = [[0i16; LANES]; MAX_CELLS];
                    for (number, cell) in cells[..self.spawner.shape().cells()].iter_mut().enumerate() {
                        cell.iter_mut()
                            .zip(&boards)
                            .for_each(|(exponent, board)| *exponent = board.get(number).into());
                    }
                    of_boards(&cells)
                },
            );
            all.extend(&found[..keys.len()]);
        }
        all
    }

    /// The sum of each tile's value times its cell's place in reading order from the best corner.
    #[inline(always)]
    fn misplacement(&self, cells: &Cells) -> [f32; LANES] {
        let [rows, columns] = &self.lines;
        let (mut down, across) = (distance_from_a_wall(cells, rows), distance_from_a_wall(cells, columns));
        for (down, across) in down.iter_mut().zip(across) {
            *down = (columns.len() as f32 * *down + across).min(rows.len() as f32 * across + *down);
        }
        down
    }
}

/// An empty cell has the exponent 0, and no value.
#[inline(always)]
fn value(exponent: i16) -> f32 {
    (1i32 << (exponent & 31) & !1) as f32
}

/// The sum of each tile's value times the number of its line, counted from the side that gives less.
#[inline(always)]
fn distance_from_a_wall(cells: &Cells, lines: &[Vec<usize>]) -> [f32; LANES] {
    let [mut from_first, mut from_last] = [[0.0f32; LANES]; 2];
    for (number, line) in lines.iter().enumerate() {
        for &cell in line {
            for lane in 0..LANES {
                let value = value(cells[cell][lane]);
                from_first[lane] += value * number as f32;
                from_last[lane] += value * (lines.len() - 1 - number) as f32;
            }
        }
    }
    from_first.iter_mut().zip(from_last).for_each(|(first, last)| *first = first.min(last));
    from_first
}

#[inline(always)]
fn roughness(cells: &Cells, line: &[usize]) -> [i16; LANES] {
    // `waiting` is the last tile, unless it has merged.
    let ([mut rise, mut fall, mut total], mut waiting) = ([[0i16; LANES]; 3], cells[line[0]]);
    for pair in line.windows(2) {
        for lane in 0..LANES {
            let (before, own) = (cells[pair[0]][lane], cells[pair[1]][lane]);
            let (slope, merges) = (own * own - before * before, (own != 0) & (own == waiting[lane]));
            (rise[lane], fall[lane]) = (rise[lane] + slope.max(0), fall[lane] - slope.min(0));
            total[lane] += STEP * (own - before).abs() + MERGE * i16::from(merges);
            waiting[lane] = if own == 0 { waiting[lane] } else { own * i16::from(!merges) };
        }
    }
    (0..LANES).for_each(|lane| total[lane] += AGAINST_SLOPE * rise[lane].min(fall[lane]));
    total
}
