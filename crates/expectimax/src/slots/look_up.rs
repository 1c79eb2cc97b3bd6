//! From what a move does to each part of a state, to the slot that it leads to.
//!
//! Each step is a loop over all lanes that either reads a table or does arithmetic. The second kind vectorises.
//! A loop that did both would spend most of its time moving numbers into and out of vectors.

use super::frame::{Frame, MIDDLE};
use super::layer::{BlockStart, ILLEGAL_SLOT, LOST_SLOT, Layer, WON_SLOT, block_number};
use super::parts::{CHANGED, FLAG_BITS, Landing, PLACE_BITS, WON};

/// The states that go through each step together.
pub const LANES: usize = 32;
const MOVES: usize = 2 * LANES;
const CLASS_SHIFT: u32 = FLAG_BITS + PLACE_BITS;

pub type Lanes<T> = [T; LANES];
/// For each lane, a number for each of the two moves along one axis.
pub type ByMove = Lanes<[u32; 2]>;

#[inline(never)]
pub fn gather<T: Copy>(table: &[T], places: &Lanes<u32>, entries: &mut Lanes<T>) {
    for lane in 0..LANES {
        entries[lane] = table[places[lane] as usize];
    }
}

/// The slots of one frame in one layer.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    /// `None` in a layer that has no slots.
    starts: Option<&'a [BlockStart]>,
    middle_classes: u32,
    first_full_class: u32,
}

/// For each move, the block that it leads into.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Blocks {
    numbers: ByMove,
    starts: Lanes<BlockStart>,
    /// The two halves of each start, once for each move.
    first_slots: Lanes<u64>,
    sizes: Lanes<u64>,
}

impl<'a> Slots<'a> {
    pub fn new(frames: &[Frame], frame: usize, layer: &'a Layer) -> Self {
        Self {
            starts: layer.starts.get(frame).map(Vec::as_slice),
            middle_classes: frames[frame].members(MIDDLE).classes.len() as u32,
            first_full_class: frames[frame].first_full_class,
        }
    }

    /// From the landings of the near, the middle and the far part.
    #[inline(always)]
    pub fn find(&self, [near, middle, far]: [&ByMove; 3], blocks: &mut Blocks, slots: &mut ByMove) {
        let [near, middle, far] = [near.as_flattened(), middle.as_flattened(), far.as_flattened()];
        let slots = slots.as_flattened_mut();
        let or_outcome = |slot: u32, flags: Landing| {
            let slot = if flags & CHANGED == 0 { ILLEGAL_SLOT } else { slot };
            if flags & WON == 0 { slot } else { WON_SLOT }
        };
        let Some(starts) = self.starts else {
            return (0..MOVES)
                .for_each(|at| slots[at] = or_outcome(LOST_SLOT, near[at] | middle[at] | far[at]));
        };
        let numbers = blocks.numbers.as_flattened_mut();
        for at in 0..MOVES {
            let first = near[at].min(far[at]) >> CLASS_SHIFT;
            let is_second_full = near[at].max(far[at]) >> CLASS_SHIFT >= self.first_full_class;
            numbers[at] = block_number(first, middle[at] >> CLASS_SHIFT, self.middle_classes, is_second_full);
        }
        gather_starts(starts, &blocks.numbers, &mut blocks.starts);
        for lane in 0..LANES {
            let twice = |half: u64| half << 32 | half;
            blocks.first_slots[lane] = twice(blocks.starts[lane] & u64::from(u32::MAX));
            blocks.sizes[lane] = twice(blocks.starts[lane] >> 32);
        }
        let first_slots: &[u32; MOVES] = bytemuck::cast_ref(&blocks.first_slots);
        let sizes: &[u32; MOVES] = bytemuck::cast_ref(&blocks.sizes);
        for at in 0..MOVES {
            let row =
                place(near[at].min(far[at])).wrapping_mul(sizes[at] & 0xffff).wrapping_add(place(middle[at]));
            let within = row.wrapping_mul(sizes[at] >> 16).wrapping_add(place(near[at].max(far[at])));
            slots[at] = or_outcome(first_slots[at].saturating_add(within), near[at] | middle[at] | far[at]);
        }
    }
}

/// Both moves along an axis make the same merges, so they lead into the same block.
#[inline(never)]
fn gather_starts(table: &[BlockStart], numbers: &ByMove, starts: &mut Lanes<BlockStart>) {
    for lane in 0..LANES {
        starts[lane] = table[numbers[lane][0] as usize];
    }
}

#[inline(always)]
fn place(landing: Landing) -> u32 {
    landing >> FLAG_BITS & ((1 << PLACE_BITS) - 1)
}
