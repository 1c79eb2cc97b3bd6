//! Makes one attempt after another, until the question is settled or the work must stop.

use std::time::Instant;

use results::Verdict;
use runtime::control::{Pause, Stop, Work};
use runtime::error::Result;

use super::attempt::{Attempt, Engine};
use super::engines::{News, Workplace};
use super::history::{Certificates, Ended, History, InHand};
use super::planner::{Candidate, Planner, is_endless_search};
use super::question::VerdictQuestion;
use crate::askable::Context;
use crate::cost::Machine;

pub fn work(question: &VerdictQuestion, history: &mut History, context: &Context<History>) -> Work<()> {
    let Context { control, note, save, folder, .. } = *context;
    let machine = Machine::at_work(control, folder.path());
    let mut planner = Planner::new(question, control, machine, history.certificates == Certificates::Every);
    let mut mentioned = Vec::new();
    if let Some(attempt) = history.in_hand.as_ref().map(|in_hand| in_hand.attempt) {
        match planner.replacement(history, attempt)? {
            Some(sweep) => {
                note(&format!("dropping the {attempt}, which stood in for a sweep that now fits"));
                begin(&sweep, history, context)?;
            }
            None => note(&format!("resuming the {attempt}")),
        }
    }
    loop {
        if let Some(in_hand) = history.in_hand.clone() {
            let attempt = in_hand.attempt;
            let finished = finish(question, in_hand, history, context);
            // A search cannot say how much memory is enough, but the sweep that it stands in for can.
            if matches!(finished, Err(Stop::Paused(Pause::Outgrown(_))))
                && is_endless_search(attempt)
                && let Some(shortage @ Pause::Memory(needed)) = planner.choose(history)?.shortage()
                && needed < u64::MAX
            {
                return Err(shortage.into());
            }
            finished?;
        }
        if let Some(&Ended { attempt, seconds, .. }) = history.uncertified() {
            note(&format!("repeating the {attempt}, for its certificate"));
            history.in_hand = Some(InHand { attempt, seconds, planned: None, snapshot: None });
            save(history)?;
            continue;
        }
        let choice = planner.choose(history)?;
        match choice.shortage().filter(|_| choice.is_stuck()) {
            Some(shortage @ Pause::Disk { .. }) if control.time_left().is_none() => {
                return Err(shortage.into());
            }
            Some(Pause::Disk { .. }) if choice.next.is_none() => {
                planner.ignore_the_disk();
                continue;
            }
            _ => {}
        }
        let skipped = choice.too_large.first().and_then(|skipped| Some((skipped.attempt, skipped.shortage?)));
        if let Some((attempt, shortage)) = skipped.filter(|(attempt, _)| !mentioned.contains(attempt)) {
            note(&format!("the {attempt} does not fit: {}", shortage.in_words(control.memory)));
            mentioned.push(attempt);
        }
        match (&choice.next, choice.shortage()) {
            (Some(next), _) => begin(next, history, context)?,
            (None, Some(shortage)) => return Err(shortage.into()),
            (None, None) => {
                history.is_finished = true;
                return Ok(save(history)?);
            }
        }
    }
}

/// Takes an attempt in hand.
fn begin(candidate: &Candidate, history: &mut History, context: &Context<History>) -> Result<()> {
    let &Candidate { attempt, boards, unplanned_below, .. } = candidate;
    let cost = boards.map(|boards| format!(": up to {boards} afterstates"));
    let beyond = unplanned_below.map(|sum| format!(", and more if safe boards outlast the sum {sum}"));
    (context.note)(&format!(
        "starting the {attempt}{}{}",
        cost.unwrap_or_default(),
        beyond.unwrap_or_default()
    ));
    history.in_hand = Some(InHand { attempt, seconds: 0.0, planned: boards, snapshot: None });
    (context.save)(history)
}

/// Runs the attempt in hand to its end, and writes its certificate if one is wanted.
fn finish(
    question: &VerdictQuestion,
    in_hand: InHand,
    history: &mut History,
    &Context { folder, control, plan, note, save }: &Context<History>,
) -> Work<()> {
    let (attempt, planned, started) = (in_hand.attempt, in_hand.planned, Instant::now());
    let wants_proof = history.certificates.covers(attempt);
    if wants_proof || !history.has_ended(attempt) {
        // How far threads search varies, so a budget that once sufficed might not again.
        let engine = match attempt.engine {
            Engine::Search { .. } if history.has_ended(attempt) => Engine::Search { budget: None },
            engine => engine,
        };
        let was_searched = history.ended.iter().any(|Ended { attempt: earlier, outcome, .. }| {
            earlier.target == attempt.target
                && earlier.pass().is_none()
                && outcome.verdict == Verdict::Unknown
        });
        let commit = &mut |news| {
            let seconds = in_hand.seconds + started.elapsed().as_secs_f64();
            match news {
                News::Saved(snapshot) => {
                    history.in_hand = Some(InHand { attempt, seconds, planned, snapshot: Some(snapshot) });
                }
                News::Released => {
                    history.in_hand = Some(InHand { attempt, seconds, planned, snapshot: None })
                }
                News::Ended(outcome) => history.end(Ended { attempt, seconds, outcome })?,
                News::Proved(proof) => history.proofs.push(proof),
            }
            // Work on a certificate counts towards its attempt.
            for ended in history.ended.iter_mut().filter(|ended| ended.attempt == attempt) {
                ended.seconds = seconds;
            }
            save(history)
        };
        let workplace = Workplace { folder, control, plan, wants_proof, was_searched, commit };
        match (Attempt { engine, ..attempt }).run(&question.rules, in_hand.snapshot.as_ref(), workplace) {
            // A certificate that nobody asked for does not hold the run up.
            Err(Stop::Paused(pause @ (Pause::Memory(_) | Pause::Outgrown(_))))
                if history.has_ended(attempt) && history.certificates != Certificates::Every =>
            {
                note(&format!("no certificate for {}: {}", attempt.target, pause.in_words(control.memory)));
            }
            other => other?,
        }
    }
    history.in_hand = None;
    history.proofs = history.decisive_proofs().cloned().collect();
    save(history)?;
    history.delete_needless_files(folder);
    Ok(())
}
