//! In a long game the narrow rounds *scout*: they follow the look-ahead alone, and take no guide.
//!
//! A region that holds few boards loses most of its games by leaving it. With a guide it would learn to crowd the
//! board with unmerged large tiles, which leaves few cells to spawn in and few boards to hold. That loses real games,
//! and the wide rounds cannot undo it: a round changes only a few moves in a row, and large tiles stay for hundreds.

use rules::Rules;

/// A game that adds no more than this to the tile sum is short enough for the wide rounds to rearrange.
const SHORT_GAME: u64 = 256;
/// A game that adds more than this keeps its large tiles in a chain. For 2048 on 4x4 a chain proved less.
const LONG_GAME: u64 = 4096;
/// After narrower scouts, a region learns to leave a 64 or 128 stuck at the end of the chain's first line. For 8192 on
/// 4x4 that loses a tenth of the games.
const WIDEST_SCOUT_OF_A_CHAIN: u64 = 20_000;

/// What play must add to the tile sum to reach the target.
fn length(rules: &Rules) -> u64 {
    rules.target.value().saturating_sub(*rules.start_sums().end())
}

pub fn is_long(rules: &Rules) -> bool {
    length(rules) > SHORT_GAME
}

pub fn is_very_long(rules: &Rules) -> bool {
    length(rules) > LONG_GAME
}

/// A longer game has more large tiles to get wrong, so it scouts more widely. The factor was chosen by the bounds that
/// it gives for 512 to 4096 on 4x4.
pub fn is_scout(rules: &Rules, width: u64) -> bool {
    let widest = if is_very_long(rules) { WIDEST_SCOUT_OF_A_CHAIN } else { length(rules) / 4 * 3 };
    is_long(rules) && width <= widest
}
