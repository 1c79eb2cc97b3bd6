//! Blocks of words on disk, compressed where that pays, with memory as their cache.
//!
//! A new block stays in memory until the cache needs its room or its file is sealed for a
//! checkpoint. So a block is written at most once, and not at all if it is dropped before either.
//! Each file is a [`Log`], so every block is verified when it is read.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use runtime::control::lock;
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::log::{Extent, Log};
use crate::sealed::{self, damaged};

/// What a block takes in memory besides its words.
const BOOKKEEPING_BYTES: u64 = 160;

/// Of a large block, a sample of this size is compressed first, to see whether that pays.
const SAMPLE_BYTES: usize = 64 << 10;
const LARGE_BYTES: usize = 4 * SAMPLE_BYTES;

pub type Words = Arc<Vec<u64>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId {
    pub file: u32,
    number: u32,
}

/// What a checkpoint holds of a file: how much of it counts, and where its list of blocks is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    length: u64,
    directory: Extent,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Written {
    record: Extent,
    /// 0 if the record is not compressed.
    decompressed_words: u64,
}

impl Written {
    fn words(self) -> usize {
        (if self.decompressed_words > 0 { self.decompressed_words } else { self.record.length / 8 }) as usize
    }
}

#[derive(Clone)]
enum Slot {
    Unwritten(Words),
    Written(Written),
}

#[derive(Default)]
struct BlockFile {
    /// Made when the first block is written.
    log: Option<Arc<Log>>,
    slots: Vec<Slot>,
    /// Until a block is added.
    seal: Option<Seal>,
}

pub struct BlockStore {
    folder: PathBuf,
    files: Mutex<BTreeMap<u32, BlockFile>>,
    cache: Cache<BlockId, Words>,
}

impl BlockStore {
    pub fn new(folder: &Path, cache_bytes: u64) -> Self {
        Self { folder: folder.into(), files: Mutex::default(), cache: Cache::new(cache_bytes) }
    }

    pub fn file_name(file: u32) -> String {
        format!("layers-{file:06}.bin")
    }

    /// The numbers of the block files in a folder.
    pub fn files_in(folder: &Path) -> Vec<u32> {
        let number = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.strip_prefix("layers-")?.strip_suffix(".bin")?.parse().ok()?;
            (name == Self::file_name(number)).then_some(number)
        };
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(number).collect()
    }

    /// Takes up a file of an earlier process, for reading only.
    pub fn open(&self, file: u32, seal: Seal) -> Result<()> {
        let log = Log::look_at(&self.path(file), seal.length)?;
        let slots = log.read_list(seal.directory)?.into_iter().map(Slot::Written).collect();
        lock(&self.files).insert(file, BlockFile { log: Some(Arc::new(log)), slots, seal: Some(seal) });
        Ok(())
    }

    pub fn put(&self, file: u32, words: Words) -> Result<BlockId> {
        let mut files = lock(&self.files);
        let held = files.entry(file).or_default();
        let id = BlockId { file, number: held.slots.len() as u32 };
        held.slots.push(Slot::Unwritten(words));
        held.seal = None;
        drop(files);
        self.get(id).map(|_| id)
    }

    pub fn get(&self, id: BlockId) -> Result<Words> {
        let (words, evicted) = self.cache.get_or_load(id, || {
            let words = match self.slot(id)? {
                Slot::Unwritten(words) => words,
                Slot::Written(written) => self.read(id.file, written)?,
            };
            let bytes = 8 * words.capacity() as u64 + BOOKKEEPING_BYTES;
            Ok::<_, Error>((words, bytes))
        })?;
        evicted.into_iter().try_for_each(|id| self.write(id))?;
        Ok(words)
    }

    /// Writes the blocks that no longer fit.
    pub fn set_cache_bytes(&self, bytes: u64) -> Result<()> {
        self.cache.set_quota(bytes).into_iter().try_for_each(|id| self.write(id))
    }

    /// The block, if it is in memory.
    pub fn peek(&self, id: BlockId) -> Option<Words> {
        self.cache.peek(&id)
    }

    /// This block and those that follow it in its file, until they have so many bytes.
    pub fn get_from(&self, first: BlockId, bytes: usize) -> Result<Vec<(BlockId, Words)>> {
        let (mut blocks, mut left) = (vec![(first, self.get(first)?)], bytes);
        for id in (first.number + 1..).map(|number| BlockId { number, ..first }) {
            let words = match self.slot(id) {
                Ok(Slot::Unwritten(words)) => words.len(),
                Ok(Slot::Written(written)) => written.words(),
                Err(_) => break,
            };
            let Some(rest) = left.checked_sub(8 * words + BOOKKEEPING_BYTES as usize) else { break };
            blocks.push((id, self.get(id)?));
            left = rest;
        }
        Ok(blocks)
    }

    pub fn cached_bytes(&self) -> u64 {
        self.cache.bytes()
    }

    /// Puts all of a file's blocks on the disk. `None` for a file that has none.
    pub fn seal(&self, file: u32) -> Result<Option<Seal>> {
        let count = match lock(&self.files).get(&file) {
            Some(BlockFile { seal: None, slots, .. }) => slots.len() as u32,
            held => return Ok(held.and_then(|held| held.seal)),
        };
        let ids = || (0..count).map(|number| BlockId { file, number });
        Vec::from_iter(ids()).into_par_iter().try_for_each(|id| self.write(id))?;
        let written = ids().map(|id| match self.slot(id)? {
            Slot::Written(written) => Ok(written),
            Slot::Unwritten(_) => unreachable!("every block has just been written"),
        });
        let log = self.log(file)?;
        let directory = log.append_list(&written.collect::<Result<Vec<_>>>()?)?;
        let seal = Some(Seal { length: log.sync()?, directory });
        // A run folder that cannot be synced has given its warning already.
        let _ = sealed::sync_names(&self.folder);
        lock(&self.files).entry(file).or_default().seal = seal;
        Ok(seal)
    }

    /// Forgets the files that are not `in_use`, and deletes those that are not `on_disk` either.
    pub fn keep_only(&self, in_use: impl Fn(u32) -> bool, on_disk: impl Fn(u32) -> bool) -> Result<()> {
        let mut files = lock(&self.files);
        let before = files.len();
        files.retain(|&file, _| in_use(file));
        if files.len() < before {
            self.cache.retain(|id| in_use(id.file));
        }
        for file in Self::files_in(&self.folder).into_iter().filter(|&file| !in_use(file) && !on_disk(file)) {
            // Ranks that share a disk all delete the same files.
            match fs::remove_file(self.path(file)) {
                Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                    return Err(Error::io("delete", &self.path(file))(cause));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn path(&self, file: u32) -> PathBuf {
        self.folder.join(Self::file_name(file))
    }

    fn slot(&self, BlockId { file, number }: BlockId) -> Result<Slot> {
        let slot = lock(&self.files).get(&file).and_then(|held| held.slots.get(number as usize).cloned());
        slot.ok_or_else(|| damaged(&self.path(file), &format!("its block {number} is missing")))
    }

    fn log(&self, file: u32) -> Result<Arc<Log>> {
        let mut files = lock(&self.files);
        let held = files.entry(file).or_default();
        if held.log.is_none() {
            fs::create_dir_all(&self.folder).map_err(Error::io("make", &self.folder))?;
        }
        Ok(match &held.log {
            Some(log) => log.clone(),
            None => held.log.insert(Arc::new(Log::reopen(&self.path(file), 0)?)).clone(),
        })
    }

    fn write(&self, id: BlockId) -> Result<()> {
        let Slot::Unwritten(words) = self.slot(id)? else { return Ok(()) };
        let (log, bytes) = (self.log(id.file)?, bytemuck::cast_slice(&words));
        let written = match compressed(bytes) {
            Some(bytes) => {
                Written { record: log.append(&bytes.into())?, decompressed_words: words.len() as u64 }
            }
            None => Written { record: log.append_list(&words)?, decompressed_words: 0 },
        };
        lock(&self.files).entry(id.file).or_default().slots[id.number as usize] = Slot::Written(written);
        Ok(())
    }

    fn read(&self, file: u32, Written { record, decompressed_words }: Written) -> Result<Words> {
        let log = self.log(file)?;
        if decompressed_words == 0 {
            return Ok(Arc::new(log.read_list(record)?));
        }
        let mut words = vec![0u64; decompressed_words as usize];
        match lz4_flex::block::decompress_into(&log.read(record)?, bytemuck::cast_slice_mut(&mut words)) {
            Ok(bytes) if bytes == 8 * words.len() => Ok(Arc::new(words)),
            _ => Err(log.damaged("a block is not of the size that is listed for it")),
        }
    }
}

/// `None` unless it halves them. A block may be read many times, and LZ4 takes about as long as a fast disk.
fn compressed(bytes: &[u8]) -> Option<Vec<u8>> {
    let halved =
        |bytes: &[u8]| Some(lz4_flex::block::compress(bytes)).filter(|packed| 2 * packed.len() < bytes.len());
    if bytes.len() >= LARGE_BYTES {
        halved(&bytes[bytes.len() / 2..][..SAMPLE_BYTES])?;
    }
    halved(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(seed: u64) -> Words {
        Arc::new((0..1000).map(|index| seed * (index / 7)).collect())
    }

    #[test]
    fn blocks_reach_the_disk_only_when_they_must_and_come_back() {
        let folder = tempfile::tempdir().unwrap();
        let store = BlockStore::new(folder.path(), 30_000);
        let mut ids = Vec::from_iter((0..3).map(|seed| store.put(7, block(seed)).unwrap()));
        assert_eq!(BlockStore::files_in(folder.path()), [0; 0]);
        ids.extend((3..9).map(|seed| store.put(7, block(seed)).unwrap()));
        assert_eq!(BlockStore::files_in(folder.path()), [7]);
        let seal = store.seal(7).unwrap().unwrap();
        assert!(seal.length < 9 * 8000 / 2, "the blocks are compressed");

        let later = BlockStore::new(folder.path(), 0);
        later.open(7, seal).unwrap();
        for (seed, &id) in (0..).zip(&ids) {
            assert_eq!((store.get(id).unwrap(), later.get(id).unwrap()), (block(seed), block(seed)));
        }
        store.keep_only(|_| false, |_| true).unwrap();
        assert!(matches!(store.get(ids[0]), Err(Error::Damaged { .. })));
        assert_eq!(BlockStore::files_in(folder.path()), [7]);
        store.keep_only(|_| false, |_| false).unwrap();
        assert_eq!(BlockStore::files_in(folder.path()), [0; 0]);
    }

    #[test]
    fn a_cache_that_shrinks_writes_what_it_drops() {
        let folder = tempfile::tempdir().unwrap();
        let store = BlockStore::new(folder.path(), 30_000);
        let ids = [1, 2, 3].map(|seed| store.put(7, block(seed)).unwrap());
        store.set_cache_bytes(10_000).unwrap();
        assert_eq!(ids.map(|id| store.peek(id).is_some()), [false, false, true]);
        assert_eq!(BlockStore::files_in(folder.path()), [7]);
        assert_eq!(ids.map(|id| store.get(id).unwrap()), [1, 2, 3].map(block));
    }

    #[test]
    fn a_large_block_that_hardly_shrinks_is_stored_as_it_is_and_verified() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let store = BlockStore::new(folder.path(), 0);
        let blocks = [3, 1].map(|quarters| {
            let word = |index: usize| if index / 64 % 4 < quarters { random.u64(..) } else { 0 };
            Arc::new(Vec::from_iter((0..LARGE_BYTES / 8).map(word)))
        });
        let ids = blocks.clone().map(|words| store.put(0, words).unwrap());
        let seal = store.seal(0).unwrap().unwrap();
        let mut whole = fs::read(store.path(0)).unwrap();
        assert_eq!(&whole[12..][..LARGE_BYTES], bytemuck::cast_slice::<_, u8>(&blocks[0]));
        assert!(whole.len() < LARGE_BYTES / 4 * 7, "the second block is compressed");

        let later = BlockStore::new(folder.path(), 0);
        later.open(0, seal).unwrap();
        assert_eq!(ids.map(|id| later.get(id).unwrap()), blocks);
        whole[LARGE_BYTES / 2] ^= 4;
        fs::write(store.path(0), whole).unwrap();
        assert!(matches!(later.get(ids[0]), Err(Error::Damaged { .. })));
    }

    #[test]
    fn any_altered_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let store = BlockStore::new(folder.path(), 0);
        let (id, seal) = (store.put(0, block(1)).unwrap(), store.seal(0).unwrap().unwrap());
        let whole = fs::read(store.path(0)).unwrap();
        for at in (0..whole.len()).step_by(5) {
            let mut altered = whole.clone();
            altered[at] ^= 4;
            fs::write(store.path(0), altered).unwrap();
            let later = BlockStore::new(folder.path(), 0);
            assert!(later.open(0, seal).and_then(|()| later.get(id)).is_err(), "byte {at}");
        }
    }
}
