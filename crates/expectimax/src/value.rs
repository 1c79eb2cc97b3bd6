//! What an afterstate is worth. Values are coded as integers in the order that the player prefers.

use serde::{Deserialize, Serialize};

const HALF: u64 = 0.5f64.to_bits();
/// A term that is not 0 never falls below this, so 0 and 1 are exact.
const FLOOR: f64 = 1e-300;

/// The smaller of the chances to win and to lose, so that both have full relative precision.
///
/// ```text
///   0 ........ bits of the chance to win ........ HALF ........ 2 HALF - bits of the chance to lose
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Chance(u64);

impl Chance {
    pub const LOST: Self = Self(0);
    pub const WON: Self = Self(2 * HALF);

    /// To win, and to lose.
    #[inline(always)]
    fn sides(self) -> [f64; 2] {
        // Codes are below 2^63, and signed comparisons are the ones that vectorise.
        let is_small = self.0 as i64 <= HALF as i64;
        let smaller = f64::from_bits(if is_small { self.0 } else { 2 * HALF - self.0 });
        let (smaller, larger) = (smaller.to_bits(), (1.0 - smaller).to_bits());
        let win = std::hint::select_unpredictable(is_small, smaller, larger);
        [win, win ^ smaller ^ larger].map(f64::from_bits)
    }

    /// Exactly 1 only for a certain win.
    pub fn to_win(self) -> f64 {
        if self == Self::WON { 1.0 } else { self.sides()[0].min(1f64.next_down()) }
    }

    pub fn to_lose(self) -> f64 {
        self.opposite().to_win()
    }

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
    Probability(Chance),
    /// At least, and at most.
    Bounds(Chance, Chance),
    Score(f64),
}

/// `N` codes a value. All zeros is a lost game.
pub trait Objective<const N: usize> {
    const HAS_GAIN: bool = false;
    const WON: [u64; N];
    /// The value of a board that is in no layer, where that is no fault.
    const DROPPED: Option<[u64; N]> = None;

    fn worth(value: [u64; N]) -> Worth;

    /// The value of a move, from that of its afterstate.
    #[inline(always)]
    fn with_gain(value: [u64; N], _gain: f64) -> [u64; N] {
        value
    }

    /// What a code adds to its two sums.
    #[inline(always)]
    fn terms(code: u64, weight: f64) -> [f64; 2] {
        Chance(code).sides().map(|side| if side > 0.0 { at_least(weight * side, FLOOR) } else { 0.0 })
    }

    /// From the means of the terms.
    #[inline(always)]
    fn code([win, loss]: [f64; 2]) -> u64 {
        let smaller = (-at_least(at_least(-win, -loss), -0.5)).to_bits();
        std::hint::select_unpredictable(win <= loss, smaller, 2 * HALF - smaller)
    }
}

/// One instruction, which `f64::max` is not.
#[inline(always)]
fn at_least(number: f64, least: f64) -> f64 {
    if number > least { number } else { least }
}

pub struct Probability;
pub struct Bounds;
pub struct Score;

impl Objective<1> for Probability {
    const WON: [u64; 1] = [Chance::WON.0];

    fn worth([code]: [u64; 1]) -> Worth {
        Worth::Probability(Chance(code))
    }
}

impl Objective<2> for Bounds {
    const WON: [u64; 2] = [Chance::WON.0; 2];
    const DROPPED: Option<[u64; 2]> = Some([Chance::LOST.0, Chance::WON.0]);

    fn worth([least, most]: [u64; 2]) -> Worth {
        Worth::Bounds(Chance(least), Chance(most))
    }
}

impl Objective<1> for Score {
    const HAS_GAIN: bool = true;
    /// The target is out of reach.
    const WON: [u64; 1] = [0];

    fn worth([code]: [u64; 1]) -> Worth {
        Worth::Score(f64::from_bits(code))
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

#[inline(always)]
pub fn better<const N: usize>(a: [u64; N], b: [u64; N]) -> [u64; N] {
    std::array::from_fn(|lane| (a[lane] as i64).max(b[lane] as i64) as u64)
}

/// A weighted sum of values.
#[derive(Clone, Copy)]
pub struct Sum<const N: usize>([[f64; 2]; N]);

impl<const N: usize> Sum<N> {
    pub const ZERO: Self = Self([[0.0; 2]; N]);

    #[inline(always)]
    pub fn of<O: Objective<N>>(value: [u64; N], weight: f64) -> Self {
        Self(value.map(|code| O::terms(code, weight)))
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(sum, term)| *sum += term);
    }

    /// `total` is the sum of the weights.
    #[inline(always)]
    pub fn mean<O: Objective<N>>(self, total: f64) -> [u64; N] {
        self.0.map(|sums| O::code(sums.map(|sum| sum / total)))
    }
}
