//! What a run for a verdict has done: the attempts that have ended, the one in hand, and the proofs.

use certificate::Proof;
use results::{Method, Verdict};
use rules::{Rules, Tile};
use runtime::control::to_milliseconds;
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use store::{Folder, Part};
use sweep::Sweep;

use super::attempt::{Attempt, AttemptOutcome, Snapshot};
use super::question::VerdictQuestion;
use crate::storage::EngineRecord;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub ended: Vec<Ended>,
    /// An attempt that is also among the ended ones is in hand for its certificate.
    pub in_hand: Option<InHand>,
    /// The question is settled, or every attempt has been made.
    pub is_finished: bool,
    pub certificates: Certificates,
    pub proofs: Vec<Proof>,
}

/// Which verdicts get a certificate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Certificates {
    #[default]
    FromSearch,
    Every,
    None,
}

impl Certificates {
    pub fn covers(self, attempt: Attempt) -> bool {
        matches!(
            (self, attempt.method()),
            (Self::FromSearch | Self::Every, Method::Search) | (Self::Every, Method::Sweep)
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ended {
    pub attempt: Attempt,
    pub seconds: f64,
    pub outcome: AttemptOutcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InHand {
    pub attempt: Attempt,
    pub seconds: f64,
    /// For a sweep, the afterstates that it plans to decide.
    pub planned: Option<u64>,
    #[serde(skip)]
    pub snapshot: Option<Snapshot>,
}

impl crate::askable::History for History {
    fn seconds(&self) -> f64 {
        let ended = self.ended.iter().map(|ended| ended.seconds);
        let all = ended.chain(self.unfinished().map(|in_hand| in_hand.seconds));
        all.fold(0.0, |total, seconds| total + to_milliseconds(seconds))
    }

    fn has_findings(&self) -> bool {
        self.decisive().iter().any(Option::is_some)
    }

    fn engine_record(&self) -> Option<EngineRecord> {
        self.snapshot().map(Snapshot::to_record)
    }

    fn parts(&self) -> Vec<Part> {
        self.snapshot().map_or(Vec::new(), Snapshot::parts)
    }
}

impl History {
    pub fn restore(&mut self, record: &EngineRecord) -> std::result::Result<(), String> {
        let in_hand = self.in_hand.as_mut().ok_or("it has an engine's record, but no attempt in hand")?;
        in_hand.snapshot = Some(Snapshot::from_record(record)?);
        Ok(())
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.in_hand.as_ref()?.snapshot.as_ref()
    }

    /// The attempt in hand, unless it has ended and is only being repeated.
    pub fn unfinished(&self) -> Option<&InHand> {
        self.in_hand.as_ref().filter(|in_hand| !self.has_ended(in_hand.attempt))
    }

    pub fn proved(&self, verdict: Verdict) -> impl Iterator<Item = &Ended> {
        self.ended.iter().filter(move |ended| ended.outcome.verdict == verdict)
    }

    /// An attempt that is made again must end as it did before.
    pub fn end(&mut self, ended: Ended) -> Result<()> {
        match self.ended.iter().find(|earlier| earlier.attempt == ended.attempt) {
            None => self.ended.push(ended),
            Some(earlier) if earlier.outcome.verdict == ended.outcome.verdict => {}
            Some(_) => {
                return Err(Error::Contradiction(format!(
                    "the {} gave `{}` when it was repeated. Start again in another folder",
                    ended.attempt, ended.outcome.verdict
                )));
            }
        }
        Ok(())
    }

    pub fn has_ended(&self, attempt: Attempt) -> bool {
        self.ended.iter().any(|ended| ended.attempt == attempt)
    }

    /// The attempts that the answer rests on: the highest target that is won, and the lowest that is lost.
    pub fn decisive(&self) -> [Option<&Ended>; 2] {
        let target = |ended: &&Ended| ended.attempt.target;
        [self.proved(Verdict::Always).max_by_key(target), self.proved(Verdict::NotAlways).min_by_key(target)]
    }

    pub fn proof_of(&self, ended: &Ended) -> Option<&Proof> {
        self.proofs.iter().find(|proof| proof.target == ended.attempt.target)
    }

    /// The proofs of the decisive attempts, the win first.
    pub fn decisive_proofs(&self) -> impl Iterator<Item = &Proof> {
        self.decisive().into_iter().flatten().filter_map(|ended| self.proof_of(ended))
    }

    /// A decisive attempt that must be made again, as its certificate was asked for after it began.
    pub fn uncertified(&self) -> Option<&Ended> {
        let mut unproved =
            self.decisive().into_iter().flatten().filter(|ended| self.proof_of(ended).is_none());
        unproved
            .find(|ended| self.certificates == Certificates::Every && self.certificates.covers(ended.attempt))
    }

    /// Forgets each proof that is no longer whole, and gives a warning that names its file.
    pub fn drop_faulty_proofs(&mut self, folder: &Folder) -> Vec<String> {
        let mut warnings = Vec::new();
        self.proofs.retain(|proof| {
            let Some(name) = proof.faulty_file(folder) else { return true };
            warnings.push(format!(
                "{} is missing or damaged, so the result no longer lists it. --certificate makes it again",
                folder.path().join(name).display()
            ));
            false
        });
        warnings
    }

    /// Deletes the layers of a sweep that has ended, and proofs that a better one has replaced or whose writing was cut short.
    pub fn delete_needless_files(&self, folder: &Folder) {
        if !matches!(self.snapshot(), Some(Snapshot::Sweep(_))) {
            Sweep::delete_layers_in(folder);
        }
        let settled = self.ended.iter().filter(|ended| ended.outcome.verdict != Verdict::Unknown);
        for Ended { attempt, outcome, .. } in settled.filter(|ended| self.proof_of(ended).is_none()) {
            let is_decisive = self.decisive().into_iter().flatten().any(|ended| ended.attempt == *attempt);
            if !is_decisive || self.in_hand.as_ref().is_some_and(|in_hand| in_hand.attempt == *attempt) {
                let names = Proof::names(outcome.verdict == Verdict::Always, attempt.target);
                names.iter().for_each(|name| folder.delete(name));
            }
        }
    }

    /// The least and the most that the largest guaranteed tile can be.
    pub fn bracket(&self, rules: &Rules) -> (Tile, Tile) {
        let targets = |verdict| self.proved(verdict).map(|ended| ended.attempt.target);
        let halved = |tile: Tile| Tile::from_exponent(tile.exponent() - 1);
        (
            targets(Verdict::Always).fold(rules.tile_at_start(), Tile::max),
            targets(Verdict::NotAlways).map(halved).fold(rules.tile_ceiling(), Tile::min),
        )
    }

    /// The targets whose verdict the question still needs, ascending.
    pub fn open_targets(&self, question: &VerdictQuestion) -> Vec<Tile> {
        let rules = &question.rules;
        if question.is_for_largest() {
            let (at_least, at_most) = self.bracket(rules);
            return (at_least.exponent() + 1..=at_most.min(Tile::MAX).exponent())
                .map(Tile::from_exponent)
                .collect();
        }
        let is_open = self.ended.iter().all(|ended| ended.outcome.verdict == Verdict::Unknown);
        Vec::from_iter(is_open.then_some(rules.target))
    }
}
