//! The two files of a proof in a run folder: how they are made, found and checked for damage.

use std::fs;

use checker::Claim;
use rules::board::{Expander, Key, Word, fits_nibbles};
use rules::{Grid, Rules, Tile};
use runtime::control::{Control, Work};
use runtime::error::Result;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use store::{Extent, Folder, Log, is_whole};

use crate::prover::Prover;
use crate::strategy::{Strategy, Writer};

/// An engine that has finished, as the source of a proof.
pub struct Oracle<'a> {
    /// Whether an afterstate is safe at a phase, if the engine knows.
    pub is_safe: &'a (dyn Fn(&Grid, usize) -> Option<bool> + Sync),
    /// The memory that the engine holds meanwhile.
    pub bytes: u64,
}

/// A certificate and a strategy in a run folder. The checkpoint stores it by its field names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub target: Tile,
    pub is_always: bool,
    pub choices: u64,
    pub bytes: u64,
    /// The start state that the adversary chose.
    pub start: Option<String>,
    pub(crate) strategy_bytes: u64,
    pub(crate) sections: Extent,
}

impl Proof {
    pub fn write(
        rules: &Rules,
        is_always: bool,
        oracle: &Oracle,
        folder: &Folder,
        control: &Control,
    ) -> Work<Self> {
        let written = match fits_nibbles(rules) {
            true => Self::write_packed::<u64>(rules, is_always, oracle, folder, control),
            false => Self::write_packed::<u128>(rules, is_always, oracle, folder, control),
        };
        written.inspect_err(|_| folder.delete(&Self::names(is_always, rules.target)[1]))
    }

    fn write_packed<W: Word>(
        rules: &Rules,
        is_always: bool,
        oracle: &Oracle,
        folder: &Folder,
        control: &Control,
    ) -> Work<Self> {
        let claim = if is_always { Claim::Always } else { Claim::NotAlways };
        let [name, strategy_name] = Self::names(is_always, rules.target);
        let is_safe =
            |Key { board, phase }: Key<W>| (oracle.is_safe)(&board.unpack(rules.shape), phase.into());
        let mut strategy = Writer::new(Log::reopen(&folder.path().join(strategy_name), 0)?);
        let (choices, start) =
            Prover::new(rules, claim, &is_safe, control, oracle.bytes, Some(&mut strategy)).prove()?;
        let ((strategy_bytes, sections), bytes) = (strategy.finish()?, choices.to_file(rules, claim));
        folder.write_file(&name, &bytes)?;
        Ok(Self {
            target: rules.target,
            is_always,
            choices: choices.count,
            bytes: bytes.len() as u64,
            start: start.map(|start| start.to_string()),
            strategy_bytes,
            sections,
        })
    }

    /// The file names of the certificate and of the strategy.
    pub fn names(is_always: bool, target: Tile) -> [String; 2] {
        let verdict = if is_always { "always" } else { "not-always" };
        ["cert", "table"].map(|extension| format!("{verdict}-{target}.{extension}"))
    }

    /// The file name of the certificate.
    pub fn name(&self) -> String {
        let [name, _] = Self::names(self.is_always, self.target);
        name
    }

    /// The name of a file of this proof that is missing or damaged. Of the strategy only the length is
    /// checked here, and each of its records as it is read.
    pub fn faulty_file(&self, folder: &Folder) -> Option<String> {
        let [name, strategy_name] = Self::names(self.is_always, self.target);
        let length = |name: &str| fs::metadata(folder.path().join(name)).ok().map(|file| file.len());
        if length(&name) != Some(self.bytes) || !is_whole(&folder.path().join(&name)) {
            return Some(name);
        }
        (length(&strategy_name) != Some(self.strategy_bytes)).then_some(strategy_name)
    }

    /// `rules` have the proof's target.
    pub fn strategy(&self, folder: &Folder, rules: &Rules) -> Result<Strategy> {
        let [_, name] = Self::names(self.is_always, self.target);
        Strategy::open(Log::look_at(&folder.path().join(name), self.strategy_bytes)?, self.sections, rules)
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
