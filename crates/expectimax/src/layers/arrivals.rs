//! The afterstates that enter a layer other than by a spawn on one of the layers just below it.
//!
//! They are the first moves of the game, and on a line the moves that kill a tile. The second kind can come
//! from far away, so their values stay in memory until the end, while the layers around them do not.

use std::collections::BTreeSet;

use rules::board::Word;
use runtime::error::Result;
use rustc_hash::FxHashMap;
use store::{Extent, Log, numbers};

use super::solved::missing;
use crate::snapshot::{Forgotten, LayerId};

/// A layer's three numbers, and a key.
const NUMBERS_EACH: usize = 4;

#[derive(Default)]
pub struct Arrivals<W> {
    /// Each key with room for its value, which has at most two codes.
    values: FxHashMap<LayerId, FxHashMap<W, [u64; 2]>>,
    layers: BTreeSet<LayerId>,
    /// The entries that all the hash tables have room for.
    capacity: usize,
}

impl<W: Word> Arrivals<W> {
    /// Makes a layer exist even if nothing arrives in it.
    pub fn open(&mut self, layer: LayerId) {
        self.layers.insert(layer);
    }

    /// Says whether it is new.
    pub fn insert(&mut self, layer: LayerId, key: W) -> bool {
        let values = self.values.entry(layer).or_insert_with(|| {
            self.layers.insert(layer);
            FxHashMap::default()
        });
        let (before, is_new) = (values.capacity(), values.insert(key, [0; 2]).is_none());
        self.capacity += values.capacity() - before;
        is_new
    }

    pub fn contains(&self, layer: LayerId, key: W) -> bool {
        self.values.get(&layer).is_some_and(|values| values.contains_key(&key))
    }

    /// Ascending.
    pub fn keys(&self, layer: LayerId) -> Vec<W> {
        let mut keys =
            Vec::from_iter(self.values.get(&layer).into_iter().flat_map(|keys| keys.keys().copied()));
        keys.sort_unstable();
        keys
    }

    pub fn next_layer(&self, after: Option<LayerId>) -> Option<LayerId> {
        self.layers.range(after.unwrap_or_default()..).copied().find(|&layer| Some(layer) != after)
    }

    /// A hash table has 8 slots for each 7 entries, and the allocator keeps some of those that it outgrew.
    pub fn bytes(&self) -> u64 {
        (self.capacity * size_of::<(W, [u64; 2])>()) as u64 * 3 / 2
    }

    pub fn set_values<const N: usize>(&mut self, layer: LayerId, keys: &[W], values: &[[u64; N]]) {
        for (key, value) in keys.iter().zip(values) {
            let room = self.values.get_mut(&layer).and_then(|values| values.get_mut(key));
            room.expect("these are the layer's arrivals")[..N].copy_from_slice(value);
        }
    }

    pub fn value<const N: usize>(&self, layer: LayerId, key: W) -> Result<[u64; N]> {
        let value = self.values.get(&layer).and_then(|values| values.get(&key)?.first_chunk());
        value.copied().ok_or_else(missing)
    }

    /// Inserts arrivals that a new start would not find again, and so also appends them to the table.
    pub fn record(&mut self, mut found: Vec<(LayerId, W)>, log: &Log) -> Result<Option<(Extent, u64)>> {
        found.retain(|&(layer, key)| self.insert(layer, key));
        let wide = |number: u64| W::narrow(number.into());
        let all = found.iter().flat_map(|&(LayerId { forgotten, sum }, key)| {
            [wide(forgotten.tiles.into()), wide(forgotten.remainder), wide(sum), key]
        });
        let append = || Ok((log.append(&numbers::pack(all.collect()).into())?, found.len() as u64));
        (!found.is_empty()).then(append).transpose()
    }

    pub fn load(&mut self, log: &Log, (extent, count): (Extent, u64)) -> Result<()> {
        let all = numbers::unpack(log.read(extent)?, NUMBERS_EACH * count as usize, |number: W| number);
        let all = all.ok_or_else(|| log.damaged("a list of boards is not as long as it should be"))?;
        for &[tiles, remainder, sum, key] in all.as_chunks::<NUMBERS_EACH>().0 {
            let [tiles, remainder, sum] = [tiles, remainder, sum].map(|number| number.into() as u64);
            self.insert(LayerId { forgotten: Forgotten { tiles: tiles as u8, remainder }, sum }, key);
        }
        Ok(())
    }
}
