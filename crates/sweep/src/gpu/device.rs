//! What the sweep asks of a GPU, and memory on one.

use std::sync::Arc;

use bytemuck::Pod;
use runtime::error::Result;

use super::tasks::{Kernel, Memory};

pub const SOURCE: &str = include_str!("kernels.cu");

/// Calls take effect in the order in which they are made, though a launch may return before it has run.
pub trait Device: Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<u64>;
    fn free(&self, address: u64);
    fn fill(&self, address: u64, bytes: usize, value: u8) -> Result<()>;
    fn write(&self, address: u64, bytes: &[u8]) -> Result<()>;
    /// Lends `take` a copy of so many words.
    fn read(&self, address: u64, words: usize, take: &mut dyn FnMut(&[u64])) -> Result<()>;
    /// `memory` must list so many tasks of the kernel's kind, and there is at least one.
    fn launch(&self, kernel: Kernel, tasks: usize, memory: Memory) -> Result<()>;
}

pub struct Buffer {
    device: Arc<dyn Device>,
    pub address: u64,
    pub bytes: usize,
}

impl Buffer {
    pub fn empty(device: &Arc<dyn Device>) -> Self {
        Self { device: device.clone(), address: 0, bytes: 0 }
    }

    pub fn new(device: &Arc<dyn Device>, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(1);
        Ok(Self { device: device.clone(), address: device.allocate(bytes)?, bytes })
    }

    pub fn holding<T: Pod>(device: &Arc<dyn Device>, items: &[T]) -> Result<Self> {
        let mut buffer = Self::empty(device);
        buffer.hold(items).map(|()| buffer)
    }

    pub fn hold<T: Pod>(&mut self, items: &[T]) -> Result<()> {
        self.make_room(size_of_val(items))?;
        self.device.write(self.address, bytemuck::cast_slice(items))
    }

    /// What it held may be lost. It grows by a little more than is asked, since allocating is slow.
    pub fn make_room(&mut self, bytes: usize) -> Result<()> {
        if bytes >= self.bytes {
            *self = Self::empty(&self.device);
            *self = Self::new(&self.device, bytes + bytes / 32)?;
        }
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.device.free(self.address);
        }
    }
}
