//! The two parts that do not take the spawn, with a pair of their members in each lane.

use std::ops::Range;

use runtime::{CACHE_LINE_BYTES, prefetch};

use super::frame::{Frame, PARTS, others};
use super::lanes::{ByMove, Lanes, Places, Width};
use super::layer::Value;
use super::parts::{CHANGED, Landings};
use super::roster::Member;

/// The most lists of landings that a part holds. When it needs another, it forgets them all.
const MOST_REMEMBERED: usize = 48;

#[derive(Default)]
pub struct Group {
    pub width: Width,
    /// The lanes that are not spare.
    pairs: usize,
    /// Each pair's slot among those in hand, but for the third part. They ascend.
    slots: Lanes<u32>,
    pub free_cells: Lanes<u32>,
    /// For each part of the other frame.
    pub across: [Crossed; 3],
    /// What the moves along this frame's lines do to each of the two parts, and what they gain.
    pub along: [ByMove; 2],
    pub along_gains: Lanes<u32>,
    /// Whether a move along the lines changes any pair.
    pub is_changed_along: bool,
}

/// A part of the other frame. Its code is what the pair adds, plus what the third part adds.
#[derive(Default)]
pub struct Crossed {
    /// What each pair adds, as it is worked out and as places in a table.
    codes: Lanes<u32>,
    places: Places<1>,
    /// Many members of the third part add the same. These are what they added, and the landings that gave.
    remembered: Vec<u32>,
    landings: Vec<ByMove>,
}

impl Group {
    /// Takes these of the pairs of members of all parts but `fixed`. The last pair fills any spare lanes.
    #[inline(always)]
    pub fn fill(
        &mut self,
        frame: &Frame,
        members: [&[Member]; 3],
        fixed: usize,
        strides: [usize; 3],
        pairs: Range<usize>,
        has_gains: bool,
    ) {
        let [slow, fast] = others(fixed);
        let mut places = [pairs.start / members[fast].len(), pairs.start % members[fast].len()];
        let mut flags = 0;
        (self.width, self.pairs) = (Width::holding(pairs.len()), pairs.len());
        for lane in 0..self.width.lanes() {
            let pair = [&members[slow][places[0]], &members[fast][places[1]]];
            for other in PARTS {
                self.across[other].codes[lane] = pair[0].across[other] + pair[1].across[other];
            }
            for (along, member) in self.along.iter_mut().zip(pair) {
                along[lane] = member.along;
                flags |= member.along[0] | member.along[1];
            }
            if has_gains {
                let gain = |part, member: &Member| frame.moves(part).gains[member.code as usize];
                self.along_gains[lane] = gain(slow, pair[0]) + gain(fast, pair[1]);
            }
            self.free_cells[lane] = u32::from(pair[0].free_cells + pair[1].free_cells);
            self.slots[lane] = (places[0] * strides[slow] + places[1] * strides[fast]) as u32;
            if lane + 1 < pairs.len() {
                let is_last = places[1] + 1 == members[fast].len();
                places = if is_last { [places[0] + 1, 0] } else { [places[0], places[1] + 1] };
            }
        }
        for Crossed { codes, places, remembered, .. } in &mut self.across {
            places.fill(self.width, |lane| codes[lane]);
            remembered.clear();
        }
        self.is_changed_along = flags & CHANGED != 0;
    }

    /// Those of the lanes that are not spare.
    #[inline(always)]
    pub fn slots(&self) -> &[u32] {
        &self.slots[..self.pairs]
    }

    /// A value that is written to memory outside the cache holds up every write after it.
    #[inline(always)]
    pub fn ask_for_slots(&self, values: &[Value]) {
        let step = CACHE_LINE_BYTES / size_of::<Value>();
        self.slots().iter().step_by(step).for_each(|&slot| prefetch(values, slot as usize));
    }
}

impl Crossed {
    /// Each lane's entry in the part's table of landings, when the third part adds this much.
    #[inline(always)]
    pub fn landings(&mut self, table: &[Landings], added: u32) -> &ByMove {
        let known = self.remembered.iter().rposition(|&earlier| earlier == added);
        let at = known.unwrap_or_else(|| self.remember(table, added));
        &self.landings[at]
    }

    fn remember(&mut self, table: &[Landings], added: u32) -> usize {
        if self.remembered.len() == MOST_REMEMBERED {
            self.remembered.clear();
        }
        let at = self.remembered.len();
        self.remembered.push(added);
        self.landings.resize_with(self.landings.len().max(at + 1), ByMove::default);
        self.places.gather(&table[added as usize..], &mut self.landings[at]);
        at
    }

    /// The same for its table of gains.
    #[inline(always)]
    pub fn gains(&self, table: &[u32], added: u32, gains: &mut Lanes<u32>) {
        self.places.gather(&table[added as usize..], gains);
    }
}
