//! From what a move does to each part of a state, to the slot that it leads to.

use super::frame::{Frame, MIDDLE};
use super::layer::{BlockStart, ILLEGAL_SLOT, LOST_SLOT, Layer, WON_SLOT, block_number};
use super::parts::{CHANGED, FLAG_BITS, Landing, PLACE_BITS, WON};

/// The states that go through each step together. With their two moves, they fill one or two vectors.
pub const LANES: usize = 8;
const MOVES: usize = 2 * LANES;
const CLASS_SHIFT: u32 = FLAG_BITS + PLACE_BITS;

/// For each lane, a number for each of the two moves along one axis.
pub type ByMove = [[u32; 2]; LANES];

/// The slots of one frame in one layer.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    /// `None` in a layer that has no slots.
    starts: Option<&'a [BlockStart]>,
    middle_classes: u32,
    first_full_class: u32,
}

impl<'a> Slots<'a> {
    pub fn new(frames: &[Frame], frame: usize, layer: &'a Layer) -> Self {
        Self {
            starts: layer.starts.get(frame).map(Vec::as_slice),
            middle_classes: frames[frame].members(MIDDLE).classes.len() as u32,
            first_full_class: frames[frame].first_full_class,
        }
    }

    /// From the landings of the near, the middle and the far part. It has no branch for a lane, so it vectorises.
    #[inline(always)]
    pub fn find(&self, landings: [&ByMove; 3]) -> ByMove {
        let [near, middle, far] =
            [landings[0].as_flattened(), landings[1].as_flattened(), landings[2].as_flattened()];
        let mut slots = [[LOST_SLOT; 2]; LANES];
        let found = slots.as_flattened_mut();
        if let Some(starts) = self.starts {
            let mut blocks = [0; MOVES];
            for at in 0..MOVES {
                let first = near[at].min(far[at]) >> CLASS_SHIFT;
                let is_second_full = near[at].max(far[at]) >> CLASS_SHIFT >= self.first_full_class;
                blocks[at] =
                    block_number(first, middle[at] >> CLASS_SHIFT, self.middle_classes, is_second_full);
            }
            let mut block_starts = [0; MOVES];
            for at in 0..MOVES {
                block_starts[at] = starts[blocks[at] as usize];
            }
            for at in 0..MOVES {
                let sizes = (block_starts[at] >> 32) as u32;
                let row =
                    place(near[at].min(far[at])).wrapping_mul(sizes & 0xffff).wrapping_add(place(middle[at]));
                let within = row.wrapping_mul(sizes >> 16).wrapping_add(place(near[at].max(far[at])));
                found[at] = (block_starts[at] as u32).saturating_add(within);
            }
        }
        for at in 0..MOVES {
            let flags = near[at] | middle[at] | far[at];
            let slot = if flags & CHANGED == 0 { ILLEGAL_SLOT } else { found[at] };
            found[at] = if flags & WON == 0 { slot } else { WON_SLOT };
        }
        slots
    }
}

#[inline(always)]
fn place(landing: Landing) -> u32 {
    landing >> FLAG_BITS & ((1 << PLACE_BITS) - 1)
}
