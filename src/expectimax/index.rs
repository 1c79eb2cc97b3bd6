//! A solved layer in memory: its entries in order, and a hash table of their places.
//!
//! The table needs only the keys, so one thread builds it while the others compute the values.

use crate::board::Word;

/// Slots for each entry. Most keys are then found at the first.
const SPREAD: usize = 3;
/// Keys are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 256;

#[derive(Clone, Copy)]
pub struct Entry<W, const N: usize> {
    pub key: W,
    pub value: [u64; N],
}

pub struct Index<W, const N: usize> {
    /// The first is no board, and is where an empty slot points.
    pub entries: Vec<Entry<W, N>>,
    pub slots: Slots,
}

#[derive(Default)]
pub struct Slots {
    places: Vec<u32>,
    filled: u32,
}

impl<W: Word, const N: usize> Index<W, N> {
    pub fn bytes_for(boards: u64) -> u64 {
        match boards < u64::from(u32::MAX) / SPREAD as u64 {
            true => (boards + 1) * (size_of::<Entry<W, N>>() + 4 * SPREAD) as u64,
            false => u64::MAX,
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.entries.capacity() * size_of::<Entry<W, N>>() + 4 * self.slots.places.capacity()) as u64
    }

    /// With entries that are yet to be written. A spare index saves clearing them.
    pub fn new(boards: u64, spare: Option<Self>) -> Self {
        let Self { mut entries, slots } =
            spare.unwrap_or(Self { entries: Vec::new(), slots: Slots::default() });
        let size = boards as usize + 1;
        entries.reserve_exact(size.saturating_sub(entries.len()));
        entries.resize(size, Entry { key: W::default(), value: [0; N] });
        Self { entries, slots }
    }

    /// Tells `found` the value of each key by its place in `keys`, and gives the places of the
    /// missing ones. It may also be told zeros, which change no maximum.
    #[inline(always)]
    pub fn look_up(&self, keys: &[W], mut found: impl FnMut(usize, [u64; N], bool)) -> Vec<usize> {
        let (slots, mut missing) = (&self.slots.places[..], Vec::new());
        let (mut places, mut retries) = ([0u32; BATCH], [0u8; BATCH]);
        for (first, keys) in (0..).step_by(BATCH).zip(keys.chunks(BATCH)) {
            for (place, key) in places.iter_mut().zip(keys) {
                *place = slots[home(*key, slots.len())];
            }
            let mut unfound = 0;
            for (at, (&place, &key)) in places.iter().zip(keys).enumerate() {
                let entry = &self.entries[place as usize];
                found(first + at, entry.value, entry.key == key);
                retries[unfound % BATCH] = at as u8;
                unfound += usize::from(entry.key != key);
            }
            for at in retries[..unfound].iter().map(|&at| usize::from(at)) {
                let mut slot = home(keys[at], slots.len());
                while slots[slot] != 0 {
                    slot = next(slot, slots.len());
                    if self.entries[slots[slot] as usize].key == keys[at] {
                        break;
                    }
                }
                match slots[slot] {
                    0 => missing.push(first + at),
                    place => found(first + at, self.entries[place as usize].value, true),
                }
            }
        }
        missing
    }
}

impl Slots {
    pub fn clear(&mut self, boards: u64) {
        self.places.clear();
        self.places.reserve_exact(SPREAD * boards as usize + 1);
        self.places.resize(SPREAD * boards as usize + 1, 0);
        self.filled = 0;
    }

    /// The keys of the next entries.
    pub fn insert<W: Word>(&mut self, keys: &[W]) {
        let places = &mut self.places[..];
        for (&key, place) in keys.iter().zip(self.filled + 1..) {
            let mut slot = home(key, places.len());
            while places[slot] != 0 {
                slot = next(slot, places.len());
            }
            places[slot] = place;
        }
        self.filled += keys.len() as u32;
    }
}

#[inline(always)]
fn home<W: Word>(key: W, slots: usize) -> usize {
    ((u64::from(key.hash32()) * slots as u64) >> 32) as usize
}

#[inline(always)]
fn next(slot: usize, slots: usize) -> usize {
    if slot + 1 == slots { 0 } else { slot + 1 }
}
