//! A solved layer in memory: its entries in order, and a hash table of their places.
//!
//! The table needs only the keys, so one thread builds it while the others compute the values.

use crate::board::{Word, prefetch};

/// Slots for each entry. Most keys are then found at the first.
const SPREAD: usize = 4;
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
    /// It goes on past the `homes` as far as collisions need, and ends in an empty slot, so probing never wraps.
    places: Vec<u32>,
    homes: usize,
    filled: u32,
}

impl<W: Word, const N: usize> Index<W, N> {
    pub fn bytes_for(boards: u64) -> u64 {
        match boards < u64::from(u32::MAX) / (SPREAD as u64 + 1) {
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

    /// Sets `values[at]` for each `at` that is `wanted`, and leaves there those whose key is missing.
    ///
    /// Each step is a short loop with no branch on the data, which fetches what the next one reads.
    #[inline(never)]
    pub fn look_up(&self, keys: &[W], wanted: &mut Vec<u32>, values: &mut [[u64; N]]) {
        let (entries, values, mut missing) = (&self.entries[..], &mut values[..keys.len()], Vec::new());
        let (mut places, mut unfound) = ([0u32; BATCH], [0; BATCH]);
        for probe in 0.. {
            if wanted.is_empty() {
                break;
            }
            let (slots, homes, mut left) = (&self.slots.places[probe..], self.slots.homes, 0);
            for first in (0..wanted.len()).step_by(BATCH) {
                let (batch, mut count) = (&wanted[first..wanted.len().min(first + BATCH)], 0);
                for (place, &at) in places.iter_mut().zip(batch) {
                    *place = keys[at as usize].slot(homes) as u32;
                    prefetch(slots, *place as usize);
                }
                let mut is_any_empty = false;
                for place in &mut places[..batch.len()] {
                    *place = slots[*place as usize];
                    is_any_empty |= *place == 0;
                    prefetch(entries, *place as usize);
                }
                for (&place, &at) in places.iter().zip(batch) {
                    let entry = &entries[place as usize];
                    values[at as usize] = entry.value;
                    unfound[count % BATCH] = at;
                    count += usize::from(entry.key != keys[at as usize]);
                }
                let mut unfound = &mut unfound[..count];
                if is_any_empty {
                    let is_empty = |at: &u32| slots[keys[*at as usize].slot(homes)] == 0;
                    let (empty, taken): (Vec<u32>, Vec<u32>) = unfound.iter().copied().partition(is_empty);
                    missing.extend(empty);
                    unfound = &mut unfound[..taken.len()];
                    unfound.copy_from_slice(&taken);
                }
                wanted[left..][..unfound.len()].copy_from_slice(unfound);
                left += unfound.len();
            }
            wanted.truncate(left);
        }
        wanted.extend(missing);
    }
}

impl Slots {
    pub fn clear(&mut self, boards: u64) {
        (self.homes, self.filled) = (SPREAD * boards as usize, 0);
        self.places.clear();
        self.places.reserve_exact(self.homes + 64);
        self.places.resize(self.homes + 1, 0);
    }

    /// The keys of the next entries.
    #[inline(never)]
    pub fn insert<W: Word>(&mut self, keys: &[W]) {
        let mut waiting: Vec<(u32, u32)> = keys
            .iter()
            .zip(self.filled + 1..)
            .map(|(&key, place)| (key.slot(self.homes) as u32, place))
            .collect();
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
