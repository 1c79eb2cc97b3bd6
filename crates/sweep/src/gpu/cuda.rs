//! An NVIDIA GPU. Its driver and compiler are loaded when one is asked for, so the program builds and runs without them.

#![allow(unsafe_code)]

use std::sync::{Arc, Mutex};

use cudarc::driver::{
    CudaContext, CudaFunction, DriverError, LaunchConfig, PinnedHostSlice, PushKernelArg, result, sys,
};
use cudarc::nvrtc::{self, CompileOptions};
use runtime::control::{bytes_in_words, lock};
use runtime::error::{Error, Result};

use super::device::{Device, SOURCE};
use super::tasks::{Kernel, Memory, PARTS};

const THREADS_A_BLOCK: u32 = 256;
/// Pinning memory is slow, so a buffer starts large enough for most matrices.
const LEAST_PINNED_WORDS: usize = 1 << 20;

pub struct Cuda {
    context: Arc<CudaContext>,
    kernels: Vec<CudaFunction>,
    /// Memory that the GPU can write directly, one buffer for each thread that reads.
    pinned: Mutex<Vec<PinnedHostSlice<u64>>>,
}

/// The name of the first GPU, which is the one that a sweep uses.
pub fn gpu_name() -> Result<String> {
    first_gpu()?.name().map_err(failure)
}

fn first_gpu() -> Result<Arc<CudaContext>> {
    let lacks = |what: &str| Error::Usage(format!("gpu: {what}. Leave --gpu out to use the processor"));
    // SAFETY: these only load NVIDIA's libraries. Any other call would panic without them.
    match unsafe { (sys::is_culib_present(), nvrtc::sys::is_culib_present()) } {
        (false, _) => Err(lacks("NVIDIA's driver, libcuda, is not installed")),
        (_, false) => Err(lacks("libnvrtc, of the CUDA toolkit, is not on the library path")),
        _ => CudaContext::new(0).map_err(|cause| lacks(&format!("no NVIDIA GPU can be used: {cause}"))),
    }
}

fn failure(cause: DriverError) -> Error {
    Error::Failed(format!("the GPU failed: {cause}"))
}

impl Cuda {
    pub fn open() -> Result<Self> {
        let context = first_gpu()?;
        let (major, minor) = context.compute_capability().map_err(failure)?;
        let options = vec!["--std=c++17".into(), format!("--gpu-architecture=compute_{major}{minor}")];
        let compiled = nvrtc::compile_ptx_with_opts(SOURCE, CompileOptions { options, ..Default::default() })
            .map_err(|cause| Error::Failed(format!("cannot compile for this GPU: {cause}")))?;
        let module = context.load_module(compiled).map_err(failure)?;
        let kernels = Kernel::NAMES.iter().map(|name| module.load_function(name).map_err(failure));
        Ok(Self { kernels: kernels.collect::<Result<_>>()?, context, pinned: Mutex::default() })
    }

    fn call<T>(&self, call: impl FnOnce() -> std::result::Result<T, DriverError>) -> Result<T> {
        self.context.bind_to_thread().and_then(|()| call()).map_err(failure)
    }
}

// SAFETY, for every call below: addresses are on the device, where the driver checks them, and the
// host's memory is given as slices. All work goes to the default stream, which keeps it in order.
impl Device for Cuda {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        let allocated = self.call(|| match unsafe { result::malloc_sync(bytes) } {
            Err(DriverError(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            other => other.map(Some),
        });
        allocated?.ok_or_else(|| {
            Error::Failed(format!(
                "the GPU has no room for {} more. Resume without --gpu, or on a larger one",
                bytes_in_words(bytes as u64)
            ))
        })
    }

    fn free(&self, address: u64) {
        // This fails only on a GPU that has failed already, which the next call reports.
        drop(self.call(|| unsafe { result::free_sync(address) }));
    }

    fn fill(&self, address: u64, bytes: usize, value: u8) -> Result<()> {
        self.call(|| unsafe { result::memset_d8_sync(address, value, bytes) })
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        self.call(|| unsafe { result::memcpy_htod_sync(address, bytes) })
    }

    fn read(&self, address: u64, words: usize, take: &mut dyn FnMut(&[u64])) -> Result<()> {
        let spare = lock(&self.pinned).pop();
        let spare = spare.filter(|buffer| buffer.len() >= words);
        let length = words.next_power_of_two().max(LEAST_PINNED_WORDS);
        let allocate = || self.call(|| unsafe { self.context.alloc_pinned_with_flags(length, 0) });
        let mut buffer = spare.map_or_else(allocate, Ok)?;
        let copy = &mut buffer.as_mut_slice().map_err(failure)?[..words];
        self.call(|| unsafe { result::memcpy_dtoh_sync(copy, address) })?;
        take(copy);
        lock(&self.pinned).push(buffer);
        Ok(())
    }

    fn launch(&self, kernel: Kernel, tasks: usize, memory: Memory) -> Result<()> {
        let (grid_dim, block_dim) = ((tasks as u32 * PARTS, 1, 1), (THREADS_A_BLOCK, 1, 1));
        let stream = self.context.default_stream();
        let mut launch = stream.launch_builder(&self.kernels[kernel as usize]);
        launch.arg(&memory);
        self.call(|| unsafe { launch.launch(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }) })
            .map(drop)
    }
}

// SAFETY: it is `repr(C)`, and only numbers.
unsafe impl cudarc::driver::DeviceRepr for Memory {}
