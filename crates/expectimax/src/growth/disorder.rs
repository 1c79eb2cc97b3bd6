//! How untidy a board looks. It chooses among moves that no round has valued yet, and no answer rests on it.

use rules::board::Word;
use rules::{MAX_CELLS, Move};

use crate::moves::{LANES, Spawner};

/// The weight of a step in exponent between neighbours, and that of a step in the squared exponent that goes
/// against the slope of its line. Counting tiles or merges as well gave no better bounds for 512 on 4x4.
const STEP: i16 = 6;
const AGAINST_SLOPE: i16 = 5;

pub struct Disorder<'a, W> {
    spawner: &'a Spawner<W>,
    /// The cells of each row and each column.
    lines: Vec<Vec<usize>>,
}

impl<'a, W: Word> Disorder<'a, W> {
    pub fn new(spawner: &'a Spawner<W>) -> Self {
        let shape = spawner.shape();
        let lines = [Move::Left, Move::Up].into_iter().flat_map(|towards| {
            let (lines, length) = shape.lines(towards);
            (0..lines).map(move |line| Vec::from_iter((0..length).map(|at| shape.cell(towards, line, at))))
        });
        Self { spawner, lines: lines.collect() }
    }

    pub fn of_each(&self, keys: &[W]) -> Vec<i16> {
        let (mut all, mut boards) = (Vec::with_capacity(keys.len()), [W::default(); LANES]);
        for keys in keys.chunks(LANES) {
            boards.iter_mut().zip(keys).for_each(|(board, &key)| *board = self.spawner.board(key));
            let found = self.spawner.vectors().run(
                #[inline(always)]
                || self.of_boards(&boards),
            );
            all.extend(&found[..keys.len()]);
        }
        all
    }

    /// Every inner loop runs over the boards, so that it vectorises.
    #[inline(always)]
    fn of_boards(&self, boards: &[W; LANES]) -> [i16; LANES] {
        let (mut cells, mut total) = ([[0i16; LANES]; MAX_CELLS], [0i16; LANES]);
        for (number, cell) in cells[..self.spawner.shape().cells()].iter_mut().enumerate() {
            cell.iter_mut().zip(boards).for_each(|(exponent, board)| *exponent = board.get(number).into());
        }
        for line in &self.lines {
            let [mut rise, mut fall, mut steps] = [[0i16; LANES]; 3];
            for pair in line.windows(2) {
                for lane in 0..LANES {
                    let (before, own) = (cells[pair[0]][lane], cells[pair[1]][lane]);
                    let slope = own * own - before * before;
                    (rise[lane], fall[lane]) = (rise[lane] + slope.max(0), fall[lane] - slope.min(0));
                    steps[lane] += (own - before).abs();
                }
            }
            for lane in 0..LANES {
                let against_slope = AGAINST_SLOPE * rise[lane].min(fall[lane]).min(i16::MAX / AGAINST_SLOPE);
                total[lane] = total[lane].saturating_add(against_slope).saturating_add(STEP * steps[lane]);
            }
        }
        total
    }
}
