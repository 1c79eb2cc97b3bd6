//! A formation's large tiles, and the real tiles and numbers that stand for them.

use rules::formation::large_cells;
use rules::{Grid, Rules, Tile};

/// Where only numbers can be written, the large tile of a formation is this one, as `f` is in a code.
const LARGE_AS_NUMBER: Tile = Tile::from_exponent(15);

/// A board of a real game as the run's table has it, or `None` if it is no position of the run's formation.
///
/// A formation with n large tiles takes the board's n largest for them. They must act as large tiles do: none
/// is below the target, and no two can merge. Tiles of [`LARGE_AS_NUMBER`] or more are taken to be unlike.
pub fn as_in_table(rules: &Rules, board: &Grid) -> Option<Grid> {
    if rules.formation.is_none() {
        return (large_cells(board) == 0).then_some(*board);
    }
    let count = large_cells(&rules.from.or(rules.first_seed())?).count_ones() as usize;
    let mut tiles = Vec::from_iter(board.tiles().map(|tile| tile.min(LARGE_AS_NUMBER)));
    tiles.sort_unstable_by(|a, b| b.cmp(a));
    let (large, small) = tiles.split_at_checked(count)?;
    let least = large.last().copied().unwrap_or(LARGE_AS_NUMBER);
    let can_merge = large.windows(2).any(|pair| pair[0] == pair[1] && pair[0] < LARGE_AS_NUMBER);
    let as_large = |tile| if tile >= least { Tile::LARGE } else { tile };
    (least >= rules.target && !can_merge && small.iter().all(|&tile| tile < least))
        .then(|| Grid::from_fn(board.shape(), |cell| board.get(cell).map(as_large)))
}

/// The face value of each cell, row by row, with 0 for an empty one.
pub fn faces(board: &Grid) -> impl Iterator<Item = u64> {
    (0..board.shape().cells()).map(|cell| board.get(cell).map_or(0, face))
}

pub fn face(tile: Tile) -> u64 {
    if tile == Tile::LARGE { LARGE_AS_NUMBER.value() } else { tile.value() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formation_takes_only_tiles_that_act_as_large_ones() {
        let setup = rules::Setup { formation: Some("444".into()), target: Some(64), ..Default::default() };
        let rules = setup.validate().unwrap();
        for (last_rows, expected) in [
            ("32 8 . . / 64 128 256 512", Some("32 8 . . / x x x x")),
            ("64 8 . . / 128 256 512 32768", Some("64 8 . . / x x x x")),
            ("32 8 . . / 32768 32768 32768 32768", Some("32 8 . . / x x x x")),
            // Too small, able to merge, or no larger than another tile.
            ("16 8 . . / 32 128 256 512", None),
            ("32 8 . . / 128 128 256 512", None),
            ("64 8 . . / 64 128 256 512", None),
            (". . . . / . . . 512", None),
        ] {
            let board = rules::notation::parse(&format!("2 . . . / . . . . / {last_rows}"), None).unwrap();
            let found = as_in_table(&rules, &board).map(|board| board.to_string());
            assert_eq!(found, expected.map(|rows| format!("2 . . . / . . . . / {rows}")), "{last_rows}");
        }
    }
}
