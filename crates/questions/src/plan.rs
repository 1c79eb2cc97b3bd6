//! A run's cost, set against the memory and the disk that it would have.

use std::path::Path;

use results::AskedRules;
use runtime::control::{bytes_in_words, need_in_words};
use runtime::error::{Error, Result};
use serde::Serialize;

use crate::askable::Askable;
use crate::cost::{Cost, Machine};
use crate::runner::Runner;

const MOST_RANKS: u64 = 1 << 16;

/// A run's cost, set against the memory and the disk that it would have.
#[derive(Debug, Serialize)]
pub struct Plan {
    /// What the run would take.
    #[serde(flatten)]
    pub cost: Cost,
    /// Whether the memory and the disk are enough.
    pub fits: bool,
    /// In words: each thing that the run would have too little of.
    #[serde(skip)]
    pub shortages: Vec<String>,
    /// The memory that it would have.
    pub memory_limit_bytes: u64,
    /// Where the run folder is, if that is known.
    pub free_disk_bytes: Option<u64>,
    /// On each node.
    pub threads: usize,
    /// The nodes of a cluster that would share it.
    pub ranks: u64,
    /// What was asked about.
    pub rules: AskedRules,
    /// The command line that makes the run.
    pub command: String,
}

impl Plan {
    /// For a run in `folder`, shared among `ranks` processes that each have the runner's limits.
    /// It measures this machine for a second or two, and writes nothing to the folder.
    pub fn new<Q: Askable>(
        question: &Q,
        preferences: &Q::Preferences,
        folder: &Path,
        runner: &Runner,
        ranks: u64,
    ) -> Result<Self> {
        if !(1..=MOST_RANKS).contains(&ranks) {
            return Err(Error::Usage(format!("ranks: give 1 to {MOST_RANKS}, not {ranks}")));
        }
        let (machine, mut history) = (Machine { ranks, ..runner.machine(folder) }, Q::History::default());
        question.prefer(&mut history, preferences)?;
        let command = question.command(&history);
        let cost = runner.run(move |_| question.cost(&history, &machine))?;
        let cost =
            cost.ok_or_else(|| Error::Usage(format!("the cost of `{}` cannot be foreseen", Q::COMMAND)))?;
        let free_disk_bytes = machine.free_disk;
        let needs = [
            ("memory", cost.least_memory_bytes, Some(machine.memory)),
            ("disk", cost.disk_bytes, free_disk_bytes),
        ];
        let shortages = Vec::from_iter(needs.into_iter().filter_map(|(what, needed, there)| {
            let there = there.filter(|&there| there < needed)?;
            Some(format!("it needs {} of {what}, and has {}", need_in_words(needed), bytes_in_words(there)))
        }));
        Ok(Self {
            cost,
            fits: shortages.is_empty(),
            shortages,
            memory_limit_bytes: machine.memory,
            free_disk_bytes,
            threads: machine.threads,
            ranks,
            rules: question.asked_rules(),
            command,
        })
    }
}
