//! The members of a frame's parts in the terms that the kernel needs, before a spawn and after it.

use super::frame::{Codes, Frame, PARTS};
use super::parts::Landings;
use crate::moves::lanes_of;

/// The members of one frame, by part, class and place.
pub type Roster = [Vec<Vec<Member>>; 3];

/// Tiles can appear in the `open_cells` of each part, which has a bit for each.
pub fn roster(frame: &Frame, open_cells: [u8; 3]) -> Roster {
    PARTS.map(|part| {
        let member = |&code: &u32| Member::new(frame, part, code, open_cells[part]);
        frame.members(part).classes.iter().map(|class| class.members.iter().map(member).collect()).collect()
    })
}

pub fn roster_bytes(frame: &Frame) -> u64 {
    let classes = PARTS.iter().flat_map(|&part| &frame.members(part).classes);
    classes.map(|class| (class.members.len() * size_of::<Member>()) as u64).sum()
}

pub struct Member {
    pub code: u32,
    /// What it adds to the code of each part in the other frame.
    pub across: Codes,
    /// What the moves along its lines do to it.
    pub along: Landings,
    gaps: u8,
    /// Its gaps in which a tile can appear, a bit for each, and their number.
    free: u8,
    pub free_cells: u8,
}

/// A member with one new tile.
pub struct Spawned {
    pub code: u32,
    pub across: Codes,
    pub along: Landings,
    /// Which of the tiles that can appear it is.
    pub tile: usize,
    pub is_full: bool,
}

impl Member {
    fn new(frame: &Frame, part: usize, code: u32, open_cells: u8) -> Self {
        let mut across = [0; 3];
        let mut empty = 0u8;
        for (cell, digit) in frame.digits.cells(code, frame.members(part).cells()).enumerate() {
            let units = frame.units(part, cell);
            across[units.crossed_part] += digit * units.crossed;
            empty |= u8::from(digit == 0) << cell;
        }
        let along = frame.moves(part).landings[code as usize];
        let free = empty & open_cells;
        Self {
            code,
            across,
            along,
            gaps: empty.count_ones() as u8,
            free,
            free_cells: free.count_ones() as u8,
        }
    }

    /// Adds to `list` what it becomes with each of these digits in each free cell, by cell and then by digit.
    #[inline(always)]
    pub fn spawn(
        &self,
        frame: &Frame,
        part: usize,
        digits: impl Iterator<Item = u32> + Clone,
        list: &mut Vec<Spawned>,
    ) {
        for cell in lanes_of(self.free.into()) {
            let units = frame.units(part, cell);
            for (tile, digit) in digits.clone().enumerate() {
                let code = self.code + digit * units.own;
                let across = PARTS.map(|other| {
                    self.across[other] + u32::from(other == units.crossed_part) * digit * units.crossed
                });
                let along = frame.moves(part).landings[code as usize];
                list.push(Spawned { code, across, along, tile, is_full: self.gaps == 1 });
            }
        }
    }
}
