//! Steers the narrow rounds of a long game towards boards whose large tiles are merged, and lie in a corner.
//!
//! A region that holds few boards loses most of its games by leaving it. So it learns to keep the board crowded with
//! unmerged tiles, which leaves few cells to spawn in and few boards to hold. A wide region has no such need, and
//! crowded boards make it lose real games. But a round changes only a few moves in a row, and large tiles stay for
//! hundreds, so the wide rounds keep whatever arrangement the narrow ones chose.

use rules::board::Word;
use rules::{Rules, Shape};

use crate::moves::Spawner;

/// A game that adds no more than this to the tile sum is short enough for the wide rounds to rearrange.
const SHORT_GAME: u64 = 256;
const WIDEST_STEERED: u64 = 1000;

// These were chosen by the bound that they give for 2048 on 4x4.
/// The lag that costs nothing.
const FREE_LAG: i64 = 96;
/// In each layer a board's flow falls by a factor of e for this much more lag, or this much more misplacement.
const LAG_SCALE: f32 = 50.0;
const MISPLACEMENT_SCALE: f32 = 500.0;
/// No board loses more than a factor of e to this power, so that its flow is never 0.
pub const MOST_PENALTY: f32 = 30.0;

pub fn is_long(rules: &Rules) -> bool {
    rules.target.value().saturating_sub(*rules.start_sums().end()) > SHORT_GAME
}

pub fn is_steered(rules: &Rules, width: u64) -> bool {
    is_long(rules) && rules.formation.is_none() && rules.region.kept.is_none() && width <= WIDEST_STEERED
}

/// The share of its flow that each board keeps. The best of them keeps all.
pub fn shares<W: Word>(spawner: &Spawner<W>, keys: &[W]) -> Vec<f32> {
    let penalty = |&key: &W| {
        let (board, shape) = (spawner.board(key), spawner.shape());
        let excess = (lag(board, shape.cells()) - FREE_LAG).max(0);
        misplacement(board, shape) as f32 / MISPLACEMENT_SCALE + excess as f32 / LAG_SCALE
    };
    let penalties = Vec::from_iter(keys.iter().map(penalty));
    let least = super::judge::least(&penalties);
    penalties.into_iter().map(|penalty| (-(penalty - least).min(MOST_PENALTY)).exp()).collect()
}

/// The sum of each tile's value times its cell's place in reading order from the best corner.
fn misplacement<W: Word>(board: W, shape: Shape) -> u64 {
    let (rows, columns) = (shape.rows() as u64, shape.columns() as u64);
    let (mut sum, mut down, mut across, mut cell) = (0, 0, 0, 0);
    for row in 0..rows {
        for column in 0..columns {
            let value = 1u64 << board.get(cell) & !1;
            (sum, down, across, cell) = (sum + value, down + value * row, across + value * column, cell + 1);
        }
    }
    let (down, across) = (down.min(sum * (rows - 1) - down), across.min(sum * (columns - 1) - across));
    (columns * down + across).min(rows * across + down)
}

/// How overdue the board's merges are: the most by which the tiles below some value add up to more than that value.
fn lag<W: Word>(board: W, cells: usize) -> i64 {
    let mut sums = [0i64; 32];
    (0..cells).map(|cell| usize::from(board.get(cell))).for_each(|exponent| sums[exponent] += 1 << exponent);
    let excess = |below: &mut i64, exponent: usize| {
        *below += sums[exponent];
        Some(*below - (2 << exponent))
    };
    (1..sums.len()).scan(0, excess).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misplacement_is_counted_from_the_best_corner() {
        // An 8 in a corner, a 4 beside it and a 2 in the next line.
        for board in [0x0001_0023_u64, 0x0002_0013, 0x3200_1000_0000_0000] {
            assert_eq!(misplacement(board, Shape::CLASSIC), 4 + 4 * 2);
        }
    }

    #[test]
    fn only_tiles_that_could_have_merged_make_a_lag() {
        assert_eq!(lag(0x00a9_8765_4321_u64, 16), -2);
        assert_eq!(lag(0xa876_5432_u64, 16), -4);
        // Two 256s and a 128 could have been a 512 for the last 128 of the sum.
        assert_eq!(lag(0xa887_u64, 16), 128);
        assert_eq!(lag(0xa333_u64, 16), 8);
    }
}
