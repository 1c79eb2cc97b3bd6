//! Where a game starts: the given position, or every opening that the adversary can lay out.

use std::ops::{ControlFlow, RangeInclusive};

use super::{Grid, Loss, Rules, Spawn, Tile};

impl Rules {
    /// Visits each start state once. There can be billions, so they are never listed.
    /// A game that starts from [`Self::seeds`] has none.
    pub fn for_each_start<B>(&self, mut visit: impl FnMut(Grid) -> ControlFlow<B>) -> ControlFlow<B> {
        if let Some(position) = self.from {
            return visit(position);
        } else if self.first_seed().is_some() {
            return ControlFlow::Continue(());
        }
        let mut stock: Vec<(Tile, usize)> = match &self.spawn {
            Spawn::Weighted { tiles, .. } => tiles.iter().map(|&tile| (tile, self.start_tiles)).collect(),
            Spawn::Sequence(_) => {
                let mut tiles = self.opening_tiles(<[Tile]>::first);
                tiles.sort();
                tiles.chunk_by(Tile::eq).map(|run| (run[0], run.len())).collect()
            }
        };
        let cells: Vec<usize> = (0..self.shape.cells()).filter(|&cell| self.may_spawn_in(cell)).collect();
        lay_out(Grid::empty(self.shape), &cells, self.start_tiles, &mut stock, &mut visit)
    }

    /// The board on which one game is laid out, and the spawns that it needs before the first move.
    /// A formation starts from an afterstate, and so needs one.
    pub fn before_opening(&self) -> (Grid, usize) {
        match (self.from, self.first_seed()) {
            (Some(position), _) => (position, 0),
            (None, Some(afterstate)) => (afterstate, 1),
            (None, None) => (Grid::empty(self.shape), self.start_tiles),
        }
    }

    /// The least and the greatest tile sum of a start state.
    pub fn start_sums(&self) -> RangeInclusive<u64> {
        let sum = |pick| match self.from.or(self.first_seed()) {
            Some(position) => position.sum(),
            None => self.opening_tiles(pick).iter().map(|tile| tile.value()).sum(),
        };
        sum(<[Tile]>::first)..=sum(<[Tile]>::last)
    }

    /// The largest tile that every start state holds, or exceeds.
    pub fn tile_at_start(&self) -> Tile {
        let largest = match self.from.or(self.first_seed()) {
            Some(position) => position.largest(),
            None => self.opening_tiles(<[Tile]>::first).into_iter().max(),
        };
        largest.unwrap_or(self.spawn.smallest())
    }

    /// No game makes a larger tile.
    ///
    /// Measure the tile sum in units of the largest spawn. It then rises by at most 1 a move, so it passes
    /// through every whole number. A sum with k ones in binary takes at least k tiles, and so the game
    /// cannot get past the first sum that has a one for every cell.
    pub fn tile_ceiling(&self) -> Tile {
        let (unit, ones) =
            (self.spawn.largest().exponent(), self.shape.cells() - usize::from(self.loss == Loss::BoardFull));
        let mut last = self.start_sums().end() >> unit;
        while (last.count_ones() as usize) < ones {
            last |= last + 1;
        }
        Tile::from_exponent(unit + last.ilog2() as u8)
    }

    fn opening_tiles(&self, pick: fn(&[Tile]) -> Option<&Tile>) -> Vec<Tile> {
        let mut sum = 0;
        let next = |_| pick(self.spawn.tiles_at(sum)).copied().inspect(|tile| sum += tile.value());
        (0..self.start_tiles).map_while(next).collect()
    }
}

fn lay_out<B>(
    grid: Grid,
    cells: &[usize],
    missing: usize,
    stock: &mut [(Tile, usize)],
    visit: &mut impl FnMut(Grid) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if missing == 0 {
        return visit(grid);
    }
    for (index, &cell) in cells[..=cells.len() - missing].iter().enumerate() {
        for kind in 0..stock.len() {
            let (tile, left) = stock[kind];
            if left > 0 {
                stock[kind].1 = left - 1;
                lay_out(grid.with(cell, Some(tile)), &cells[index + 1..], missing - 1, stock, visit)?;
                stock[kind].1 = left;
            }
        }
    }
    ControlFlow::Continue(())
}
