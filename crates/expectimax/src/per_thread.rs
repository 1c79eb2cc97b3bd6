//! Buffers that each thread keeps from task to task, so that they stay in its own cache.

use std::sync::{Mutex, MutexGuard};

use runtime::control::lock;

#[derive(Default)]
#[repr(align(128))]
struct Slot<T>(Mutex<T>);

pub struct PerThread<T>(Vec<Slot<T>>);

impl<T: Default> PerThread<T> {
    pub fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Slot::default()).collect())
    }

    pub fn all(&self) -> impl Iterator<Item = MutexGuard<'_, T>> {
        self.0.iter().map(|slot| lock(&slot.0))
    }

    /// No parallel work may start while it is held, or this thread could come to ask again.
    pub fn own(&self) -> MutexGuard<'_, T> {
        lock(&self.0[rayon::current_thread_index().unwrap_or(0)].0)
    }
}
