//! Writes every position of a run, with the values of its moves, to a file that any language can read.
//!
//! A table stores afterstates, in an order and a form of its own. So the positions are found again by playing
//! forward from the start ([`positions`]), and their values are looked up like any others.

mod files;
mod positions;

use std::path::Path;

use runtime::control::{Control, Work, step_of};
use runtime::error::{Error, Result};
use store::Destination;

use crate::advisor::Advisor;
use files::{Csv, Npz, Sink};

/// The number of rows, or else why the work stopped. A stop leaves no file, and any earlier export in place.
pub fn export(advisor: &Advisor, path: &Path, control: &Control) -> Result<std::result::Result<u64, String>> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("npz") => export_as::<Npz>(advisor, path, control),
        Some("csv") => export_as::<Csv>(advisor, path, control),
        _ => Err(Error::Usage(format!("{}: give a name that ends in .npz or .csv", path.display()))),
    }
}

fn export_as<S: Sink>(
    advisor: &Advisor,
    path: &Path,
    control: &Control,
) -> Result<std::result::Result<u64, String>> {
    let mut destination = Destination::check(path, "an export as this command wrote it", S::is_export)?;
    let earlier = destination.clone();
    let folder = destination.folder().to_path_buf();
    let unwritable = Error::io("write", path);
    let written = destination.write_with(|file| -> Work<u64> {
        let mut sink = S::new(file, &folder, advisor.rules.shape).map_err(&unwritable)?;
        let mut rows = 0;
        positions::for_each(advisor, control, &mut |board, values| {
            rows += 1;
            sink.push(board, values).map_err(&unwritable)
        })?;
        sink.finish(rows).map_err(&unwritable)?;
        if !S::SHOWS_EDITS && earlier.would_change(file).map_err(Error::io("read", path))? {
            let why =
                "has other rows than this export, and is left as it is. Delete it, or give another name";
            return Err(Error::Usage(format!("{} {why}", path.display())).into());
        }
        Ok(rows)
    });
    Ok(step_of(written.map_err(|stop| stop.allowing_for_growth(0)))?
        .map_err(|pause| pause.in_words(control.memory)))
}
