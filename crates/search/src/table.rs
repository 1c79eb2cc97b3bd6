//! The transposition table. Settled entries are facts about the game, so any subset is a valid checkpoint.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use rules::board::{Key, Word};

/// Many shards, so that growing one needs little memory beyond the table's own.
const SHARDS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    /// Some thread has started on it. Only a hint.
    Busy,
    Safe,
    Lost,
}

pub struct SettledBoards<W: Word> {
    map: DashMap<Key<W>, Entry, FxBuildHasher>,
    settled: AtomicU64,
}

impl<W: Word> SettledBoards<W> {
    /// A board, its phase, and whether it is safe.
    pub const ENTRY_BYTES: usize = size_of::<W>() + 2;

    pub fn new() -> Self {
        Self { map: DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS), settled: AtomicU64::new(0) }
    }

    #[inline]
    pub fn get(&self, key: Key<W>) -> Option<Entry> {
        self.map.get(&key).map(|entry| *entry)
    }

    pub fn is_settled(&self, key: Key<W>) -> bool {
        self.get(key).is_some_and(|entry| entry != Entry::Busy)
    }

    pub fn claim(&self, key: Key<W>) {
        self.map.entry(key).or_insert(Entry::Busy);
    }

    pub fn release(&self, key: Key<W>) {
        self.map.remove_if(&key, |_, &entry| entry == Entry::Busy);
    }

    /// Whether this is news.
    pub fn settle(&self, key: Key<W>, is_safe: bool) -> bool {
        let before = self.map.insert(key, if is_safe { Entry::Safe } else { Entry::Lost });
        matches!(before, None | Some(Entry::Busy))
    }

    /// Threads report in bulk, so that they do not fight over the counter.
    pub fn count_settled(&self, more: u64) {
        self.settled.fetch_add(more, Relaxed);
    }

    pub fn settled(&self) -> u64 {
        self.settled.load(Relaxed)
    }

    /// What the table may hold with this many entries. Its shards double at 7/8 full, all at about the same time.
    pub fn bytes_for(entries: u64) -> u64 {
        let slots = (entries + entries / 5 + 64 * SHARDS as u64).next_power_of_two();
        let bytes = slots * (Self::ENTRY_BYTES as u64 + 1);
        // The allocator is slow to hand back the shards that were outgrown.
        bytes + (bytes + bytes / 4).min(256 << 20).max(bytes / 2)
    }

    pub fn write(out: &mut dyn Write, keys: &[Vec<(Key<W>, bool)>]) -> io::Result<()> {
        out.write_all(&(keys.iter().map(Vec::len).sum::<usize>() as u64).to_le_bytes())?;
        keys.iter().flatten().try_for_each(|&(Key { board, phase }, is_safe)| {
            out.write_all(bytemuck::bytes_of(&board))?;
            out.write_all(&[phase, is_safe.into()])
        })
    }

    /// `rename` gives the key to file an entry under, since a release wrote lines with their own dead tiles.
    pub fn read(&self, input: &mut dyn Read, rename: impl Fn(Key<W>) -> Key<W>) -> io::Result<()> {
        let mut count = [0; 8];
        input.read_exact(&mut count)?;
        let mut entry = vec![0; Self::ENTRY_BYTES];
        for _ in 0..u64::from_le_bytes(count) {
            input.read_exact(&mut entry)?;
            let (board, rest) = entry.split_at(size_of::<W>());
            let key = Key { board: bytemuck::pod_read_unaligned(board), phase: rest[0] };
            self.settle(rename(key), rest[1] == 1);
        }
        self.count_settled(u64::from_le_bytes(count));
        Ok(())
    }
}
