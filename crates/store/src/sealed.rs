//! The envelope of every binary file: magic, version, payload, and a BLAKE3 hash of all before it.
//!
//! Such a file is called *sealed*. The hash comes last, so a file that was cut short never passes for whole.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Take, Write};
use std::path::Path;

use runtime::error::{Error, Result};

pub type Magic = [u8; 8];
pub type Checksum = [u8; 32];

const HEADER_BYTES: u64 = 12;
const CHECKSUM_BYTES: u64 = 32;
const BUFFER_BYTES: usize = 1 << 20;

struct Hashing<'a> {
    file: &'a File,
    hasher: blake3::Hasher,
}

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// The caller syncs the file.
pub fn write(
    file: &File,
    magic: &Magic,
    version: u32,
    payload: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Checksum> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, Hashing { file, hasher: blake3::Hasher::new() });
    out.write_all(magic)?;
    out.write_all(&version.to_le_bytes())?;
    payload(&mut out)?;
    let Hashing { mut file, hasher } = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    let checksum = *hasher.finalize().as_bytes();
    file.write_all(&checksum)?;
    Ok(checksum)
}

pub struct Opened {
    pub payload: Take<BufReader<File>>,
    pub checksum: Checksum,
    pub version: u32,
}

/// The whole file is verified before a byte of it is handed out.
pub fn open(path: &Path, magic: &Magic, latest: u32) -> Result<Opened> {
    let unreadable = Error::io("read", path);
    let file = File::open(path).map_err(&unreadable)?;
    let length = file.metadata().map_err(&unreadable)?.len();
    let Some(payload_bytes) = length.checked_sub(HEADER_BYTES + CHECKSUM_BYTES) else {
        return Err(damaged(path, "it is too short"));
    };
    let mut input = BufReader::with_capacity(BUFFER_BYTES, file);
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(input.by_ref().take(HEADER_BYTES + payload_bytes)).map_err(&unreadable)?;
    let (mut checksum, mut found_magic, mut version) = ([0; 32], [0; 8], [0; 4]);
    input
        .read_exact(&mut checksum)
        .and_then(|()| input.seek(SeekFrom::Start(0)))
        .and_then(|_| input.read_exact(&mut found_magic))
        .and_then(|()| input.read_exact(&mut version))
        .map_err(&unreadable)?;
    if found_magic != *magic {
        return Err(damaged(path, "it does not start with the right magic"));
    }
    if hasher.finalize() != checksum {
        return Err(damaged(path, "its checksum is wrong, so it was truncated or altered"));
    }
    match u32::from_le_bytes(version) {
        version if version <= latest && version > 0 => {
            Ok(Opened { payload: input.take(payload_bytes), checksum, version })
        }
        other => Err(newer(path, other)),
    }
}

/// The content of a small file.
pub struct Sealed {
    pub magic: Magic,
    pub version: u32,
    pub payload: Vec<u8>,
}

/// Reads a file of any kind and version.
pub fn read(path: &Path) -> Result<Sealed> {
    let (magic, mut bytes) = (magic_of(path), Vec::new());
    let Opened { mut payload, version, .. } = open(path, &magic, u32::MAX)?;
    payload.read_to_end(&mut bytes).map_err(Error::io("read", path))?;
    Ok(Sealed { magic, version, payload: bytes })
}

/// Whether this is an undamaged file of any kind and version.
pub fn is_whole(path: &Path) -> bool {
    open(path, &magic_of(path), u32::MAX).is_ok()
}

/// If the file cannot be read, `open` says why.
fn magic_of(path: &Path) -> Magic {
    let mut magic = Magic::default();
    let _ = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    magic
}

/// Makes a folder's new names survive a power cut. Only Unix can open a folder to do so.
pub fn sync_names(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

pub fn newer(path: &Path, version: u32) -> Error {
    Error::NewerFormat { path: path.into(), what: format!("it has format version {version}") }
}

pub fn damaged(path: &Path, why: &str) -> Error {
    Error::Damaged { path: path.into(), why: why.into() }
}
