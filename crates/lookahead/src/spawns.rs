//! What can appear on a packed board, and where.

use rules::board::Word;
use rules::{Loss, Rules, Spawn, Tile};

#[derive(Clone, Copy)]
pub struct Arrival {
    pub exponent: u8,
    pub share: f32,
    /// How much of a look-ahead's depth it uses up: 2 for a rare tile, and else 1. In the classic game that ends
    /// all lines of play at about the same tile sum, where their boards compare fairly and often coincide.
    pub depth: u8,
}

pub struct Spawns<W> {
    /// By *turn*, which is the place in a spawn sequence. Random spawns have only the turn 0.
    turns: Vec<Vec<Arrival>>,
    /// The lowest bit of each cell that can take a spawn.
    open_cells: W,
    /// The same for every cell, if a full board is lost.
    fatal_to_fill: Option<W>,
}

impl<W: Word> Spawns<W> {
    pub fn new(rules: &Rules) -> Self {
        let spawn = &rules.spawn;
        let likeliest = spawn.tiles().iter().map(|&tile| spawn.share(tile)).fold(0.0, f64::max);
        let arrival = |&tile: &Tile| Arrival {
            exponent: tile.exponent(),
            share: spawn.share(tile) as f32,
            depth: if spawn.share(tile) < likeliest / 3.0 { 2 } else { 1 },
        };
        let turns = match spawn {
            Spawn::Weighted { tiles, .. } => vec![tiles.iter().map(arrival).collect()],
            Spawn::Sequence(tiles) => tiles.iter().map(|tile| vec![arrival(tile)]).collect(),
        };
        let cells = || 0..rules.shape.cells();
        let mark = |marks: W, cell| marks.with(cell, 1);
        Self {
            turns,
            open_cells: cells().filter(|&cell| rules.may_spawn_in(cell)).fold(W::default(), mark),
            fatal_to_fill: (rules.loss == Loss::BoardFull).then(|| cells().fold(W::default(), mark)),
        }
    }

    #[inline(always)]
    pub fn arrivals(&self, turn: usize) -> &[Arrival] {
        &self.turns[turn]
    }

    #[inline(always)]
    pub fn turn_after(&self, turn: usize) -> usize {
        if turn + 1 == self.turns.len() { 0 } else { turn + 1 }
    }

    /// Each state that this tile can make of the afterstate. There is one at least, as a move frees a border cell.
    #[inline(always)]
    pub fn states(&self, afterstate: W, exponent: u8) -> impl Iterator<Item = W> + use<W> {
        let mut free = empty_among(self.open_cells, afterstate);
        std::iter::from_fn(move || {
            let place = (free != W::default()).then(|| free.lowest_bit())?;
            free = free & (free - W::from(1));
            Some(afterstate | W::from(exponent.into()) << place)
        })
    }

    /// Whether any spawn on this afterstate loses by filling the board.
    #[inline(always)]
    pub fn next_is_fatal(&self, afterstate: W) -> bool {
        self.fatal_to_fill.is_some_and(|cells| empty_among(cells, afterstate).into().count_ones() == 1)
    }
}

/// The turn of the next spawn. `None` if the spawn sequence never has this tile sum.
pub fn turn_at(rules: &Rules, sum: u64) -> Option<usize> {
    let Spawn::Sequence(tiles) = &rules.spawn else { return Some(0) };
    let into_round = sum % tiles.iter().map(|tile| tile.value()).sum::<u64>();
    let mut sums_before = tiles.iter().scan(0, |sum, tile| Some(std::mem::replace(sum, *sum + tile.value())));
    sums_before.position(|sum| sum == into_round)
}

/// `cells` and the result have the lowest bit of each cell.
#[inline(always)]
fn empty_among<W: Word>(cells: W, board: W) -> W {
    let taken = (1..W::CELL_BITS).fold(board, |folded, bit| folded | board >> bit);
    cells ^ (cells & taken)
}
