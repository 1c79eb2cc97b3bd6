//! Solved layers on disk, read a block at a time.

use super::engine::{Layer, Snapshot, TABLE};
use super::frames;
use super::game::{Game, Goal};
use super::value::{Bounds, Objective, Probability, Score, Worth};
use rules::board::Word;
use rules::{Grid, Move};
use runtime::error::Result;
use store::{Extent, Folder, Log, Record, Shelf, numbers};

/// A block's values. Each code is 0 if it repeats that of the board before, and else one more than itself.
pub fn encode<const N: usize>(values: &[[u64; N]]) -> Record {
    let (codes, mut coded) = (values.as_flattened(), Vec::with_capacity(N * values.len() + 1));
    coded.extend(codes.iter().take(N).map(|code| code + 1));
    coded
        .extend(codes.iter().skip(N).zip(codes).map(|(code, before)| (code + 1) * u64::from(code != before)));
    numbers::pack(coded).into()
}

#[derive(Default)]
pub struct Stored {
    pub shelf: Shelf,
    /// By block.
    values: Vec<Extent>,
}

impl Stored {
    pub fn load(log: &Log, layer: Option<&Layer>) -> Result<Self> {
        let Some(layer) = layer else { return Ok(Self::default()) };
        let values = layer.values.ok_or_else(|| log.damaged("a layer has no values"))?;
        Ok(Self { shelf: Shelf::load(log, layer.shelf)?, values: log.read_list(values)? })
    }

    pub fn values<const N: usize>(&self, log: &Log, block: usize) -> Result<Vec<[u64; N]>> {
        let count = N * self.shelf.blocks[block].count();
        let codes = self.values.get(block).map(|&extent| log.read(extent)).transpose()?;
        let mut codes = codes
            .and_then(|bytes| numbers::unpack(bytes, count, |code: u64| code))
            .ok_or_else(|| log.damaged("a block does not hold a value for each board"))?;
        for at in 0..count {
            codes[at] = codes[at].checked_sub(1).unwrap_or(codes[at.saturating_sub(N)]);
        }
        Ok(codes.as_chunks().0.to_vec())
    }

    /// Puts each key's value at its place in `values`, and gives the places of the keys that are missing.
    pub fn look_up<W: Word, const N: usize>(
        &self,
        log: &Log,
        keys: &[W],
        places: &[u32],
        values: &mut [[u64; N]],
    ) -> Result<Vec<u32>> {
        let mut sorted: Vec<(W, u32)> = keys.iter().copied().zip(places.iter().copied()).collect();
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let (mut rest, mut missing) = (&sorted[..], Vec::new());
        while let Some(&(first, _)) = rest.first() {
            let block = self.shelf.block_of(first);
            let within;
            (within, rest) =
                rest.split_at(rest.partition_point(|&(key, _)| self.shelf.block_of(key) == block));
            let (boards, stored) = match block {
                Some(block) => (self.shelf.blocks[block].read::<W>(log)?, self.values(log, block)?),
                None => Default::default(),
            };
            for &(key, place) in within {
                match boards.binary_search(&key) {
                    Ok(at) => values[place as usize] = stored[at],
                    Err(_) => missing.push(place),
                }
            }
        }
        Ok(missing)
    }
}

/// The values of a finished run.
pub struct Table {
    game: Game,
    log: Log,
    snapshot: Snapshot,
}

impl Table {
    pub fn open(folder: &Folder, game: Game, snapshot: Snapshot) -> Result<Self> {
        Ok(Self { log: Log::look_at(&folder.path().join(TABLE), snapshot.bytes)?, game, snapshot })
    }

    /// What a legal move is worth, if the run has its afterstate.
    pub fn worth(&self, state: &Grid, towards: Move) -> Result<Option<Worth>> {
        match (self.game.goal, self.game.fits_nibbles()) {
            (Goal::Probability, true) => self.find::<u64, Probability, 1>(state, towards),
            (Goal::Probability, false) => self.find::<u128, Probability, 1>(state, towards),
            (Goal::Bounds { .. }, true) => self.find::<u64, Bounds, 2>(state, towards),
            (Goal::Bounds { .. }, false) => self.find::<u128, Bounds, 2>(state, towards),
            (Goal::Score, true) => self.find::<u64, Score, 1>(state, towards),
            (Goal::Score, false) => self.find::<u128, Score, 1>(state, towards),
            (Goal::Count { .. }, _) => Ok(None),
        }
    }

    fn find<W: Word, O: Objective<N>, const N: usize>(
        &self,
        state: &Grid,
        towards: Move,
    ) -> Result<Option<Worth>> {
        // A tile past the game's own target is in no layer. Whether it wins is for the caller to say.
        let Some(after) = state.slide(towards).filter(|after| !self.game.rules.is_won(after)) else {
            return Ok(None);
        };
        let (stored, mut value) = (Stored::load(&self.log, self.snapshot.layer(after.sum()))?, [[0; N]]);
        let missing = stored.look_up(&self.log, &[frames::key::<W>(&after)], &[0], &mut value)?;
        let value = missing.is_empty().then_some(value[0]);
        let worth = value.map(|value| O::worth(O::with_gain(value, state.gain(&after) as f64)));
        Ok(worth.map(|worth| self.snapshot.widened(&self.game, worth)))
    }
}
