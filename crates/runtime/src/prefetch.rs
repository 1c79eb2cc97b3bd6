//! A hint to the cache. It halves the time that expectimax spends on look-ups.
#![allow(unsafe_code)]

pub const CACHE_LINE_BYTES: usize = 64;

#[inline(always)]
pub fn prefetch_all<T>(items: &[T]) {
    let start = items.as_ptr().addr();
    (0..size_of_val(items)).step_by(CACHE_LINE_BYTES).for_each(|offset| prefetch_address(start + offset));
}

/// Asks for `items[index]` to be brought into the cache. An index out of range is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    prefetch_address(items.as_ptr().wrapping_add(index).addr());
}

/// The same for whatever is at an address.
#[inline(always)]
pub fn prefetch_address(_address: usize) {
    // SAFETY: a prefetch never faults, whatever the address, and SSE is part of x86-64.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(_address));
    }
}
