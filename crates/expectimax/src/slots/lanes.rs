//! States go through each step together, one in each *lane*.
//!
//! A step is a loop over the lanes that either reads a table or does arithmetic. The second kind vectorises.
//! A loop that did both would spend most of its time moving numbers into and out of vectors. The loops of the first
//! kind are here. They are a third of the work, so their bounds are checked once for all lanes.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};

use runtime::prefetch;

use super::layer::Value;

const MOST_LANES: usize = 256;
/// The lanes in use are a multiple of this, so that no loop has a remainder. It fills the widest vector.
const STEP: usize = 16;

/// How many lanes are in use.
#[derive(Clone, Copy, Default)]
pub struct Width {
    steps: usize,
}

impl Width {
    /// The width that takes this many items in the fewest turns, and leaves the fewest lanes spare.
    pub fn for_turns_over(items: usize) -> Self {
        Self::holding(items.div_ceil(items.div_ceil(MOST_LANES)))
    }

    pub fn holding(items: usize) -> Self {
        Self { steps: items.div_ceil(STEP) }
    }

    /// The limit is never passed. Stating it lets the compiler drop the check of each index.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        self.steps.min(MOST_LANES / STEP) * STEP
    }
}

#[repr(C, align(64))]
pub struct Lanes<T>([T; MOST_LANES]);

/// For each lane, a number for each of the two moves along one axis.
pub type ByMove = Lanes<[u32; 2]>;

impl<T: Copy + Default> Default for Lanes<T> {
    fn default() -> Self {
        Self([T::default(); MOST_LANES])
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; MOST_LANES];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// `N` places in a table for each lane.
pub struct Places<const N: usize> {
    places: Lanes<[u32; N]>,
    width: Width,
    /// Of the places in use.
    greatest: u32,
}

impl<const N: usize> Default for Places<N> {
    fn default() -> Self {
        Self { places: Lanes([[0; N]; MOST_LANES]), width: Width::default(), greatest: 0 }
    }
}

impl<const N: usize> Places<N> {
    /// `place` gets the numbers from 0 up, `N` for each lane.
    #[inline(always)]
    pub fn fill(&mut self, width: Width, place: impl Fn(usize) -> u32) {
        let mut greatest = 0;
        for (at, held) in self.places.as_flattened_mut()[..N * width.lanes()].iter_mut().enumerate() {
            *held = place(at);
            greatest = greatest.max(*held);
        }
        (self.width, self.greatest) = (width, greatest);
    }

    /// The same, and asks for the values at those places. The arithmetic goes on while memory answers.
    #[inline(always)]
    pub fn fill_and_ask_for(&mut self, values: &[Value], width: Width, place: impl Fn(usize) -> u32) {
        /// A vector that has only just been written is slow to read in pieces.
        const BEHIND: usize = 2;
        let ask_for = |vector: &[u32; STEP]| vector.iter().for_each(|&at| prefetch(values, at as usize));
        let vectors = self.places.as_flattened_mut().as_chunks_mut::<STEP>().0;
        let count = N * width.lanes() / STEP;
        // With a maximum for each position, the inner loop becomes single vector instructions. Without, it did not.
        let mut greatest = [0; STEP];
        for vector in 0..count {
            let mut places = [0; STEP];
            for at in 0..STEP {
                places[at] = place(vector * STEP + at);
                greatest[at] = greatest[at].max(places[at]);
            }
            vectors[vector] = places;
            if vector >= BEHIND {
                ask_for(&vectors[vector - BEHIND]);
            }
        }
        vectors[count.saturating_sub(BEHIND)..count].iter().for_each(ask_for);
        (self.width, self.greatest) = (width, greatest.into_iter().fold(0, u32::max));
    }

    pub fn of_lane(&self, lane: usize) -> [u32; N] {
        self.places[lane]
    }

    /// Reads the entry at the first place of each lane.
    #[inline(never)]
    pub fn gather<T: Copy>(&self, table: &[T], entries: &mut Lanes<T>) {
        self.read(table, |lane, read| entries[lane] = read[0]);
    }

    /// Visits the entries at the places of each lane.
    #[inline(always)]
    fn read<T: Copy>(&self, table: &[T], mut visit: impl FnMut(usize, [T; N])) {
        assert!((self.greatest as usize) < table.len());
        for first in (0..self.width.lanes()).step_by(STEP) {
            for lane in first..first + STEP {
                // SAFETY: whatever wrote these places took their greatest, which has just been checked.
                visit(lane, self.places[lane].map(|place| unsafe { *table.get_unchecked(place as usize) }));
            }
        }
    }
}

impl Places<2> {
    /// Reads the better of each lane's two values.
    #[inline(never)]
    pub fn gather_better(&self, values: &[Value], best: &mut Lanes<Value>) {
        self.read(values, |lane, read| {
            // Codes keep their order when they are read as `f64`, whose maximum takes fewer instructions.
            let [first, second] = read.map(|[code]| f64::from_bits(code));
            best[lane] = [if first > second { first } else { second }.to_bits()];
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_past_the_table_is_refused_in_every_lane() {
        let (width, values) = (Width::holding(3 * STEP), [[7]; 5]);
        for (wrong, asks) in (0..2 * width.lanes()).flat_map(|at| [(at, false), (at, true)]) {
            let read_up_to = |last: u32| {
                let (mut places, mut best) = (Places::<2>::default(), Lanes::default());
                let place = |at| if at == wrong { last } else { 0 };
                if asks {
                    places.fill_and_ask_for(&values, width, place)
                } else {
                    places.fill(width, place)
                }
                places.gather_better(&values, &mut best);
                best[wrong / 2]
            };
            assert_eq!(read_up_to(4), [7]);
            assert!(std::panic::catch_unwind(|| read_up_to(5)).is_err());
        }
    }
}
