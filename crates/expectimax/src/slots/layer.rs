//! Gives a *slot* to every afterstate of one tile sum, whether or not play reaches it.
//!
//! A *block* is all the boards whose three parts are of three given classes. A board and its flip are the same
//! to the player, so only the blocks whose near class comes no later than their far class have slots:
//!
//! ```text
//!   slot = start of the block + (near place x middle members + middle place) x far members + far place
//! ```

use std::collections::BTreeMap;

use super::frame::{FAR, Frame, MIDDLE, NEAR};
use super::parts::{Class, PLACE_BITS};
use crate::value::Objective;

/// The first slots of each layer hold what a move is worth when it leads to no board of the layer.
pub const ILLEGAL_SLOT: u32 = 0;
pub const LOST_SLOT: u32 = 1;
pub const WON_SLOT: u32 = 2;
pub const FIRST_SLOT: u32 = 3;

pub struct Block {
    pub frame: usize,
    pub classes: [usize; 3],
    pub sizes: [usize; 3],
}

/// `| far members: 16 bits | middle members: 16 bits | first slot: 32 bits |`
pub type BlockStart = u64;
/// A look-up in a block that the layer lacks falls outside its values, and so cannot pass for a loss.
/// There is room above this slot for any place in the far part.
pub const NO_BLOCK: BlockStart = (1 << 32) - (1 << PLACE_BITS);

pub type Value = [u64; 1];

pub struct Layer {
    /// For each frame, by [`block_number`]. It is empty for a layer past the horizon, all of whose boards are lost.
    pub starts: Vec<Vec<BlockStart>>,
    pub values: Vec<Value>,
}

/// The sum of the far part follows from the others.
#[inline(always)]
pub fn block_number(near: u32, middle: u32, middle_classes: u32, is_far_full: bool) -> u32 {
    (near.wrapping_mul(middle_classes).wrapping_add(middle) << 1) | u32::from(is_far_full)
}

impl Layer {
    /// A layer with no slots, to which only a move that wins is worth anything.
    pub fn lost<O: Objective<1>>() -> Self {
        Self { starts: Vec::new(), values: vec![[0], [0], O::WON] }
    }

    /// Lays out the layer of this sum, and gives its blocks in the order of their slots.
    pub fn lay_out(&mut self, frames: &[Frame], sum: u32) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut slots = FIRST_SLOT as usize;
        self.starts.resize(frames.len(), Vec::new());
        for (number, (frame, starts)) in frames.iter().zip(&mut self.starts).enumerate() {
            let outer = &frame.members(NEAR).classes;
            let middles = &frame.members(MIDDLE).classes;
            let mut by_sum = vec![[None; 2]; sum as usize + 1];
            for (at, class) in outer.iter().enumerate().filter(|(_, class)| class.sum <= sum) {
                by_sum[class.sum as usize][usize::from(class.is_full)] = Some(at);
            }
            starts.clear();
            starts.resize(2 * outer.len() * middles.len(), NO_BLOCK);
            for (near, near_class) in outer.iter().enumerate().filter(|(_, class)| class.sum <= sum) {
                for (middle, middle_class) in middles.iter().enumerate() {
                    let Some(rest) = sum.checked_sub(near_class.sum + middle_class.sum) else { continue };
                    for far in by_sum[rest as usize].into_iter().flatten().filter(|&far| far >= near) {
                        let classes = [near_class, middle_class, &outer[far]];
                        if classes.iter().all(|class| class.is_full) {
                            continue;
                        }
                        let sizes = classes.map(|class| class.members.len());
                        let at = block_number(
                            near as u32,
                            middle as u32,
                            middles.len() as u32,
                            classes[FAR].is_full,
                        );
                        starts[at as usize] =
                            (sizes[FAR] as u64) << 48 | (sizes[MIDDLE] as u64) << 32 | slots as u64;
                        slots += sizes.iter().product::<usize>();
                        blocks.push(Block { frame: number, classes: [near, middle, far], sizes });
                    }
                }
            }
        }
        blocks
    }
}

/// The slots of the layer of each sum below `end`, without laying any out.
pub fn slots_by_sum(frames: &[Frame], end: u32) -> Vec<u64> {
    let mut slots = Vec::new();
    for frame in frames {
        let outer = &frame.members(NEAR).classes;
        let size = |class: &Class| class.members.len() as u64;
        // By their sum, and by whether both are full.
        let mut pairs = BTreeMap::<(u32, bool), u64>::new();
        for (at, near) in outer.iter().enumerate() {
            for far in outer[at..].iter().filter(|far| near.sum + far.sum < end) {
                *pairs.entry((near.sum + far.sum, near.is_full && far.is_full)).or_default() +=
                    size(near) * size(far);
            }
        }
        for (&(outer_sum, are_full), count) in &pairs {
            for middle in frame.members(MIDDLE).classes.iter().filter(|middle| !(are_full && middle.is_full))
            {
                let sum = (outer_sum + middle.sum) as usize;
                slots.resize(slots.len().max(sum + 1), 0);
                slots[sum] += count * size(middle);
            }
        }
    }
    slots.truncate(end as usize);
    slots
}

/// The memory of one layer's list of blocks.
pub fn starts_bytes(frames: &[Frame]) -> u64 {
    let entries = |frame: &Frame| 2 * frame.members(NEAR).classes.len() * frame.members(MIDDLE).classes.len();
    (frames.iter().map(entries).sum::<usize>() * size_of::<BlockStart>()) as u64
}
