//! A file that only grows, whose records are read one at a time and each checked on its own.
//!
//! Appending a record gives an [`Extent`]: its place and its checksum. Whoever holds that can read the record
//! back and detect any damage. The checkpoint stores how long the file was when it was last synced. Anything
//! past that length is the unfinished work of a killed process, and is cut off when the file is reopened.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread::JoinHandle;

use runtime::control::lock;
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use sync_file::{RandomAccessFile, ReadAt, WriteAt};
use xxhash_rust::xxh3::xxh3_64;

use crate::sealed::{damaged, newer};

const HEADER: &[u8; 12] = b"S2048LOG\x01\0\0\0";
const MOST_PENDING_BYTES: usize = 2 << 20;
/// The disk is set to work this often, so that a checkpoint has little to wait for.
const SYNC_BYTES: u64 = 8 << 20;

/// Where a record is, and its checksum. It is stored in another record or in the checkpoint.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(C)]
pub struct Extent {
    offset: u64,
    pub(crate) length: u64,
    checksum: u64,
}

/// Bytes with their checksum, which any thread can make.
pub struct Record(Vec<u8>, u64);

impl From<Vec<u8>> for Record {
    fn from(bytes: Vec<u8>) -> Self {
        let checksum = xxh3_64(&bytes);
        Self(bytes, checksum)
    }
}

pub struct Log {
    path: PathBuf,
    file: RandomAccessFile,
    written: AtomicU64,
    tail: Mutex<Tail>,
}

/// What has been appended, but may not be on the disk yet.
#[derive(Default)]
struct Tail {
    pending: Vec<u8>,
    unsynced: u64,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Log {
    /// For writing. What follows the first `length` bytes was never committed, and is dropped.
    pub fn reopen(path: &Path, length: u64) -> Result<Self> {
        let file = File::options().read(true).write(true).create(length == 0).truncate(false).open(path);
        let log = Self::new(path, file, length)?;
        log.file.set_len(length).map_err(Error::io("write", path))?;
        if length == 0 {
            lock(&log.tail).pending.extend(HEADER);
        }
        Ok(log)
    }

    /// A new file in this folder, which no other process can open and so has no header.
    pub fn nameless(folder: &Path) -> Result<Self> {
        Self::new(folder, std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)), 0)
    }

    /// For reading only.
    pub fn look_at(path: &Path, length: u64) -> Result<Self> {
        Self::new(path, File::open(path), length)
    }

    fn new(path: &Path, file: io::Result<File>, length: u64) -> Result<Self> {
        let file = file.map(RandomAccessFile::from).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound if length > 0 => damaged(path, "it is missing"),
            _ => Error::io("open", path)(cause),
        })?;
        if file.metadata().map_err(Error::io("read", path))?.len() < length {
            return Err(damaged(path, "it was truncated"));
        }
        let mut header = *HEADER;
        if length > 0 {
            file.read_exact_at(&mut header, 0).map_err(Error::io("read", path))?;
        }
        match header.split_last_chunk() {
            _ if header == *HEADER => {
                Ok(Self { path: path.into(), file, written: length.into(), tail: Mutex::default() })
            }
            Some((magic, &version)) if HEADER.starts_with(magic) => {
                Err(newer(path, u32::from_le_bytes(version)))
            }
            _ => Err(damaged(path, "it does not start with the right magic")),
        }
    }

    pub fn append(&self, Record(bytes, checksum): &Record) -> Result<Extent> {
        self.append_bytes(bytes, *checksum)
    }

    fn append_bytes(&self, bytes: &[u8], checksum: u64) -> Result<Extent> {
        let mut tail = lock(&self.tail);
        if tail.pending.len() > MOST_PENDING_BYTES {
            self.write(&mut tail)?;
        }
        let offset = self.written.load(SeqCst) + tail.pending.len() as u64;
        tail.pending.extend(bytes);
        Ok(Extent { offset, length: bytes.len() as u64, checksum })
    }

    pub fn read(&self, extent: Extent) -> Result<Vec<u8>> {
        self.read_list(extent)
    }

    pub fn length(&self) -> u64 {
        let tail = lock(&self.tail);
        self.written.load(SeqCst) + tail.pending.len() as u64
    }

    pub fn append_list<T: bytemuck::Pod>(&self, items: &[T]) -> Result<Extent> {
        let bytes = bytemuck::cast_slice(items);
        self.append_bytes(bytes, xxh3_64(bytes))
    }

    pub fn read_list<T: bytemuck::Pod>(&self, Extent { offset, length, checksum }: Extent) -> Result<Vec<T>> {
        let is_written = || offset.saturating_add(length) <= self.written.load(SeqCst);
        if !is_written() && self.flush().map(|()| !is_written())? {
            return Err(self.damaged("a record lies past its end"));
        }
        let mut items = vec![T::zeroed(); length as usize / size_of::<T>()];
        let bytes = bytemuck::cast_slice_mut(&mut items);
        self.file.read_exact_at(bytes, offset).map_err(Error::io("read", &self.path))?;
        if xxh3_64(bytes) != checksum {
            return Err(self.damaged(&format!("the checksum of the record at byte {offset} is wrong")));
        }
        Ok(items)
    }

    /// Hands the appended records to the system. It is worth running beside other work.
    pub fn flush(&self) -> Result<()> {
        let mut tail = lock(&self.tail);
        self.write(&mut tail)?;
        // A sweep has several logs open, and most are only read.
        tail.pending.shrink_to_fit();
        Ok(())
    }

    /// Puts everything on the disk, and gives the length to commit.
    pub fn sync(&self) -> Result<u64> {
        self.flush()?;
        let earlier = lock(&self.tail).finish_sync();
        earlier.and_then(|()| self.file.sync_all()).map_err(Error::io("write", &self.path))?;
        Ok(self.written.load(SeqCst))
    }

    pub fn damaged(&self, why: &str) -> Error {
        damaged(&self.path, why)
    }

    fn write(&self, tail: &mut Tail) -> Result<()> {
        let failed = Error::io("write", &self.path);
        let length = tail.pending.len() as u64;
        self.file
            .try_clone()
            .and_then(|file| {
                file.write_all_at(&tail.pending, self.written.load(SeqCst))?;
                tail.unsynced += length;
                if tail.unsynced > SYNC_BYTES && tail.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
                    tail.finish_sync()?;
                    tail.syncing = Some(std::thread::Builder::new().spawn(move || file.sync_data())?);
                }
                Ok(())
            })
            .map_err(failed)?;
        self.written.fetch_add(length, SeqCst);
        tail.pending.clear();
        Ok(())
    }
}

impl Tail {
    fn finish_sync(&mut self) -> io::Result<()> {
        self.unsynced = 0;
        self.syncing.take().map_or(Ok(()), |thread| thread.join().expect("a sync does not panic"))
    }
}
