//! Blocks that can be made again, kept on disk only to save that work.
//!
//! Their file has no name, so the system deletes it with the shelf, or with a killed process.

use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, Mutex};

use runtime::control::lock;
use runtime::error::Result;
use rustc_hash::FxHashMap;

use crate::blocks::Words;
use crate::log::{Extent, Log};

pub struct Shelf<K> {
    log: Log,
    extents: Mutex<FxHashMap<K, Extent>>,
}

impl<K: Hash + Eq> Shelf<K> {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self { log: Log::nameless(folder)?, extents: Mutex::default() })
    }

    pub fn put(&self, key: K, words: &[u64]) -> Result<()> {
        let extent = self.log.append_list(words)?;
        lock(&self.extents).insert(key, extent);
        Ok(())
    }

    pub fn get(&self, key: &K) -> Result<Option<Words>> {
        let extent = lock(&self.extents).get(key).copied();
        extent.map(|extent| self.log.read_list(extent).map(Arc::new)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_come_back_and_the_folder_stays_empty() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(folder.path()).unwrap();
        shelf.put('a', &[1, 2]).unwrap();
        shelf.put('b', &[3]).unwrap();
        let found = ['b', 'c', 'a'].map(|key| shelf.get(&key).unwrap());
        assert_eq!(found, [Some(Arc::new(vec![3])), None, Some(Arc::new(vec![1, 2]))]);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
