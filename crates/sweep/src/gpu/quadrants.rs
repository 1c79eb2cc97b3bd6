//! The quadrants of a 4x4 board, in runs of one sum, and the codes by which two of them name a half.

use std::collections::BTreeMap;

use super::tasks::MOST_MEMBERS;
use crate::layout::Halves;

#[derive(Clone, Copy)]
pub struct Quadrant {
    /// By `2 * line + position`, with lines from the edge of the board inwards. 0 is an empty cell.
    pub cells: [u8; 4],
    /// In the layout. One with a spawn has none, and keeps the number that it had without.
    pub number: u32,
}

/// The packed quadrants that have the same occupied cells and the same sum.
pub struct Run {
    pub sum: usize,
    pub members: Vec<Quadrant>,
}

impl Quadrant {
    pub fn tiles(self) -> u8 {
        self.cells.iter().filter(|&&code| code > 0).count() as u8
    }

    pub fn sum(self) -> usize {
        self.cells.iter().map(|code| 1 << code >> 1).sum()
    }

    pub fn empty_cells(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |&cell| self.cells[cell] == 0)
    }

    pub fn with(mut self, cell: usize, code: u8) -> Self {
        self.cells[cell] = code;
        self
    }

    /// Whether it makes packed lines as the open side of these wall quadrants.
    pub fn can_follow(self, walls: &Run) -> bool {
        [0, 2].into_iter().all(|line| self.cells[line] == 0 || walls.members[0].cells[line + 1] > 0)
    }
}

impl Run {
    pub fn all(halves: &Halves) -> Vec<Self> {
        let mut runs = BTreeMap::<_, Vec<_>>::new();
        for number in 0..halves.wall.ranks.len() as u32 {
            let mut quadrant = Quadrant { cells: [0; 4], number };
            for (line, position, code) in halves.wall.tiles(number) {
                quadrant.cells[2 * line + position] = code;
            }
            runs.entry((quadrant.sum(), quadrant.cells.map(|code| code > 0))).or_default().push(quadrant);
        }
        let run = |((sum, _), mut members): (_, Vec<Quadrant>)| {
            assert!(members.len() <= MOST_MEMBERS, "four tiles have few ways to make one sum");
            // Neighbours in the layout then are neighbours here.
            members.sort_by_key(|quadrant| halves.wall.kind(quadrant.number).weight);
            Self { sum, members }
        };
        runs.into_iter().map(run).collect()
    }

    /// The members, rounded up to what a GPU writes at once.
    pub fn stride(&self) -> u32 {
        self.members.len().next_multiple_of(8) as u32
    }

    /// The most tiles that an open quadrant beside these can have.
    pub fn room(&self) -> usize {
        2 * [1, 3].into_iter().filter(|&cell| self.members[0].cells[cell] > 0).count()
    }
}

/// A half of two lines, packed or not, is a number with a digit for each cell. The four high digits are
/// its first two positions. So the code is the sum of a part for each of its quadrants.
#[derive(Clone, Copy)]
pub struct Codes {
    pub base: u32,
}

impl Codes {
    pub fn quadrants(self) -> u32 {
        self.base.pow(4)
    }

    pub fn halves(self) -> usize {
        self.base.pow(8) as usize
    }

    /// For left and right, a wall quadrant's part. An open one's part is [`Self::of`] its cells.
    pub fn wall_along(self, wall: Quadrant) -> u32 {
        self.of(wall.cells) * self.quadrants()
    }

    pub fn along(self, wall: Quadrant, open: Quadrant) -> u32 {
        self.wall_along(wall) + self.of(open.cells)
    }

    /// For up and down, whose lines are the columns, again from the edge inwards: the part of A, or of B.
    pub fn near_across(self, Quadrant { cells: [a, b, c, d], .. }: Quadrant, is_open: bool) -> u32 {
        self.of(if is_open { [b, d, a, c] } else { [a, c, b, d] }) * self.quadrants()
    }

    /// The part of C, or of D. Their first line is the board's last.
    pub fn far_across(self, Quadrant { cells: [a, b, c, d], .. }: Quadrant, is_open: bool) -> u32 {
        self.of(if is_open { [d, b, c, a] } else { [c, a, d, b] })
    }

    pub fn of(self, cells: [u8; 4]) -> u32 {
        cells.into_iter().rev().fold(0, |code, cell| code * self.base + u32::from(cell))
    }

    /// Every line, in the order of its own code.
    pub fn lines(self) -> impl Iterator<Item = [u8; 4]> {
        (0..self.quadrants())
            .map(move |code| [0, 1, 2, 3].map(|at| (code / self.base.pow(at) % self.base) as u8))
    }

    /// The codes of a half's two lines.
    pub fn lines_of(self, half: u32) -> [usize; 2] {
        let (pairs, wall, open) = (self.base * self.base, half / self.quadrants(), half % self.quadrants());
        [wall % pairs + pairs * (open % pairs), wall / pairs + pairs * (open / pairs)]
            .map(|line| line as usize)
    }

    /// The half that has only this line. `None` if a tile is too large for a digit.
    pub fn of_first_line(self, line @ [a, b, c, d]: [u8; 4]) -> Option<u32> {
        let fits = line.iter().all(|&code| u32::from(code) < self.base);
        fits.then(|| self.of([a, b, 0, 0]) * self.quadrants() + self.of([c, d, 0, 0]))
    }

    /// From two values of [`Self::of_first_line`].
    pub fn of_lines(self, first: u32, second: u32) -> u32 {
        first + second * self.base * self.base
    }
}
