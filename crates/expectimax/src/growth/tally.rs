//! Adds up units of flow by board. A wide layer's boards are far too many for the cache, and a `HashMap` cannot be
//! asked to fetch ahead, so it would wait for memory at each one.

use rules::board::Word;
use runtime::prefetch;

/// So many slots are fetched together.
const BATCH: usize = 64;

#[derive(Default)]
pub struct Tally<W> {
    /// A key lies at its own slot or at the next free one. A slot with no units is free.
    slots: Vec<(W, u64)>,
    keys: usize,
}

impl<W: Word> Tally<W> {
    pub fn is_empty(&self) -> bool {
        self.keys == 0
    }

    /// No entry may have 0 units.
    pub fn add(&mut self, entries: &[(W, u64)]) {
        let most_keys = self.keys + entries.len();
        if 3 * most_keys > 2 * self.slots.len() {
            let held = self.drain();
            self.slots = vec![Default::default(); 3 * most_keys];
            self.add(&held);
        }
        let (slots, mut homes) = (&mut self.slots[..], [0; BATCH]);
        for batch in entries.chunks(BATCH) {
            for (home, (key, _)) in homes.iter_mut().zip(batch) {
                *home = key.slot(slots.len() as u32) as usize;
                prefetch(slots, *home);
            }
            for (mut at, &(key, units)) in homes.into_iter().zip(batch) {
                while (slots[at].1 != 0) & (slots[at].0 != key) {
                    at = if at + 1 == slots.len() { 0 } else { at + 1 };
                }
                self.keys += usize::from(slots[at].1 == 0);
                slots[at] = (key, slots[at].1 + units);
            }
        }
    }

    /// Each key with its sum, in no order. The tally is left empty, with room for a few more than it had.
    pub fn drain(&mut self) -> Vec<(W, u64)> {
        let (mut entries, mut count) = (vec![Default::default(); self.keys + 1], 0);
        for slot in self.slots.drain(..) {
            entries[count] = slot;
            count += usize::from(slot.1 != 0);
        }
        entries.truncate(count);
        self.slots.resize(5 * count / 2, Default::default());
        self.keys = 0;
        entries
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_adds_as_a_map_does_while_it_grows_and_after_it_is_drained() {
        let (mut tally, mut random) = (Tally::<u64>::default(), fastrand::Rng::with_seed(1));
        for keys in [3, 5000, 40, 1] {
            let mut sums = BTreeMap::new();
            for _ in 0..50 {
                let entries =
                    Vec::from_iter((0..random.usize(..200)).map(|_| (random.u64(..keys), random.u64(1..9))));
                entries.iter().for_each(|&(key, units)| *sums.entry(key).or_insert(0) += units);
                tally.add(&entries);
            }
            let mut found = tally.drain();
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter(sums));
        }
    }
}
