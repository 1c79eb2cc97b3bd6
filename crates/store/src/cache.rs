//! Keeps the most recently used values, up to a number of bytes.

use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;

use lru::LruCache;
use runtime::control::lock;
use rustc_hash::{FxBuildHasher, FxHashMap};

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
    /// Only in a cache [for rounds](Cache::for_rounds).
    uses: Option<Uses<K>>,
}

/// When each key was last asked for, whether it is held or not.
struct Uses<K> {
    last: FxHashMap<K, u64>,
    clock: u64,
}

impl<K: Hash + Eq + Copy, V: Clone> Held<K, V> {
    fn get(&mut self, key: K) -> Option<V> {
        let value = self.values.get(&key)?.0.clone();
        self.note_use(key);
        Some(value)
    }

    /// Gives the keys that had to go.
    fn put(&mut self, key: K, value: V, bytes: u64) -> Vec<K> {
        let oldest_use = || self.uses.as_ref()?.last.get(self.values.peek_lru()?.0).copied();
        let oldest_use = oldest_use().filter(|_| self.bytes + bytes > self.quota);
        if self.note_use(key).zip(oldest_use).is_some_and(|(own_use, oldest_use)| own_use < oldest_use) {
            return Vec::new();
        }
        self.values.put(key, (value, bytes));
        self.bytes += bytes;
        self.keep_to_quota()
    }

    /// Gives the time of the use before this one.
    fn note_use(&mut self, key: K) -> Option<u64> {
        let uses = self.uses.as_mut()?;
        uses.clock += 1;
        uses.last.insert(key, uses.clock)
    }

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
                uses: None,
            }),
            loading: (0..LOADING_LOCKS).map(|_| Mutex::default()).collect(),
        }
    }

    /// For values that are needed in the same order, round after round. If they do not all fit, an ordinary cache drops
    /// each just before its turn. This one keeps as many as fit: it does not take in a value that has waited longer for
    /// its turn than any that it holds.
    pub fn for_rounds(quota: u64) -> Self {
        let cache = Self::new(quota);
        lock(&cache.held).uses = Some(Uses { last: FxHashMap::default(), clock: 0 });
        cache
    }

    /// On a miss `load` gives the value and its bytes. It must not use this cache.
    ///
    /// Threads that miss the same key load it once. The keys that made room are returned too.
    pub fn get_or_load<E>(
        &self,
        key: K,
        load: impl FnOnce() -> Result<(V, u64), E>,
    ) -> Result<(V, Vec<K>), E> {
        let cached = || lock(&self.held).get(key).map(|value| (value, Vec::new()));
        if let Some(found) = cached() {
            return Ok(found);
        }
        let _only_loader = lock(&self.loading[FxBuildHasher.hash_one(key) as usize % LOADING_LOCKS]);
        if let Some(found) = cached() {
            return Ok(found);
        }
        let (value, bytes) = load()?;
        let evicted = lock(&self.held).put(key, value.clone(), bytes);
        Ok((value, evicted))
    }

    pub fn quota(&self) -> u64 {
        lock(&self.held).quota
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

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the keys had to be loaded.
    fn loads(cache: &Cache<u8, u8>, keys: std::ops::Range<u8>) -> usize {
        let mut count = 0;
        for key in keys {
            let load = || {
                count += 1;
                Ok::<_, ()>((key, 10))
            };
            assert_eq!(cache.get_or_load(key, load).unwrap().0, key);
            assert!(cache.bytes() <= 60);
        }
        count
    }

    #[test]
    fn a_cache_for_rounds_keeps_what_fits_and_follows_a_change_of_keys() {
        let [ordinary, for_rounds] = [Cache::new(60), Cache::for_rounds(60)];
        assert_eq!([0; 3].map(|_| loads(&ordinary, 0..10)), [10, 10, 10]);
        assert_eq!([0; 3].map(|_| loads(&for_rounds, 0..10)), [10, 4, 4]);
        assert_eq!([0; 3].map(|_| loads(&for_rounds, 20..25)), [5, 0, 0]);
        assert_eq!([0; 3].map(|_| loads(&for_rounds, 0..5)), [5, 5, 0]);
    }
}
