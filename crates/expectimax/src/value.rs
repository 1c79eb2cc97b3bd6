//! What an afterstate is worth. Values are coded as integers in the order that the player prefers.

use rules::Rules;
use serde::{Deserialize, Serialize};

const HALF: u64 = 0.5f64.to_bits();
/// A term that is not 0 never falls below this, so a chance is exactly 0 or 1 only when that is certain.
pub const FLOOR: f64 = 1e-300;
/// The part of an expected score that cutting games off may hide. Rounding costs far more.
pub const CAP_TOLERANCE: f64 = 1e-13;

/// A probability. It holds the smaller of the chances to win and to lose, so that 1e-20 and 1 - 1e-20 both
/// keep all their digits.
///
/// ```text
///   0 ........ bits of the chance to win ........ HALF ........ 2 HALF - bits of the chance to lose
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Chance(u64);

impl std::fmt::Debug for Chance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Chance").field("to_win", &self.to_win()).field("to_lose", &self.to_lose()).finish()
    }
}

impl Chance {
    /// Exactly 0.
    pub const LOST: Self = Self(0);
    /// Exactly 1.
    pub const WON: Self = Self(2 * HALF);

    pub(crate) fn of_code(code: u64) -> Self {
        Self(code)
    }

    /// The part of a higher chance to win that this one lacks. All of it, if this one is 0.
    pub(crate) fn shortfall(self, higher: Self) -> f64 {
        let ([win, loss], [most, least_loss]) = (self.sides(), higher.sides());
        match () {
            () if win == 0.0 => 1.0,
            () if win > 0.5 => (loss - least_loss) / most,
            () => 1.0 - win / most,
        }
    }

    /// To win, and to lose.
    #[inline(always)]
    fn sides(self) -> [f64; 2] {
        // Codes are below 2^63, and signed comparisons are the ones that vectorise.
        let is_small = self.0 as i64 <= HALF as i64;
        let smaller = f64::from_bits(if is_small { self.0 } else { 2 * HALF - self.0 });
        let (smaller, larger) = (smaller.to_bits(), (1.0 - smaller).to_bits());
        let win = std::hint::select_unpredictable(is_small, smaller, larger);
        [f64::from_bits(win), f64::from_bits(win ^ smaller ^ larger)]
    }

    /// Exactly 1 only for a certain win.
    pub fn to_win(self) -> f64 {
        if self == Self::WON { 1.0 } else { self.sides()[0].min(1f64.next_down()) }
    }

    /// One minus the chance to win, with all its digits even when it is tiny.
    pub fn to_lose(self) -> f64 {
        self.opposite().to_win()
    }

    /// With winning and losing exchanged.
    pub fn opposite(self) -> Self {
        Self(2 * HALF - self.0)
    }

    /// The chance to win, rounded down.
    pub fn to_win_at_least(self) -> f64 {
        if self.0 <= HALF || self == Self::WON { self.to_win() } else { self.sides()[0].next_down() }
    }

    /// The chance to win, rounded up.
    pub fn to_win_at_most(self) -> f64 {
        if self.0 <= HALF { self.to_win() } else { self.sides()[0].next_up().min(1.0) }
    }

    /// Moved down, or up, by a relative error and by all that the floor can have added.
    pub fn widened(self, error: f64, upwards: bool) -> Self {
        let (is_small, smaller) = (self.0 <= HALF, f64::from_bits(self.0.min(2 * HALF - self.0)));
        let slack = if smaller == 0.0 { 0.0 } else { smaller * (2.0 * error + f64::EPSILON) + 1e10 * FLOOR };
        let moved = if is_small == upwards { smaller + slack } else { (smaller - slack).max(0.0) };
        let moved = if moved > 0.5 { 2 * HALF - (1.0 - moved).to_bits() } else { moved.to_bits() };
        Self(if is_small { moved } else { 2 * HALF - moved })
    }
}

/// A value as users see it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Worth {
    /// The exact chance of the target.
    Probability(Chance),
    /// At least, and at most.
    Bounds(Chance, Chance),
    /// The points still to be expected.
    Score(f64),
}

/// What the player wants to be high. A value is `N` codes, each maximised on its own. All zeros is a lost game.
pub trait Objective<const N: usize> {
    /// Whether a move's merges add to its value.
    const HAS_GAIN: bool = false;
    const WON: [u64; N];
    /// The value of a board that is in no layer, where that is no fault.
    const DROPPED: Option<[u64; N]> = None;

    /// `None` if the value says too little.
    fn worth(value: [u64; N], rules: &Rules) -> Option<Worth>;

    /// The value of a move, from that of its afterstate.
    #[inline(always)]
    fn with_gain(value: [u64; N], _gain: f64) -> [u64; N] {
        value
    }

    /// What a code adds to its two sums: that of the chances to win, and that of the chances to lose.
    #[inline(always)]
    fn terms(code: u64, weight: f64) -> [f64; 2] {
        let [win, loss] = Chance(code).sides();
        [floored(win, weight), floored(loss, weight)]
    }

    /// The code of a mean, from the means of its terms.
    #[inline(always)]
    fn code([win, loss]: [f64; 2]) -> u64 {
        let smaller = (-at_least(at_least(-win, -loss), -0.5)).to_bits();
        std::hint::select_unpredictable(win <= loss, smaller, 2 * HALF - smaller)
    }
}

#[inline(always)]
fn floored(chance: f64, weight: f64) -> f64 {
    at_least(weight * chance, if chance > 0.0 { FLOOR } else { 0.0 })
}

/// Like `f64::max`, which takes more than one instruction because it allows for NaN.
#[inline(always)]
fn at_least(number: f64, least: f64) -> f64 {
    if number > least { number } else { least }
}

pub struct Probability;
/// The probability, where a board that is in no layer counts as lost.
pub struct LowerBound;
/// A lower and an upper bound, as the table of a stored beam run holds them.
pub struct Bounds;
pub struct Score;
/// The score of games that are cut off at a tile, the *cap*, and the greatest chance of reaching that tile.
///
/// The real score is at least the first. It is at most the first plus the second times the most that any
/// game scores. Where those two agree to [`CAP_TOLERANCE`], the score is known.
pub struct CappedScore;

impl Objective<1> for Probability {
    const WON: [u64; 1] = [Chance::WON.0];

    fn worth([code]: [u64; 1], _: &Rules) -> Option<Worth> {
        Some(Worth::Probability(Chance(code)))
    }
}

impl Objective<1> for LowerBound {
    const WON: [u64; 1] = [Chance::WON.0];
    const DROPPED: Option<[u64; 1]> = Some([Chance::LOST.0]);

    fn worth([code]: [u64; 1], _: &Rules) -> Option<Worth> {
        Some(Worth::Bounds(Chance(code), Chance::WON))
    }
}

impl Objective<2> for Bounds {
    const WON: [u64; 2] = [Chance::WON.0; 2];

    fn worth([least, most]: [u64; 2], _: &Rules) -> Option<Worth> {
        Some(Worth::Bounds(Chance(least), Chance(most)))
    }
}

impl Objective<1> for Score {
    const HAS_GAIN: bool = true;
    /// The target is out of reach.
    const WON: [u64; 1] = [0];

    fn worth([code]: [u64; 1], _: &Rules) -> Option<Worth> {
        Some(Worth::Score(f64::from_bits(code)))
    }

    #[inline(always)]
    fn with_gain([code]: [u64; 1], gain: f64) -> [u64; 1] {
        [(f64::from_bits(code) + gain).to_bits()]
    }

    #[inline(always)]
    fn terms(code: u64, weight: f64) -> [f64; 2] {
        [weight * f64::from_bits(code), 0.0]
    }

    #[inline(always)]
    fn code([score, _]: [f64; 2]) -> u64 {
        score.to_bits()
    }
}

impl Objective<2> for CappedScore {
    const HAS_GAIN: bool = true;
    const WON: [u64; 2] = [0, 1f64.to_bits()];

    fn worth(value: [u64; 2], rules: &Rules) -> Option<Worth> {
        // Building a tile scores less than its exponent times its value.
        let ceiling = rules.tile_ceiling();
        let most = rules.shape.cells() as f64 * f64::from(ceiling.exponent()) * ceiling.value() as f64;
        let [score, chance] = value.map(f64::from_bits);
        (chance * most <= CAP_TOLERANCE * score).then_some(Worth::Score(score))
    }

    #[inline(always)]
    fn with_gain([score, chance]: [u64; 2], gain: f64) -> [u64; 2] {
        [Score::with_gain([score], gain)[0], chance]
    }

    #[inline(always)]
    fn terms(code: u64, weight: f64) -> [f64; 2] {
        Score::terms(code, weight)
    }

    #[inline(always)]
    fn code(means: [f64; 2]) -> u64 {
        Score::code(means)
    }
}

// The loops below are written out, because `array::map` is not always inlined, and then nothing vectorises.

#[inline(always)]
pub fn better<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    for at in 0..N {
        a[at] = (a[at] as i64).max(b[at] as i64) as u64;
    }
    a
}

/// A weighted sum of values.
#[derive(Clone, Copy, Debug)]
pub struct Sum<const N: usize>([[f64; 2]; N]);

impl<const N: usize> Sum<N> {
    pub const ZERO: Self = Self([[0.0; 2]; N]);

    #[inline(always)]
    pub fn of<O: Objective<N>>(value: [u64; N], weight: f64) -> Self {
        let mut sum = Self::ZERO;
        for (terms, code) in sum.0.iter_mut().zip(value) {
            *terms = O::terms(code, weight);
        }
        sum
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        for (sum, term) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *sum += term;
        }
    }

    #[inline(always)]
    pub fn times(mut self, factor: f64) -> Self {
        for sum in self.0.as_flattened_mut() {
            *sum *= factor;
        }
        self
    }

    /// `total` is the sum of the weights.
    #[inline(always)]
    pub fn mean<O: Objective<N>>(self, total: f64) -> [u64; N] {
        let mut value = [0; N];
        for (code, [first, second]) in value.iter_mut().zip(self.0) {
            *code = O::code([first / total, second / total]);
        }
        value
    }
}

/// For a checkpoint, and for lists that hold the two terms apart.
impl Sum<1> {
    pub fn from_terms(terms: [f64; 2]) -> Self {
        Self([terms])
    }

    pub fn terms(self) -> [f64; 2] {
        self.0[0]
    }
}
