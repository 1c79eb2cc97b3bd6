//! Writes a file that the user has named, so that it appears whole or not at all, and destroys no other work.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use runtime::error::{Error, Result};

/// A file's mark is looked for in this many bytes at its start.
const MARKED_BYTES: u64 = 200;

/// Fails if something is at `path` that is neither empty nor has `mark`, as files of this kind do.
pub fn check_replaceable(path: &Path, mark: &str) -> Result<()> {
    let is_of_this_kind = || {
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(MARKED_BYTES).read_to_end(&mut start)).is_ok()
            && (start.is_empty() || String::from_utf8_lossy(&start).contains(mark))
    };
    if !path.exists() || path.is_file() && is_of_this_kind() {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "{} holds something else, and is left as it is. Give another name",
        path.display()
    )))
}

/// `fill` is given the file, and the folder that it is in. Any file of the same kind is replaced.
pub fn write_whole<T>(path: &Path, mark: &str, fill: impl FnOnce(&File, &Path) -> Result<T>) -> Result<T> {
    check_replaceable(path, mark)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    // Made this way, the file gets the usual permissions and not those of a temporary one.
    let draft = fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().make_in(folder, |name| File::create_new(name)))
        .map_err(Error::io("write", path))?;
    let filled = fill(draft.as_file(), folder)?;
    draft.persist(path).map_err(|failure| Error::io("write", path)(failure.error))?;
    Ok(filled)
}
