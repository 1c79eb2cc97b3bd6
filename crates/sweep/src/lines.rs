//! What a move makes of one line of nibbles, with every choice of merging large tiles.

use super::game::Game;

/// Lines up to this long are looked up in a table of all 16^4.
const TABLED_LENGTH: usize = 4;

/// A line after the move, cut into the parts that go to the two quadrants.
#[derive(Clone, Copy, Default)]
pub struct Packed {
    pub wall: u64,
    pub open: u64,
    pub wall_tiles: u8,
    pub open_tiles: u8,
    /// A merge made the threshold.
    pub made_large: bool,
}

pub struct LineMoves {
    length: usize,
    large: u8,
    /// Where the outcomes of `2 * line + backwards` start.
    starts: Vec<u32>,
    outcomes: Vec<Packed>,
}

impl LineMoves {
    pub fn new(game: &Game, length: usize) -> Self {
        let mut moves =
            Self { length, large: game.code(game.threshold), starts: Vec::new(), outcomes: Vec::new() };
        if length <= TABLED_LENGTH {
            let mut outcomes = Vec::new();
            for key in 0..2u128 << (4 * length) {
                moves.starts.push(outcomes.len() as u32);
                if (0..length).all(|position| nibble(key / 2, position) <= moves.large) {
                    moves.slide(key / 2, key % 2 == 1, &mut outcomes);
                }
            }
            moves.starts.push(outcomes.len() as u32);
            moves.outcomes = outcomes;
        }
        moves
    }

    /// The distinct outcomes of moving towards position 0, or `backwards`. Position 0 is the lowest nibble.
    #[inline]
    pub fn outcomes<'a>(&'a self, line: u128, backwards: bool, spare: &'a mut Vec<Packed>) -> &'a [Packed] {
        if self.length <= TABLED_LENGTH {
            let key = 2 * line as usize + usize::from(backwards);
            return &self.outcomes[self.starts[key] as usize..self.starts[key + 1] as usize];
        }
        spare.clear();
        self.slide(line, backwards, spare);
        spare
    }

    fn slide(&self, line: u128, backwards: bool, outcomes: &mut Vec<Packed>) {
        let (mut tiles, mut count) = ([0; 32], 0);
        for step in 0..self.length {
            tiles[count] = nibble(line, if backwards { self.length - 1 - step } else { step });
            count += usize::from(tiles[count] != 0);
        }
        self.pack(&tiles[..count], Packed::default(), outcomes);
    }

    fn pack(&self, tiles: &[u8], mut packed: Packed, outcomes: &mut Vec<Packed>) {
        match *tiles {
            [] => outcomes.push(packed),
            [first, ..] if first == self.large => {
                // Which pairs of a run merge does not show, only how many tiles are left.
                let run = tiles.iter().take_while(|&&tile| tile == first).count();
                for kept in 1..=run {
                    packed = self.append(packed, first);
                    if 2 * kept >= run {
                        self.pack(&tiles[run..], packed, outcomes);
                    }
                }
            }
            [first, second, ..] if first == second => {
                packed.made_large |= first + 1 == self.large;
                self.pack(&tiles[2..], self.append(packed, first + 1), outcomes);
            }
            [first, ..] => self.pack(&tiles[1..], self.append(packed, first), outcomes),
        }
    }

    fn append(&self, mut packed: Packed, code: u8) -> Packed {
        let (sequence, tiles) = if usize::from(packed.wall_tiles) < self.length.div_ceil(2) {
            (&mut packed.wall, &mut packed.wall_tiles)
        } else {
            (&mut packed.open, &mut packed.open_tiles)
        };
        *sequence = *sequence << 4 | u64::from(code);
        *tiles += 1;
        packed
    }
}

fn nibble(line: u128, position: usize) -> u8 {
    (line >> (4 * position) & 15) as u8
}
