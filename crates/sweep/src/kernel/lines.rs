//! What a move makes of one line, with every choice of merging large tiles in the coarse game.

use crate::game::Game;
use crate::layout::Segments;

/// Lines up to this long are short: their cells, at four bits each, are their place in the tables.
const SHORT_LENGTH: usize = 4;
/// Longer lines have tables too, if they are at most so many.
const MOST_LONG_LINES: usize = 1 << 20;
/// For the plan of memory: about how many outcomes a long line has in a coarse game, in one direction.
const OUTCOMES_A_LONG_LINE: usize = 2;

/// A line after a move, turned so that it is packed towards position 0.
#[derive(Clone, Copy, Default)]
pub struct SlidLine {
    /// The numbers of its two segments.
    pub wall: u32,
    pub open: u32,
    pub changes: bool,
    /// It holds the target of an exact game, and the numbers mean nothing.
    pub wins: bool,
}

pub struct LineMoves {
    pub length: usize,
    greatest_code: u8,
    /// The code of tiles that merge by choice.
    large: Option<u8>,
    segments: [Segments; 2],
    /// For each line, by [`Self::number`]: the outcomes of moving towards position 0, and then away from it. It is
    /// empty if the lines are too many.
    outcomes: Vec<SlidLine>,
    /// Where the outcomes of `2 * number + is_backwards` start. An exact game has one of each, and no such list.
    starts: Vec<u32>,
}

impl LineMoves {
    pub fn new(game: &Game, length: usize) -> Self {
        let mut moves = Self {
            length,
            greatest_code: game.greatest_code(),
            large: game.is_coarse().then(|| game.code(game.top)),
            segments: [length.div_ceil(2), length / 2].map(|width| Segments::new(game, width)),
            outcomes: Vec::new(),
            starts: vec![0],
        };
        let codes = usize::from(moves.greatest_code) + 1;
        let (base, count) = if length <= SHORT_LENGTH {
            (16, codes << (4 * (length - 1)))
        } else {
            (codes, Self::long_lines(game, length).unwrap_or(0))
        };
        moves.outcomes.reserve_exact(2 * count);
        for number in 0..count {
            let line = (0..length).map(|at| ((number / base.pow(at as u32) % base) as u128) << (4 * at));
            moves.add_to_tables(line.sum());
        }
        moves.outcomes.shrink_to_fit();
        moves
    }

    fn add_to_tables(&mut self, line: u128) {
        let exists = (0..self.length).all(|position| code(line, position) <= self.greatest_code);
        if self.large.is_none() {
            let only = if exists { self.slide_both_ways(line) } else { Default::default() };
            return self.outcomes.extend(only);
        }
        let mut outcomes = std::mem::take(&mut self.outcomes);
        for is_backwards in [false, true] {
            if exists {
                self.slide(line, is_backwards, &mut outcomes);
            }
            self.starts.push(outcomes.len() as u32);
        }
        self.outcomes = outcomes;
    }

    /// How many lines of this length there are, if they are long and get tables. On a board that is one line, each is
    /// slid too seldom for a table to pay.
    fn long_lines(game: &Game, length: usize) -> Option<usize> {
        let count = (usize::from(game.greatest_code()) + 1).checked_pow(length as u32)?;
        (length > SHORT_LENGTH && count <= MOST_LONG_LINES && !game.rules.shape.is_line()).then_some(count)
    }

    /// What the tables for long lines take.
    pub fn long_bytes(game: &Game, length: usize) -> u64 {
        let choices = size_of::<u32>() + OUTCOMES_A_LONG_LINE * size_of::<SlidLine>();
        let each_way = if game.is_coarse() { choices } else { size_of::<SlidLine>() };
        (Self::long_lines(game, length).unwrap_or(0) * 2 * each_way) as u64
    }

    /// A line's place in the tables. That of a long one has its codes as digits.
    #[inline(always)]
    fn number(&self, line: u128) -> usize {
        if self.length <= SHORT_LENGTH {
            return line as usize;
        }
        let base = usize::from(self.greatest_code) + 1;
        (0..self.length).rev().fold(0, |number, at| number * base + (line as u64 >> (4 * at) & 15) as usize)
    }

    /// In an exact game, for each direction. A line has four bits a cell, position 0 lowest.
    #[inline(always)]
    pub fn only_outcomes(&self, line: u128) -> [SlidLine; 2] {
        if self.outcomes.is_empty() {
            return self.slide_both_ways(line);
        }
        self.outcomes.as_chunks().0[self.number(line)]
    }

    fn slide_both_ways(&self, line: u128) -> [SlidLine; 2] {
        [false, true].map(|is_backwards| self.only_outcome(line, is_backwards))
    }

    /// What [`Self::slide`] gives in the exact game, several times as fast.
    fn only_outcome(&self, line: u128, is_backwards: bool) -> SlidLine {
        let mut after = [0; 32];
        let mut count = 0;
        let mut changes = false;
        // The last tile, while it is free to merge.
        let mut free = 0;
        for step in 0..self.length {
            let code = code(line, if is_backwards { self.length - 1 - step } else { step });
            if code == 0 {
                continue;
            }
            let merges = code == free;
            count += usize::from(!merges);
            after[count - 1] = code + u8::from(merges);
            if after[count - 1] > self.greatest_code {
                return SlidLine { changes: true, wins: true, ..SlidLine::default() };
            }
            changes |= count <= step;
            free = if merges { 0 } else { code };
        }
        let (wall, open) = after[..self.length].split_at(self.segments[0].width());
        SlidLine {
            wall: self.segments[0].number(wall.iter().copied()),
            open: self.segments[1].number(open.iter().copied()),
            changes,
            wins: false,
        }
    }

    /// In a coarse game.
    #[inline(always)]
    pub fn outcomes<'a>(
        &'a self,
        line: u128,
        is_backwards: bool,
        buffer: &'a mut Vec<SlidLine>,
    ) -> &'a [SlidLine] {
        if !self.outcomes.is_empty() {
            let key = 2 * self.number(line) + usize::from(is_backwards);
            return &self.outcomes[self.starts[key] as usize..self.starts[key + 1] as usize];
        }
        buffer.clear();
        self.slide(line, is_backwards, buffer);
        buffer
    }

    fn slide(&self, line: u128, is_backwards: bool, outcomes: &mut Vec<SlidLine>) {
        let (mut before, mut tiles, mut count) = ([0; 32], [0; 32], 0);
        for (step, cell) in before[..self.length].iter_mut().enumerate() {
            *cell = code(line, if is_backwards { self.length - 1 - step } else { step });
            tiles[count] = *cell;
            count += usize::from(*cell != 0);
        }
        self.pack(&tiles[..count], [0; 32], 0, &mut |after| {
            let (wall, open) = after[..self.length].split_at(self.segments[0].width());
            outcomes.push(match after.iter().any(|&code| code > self.greatest_code) {
                true => SlidLine { changes: true, wins: true, ..SlidLine::default() },
                false => SlidLine {
                    wall: self.segments[0].number(wall.iter().copied()),
                    open: self.segments[1].number(open.iter().copied()),
                    changes: *after != before,
                    wins: false,
                },
            });
        });
    }

    /// Lays `tiles` into `after` from the position `at` on, in every way.
    fn pack(&self, tiles: &[u8], mut after: [u8; 32], at: usize, visit: &mut impl FnMut(&[u8; 32])) {
        match *tiles {
            [] => visit(&after),
            [first, ..] if Some(first) == self.large => {
                // Which pairs of a run merge does not show, only how many tiles are left.
                let run = tiles.iter().take_while(|&&tile| tile == first).count();
                for kept in run.div_ceil(2)..=run {
                    after[at..at + kept].fill(first);
                    self.pack(&tiles[run..], after, at + kept, visit);
                }
            }
            [first, ..] => {
                let merges = tiles.get(1) == Some(&first);
                after[at] = first + u8::from(merges);
                self.pack(&tiles[1 + usize::from(merges)..], after, at + 1, visit);
            }
        }
    }
}

fn code(line: u128, position: usize) -> u8 {
    (line >> (4 * position) & 15) as u8
}
