//! The afterstates of a proof, stored so that one can be looked up without reading the rest.
//!
//! The file has one sorted set of boards for each tile sum, phase and [`Standing`], and ends with a list of
//! these *sections*. The phase is the player's place in a list of keys, and is 0 for any other player.

use rules::board::{Expander, Key, Word, fits_nibbles};
use rules::{Grid, Rules};
use runtime::error::Result;
use store::{BoardSet, EncodedBlock, Extent, Log};

/// Boards in a block. A look-up decodes one whole block.
const BLOCK: usize = 4096;

/// What a strategy knows of an afterstate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The proof passes through it, so it is safe in a proof of `always` and lost in one of `not-always`.
    InProof,
    /// The proof chose another move, but the engine knew this one to be safe.
    Safe,
    /// Likewise, but known to be lost.
    Lost,
}

impl Standing {
    pub const ALL: [Self; 3] = [Self::InProof, Self::Safe, Self::Lost];
}

/// The afterstates of one layer that have one phase and one standing.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Section {
    sum: u64,
    phase: u32,
    standing: u32,
    boards: Extent,
}

pub(crate) struct Writer {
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
            let mut set = BoardSet::default();
            for block in keys.chunks(BLOCK) {
                set.push(
                    &self.log,
                    &EncodedBlock::new(&block.iter().map(|key| key.board).collect::<Vec<_>>()),
                )?;
            }
            let (phase, standing) = (keys[0].phase.into(), standing as u32);
            self.sections.push(Section { sum, phase, standing, boards: set.save(&self.log)? });
        }
        Ok(())
    }

    /// The file's length, and where its list of sections is.
    pub fn finish(self) -> Result<(u64, Extent)> {
        let sections = self.log.append_list(&self.sections)?;
        Ok((self.log.sync()?, sections))
    }

    /// For a strategy that is used at once, and not kept.
    pub fn into_strategy(self, rules: &Rules) -> Result<Strategy> {
        let sections = self.log.append_list(&self.sections)?;
        self.log.flush()?;
        Strategy::open(self.log, sections, rules)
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
    pub(crate) fn open(log: Log, sections: Extent, rules: &Rules) -> Result<Self> {
        let boards = match fits_nibbles(rules) {
            true => Boards::Narrow(Expander::new(rules)),
            false => Boards::Wide(Expander::new(rules)),
        };
        Ok(Self { sections: log.read_list(sections)?, log, boards })
    }

    /// The standing of each afterstate, which has not won, at its phase. Each block is read at most once.
    pub fn standings(&self, afterstates: &[(Grid, usize)]) -> Result<Vec<Option<Standing>>> {
        match &self.boards {
            Boards::Narrow(expander) => self.find(expander, afterstates),
            Boards::Wide(expander) => self.find(expander, afterstates),
        }
    }

    fn find<W: Word>(
        &self,
        expander: &Expander<W>,
        afterstates: &[(Grid, usize)],
    ) -> Result<Vec<Option<Standing>>> {
        let mut queries = Vec::from_iter(afterstates.iter().enumerate().map(|(place, (grid, phase))| {
            ((grid.sum(), *phase as u32), expander.key(W::pack(grid), *phase).board, place)
        }));
        queries.sort_unstable();
        let mut standings = vec![None; afterstates.len()];
        for queries in queries.chunk_by(|a, b| a.0 == b.0) {
            let (sum, phase) = queries[0].0;
            let from_layer = &self.sections[self.sections.partition_point(|section| section.sum < sum)..];
            let layer = from_layer.iter().take_while(|section| section.sum == sum);
            for section in layer.filter(|section| section.phase == phase) {
                let boards = queries.iter().map(|&(_, board, _)| board);
                let found = BoardSet::load(&self.log, section.boards)?.contains_each(&self.log, boards)?;
                for (&(.., place), _) in queries.iter().zip(found).filter(|&(_, is_found)| is_found) {
                    standings[place] = Standing::ALL.get(section.standing as usize).copied();
                }
            }
        }
        Ok(standings)
    }
}
