//! A *dense* layer: a solved one whose keys have ordinals. It holds no keys: a bit for each ordinal says which are
//! present, and the number of bits before a key's own is the place of its value.

use rules::board::Word;
use runtime::prefetch;

use super::ordinals::{Ordinals, WORD_BITS};
use crate::moves::{Group, LANES, take_lane};
use crate::value::{Objective, better};

pub struct Dense<'a, const N: usize> {
    pub bitmap: Bitmap<'a>,
    /// In the order of the keys, after one that is no board's.
    pub values: Vec<[u64; N]>,
}

pub struct Bitmap<'a> {
    ordinals: Ordinals<'a>,
    /// `| keys in the words before | a bit for each of 32 ordinals |`, or 0 for a word without keys.
    words: Vec<u64>,
    keys: u64,
}

impl<'a, const N: usize> Dense<'a, N> {
    pub fn bytes_for(boards: u64, ordinals_bytes: u64, words: u64) -> u64 {
        ordinals_bytes + 8 * words + 8 * N as u64 * (boards + 1)
    }

    pub fn bytes(&self) -> u64 {
        Self::bytes_for(
            self.values.capacity() as u64,
            self.bitmap.ordinals.bytes(),
            self.bitmap.words.len() as u64,
        )
    }

    /// With no keys yet, and with values that are yet to be written. A spare list saves clearing them.
    pub fn new(ordinals: Ordinals<'a>, boards: u64, mut values: Vec<[u64; N]>) -> Self {
        values.reserve_exact((boards as usize + 1).saturating_sub(values.len()));
        values.resize(boards as usize + 1, [0; N]);
        Self { bitmap: Bitmap { words: vec![0; ordinals.words], ordinals, keys: 0 }, values }
    }

    /// Raises each state's value to that of its best open move. Says whether every key that must be here is.
    ///
    /// It takes three short loops, from keys to ordinals, to places, to values, so that many look-ups overlap.
    #[inline(always)]
    pub fn improve<W: Word, O: Objective<N>>(
        &self,
        groups: &[Group<W>],
        buffer: &mut Vec<u32>,
        best: &mut [[[u64; N]; LANES]],
    ) -> bool {
        let (words, values, mut has_all) = (&self.bitmap.words[..], &self.values[..], -1);
        let places = self.bitmap.ordinals.of_moves(groups, words, buffer);
        for place in places.iter_mut() {
            let word = words[(*place / WORD_BITS) as usize];
            // The key's own bit becomes the sign.
            let up_to_own = ((word as u32) << (!*place % WORD_BITS)) as i32;
            *place = (word >> WORD_BITS) as u32 + up_to_own.count_ones();
            match O::DROPPED {
                Some(_) => *place &= (up_to_own >> 31) as u32,
                None => has_all &= up_to_own,
            }
            prefetch(values, *place as usize);
        }
        let mut places = &places[..];
        for (group, best) in groups.iter().zip(best) {
            for (number, mut open) in group.open.into_iter().enumerate() {
                let own = places.split_off(..open.count_ones() as usize).expect("each open move has a place");
                for &place in own {
                    let lane = take_lane(&mut open);
                    let value = O::DROPPED.filter(|_| place == 0).unwrap_or(values[place as usize]);
                    best[lane] = better(best[lane], O::with_gain(value, group.gains[number / 2][lane]));
                }
            }
        }
        has_all < 0
    }
}

impl Bitmap<'_> {
    /// The next keys, ascending.
    pub fn insert<W: Word>(&mut self, keys: &[W]) {
        let (ordinal, words) = (self.ordinals.function(), &mut self.words[..]);
        let ordinals = Vec::from_iter(keys.iter().map(|&key| ordinal(key.into() as u64)));
        for (ordinal, before) in ordinals.into_iter().zip(self.keys..) {
            let word = &mut words[(ordinal / WORD_BITS) as usize];
            *word = std::hint::select_unpredictable(*word == 0, before << WORD_BITS, *word)
                | 1 << (ordinal % WORD_BITS);
        }
        self.keys += keys.len() as u64;
    }
}
