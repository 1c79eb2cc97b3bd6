//! What move generation hands to the passes: for a batch of afterstates, every spawn and every move after it.

use rules::board::Word;
use runtime::Vectors;

use crate::snapshot::LayerId;

/// States are handled this many at a time, so that one `u64` has a bit for each.
pub const LANES: usize = 64;

/// The *spots* of a batch of afterstates, which are the places where a tile can appear.
#[derive(Default)]
pub struct Spawns<W> {
    /// By spot: the place of its afterstate in the batch.
    pub owners: Vec<u32>,
    /// By spot: how many cells it stands for. Empty if each is one cell.
    pub widths: Vec<f64>,
    /// By spot: the key of its afterstate, and ones in its cell.
    pub(super) keys: Vec<W>,
    pub(super) cells: Vec<W>,
    /// By spot: the board with one tile added, and the moves that it has.
    pub(super) states: Vec<W>,
    pub moves: Moves<W>,
}

#[derive(Default)]
pub struct Moves<W> {
    /// Only the first `count` are in use. The others are kept to save clearing new ones.
    groups: Vec<Group<W>>,
    count: usize,
    /// On a line: the moves after which a tile is newly dead. They are not open in their groups.
    pub jumps: Vec<Jump<W>>,
}

/// The four moves of [`LANES`] states.
#[derive(Clone)]
pub struct Group<W> {
    /// By move and by state. A key means something only if its move is open.
    pub keys: [[W; LANES]; 4],
    /// By move, a bit for each state: the move is allowed, and leads to the next layer without winning.
    pub open: [u64; 4],
    /// A bit for each state: some move wins.
    pub wins: u64,
    /// A bit for each state: it also has the moves of the state before it. Only lines use this.
    pub shares: u64,
    /// The score of the first two moves and of the last two, since opposite moves make the same merges.
    pub gains: [[f64; LANES]; 2],
}

/// A move that leads to another layer than the next.
pub struct Jump<W> {
    pub spot: u32,
    pub layer: LayerId,
    pub key: W,
    pub gain: f64,
}

/// Clears the lowest set bit, and gives its place. That of no bit is 0.
#[inline(always)]
pub fn take_lane(bits: &mut u64) -> usize {
    let lane = bits.trailing_zeros() as usize % LANES;
    *bits &= bits.wrapping_sub(1);
    lane
}

/// The places of a number's set bits.
#[inline(always)]
pub fn lanes_of(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || if bits == 0 { None } else { Some(take_lane(&mut bits)) },
    )
}

impl<W: Word> Moves<W> {
    pub fn groups(&self) -> &[Group<W>] {
        &self.groups[..self.count]
    }

    /// Makes room for the moves of this many states, none of which is open yet.
    pub(super) fn reset(&mut self, states: usize) -> &mut [Group<W>] {
        self.count = states.div_ceil(LANES);
        while self.groups.len() < self.count {
            let (keys, gains) = ([[W::default(); LANES]; 4], [[0.0; LANES]; 2]);
            self.groups.push(Group { keys, open: [0; 4], wins: 0, shares: 0, gains });
        }
        self.jumps.clear();
        self.groups[..self.count]
            .iter_mut()
            .for_each(|group| (group.open, group.wins, group.shares) = ([0; 4], 0, 0));
        &mut self.groups[..self.count]
    }

    /// Lists the open moves: the key of each, and its place, which is `(4 group + move) LANES + lane`.
    pub fn flatten(&self, vectors: Vectors, keys: &mut Vec<W>, places: &mut Vec<u32>) {
        let open = self.groups().iter().flat_map(|group| group.open);
        let total = open.map(|open| open.count_ones() as usize).sum::<usize>();
        keys.resize(total + LANES, W::default());
        places.resize(total + LANES, 0);
        vectors.run(
            #[inline(always)]
            || {
                let lists = self.groups().iter().flat_map(|group| group.keys.iter().zip(group.open));
                let mut count = 0;
                for (list, (all, open)) in lists.enumerate() {
                    let (keys, places) = (&mut keys[count..][..LANES], &mut places[count..][..LANES]);
                    count += open.count_ones() as usize;
                    #[cfg(target_arch = "x86_64")]
                    if let (8, Some(simd)) = (size_of::<W>(), vectors.0.as_avx512()) {
                        let (all, keys) = (bytemuck::cast_slice(all), bytemuck::cast_slice_mut(keys));
                        compress(simd, list, all, open, keys, places);
                        continue;
                    }
                    for (at, lane) in lanes_of(open).enumerate() {
                        (keys[at % LANES], places[at % LANES]) = (all[lane], (list * LANES + lane) as u32);
                    }
                }
            },
        );
        keys.truncate(total);
        places.truncate(total);
    }
}

/// Lists the open moves of one list, where a vector's lanes close up in one instruction.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn compress<S: fearless_simd::Simd>(
    simd: S,
    list: usize,
    all: &[u64],
    open: u64,
    keys: &mut [u64],
    places: &mut [u32],
) {
    use fearless_simd::prelude::*;
    use fearless_simd::{mask32x16, mask64x8, u32x16, u64x8};
    let before = |lane: usize| (open & !(u64::MAX << lane)).count_ones() as usize;
    for lane in (0..LANES).step_by(8) {
        let (all, mask) =
            (u64x8::from_slice(simd, &all[lane..][..8]), mask64x8::from_bitmask(simd, open >> lane));
        simd.compress_u64x8(all, mask).store_slice(&mut keys[before(lane)..][..8]);
    }
    for lane in (0..LANES).step_by(16) {
        let all = u32x16::from_fn(simd, |at| (lane + at) as u32) + (list * LANES) as u32;
        let mask = mask32x16::from_bitmask(simd, open >> lane);
        simd.compress_u32x16(all, mask).store_slice(&mut places[before(lane)..][..16]);
    }
}
