//! A question in its folder: works until it is answered or must stop, and saves the answer.

use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::{Question, Report};
use expectimax::{self, Goal, Snapshot};
use runtime::control::{Control, step_of};
use runtime::error::Result;
use store::{Folder, Magic, Stored};

const LAYERS_CSV: &str = "layers.csv";

/// The state of a run. Its layout is a stored format: see `docs/formats.md` before changing a field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub question: Question,
    pub seconds: f64,
    pub snapshot: Snapshot,
}

impl Stored for Checkpoint {
    const MAGIC: &Magic = b"S2048ODD";
    const VERSION: u32 = 1;
    type First = Self;
}

impl Checkpoint {
    pub fn is_finished(&self) -> bool {
        match self.question.goal {
            Goal::Count { .. } => self.snapshot.is_listed,
            _ => self.snapshot.answer.is_some(),
        }
    }
}

pub struct Run {
    folder: Folder,
    pub checkpoint: Checkpoint,
}

impl Run {
    /// Starts a run, or takes up the one that the folder holds if it asks the same.
    pub fn open(path: &Path, question: Question) -> Result<Self> {
        let folder = Folder::lock(path)?;
        let fresh = Checkpoint { question, seconds: 0.0, snapshot: Snapshot::default() };
        let checkpoint = folder.take_up(fresh, |stored, asked| {
            stored.question.spelling().differences(&asked.question.spelling())
        })?;
        Ok(Self { folder, checkpoint })
    }

    /// `note` is told what is about to happen.
    pub fn answer(self, control: &Control, note: &dyn Fn(&str)) -> Result<Report> {
        let Self { folder, mut checkpoint } = self;
        let (was_finished, mut pause) = (checkpoint.is_finished(), None);
        if !was_finished {
            if let Some(last) = checkpoint.snapshot.layers.last() {
                note(&format!("resuming, with the boards listed up to the tile sum {}", last.sum));
            }
            let (game, mut snapshot) = (checkpoint.question.game()?, checkpoint.snapshot.clone());
            let (started, before) = (Instant::now(), checkpoint.seconds);
            let commit = &mut |snapshot: &Snapshot| {
                (checkpoint.snapshot, checkpoint.seconds) =
                    (snapshot.clone(), before + started.elapsed().as_secs_f64());
                folder.write_checkpoint(&checkpoint, &[])
            };
            pause = step_of(expectimax::solve(&game, &mut snapshot, &folder, control, commit))?.err();
        }
        let report = Report::new(&checkpoint, pause.map(|pause| pause.in_words(control.memory)))?;
        if let Some(csv) = report.layers_csv() {
            folder.write_file(LAYERS_CSV, csv.as_bytes())?;
        }
        folder.write_result(&report, was_finished, note)?;
        Ok(report)
    }
}
