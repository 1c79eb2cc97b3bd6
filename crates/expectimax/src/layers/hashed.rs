//! A solved layer in memory whose keys have no ordinals: its entries in order, and a hash table of their places.

use rules::board::Word;
use runtime::prefetch;

/// Slots for each entry. Most keys are then found at the first.
const SPREAD: usize = 4;
const BATCH: usize = 256;

#[derive(Clone, Copy)]
pub struct Entry<W, const N: usize> {
    pub key: W,
    pub value: [u64; N],
}

pub struct Hashed<W, const N: usize> {
    /// An empty slot points to the first, whose key is all ones and so is no board's.
    pub entries: Vec<Entry<W, N>>,
    pub slots: Slots,
}

#[derive(Default)]
pub struct Slots {
    /// A search starts at one of the first `homes` and goes up. The list is as much longer as collisions
    /// need, and ends in an empty slot, so a search never wraps round.
    places: Vec<u32>,
    homes: u32,
    filled: u32,
}

impl<W: Word, const N: usize> Hashed<W, N> {
    pub fn bytes_for(boards: u64) -> u64 {
        match boards < u64::from(u32::MAX) / (SPREAD as u64 + 1) {
            true => (boards + 1) * (size_of::<Entry<W, N>>() + 4 * SPREAD) as u64,
            false => u64::MAX,
        }
    }

    pub fn bytes(&self) -> u64 {
        (self.entries.capacity() * size_of::<Entry<W, N>>() + 4 * self.slots.places.capacity()) as u64
    }

    /// With no keys yet, and with entries that are yet to be written. A spare one saves clearing them.
    pub fn new(boards: u64, spare: Option<Self>) -> Self {
        let Self { mut entries, mut slots } =
            spare.unwrap_or(Self { entries: Vec::new(), slots: Slots::default() });
        let size = boards as usize + 1;
        entries.reserve_exact(size.saturating_sub(entries.len()));
        entries.resize(size, Entry { key: W::low_ones(128), value: [0; N] });
        slots.clear(boards);
        Self { entries, slots }
    }

    /// Puts each key's value at its place in `values`, or 0 if the key is missing. Gives the places of the
    /// missing keys if `lists_missing` is set, which is slow where they are many.
    ///
    /// Each step is a short loop with no branch on the data, which fetches what the next one reads.
    #[inline(always)]
    pub fn look_up(
        &self,
        keys: &[W],
        places: &[u32],
        values: &mut [[u64; N]],
        lists_missing: bool,
    ) -> Vec<u32> {
        let (entries, homes, mut missing) = (&self.entries[..], self.slots.homes, Vec::new());
        let (mut found, mut unfound, mut retries) = ([0u32; BATCH], [0u8; BATCH], (Vec::new(), Vec::new()));
        for probe in 0.. {
            let (slots, tried) = (&self.slots.places[probe..], std::mem::take(&mut retries));
            let (keys, places) = if probe == 0 { (keys, places) } else { (&tried.0[..], &tried.1[..]) };
            retries.0.reserve(keys.len() / 4);
            retries.1.reserve(keys.len() / 4);
            for (keys, places) in keys.chunks(BATCH).zip(places.chunks(BATCH)) {
                let (found, mut count) = (&mut found[..keys.len()], 0);
                found.iter_mut().zip(keys).for_each(|(slot, key)| *slot = key.slot(homes));
                found.iter().for_each(|&slot| prefetch(slots, slot as usize));
                for slot in found.iter_mut() {
                    *slot = slots[*slot as usize];
                    prefetch(entries, *slot as usize);
                }
                for (at, ((&number, &key), &place)) in found.iter().zip(keys).zip(places).enumerate() {
                    let entry = &entries[number as usize];
                    values[place as usize] = entry.value;
                    unfound[count % BATCH] = at as u8;
                    count += usize::from((entry.key != key) & (lists_missing | (number != 0)));
                }
                for at in unfound[..count].iter().map(|&at| usize::from(at)) {
                    if found[at] == 0 {
                        missing.push(places[at]);
                    } else {
                        retries.0.push(keys[at]);
                        retries.1.push(places[at]);
                    }
                }
            }
            if retries.0.is_empty() {
                break;
            }
        }
        missing
    }
}

impl Slots {
    fn clear(&mut self, boards: u64) {
        (self.homes, self.filled) = (SPREAD as u32 * boards as u32, 0);
        self.places.clear();
        self.places.reserve_exact(self.homes as usize + 64);
        self.places.resize(self.homes as usize + 1, 0);
    }

    /// The keys of the next entries.
    #[inline(never)]
    pub fn insert<W: Word>(&mut self, keys: &[W]) {
        let mut waiting: Vec<(u32, u32)> =
            keys.iter().zip(self.filled + 1..).map(|(&key, place)| (key.slot(self.homes), place)).collect();
        while !waiting.is_empty() {
            let (places, mut unplaced) = (&mut self.places[..], 0);
            for index in 0..waiting.len() {
                let (slot, place) = waiting[index];
                let held = places[slot as usize];
                places[slot as usize] = std::hint::select_unpredictable(held == 0, place, held);
                waiting[unplaced] = (slot + 1, place);
                unplaced += usize::from(held != 0);
            }
            waiting.truncate(unplaced);
            if self.places.last() != Some(&0) {
                self.places.push(0);
            }
        }
        self.filled += keys.len() as u32;
    }
}
