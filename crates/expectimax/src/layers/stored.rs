//! A solved layer on disk: blocks of keys, and for each of them a block of values.

use rules::board::Word;
use runtime::error::Result;
use store::{BoardSet, Extent, Log, Record, numbers};

use crate::snapshot::Layer;

#[derive(Default)]
pub struct Stored {
    pub keys: BoardSet,
    /// By block.
    values: Vec<Extent>,
}

impl Stored {
    /// The record of a block's values. Boards next to each other often have the same, so a code that repeats
    /// that of the board before is written as 0, and any other as one more than itself.
    pub fn encode<const N: usize>(values: &[[u64; N]]) -> Record {
        let (codes, mut coded) = (values.as_flattened(), Vec::with_capacity(N * values.len() + 1));
        coded.extend(codes.iter().take(N).map(|code| code + 1));
        coded.extend(
            codes.iter().skip(N).zip(codes).map(|(code, before)| (code + 1) * u64::from(code != before)),
        );
        numbers::pack(coded).into()
    }

    /// A layer that play never reaches has no keys.
    pub fn load(log: &Log, layer: Option<&Layer>) -> Result<Self> {
        let Some(layer) = layer else { return Ok(Self::default()) };
        let values = layer.values.ok_or_else(|| log.damaged("a layer has no values"))?;
        Ok(Self { keys: BoardSet::load(log, layer.keys)?, values: log.read_list(values)? })
    }

    pub fn values<const N: usize>(&self, log: &Log, block: usize) -> Result<Vec<[u64; N]>> {
        let count = N * self.keys.blocks[block].count();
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
            let block = self.keys.block_of(first);
            let within;
            (within, rest) =
                rest.split_at(rest.partition_point(|&(key, _)| self.keys.block_of(key) == block));
            let (boards, stored) = match block {
                Some(block) => (self.keys.blocks[block].read::<W>(log)?, self.values(log, block)?),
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
