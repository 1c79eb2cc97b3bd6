//! Numbers the halves of each sum in two ways: as the layout does, for the dense layer, and only the
//! results of moves, for the kept ones. Sums are in units of the smallest tile.

use bytemuck::Zeroable;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::quadrants::{Codes, Quadrant, Run};
use super::tasks::{Band, FIRST_COLUMN, Far, LANES, NONE, STILL, WON_COLUMN};
use crate::game::Game;
use crate::layout::{Class, Halves};

pub const HALF_CELLS: usize = 8;
/// Rows of a kept layer are a multiple of this many words, which is what a GPU reads at once.
const SECTOR_WORDS: u32 = 8;

/// Where a class is among the halves of its sum.
#[derive(Clone, Copy)]
pub struct Placed {
    pub class: Class,
    pub sum: usize,
    pub count: u32,
    /// Only halves with an empty cell are rows of the dense layer.
    pub first_row: u32,
    pub band: Band,
}

#[derive(Clone, Default)]
pub struct OfSum {
    pub classes: Vec<Placed>,
    /// In the dense layer: the rows, the first word in the tables, and the words of a row.
    pub rows: u32,
    pub far: u32,
    pub width: u32,
    /// In a kept layer: the words that hold the results of up to so many tiles.
    pub result_words: [u32; HALF_CELLS + 1],
    /// The list of the dense rows of the results that have an empty cell.
    pub result_rows: u32,
}

impl OfSum {
    pub fn short_words(&self) -> u32 {
        self.result_words[HALF_CELLS - 1]
    }

    pub fn long_words(&self) -> u32 {
        self.result_words[HALF_CELLS]
    }
}

pub struct Numbers {
    pub sums: Vec<OfSum>,
    pub placed: FxHashMap<Class, Placed>,
}

/// The tables of [`super::tasks::Memory`] that have the same names.
pub struct Tables {
    pub moves: Vec<[u32; 2]>,
    pub far: Vec<Far>,
    pub results: Vec<u32>,
    pub bands: Vec<Band>,
}

/// What a move does to a line.
#[derive(Clone, Copy)]
struct Slid {
    /// As the first line of a half. `None` if it has made a tile that no layer holds, which is the target.
    code: Option<u32>,
    is_still: bool,
}

impl Numbers {
    pub fn new(game: &Game, halves: &Halves) -> Self {
        let mut sums = vec![OfSum::default(); (HALF_CELLS << (game.greatest_code() - 1)) + 1];
        let mut placed = FxHashMap::default();
        for members in &halves.classes {
            let (class, count) = (members.class, members.count as u32);
            let large = class.weight.counts().into_iter().zip(game.code(game.large) - 1..);
            let mass: usize = large.map(|(count, exponent)| (count as usize) << exponent).sum();
            let sum = mass + class.weight.small() as usize;
            let own = &mut sums[sum];
            let band = Band { first: own.width, words: 2 * count.div_ceil(64) };
            own.classes.push(Placed { class, sum, count, first_row: own.rows, band });
            placed.insert(class, own.classes[own.classes.len() - 1]);
            own.rows += if class.is_full { 0 } else { count };
            own.width += band.words;
        }
        for sum in 1..sums.len() {
            sums[sum].far = sums[sum - 1].far + sums[sum - 1].width;
        }
        Self { sums, placed }
    }

    /// The halves with the sum `first`, and those that make up a board's sum with them.
    pub fn sides(&self, sum: usize, first: usize) -> Option<[&OfSum; 2]> {
        Some([self.sums.get(first)?, self.sums.get(sum.checked_sub(first)?)?])
    }

    /// The class of the half that two quadrants make, and its place there.
    pub fn locate(&self, halves: &Halves, wall: Quadrant, open: Quadrant) -> (&Placed, u32) {
        let (class, member) = halves.locate(wall.number, open.number);
        (&self.placed[&halves.classes[class as usize].class], member)
    }

    /// Also numbers the results, and adds their rows to `lists`.
    pub fn tabulate(&mut self, halves: &Halves, runs: &[Run], codes: Codes, lists: &mut Vec<u32>) -> Tables {
        let bands = self.sums.iter().flat_map(|own| &own.classes).map(|placed| placed.band);
        let bands = Vec::from_iter(bands.flat_map(|band| std::iter::repeat_n(band, band.words as usize)));
        let mut far = vec![Far::zeroed(); LANES * bands.len()];
        // For each column: the code of its half, and its number of tiles.
        let mut columns = vec![(NONE, 0); far.len()];
        for (number, run) in runs.iter().enumerate() {
            for open in runs.iter().flat_map(|open| &open.members).filter(|open| open.can_follow(run)) {
                for (member, &wall) in run.members.iter().enumerate() {
                    let (placed, within) = self.locate(halves, wall, *open);
                    let column =
                        LANES * (self.sums[placed.sum].far + placed.band.first) as usize + within as usize;
                    columns[column] = (codes.along(wall, *open), wall.tiles() + open.tiles());
                    far[column] = Far {
                        moves: [0; 2],
                        open: codes.far_across(*open, true),
                        run: number as u16,
                        member: member as u8,
                        stride: run.stride() as u8,
                    };
                }
            }
        }
        let slides = slides(codes);
        let results = self.number_results(&columns, &slides, codes, lists);
        let mut by_code = vec![NONE; codes.halves()];
        for (&(code, _), &result) in columns.iter().zip(&results).filter(|(_, result)| **result != NONE) {
            by_code[code as usize] = result;
        }
        let moves_of = |code| {
            let lines = codes.lines_of(code as u32);
            [0, 1].map(|way| match lines.map(|line| slides[line][way]) {
                [Slid { code: Some(first), is_still: a }, Slid { code: Some(second), is_still: b }] => {
                    let result = by_code[codes.of_lines(first, second) as usize];
                    assert_ne!(result, NONE, "what a move gives is a result");
                    (FIRST_COLUMN + result) | if a && b { STILL } else { 0 }
                }
                _ => WON_COLUMN,
            })
        };
        let moves: Vec<_> = (0..codes.halves()).into_par_iter().map(moves_of).collect();
        let halves = far.par_iter_mut().zip(columns).filter(|(_, (code, _))| *code != NONE);
        halves.for_each(|(far, (code, _))| far.moves = moves[code as usize]);
        Tables { moves, far, results, bands }
    }

    /// Fewest tiles first, since a move from few tiles then needs only the start of a row.
    fn number_results(
        &mut self,
        columns: &[(u32, u8)],
        slides: &[[Slid; 2]],
        codes: Codes,
        lists: &mut Vec<u32>,
    ) -> Vec<u32> {
        let mut is_result = vec![false; slides.len()];
        for code in slides.iter().flatten().filter_map(|slid| slid.code) {
            is_result[codes.lines_of(code)[0]] = true;
        }
        let mut results = vec![NONE; columns.len()];
        for own in &mut self.sums {
            let mut by_tiles = vec![Vec::new(); HALF_CELLS + 1];
            for placed in &own.classes {
                let first = LANES * (own.far + placed.band.first) as usize;
                for (column, row) in (first..first + placed.count as usize).zip(placed.first_row..) {
                    let (code, tiles) = columns[column];
                    if codes.lines_of(code).iter().all(|&line| is_result[line]) {
                        by_tiles[usize::from(tiles)].push((column, row));
                    }
                }
            }
            let mut rows = Vec::new();
            for (tiles, halves) in by_tiles.into_iter().enumerate() {
                if tiles == HALF_CELLS {
                    rows.resize(LANES * own.short_words() as usize, NONE);
                    own.result_rows = lists.len() as u32;
                    lists.extend(&rows);
                }
                for (column, row) in halves {
                    results[column] = rows.len() as u32;
                    rows.push(row);
                }
                own.result_words[tiles] = (rows.len().div_ceil(LANES) as u32).next_multiple_of(SECTOR_WORDS);
            }
        }
        results
    }
}

/// For every line, both ways. A line that moves away from position 0 is then turned round.
fn slides(codes: Codes) -> Vec<[Slid; 2]> {
    let slide = |cells: [u8; 4]| {
        let (mut tiles, mut slid) = (cells.into_iter().filter(|&code| code > 0).peekable(), [0; 4]);
        for cell in &mut slid {
            *cell = tiles.next().map_or(0, |code| code + u8::from(tiles.next_if_eq(&code).is_some()));
        }
        Slid { code: codes.of_first_line(slid), is_still: slid == cells }
    };
    codes.lines().map(|[a, b, c, d]| [slide([a, b, c, d]), slide([d, c, b, a])]).collect()
}
