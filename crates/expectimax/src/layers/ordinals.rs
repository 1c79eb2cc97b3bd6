//! Numbers all the keys that one layer could hold, in ascending order. A key's number is its *ordinal*.
//!
//! A key is cut into two halves. In a layer, the high half fixes the sum that the low half must have:
//!
//! ```text
//!   ordinal = starts[high half] + places[low half]
//! ```
//!
//! `places` numbers the low halves that have the same sum, and serves every layer. `starts` sets aside
//! as many ordinals for each high half as there are low halves to go with it, in whole words of a bitmap.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use rules::board::Word;
use runtime::prefetch;

use crate::moves::{Group, KeyCells, LANES, take_lane};

/// The ordinals in one word of a bitmap.
pub const WORD_BITS: u32 = 32;
/// The table of a half with more than six cells would take gigabytes.
const CELLS: Range<usize> = 6..13;
/// A bitmap with more words than this for each board takes longer to clear and scan than sorting would.
const MOST_WORDS_A_BOARD: u64 = 16;
/// In a layer with fewer boards than one for this many high halves, filling `starts` takes too long.
const HALVES_A_BOARD: u64 = 4;
/// Nor may a table take more than this for each board. A half of six cells has 16 million places, however few
/// of them the tiles can fill, and clearing them would take longer than ordinals save.
const MOST_TABLE_BYTES_A_BOARD: u64 = 256;
/// The layer in hand, the two above it, and one that is being freed.
const RANKED_LAYERS: u64 = 4;
/// A large tile weighs more than all numbered ones, so that a weight also tells how many there are.
const LARGE_WEIGHT: u64 = 1 << 32;

/// Makes the [`Ordinals`] of the layers for which they pay.
pub struct Numberer {
    cells: Option<KeyCells>,
    halves: OnceLock<Halves>,
}

/// What is the same in all layers. The *weight* of a half is the sum of its tiles.
struct Halves {
    low_bits: u32,
    high_bits: u32,
    places: Vec<u16>,
    /// The low halves by weight, each weight's ascending, and then room to read past the last.
    lows: Vec<u32>,
    lows_by_weight: BTreeMap<u64, Range<u32>>,
    /// Ascending, each with its frame above its cells, and with the place of its weight in `high_weights`.
    highs: Vec<(u32, u32)>,
    /// Each with the number of high halves that have it.
    high_weights: Vec<(u64, u64)>,
}

pub struct Ordinals<'a> {
    halves: &'a Halves,
    starts: Vec<u32>,
    /// By the weight of a high half: the low halves that go with it.
    lows: Vec<Range<u32>>,
    pub words: usize,
}

impl Numberer {
    /// Numbers nothing if its own tables would take more than `most_bytes`.
    pub fn new(cells: Option<KeyCells>, most_bytes: u64) -> Self {
        let numberer =
            Self { cells: cells.filter(|cells| CELLS.contains(&cells.count)), halves: OnceLock::new() };
        Self { cells: numberer.cells.filter(|_| numberer.most_bytes() <= most_bytes), ..numberer }
    }

    /// Two bytes a low half for `places`, and at most two more for the lists of halves.
    pub fn most_bytes(&self) -> u64 {
        self.cells.map_or(0, |cells| 2 * places_bytes(cells))
    }

    /// The most that it and the ordinals of the layers in use hold, if layers have up to this many boards.
    pub fn likely_bytes(&self, boards: u64) -> u64 {
        let cells = self.cells.filter(|&cells| ordinals_pay(cells, boards));
        cells.map_or(0, |cells| places_bytes(cells) + RANKED_LAYERS * starts_bytes(cells))
    }

    /// For a layer of about this many boards. `fits` is told the bytes of `starts`, and the words of a bitmap.
    pub fn number(&self, sum: u64, boards: u64, fits: impl FnOnce(u64, u64) -> bool) -> Option<Ordinals<'_>> {
        let cells = self.cells.filter(|&cells| ordinals_pay(cells, boards))?;
        let halves = self.halves.get_or_init(|| Halves::new(cells));
        let total = sum + u64::from(cells.large_tiles) * LARGE_WEIGHT;
        let lows_of = |&(weight, _): &(u64, u64)| {
            total
                .checked_sub(weight)
                .and_then(|rest| halves.lows_by_weight.get(&rest))
                .cloned()
                .unwrap_or_default()
        };
        let lows = Vec::from_iter(halves.high_weights.iter().map(lows_of));
        let words_of = |lows: &Range<u32>| (lows.end - lows.start).div_ceil(WORD_BITS);
        let words: u64 = lows
            .iter()
            .zip(&halves.high_weights)
            .map(|(lows, (_, count))| u64::from(words_of(lows)) * count)
            .sum();
        let size = cells.frames << halves.high_bits;
        let most_words = (MOST_WORDS_A_BOARD * boards).min(u64::from(u32::MAX / WORD_BITS));
        if words > most_words || !fits(starts_bytes(cells), words) {
            return None;
        }
        let (mut starts, mut next) = (vec![0; size], 0);
        for &(high, weight) in &halves.highs {
            starts[high as usize] = next;
            next += WORD_BITS * words_of(&lows[weight as usize]);
        }
        Some(Ordinals { halves, starts, lows, words: words as usize })
    }
}

fn ordinals_pay(cells: KeyCells, boards: u64) -> bool {
    let high_halves = (codes(cells).count() as u64).pow(cells.count as u32 / 2);
    let table_bytes = starts_bytes(cells).max(places_bytes(cells));
    boards >= high_halves.div_ceil(HALVES_A_BOARD) && boards >= table_bytes / MOST_TABLE_BYTES_A_BOARD
}

fn starts_bytes(cells: KeyCells) -> u64 {
    ((size_of::<u32>() * cells.frames) as u64) << (4 * (cells.count / 2))
}

fn places_bytes(cells: KeyCells) -> u64 {
    (size_of::<u16>() as u64) << (4 * cells.count.div_ceil(2))
}

/// What a cell can hold, ascending, with its weight.
fn codes(cells: KeyCells) -> impl Iterator<Item = (u32, u64)> {
    let numbered = (0..=u32::from(cells.largest_exponent)).map(|exponent| (exponent, 1 << exponent & !1));
    numbered.chain((cells.large_tiles > 0).then_some((15, LARGE_WEIGHT)))
}

impl Halves {
    fn new(cells: KeyCells) -> Self {
        let all = |count: usize| {
            (0..count).fold(vec![(0, 0)], |halves: Vec<(u32, u64)>, _| {
                let longer =
                    |(half, weight)| codes(cells).map(move |(code, more)| (half << 4 | code, weight + more));
                halves.into_iter().flat_map(longer).collect()
            })
        };
        let (low_cells, high_cells) = (cells.count.div_ceil(2), cells.count / 2);
        let (low_bits, high_bits) = (4 * low_cells as u32, 4 * high_cells as u32);

        let (mut by_weight, mut places) = (BTreeMap::<u64, Vec<u32>>::new(), vec![0; 1 << low_bits]);
        for (low, weight) in all(low_cells) {
            let same = by_weight.entry(weight).or_default();
            places[low as usize] = u16::try_from(same.len()).expect("six cells have one sum in few ways");
            same.push(low);
        }
        let (mut lows, mut lows_by_weight) = (Vec::new(), BTreeMap::new());
        for (weight, same) in by_weight {
            lows_by_weight.insert(weight, lows.len() as u32..(lows.len() + same.len()) as u32);
            lows.extend(same);
        }
        lows.extend([0; LANES]);

        let (mut highs, mut high_weights, mut seen) = (Vec::new(), Vec::new(), BTreeMap::new());
        for frame in 0..cells.frames as u32 {
            for (high, weight) in all(high_cells) {
                let at = *seen.entry(weight).or_insert_with(|| {
                    high_weights.push((weight, 0));
                    high_weights.len() - 1
                });
                high_weights[at].1 += 1;
                highs.push((frame << high_bits | high, at as u32));
            }
        }
        Self { low_bits, high_bits, places, lows, lows_by_weight, highs, high_weights }
    }
}

impl Ordinals<'_> {
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.starts[..]) as u64
    }

    /// The function from a key of this layer to its ordinal. It holds its tables in registers.
    #[inline(always)]
    pub fn function(&self) -> impl Fn(u64) -> u32 + Copy {
        let (starts, places) = (&self.starts[..], &self.halves.places[..]);
        let Halves { low_bits, high_bits, .. } = *self.halves;
        // Both lengths are powers of two. Masking by them also saves the checks of the indices.
        assert!(!starts.is_empty() && !places.is_empty());
        let has_frames = starts.len() > 1 << high_bits;
        #[inline(always)]
        move |key| {
            let high = key >> low_bits | if has_frames { key >> 63 << high_bits } else { 0 };
            starts[high as usize & (starts.len() - 1)] + u32::from(places[key as usize & (places.len() - 1)])
        }
    }

    /// Lists the ordinals of a batch's open moves, in the order of its groups, moves and lanes.
    /// It asks for their words of the bitmap, which are seldom in the cache.
    #[inline(always)]
    pub fn of_moves<'b, W: Word, T>(
        &self,
        groups: &[Group<W>],
        bitmap: &[T],
        buffer: &'b mut Vec<u32>,
    ) -> &'b mut [u32] {
        buffer.resize(buffer.len().max(4 * LANES * groups.len()), 0);
        let (ordinal, mut count) = (self.function(), 0);
        for group in groups {
            for (keys, open) in group.keys.iter().zip(group.open) {
                let ordinals = &mut buffer[count..][..open.count_ones() as usize];
                count += ordinals.len();
                let mut rest = open;
                for slot in ordinals {
                    *slot = ordinal(keys[take_lane(&mut rest)].into() as u64);
                    prefetch(bitmap, (*slot / WORD_BITS) as usize);
                }
            }
        }
        &mut buffer[..count]
    }

    /// Cuts the high halves into about this many pieces with equal shares of the ordinals.
    pub fn pieces(&self, count: usize) -> Vec<Range<usize>> {
        let highs = &self.halves.highs;
        let first_from = |piece: usize| match piece < count {
            true => highs.partition_point(|&(high, _)| self.first_word(high) < self.words * piece / count),
            false => highs.len(),
        };
        (0..count)
            .map(|piece| first_from(piece)..first_from(piece + 1))
            .filter(|piece| !piece.is_empty())
            .collect()
    }

    /// The words of a bitmap that belong to a piece.
    pub fn words_of(&self, piece: &Range<usize>) -> Range<usize> {
        let first =
            |at: usize| self.halves.highs.get(at).map_or(self.words, |&(high, _)| self.first_word(high));
        first(piece.start)..first(piece.end)
    }

    /// The keys whose bits are set in the words of a piece, ascending.
    #[inline(always)]
    pub fn keys<W: Word>(&self, piece: Range<usize>, mut words: &[u32]) -> Vec<W> {
        let Halves { low_bits, high_bits, .. } = *self.halves;
        let mut count = 0;
        for word in words {
            count += word.count_ones() as usize;
        }
        let (mut keys, mut count) = (vec![W::default(); count + 2], 0);
        for &(high, weight) in &self.halves.highs[piece] {
            let (high, lows) = (u64::from(high), &self.lows[weight as usize]);
            let high = (high >> high_bits) << 63 | (high & ((1 << high_bits) - 1)) << low_bits;
            for first in (lows.start..lows.end).step_by(WORD_BITS as usize) {
                let mut bits =
                    u64::from(*words.split_off_first().expect("a piece has a word for each of these"));
                let (lows, mut at) = (&self.halves.lows[first as usize..][..LANES], count);
                count += bits.count_ones() as usize;
                // Most words have two keys or fewer. To write two, needed or not, saves guessing how many.
                loop {
                    for key in &mut keys[at..][..2] {
                        *key = W::narrow((high | u64::from(lows[take_lane(&mut bits)])).into());
                    }
                    at += 2;
                    if bits == 0 {
                        break;
                    }
                }
            }
        }
        keys.truncate(count);
        keys
    }

    fn first_word(&self, high: u32) -> usize {
        (self.starts[high as usize] / WORD_BITS) as usize
    }
}
