//! What an afterstate is worth. Values are coded as integers in the order that the player prefers.

use serde::{Deserialize, Serialize};

const HALF: u64 = 0.5f64.to_bits();
/// A chance that is not 0 never falls below this, so 0 and 1 are exact.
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
        let smaller = f64::from_bits(self.0.min(2 * HALF - self.0));
        let (smaller, larger) = (smaller.to_bits(), (1.0 - smaller).to_bits());
        let win = std::hint::select_unpredictable(self.0 <= HALF, smaller, larger);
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

    /// The two sums that a code adds to.
    #[inline(always)]
    fn terms(code: u64) -> [f64; 2] {
        Chance(code).sides()
    }

    /// From the means of the terms of unequal codes.
    #[inline(always)]
    fn code([win, loss]: [f64; 2]) -> u64 {
        let smaller = win.min(loss).clamp(FLOOR, 0.5).to_bits();
        std::hint::select_unpredictable(win <= loss, smaller, 2 * HALF - smaller)
    }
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
    fn terms(code: u64) -> [f64; 2] {
        [f64::from_bits(code), 0.0]
    }

    #[inline(always)]
    fn code([score, _]: [f64; 2]) -> u64 {
        score.to_bits()
    }
}

#[inline(always)]
pub fn better<const N: usize>(a: [u64; N], b: [u64; N]) -> [u64; N] {
    std::array::from_fn(|lane| a[lane].max(b[lane]))
}

/// A weighted mean. That of equal values is exact.
pub struct Mean<const N: usize> {
    sums: [[f64; 2]; N],
    least: [u64; N],
    most: [u64; N],
}

impl<const N: usize> Mean<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { sums: [[0.0; 2]; N], least: [u64::MAX; N], most: [0; N] }
    }

    #[inline(always)]
    pub fn add<O: Objective<N>>(&mut self, value: [u64; N], weight: f64) {
        for (lane, code) in value.into_iter().enumerate() {
            let terms = O::terms(code);
            self.sums[lane] = [0, 1].map(|side| self.sums[lane][side] + weight * terms[side]);
            (self.least[lane], self.most[lane]) = (self.least[lane].min(code), self.most[lane].max(code));
        }
    }

    /// `total` is the sum of the weights.
    #[inline(always)]
    pub fn finish<O: Objective<N>>(self, total: f64) -> [u64; N] {
        std::array::from_fn(|lane| {
            let mean = O::code(self.sums[lane].map(|sum| sum / total));
            std::hint::select_unpredictable(self.least[lane] == self.most[lane], self.most[lane], mean)
        })
    }
}
