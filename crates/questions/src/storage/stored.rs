//! The present form of a checkpoint: one line of JSON, and after it the bytes of an engine's record.

use results::Build;
use runtime::error::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use store::{Folder, Magic, Part, Sealed};

pub const MAGIC: &Magic = b"S2048CKP";
pub const VERSION: u32 = 3;
/// bincode refuses a record that would take more memory than this.
const MOST_RECORD_BYTES: usize = 1 << 30;

/// A checkpoint, before its kind gives types to its parts.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// The command that asks the question.
    pub kind: String,
    pub rules: Value,
    pub options: Value,
    pub built_from: Vec<Build>,
    pub history: Value,
    pub engine: Option<EngineRecord>,
}

/// An engine's account of its unfinished work, in bincode. That stores fields by position, so a changed
/// layout needs a new name, and the engine keeps a reader for the old one. Nothing else changes with it.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct EngineRecord {
    /// Such as `sweep-1`.
    pub format: String,
    #[serde(skip)]
    pub(super) bytes: Vec<u8>,
}

impl Stored {
    /// Replaces the folder's checkpoint, and deletes the parts that are not in `parts`.
    pub fn write(&self, folder: &Folder, parts: &[Part]) -> Result<()> {
        let mut payload = serde_json::to_vec(self).expect("its keys are text");
        payload.push(b'\n');
        payload.extend_from_slice(self.engine.as_ref().map_or(&[], |record| &record.bytes));
        folder.write_checkpoint(&Sealed { magic: *MAGIC, version: VERSION, payload }, parts)
    }

    pub(super) fn decode(payload: &[u8]) -> std::result::Result<Self, String> {
        let end = payload.iter().position(|&byte| byte == b'\n').ok_or("its first line has no end")?;
        let mut stored: Self = serde_json::from_slice(&payload[..end]).map_err(|cause| cause.to_string())?;
        if let Some(record) = &mut stored.engine {
            record.bytes = payload[end + 1..].to_vec();
        }
        Ok(stored)
    }
}

impl EngineRecord {
    pub fn new(format: &str, snapshot: &impl Serialize) -> Self {
        let bytes = bincode::serde::encode_to_vec(snapshot, bincode::config::standard());
        Self { format: format.into(), bytes: bytes.expect("a snapshot is plain data") }
    }

    pub fn decode<T: DeserializeOwned>(&self) -> std::result::Result<T, String> {
        decode_all(&self.bytes)
    }

    /// The reason for refusing a format that has no reader.
    pub fn unknown(&self) -> String {
        format!("its engine's record has the format {}", self.format)
    }
}

/// The bincode value that the bytes start with, and the bytes after it.
pub fn decode_first<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<(T, &[u8]), String> {
    let encoding = bincode::config::standard().with_limit::<MOST_RECORD_BYTES>();
    let (value, length) =
        bincode::serde::decode_from_slice(bytes, encoding).map_err(|cause| cause.to_string())?;
    Ok((value, &bytes[length..]))
}

pub fn decode_all<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<T, String> {
    match decode_first(bytes)? {
        (value, []) => Ok(value),
        _ => Err("bytes follow its record".into()),
    }
}
