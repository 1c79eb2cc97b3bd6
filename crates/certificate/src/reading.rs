//! Turns a certificate back into something that can be played or shown.
//!
//! A certificate holds choices and no boards. The checker makes the boards as it verifies the file, so they
//! are taken from its walk, and nothing is ever read from a certificate that is not valid. They wait in a
//! temporary file, so reading a certificate takes little more memory than checking it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use checker::{Board, Claim, Fault, Side};
use rules::board::{Expander, Key, Word, fits_nibbles};
use rules::{Grid, Play, Rules, Setup, Tile};
use runtime::control::base_bytes;
use runtime::error::{Error, Result};
use store::{Extent, Log};

use crate::proof::Proof;
use crate::strategy::{Standing, Strategy, Writer};

/// The afterstates in one record of the temporary file.
const RECORD: usize = 4096;

/// A valid certificate, with the boards of all the games that it allows.
pub struct Certificate {
    pub rules: Rules,
    pub claim: Claim,
    choices: u64,
    bytes: u64,
    boards: Boards,
}

/// A board of the walk, with the player's place in a list of keys.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Visited {
    exponents: Board,
    phase: u8,
}

/// What is kept of the checker's walk, which goes by ascending tile sum.
struct Boards {
    last_opening: Option<Visited>,
    /// The first state of each tile sum. Of a single game, those are all its states.
    states: Vec<Visited>,
    /// The afterstates are in these `records` of `log`, and then in `unwritten`.
    log: Log,
    records: Vec<Extent>,
    unwritten: Vec<Visited>,
}

impl Visited {
    fn sum(&self) -> u64 {
        self.exponents.iter().filter(|&&exponent| exponent > 0).map(|exponent| 1 << exponent).sum()
    }

    fn grid(&self, rules: &Rules) -> Grid {
        let tile_in =
            |cell: usize| (self.exponents[cell] > 0).then(|| Tile::from_exponent(self.exponents[cell]));
        Grid::from_fn(rules.shape, tile_in)
    }
}

impl Boards {
    fn new() -> Result<Self> {
        let log = Log::nameless(&std::env::temp_dir())?;
        Ok(Self { last_opening: None, states: Vec::new(), log, records: Vec::new(), unwritten: Vec::new() })
    }

    fn add(&mut self, side: Side, board: Visited) -> Result<()> {
        match side {
            Side::Opening => self.last_opening = Some(board),
            Side::Player if self.states.last().is_some_and(|last| last.sum() == board.sum()) => {}
            Side::Player => self.states.push(board),
            Side::Adversary => self.unwritten.push(board),
        }
        if self.unwritten.len() == RECORD {
            self.records.push(self.log.append_list(&self.unwritten)?);
            self.unwritten.clear();
        }
        Ok(())
    }

    /// In pieces, in the order of the walk.
    fn afterstates(&self) -> impl Iterator<Item = Result<Vec<Visited>>> {
        self.records.iter().map(|&record| self.log.read_list(record)).chain([Ok(self.unwritten.clone())])
    }
}

impl Certificate {
    /// Whether this file starts as a certificate does.
    pub fn is_at(path: &Path) -> bool {
        let mut magic = [0; 8];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && &magic == b"S2048CRT"
    }

    /// `None` if checking it takes more than `memory`, which is for the whole process.
    pub fn read(path: &Path, memory: u64) -> Result<Option<Self>> {
        let name = path.display();
        let unreadable = |cause| Error::Usage(format!("cannot read {name}: {cause}"));
        let invalid = |why| Error::Usage(format!("{name} is not a valid certificate: {why}"));
        let file = File::open(path).map_err(unreadable)?;
        let bytes = file.metadata().map_err(unreadable)?.len();
        let mut boards = Boards::new()?;
        let mut kept = Ok(());
        let checked =
            checker::check_each(file, memory.saturating_sub(base_bytes(0)), |side, phase, board| {
                if kept.is_ok() {
                    kept = boards.add(side, Visited { exponents: *board, phase: phase as u8 });
                }
            });
        let header = match checked {
            Ok(verified) => verified.header,
            Err(Fault::TooLarge) => return Ok(None),
            Err(Fault::Unreadable(cause)) => return Err(unreadable(cause)),
            Err(Fault::Invalid(why)) => return Err(invalid(why)),
        };
        kept?;
        let setup: Setup =
            serde_json::from_value(serde_json::json!(header.rules)).expect("both have the config keys");
        let rules = setup.validate().map_err(|why| invalid(why.to_string()))?;
        Ok(Some(Self { rules, claim: header.claim, choices: header.choices, bytes, boards }))
    }

    /// What a run would have kept with this proof of `always` or `not-always`. The strategy's file has no name,
    /// and so goes with the process.
    pub fn proof(&self) -> Result<(Proof, Strategy)> {
        let strategy =
            if fits_nibbles(&self.rules) { self.strategy::<u64>() } else { self.strategy::<u128>() }?;
        let is_always = self.claim == Claim::Always;
        let start = self.boards.last_opening.filter(|_| !is_always);
        let proof = Proof {
            target: self.rules.target,
            is_always,
            choices: self.choices,
            bytes: self.bytes,
            start: start.map(|start| start.grid(&self.rules).to_string()),
            strategy_bytes: 0,
            sections: Extent::default(),
        };
        Ok((proof, strategy))
    }

    /// It holds one layer at a time, which is less than the checker held.
    fn strategy<W: Word>(&self) -> Result<Strategy> {
        let expander = Expander::<W>::new(&self.rules);
        let mut writer = Writer::new(Log::nameless(&std::env::temp_dir())?);
        let mut write = |sum, mut layer: Vec<Key<W>>| {
            layer.sort_unstable_by_key(|key| (key.phase, key.board));
            layer.dedup();
            writer.add(sum, Standing::InProof, &layer)
        };
        let mut sum = 0;
        let mut layer = Vec::new();
        for piece in self.boards.afterstates() {
            for after in piece? {
                if after.sum() != sum {
                    write(sum, std::mem::take(&mut layer))?;
                    sum = after.sum();
                }
                layer.push(expander.key(W::pack(&after.grid(&self.rules)), after.phase.into()));
            }
        }
        write(sum, layer)?;
        writer.into_strategy(&self.rules)
    }

    /// The one game of a `possible` certificate. If a move wins it, no spawn follows that move.
    ///
    /// The checker turns and mirrors boards as it goes. Here each is turned back to follow from the one before.
    pub fn lucky_game(&self) -> Option<Play> {
        let (rules, expander) = (&self.rules, Expander::<u128>::new(&self.rules));
        let key = |state: &Grid| expander.key(u128::pack(state), 0);
        let start = self.boards.last_opening.filter(|_| self.claim == Claim::Possible)?.grid(rules);
        let (mut play, mut state, mut phase) = (Play::new(start), start, 0);
        for visited in self.boards.states.iter().skip(1) {
            let turned = visited.grid(rules);
            let (towards, next) =
                rules.replies(&state, phase).into_iter().find_map(|(towards, after, _)| {
                    let next = rules.spawns(&after, after.sum()).find(|next| key(next) == key(&turned))?;
                    Some((towards, next))
                })?;
            play.push(towards, next);
            (state, phase) = (next, visited.phase.into());
        }
        if !rules.is_won(&state) {
            let mut replies = rules.replies(&state, phase).into_iter();
            let (towards, after, _) = replies.find(|(_, after, _)| rules.is_won(after))?;
            play.push(towards, after);
        }
        Some(play)
    }
}
