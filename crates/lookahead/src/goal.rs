//! The tile that a player is after, on a board that may already have such tiles.

use rules::board::Word;
use rules::{Grid, Tile};

/// To make one more tile of some value, or a larger one from smaller tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    tile: Tile,
    /// What the tiles of that value or more added up to at the start. Merges among them leave it as it is.
    held: u64,
}

impl Goal {
    pub fn new(tile: Tile, start: &Grid) -> Self {
        Self { tile, held: mass_from(tile, start.tiles().map(Tile::exponent)) }
    }

    pub fn is_reached(&self, board: &Grid) -> bool {
        mass_from(self.tile, board.tiles().map(Tile::exponent)) > self.held
    }

    /// How many moves it would take if every pair of equal tiles merged in each, and `spawn` came before each.
    /// `None` if that is more than `most`.
    pub(crate) fn fewest_moves<W: Word>(&self, board: W, cells: usize, spawn: Tile, most: u8) -> Option<u8> {
        if self.is_reached_in(board, cells) {
            return Some(0);
        }
        let wanted = usize::from(self.tile.exponent());
        let mut counts = [0u8; 33];
        (0..cells).for_each(|cell| counts[usize::from(board.get(cell))] += 1);
        counts[0] = 0;
        counts[wanted..].fill(0);
        (1..=most).find(|_| {
            counts[usize::from(spawn.min(self.tile).exponent())] += 1;
            let before = counts;
            for exponent in 1..counts.len() {
                counts[exponent] = before[exponent] % 2 + before[exponent - 1] / 2;
            }
            counts[wanted] > 0
        })
    }

    pub(crate) fn is_reached_in<W: Word>(&self, board: W, cells: usize) -> bool {
        mass_from(self.tile, (0..cells).map(|cell| board.get(cell))) > self.held
    }

    /// Whether a spawn of this exponent reaches it.
    pub(crate) fn is_reached_by(&self, exponent: u8) -> bool {
        exponent >= self.tile.exponent()
    }

    /// Whether a packed board has room for its tile.
    pub(crate) fn can_be_packed(&self) -> bool {
        self.tile.exponent() < 32
    }
}

fn mass_from(least: Tile, exponents: impl Iterator<Item = u8>) -> u64 {
    exponents.map(|exponent| u64::from(exponent >= least.exponent()) << exponent).sum()
}
