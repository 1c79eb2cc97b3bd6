//! The bytes of a checkpoint, whatever kind of run it belongs to. `docs/formats.md` specifies them.
//!
//! This is the one place that looks into a folder to see what it holds. Checkpoints of earlier releases are
//! turned into the present form as they are read, so no other code knows of them.

mod build;
mod released;
mod stored;
pub mod unsaved;

pub use build::current_build;
use runtime::error::{Error, Result};
use store::{CHECKPOINT, Folder, Sealed, damaged};
pub use stored::{EngineRecord, Stored};
use stored::{MAGIC, VERSION};

/// The checkpoint in a folder, or `None` if the folder holds no run.
pub fn read(folder: &Folder) -> Result<Option<Stored>> {
    let Some(Sealed { magic, version, payload }) = folder.read_checkpoint()? else {
        return Ok(released::survey(folder));
    };
    let path = folder.path().join(CHECKPOINT);
    let stored = match (&magic, version) {
        (MAGIC, VERSION) => Stored::decode(&payload),
        (MAGIC, 1 | 2) => released::verdict(&payload, version),
        (released::ODDS_MAGIC, 1) => released::odds(&payload),
        (released::LIMITS_MAGIC, 1) => released::limits(&payload),
        (MAGIC, _) => return Err(too_new(folder, format!("it has format version {version}"))),
        _ => Err("it does not start with the magic of a checkpoint".into()),
    };
    stored.map(Some).map_err(|why| damaged(&path, &why))
}

/// For a checkpoint that is whole, but names a rule, a kind of run or an engine's format that is not known here.
pub fn too_new(folder: &Folder, why: impl std::fmt::Display) -> Error {
    Error::NewerFormat { path: folder.path().join(CHECKPOINT), what: why.to_string() }
}
