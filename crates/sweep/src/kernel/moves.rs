//! Move tables: where each half of a listing goes, in each of the two directions along its lines.
//!
//! A move acts on the two halves separately, so a table has thousands of entries where the matrix
//! that it serves has millions of boards.

use runtime::{CACHE_LINE_BYTES, prefetch, prefetch_all};
use serde::{Deserialize, Serialize};

use super::shelf::whole_list;
use crate::layout::Class;
use crate::layout::transpose::STRIP;

/// What a table takes for each route besides its entries.
pub const ROUTE_BYTES: usize = 150;

/// Where a move takes a half.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Win,
    /// It has tiles for two corners, which the limits forbid.
    Outside,
    Class(Class),
}

/// The moves in one direction that end in one class, and either all change their half or all do not.
#[derive(Serialize, Deserialize)]
pub struct Route<Entries> {
    pub target: Target,
    /// A move is legal when it changes either half.
    pub changes: bool,
    /// Large tiles merged by choice. Each merge spends a spare.
    pub merges: u32,
    pub entries: Entries,
}

/// Towards position 0, and away from it.
pub type Moves<Entries> = [Vec<Route<Entries>>; 2];

/// `(lane or word, member of the target)`, ascending.
pub type Entries = Vec<(u32, u32)>;

/// How far prefetching runs ahead in the two lists of [`LaneEntries`].
const STRIPS_AHEAD: usize = 8;
const ENTRIES_AHEAD: usize = 2 * STRIP;
const ENTRIES_A_LINE: usize = CACHE_LINE_BYTES / size_of::<u32>();

/// For halves that are lanes: the rows of the target that each strip of lanes goes to.
#[derive(Serialize, Deserialize)]
pub struct LaneEntries {
    /// `row * 64 + lane`, by strip. In the coarse game a lane can go to several rows.
    #[serde(with = "whole_list")]
    entries: Vec<u32>,
    /// Where each strip's entries start, and which of its lanes have one.
    strips: Vec<(u32, u64)>,
}

impl LaneEntries {
    #[inline(always)]
    pub fn lanes(&self, strip: usize) -> u64 {
        self.strips[strip].1
    }

    /// Always, in the exact game.
    #[inline(always)]
    pub fn has_one_row_a_lane(&self, strip: usize) -> bool {
        self.strips[strip + 1].0 - self.strips[strip].0 == self.lanes(strip).count_ones()
    }

    /// Asks for the first strips. On a narrow board there are few others.
    pub fn prefetch(&self) {
        [0, STRIPS_AHEAD / 2].into_iter().for_each(|strip| prefetch(&self.strips, strip));
        prefetch_all(&self.entries[..self.entries.len().min(ENTRIES_AHEAD)]);
    }

    /// `(lane, row)`. Also asks for those of a later strip, since these lists are too many for the processor to follow.
    #[inline(always)]
    pub fn of_strip(&self, strip: usize) -> impl Iterator<Item = (usize, usize)> {
        let entries = &self.entries[self.strips[strip].0 as usize..self.strips[strip + 1].0 as usize];
        prefetch(&self.strips, strip + STRIPS_AHEAD);
        (0..STRIP / ENTRIES_A_LINE).for_each(|line| prefetch(entries, ENTRIES_AHEAD + line * ENTRIES_A_LINE));
        entries.iter().map(|&entry| (entry as usize % STRIP, entry as usize / STRIP))
    }

    /// For a listing of this size.
    pub fn of(moves: Moves<Entries>, size: usize) -> Moves<Self> {
        let finish = |Route { target, changes, merges, entries }| Route {
            target,
            changes,
            merges,
            entries: Self::new(entries, size),
        };
        moves.map(|routes| routes.into_iter().map(finish).collect())
    }

    fn new(pairs: Entries, size: usize) -> Self {
        let (mut strips, mut start) = (vec![(0, 0); size.div_ceil(STRIP) + 1], 0);
        for &(lane, _) in &pairs {
            let (count, lanes) = &mut strips[lane as usize / STRIP];
            (*count, *lanes) = (*count + 1, *lanes | 1 << (lane as usize % STRIP));
        }
        for (count, _) in &mut strips {
            (*count, start) = (start, start + *count);
        }
        Self {
            entries: pairs.iter().map(|&(lane, row)| row * STRIP as u32 + lane % STRIP as u32).collect(),
            strips,
        }
    }

    pub fn bytes(moves: &Moves<Self>) -> usize {
        let bytes = |Self { entries, strips }: &Self| size_of_val(&entries[..]) + size_of_val(&strips[..]);
        moves.iter().flatten().map(|route| ROUTE_BYTES + bytes(&route.entries)).sum()
    }
}
