use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bincode::config::{self, Config};
use bincode::serde::decode_from_std_read;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::sealed::{self, Checksum, Magic, Opened, damaged};
use runtime::error::{Error, Result};

const CHECKPOINT: &str = "checkpoint.bin";
pub const RESULT: &str = "result.json";
const LOCK: &str = "lock";

const PART_MAGIC: &Magic = b"S2048PRT";
const MAX_CHECKPOINT_BYTES: usize = 1 << 30;

/// The checkpoint of one kind of run.
pub trait Stored: Serialize + DeserializeOwned {
    const MAGIC: &Magic;
    const VERSION: u32;
    /// What version 1 held.
    type First: DeserializeOwned + Into<Self>;
}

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
}

impl Folder {
    /// Makes the folder if need be, and keeps other processes out of it.
    pub fn lock(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(|cause| {
            Error::Usage(format!("cannot use {} as a run folder: {cause}", path.display()))
        })?;
        let lock_path = path.join(LOCK);
        let lock = File::options().append(true).create(true).open(&lock_path);
        let lock = lock.map_err(Error::io("open", &lock_path))?;
        // `status` takes the lock for an instant, which must not turn a run away.
        for _ in 0..10 {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { path: path.into(), _lock: Some(lock) }),
                Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &lock_path)(cause)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(10)),
            }
        }
        Err(Error::Usage(format!("{} is in use by another solve2048 process", path.display())))
    }

    pub fn look_at(path: &Path) -> Self {
        Self { path: path.into(), _lock: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_use(&self) -> bool {
        File::open(self.path.join(LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Whether there are files that a new run would overwrite or delete.
    fn holds_run_files(&self) -> bool {
        let is_ours = |entry: fs::DirEntry| {
            let path = entry.path();
            path.extension().is_some_and(|extension| extension == "cert" || extension == "table")
        };
        self.path.join(RESULT).exists()
            || !self.part_numbers().is_empty()
            || fs::read_dir(&self.path).into_iter().flatten().flatten().any(is_ours)
    }

    pub fn has_checkpoint(&self) -> bool {
        self.path.join(CHECKPOINT).exists()
    }

    /// Whether the checkpoint says that it is of this kind.
    pub fn holds<T: Stored>(&self) -> bool {
        let mut magic = Magic::default();
        let read = File::open(self.path.join(CHECKPOINT)).and_then(|mut file| file.read_exact(&mut magic));
        read.is_ok() && magic == *T::MAGIC
    }

    /// The checkpoint of a run that must exist.
    pub fn checkpoint<T: Stored>(&self) -> Result<T> {
        self.read_checkpoint()?.ok_or_else(|| {
            let hint = if self.path.join(RESULT).exists() {
                ". The `command` in its result.json makes or continues the run"
            } else {
                ""
            };
            Error::Usage(format!("{} is not a run folder: it has no {CHECKPOINT}{hint}", self.path.display()))
        })
    }

    /// The stored checkpoint, unless `differences` finds that it is another run's, or else `fresh`.
    pub fn take_up<T: Stored>(&self, fresh: T, differences: impl Fn(&T, &T) -> String) -> Result<T> {
        if !self.holds::<T>() && sealed::is_whole(&self.path.join(CHECKPOINT)) {
            return self.refuse("another run: it is of another command");
        }
        match self.read_checkpoint::<T>()? {
            Some(stored) => match differences(&stored, &fresh).as_str() {
                "" => Ok(stored),
                differences => self.refuse(&format!("another run: {differences}")),
            },
            None if self.holds_run_files() => {
                self.refuse(&format!("a result or run data but no {CHECKPOINT}, and is left as it is"))
            }
            None => self.write_checkpoint(&fresh, &[]).map(|()| fresh),
        }
    }

    /// Turns a run away, because of `what` is here already.
    pub fn refuse<T>(&self, what: &str) -> Result<T> {
        Err(Error::Usage(format!("{} holds {what}. Give another folder with --out", self.path.display())))
    }

    fn read_checkpoint<T: Stored>(&self) -> Result<Option<T>> {
        let path = self.path.join(CHECKPOINT);
        if !path.exists() {
            return Ok(None);
        }
        let Opened { mut payload, version, .. } = sealed::open(&path, T::MAGIC, T::VERSION)?;
        let decoded = match version {
            1 => decode_from_std_read(&mut payload, encoding()).map(T::First::into),
            _ => decode_from_std_read(&mut payload, encoding()),
        };
        match decoded {
            Ok(checkpoint) if payload.limit() == 0 => Ok(Some(checkpoint)),
            Ok(_) => Err(damaged(&path, "bytes follow its record")),
            Err(cause) => Err(damaged(&path, &cause.to_string())),
        }
    }

    /// Replaces the checkpoint, then deletes the parts that are not in `parts`.
    pub fn write_checkpoint<T: Stored>(&self, checkpoint: &T, parts: &[Part]) -> Result<()> {
        self.replace(CHECKPOINT, |file| {
            let bytes = bincode::serde::encode_to_vec(checkpoint, encoding()).map_err(io::Error::other)?;
            // Decoding counts each number at its full width, up to eight times its stored size.
            if bytes.len() > MAX_CHECKPOINT_BYTES / 8 {
                return Err(io::Error::other("the record is too large to be read back"));
            }
            sealed::write(file, T::MAGIC, T::VERSION, |out| out.write_all(&bytes)).map(drop)
        })?;
        for number in self.part_numbers() {
            if parts.iter().all(|part| part.number != number) {
                let path = self.part_path(number);
                fs::remove_file(&path).map_err(Error::io("delete", &path))?;
            }
        }
        Ok(())
    }

    /// `was_finished` says that this command has computed nothing.
    pub fn write_result(
        &self,
        report: &impl Serialize,
        was_finished: bool,
        note: &dyn Fn(&str),
    ) -> Result<()> {
        let (text, path) = (format!("{:#}\n", serde_json::json!(report)), self.path.join(RESULT));
        if was_finished {
            note(&format!("{} holds this run, already finished", self.path.display()));
            if fs::read(&path).is_ok_and(|saved| saved != text.as_bytes()) {
                note(&format!(
                    "{} differs from this answer, and is written again from the checkpoint",
                    path.display()
                ));
            }
        }
        self.write_file(RESULT, text.as_bytes())
    }

    /// Leaves a file that already has these bytes untouched.
    pub fn write_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if fs::read(self.path.join(name)).is_ok_and(|saved| saved == bytes) {
            return Ok(());
        }
        self.replace(name, |mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
    }

    pub fn write_part(&self, payload: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Part> {
        let number = self.part_numbers().into_iter().max().map_or(0, |last| last + 1);
        let path = self.part_path(number);
        let checksum = create(&path, |file| sealed::write(file, PART_MAGIC, 1, payload))?;
        self.sync()?;
        Ok(Part { number, checksum })
    }

    /// 0 for a missing file, which reading it reports.
    pub fn part_bytes(&self, part: &Part) -> u64 {
        fs::metadata(self.part_path(part.number)).map_or(0, |metadata| metadata.len())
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

    fn replace(&self, name: &str, fill: impl FnOnce(File) -> io::Result<()>) -> Result<()> {
        let (draft, path) = (self.path.join(format!("{name}.tmp")), self.path.join(name));
        create(&draft, fill)?;
        fs::rename(&draft, &path).map_err(Error::io("replace", &path))?;
        self.sync()
    }

    /// Makes new names survive a power cut. Only Unix can open a folder to do so.
    fn sync(&self) -> Result<()> {
        if cfg!(unix) {
            File::open(&self.path)
                .and_then(|folder| folder.sync_all())
                .map_err(Error::io("sync", &self.path))?;
        }
        Ok(())
    }

    fn part_path(&self, number: u64) -> PathBuf {
        self.path.join(format!("part-{number:06}.bin"))
    }

    fn part_numbers(&self) -> Vec<u64> {
        let number = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let number = name.to_str()?.strip_prefix("part-")?.strip_suffix(".bin")?.parse().ok()?;
            (entry.path() == self.part_path(number)).then_some(number)
        };
        fs::read_dir(&self.path).into_iter().flatten().flatten().filter_map(number).collect()
    }
}

fn encoding() -> impl Config {
    config::standard().with_limit::<MAX_CHECKPOINT_BYTES>()
}

/// Leaves no half-written file behind, which on a full disk would hold the space that is needed.
fn create<T>(path: &Path, fill: impl FnOnce(File) -> io::Result<T>) -> Result<T> {
    File::create(path).and_then(fill).map_err(|cause| {
        let _ = fs::remove_file(path);
        Error::io("write", path)(cause)
    })
}
