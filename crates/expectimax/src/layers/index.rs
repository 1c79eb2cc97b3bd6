//! A solved layer in memory, dense or hashed, and how one is filled.
//!
//! What finds a key's place needs only the keys, so one thread builds it while the others compute values.

use rules::board::Word;

use super::dense::{Bitmap, Dense};
use super::hashed::{Entry, Hashed, Slots};
use super::ordinals::Numberer;
use crate::snapshot::Layer;

pub enum Index<'a, W, const N: usize> {
    Dense(Dense<'a, N>),
    Hashed(Hashed<W, N>),
}

/// The part of an index that is given all keys, in order.
pub enum Finder<'i, 'a> {
    Dense(&'i mut Bitmap<'a>),
    Hashed(&'i mut Slots),
}

/// Room for the values of some keys that follow each other.
pub enum Room<'i, W, const N: usize> {
    Dense(&'i mut [[u64; N]]),
    Hashed(&'i mut [Entry<W, N>]),
}

impl<'a, W: Word, const N: usize> Index<'a, W, N> {
    /// An empty index for this layer, if one fits in `most_bytes`. The lists of a spare one are used again.
    pub fn new(layer: &Layer, numberer: &'a Numberer, most_bytes: u64, spare: Option<Self>) -> Option<Self> {
        let fits = |bytes, words| Dense::<N>::bytes_for(layer.boards, bytes, words) <= most_bytes;
        let (values, hashed) = match spare {
            Some(Self::Dense(spare)) => (spare.values, None),
            Some(Self::Hashed(spare)) => (Vec::new(), Some(spare)),
            None => (Vec::new(), None),
        };
        match numberer.number(layer.sum, layer.boards, fits) {
            Some(ordinals) => Some(Self::Dense(Dense::new(ordinals, layer.boards, values))),
            None if Hashed::<W, N>::bytes_for(layer.boards) > most_bytes => None,
            None => Some(Self::Hashed(Hashed::new(layer.boards, hashed))),
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Dense(dense) => dense.bytes(),
            Self::Hashed(hashed) => hashed.bytes(),
        }
    }

    pub fn parts(&mut self) -> (Finder<'_, 'a>, Room<'_, W, N>) {
        match self {
            Self::Dense(Dense { bitmap, values }) => (Finder::Dense(bitmap), Room::Dense(&mut values[1..])),
            Self::Hashed(Hashed { slots, entries }) => {
                (Finder::Hashed(slots), Room::Hashed(&mut entries[1..]))
            }
        }
    }
}

impl Finder<'_, '_> {
    pub fn insert<W: Word>(&mut self, keys: &[W]) {
        match self {
            Self::Dense(bitmap) => bitmap.insert(keys),
            Self::Hashed(slots) => slots.insert(keys),
        }
    }
}

impl<W: Word, const N: usize> Room<'_, W, N> {
    /// Takes away the room for the first `count` keys.
    pub fn split_off(&mut self, count: usize) -> Self {
        const ENOUGH: &str = "a layer's blocks hold as many keys as it has";
        match self {
            Self::Dense(values) => Self::Dense(values.split_off_mut(..count).expect(ENOUGH)),
            Self::Hashed(entries) => Self::Hashed(entries.split_off_mut(..count).expect(ENOUGH)),
        }
    }

    pub fn fill(self, keys: &[W], values: &[[u64; N]]) {
        match self {
            Self::Dense(room) => room.copy_from_slice(values),
            Self::Hashed(room) => {
                for (entry, (&key, &value)) in room.iter_mut().zip(keys.iter().zip(values)) {
                    *entry = Entry { key, value };
                }
            }
        }
    }
}
