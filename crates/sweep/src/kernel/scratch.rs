//! The memory in which the first step's outcomes wait. It is allocated once and reused.

use runtime::CACHE_LINE_BYTES;
use runtime::control::{Pause, Step};

use crate::layout::transpose::Vector;

pub struct Scratch {
    /// The bytes that a round should keep within.
    pub quota: u64,
    memory: Vec<Vector>,
}

impl Scratch {
    pub fn new(quota: u64) -> Self {
        Self { quota, memory: Vec::new() }
    }

    pub fn free(&mut self) {
        self.memory = Vec::new();
    }

    /// Parts of so many vectors each, which hold whatever was there before.
    pub(super) fn carve(&mut self, sizes: &[usize]) -> Step<Vec<&mut [Vector]>> {
        // Starting on a cache line, no vector lies across two.
        let needed = sizes.iter().sum::<usize>() + CACHE_LINE_BYTES / size_of::<Vector>();
        if self.memory.len() < needed {
            self.free();
            // Room to grow saves allocating again for each larger layer.
            let wanted = needed.max((needed + needed / 2).min(self.quota as usize / size_of::<Vector>()));
            self.memory = bytemuck::allocation::try_zeroed_vec(wanted)
                .map_err(|()| Pause::Memory((wanted * size_of::<Vector>()) as u64))?;
        }
        let words = self.memory.as_flattened_mut();
        let skipped = words.as_ptr().align_offset(CACHE_LINE_BYTES);
        let mut rest = words[skipped..].as_chunks_mut().0;
        Ok(sizes.iter().map(|&size| rest.split_off_mut(..size).expect("there is room for all")).collect())
    }
}
