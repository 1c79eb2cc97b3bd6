//! Keeps on the disk the move tables that are needed again after they have left the cache. To read one takes a small
//! part of the time that building it does.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bincode::config::legacy;
use runtime::control::{Step, Work, lock};
use runtime::error::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::{Extent, Log};

pub struct Shelf<Key> {
    folder: PathBuf,
    /// Made when the first table is written. The file has no name, so it vanishes however the process ends.
    log: Mutex<Option<Arc<Log>>>,
    /// Every table that has been built, with its place if it has been written.
    built: Mutex<FxHashMap<Key, Option<Extent>>>,
}

impl<Key: Hash + Eq + Copy> Shelf<Key> {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), log: Mutex::default(), built: Mutex::default() }
    }

    /// A table is written when it is built for the second time. So nothing is, while the cache has room.
    pub fn get<T: Serialize + DeserializeOwned>(&self, key: Key, build: impl FnOnce() -> Step<T>) -> Work<T> {
        let earlier = lock(&self.built).get(&key).copied();
        if let Some(Some(extent)) = earlier {
            let bytes = self.log()?.read(extent)?;
            let decoded = bincode::serde::borrow_decode_from_slice(&bytes, legacy());
            return Ok(decoded.expect("a key has one type of table, and its checksum was right").0);
        }
        let table = build()?;
        let mut extent = None;
        if earlier.is_some() {
            let bytes = bincode::serde::encode_to_vec(&table, legacy()).expect("a table has only plain data");
            let log = self.log()?;
            extent = Some(log.append(&bytes.into())?);
            // Otherwise the log's buffer would grow, when memory is short already.
            log.flush()?;
        }
        lock(&self.built).insert(key, extent);
        Ok(table)
    }

    /// Gives the disk back. No table may be on its way in or out.
    pub fn clear(&self) {
        *lock(&self.built) = FxHashMap::default();
        *lock(&self.log) = None;
    }

    fn log(&self) -> Result<Arc<Log>> {
        let mut log = lock(&self.log);
        Ok(match &*log {
            Some(log) => log.clone(),
            None => log.insert(Arc::new(Log::nameless(&self.folder)?)).clone(),
        })
    }
}

/// For `#[serde(with)]`: copies a list of numbers whole, where serde would take them one by one.
pub mod whole_list {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(list: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(list))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_built_twice_and_then_read_until_the_shelf_is_cleared() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("run");
        let (shelf, mut builds) = (Shelf::new(&folder), 0);
        let mut get = |key: u8| {
            let build = || {
                builds += 1;
                Ok((key, builds))
            };
            shelf.get(key, build).unwrap()
        };
        assert_eq!([get(7), get(8)], [(7, 1), (8, 2)]);
        assert!(!folder.exists());
        assert_eq!([get(8), get(7), get(8), get(7)], [(8, 3), (7, 4), (8, 3), (7, 4)]);
        assert_eq!(folder.read_dir().unwrap().count(), 0);
        shelf.clear();
        assert_eq!(get(7), (7, 5));
    }
}
