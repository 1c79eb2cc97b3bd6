//! A run folder on disk: its lock, its checkpoint, and files that appear whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use crate::blocks::BlockStore;
use crate::sealed::{self, Checksum, Magic, Opened, Sealed, damaged};
use crate::whole_file::publish;

pub const CHECKPOINT: &str = "checkpoint.bin";
pub const RESULT: &str = "result.json";
const LOCK: &str = "lock";
/// Added to the name of a file while it is being written.
const DRAFT: &str = ".tmp";
/// With the certificates, all the files that a run writes whole.
const WHOLE_FILES: [&str; 4] = [CHECKPOINT, RESULT, "layers.csv", "survey.csv"];

const PART_MAGIC: &Magic = b"S2048PRT";

/// A file of bulk data, as the checkpoint lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    number: u64,
    checksum: Checksum,
}

pub struct Folder {
    path: PathBuf,
    /// Held until the process ends, however it ends. `None` for a folder that is only looked at.
    _lock: Option<File>,
    /// Whether the file system can put a folder's list of names on the disk when asked to.
    can_sync: bool,
    warnings: Vec<String>,
}

impl Folder {
    /// Makes the folder if need be, and keeps other processes out of it.
    pub fn lock(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(|cause| {
            Error::Usage(format!("cannot use {} as a run folder: {cause}", path.display()))
        })?;
        let lock_path = path.join(LOCK);
        // Windows locks no file that is open only for appending.
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(&lock_path);
        let lock = lock.map_err(Error::io("open", &lock_path))?;
        let mut locked = lock.try_lock();
        // `status` takes the lock for an instant, which must not turn a run away.
        for _ in 0..10 {
            if let Err(TryLockError::WouldBlock) = locked {
                std::thread::sleep(std::time::Duration::from_millis(10));
                locked = lock.try_lock();
            }
        }
        Self::after_probes(path, Some(lock), locked, sealed::sync_names(path))
    }

    /// Some network file systems have no locks, or cannot sync a folder. A run goes on without either.
    fn after_probes(
        path: &Path,
        lock: Option<File>,
        locked: std::result::Result<(), TryLockError>,
        synced: io::Result<()>,
    ) -> Result<Self> {
        let (name, mut warnings) = (path.display(), Vec::new());
        match locked {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(Error::InUse(path.into())),
            Err(TryLockError::Error(cause)) => warnings.push(format!(
                "{name} cannot be locked ({cause}), so take care not to run two commands in it at once"
            )),
        }
        if let Err(cause) = &synced {
            warnings.push(format!("{name} cannot be synced ({cause}), so a power cut may damage the run"));
        }
        Ok(Self { path: path.into(), _lock: lock, can_sync: synced.is_ok(), warnings })
    }

    pub fn look_at(path: &Path) -> Self {
        Self { path: path.into(), _lock: None, can_sync: false, warnings: Vec::new() }
    }

    /// Undoes a run that has written only its checkpoint and parts. What cannot be deleted does no harm.
    pub fn abandon(self) {
        let _ = self.delete_parts_but(&[]);
        self.delete(CHECKPOINT);
        self.delete(LOCK);
    }

    /// What its file system cannot guarantee.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_use(&self) -> bool {
        File::open(self.path.join(LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Whether there are files that a new run would overwrite or delete.
    pub fn holds_run_files(&self) -> bool {
        let is_ours = |name: String| is_whole_file(&name) || name.ends_with(".table");
        self.names().any(is_ours)
            || !self.part_numbers().is_empty()
            || !BlockStore::files_in(&self.path).is_empty()
    }

    /// The error that turns a run away because of `what` is here already.
    pub fn occupied(&self, what: &str) -> Error {
        Error::Occupied { path: self.path.clone(), what: what.into() }
    }

    /// `None` if there is none.
    pub fn read_checkpoint(&self) -> Result<Option<Sealed>> {
        let path = self.path.join(CHECKPOINT);
        path.exists().then(|| sealed::read(&path)).transpose()
    }

    /// Replaces the checkpoint, then deletes the parts that are not in `parts`.
    pub fn write_checkpoint(
        &self,
        Sealed { magic, version, payload }: &Sealed,
        parts: &[Part],
    ) -> Result<()> {
        self.replace(CHECKPOINT, |file| {
            sealed::write(file, magic, *version, |out| out.write_all(payload)).map(drop)
        })?;
        self.delete_parts_but(parts)
    }

    /// Deletes what a killed process was writing: half-written files, and parts that are not in `parts`.
    pub fn tidy(&self, parts: &[Part]) -> Result<()> {
        self.names()
            .filter(|name| name.strip_suffix(DRAFT).is_some_and(is_whole_file))
            .for_each(|name| self.delete(&name));
        self.delete_parts_but(parts)
    }

    /// For a file that nothing depends on, so that it does no harm if it is missing or cannot be deleted.
    pub fn delete(&self, name: &str) {
        let _ = fs::remove_file(self.path.join(name));
    }

    fn delete_parts_but(&self, parts: &[Part]) -> Result<()> {
        for number in self.part_numbers() {
            if parts.iter().all(|part| part.number != number) {
                let path = self.part_path(number);
                fs::remove_file(&path).map_err(Error::io("delete", &path))?;
            }
        }
        Ok(())
    }

    /// Leaves a file that already has these bytes untouched.
    pub fn write_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if fs::read(self.path.join(name)).is_ok_and(|saved| saved == bytes) {
            return Ok(());
        }
        self.replace(name, |mut file| file.write_all(bytes))
    }

    pub fn write_part(&self, payload: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Part> {
        let number = self.part_numbers().into_iter().max().map_or(0, |last| last + 1);
        let path = self.part_path(number);
        let write = || {
            let part = create(&path)?;
            let checksum = sealed::write(part.as_file(), PART_MAGIC, 1, payload)?;
            part.as_file().sync_all()?;
            part.keep()?;
            Ok(checksum)
        };
        let checksum = write().map_err(Error::io("write", &path))?;
        self.sync()?;
        Ok(Part { number, checksum })
    }

    /// `decode` sees only verified bytes, and must use them all.
    pub fn read_part<T>(
        &self,
        part: &Part,
        decode: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T> {
        let path = self.part_path(part.number);
        let Opened { mut payload, checksum, .. } = sealed::open(&path, PART_MAGIC, 1)?;
        if checksum != part.checksum {
            return Err(damaged(&path, "it is not the file that the checkpoint lists"));
        }
        match decode(&mut payload) {
            Ok(decoded) if payload.limit() == 0 => Ok(decoded),
            Ok(_) => Err(damaged(&path, "bytes follow its data")),
            Err(cause) => Err(damaged(&path, &cause.to_string())),
        }
    }

    /// The folder's lock keeps other writers out, so the draft can have a fixed name.
    fn replace(&self, name: &str, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        let draft_path = self.path.join(format!("{name}{DRAFT}"));
        let draft = create(&draft_path).and_then(|draft| fill(draft.as_file()).map(|()| draft));
        let path = self.path.join(name);
        publish(draft.map_err(Error::io("write", &draft_path))?, &path).map_err(Error::io("write", &path))?;
        self.sync()
    }

    fn sync(&self) -> Result<()> {
        if self.can_sync {
            sealed::sync_names(&self.path).map_err(Error::io("sync", &self.path))
        } else {
            Ok(())
        }
    }

    fn part_path(&self, number: u64) -> PathBuf {
        self.path.join(format!("part-{number:06}.bin"))
    }

    fn part_numbers(&self) -> Vec<u64> {
        let number = |name: String| {
            let number = name.strip_prefix("part-")?.strip_suffix(".bin")?.parse().ok()?;
            self.part_path(number).ends_with(name).then_some(number)
        };
        self.names().filter_map(number).collect()
    }

    /// Of all that is in the folder.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok())
    }
}

fn is_whole_file(name: &str) -> bool {
    WHOLE_FILES.contains(&name) || name.ends_with(".cert")
}

/// A file that is deleted unless it is kept, since on a full disk half a file holds the space that is needed.
fn create(path: &Path) -> io::Result<NamedTempFile> {
    Ok(NamedTempFile::from_parts(File::create(path)?, TempPath::try_from_path(path)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_or_sync_holds_a_run_with_a_warning() {
        let (scratch, unsupported) = (tempfile::tempdir().unwrap(), || io::ErrorKind::Unsupported.into());
        let locked = Err(TryLockError::Error(unsupported()));
        let folder = Folder::after_probes(scratch.path(), None, locked, Err(unsupported())).unwrap();
        assert!(folder.warnings()[0].contains("locked") && folder.warnings()[1].contains("synced"));
        folder.write_file(RESULT, b"{}").unwrap();
        assert!(folder.holds_run_files());

        let held = Folder::lock(scratch.path()).unwrap();
        assert!(held.warnings().is_empty());
        assert_eq!(Folder::lock(scratch.path()).err(), Some(Error::InUse(scratch.path().into())));
    }
}
