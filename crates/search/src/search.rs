//! The search as callers use it. It picks the smallest packed board that holds the game.

use rules::board::fits_nibbles;
use rules::{Grid, Rules};
use runtime::control::{Control, Step, Work};
use runtime::error::Result;
use store::Folder;

use crate::engine::{Conclusion, Engine, SearchSnapshot};

pub struct Search(Packing);

enum Packing {
    Narrow(Engine<u64>),
    Wide(Engine<u128>),
}

macro_rules! on_engine {
    ($packing:expr, $engine:ident => $call:expr) => {
        match $packing {
            Packing::Narrow($engine) => $call,
            Packing::Wide($engine) => $call,
        }
    };
}

impl Search {
    /// `budget` is the most afterstates to settle.
    pub fn new(rules: &Rules, budget: Option<u64>) -> Self {
        Self(match fits_nibbles(rules) {
            true => Packing::Narrow(Engine::new(rules, budget)),
            false => Packing::Wide(Engine::new(rules, budget)),
        })
    }

    /// Works until the search ends or must pause.
    pub fn advance(&mut self, control: &Control) -> Step<Conclusion> {
        on_engine!(&mut self.0, engine => engine.advance(control))
    }

    /// How many afterstates are known to be safe or lost.
    pub fn settled(&self) -> u64 {
        on_engine!(&self.0, engine => engine.settled())
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        on_engine!(&self.0, engine => engine.bytes())
    }

    /// The bytes of memory, and of disk, that it would take to settle this many afterstates.
    pub fn bytes_for(&self, settled: u64) -> (u64, u64) {
        on_engine!(&self.0, engine => engine.bytes_for(settled))
    }

    /// Whether an afterstate that has not won is safe, if that is settled.
    pub fn is_safe(&self, afterstate: &Grid, phase: usize) -> Option<bool> {
        on_engine!(&self.0, engine => engine.is_safe(afterstate, phase))
    }

    /// Writes what has been settled since the last call.
    pub fn save(&mut self, folder: &Folder) -> Result<SearchSnapshot> {
        on_engine!(&mut self.0, engine => engine.save(folder))
    }

    /// Loads a snapshot into a new search. If this fails, the search must be dropped.
    pub fn restore(&mut self, folder: &Folder, snapshot: &SearchSnapshot, control: &Control) -> Work<()> {
        on_engine!(&mut self.0, engine => engine.restore(folder, snapshot, control))
    }
}
