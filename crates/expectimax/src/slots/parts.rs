//! A board is cut into *parts* of whole lines, each small enough for a table of its moves.
//!
//! ```text
//!   3 rows of 4      4 columns of 3
//!   a a a a          a a b b           a, b: the outer parts. Each is read from its own edge inwards,
//!   m m m m          a a b b                 so flipping the board only exchanges them.
//!   b b b b          a a b b           m:    the middle part. It has no line if their number is even.
//! ```
//!
//! A part's *code* has a digit for each cell, line by line. Its *members* are the parts that a move can give.
//! Members with the same sum, that are all full or all have a gap, form a *class*.

use std::collections::BTreeMap;

use rules::Tile;

/// What one move does to a part: `| class | won | changed | place in the class |`.
pub type Landing = u32;
pub const CHANGED: Landing = 1 << PLACE_BITS;
pub const WON: Landing = 2 << PLACE_BITS;
/// Six cells have one sum in fewer ways than these bits can count.
pub const PLACE_BITS: u32 = 14;
pub const CLASS_SHIFT: u32 = PLACE_BITS + 2;

/// Those of the two moves along one axis.
pub type Landings = [Landing; 2];

/// The tiles that a board can hold. The digit 0 is an empty cell, 1 the smallest tile, 2 the next.
#[derive(Clone, Copy)]
pub struct Digits {
    pub smallest: Tile,
    /// The digit that the target would have.
    pub base: u32,
}

impl Digits {
    pub fn of(self, tile: Tile) -> u32 {
        u32::from(tile.exponent() - self.smallest.exponent()) + 1
    }

    /// In units of the smallest tile, as all sums in this folder are.
    pub fn weight(digit: u32) -> u32 {
        1 << digit >> 1
    }

    pub fn cells(self, code: u32, count: usize) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(code), move |rest| Some(rest / self.base))
            .take(count)
            .map(move |rest| rest % self.base)
    }
}

/// A line, or several, after a move.
#[derive(Clone, Copy, Default)]
pub struct Slid {
    pub code: u32,
    pub flags: Landing,
    /// The sum of the tiles that merges have made.
    pub gain: u32,
}

/// Slides a line towards its first cell.
fn slide(line: &[u32], base: u32) -> Slid {
    let mut slid = Slid::default();
    let mut tiles = line.iter().copied().filter(|&digit| digit != 0).peekable();
    let mut power = 1;
    for &before in line {
        let mut digit = tiles.next().unwrap_or(0);
        if tiles.next_if_eq(&digit).is_some() {
            digit += 1;
            slid.gain += Digits::weight(digit);
        }
        slid.flags |= if digit == base { WON | CHANGED } else { CHANGED * Landing::from(digit != before) };
        slid.code += digit % base * power;
        power *= base;
    }
    slid
}

/// For each code of a line: its move towards its first cell, and the mirror image of its move towards its last.
pub fn slides(digits: Digits, length: usize) -> Vec<[Slid; 2]> {
    let both_ways = |code| {
        let mut line = [0; 6];
        let line = &mut line[..length];
        line.iter_mut().zip(digits.cells(code, length)).for_each(|(cell, digit)| *cell = digit);
        let forwards = slide(line, digits.base);
        line.reverse();
        [forwards, slide(line, digits.base)]
    };
    (0..digits.base.pow(length as u32)).map(both_ways).collect()
}

pub struct Class {
    pub sum: u32,
    pub is_full: bool,
    pub members: Vec<u32>,
}

/// The members of parts of one size.
pub struct Members {
    pub lines: usize,
    pub length: usize,
    /// Those with a gap come first, and within each kind the sums ascend.
    pub classes: Vec<Class>,
}

impl Members {
    pub fn new(digits: Digits, lines: usize, length: usize, slides: &[[Slid; 2]]) -> Self {
        let mut given = Vec::from_iter(
            slides.iter().filter(|[slid, _]| slid.flags & WON == 0).map(|[slid, _]| slid.code),
        );
        given.sort_unstable();
        given.dedup();
        let longer = |codes: Vec<u32>, _| {
            codes
                .iter()
                .flat_map(|code| given.iter().map(move |line| code * slides.len() as u32 + line))
                .collect()
        };
        let mut classes = BTreeMap::<_, Vec<u32>>::new();
        for code in (0..lines).fold(vec![0], longer) {
            let cells = || digits.cells(code, lines * length);
            classes
                .entry((cells().all(|digit| digit != 0), cells().map(Digits::weight).sum()))
                .or_default()
                .push(code);
        }
        let classes = classes.into_iter().map(|((is_full, sum), members)| Class { sum, is_full, members });
        Self { lines, length, classes: classes.collect() }
    }

    pub fn cells(&self) -> usize {
        self.lines * self.length
    }
}

/// What the two moves along its lines do to each code of a part.
pub struct Moves {
    pub landings: Vec<Landings>,
    /// Both moves make the same merges. It is empty unless the score is wanted.
    pub gains: Vec<u32>,
}

impl Moves {
    pub fn new(members: &Members, slides: &[[Slid; 2]], has_gains: bool) -> Self {
        let line_codes = slides.len();
        let codes = line_codes.pow(members.lines as u32);
        let mut landing_of = vec![0; codes];
        for (number, class) in (0..).zip(&members.classes) {
            assert!(class.members.len() <= 1 << PLACE_BITS && number < 1 << (32 - CLASS_SHIFT));
            for (place, &code) in (0..).zip(&class.members) {
                landing_of[code as usize] = number << CLASS_SHIFT | place;
            }
        }
        let slid = |code: usize, way: usize| {
            let mut whole = Slid::default();
            let mut power = 1;
            for _ in 0..members.lines {
                let line = slides[code / power % line_codes][way];
                whole.code += line.code * power as u32;
                whole.flags |= line.flags;
                whole.gain += line.gain;
                power *= line_codes;
            }
            whole
        };
        let landing = |Slid { code, flags, .. }| landing_of[code as usize] | flags;
        Self {
            landings: (0..codes).map(|code| [0, 1].map(|way| landing(slid(code, way)))).collect(),
            gains: (0..if has_gains { codes } else { 0 }).map(|code| slid(code, 0).gain).collect(),
        }
    }
}
