//! Writes a strategy out, from any engine that can say which afterstates are safe.
//!
//! One walk over the proof makes two files: the certificate, which holds only choices, for the
//! checker; and the strategy, which holds the boards, for looking moves up.

mod file;
mod prover;
mod strategy;
#[cfg(test)]
mod tests;

use std::fs;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use checker::Claim;
use rules::board::{Expander, Key, Word};
use runtime::control::{Control, Work};

use prover::Prover;
use rules::{Grid, Rules, Tile};
use store::{Extent, Folder, Log, is_whole};
pub use strategy::{Standing, Strategy};

/// Whether an afterstate is safe, if that is known.
pub type Oracle<'a, W> = &'a (dyn Fn(Key<W>) -> Option<bool> + Sync);

/// A certificate and a strategy in a run folder. It is part of the checkpoint's format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub target: Tile,
    pub is_always: bool,
    pub choices: u64,
    pub bytes: u64,
    /// The start state that the adversary chose.
    pub start: Option<String>,
    strategy_bytes: u64,
    sections: Extent,
}

impl Proof {
    /// `held` is the memory that the oracle takes.
    pub fn write<W: Word>(
        rules: &Rules,
        is_always: bool,
        (oracle, held): (Oracle<W>, u64),
        folder: &Folder,
        control: &Control,
    ) -> Work<Self> {
        let claim = if is_always { Claim::Always } else { Claim::NotAlways };
        let mut proof = Self {
            target: rules.target,
            is_always,
            choices: 0,
            bytes: 0,
            start: None,
            strategy_bytes: 0,
            sections: Extent::default(),
        };
        let path = folder.path().join(proof.strategy_name());
        let mut write = || {
            let mut strategy = strategy::Writer::new(Log::reopen(&path, 0)?);
            let (choices, start) =
                Prover::new(rules, claim, oracle, control, held, Some(&mut strategy)).prove()?;
            (proof.strategy_bytes, proof.sections) = strategy.finish()?;
            let bytes = choices.to_file(rules, claim);
            (proof.choices, proof.bytes) = (choices.count, bytes.len() as u64);
            proof.start = start.map(|start| start.to_string());
            Ok(folder.write_file(&proof.name(), &bytes)?)
        };
        let written: Work<()> = write();
        if written.is_err() {
            let _ = fs::remove_file(path);
        }
        written.map(|()| proof)
    }

    pub fn name(&self) -> String {
        format!("{}.cert", self.stem())
    }

    fn strategy_name(&self) -> String {
        format!("{}.table", self.stem())
    }

    fn stem(&self) -> String {
        format!("{}-{}", if self.is_always { "always" } else { "not-always" }, self.target)
    }

    /// Whether the certificate is whole, and the strategy has its length. The strategy's records are checked as they are read.
    pub fn is_in(&self, folder: &Folder) -> bool {
        let has_length = |name: String, length| {
            fs::metadata(folder.path().join(name)).is_ok_and(|file| file.len() == length)
        };
        has_length(self.name(), self.bytes)
            && has_length(self.strategy_name(), self.strategy_bytes)
            && is_whole(&folder.path().join(self.name()))
    }

    pub fn delete(&self, folder: &Folder) {
        for name in [self.name(), self.strategy_name()] {
            let _ = fs::remove_file(folder.path().join(name));
        }
    }
}

/// The certificate that the target is possible, by a game that passes through these afterstates.
pub fn witness(rules: &Rules, start: Grid, afterstates: &[Grid], control: &Control) -> Work<Vec<u8>> {
    let expander = Expander::<u128>::new(rules);
    let played: FxHashSet<_> = afterstates.iter().map(|after| expander.key(u128::pack(after), 0)).collect();
    let oracle = |key| played.contains(&key).then_some(true);
    let prover = Prover::new(rules, Claim::Possible, &oracle, control, 0, None);
    Ok(prover.prove_from(Some(start))?.to_file(rules, Claim::Possible))
}
