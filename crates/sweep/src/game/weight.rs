//! What some tiles hold, wherever they lie. A slide that makes or merges no large tile keeps it.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// The exact game counts each large value apart, in this many fields.
pub const LARGE_KINDS: u8 = 6;
const COUNT_BITS: u8 = 5;

/// The large tiles, and the sum of the others in units of the smallest tile. Ordered by the first, then the second.
///
/// ```text
///   | ... | count of kind 1 | count of kind 0 | sum of the small tiles |
///                 5 bits            5 bits            32 bits
/// ```
///
/// Kind 0 is the least large tile, kind 1 its double. The coarse game has only kind 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Weight(u64);

impl Weight {
    pub const fn new(small: u32, large: u32) -> Self {
        Self((large as u64) << 32 | small as u64)
    }

    pub fn of_large_tile(kind: u8) -> Self {
        Self::new(0, 1 << (COUNT_BITS * kind))
    }

    pub fn small(self) -> u32 {
        self.0 as u32
    }

    /// The counts of all kinds, as one number.
    pub fn large(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn counts(self) -> [u32; LARGE_KINDS as usize] {
        std::array::from_fn(|kind| self.large() >> (usize::from(COUNT_BITS) * kind) & ((1 << COUNT_BITS) - 1))
    }

    pub fn large_tiles(self) -> u32 {
        self.counts().iter().sum()
    }

    /// Whether it has a large tile of this kind or a larger one.
    #[inline(always)]
    pub fn has_kinds_from(self, kind: u8) -> bool {
        self.large() >> (COUNT_BITS * kind) != 0
    }

    /// Every weight that is part of this one, ascending within each choice of large tiles.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let with_small = move |large| (0..=self.small()).map(move |small| large + Self::new(small, 0));
        self.large_parts().into_iter().flat_map(with_small)
    }

    /// Every choice of some of its large tiles.
    pub fn large_parts(self) -> Vec<Self> {
        (0..).zip(self.counts()).filter(|&(_, count)| count > 0).fold(
            vec![Self::default()],
            |parts, (kind, count)| {
                let more = |part| {
                    std::iter::successors(Some(part), move |&part| Some(part + Self::of_large_tile(kind)))
                };
                parts.into_iter().flat_map(|part| more(part).take(count as usize + 1)).collect()
            },
        )
    }

    /// How many weights are part of it.
    pub fn part_count(self) -> u64 {
        self.counts().into_iter().chain([self.small()]).map(|count| u64::from(count) + 1).product()
    }

    pub fn is_part_of(self, whole: Self) -> bool {
        self.small() <= whole.small()
            && self.counts().iter().zip(whole.counts()).all(|(&own, all)| own <= all)
    }
}

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// Taking away what is not there gives a weight that no tiles have, so a look-up of the result fails.
impl Sub for Weight {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self(self.0.wrapping_sub(part.0))
    }
}
