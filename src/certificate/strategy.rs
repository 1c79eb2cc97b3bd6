//! The afterstates of a proof, stored so that one can be looked up without reading the rest.

use super::Proof;
use rules::board::{Expander, Key, Word, fits_nibbles};
use rules::{Grid, Rules};
use runtime::error::Result;
use store::{Draft, Extent, Folder, Log, Shelf};

const BLOCK: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// As the proof claims, and the strategy goes on from here.
    InProof,
    /// The outcome of a move that the proof passed over.
    Safe,
    Lost,
}

impl Standing {
    pub const ALL: [Self; 3] = [Self::InProof, Self::Safe, Self::Lost];
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Section {
    sum: u64,
    phase: u32,
    standing: u32,
    shelf: Extent,
}

pub struct Writer {
    log: Log,
    sections: Vec<Section>,
}

impl Writer {
    pub fn new(log: Log) -> Self {
        Self { log, sections: Vec::new() }
    }

    /// Sums ascend from call to call, and `keys` by phase and then by board.
    pub fn add<W: Word>(&mut self, sum: u64, standing: Standing, keys: &[Key<W>]) -> Result<()> {
        for keys in keys.chunk_by(|a, b| a.phase == b.phase) {
            let mut shelf = Shelf::default();
            for block in keys.chunks(BLOCK) {
                shelf.push(&self.log, &Draft::new(&block.iter().map(|key| key.board).collect::<Vec<_>>()))?;
            }
            let (phase, standing) = (keys[0].phase.into(), standing as u32);
            self.sections.push(Section { sum, phase, standing, shelf: shelf.save(&self.log)? });
        }
        Ok(())
    }

    /// The file's length, and where its list of sections is.
    pub fn finish(self) -> Result<(u64, Extent)> {
        let sections = self.log.append_list(&self.sections)?;
        Ok((self.log.sync()?, sections))
    }
}

pub struct Strategy {
    log: Log,
    sections: Vec<Section>,
    boards: Boards,
}

enum Boards {
    Narrow(Expander<u64>),
    Wide(Expander<u128>),
}

impl Strategy {
    /// `rules` have the proof's target.
    pub fn open(folder: &Folder, rules: &Rules, proof: &Proof) -> Result<Self> {
        let log = Log::look_at(&folder.path().join(proof.strategy_name()), proof.strategy_bytes)?;
        let boards = match fits_nibbles(rules) {
            true => Boards::Narrow(Expander::new(rules)),
            false => Boards::Wide(Expander::new(rules)),
        };
        Ok(Self { sections: log.read_list(proof.sections)?, log, boards })
    }

    /// For an afterstate that has not won.
    pub fn standing(&self, afterstate: &Grid, phase: usize) -> Result<Option<Standing>> {
        match &self.boards {
            Boards::Narrow(expander) => {
                self.find(afterstate.sum(), expander.key(Word::pack(afterstate), phase))
            }
            Boards::Wide(expander) => {
                self.find(afterstate.sum(), expander.key(Word::pack(afterstate), phase))
            }
        }
    }

    fn find<W: Word>(&self, sum: u64, key: Key<W>) -> Result<Option<Standing>> {
        let from_layer = &self.sections[self.sections.partition_point(|section| section.sum < sum)..];
        for section in from_layer.iter().take_while(|section| section.sum == sum) {
            if section.phase == u32::from(key.phase)
                && Shelf::load(&self.log, section.shelf)?.contains(&self.log, key.board)?
            {
                return Ok(Standing::ALL.get(section.standing as usize).copied());
            }
        }
        Ok(None)
    }
}
