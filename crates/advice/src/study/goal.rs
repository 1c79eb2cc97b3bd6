//! What a study aims for when it is given no target, and which tiles stay in place on the way.

use rules::{Grid, Rules, Tile};

/// A milestone is a tile for which the smaller tiles lack at most this much.
const MILESTONE_REACH: u64 = 64;

/// The large tiles that lie packed into a corner. Of the four corners, it takes the one in which they add up to most.
pub fn corner(position: &Grid, is_large: impl Fn(Tile) -> bool) -> Grid {
    let (shape, columns) = (position.shape(), position.shape().columns());
    let packed_into = |(corner_row, corner_column): (usize, usize)| {
        let between = |a: usize, b: usize| a.min(b)..=a.max(b);
        let is_backed = |cell: usize| {
            let rows = between(corner_row, cell / columns);
            rows.flat_map(|row| {
                between(corner_column, cell % columns).map(move |column| row * columns + column)
            })
            .all(|cell| position.get(cell).is_some_and(&is_large))
        };
        Grid::from_fn(shape, |cell| position.get(cell).filter(|_| is_backed(cell)))
    };
    let corners = [0, shape.rows() - 1].into_iter().flat_map(|row| [(row, 0), (row, columns - 1)]);
    corners.map(packed_into).max_by_key(Grid::sum).expect("a board has corners")
}

/// The largest tile that the position lacks and has nearly enough smaller tiles for.
/// No two tiles above it may be equal, or they could merge first.
pub fn milestone(position: &Grid, rules: &Rules) -> Tile {
    let count = |tile| position.tiles().filter(|&each| each == tile).count();
    let is_near = |&target: &Tile| {
        let smaller: u64 = position.tiles().filter(|&tile| tile < target).map(Tile::value).sum();
        let is_in_order = position.tiles().all(|tile| tile < target || count(tile) == 1);
        count(target) == 0 && is_in_order && smaller + MILESTONE_REACH >= target.value()
    };
    let above_all = position.largest().unwrap_or(Tile::MAX).max(rules.spawn.largest()).doubled();
    let ceiling = rules.tile_ceiling().max(above_all).min(Tile::MAX);
    let candidates = (rules.spawn.largest().exponent() + 1..=ceiling.exponent()).map(Tile::from_exponent);
    candidates.rev().find(is_near).unwrap_or(above_all)
}
