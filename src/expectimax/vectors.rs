//! Run-time choice of instructions: AVX2 where the processor has it, and else what all of its kind have.

use fearless_simd::Level;

use crate::control::is_portable;

#[derive(Clone, Copy)]
pub struct Vectors(pub Level);

impl Vectors {
    pub const PORTABLE: Self = Self(Level::baseline());

    pub fn detect() -> Self {
        if is_portable() { Self::PORTABLE } else { Self(Level::new()) }
    }

    /// Runs `work` with the best instructions. It and its hot callees must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = self.0.as_avx2() {
            return fearless_simd::Simd::vectorize(simd, work);
        }
        work()
    }
}
