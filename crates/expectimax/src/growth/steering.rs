//! Steers the narrow rounds of a long game towards boards whose large tiles are merged, and lie in a corner.
//!
//! A narrow region does best by leaving large tiles unmerged, since a crowded board has few spawns to follow. A wide
//! one does not, since games on such boards are really lost. But a round changes only a few moves in a row, and
//! large tiles stay for hundreds, so the wide rounds keep whatever arrangement the narrow ones chose.

use rules::board::Word;

use super::disorder::Disorder;
use crate::moves::Spawner;
use crate::problem::Problem;

/// A game that adds no more than this to the tile sum is short enough for the wide rounds to rearrange.
const SHORT_GAME: u64 = 256;
/// No wider round is steered, and nor is one of the last few, which gain more from hoarding than they lose.
const WIDEST_STEERED: u64 = 1400;
const FREE_ROUNDS: u32 = 3;

// These were chosen by the bound that they give for 2048 on 4x4.
/// The lag that costs nothing.
const FREE_LAG: i64 = 96;
/// In each layer a board's flow falls by a factor of e for this much more lag, or this much more misplacement.
const LAG_SCALE: f32 = 50.0;
const MISPLACEMENT_SCALE: f32 = 500.0;
/// No board loses more than a factor of e to this power, so that its flow is never 0.
const MOST_PENALTY: f32 = 30.0;

pub fn is_steered(problem: &Problem, width: u64, rounds_to_follow: u32) -> bool {
    let rules = &problem.rules;
    let is_long = rules.target.value().saturating_sub(*rules.start_sums().end()) > SHORT_GAME;
    is_long
        && rules.formation.is_none()
        && rules.region.kept.is_none()
        && width <= WIDEST_STEERED
        && rounds_to_follow >= FREE_ROUNDS
}

/// The share of its flow that each board keeps. The best of them keeps all.
pub fn shares<W: Word>(spawner: &Spawner<W>, disorder: &Disorder<W>, keys: &[W]) -> Vec<f32> {
    let mut penalties = disorder.misplacement_of_each(keys);
    for (penalty, &key) in penalties.iter_mut().zip(keys) {
        let excess = (lag(spawner.board(key), spawner.shape().cells()) - FREE_LAG).max(0);
        *penalty = *penalty / MISPLACEMENT_SCALE + excess as f32 / LAG_SCALE;
    }
    let least = penalties.iter().copied().fold(f32::INFINITY, f32::min);
    penalties.into_iter().map(|penalty| (-(penalty - least).min(MOST_PENALTY)).exp()).collect()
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
    fn only_tiles_that_could_have_merged_make_a_lag() {
        assert_eq!(lag(0x00a9_8765_4321_u64, 16), -2);
        assert_eq!(lag(0xa876_5432_u64, 16), -4);
        // Two 256s and a 128 could have been a 512 for the last 128 of the sum.
        assert_eq!(lag(0xa887_u64, 16), 128);
        assert_eq!(lag(0xa333_u64, 16), 8);
    }
}
