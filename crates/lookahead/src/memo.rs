//! The transposition table: the outlooks of afterstates that a look-ahead has met, shared by its threads.
//!
//! An outlook depends only on the afterstate and the depth. So a lost entry costs time, and changes no result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rules::board::Word;

pub struct Memo {
    /// The hash XOR the data, and the data. If two threads each write half of a slot, it matches no hash.
    slots: Box<[[AtomicU64; 2]]>,
    /// Counts the positions. Older entries are ignored, so that the work on one never depends on those before.
    position: u32,
}

impl Memo {
    pub const SLOT_BYTES: u64 = 16;

    pub fn new(slots: usize) -> Self {
        Self { slots: (0..slots).map(|_| Default::default()).collect(), position: 1 }
    }

    pub fn forget(&mut self) {
        self.position = self.position.wrapping_add(1);
    }

    #[inline(always)]
    pub fn hash<W: Word>(afterstate: W, depth: u8) -> u64 {
        // The finaliser of SplitMix64. It is one to one, so no two 4x4 boards of one depth share a hash.
        let mix = |bits: u64| {
            let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            bits ^ bits >> 31
        };
        let wide: u128 = afterstate.into();
        // The same bits are another board in the other packing.
        let kind = u64::from(depth) << 8 | W::CELL_BITS as u64;
        mix(wide as u64 ^ mix((wide >> 64) as u64)) ^ kind.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<f32> {
        let [check, data] = self.slot(hash).each_ref().map(|half| half.load(Relaxed));
        (check ^ data == hash && (data >> 32) as u32 == self.position).then(|| f32::from_bits(data as u32))
    }

    #[inline(always)]
    pub fn put(&self, hash: u64, outlook: f32) {
        let data = u64::from(self.position) << 32 | u64::from(outlook.to_bits());
        let slot = self.slot(hash);
        slot[0].store(hash ^ data, Relaxed);
        slot[1].store(data, Relaxed);
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> &[AtomicU64; 2] {
        &self.slots[((u128::from(hash) * self.slots.len() as u128) >> 64) as usize]
    }
}
