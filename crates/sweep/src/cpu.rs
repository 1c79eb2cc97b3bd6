//! Run-time choice of instructions.
//!
//! The kernel is written once, in portable code, and compiled twice. Only the transposition has
//! an AVX2 form of its own, because the compiler vectorises it badly.
#![allow(unsafe_code)]

use super::bits::BitTile;

#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    /// True only once the processor has been seen to have every feature of `with_avx2`.
    has_avx2: bool,
}

impl Cpu {
    pub const PORTABLE: Self = Self { has_avx2: false };

    pub fn detect() -> Self {
        if runtime::control::is_portable() {
            return Self::PORTABLE;
        }
        Self { has_avx2: supports_avx2() }
    }

    /// Runs `work` with the best instructions. It and its hot callees must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        if self.has_avx2 {
            // SAFETY: `detect` found every feature that `with_avx2` enables.
            #[cfg(target_arch = "x86_64")]
            return unsafe { with_avx2(work) };
        }
        work()
    }

    #[inline(always)]
    pub fn transpose(self, tile: &mut BitTile) {
        if self.has_avx2 {
            // SAFETY: `detect` found AVX2.
            #[cfg(target_arch = "x86_64")]
            return unsafe { avx2::transpose(tile) };
        }
        tile.transpose();
    }
}

#[cfg(target_arch = "x86_64")]
fn supports_avx2() -> bool {
    use std::arch::is_x86_feature_detected as has;
    has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt")
}

#[cfg(not(target_arch = "x86_64"))]
fn supports_avx2() -> bool {
    false
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{
        __m256i, _mm256_and_si256, _mm256_set1_epi64x, _mm256_slli_epi64, _mm256_srli_epi64, _mm256_xor_si256,
    };

    use super::BitTile;

    /// The rounds of `BitTile::transpose`, three at a time on eight rows held in registers.
    #[target_feature(enable = "avx2")]
    pub fn transpose(tile: &mut BitTile) {
        let rows: &mut [__m256i] = bytemuck::cast_slice_mut(std::slice::from_mut(tile));
        for first in 0..8 {
            three_rounds::<32, 16, 8>(&mut rows[first..]);
        }
        for first in 0..8 {
            three_rounds::<4, 2, 1>(&mut rows[8 * first..]);
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn three_rounds<const FAR: i32, const MIDDLE: i32, const NEAR: i32>(rows: &mut [__m256i]) {
        let step = NEAR as usize;
        let mut held: [__m256i; 8] = std::array::from_fn(|index| rows[index * step]);
        for upper in [0, 1, 2, 3] {
            (held[upper], held[upper + 4]) = swap::<FAR>(held[upper], held[upper + 4]);
        }
        for upper in [0, 1, 4, 5] {
            (held[upper], held[upper + 2]) = swap::<MIDDLE>(held[upper], held[upper + 2]);
        }
        for upper in [0, 2, 4, 6] {
            (rows[upper * step], rows[(upper + 1) * step]) = swap::<NEAR>(held[upper], held[upper + 1]);
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn swap<const APART: i32>(a: __m256i, b: __m256i) -> (__m256i, __m256i) {
        let low_bits = _mm256_set1_epi64x((u64::MAX / ((1 << APART) + 1)) as i64);
        let differing = _mm256_and_si256(_mm256_xor_si256(_mm256_srli_epi64::<APART>(a), b), low_bits);
        (_mm256_xor_si256(a, _mm256_slli_epi64::<APART>(differing)), _mm256_xor_si256(b, differing))
    }
}
