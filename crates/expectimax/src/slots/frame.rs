//! A *frame* holds the afterstates of the two moves along one axis, turned so that each line is packed towards its
//! first cell. A square board needs one frame, and any other two.

use rules::{Grid, Move, Shape};

use super::parts::{Digits, Members, Moves, slides};

/// The places of the parts in every list of three.
pub const NEAR: usize = 0;
pub const MIDDLE: usize = 1;
pub const FAR: usize = 2;
pub const PARTS: [usize; 3] = [NEAR, MIDDLE, FAR];

/// The two other parts, in order.
#[inline(always)]
pub fn others(part: usize) -> [usize; 2] {
    [if part == NEAR { MIDDLE } else { NEAR }, if part == FAR { MIDDLE } else { FAR }]
}

/// The code of each part of a board.
pub type Codes = [u32; 3];

/// It decides which tables are made. Counting the slots needs no moves, and only the score needs their gains.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Counting,
    Probability,
    Score,
}

/// What one digit in a cell adds to the codes of a board.
#[derive(Clone, Copy)]
pub struct Units {
    /// To that of its own part.
    pub own: u32,
    /// The part of the other frame that has the cell, and what the digit adds to its code.
    pub crossed_part: usize,
    pub crossed: u32,
}

pub struct Frame {
    /// The two moves, that towards the first cell of each line first.
    pub ways: [Move; 2],
    pub lines: usize,
    pub digits: Digits,
    /// The classes of the outer parts have a gap below this number, and are full from it on.
    pub first_full_class: u32,
    /// Of the outer parts, and of the middle one.
    members: [Members; 2],
    moves: Option<[Moves; 2]>,
    /// By part and cell.
    units: [Vec<Units>; 3],
}

impl Frame {
    pub fn all(shape: Shape, digits: Digits, purpose: Purpose) -> Vec<Self> {
        let axes = [[Move::Left, Move::Right], [Move::Up, Move::Down]];
        let count = if shape.rows() == shape.columns() { 1 } else { 2 };
        axes[..count].iter().map(|&ways| Self::new(shape, ways, digits, purpose)).collect()
    }

    fn new(shape: Shape, ways: [Move; 2], digits: Digits, purpose: Purpose) -> Self {
        let (lines, length) = shape.lines(ways[0]);
        let slides = &slides(digits, length);
        let members = [lines / 2, lines % 2].map(|count| Members::new(digits, count, length, slides));
        let first_full_class = members[0].classes.partition_point(|class| !class.is_full) as u32;
        let mut frame =
            Self { ways, lines, digits, first_full_class, members, moves: None, units: Default::default() };
        frame.units = PARTS
            .map(|part| (0..frame.members(part).cells()).map(|cell| frame.find_units(part, cell)).collect());
        if purpose != Purpose::Counting {
            let has_gains = purpose == Purpose::Score;
            frame.order_members();
            frame.moves =
                Some(frame.members.each_ref().map(|members| Moves::new(members, slides, has_gains)));
        }
        frame
    }

    /// Members become neighbours if the moves across the lines take them to the same block, which the cache then holds.
    fn order_members(&mut self) {
        let digits = self.digits;
        for Members { lines, length, classes } in &mut self.members {
            let sums_across = |&code: &u32| {
                let mut sums = [0; 3];
                for (cell, digit) in digits.cells(code, *lines * *length).enumerate() {
                    sums[part_of(cell % *length, *length).0] += Digits::weight(digit);
                }
                sums
            };
            classes.iter_mut().for_each(|class| class.members.sort_by_cached_key(sums_across));
        }
    }

    pub fn members(&self, part: usize) -> &Members {
        &self.members[part % 2]
    }

    pub fn moves(&self, part: usize) -> &Moves {
        &self.moves.as_ref().expect("the frame was made with its moves")[part % 2]
    }

    /// The line of the board that a cell of a part is in, and its place in that line.
    pub fn locate(&self, part: usize, cell: usize) -> (usize, usize) {
        let length = self.members[0].length;
        let line = cell / length;
        ([line, self.lines / 2, self.lines - 1 - line][part], cell % length)
    }

    #[inline(always)]
    pub fn units(&self, part: usize, cell: usize) -> Units {
        self.units[part][cell]
    }

    fn find_units(&self, part: usize, cell: usize) -> Units {
        let (line, place) = self.locate(part, cell);
        let (other_part, other_line) = part_of(place, self.members[0].length);
        let power = |cell: usize| self.digits.base.pow(cell as u32);
        Units { own: power(cell), crossed_part: other_part, crossed: power(other_line * self.lines + line) }
    }

    /// Of a board that has not won, with its lines read towards this wall.
    pub fn codes(&self, board: &Grid, towards: Move) -> Codes {
        PARTS.map(|part| {
            (0..self.members(part).cells()).rev().fold(0, |code, cell| {
                let (line, place) = self.locate(part, cell);
                let tile = board.get(board.shape().cell(towards, line, place));
                code * self.digits.base + tile.map_or(0, |tile| self.digits.of(tile))
            })
        })
    }
}

/// The part that holds this one of a board's lines, and which of that part's lines it is.
fn part_of(line: usize, lines: usize) -> (usize, usize) {
    let from_the_end = lines - 1 - line;
    match line.cmp(&from_the_end) {
        std::cmp::Ordering::Less => (NEAR, line),
        std::cmp::Ordering::Equal => (MIDDLE, 0),
        std::cmp::Ordering::Greater => (FAR, from_the_end),
    }
}
