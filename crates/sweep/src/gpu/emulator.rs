//! Runs the kernels on the processor, compiled as C++, so that they are tested where there is no GPU.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};

use libloading::Library;
use rayon::prelude::*;
use runtime::control::lock;
use runtime::error::Result;

use super::device::{Device, SOURCE};
use super::tasks::{Kernel, Memory, PARTS};

static KERNELS: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["kernels.cpp", "kernels.so"].map(|name| folder.path().join(name));
    std::fs::write(&source, [include_str!("emulator.h"), SOURCE].concat()).unwrap();
    let flags = ["-std=c++17", "-O2", "-fno-strict-aliasing", "-shared", "-fPIC", "-o"];
    let compiled = Command::new("c++").args(flags).args([&library, &source]).status();
    assert!(compiled.expect("these tests need a C++ compiler, as `c++`").success());
    // SAFETY: it runs no code when it is loaded.
    unsafe { Library::new(&library) }.unwrap()
});

/// Its addresses are those of vectors on the host.
#[derive(Default)]
pub struct Emulator(Mutex<BTreeMap<u64, Vec<u128>>>);

impl Emulator {
    pub fn open() -> Arc<dyn Device> {
        Arc::new(Self::default())
    }

    fn with<T>(&self, address: u64, bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        let mut buffers = lock(&self.0);
        let (start, buffer) = buffers.range_mut(..=address).next_back().unwrap();
        Ok(work(&mut bytemuck::cast_slice_mut(buffer)[(address - start) as usize..][..bytes]))
    }
}

impl Device for Emulator {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        // A GPU's fresh memory is not zeroed either.
        let mut buffer = vec![u128::MAX / 7; bytes.div_ceil(16)];
        let address = buffer.as_mut_ptr() as u64;
        lock(&self.0).insert(address, buffer);
        Ok(address)
    }

    fn free(&self, address: u64) {
        lock(&self.0).remove(&address).unwrap();
    }

    fn fill(&self, address: u64, bytes: usize, value: u8) -> Result<()> {
        self.with(address, bytes, |held| held.fill(value))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        self.with(address, bytes.len(), |held| held.copy_from_slice(bytes))
    }

    fn read(&self, address: u64, words: usize, take: &mut dyn FnMut(&[u64])) -> Result<()> {
        self.with(address, 8 * words, |held| bytemuck::pod_collect_to_vec(held)).map(|copy| take(&copy))
    }

    fn launch(&self, kernel: Kernel, tasks: usize, memory: Memory) -> Result<()> {
        // SAFETY: these are their signatures, and the tasks name only memory that has been allocated.
        unsafe {
            let choose_block = KERNELS.get::<extern "C" fn(u32)>("choose_block").unwrap();
            let run = KERNELS.get::<extern "C" fn(Memory)>(Kernel::NAMES[kernel as usize]).unwrap();
            (0..tasks as u32 * PARTS).into_par_iter().for_each(|block| {
                choose_block(block);
                run(memory);
            });
        }
        Ok(())
    }
}
