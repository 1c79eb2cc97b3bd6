//! Writes every position of a run, with the values of its moves, to a file that any language can read.
//!
//! A table stores afterstates, in an order and a form of its own. So the positions are found again by playing
//! forward from the start ([`positions`]), and their values are looked up like any others.

mod files;
mod positions;

use std::path::Path;

use runtime::control::{Control, step_of};
use runtime::error::{Error, Result};

use crate::advisor::Advisor;
use crate::games::write_whole;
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
    let (unwritable, mut stopped) = (Error::io("write", path), None);
    let written = write_whole(path, S::MARK, |file, folder| {
        let (mut sink, mut rows) = (S::new(file, folder, advisor.rules.shape).map_err(&unwritable)?, 0);
        let walked = positions::for_each(advisor, control, &mut |board, values| {
            rows += 1;
            sink.push(board, values).map_err(&unwritable)
        });
        // A pause passes as an error, so that the unfinished file is deleted.
        stopped = step_of(walked)?.err().map(|pause| pause.in_words(control.memory));
        stopped.clone().map_or(Ok(()), |why| Err(Error::Failed(why)))?;
        sink.finish(rows).map(|()| rows).map_err(&unwritable)
    });
    stopped.map_or(written.map(Ok), |why| Ok(Err(why)))
}
