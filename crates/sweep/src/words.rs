//! Zeroed buffers of words. Large ones come straight from the system, on huge pages where it has them.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;
/// Rows are read a vector at a time, so a buffer needs this many words past its last row.
pub const OVERREAD: usize = 8;

pub enum Words {
    Heap(Vec<u64>),
    Mapped(MmapMut),
}

impl Words {
    pub fn zeroed(count: usize) -> Self {
        let mapped = (8 * count >= HUGE_PAGE / 16).then(|| MmapMut::map_anon(8 * count).ok()).flatten();
        let Some(map) = mapped else {
            return Self::Heap(vec![0; count]);
        };
        // Only a hint: without it the sweep is slower, not wrong.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self::Mapped(map)
    }

    pub fn bytes(&self) -> u64 {
        8 * self.len() as u64
    }
}

impl Deref for Words {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

/// Cuts a buffer into consecutive parts, so that threads can each write to their own.
pub fn carve(mut words: &mut [u64], sizes: impl Iterator<Item = usize>) -> Vec<&mut [u64]> {
    sizes.map(|size| words.split_off_mut(..size).expect("the buffer holds all its parts")).collect()
}
