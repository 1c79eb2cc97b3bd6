//! What a move makes of one line, with every choice of merging large tiles in the coarse game.

use crate::game::Game;
use crate::layout::Segments;

/// Lines up to this long are looked up in a table with every outcome.
const TABLED_LENGTH: usize = 4;
/// Longer lines of an exact game have a table of their one outcome, if they are at most so many.
const MOST_LONG_LINES: usize = 1 << 20;

/// A line after a move, turned so that it is packed towards position 0.
#[derive(Clone, Copy, Default)]
pub struct SlidLine {
    /// The numbers of its two segments.
    pub wall: u32,
    pub open: u32,
    pub changes: bool,
    /// It holds the target of an exact game, and the numbers mean nothing.
    pub wins: bool,
    /// The line has other outcomes too.
    pub has_others: bool,
}

pub struct LineMoves {
    pub length: usize,
    greatest_code: u8,
    /// The code of tiles that merge by choice.
    large: Option<u8>,
    segments: [Segments; 2],
    /// For each line, the outcome with no choice made, of moving towards position 0 and away from it.
    first_outcomes: Vec<[SlidLine; 2]>,
    /// The same for longer lines, by [`Self::long_number`]. It is empty if they are too many.
    long_outcomes: Vec<[SlidLine; 2]>,
    /// Where all the outcomes of `2 * line + is_backwards` start.
    starts: Vec<u32>,
    outcomes: Vec<SlidLine>,
}

impl LineMoves {
    pub fn new(game: &Game, length: usize) -> Self {
        let mut moves = Self {
            length,
            greatest_code: game.greatest_code(),
            large: game.is_coarse().then(|| game.code(game.top)),
            segments: [length.div_ceil(2), length / 2].map(|width| Segments::new(game, width)),
            first_outcomes: Vec::new(),
            long_outcomes: Vec::new(),
            starts: vec![0],
            outcomes: Vec::new(),
        };
        if length <= TABLED_LENGTH {
            let mut outcomes = Vec::new();
            for line in 0..u128::from(moves.greatest_code + 1) << (4 * (length - 1)) {
                let firsts = [false, true].map(|is_backwards| {
                    let first = outcomes.len();
                    if (0..length).all(|position| code(line, position) <= moves.greatest_code) {
                        moves.slide(line, is_backwards, &mut outcomes);
                    }
                    moves.starts.push(outcomes.len() as u32);
                    outcomes.get(first).copied().unwrap_or_default()
                });
                moves.first_outcomes.push(firsts);
            }
            moves.outcomes = outcomes;
        } else if let Some(count) = Self::long_lines(game, length) {
            let base = usize::from(moves.greatest_code) + 1;
            let line = |number: usize| -> u128 {
                (0..length).map(|at| ((number / base.pow(at as u32) % base) as u128) << (4 * at)).sum()
            };
            moves.long_outcomes = (0..count).map(|number| moves.only_outcomes(line(number))).collect();
        }
        moves
    }

    /// How many lines of this length there are, if they get a table of their one outcome. On a board that is
    /// one line, each is slid too seldom for a table to pay.
    fn long_lines(game: &Game, length: usize) -> Option<usize> {
        let count = (usize::from(game.greatest_code()) + 1).checked_pow(length as u32)?;
        (length > TABLED_LENGTH
            && count <= MOST_LONG_LINES
            && !game.is_coarse()
            && !game.rules.shape.is_line())
        .then_some(count)
    }

    /// What the tables for long lines take.
    pub fn long_bytes(game: &Game, length: usize) -> u64 {
        (Self::long_lines(game, length).unwrap_or(0) * size_of::<[SlidLine; 2]>()) as u64
    }

    /// The line's codes as the digits of one number.
    #[inline(always)]
    fn long_number(&self, line: u64) -> usize {
        let base = usize::from(self.greatest_code) + 1;
        (0..self.length).rev().fold(0, |number, at| number * base + (line >> (4 * at) & 15) as usize)
    }

    fn only_outcomes(&self, line: u128) -> [SlidLine; 2] {
        [false, true].map(|is_backwards| self.only_outcome(line, is_backwards))
    }

    /// A line has four bits a cell, position 0 lowest. `None` for the lines of a coarse game that are too long to be tabled.
    #[inline(always)]
    pub fn first_outcomes(&self, line: u128) -> Option<[SlidLine; 2]> {
        if self.length <= TABLED_LENGTH {
            return Some(self.first_outcomes[line as usize]);
        } else if !self.long_outcomes.is_empty() {
            return Some(self.long_outcomes[self.long_number(line as u64)]);
        }
        self.large.is_none().then(|| self.only_outcomes(line))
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
            ..SlidLine::default()
        }
    }

    #[inline(always)]
    pub fn outcomes<'a>(
        &'a self,
        line: u128,
        is_backwards: bool,
        buffer: &'a mut Vec<SlidLine>,
    ) -> &'a [SlidLine] {
        if self.length <= TABLED_LENGTH {
            let key = 2 * line as usize + usize::from(is_backwards);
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
        let first = outcomes.len();
        self.pack(&tiles[..count], [0; 32], 0, &mut |after| {
            let (wall, open) = after[..self.length].split_at(self.segments[0].width());
            outcomes.push(match after.iter().any(|&code| code > self.greatest_code) {
                true => SlidLine { changes: true, wins: true, ..SlidLine::default() },
                false => SlidLine {
                    wall: self.segments[0].number(wall.iter().copied()),
                    open: self.segments[1].number(open.iter().copied()),
                    changes: *after != before,
                    ..SlidLine::default()
                },
            });
        });
        outcomes[first].has_others = outcomes.len() > first + 1;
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
