//! Counts sequences of tiles by weight, without listing them. Cheap enough to plan runs that cannot fit.

use std::ops::{Add, Sub};

use super::game::Game;

/// What some tiles hold: how many are large, and the sum of the others in units of the smallest tile.
/// Ordered by the first, then the second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weight(u32);

impl Weight {
    const SMALL_BITS: u32 = 24;

    pub fn new(small: u32, large: u32) -> Self {
        Self(large << Self::SMALL_BITS | small)
    }

    pub fn packed(self) -> u32 {
        self.0
    }

    pub fn small(self) -> u32 {
        self.0 & ((1 << Self::SMALL_BITS) - 1)
    }

    pub fn large(self) -> u32 {
        self.0 >> Self::SMALL_BITS
    }
}

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        debug_assert!(part.small() <= self.small() && part.large() <= self.large());
        Self(self.0 - part.0)
    }
}

/// One way to share a weight between two runs of tiles, and how many sequences each run then has.
pub struct Share {
    pub first: Weight,
    pub first_count: u64,
    pub second_count: u64,
}

pub struct Census {
    /// `[tiles][sum]`: sequences of small tiles. Counts saturate, far past what any machine holds.
    small: Vec<Vec<u64>>,
    /// `[tiles]`: the sums that occur.
    sums: Vec<Vec<u32>>,
    /// `[tiles][large]`: ways to place the large tiles.
    places: Vec<Vec<u64>>,
}

impl Census {
    pub fn new(game: &Game) -> Self {
        let cells = game.rules.shape.cells();
        let kinds = game.code(game.threshold) - 1;
        let most = ((game.ceiling + game.threshold.value()) / game.unit.value()) as usize;
        let (mut small, mut places) = (vec![vec![1u64]], vec![vec![1u64]]);
        for tiles in 1..=cells {
            let fewer = &small[tiles - 1];
            let ending_in = |sum: usize, kind: u8| fewer.get(sum.checked_sub(1usize << kind)?).copied();
            let count = |sum| (0..kinds).filter_map(|kind| ending_in(sum, kind)).fold(0, u64::saturating_add);
            small.push((0..=most.min(tiles << (kinds - 1))).map(count).collect());
            let above = [&[0], &places[tiles - 1][..], &[0]].concat();
            places.push(above.windows(2).map(|pair| pair[0] + pair[1]).collect());
        }
        let occurring =
            |counts: &Vec<u64>| (0..counts.len() as u32).filter(|&sum| counts[sum as usize] > 0).collect();
        Self { sums: small.iter().map(occurring).collect(), small, places }
    }

    pub fn count(&self, tiles: usize, weight: Weight) -> u64 {
        let Some(small_tiles) = tiles.checked_sub(weight.large() as usize) else {
            return 0;
        };
        let small = self.small[small_tiles].get(weight.small() as usize).copied().unwrap_or(0);
        small.saturating_mul(self.places[tiles][weight.large() as usize])
    }

    /// Sequences of every weight that the game can meet.
    pub fn count_all(&self, tiles: usize, with_large: bool) -> u64 {
        let most_large = if with_large { tiles } else { 0 };
        (0..=most_large)
            .flat_map(|large| {
                self.sums[tiles - large].iter().map(move |&small| Weight::new(small, large as u32))
            })
            .fold(0, |total, weight| total.saturating_add(self.count(tiles, weight)))
    }

    /// In ascending order of the first run's weight.
    pub fn shares(&self, first_tiles: usize, second_tiles: usize, whole: Weight) -> Vec<Share> {
        let mut shares = Vec::new();
        for large in whole.large().saturating_sub(second_tiles as u32)..=whole.large().min(first_tiles as u32)
        {
            for &small in
                self.sums[first_tiles - large as usize].iter().take_while(|&&sum| sum <= whole.small())
            {
                let first = Weight::new(small, large);
                let second_count = self.count(second_tiles, whole - first);
                if second_count > 0 {
                    shares.push(Share { first, first_count: self.count(first_tiles, first), second_count });
                }
            }
        }
        shares
    }
}
