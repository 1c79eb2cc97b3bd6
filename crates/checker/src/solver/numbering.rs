//! Gives each board the place that "The digest" in `docs/formats.md` defines, and finds it again.
//!
//! A board is cut into two halves, and the tiles of each half into a wall and an open sequence.
//! Nothing here lists boards or halves. Sequences with the same length and weight form a *class*,
//! and a sequence's number in its class is found by counting the sequences that come before it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

use rustc_hash::FxHashMap;

use super::game::Material;
use super::moves::{Board, Frame, code_at, with_code};

/// Line length, near mask, far mask, near weight (two numbers), far weight (two numbers).
pub type Key = [u32; 7];

/// A board as the digest places it: a block, the number of its near half, and that of its far half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub key: Key,
    pub row: u64,
    pub column: u64,
}

/// The material of some tiles in the upper 32 bits, and the sum of their small tiles, in units of the
/// game's smallest tile, in the lower 32. So weights add and compare as plain numbers.
pub type Weight = u64;

pub fn weight(material: Material, small: u32) -> Weight {
    u64::from(material.0) << 32 | u64::from(small)
}

/// The material of a block's boards, and the sum of their small tiles in units.
pub fn contents(key: &Key) -> (Material, u32) {
    (Material(key[3] + key[5]), key[4] + key[6])
}

pub fn key(frame: Frame, masks: [u32; 2], weights: [Weight; 2]) -> Key {
    let [near, far] = weights;
    [
        frame.length as u32,
        masks[0],
        masks[1],
        (near >> 32) as u32,
        near as u32,
        (far >> 32) as u32,
        far as u32,
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Near,
    Far,
}

impl Half {
    pub fn lines(self, frame: Frame) -> usize {
        if self == Self::Near { frame.lines.div_ceil(2) } else { frame.lines / 2 }
    }

    fn cell(self, frame: Frame, line: usize, position: usize) -> usize {
        frame.length * if self == Self::Near { line } else { frame.lines - 1 - line } + position
    }
}

struct Class {
    length: usize,
    weight: Weight,
    size: u64,
    /// Each code that a sequence can start with, ascending, and the class of what follows it.
    starts: Vec<(usize, usize)>,
}

/// What happens to a sequence when a tile is put in front of it.
#[derive(Clone, Copy)]
struct Step {
    class: usize,
    /// How many sequences of the new class start with a smaller tile.
    skipped: u64,
}

/// A way to share a half's weight between its sequences: the wall class and the open class.
type Split = (usize, usize);

/// The splits of one weight, lightest wall sequence first, each with the number of halves up to its end.
type Splits = Arc<[(Split, u64)]>;

/// Listing the splits of a weight takes a look at every wall class, so recent lists are kept.
#[derive(Default)]
struct Listed {
    /// By the lengths of the two sequences, and their weight.
    splits: FxHashMap<([usize; 2], Weight), Splits>,
    count: usize,
}

/// So many splits take 3 MiB. Then the lists are dropped.
const MOST_LISTED: usize = 1 << 17;
/// At most this many results of `halves_before` are remembered, which makes 8 MiB.
const MOST_REMEMBERED: usize = 1 << 20;
const NOT_KNOWN: u64 = u64::MAX;

pub struct Numbering {
    /// By length, then by weight. Class 0 holds the empty sequence.
    classes: Vec<Class>,
    /// For each length, the class of each weight.
    by_weight: Vec<FxHashMap<Weight, usize>>,
    /// For each class and code. An empty cell changes nothing.
    steps: Vec<[Step; 16]>,
    remembered: Vec<AtomicU64>,
    listed: RwLock<Listed>,
}

impl Numbering {
    /// `tiles` has the weight of each code from 1 up. Weights for which `can_occur` is false are left out.
    pub fn new(tiles: &[Weight], longest: usize, can_occur: impl Fn(Weight) -> bool) -> Self {
        let mut classes = vec![Class { length: 0, weight: 0, size: 1, starts: Vec::new() }];
        let mut by_weight = vec![FxHashMap::from_iter([(0, 0)])];
        let mut steps = vec![[Step { class: 0, skipped: 0 }; 16]];
        for length in 1..=longest {
            let mut starts_by_weight = BTreeMap::<Weight, Vec<_>>::new();
            for (code, tile) in (1..).zip(tiles) {
                for (rest, &class) in by_weight[length - 1].iter().filter(|(rest, _)| can_occur(*rest + tile))
                {
                    starts_by_weight.entry(rest + tile).or_default().push((code, class));
                }
            }
            by_weight.push(FxHashMap::default());
            for (weight, starts) in starts_by_weight {
                let (class, mut size) = (classes.len(), 0);
                for &(code, rest) in &starts {
                    steps[rest][code] = Step { class, skipped: size };
                    size += classes[rest].size;
                }
                classes.push(Class { length, weight, size, starts });
                by_weight[length].insert(weight, class);
                steps.push([Step { class, skipped: 0 }; 16]);
            }
        }
        let remembered = (0..classes.len().pow(2).min(MOST_REMEMBERED)).map(|_| NOT_KNOWN.into()).collect();
        Self { classes, by_weight, steps, remembered, listed: RwLock::default() }
    }

    /// The place of a board that is packed against its wall, or that of its flip if only that is listed.
    #[inline]
    pub fn place(&self, frame: Frame, board: Board) -> Place {
        // The same call twice: where the frame is a constant, the compiler unrolls the loops.
        match frame {
            Frame::FOUR_BY_FOUR => self.place_in(Frame::FOUR_BY_FOUR, board),
            _ => self.place_in(frame, board),
        }
    }

    #[inline(always)]
    fn place_in(&self, frame: Frame, board: Board) -> Place {
        let (mut near, mut far) =
            (self.measure(frame, Half::Near, board), self.measure(frame, Half::Far, board));
        if frame.lines.is_multiple_of(2) && near.0 > far.0 {
            (near, far) = (far, near);
        }
        Place { key: key(frame, [near.0, far.0], [near.1, far.1]), row: near.2, column: far.2 }
    }

    /// A half's mask, weight and number. Its sequences are built up from their last tiles.
    #[inline(always)]
    fn measure(&self, frame: Frame, half: Half, board: Board) -> (u32, Weight, u64) {
        let (mut mask, mut wall, mut open) = (0, (0, 0), (0, 0));
        for line in (0..half.lines(frame)).rev() {
            for position in (0..frame.length).rev() {
                let code = code_at(board, half.cell(frame, line, position));
                let (class, number) = if position < frame.length.div_ceil(2) { &mut wall } else { &mut open };
                let step: Step = self.steps[*class][code];
                (*class, *number) = (step.class, *number + step.skipped);
                mask = mask << 1 | u32::from(code != 0);
            }
        }
        let (wall_class, open_class) = (&self.classes[wall.0], &self.classes[open.0]);
        let number = self.halves_before((wall.0, open.0)) + open.1 * wall_class.size + wall.1;
        (mask, wall_class.weight + open_class.weight, number)
    }

    /// How many halves with the same mask and weight have a lighter wall sequence.
    #[inline]
    fn halves_before(&self, split: Split) -> u64 {
        let slot = self.remembered.get(split.0 * self.classes.len() + split.1);
        slot.map(|slot| slot.load(Relaxed)).filter(|&count| count != NOT_KNOWN).unwrap_or_else(|| {
            let count = self.count_halves_before(split);
            slot.inspect(|slot| slot.store(count, Relaxed));
            count
        })
    }

    #[cold]
    fn count_halves_before(&self, split: Split) -> u64 {
        let (wall, open) = (&self.classes[split.0], &self.classes[split.1]);
        let splits = self.splits([wall.length, open.length], wall.weight + open.weight);
        let &(_, end) = splits.iter().find(|&&(other, _)| other == split).expect("it has that weight");
        end - self.size(split)
    }

    /// The ways to share a weight between sequences of these lengths.
    fn splits(&self, lengths @ [wall, open]: [usize; 2], weight: Weight) -> Splits {
        if let Some(splits) = self.listed.read().expect("no writer panics").splits.get(&(lengths, weight)) {
            return splits.clone();
        }
        let first = self.classes.partition_point(|class| class.length < wall);
        let mut end = 0;
        let splits = Splits::from_iter((first..first + self.by_weight[wall].len()).filter_map(|class| {
            let split = (class, *self.by_weight[open].get(&weight.checked_sub(self.classes[class].weight)?)?);
            end += self.size(split);
            Some((split, end))
        }));
        let mut listed = self.listed.write().expect("no writer panics");
        if listed.count > MOST_LISTED {
            *listed = Listed::default();
        }
        listed.count += splits.len() + 1;
        listed.splits.insert((lengths, weight), splits.clone());
        splits
    }

    fn size(&self, (wall, open): Split) -> u64 {
        self.classes[wall].size * self.classes[open].size
    }

    /// The halves that make the rows or the columns of a block.
    pub fn halves(&self, frame: Frame, half: Half, key: &Key) -> Halves<'_> {
        let (mask, material, small) =
            if half == Half::Near { (key[1], key[3], key[4]) } else { (key[2], key[5], key[6]) };
        let mut cells = [Vec::new(), Vec::new()];
        for bit in (0..half.lines(frame) * frame.length).filter(|bit| mask >> bit & 1 == 1) {
            let (line, position) = (bit / frame.length, bit % frame.length);
            cells[usize::from(position >= frame.length.div_ceil(2))].push(half.cell(frame, line, position));
        }
        let splits = self.splits(cells.each_ref().map(Vec::len), weight(Material(material), small));
        Halves { numbering: self, cells, splits }
    }

    /// The sequence with this number in its class, written into the given cells.
    fn sequence(&self, mut class: usize, mut number: u64, cells: &[usize]) -> Board {
        let mut board = 0;
        for &cell in cells {
            for &(code, rest) in &self.classes[class].starts {
                if number < self.classes[rest].size {
                    (board, class) = (board | with_code(code, cell), rest);
                    break;
                }
                number -= self.classes[rest].size;
            }
        }
        board
    }
}

/// All halves with one mask and weight. Each is a board whose other half is empty.
pub struct Halves<'a> {
    numbering: &'a Numbering,
    /// The cells of the wall sequence, and those of the open sequence.
    cells: [Vec<usize>; 2],
    splits: Splits,
}

impl Halves<'_> {
    fn in_split(&self, (wall, open): Split, number: u64) -> Board {
        let walls = self.numbering.classes[wall].size;
        self.numbering.sequence(wall, number % walls, &self.cells[0])
            | self.numbering.sequence(open, number / walls, &self.cells[1])
    }

    pub fn count(&self) -> u64 {
        self.splits.last().map_or(0, |&(_, end)| end)
    }

    pub fn iter(&self) -> impl Iterator<Item = Board> {
        self.splits.iter().flat_map(move |&(split, _)| {
            (0..self.numbering.size(split)).map(move |number| self.in_split(split, number))
        })
    }

    pub fn get(&self, number: u64) -> Option<Board> {
        let &(split, end) = self.splits.get(self.splits.partition_point(|&(_, end)| end <= number))?;
        Some(self.in_split(split, number - (end - self.numbering.size(split))))
    }
}
