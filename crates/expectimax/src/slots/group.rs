//! The members of a block's parts in the terms that the kernel needs, and the groups in which it takes them.

use std::ops::Range;

use super::frame::{Codes, FAR, Frame, MIDDLE, NEAR};
use super::look_up::{ByMove, LANES, Lanes};
use super::parts::{CHANGED, Landing};
use crate::value::Sum;

pub const PARTS: [usize; 3] = [NEAR, MIDDLE, FAR];

#[derive(Clone, Copy)]
pub struct Member {
    pub code: u32,
    /// What it adds to the code of each part in the other frame.
    pub across: Codes,
    /// What the moves along its lines do to it.
    along: [Landing; 2],
    /// Its empty cells in which a tile can appear, a bit for each.
    pub free: u32,
    pub gaps: u32,
}

impl Member {
    /// Fills `list` with the parts that have these codes. Tiles can appear in `open_cells`, which has a bit for each.
    pub fn list(frame: &Frame, part: usize, codes: &[u32], open_cells: u32, list: &mut Vec<Self>) {
        let cells = frame.members(part).cells();
        let member = |&code: &u32| {
            let mut across = [0; 3];
            let mut empty = 0u32;
            for (cell, digit) in frame.digits.cells(code, cells).enumerate() {
                let units = frame.units(part, cell);
                across[units.crossed_part] += digit * units.crossed;
                empty |= u32::from(digit == 0) << cell;
            }
            let along = frame.moves(part).landings[code as usize];
            Self { code, across, along, free: empty & open_cells, gaps: empty.count_ones() }
        };
        list.clear();
        list.extend(codes.iter().map(member));
    }
}

/// A pair of members in each lane, of the two parts that do not take the spawn.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Group {
    /// What they add to the code of each part in the other frame.
    pub across: [Lanes<u32>; 3],
    /// What the moves along this frame's lines do to each part, and what they gain.
    pub along: [ByMove; 3],
    pub along_gains: Lanes<u32>,
    /// Whether a move along the lines changes any pair.
    pub is_changed_along: bool,
    /// For each pair: its slot among those in hand, but for the third part. They ascend.
    slots: Vec<usize>,
}

impl Group {
    /// Takes these of the pairs of members of two parts. The last fills any spare lanes.
    pub fn fill(
        &mut self,
        frame: &Frame,
        members: &[Vec<Member>; 3],
        parts: [usize; 2],
        strides: [usize; 3],
        pairs: Range<usize>,
        has_gains: bool,
    ) {
        let [slow, fast] = parts;
        let mut places = [pairs.start / members[fast].len(), pairs.start % members[fast].len()];
        let mut flags = 0;
        self.slots.clear();
        for lane in 0..LANES {
            let pair = [&members[slow][places[0]], &members[fast][places[1]]];
            for other in PARTS {
                self.across[other][lane] = pair[0].across[other] + pair[1].across[other];
            }
            self.along_gains[lane] = 0;
            for (part, member) in parts.into_iter().zip(pair) {
                self.along[part][lane] = member.along;
                flags |= member.along[0] | member.along[1];
                if has_gains {
                    self.along_gains[lane] += frame.moves(part).gains[member.code as usize];
                }
            }
            if lane < pairs.len() {
                self.slots.push(places[0] * strides[slow] + places[1] * strides[fast]);
            }
            if lane + 1 < pairs.len() {
                let is_last = places[1] + 1 == members[fast].len();
                places = if is_last { [places[0] + 1, 0] } else { [places[0], places[1] + 1] };
            }
        }
        self.is_changed_along = flags & CHANGED != 0;
    }

    /// Adds each pair's total to the sum of its slot.
    #[inline(always)]
    pub fn add(&self, totals: &Lanes<Sum<1>>, sums: &mut [Sum<1>]) {
        let first = self.slots[0];
        if self.slots.get(LANES - 1) == Some(&(first + LANES - 1)) {
            sums[first..][..LANES].iter_mut().zip(totals).for_each(|(sum, &total)| sum.add(total));
        } else {
            self.slots.iter().zip(totals).for_each(|(&slot, &total)| sums[slot].add(total));
        }
    }
}
