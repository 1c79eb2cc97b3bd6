//! Buffers that each thread keeps from task to task, so that they stay in its own cache.

use std::cell::RefCell;

use crossbeam_utils::CachePadded;
use thread_local::ThreadLocal;

/// No parallel work may start while one is borrowed, or its thread could come to borrow it again.
pub type PerThread<T> = ThreadLocal<CachePadded<RefCell<T>>>;
