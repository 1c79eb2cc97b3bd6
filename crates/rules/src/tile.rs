//! The value of a tile: a power of two.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A tile, held as the logarithm of its face value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "u64", try_from = "u64")]
pub struct Tile(u8);

impl Tile {
    /// The largest tile that a user may name.
    pub const MAX: Self = Self(26);
    /// The target of a game that goes on to its end.
    pub const OUT_OF_REACH: Self = Self(62);

    /// The large tile of a formation, written `x`. It slides, never merges, and adds nothing to a board's sum.
    pub const LARGE: Self = Self(63);

    /// 1 gives the tile 2, 2 gives 4, and so on. It panics outside 1 to 63. `Tile::try_from` takes a face value.
    pub const fn from_exponent(exponent: u8) -> Self {
        assert!(exponent >= 1 && exponent < 64);
        Self(exponent)
    }

    /// The logarithm of its face value.
    pub const fn exponent(self) -> u8 {
        self.0
    }

    /// Its face value.
    pub const fn value(self) -> u64 {
        1 << self.0
    }

    /// What two of it merge into.
    pub const fn doubled(self) -> Self {
        Self::from_exponent(self.0 + 1)
    }
}

impl From<Tile> for u64 {
    fn from(tile: Tile) -> Self {
        tile.value()
    }
}

impl TryFrom<u64> for Tile {
    type Error = String;

    fn try_from(value: u64) -> Result<Self, String> {
        if value > Self::MAX.value() {
            Err(format!("{value} is above the largest tile, {} (2^26)", Self::MAX))
        } else if value < 2 {
            Err(format!("{value} is below the smallest tile, 2"))
        } else if value.is_power_of_two() {
            Ok(Self(value.ilog2() as u8))
        } else {
            let below = 1 << value.ilog2();
            let nearest = if value - below <= below / 2 { below } else { 2 * below };
            Err(format!("{value} is not a power of two; did you mean {nearest}?"))
        }
    }
}

impl FromStr for Tile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let value = match text.strip_prefix("2^") {
            Some(exponent) => exponent.parse().ok().map(|n| 2u64.saturating_pow(n)),
            None => text.parse().ok(),
        };
        value
            .ok_or_else(|| format!("`{text}` is not a tile: give a power of two up to 2^26, such as 512"))?
            .try_into()
    }
}

/// The face value. The exponent that is stored would be mistaken for it.
impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tile({self})")
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::LARGE { f.pad("x") } else { self.value().fmt(f) }
    }
}
