//! A board in one integer. Each cell holds its tile's exponent, 0 when empty:
//!
//! ```text
//!   u64:  | cell 15 | ... | cell 1 | cell 0 |    4 bits each: 16 cells, tiles to 32768
//!   u128: | cell 24 | ... | cell 1 | cell 0 |    5 bits each: 25 cells, tiles to 2^31
//! ```

use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr, Sub};

use crate::{Grid, Rules, Shape, Tile};

pub trait Word:
    bytemuck::Pod
    + Default
    + Ord
    + Hash
    + Send
    + Sync
    + From<u16>
    + Into<u128>
    + Sub<Output = Self>
    + BitXor<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const CELL_BITS: usize;

    /// The low bits of a wider number.
    fn narrow(wide: u128) -> Self;

    fn wrapping_add(self, other: Self) -> Self {
        Self::narrow(self.into().wrapping_add(other.into()))
    }

    fn low_ones(count: usize) -> Self {
        Self::narrow(1u128.checked_shl(count as u32).map_or(u128::MAX, |bit| bit - 1))
    }

    /// Without the leading zeros.
    fn bits(self) -> usize {
        128 - self.into().leading_zeros() as usize
    }

    /// Of a number that is not 0.
    fn lowest_bit(self) -> usize {
        self.into().trailing_zeros() as usize
    }

    /// Its place in a hash table.
    #[inline(always)]
    fn slot(self, slots: u32) -> u32 {
        // Products of 32 bits are the ones that vectorise.
        let factors: [u32; 4] = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D, 0x27D4_EB2F];
        let terms = factors
            .into_iter()
            .enumerate()
            .map(|(at, factor)| factor.wrapping_mul((self.into() >> (32 * at)) as u32));
        ((u64::from(terms.fold(0, u32::wrapping_add)) * u64::from(slots)) >> 32) as u32
    }

    fn low_bits(self) -> u16 {
        self.into() as u16
    }

    #[inline]
    fn get(self, cell: usize) -> u8 {
        (self >> (cell * Self::CELL_BITS)).low_bits() as u8 & ((1 << Self::CELL_BITS) - 1)
    }

    /// With a tile in a cell that was empty.
    #[inline]
    fn with(self, cell: usize, exponent: u8) -> Self {
        debug_assert!(exponent < 1 << Self::CELL_BITS, "a tile never wraps");
        self | Self::from(exponent.into()) << (cell * Self::CELL_BITS)
    }

    fn pack(grid: &Grid) -> Self {
        (0..grid.shape().cells())
            .fold(Self::default(), |word, cell| word.with(cell, grid.get(cell).map_or(0, Tile::exponent)))
    }

    fn unpack(self, shape: Shape) -> Grid {
        Grid::from_fn(shape, |cell| (self.get(cell) != 0).then(|| Tile::from_exponent(self.get(cell))))
    }
}

impl Word for u64 {
    const CELL_BITS: usize = 4;

    fn narrow(wide: u128) -> Self {
        wide as Self
    }
}

impl Word for u128 {
    const CELL_BITS: usize = 5;

    fn narrow(wide: u128) -> Self {
        wide
    }
}

/// Whether a `u64` holds every board of the game. Boards are not moved once they hold the target.
pub fn fits_nibbles(rules: &Rules) -> bool {
    rules.shape.cells() <= 16 && rules.target.exponent() <= 15
}
