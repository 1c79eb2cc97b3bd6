//! A question in its run folder: takes up earlier work, works until it must stop, and saves the answer.

use std::fs;
use std::path::Path;

use runtime::control::{Control, Pause, bytes_in_words, step_of};
use runtime::error::Result;
use serde_json::Value;
use store::{CHECKPOINT, Folder, Part, RESULT};

use crate::checkpoint::{self, Checkpoint};
use crate::cost::{Machine, free_disk};
use crate::question::{Context, History, Question};
use crate::report::Report;
use crate::runner::Runner;
use crate::storage::{self, Build, EngineRecord, unsaved};

/// A run that is likely to take longer than this states its cost as it starts.
const LONG_SECONDS: f64 = 15.0;

/// It holds the folder's lock until it is dropped.
pub struct Run<Q: Question> {
    folder: Folder,
    checkpoint: Checkpoint<Q>,
    /// About damaged files.
    warnings: Vec<String>,
}

impl<Q: Question> Run<Q> {
    /// Starts a run, or takes up the one that the folder holds if it asks the same. Anything else is refused.
    pub fn open(path: &Path, question: Q, preferences: &Q::Preferences) -> Result<Self> {
        // Preferences that will be refused must leave no folder behind.
        question.prefer(&mut Q::History::default(), preferences)?;
        let folder = Folder::lock(path)?;
        let earlier = earlier_run(&folder, &question)?;
        let is_new = earlier.is_none();
        let mut checkpoint = earlier.unwrap_or(Checkpoint::new(question));

        let Checkpoint { question, history, built_from } = &mut checkpoint;
        folder.tidy(&history.parts())?;
        let warnings = question.tidy(history, &folder);
        question.prefer(history, &unsaved::recall(&folder))?;
        question.prefer(history, preferences)?;
        // This saves the preferences too, so they outlast any failure of the work.
        if is_new || !question.is_finished(history) {
            Build::current().join(built_from);
            checkpoint::write(&folder, question, history, built_from)
                .inspect_err(|_| unsaved::remember(&folder, preferences))?;
        }
        unsaved::forget::<Q::Preferences>(&folder);
        Ok(Self { folder, checkpoint, warnings })
    }

    /// Works until the run is finished, or the runner stops it. Either way the report is saved and returned.
    pub fn answer(self, runner: &Runner) -> Result<Report<Q>> {
        let (observer, machine) = (&*runner.observer, runner.machine(self.folder.path()));
        self.folder.warnings().iter().chain(&self.warnings).for_each(|text| observer.warning(text));
        let states_cost = runner.has_room_to_plan() && !self.checkpoint.is_finished();
        runner.run(|control| {
            if states_cost {
                self.state_cost(&machine, &|text| observer.note(text))?;
            }
            self.work(control, &|text| observer.note(text))
        })
    }

    /// `answer` for one of a survey's many rows: it warns of damaged files, and is otherwise silent.
    pub(crate) fn answer_as_row(self, runner: &Runner) -> Result<Report<Q>> {
        self.warnings.iter().for_each(|text| runner.observer.warning(text));
        runner.run(|control| self.work(control, &|_| ()))
    }

    /// `answer` for a caller that brings its own threads and limits.
    pub fn work(self, control: &Control, note: &dyn Fn(&str)) -> Result<Report<Q>> {
        let Self { folder, mut checkpoint, .. } = self;
        let (was_finished, mut pause) = (checkpoint.is_finished(), None);
        let work_before = saved_work(&checkpoint.history);
        if !was_finished {
            let Checkpoint { question, history, built_from } = &mut checkpoint;
            let save = &|history: &_| checkpoint::write(&folder, question, history, built_from);
            pause = step_of(question.work(history, &Context { folder: &folder, control, note, save }))?.err();
        }
        let mut report = Report::new(&checkpoint, folder.path())?;
        // Loading earlier work and writing a certificate cannot be saved half-way, so a loop of short turns
        // could go on for ever.
        let is_stuck = work_before.is_some() && work_before == saved_work(&checkpoint.history);
        report.stopped = pause.map(|pause| match pause.in_words(control.memory) {
            why if pause == Pause::TimeLimit && is_stuck => why + " before any new work could be saved",
            why => why,
        });
        let (json, path) = (report.to_json(), folder.path().join(RESULT));
        if was_finished {
            note(&format!("{} holds this run, already finished", folder.path().display()));
            if fs::read(&path).is_ok_and(|saved| contradicts(&saved, &json)) {
                let name = path.display();
                note(&format!("{name} differs from this answer, and is written again from the checkpoint"));
            }
        }
        for (name, text) in Q::attachments(&report.answer) {
            folder.write_file(name, text.as_bytes())?;
        }
        folder.write_file(RESULT, format!("{json:#}\n").as_bytes())?;
        Ok(report)
    }

    /// Measuring the machine takes a second or two, so it is done only if a rough cost is high.
    fn state_cost(&self, machine: &Machine, note: &dyn Fn(&str)) -> Result<()> {
        let cost = |machine| self.checkpoint.question.cost(&self.checkpoint.history, machine);
        let rough = Machine { is_measured: false, ..*machine };
        if cost(&rough)?.is_some_and(|cost| cost.seconds > LONG_SECONDS)
            && let Some(cost) = cost(machine)?
        {
            if cost.seconds > LONG_SECONDS {
                note(&format!("plan: {}", cost.line()));
            }
            if let Some(free) = free_disk(self.folder.path()).filter(|&free| free < cost.disk_bytes) {
                note(&format!("it may fill the disk, which has {} free", bytes_in_words(free)));
            }
        }
        Ok(())
    }
}

/// The run of this question that the folder holds, or `None` if the folder is free for one.
pub(crate) fn earlier_run<Q: Question>(folder: &Folder, question: &Q) -> Result<Option<Checkpoint<Q>>> {
    match storage::read(folder)? {
        None if folder.holds_run_files() => {
            Err(folder.occupied(&format!("a result or run data but no {CHECKPOINT}, and is left as it is")))
        }
        None => Ok(None),
        Some(stored) if stored.kind != Q::COMMAND => {
            Err(folder.occupied(&format!("another run: it was made by `solve2048 {}`", stored.kind)))
        }
        Some(stored) => {
            let checkpoint = Checkpoint::<Q>::from_stored(stored, folder)?;
            match checkpoint.question.spelling().differences(&question.spelling()).as_str() {
                "" => Ok(Some(checkpoint)),
                differences => Err(folder.occupied(&format!("another run: {differences}"))),
            }
        }
    }
}

/// All that an engine has saved of its unfinished work, if it has any.
fn saved_work(history: &impl History) -> Option<(Option<EngineRecord>, Vec<Part>)> {
    Some((history.engine_record(), history.parts()))
        .filter(|(record, parts)| record.is_some() || !parts.is_empty())
}

fn contradicts(saved: &[u8], result: &Value) -> bool {
    !serde_json::from_slice(saved).is_ok_and(|saved| is_part_of(&saved, result))
}

/// A result of an earlier release lacks some fields, at any depth.
fn is_part_of(saved: &Value, whole: &Value) -> bool {
    match (saved, whole) {
        (Value::Object(fields), _) => fields.iter().all(|(key, value)| is_part_of(value, &whole[key])),
        (Value::Array(saved), Value::Array(whole)) => {
            saved.len() == whole.len()
                && saved.iter().zip(whole).all(|(saved, whole)| is_part_of(saved, whole))
        }
        _ => saved == whole,
    }
}
