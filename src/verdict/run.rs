//! A question in its folder: makes attempts until it is settled or must stop, and saves the answer.

use std::fs;
use std::path::Path;
use std::time::Instant;

use super::attempt::Context;
use super::checkpoint::{Ended, InHand};
use super::plan::{Candidate, Planner};
use super::{Checkpoint, Question, Report, bytes_in_words};
use crate::control::{Control, Pause, Step};
use crate::error::{Error, Result};
use crate::rules::Rules;
use crate::store::{CHECKPOINT, Folder, RESULT};

pub struct Run {
    folder: Folder,
    checkpoint: Checkpoint,
}

impl Run {
    /// Starts a run, or takes up the one that the folder holds if it asks the same.
    pub fn open(path: &Path, question: Question) -> Result<Self> {
        let folder = Folder::lock(path)?;
        let checkpoint = match folder.read_checkpoint::<Checkpoint>()? {
            Some(stored) if stored.question == question => stored,
            Some(stored) => {
                return Err(Error::Usage(format!(
                    "{} holds another run: {}. Give another folder with --out",
                    path.display(),
                    stored.question.spelling().differences(&question.spelling())
                )));
            }
            None if folder.holds_run_files() => {
                return Err(Error::Usage(format!(
                    "{} holds a result or run data but no {CHECKPOINT}, and is left as it is. Give another folder with --out",
                    path.display()
                )));
            }
            None => {
                let checkpoint =
                    Checkpoint { question, ended: Vec::new(), in_hand: None, is_finished: false };
                checkpoint.write(&folder)?;
                checkpoint
            }
        };
        Ok(Self { folder, checkpoint })
    }

    /// `note` is told what is about to happen.
    pub fn answer(mut self, control: &Control, note: &dyn Fn(&str)) -> Result<Report> {
        let rules = self.checkpoint.question.setup.validate()?;
        let was_finished = self.checkpoint.is_finished;
        let pause = if was_finished { None } else { self.work(&rules, control, note)?.err() };
        let report = Report::new(&self.checkpoint, pause.map(|pause| (pause, control.memory)))?;
        let (text, path) = (report.to_json(), self.folder.path().join(RESULT));
        if was_finished {
            note(&format!("{} holds this run, already finished", self.folder.path().display()));
            match fs::read(&path) {
                Ok(saved) if saved == text.as_bytes() => return Ok(report),
                Ok(_) => note(&format!(
                    "{} differs from the checkpoint, and is written again from it",
                    path.display()
                )),
                Err(_) => {}
            }
        }
        self.folder.write_result(&text)?;
        Ok(report)
    }

    fn work(&mut self, rules: &Rules, control: &Control, note: &dyn Fn(&str)) -> Result<Step<()>> {
        let question = self.checkpoint.question.clone();
        let mut planner = Planner::new(&question, rules, control);
        let mut mentioned = Vec::new();
        if let Some(attempt) = self.checkpoint.in_hand.as_ref().map(|in_hand| in_hand.attempt) {
            match planner.replacement(&self.checkpoint, attempt) {
                Ok(Some(sweep)) => {
                    note(&format!("dropping the {attempt}, which stood in for a sweep that now fits"));
                    self.begin(&sweep, note)?;
                }
                Ok(None) => note(&format!("resuming the {attempt}")),
                Err(pause) => return Ok(Err(pause)),
            }
        }
        loop {
            if let Some(in_hand) = self.checkpoint.in_hand.clone()
                && let Err(pause) = self.attempt(in_hand, rules, control)?
            {
                return Ok(Err(pause));
            }
            let choice = match planner.choose(&self.checkpoint) {
                Ok(choice) => choice,
                Err(pause) => return Ok(Err(pause)),
            };
            let smallest = choice.too_large.iter().min_by_key(|candidate| candidate.bytes);
            if let Some(skipped) = smallest.filter(|skipped| !mentioned.contains(&skipped.attempt)) {
                let (needed, limit) = (bytes_in_words(skipped.bytes), bytes_in_words(control.memory));
                note(&format!(
                    "the {} does not fit: it needs {needed} of memory, and the limit is {limit}",
                    skipped.attempt
                ));
                mentioned.push(skipped.attempt);
            }
            match (choice.next, smallest) {
                (Some(next), _) => self.begin(&next, note)?,
                (None, Some(skipped)) => return Ok(Err(Pause::Memory(skipped.bytes))),
                (None, None) => {
                    self.checkpoint.is_finished = true;
                    return self.checkpoint.write(&self.folder).map(Ok);
                }
            }
        }
    }

    fn begin(
        &mut self,
        &Candidate { attempt, bytes, boards, unplanned_below, .. }: &Candidate,
        note: &dyn Fn(&str),
    ) -> Result<()> {
        let cost = boards
            .map(|boards| format!(": up to {boards} afterstates and {} of memory", bytes_in_words(bytes)));
        let beyond = unplanned_below.map(|sum| format!(", and more if safe boards outlast the sum {sum}"));
        note(&format!("starting the {attempt}{}{}", cost.unwrap_or_default(), beyond.unwrap_or_default()));
        self.checkpoint.in_hand = Some(InHand { attempt, seconds: 0.0, planned: boards, snapshot: None });
        self.checkpoint.write(&self.folder)
    }

    fn attempt(&mut self, in_hand: InHand, rules: &Rules, control: &Control) -> Result<Step<()>> {
        let InHand { attempt, planned, .. } = in_hand;
        let started = Instant::now();
        let seconds = || in_hand.seconds + started.elapsed().as_secs_f64();
        let commit = &mut |snapshot| {
            self.checkpoint.in_hand =
                Some(InHand { attempt, seconds: seconds(), planned, snapshot: Some(snapshot) });
            self.checkpoint.write(&self.folder)
        };
        match attempt.run(
            rules,
            in_hand.snapshot.as_ref(),
            Context { folder: &self.folder, control, commit },
        )? {
            Ok(outcome) => {
                self.checkpoint.in_hand = None;
                self.checkpoint.ended.push(Ended { attempt, seconds: seconds(), outcome });
                self.checkpoint.write(&self.folder).map(Ok)
            }
            Err(pause) => Ok(Err(pause)),
        }
    }
}
