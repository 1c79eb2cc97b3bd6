//! A question in its run folder: takes up earlier work, works until it must stop, and saves the answer.

use std::fs;
use std::path::{Path, PathBuf};

use runtime::control::{Control, Pause, bytes_in_words, step_of};
use runtime::error::{Error, Result};
use serde_json::Value;
use store::{CHECKPOINT, Folder, Part, RESULT};

use crate::askable::{Alternative, Askable, Context, History};
use crate::checkpoint::{self, Checkpoint};
use crate::cost::{Cost, Machine};
use crate::report::Report;
use crate::runner::Runner;
use crate::storage::{self, EngineRecord, current_build, unsaved};

/// A run that is likely to take longer than this states its cost as it starts.
const LONG_SECONDS: f64 = 15.0;

/// What one command has done to a run.
struct Stint {
    was_finished: bool,
    pause: Option<Pause>,
    /// An engine has unfinished work, and has saved no more of it.
    is_stuck: bool,
}

/// It holds the folder's lock until it is dropped.
pub struct Run<Q: Askable> {
    folder: Folder,
    checkpoint: Checkpoint<Q>,
    /// About damaged files.
    warnings: Vec<String>,
    /// For a new run: its folder and those above it, as far as they had to be made.
    made_folders: Option<Vec<PathBuf>>,
}

impl<Q: Askable> Run<Q> {
    /// Starts a run, or takes up the one that the folder holds if it asks the same. Anything else is refused.
    pub fn open(path: &Path, question: Q, preferences: &Q::Preferences) -> Result<Self> {
        // Preferences that will be refused must leave no folder behind.
        question.prefer(&mut Q::History::default(), preferences)?;
        let missing = path.ancestors().take_while(|folder| folder.file_name().is_some() && !folder.exists());
        let missing = Vec::from_iter(missing.map(PathBuf::from));
        let folder = Folder::lock(path)?;
        let earlier = earlier_run(&folder, &question)?;
        let is_new = earlier.is_none();
        let mut checkpoint = earlier.unwrap_or(Checkpoint::new(question));
        if let Some(why) = checkpoint.dead_end() {
            return Err(Error::Usage(why));
        }

        let Checkpoint { question, history, built_from } = &mut checkpoint;
        folder.tidy(&history.parts())?;
        let warnings = question.tidy(history, &folder);
        question.prefer(history, &unsaved::recall(&folder))?;
        question.prefer(history, preferences)?;
        // This saves the preferences too, so they outlast any failure of the work.
        if is_new || !question.is_finished(history) {
            current_build().join(built_from);
            checkpoint::write(&folder, question, history, built_from)
                .inspect_err(|_| unsaved::remember(&folder, preferences))?;
        }
        unsaved::forget::<Q::Preferences>(&folder);
        Ok(Self { folder, checkpoint, warnings, made_folders: is_new.then_some(missing) })
    }

    /// Works until the run is finished, or the runner stops it. Either way the report is saved and returned.
    ///
    /// A run that the disk cannot hold is refused, unless the runner has a time limit.
    pub fn answer(mut self, runner: &Runner) -> Result<Report<Q>> {
        let (observer, machine) = (&*runner.observer, runner.machine(self.folder.path()));
        self.folder.warnings().iter().chain(&self.warnings).for_each(|text| observer.warning(text));
        let states_cost = runner.has_room_to_plan() && !self.checkpoint.is_finished();
        runner.run(|control| {
            let note = &|text: &str| observer.note(text);
            let plan = if states_cost { self.state_cost(&machine, control, note)? } else { None };
            let stint = self.do_stint(control, plan.as_ref(), note)?;
            match stint.pause {
                Some(shortage @ Pause::Disk { .. }) if !self.checkpoint.history.has_findings() => {
                    Err(self.refuse(shortage, &machine))
                }
                _ => self.report(stint, control, note),
            }
        })
    }

    /// `answer` for one of a survey's many rows: it warns of damaged files, and is otherwise silent.
    /// A row that the disk cannot hold is reported as stopped, so that the other rows have their turn.
    pub(crate) fn answer_as_row(self, runner: &Runner) -> Result<Report<Q>> {
        self.warnings.iter().for_each(|text| runner.observer.warning(text));
        runner.run(|control| self.work(control, &|_| ()))
    }

    /// `answer` for a caller that brings its own threads and limits.
    pub fn work(mut self, control: &Control, note: &dyn Fn(&str)) -> Result<Report<Q>> {
        let stint = self.do_stint(control, None, note)?;
        self.report(stint, control, note)
    }

    fn do_stint(&mut self, control: &Control, plan: Option<&Cost>, note: &dyn Fn(&str)) -> Result<Stint> {
        if self.checkpoint.is_finished() {
            return Ok(Stint { was_finished: true, pause: None, is_stuck: false });
        }
        let folder = &self.folder;
        let Checkpoint { question, history, built_from } = &mut self.checkpoint;
        let work_before = saved_work(history);
        let save = &|history: &_| checkpoint::write(folder, question, history, built_from);
        let pause = step_of(question.work(history, &Context { folder, control, plan, note, save }))?.err();
        // Loading earlier work and writing a certificate cannot be saved half-way, so a loop of short stints
        // could go on for ever.
        let is_stuck = work_before.is_some() && work_before == saved_work(history);
        Ok(Stint { was_finished: false, pause, is_stuck })
    }

    fn report(self, stint: Stint, control: &Control, note: &dyn Fn(&str)) -> Result<Report<Q>> {
        let Self { folder, checkpoint, .. } = self;
        let Stint { was_finished, pause, is_stuck } = stint;
        let mut report = checkpoint.report(folder.path())?;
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
    fn state_cost(&self, machine: &Machine, control: &Control, note: &dyn Fn(&str)) -> Result<Option<Cost>> {
        let cost = |machine| self.checkpoint.question.cost(&self.checkpoint.history, machine);
        let unmeasured = Machine { is_measured: false, ..*machine };
        let Some(rough) = cost(&unmeasured)? else { return Ok(None) };
        let is_too_large = machine.disk_shortage(rough.disk_bytes).is_some();
        // A run that is too large is about to be refused, unless a short search settles it first.
        if rough.seconds <= LONG_SECONDS || is_too_large && control.time_left().is_none() {
            return Ok(Some(rough));
        }
        let cost = cost(machine)?.unwrap_or(rough);
        if cost.seconds > LONG_SECONDS {
            note(&format!("plan: {}", cost.line()));
        }
        if let Some(free) = machine.free_disk.filter(|&free| free < cost.disk_bytes) {
            note(&format!("it may fill the disk, which has {} free", bytes_in_words(free)));
        }
        Ok(Some(cost))
    }

    /// The error for a run that cannot finish. A new one leaves nothing behind, so that its folder is free for
    /// the question that is asked instead.
    fn refuse(self, shortage: Pause, machine: &Machine) -> Error {
        let Self { folder, checkpoint, made_folders, .. } = self;
        if let Some(made_folders) = made_folders {
            folder.abandon();
            let _ = made_folders.iter().try_for_each(fs::remove_dir);
        }
        let advice = match checkpoint.question.alternative(&Machine { is_measured: false, ..*machine }) {
            Some(Alternative { gives, question }) => {
                format!("For {gives}, ask instead:\n  {}", question.spelling().command())
            }
            None => "Ask about a smaller board or target instead, or give --out a larger disk.".into(),
        };
        Error::Usage(format!(
            "by its plan this run cannot finish: {}.\n{advice}\nWith --time-limit it starts all the same.",
            shortage.in_words(machine.memory)
        ))
    }
}

/// The folder's run, if it is this question's or can become that, or `None` if the folder is free for one.
pub(crate) fn earlier_run<Q: Askable>(folder: &Folder, question: &Q) -> Result<Option<Checkpoint<Q>>> {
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
            if checkpoint.question.spelling().differences(&question.spelling()).is_empty() {
                return Ok(Some(checkpoint));
            }
            if let Some(conflict) = question.conflict(&checkpoint.question, &checkpoint.history) {
                return Err(folder.occupied(&format!("another run: {conflict}")));
            }
            // A finished run keeps the command that its result names.
            if checkpoint.is_finished() {
                return Ok(Some(checkpoint));
            }
            Ok(Some(Checkpoint { question: question.clone(), ..checkpoint }))
        }
    }
}

/// All that an engine has saved of its unfinished work, if it has any.
fn saved_work(history: &impl History) -> Option<(Option<EngineRecord>, Vec<Part>)> {
    Some((history.engine_record(), history.parts()))
        .filter(|(record, parts)| record.is_some() || !parts.is_empty())
}

fn contradicts(saved: &[u8], result: &Value) -> bool {
    !serde_json::from_slice(saved).is_ok_and(|saved| agrees(&saved, result))
}

/// Releases differ in the fields that they write and in their wording, so only the facts that both have count.
fn agrees(saved: &Value, result: &Value) -> bool {
    match (saved, result) {
        (Value::Object(saved), Value::Object(result)) => saved.iter().all(|(key, saved)| {
            key == "reason" || result.get(key).is_none_or(|result| agrees(saved, result))
        }),
        (Value::Array(saved), Value::Array(result)) => {
            saved.len() == result.len()
                && saved.iter().zip(result).all(|(saved, result)| agrees(saved, result))
        }
        _ => saved == result,
    }
}
