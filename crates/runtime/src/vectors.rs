//! Run-time choice of instructions: AVX-512 or AVX2 where the processor has it, and else what all of its kind have.

use fearless_simd::Level;

#[derive(Clone, Copy)]
pub struct Vectors(pub Level);

impl Vectors {
    pub const PORTABLE: Self = Self(Level::baseline());

    pub fn detect() -> Self {
        if std::env::var_os("SOLVE2048_PORTABLE").is_some() { Self::PORTABLE } else { Self(Level::new()) }
    }

    pub fn name(self) -> &'static str {
        #[cfg(target_arch = "x86_64")]
        match (self.0.as_avx512(), self.0.as_avx2()) {
            (Some(_), _) => return "AVX-512",
            (_, Some(_)) => return "AVX2",
            _ => {}
        }
        "portable"
    }

    /// Every choice that this processor can run.
    pub fn all() -> Vec<Self> {
        let levels = [
            Some(Level::baseline()),
            Some(Level::new()),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Level::Avx2),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// Runs `work` with the best instructions. It and its hot callees must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        match (self.0.as_avx512(), self.0.as_avx2()) {
            (Some(simd), _) => return fearless_simd::Simd::vectorize(simd, work),
            (_, Some(simd)) => return fearless_simd::Simd::vectorize(simd, work),
            _ => {}
        }
        work()
    }
}
