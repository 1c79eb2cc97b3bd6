//! Writes a file so that it appears whole or not at all, and destroys nobody's work.
//!
//! The bytes go into a *draft* beside the file. The draft is synced and then renamed, so a full disk, a kill
//! or a power cut leaves what was there before.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use runtime::error::{Error, Result};
use tempfile::{Builder, NamedTempFile};

use crate::sealed::sync_names;

/// The end of a draft's name, which tells whoever finds it after a kill what it is.
const DRAFT: &str = ".solve2048-draft";

/// A path that a user has named for a command's output, at which nothing would be lost.
#[derive(Clone)]
pub struct Destination {
    name: PathBuf,
    /// With links followed, so that a link stays a link.
    path: PathBuf,
    /// What was there when it was checked.
    checked: Option<Stamp>,
    seals: bool,
}

/// A file's length and the time of its last change.
type Stamp = (u64, Option<SystemTime>);

impl Destination {
    /// Fails unless the path is free, or holds an empty file, or one that `is_replaceable` accepts.
    ///
    /// That test must accept only what this command wrote and can make again. `kind` names such a file, as in
    /// "an earlier export".
    pub fn check(
        name: &Path,
        kind: &str,
        is_replaceable: impl FnOnce(File) -> io::Result<bool>,
    ) -> Result<Self> {
        let path = fs::canonicalize(name).unwrap_or_else(|_| name.into());
        let checked = stamp(&path);
        if let Ok(found) = fs::symlink_metadata(&path) {
            if !found.is_file() {
                return Err(refusal(name, "is not a plain file"));
            } else if found.permissions().readonly() {
                return Err(refusal(name, "is read-only"));
            }
            let file = File::open(&path).map_err(Error::io("read", name))?;
            if found.len() > 0 && !is_replaceable(file).unwrap_or(false) {
                return Err(refusal(name, &format!("is not {kind}")));
            }
        }
        Ok(Self { name: name.into(), path, checked, seals: false })
    }

    /// [`Self::check`] for a kind of page that always starts with `mark`. [`Self::write`] then ends the page with
    /// a comment that holds its hash, by which a later check sees whether anybody has changed it.
    pub fn check_mark(name: &Path, kind: &str, mark: &str) -> Result<Self> {
        let checked = Self::check(name, &format!("{kind} as it was written"), |mut file| {
            let mut page = vec![0; mark.len()];
            file.read_exact(&mut page)?;
            if page != mark.as_bytes() {
                return Ok(false);
            }
            file.read_to_end(&mut page)?;
            let (text, end) = page.split_at(page.len().saturating_sub(seal_of(&[]).len()));
            Ok(end == seal_of(text).as_bytes())
        });
        Ok(Self { seals: true, ..checked? })
    }

    /// Whether a file that is not empty would be replaced by other bytes than its own. `draft` has those.
    pub fn would_change(&self, mut draft: &File) -> io::Result<bool> {
        if self.checked.is_none_or(|(length, _)| length == 0) {
            return Ok(false);
        }
        let hash = |file: &File| blake3::Hasher::new().update_reader(file).map(|hasher| hasher.finalize());
        draft.rewind()?;
        Ok(hash(draft)? != hash(&File::open(&self.path)?)?)
    }

    /// The path as the user gave it.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The folder that the file goes in.
    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let name = self.name.clone();
        let seal = if self.seals { seal_of(bytes) } else { String::new() };
        let sealed = [bytes, seal.as_bytes()].concat();
        self.write_with(|mut file| file.write_all(&sealed).map_err(Error::io("write", &name)))
    }

    /// If `fill` fails, nothing changes. A later call replaces what this one wrote, and nothing else.
    pub fn write_with<T, E: From<Error>>(
        &mut self,
        fill: impl FnOnce(&File) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let draft = self.new_draft().map_err(Error::io("write", &self.name))?;
        let filled = fill(draft.as_file())?;
        if stamp(&self.path).is_some_and(|now| Some(now) != self.checked) {
            return Err(refusal(&self.name, "was written by something else meanwhile").into());
        }
        publish(draft, &self.path).map_err(Error::io("write", &self.name))?;
        self.checked = stamp(&self.path);
        // Some network file systems cannot sync a folder. The file itself is synced and in place all the same.
        let _ = sync_names(self.folder());
        Ok(filled)
    }

    /// A draft stays locked for as long as its process lives, which tells it from one that a kill left.
    fn new_draft(&self) -> io::Result<NamedTempFile> {
        // The name is cut short to leave room for the rest within a file system's limit of 255 bytes.
        let prefix = format!("{:.50}.", self.path.file_name().unwrap_or_default().to_string_lossy());
        fs::create_dir_all(self.folder())?;
        self.delete_abandoned_drafts(&prefix);
        // Made this way, the file gets the usual permissions and not those of a temporary one.
        let draft = Builder::new()
            .prefix(&prefix)
            .suffix(DRAFT)
            .make_in(self.folder(), |name| File::create_new(name))?;
        // Where there are no locks, nobody else gets one either, and so no draft is deleted.
        let _ = draft.as_file().try_lock();
        if let Ok(replaced) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(replaced.permissions())?;
        }
        Ok(draft)
    }

    fn delete_abandoned_drafts(&self, prefix: &str) {
        for entry in fs::read_dir(self.folder()).into_iter().flatten().flatten() {
            let is_draft = entry
                .file_name()
                .to_str()
                .is_some_and(|name| name.starts_with(prefix) && name.ends_with(DRAFT));
            let open = || File::options().write(true).open(entry.path());
            if is_draft && open().is_ok_and(|draft| draft.try_lock().is_ok()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// Puts a full draft in the place of `path`. A draft that does not get there is deleted.
pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn seal_of(page: &[u8]) -> String {
    format!("\n<!-- {:.16} -->\n", blake3::hash(page).to_hex().as_str())
}

fn stamp(path: &Path) -> Option<Stamp> {
    fs::symlink_metadata(path).ok().map(|found| (found.len(), found.modified().ok()))
}

fn refusal(name: &Path, why: &str) -> Error {
    Error::Usage(format!("{} {why}, and is left as it is. Give another name", name.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note_at(path: &Path) -> Result<Destination> {
        Destination::check_mark(path, "a note", "note:")
    }

    fn count_in(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[test]
    fn a_failure_or_another_writer_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut destination = note_at(&path).unwrap();
        destination.write(b"first").unwrap();
        destination.write(b"second").unwrap();
        let failed: Result<()> = destination.write_with(|mut file| {
            file.write_all(b"half").unwrap();
            Err(Error::Failed("the disk is full".into()))
        });
        assert!(failed.is_err());
        assert!(fs::read(&path).unwrap().starts_with(b"second"));

        let overtaken = destination.write_with(|_| fs::write(&path, "mine").map_err(Error::usage));
        assert!(overtaken.unwrap_err().to_string().contains("meanwhile"));
        assert!(note_at(&path).is_err() && note_at(folder.path()).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"mine");
        assert_eq!(count_in(folder.path()), 1);
    }

    #[test]
    fn an_abandoned_draft_is_deleted_and_one_in_use_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let mut destination = note_at(&folder.path().join("file")).unwrap();
        let in_use = destination.new_draft().unwrap();
        let abandoned = destination.new_draft().unwrap().keep().unwrap().1;
        destination.write(b"note: whole").unwrap();
        assert!(in_use.path().exists() && !abandoned.exists());
    }

    #[test]
    #[cfg(unix)]
    fn links_and_permissions_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        symlink(&file, &link).unwrap();
        note_at(&file).unwrap().write(b"note: old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        note_at(&link).unwrap().write(b"note: new").unwrap();
        assert!(link.is_symlink());
        assert!(fs::read(&file).unwrap().starts_with(b"note: new"));
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

        fs::set_permissions(&file, fs::Permissions::from_mode(0o400)).unwrap();
        assert!(note_at(&link).is_err_and(|error| error.to_string().contains("read-only")));
    }
}
