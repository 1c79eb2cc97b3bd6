//! A question in its folder: makes attempts until it is settled or must stop, and saves the answer.

use std::path::Path;
use std::time::Instant;

use super::attempt::{Attempt, Context, Engine, News};
use super::checkpoint::{Ended, InHand};
use super::plan::{Candidate, Planner};
use super::{Checkpoint, Method, Question, Report, Wish};
use rules::Rules;
use runtime::control::{Control, Pause, Stop, Work, bytes_in_words, step_of};
use runtime::error::{Error, Result};
use store::Folder;

const NO_COARSE_CERTIFICATE: &str = "the coarse game gives none. Its evidence is the layers in result.json";

pub struct Run {
    folder: Folder,
    pub checkpoint: Checkpoint,
}

impl Run {
    /// Starts a run, or takes up the one that the folder holds if it asks the same. `wish` replaces the run's own.
    pub fn open(path: &Path, question: Question, wish: Option<Wish>) -> Result<Self> {
        if wish == Some(Wish::Every) && question.method == Method::Coarse {
            return Err(Error::Usage(format!("certificate: {NO_COARSE_CERTIFICATE}")));
        }
        let folder = Folder::lock(path)?;
        let mut checkpoint = folder.take_up(Checkpoint::new(question), |stored, asked| {
            stored.question.spelling().differences(&asked.question.spelling())
        })?;
        checkpoint.wish = wish.unwrap_or(checkpoint.wish);
        checkpoint.proofs.retain(|proof| proof.is_in(&folder));
        let mut run = Self { folder, checkpoint };
        run.checkpoint.is_finished &= wish != Some(Wish::Every) || run.uncertified().is_none();
        Ok(run)
    }

    /// `note` is told what is about to happen.
    pub fn answer(mut self, control: &Control, note: &dyn Fn(&str)) -> Result<Report> {
        let rules = self.checkpoint.question.setup.validate().map_err(runtime::error::Error::usage)?;
        let was_finished = self.checkpoint.is_finished;
        let pause = if was_finished { None } else { step_of(self.work(&rules, control, note))?.err() };
        let report =
            Report::new(&self.checkpoint, self.folder.path(), pause.map(|pause| (pause, control.memory)))?;
        if self.checkpoint.wish == Wish::Every
            && report.method == Method::Coarse
            && report.answer.is_settled()
        {
            note(&format!("no certificate: {NO_COARSE_CERTIFICATE}"));
        }
        self.folder.write_result(&report, was_finished, note)?;
        Ok(report)
    }

    fn work(&mut self, rules: &Rules, control: &Control, note: &dyn Fn(&str)) -> Work<()> {
        let question = self.checkpoint.question.clone();
        let mut planner = Planner::new(&question, rules, control, self.checkpoint.wish == Wish::Every);
        let mut mentioned = Vec::new();
        if let Some(attempt) = self.checkpoint.in_hand.as_ref().map(|in_hand| in_hand.attempt) {
            match planner.replacement(&self.checkpoint, attempt)? {
                Some(sweep) => {
                    note(&format!("dropping the {attempt}, which stood in for a sweep that now fits"));
                    self.begin(&sweep, note)?;
                }
                None => note(&format!("resuming the {attempt}")),
            }
        }
        loop {
            if let Some(in_hand) = self.checkpoint.in_hand.clone() {
                self.attempt(in_hand, rules, control, note)?;
            }
            if let Some(&Ended { attempt, seconds, .. }) = self.uncertified() {
                note(&format!("repeating the {attempt}, for its certificate"));
                self.checkpoint.in_hand = Some(InHand { attempt, seconds, planned: None, snapshot: None });
                self.checkpoint.write(&self.folder)?;
                continue;
            }
            let choice = planner.choose(&self.checkpoint)?;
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
                (None, Some(skipped)) => return Err(Pause::Memory(skipped.bytes).into()),
                (None, None) => {
                    self.checkpoint.is_finished = true;
                    return Ok(self.checkpoint.write(&self.folder)?);
                }
            }
        }
    }

    /// A decisive attempt that must be made again, as its certificate was asked for after it began.
    fn uncertified(&self) -> Option<&Ended> {
        let Checkpoint { wish, .. } = self.checkpoint;
        let decisive = self.checkpoint.decisive().into_iter().flatten();
        let mut unproved = decisive.filter(|ended| self.checkpoint.proof_of(ended).is_none());
        unproved.find(|ended| wish == Wish::Every && wish.covers(ended.attempt))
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

    fn attempt(
        &mut self,
        in_hand: InHand,
        rules: &Rules,
        control: &Control,
        note: &dyn Fn(&str),
    ) -> Work<()> {
        let InHand { attempt, planned, .. } = in_hand;
        let (checkpoint, folder, started) = (&mut self.checkpoint, &self.folder, Instant::now());
        let wants_proof = checkpoint.wish.covers(attempt);
        if wants_proof || !checkpoint.has_ended(attempt) {
            // How far threads search varies, so a budget that once sufficed might not again.
            let engine = match attempt.engine {
                Engine::Search { .. } if checkpoint.has_ended(attempt) => Engine::Search { budget: None },
                engine => engine,
            };
            let commit = &mut |news| {
                let seconds = in_hand.seconds + started.elapsed().as_secs_f64();
                match news {
                    News::Saved(snapshot) => {
                        checkpoint.in_hand =
                            Some(InHand { attempt, seconds, planned, snapshot: Some(snapshot) });
                    }
                    News::Ended(outcome) => checkpoint.end(Ended { attempt, seconds, outcome })?,
                    News::Proved(proof) => checkpoint.proofs.push(proof),
                }
                // Work on a certificate counts towards its attempt.
                for ended in checkpoint.ended.iter_mut().filter(|ended| ended.attempt == attempt) {
                    ended.seconds = seconds;
                }
                checkpoint.write(folder)
            };
            match (Attempt { engine, ..attempt }).run(
                rules,
                in_hand.snapshot.as_ref(),
                Context { folder, control, wants_proof, commit },
            ) {
                // A certificate that nobody asked for does not hold the run up.
                Err(Stop::Paused(pause @ Pause::Memory(_)))
                    if checkpoint.has_ended(attempt) && checkpoint.wish != Wish::Every =>
                {
                    note(&format!(
                        "no certificate for {}: {}",
                        attempt.target,
                        pause.in_words(control.memory)
                    ));
                }
                other => other?,
            }
        }
        checkpoint.in_hand = None;
        let decisive: Vec<_> = checkpoint.decisive_proofs().map(|proof| proof.target).collect();
        let outdone: Vec<_> =
            checkpoint.proofs.extract_if(.., |proof| !decisive.contains(&proof.target)).collect();
        checkpoint.write(folder)?;
        outdone.iter().for_each(|proof| proof.delete(folder));
        Ok(())
    }
}
