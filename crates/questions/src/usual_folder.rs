//! Where a run goes when no folder is named.

use std::path::{Path, PathBuf};

use store::{CHECKPOINT, Folder};

use crate::askable::Askable;
use crate::run::earlier_run;

/// The folder under `results` that is named after the question, unless only its twin's holds the work.
pub fn usual_folder<Q: Askable>(question: &Q) -> PathBuf {
    let named_after = |question: &Q| Path::new("results").join(question.spelling().folder_name());
    let holds_the_work =
        |path: &PathBuf| matches!(earlier_run(&Folder::look_at(path), question), Ok(Some(_)));
    let own = named_after(question);
    if own.join(CHECKPOINT).exists() {
        return own;
    }
    question.twin().as_ref().map(named_after).filter(holds_the_work).unwrap_or(own)
}
