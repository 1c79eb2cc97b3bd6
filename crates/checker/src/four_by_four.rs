//! The exact game on 4x4, from its rules to the number of safe boards in a layer. It uses no other code of
//! solve2048. `examples/four_by_four.rs` adds the loop over the layers, and the two are a whole program.
//!
//! A *board* here is the position after a move, turned or reflected so that the move was leftward. It has an
//! empty cell. A board is *safe* if, after every spawn, the player has a move that makes the target or gives a
//! safe board. A *layer* is the boards with one tile sum. A spawn raises the sum and a move keeps it, so a
//! layer follows from the layers above it: it starts with [`Band::every_board`], and for each tile that can
//! spawn, [`Moves::strike`] clears the boards that some spawn of that tile defeats. The caller supplies the
//! topmost layers, as all safe or all lost.
//!
//! A board is cut into two halves, and a half into two quadrants. Each part is read from its own corner
//! of the board, in the order of these numbers:
//!
//! ```text
//!     near half    0 1 | 1 0       A | B
//!                  2 3 | 3 2      ---+---
//!                 -----+-----      C | D
//!     far half     2 3 | 3 2
//!                  0 1 | 1 0
//! ```
//!
//! So every move is the same act on two halves: slide both lines towards the first quadrant.
//!
//! | Move | Halves |
//! |---|---|
//! | left | A B and C D |
//! | right | B A and D C |
//! | up | A C and B D, each quadrant transposed |
//! | down | C A and D B, each quadrant transposed |
//!
//! Exchanging the halves gives the board's *flip*, its mirror image from top to bottom. Both are safe or
//! neither is, so they usually share one bit.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// 0 for an empty cell, 1 for a 2, 2 for a 4, 3 for an 8, and so on.
pub type Tile = u8;
/// A row, from the wall that its tiles slide towards.
pub type Line = [Tile; 4];
/// The outer row, and then the inner one.
pub type Half = [Line; 2];
type Quadrant = [Tile; 4];

pub struct Rules {
    /// The tiles that a board can hold.
    pub tiles: Range<Tile>,
    pub target: Tile,
    /// No layer that is decided or looked at has a larger sum.
    pub largest_sum: u64,
    pub spawns_on_border: bool,
    /// A spawn that fills the board ends the game, even if a merge is possible.
    pub loses_when_full: bool,
    /// Layers hold only the boards whose lines a slide can give. Otherwise they hold all that lie against the wall.
    pub is_pruned: bool,
}

impl Rules {
    /// Every way to fill four cells, by ascending sum. They serve both as lines and as quadrants.
    fn fours(&self) -> Vec<[Tile; 4]> {
        let cells = Vec::from_iter([0].into_iter().chain(self.tiles.clone()));
        let digits = |number| [0, 1, 2, 3].map(|digit| cells[number / cells.len().pow(digit) % cells.len()]);
        let mut fours = Vec::from_iter((0..cells.len().pow(4)).map(digits));
        fours.sort_by_key(|four| sum(four));
        fours
    }

    /// The lines that a board can have.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = self.fours();
        if self.is_pruned {
            let slid: FxHashSet<Line> = lines.iter().map(|&line| slide(line)).collect();
            lines.retain(|line| slid.contains(line));
        } else {
            lines.retain(|line| line.is_sorted_by_key(|&tile| tile == 0));
        }
        lines
    }
}

/// Moves the tiles to the wall, and merges equal neighbours from there on, each tile at most once.
fn slide(line: Line) -> Line {
    let mut slid = [0; 4];
    let mut count = 0;
    let mut last_may_merge = false;
    for tile in line.into_iter().filter(|&tile| tile != 0) {
        if last_may_merge && slid[count - 1] == tile {
            slid[count - 1] += 1;
            last_may_merge = false;
        } else {
            slid[count] = tile;
            count += 1;
            last_may_merge = true;
        }
    }
    slid
}

pub fn sum(tiles: &[Tile]) -> u64 {
    tiles.iter().filter(|&&tile| tile != 0).map(|&tile| 1 << tile).sum()
}

fn gaps(half: Half) -> usize {
    half.as_flattened().iter().filter(|&&tile| tile == 0).count()
}

fn split([[a, b, c, d], [e, f, g, h]]: Half) -> [Quadrant; 2] {
    [[a, b, e, f], [d, c, h, g]]
}

fn join([a, b, e, f]: Quadrant, [d, c, h, g]: Quadrant) -> Half {
    [[a, b, c, d], [e, f, g, h]]
}

fn transpose([a, b, e, f]: Quadrant) -> Quadrant {
    [a, e, b, f]
}

/// What a slide makes of a half.
enum Slid {
    Wins,
    /// The half with this number.
    Gives {
        number: u32,
        has_changed: bool,
    },
    /// Its sum is above that of every layer, so it is never asked for.
    TooHeavy,
}

/// The tables that serve every layer of a game.
pub struct FourByFour {
    rules: Rules,
    /// Numbers every quadrant.
    quadrants: FxHashMap<Quadrant, usize>,
    /// Every half that a board can have: by sum, and within a sum those with a gap first.
    pub halves: Vec<Half>,
    /// For the quadrants with the numbers X and Y, at `X * quadrants.len() + Y`: their slide towards X.
    slid: Vec<Slid>,
}

impl FourByFour {
    pub fn new(rules: Rules) -> Self {
        let fours = rules.fours();
        let lines = rules.lines();
        let mut halves =
            Vec::from_iter(lines.iter().flat_map(|&outer| lines.iter().map(move |&inner| [outer, inner])));
        halves.retain(|half| sum(half.as_flattened()) <= rules.largest_sum);
        // The last two keys only make similar halves neighbours, which helps the processor's cache.
        halves.par_sort_by_cached_key(|&half| {
            let [first, second] = split(half);
            (sum(half.as_flattened()), gaps(half) == 0, sum(&first), (gaps(half) as u8, first, second))
        });

        let numbers: FxHashMap<Half, u32> = halves.iter().copied().zip(0..).collect();
        let slid = (0..fours.len().pow(2)).into_par_iter().map(|at| {
            let before = join(fours[at / fours.len()], fours[at % fours.len()]);
            let after = before.map(slide);
            if sum(after.as_flattened()) > rules.largest_sum {
                Slid::TooHeavy
            } else if after.as_flattened().contains(&rules.target) {
                Slid::Wins
            } else {
                Slid::Gives { number: numbers[&after], has_changed: after != before }
            }
        });
        let slid = slid.collect();
        Self { rules, quadrants: fours.into_iter().zip(0..).collect(), halves, slid }
    }

    /// The numbers of the halves with this sum: those that have a gap, and the full ones.
    pub fn halves_with_sum(&self, wanted: u64) -> [Range<usize>; 2] {
        let first =
            |key| self.halves.partition_point(|&half| (sum(half.as_flattened()), gaps(half) == 0) < key);
        let first_full = first((wanted, true));
        [first((wanted, false))..first_full, first_full..first((wanted + 1, false))]
    }

    /// Cuts the layer `total` into bands. Of a board and its flip, they hold the one whose near half is heavier.
    pub fn bands(&self, total: u64) -> Vec<Band> {
        assert!(total <= self.rules.largest_sum);
        let mut bands = Vec::new();
        let mut start = 0;
        for light_sum in (0..=total / 2).step_by(2) {
            let [light_with_gap, light_full] = self.halves_with_sum(light_sum);
            let [heavy_with_gap, heavy_full] = self.halves_with_sum(total - light_sum);
            let light = light_with_gap.start..light_full.end;
            // A board has an empty cell, so a full half goes only with one that has a gap.
            for (rows, columns) in [(heavy_with_gap, light), (heavy_full, light_with_gap)] {
                for first in rows.clone().step_by(BAND_ROWS) {
                    let end = start + columns.len().div_ceil(64) * BAND_ROWS;
                    bands.push(Band {
                        rows: first..rows.end.min(first + BAND_ROWS),
                        columns: columns.clone(),
                        words: start..end,
                        stores_both_flips: 2 * light_sum == total,
                    });
                    start = end;
                }
            }
        }
        bands
    }

    /// A board of the layer `total` has the bit `offsets[NEAR][its near half] + offsets[FAR][its far half]`.
    /// The heavier half chooses a row and the lighter one a column, whichever of them is the near one.
    pub fn offsets(&self, total: u64) -> [Vec<u64>; 2] {
        let mut offsets = [vec![NOWHERE; self.halves.len()], vec![NOWHERE; self.halves.len()]];
        for light_sum in (0..=total / 2).step_by(2) {
            let [with_gap, full] = self.halves_with_sum(light_sum);
            for (column, half) in (with_gap.start..full.end).enumerate() {
                offsets[FAR][half] = (column / 64 * 64 * BAND_ROWS + column % 64) as u64;
                offsets[NEAR][half] = offsets[FAR][half];
            }
        }
        for band in self.bands(total) {
            for (word, half) in (band.words.start..).zip(band.rows) {
                offsets[NEAR][half] = 64 * word as u64;
                if !band.stores_both_flips {
                    offsets[FAR][half] = offsets[NEAR][half];
                }
            }
        }
        offsets
    }

    /// The moves into the finished layer `total`, whose bits are `safe`.
    pub fn moves_into<'a>(&'a self, total: u64, safe: &'a [u64]) -> Moves<'a> {
        let offsets = self.offsets(total).map(|offsets| {
            let offset = |slid: &Slid| match *slid {
                Slid::Wins => WINS,
                Slid::Gives { number, has_changed: true } => offsets[number as usize],
                Slid::Gives { number, has_changed: false } => offsets[number as usize] + UNCHANGED,
                Slid::TooHeavy => NOWHERE,
            };
            self.slid.par_iter().map(offset).collect()
        });
        Moves { game: self, offsets, safe }
    }
}

/// The two roles that a half can have.
pub const NEAR: usize = 0;
pub const FAR: usize = 1;

pub const BAND_ROWS: usize = 512;

/// The boards that have a near half from `rows` and a far half from `columns`. Its first [`BAND_ROWS`] words
/// are the first 64 columns, a word for each row. The next 64 columns follow, and so on.
pub struct Band {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub words: Range<usize>,
    /// True if the halves have equal sums. Otherwise each bit also stands for the flip of its board.
    stores_both_flips: bool,
}

impl Band {
    /// Sets the bit of every board in the band's words.
    pub fn every_board(&self, words: &mut [u64]) {
        for (words, first) in words.chunks_mut(BAND_ROWS).zip(self.columns.clone().step_by(64)) {
            let columns = (self.columns.end - first).min(64);
            words.fill(0);
            words[..self.rows.len()].fill(u64::MAX >> (64 - columns));
        }
    }

    /// How many boards have their bit set in the band's words, flips included.
    pub fn count(&self, words: &[u64]) -> u64 {
        let set: u64 = words.iter().map(|word| u64::from(word.count_ones())).sum();
        if self.stores_both_flips { set } else { 2 * set }
    }
}

// The outcome of a move is one number: the offsets of the two halves that it gives, added up. The low bits
// then say where the new board's bit is, and these marks add up in the high ones.

/// No layer is this large, so reading such a bit panics.
const NOWHERE: u64 = 1 << 44;
/// Added for each half that the move leaves as it is.
const UNCHANGED: u64 = 1 << 48;
/// Stands for a half in which the move makes the target.
const WINS: u64 = 1 << 52;

/// Says which moves are safe, for the positions that have the sum of one finished layer.
pub struct Moves<'a> {
    game: &'a FourByFour,
    /// [`FourByFour::slid`] as marked offsets into that layer: for a near half, and for a far one.
    offsets: [Vec<u64>; 2],
    safe: &'a [u64],
}

/// One half of a position, with what the four moves need to know of it.
#[derive(Clone, Copy, Default)]
struct Prepared {
    /// Its marked offsets after those two moves.
    left: u64,
    right: u64,
    /// The numbers of its two quadrants, transposed.
    first: u32,
    second: u32,
}

/// Up to 64 far halves. Bit `i` of `members` says whether `halves[i]` is in use.
struct Fars {
    halves: [Prepared; 64],
    members: u64,
}

impl Moves<'_> {
    /// In a band of the layer that is one `tile` lower, clears the bit of each board on which some spawn
    /// of that tile leaves no safe move.
    pub fn strike(&self, band: &Band, tile: Tile, words: &mut [u64]) {
        let nears = Vec::from_iter(self.game.halves[band.rows.clone()].iter().map(|&half| {
            let spawned = (0..8).filter_map(|cell| self.spawn(half, cell, tile));
            (
                gaps(half),
                self.prepare(NEAR, half),
                Vec::from_iter(spawned.map(|half| self.prepare(NEAR, half))),
            )
        }));
        for (halves, words) in
            self.game.halves[band.columns.clone()].chunks(64).zip(words.chunks_mut(BAND_ROWS))
        {
            let fars = self.prepare_fars(halves, Some);
            let fars_spawned =
                (0..8).map(|cell| self.prepare_fars(halves, |half| self.spawn(half, cell, tile)));
            let fars_spawned = Vec::from_iter(fars_spawned.filter(|fars| fars.members != 0));

            for ((near_gaps, near, near_spawned), boards) in nears.iter().zip(words) {
                if self.game.rules.loses_when_full {
                    *boards = those(*boards, |i| near_gaps + gaps(halves[i]) > 1);
                }
                for near in near_spawned {
                    *boards &= !self.without_safe_move(near, &fars, *boards);
                }
                for fars in &fars_spawned {
                    *boards &= !self.without_safe_move(near, fars, *boards);
                }
            }
        }
    }

    /// `None` if no tile can appear in that cell of the half.
    fn spawn(&self, mut half: Half, cell: usize, tile: Tile) -> Option<Half> {
        let is_inside = cell == 5 || cell == 6;
        if half[cell / 4][cell % 4] != 0 || is_inside && self.game.rules.spawns_on_border {
            return None;
        }
        half[cell / 4][cell % 4] = tile;
        Some(half)
    }

    /// Of the positions that `near` makes with the chosen ones of `fars`, those in which no move is safe.
    #[inline(never)]
    fn without_safe_move(&self, near: &Prepared, fars: &Fars, chosen: u64) -> u64 {
        let far = &fars.halves;
        let up = |i: usize| {
            self.offset(NEAR, near.first, far[i].first) + self.offset(FAR, near.second, far[i].second)
        };
        let down = |i: usize| {
            self.offset(NEAR, far[i].first, near.first) + self.offset(FAR, far[i].second, near.second)
        };
        let mut stuck = chosen & fars.members;
        stuck = those(stuck, |i| !self.is_safe_move(up(i)));
        stuck = those(stuck, |i| !self.is_safe_move(down(i)));
        stuck = those(stuck, |i| !self.is_safe_move(near.left + far[i].left));
        those(stuck, |i| !self.is_safe_move(near.right + far[i].right))
    }

    /// If neither half changes, it is no move.
    #[inline]
    fn is_safe_move(&self, outcome: u64) -> bool {
        if outcome >= 2 * UNCHANGED {
            return outcome >= WINS;
        }
        let bit = outcome % UNCHANGED;
        self.safe[(bit / 64) as usize] >> (bit % 64) & 1 == 1
    }

    /// The marked offset of the half that these two quadrants make, once it has slid towards the first.
    #[inline]
    fn offset(&self, role: usize, towards: u32, other: u32) -> u64 {
        self.offsets[role][towards as usize * self.game.quadrants.len() + other as usize]
    }

    fn prepare(&self, role: usize, half: Half) -> Prepared {
        let number = |quadrant| self.game.quadrants[&quadrant] as u32;
        let [first, second] = split(half);
        Prepared {
            left: self.offset(role, number(first), number(second)),
            right: self.offset(role, number(second), number(first)),
            first: number(transpose(first)),
            second: number(transpose(second)),
        }
    }

    fn prepare_fars(&self, halves: &[Half], change: impl Fn(Half) -> Option<Half>) -> Fars {
        let mut fars = Fars { halves: [Prepared::default(); 64], members: 0 };
        for (i, &half) in halves.iter().enumerate() {
            if let Some(changed) = change(half) {
                fars.halves[i] = self.prepare(FAR, changed);
                fars.members |= 1 << i;
            }
        }
        fars
    }
}

/// Those bits of a word that are set, and whose number passes the test.
#[inline]
fn those(mut set: u64, test: impl Fn(usize) -> bool) -> u64 {
    let mut passed = 0;
    while set != 0 {
        let i = set.trailing_zeros() as usize;
        passed |= u64::from(test(i)) << i;
        set &= set - 1;
    }
    passed
}
