//! Keeps the most recently used values, up to a number of bytes.

use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;

use lru::LruCache;
use runtime::control::lock;
use rustc_hash::FxBuildHasher;

/// Threads that miss different keys seldom wait for one another with this many locks.
const LOADING_LOCKS: usize = 256;

/// Values are handed out as clones, so they should be cheap to clone, as an `Arc` is.
pub struct Cache<K, V> {
    held: Mutex<Held<K, V>>,
    loading: Vec<Mutex<()>>,
}

struct Held<K, V> {
    values: LruCache<K, (V, u64), FxBuildHasher>,
    bytes: u64,
    quota: u64,
}

impl<K: Hash + Eq, V> Held<K, V> {
    /// Gives the keys that had to go.
    fn keep_to_quota(&mut self) -> Vec<K> {
        let mut evicted = Vec::new();
        while self.bytes > self.quota
            && let Some((oldest, (_, bytes))) = self.values.pop_lru()
        {
            self.bytes -= bytes;
            evicted.push(oldest);
        }
        evicted
    }
}

impl<K: Hash + Eq + Copy, V: Clone> Cache<K, V> {
    pub fn new(quota: u64) -> Self {
        Self {
            held: Mutex::new(Held {
                values: LruCache::unbounded_with_hasher(FxBuildHasher),
                bytes: 0,
                quota,
            }),
            loading: (0..LOADING_LOCKS).map(|_| Mutex::default()).collect(),
        }
    }

    /// On a miss `load` gives the value and its bytes. It must not use this cache.
    ///
    /// Threads that miss the same key load it once. The keys that made room are returned too.
    pub fn get_or_load<E>(
        &self,
        key: K,
        load: impl FnOnce() -> Result<(V, u64), E>,
    ) -> Result<(V, Vec<K>), E> {
        let cached = || lock(&self.held).values.get(&key).map(|(value, _)| (value.clone(), Vec::new()));
        if let Some(found) = cached() {
            return Ok(found);
        }
        let _only_loader = lock(&self.loading[FxBuildHasher.hash_one(key) as usize % LOADING_LOCKS]);
        if let Some(found) = cached() {
            return Ok(found);
        }
        let (value, bytes) = load()?;
        let mut held = lock(&self.held);
        held.values.put(key, (value.clone(), bytes));
        held.bytes += bytes;
        Ok((value, held.keep_to_quota()))
    }

    /// Gives the keys that no longer fit.
    pub fn set_quota(&self, quota: u64) -> Vec<K> {
        let mut held = lock(&self.held);
        held.quota = quota;
        held.keep_to_quota()
    }

    /// The value, if it is held. This does not count as a use.
    pub fn peek(&self, key: &K) -> Option<V> {
        lock(&self.held).values.peek(key).map(|(value, _)| value.clone())
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.held).bytes
    }

    pub fn retain(&self, keep: impl Fn(&K) -> bool) {
        let mut held = lock(&self.held);
        for key in Vec::from_iter(held.values.iter().map(|(&key, _)| key).filter(|key| !keep(key))) {
            held.bytes -= held.values.pop(&key).map_or(0, |(_, bytes)| bytes);
        }
    }
}
