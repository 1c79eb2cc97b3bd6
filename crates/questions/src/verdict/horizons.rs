//! The horizons that are worth trying for an exact sweep. A horizon decides only how soon a verdict comes, and never which.

use rules::Rules;
use sweep::PastHorizon;

/// The adversary can put off a win for about as many moves as the square of the cells over this: 12 moves on 3x4,
/// and 21 on 4x4. Fitted to the wins of 64 on both.
const SQUARED_CELLS_A_MOVE: u64 = 12;
/// A player who must lose can stay alive for about so many moves past the target's sum.
const MOVES_TO_LOSE: u64 = 16;
const RUNGS: usize = 4;

/// Ascending. Each lies about two thirds further past the target than the last, which about triples the sweep.
pub fn ladder(rules: &Rules, past: PastHorizon) -> Vec<u64> {
    let spawn = rules.spawn.largest().value();
    let further = |margin: &u64| Some((margin * 5 / 3).next_multiple_of(spawn));
    let margins = std::iter::successors(Some(likely_enough(rules, past) - base_sum(rules)), further);
    margins.take(RUNGS).map(|margin| base_sum(rules) + margin).collect()
}

/// The lowest rung.
pub fn likely_enough(rules: &Rules, past: PastHorizon) -> u64 {
    let margin = match past {
        PastHorizon::Lost => margin_of_a_win(rules),
        PastHorizon::Safe => MOVES_TO_LOSE * rules.spawn.largest().value(),
    };
    base_sum(rules) + margin
}

/// What the other tiles may add up to by the time that the target is made.
fn margin_of_a_win(rules: &Rules) -> u64 {
    let spawn = rules.spawn.largest().value();
    let put_off = ((rules.shape.cells() as u64).pow(2) / SQUARED_CELLS_A_MOVE).max(1) * spawn;
    if rules.from.is_some() {
        return put_off;
    }
    // On 4x4, three quarters of the target were enough for 128 and 256, and three halves for 32.
    let target = rules.target.value();
    put_off.clamp(target / 4 * 3, target / 2 * 3)
}

/// No lower sum settles anything.
pub fn base_sum(rules: &Rules) -> u64 {
    rules.target.value().max(*rules.start_sums().end())
}
