//! From what a move does to each part of a state, to the slot that it leads to.

use super::frame::{FAR, Frame, MIDDLE, NEAR, others};
use super::lanes::{ByMove, Lanes, Places, Width};
use super::layer::{BlockStart, ILLEGAL_SLOT, LOST_SLOT, Layer, Value, WON_SLOT, block_number};
use super::parts::{CHANGED, CLASS_SHIFT, Landing, Landings, PLACE_BITS, WON};

/// The slots of one frame in one layer.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    /// `None` in a layer that has no slots.
    starts: Option<&'a [BlockStart]>,
    values: &'a [Value],
    middle_classes: u32,
    first_full_class: u32,
}

/// For each move, the block that it leads into.
#[derive(Default)]
pub struct Blocks {
    numbers: Places<2>,
    /// Both moves along an axis make the same merges, so they lead into the same block.
    starts: Lanes<BlockStart>,
    /// The two halves of each start, once for each move.
    first_slots: Lanes<u64>,
    sizes: Lanes<u64>,
}

impl<'a> Slots<'a> {
    #[inline(always)]
    pub fn new(frames: &[Frame], frame: usize, layer: &'a Layer) -> Self {
        Self {
            starts: layer.starts.get(frame).map(Vec::as_slice),
            values: &layer.values,
            middle_classes: frames[frame].members(MIDDLE).classes.len() as u32,
            first_full_class: frames[frame].first_full_class,
        }
    }

    /// Finds the slots from the landings of the near, the middle and the far part, and asks for their values.
    #[inline(always)]
    pub fn find(
        &self,
        width: Width,
        [near, middle, far]: [&ByMove; 3],
        blocks: &mut Blocks,
        slots: &mut Places<2>,
    ) {
        let [near, middle, far] = [near.as_flattened(), middle.as_flattened(), far.as_flattened()];
        let Some(starts) = self.starts else {
            return slots.fill(width, |at| or_outcome(LOST_SLOT, near[at] | middle[at] | far[at]));
        };
        blocks
            .numbers
            .fill(width, |at| self.block_number([class(near[at]), class(middle[at]), class(far[at])]));
        blocks.numbers.gather(starts, &mut blocks.starts);
        for lane in 0..width.lanes() {
            let twice = |half: u64| half << 32 | half;
            blocks.first_slots[lane] = twice(blocks.starts[lane] & u64::from(u32::MAX));
            blocks.sizes[lane] = twice(blocks.starts[lane] >> 32);
        }
        let first_slots: &[u32] = bytemuck::cast_slice(&blocks.first_slots[..]);
        let sizes: &[u32] = bytemuck::cast_slice(&blocks.sizes[..]);
        slots.fill_and_ask_for(
            self.values,
            width,
            #[inline(always)]
            |at| {
                let row = place(near[at].min(far[at]))
                    .wrapping_mul(sizes[at] & 0xffff)
                    .wrapping_add(place(middle[at]));
                let within = row.wrapping_mul(sizes[at] >> 16).wrapping_add(place(near[at].max(far[at])));
                or_outcome(first_slots[at].wrapping_add(within), near[at] | middle[at] | far[at])
            },
        );
    }

    /// The same for the moves along the lines of a block with these classes, after a spawn in the `fixed` part.
    /// The other two parts keep their classes, so all lanes lead into one block.
    #[inline(always)]
    pub fn find_along(
        &self,
        width: Width,
        mut classes: [u32; 3],
        (fixed, landings): (usize, Landings),
        [slow, fast]: &[ByMove; 2],
        slots: &mut Places<2>,
    ) {
        classes[fixed] = class(landings[0]);
        let (first, strides) = self.block(classes);
        let firsts = landings.map(|landing| first + place(landing) * strides[fixed]);
        let [slow_stride, fast_stride] = others(fixed).map(|part| strides[part]);
        let [slow, fast] = [slow.as_flattened(), fast.as_flattened()];
        slots.fill_and_ask_for(
            self.values,
            width,
            #[inline(always)]
            |at| {
                let of_move = |[first, second]: [u32; 2]| if at % 2 == 0 { first } else { second };
                let within = place(slow[at])
                    .wrapping_mul(slow_stride)
                    .wrapping_add(place(fast[at]).wrapping_mul(fast_stride));
                or_outcome(of_move(firsts).wrapping_add(within), of_move(landings) | slow[at] | fast[at])
            },
        );
    }

    /// The slot of a single move.
    pub fn find_one(&self, [near, middle, far]: [Landing; 3]) -> u32 {
        let landings = [near.min(far), middle, near.max(far)];
        let (first, strides) = self.block(landings.map(class));
        let within: u32 =
            landings.into_iter().zip(strides).map(|(landing, stride)| place(landing) * stride).sum();
        or_outcome(first + within, near | middle | far)
    }

    /// The first slot of the block with these classes, and what a step of each part's place adds to it.
    #[inline(always)]
    fn block(&self, classes: [u32; 3]) -> (u32, [u32; 3]) {
        self.starts.map_or((LOST_SLOT, [0; 3]), |starts| {
            let start = starts[self.block_number(classes) as usize];
            let [middles, fars] = [start >> 32 & 0xffff, start >> 48].map(|size| size as u32);
            let is_flipped = classes[NEAR] > classes[FAR];
            (start as u32, if is_flipped { [1, fars, middles * fars] } else { [middles * fars, fars, 1] })
        })
    }

    #[inline(always)]
    fn block_number(&self, [near, middle, far]: [u32; 3]) -> u32 {
        block_number(near.min(far), middle, self.middle_classes, near.max(far) >= self.first_full_class)
    }
}

/// The slot itself, unless the move is illegal or wins.
#[inline(always)]
fn or_outcome(slot: u32, flags: Landing) -> u32 {
    let slot = if flags & CHANGED == 0 { ILLEGAL_SLOT } else { slot };
    if flags & WON == 0 { slot } else { WON_SLOT }
}

#[inline(always)]
fn class(landing: Landing) -> u32 {
    landing >> CLASS_SHIFT
}

#[inline(always)]
fn place(landing: Landing) -> u32 {
    landing & ((1 << PLACE_BITS) - 1)
}
