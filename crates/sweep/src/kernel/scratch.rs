//! The memory in which the first step's results wait. It is taken from the system once and reused.

use memmap2::MmapMut;
use runtime::control::{Pause, Step};

use crate::layout::transpose::Vector;

pub struct Scratch {
    /// The bytes that a round should keep within.
    pub quota: u64,
    memory: Option<MmapMut>,
}

impl Scratch {
    pub fn new(quota: u64) -> Self {
        Self { quota, memory: None }
    }

    /// Parts of so many vectors each, which hold whatever was there before.
    pub(super) fn carve(&mut self, sizes: &[usize]) -> Step<Vec<&mut [Vector]>> {
        let bytes = sizes.iter().sum::<usize>().max(1) * size_of::<Vector>();
        if self.memory.as_ref().is_none_or(|memory| memory.len() < bytes) {
            self.memory = None;
            // Pages cost nothing until they are written, so there is room to grow.
            let wanted =
                bytes.max((2 * bytes).min(self.quota as usize)).next_multiple_of(size_of::<Vector>());
            let memory = MmapMut::map_anon(wanted).map_err(|_| Pause::Memory(wanted as u64))?;
            // Only a hint: without it the sweep is slower, not wrong.
            #[cfg(target_os = "linux")]
            let _ = memory.advise(memmap2::Advice::HugePage);
            self.memory = Some(memory);
        }
        let mut rest: &mut [Vector] =
            bytemuck::cast_slice_mut(self.memory.as_mut().expect("it has just been made"));
        Ok(sizes.iter().map(|&size| rest.split_off_mut(..size).expect("there is room for all")).collect())
    }
}
