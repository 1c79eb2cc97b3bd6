//! The state of a run. Its layout is a stored format: see `docs/formats.md` before changing a field.

use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, Outcome, Snapshot};
use super::{Method, Question, Verdict};
use crate::certificate::Proof;
use rules::{Rules, Tile};
use runtime::error::{Error, Result};
use store::{Folder, Magic, Stored};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub question: Question,
    pub ended: Vec<Ended>,
    /// An attempt that is also among the ended ones is in hand for its certificate.
    pub in_hand: Option<InHand>,
    /// The question is settled, or every attempt has been made.
    pub is_finished: bool,
    pub wish: Wish,
    pub proofs: Vec<Proof>,
}

/// Which verdicts get a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wish {
    FromSearch,
    Every,
    None,
}

impl Wish {
    pub fn covers(self, attempt: Attempt) -> bool {
        matches!(
            (self, attempt.method()),
            (Self::FromSearch | Self::Every, Method::Search) | (Self::Every, Method::Sweep)
        )
    }
}

impl Stored for Checkpoint {
    const MAGIC: &Magic = b"S2048CKP";
    const VERSION: u32 = 2;
    type First = (Question, Vec<Ended>, Option<InHand>, bool);
}

impl From<<Self as Stored>::First> for Checkpoint {
    fn from((question, ended, in_hand, is_finished): <Self as Stored>::First) -> Self {
        Self { question, ended, in_hand, is_finished, wish: Wish::FromSearch, proofs: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ended {
    pub attempt: Attempt,
    pub seconds: f64,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InHand {
    pub attempt: Attempt,
    pub seconds: f64,
    /// For a sweep, the afterstates that it plans to decide.
    pub planned: Option<u64>,
    pub snapshot: Option<Snapshot>,
}

impl Checkpoint {
    pub fn new(question: Question) -> Self {
        (question, Vec::new(), None, false).into()
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        let snapshot = self.in_hand.as_ref().and_then(|in_hand| in_hand.snapshot.as_ref());
        folder.write_checkpoint(self, &snapshot.map_or(Vec::new(), Snapshot::parts))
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
                return Err(Error::Failed(format!(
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

    /// The highest win and the lowest loss.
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
    pub fn open_targets(&self, rules: &Rules) -> Vec<Tile> {
        if self.question.is_for_largest() {
            let (at_least, at_most) = self.bracket(rules);
            return (at_least.exponent() + 1..=at_most.min(Tile::MAX).exponent())
                .map(Tile::from_exponent)
                .collect();
        }
        let is_open = self.ended.iter().all(|ended| ended.outcome.verdict == Verdict::Unknown);
        Vec::from_iter(is_open.then_some(rules.target))
    }
}
