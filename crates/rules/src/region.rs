//! A *region* is a set of afterstates that the player agrees to stay in, so that a game which is too large
//! to list becomes small enough. Leaving the region counts as a loss.
//!
//! The player of the real game can do all that the restricted player can. So odds within a region are a
//! lower bound on the real odds, and odds of exactly 1 prove that the target is always reached.

use crate::grid::Grid;
use crate::symmetry::Symmetry;
use crate::tile::Tile;

/// The default is the whole game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub kept: Option<Kept>,
    /// An afterstate whose tiles add up to this or more is outside.
    pub horizon: Option<u64>,
}

/// Tiles of the start that must stay in their cells until they merge.
#[derive(Clone, Debug, PartialEq)]
pub struct Kept {
    /// Every tile of the start that is at least this large is kept.
    pub least: Tile,
    /// The start without its other tiles.
    pub tiles: Grid,
}

impl Region {
    pub fn is_whole_game(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_past_horizon(&self, sum: u64) -> bool {
        self.horizon.is_some_and(|horizon| sum >= horizon)
    }

    pub(crate) fn is_kept_by(&self, symmetry: Symmetry) -> bool {
        self.kept.as_ref().is_none_or(|kept| symmetry.image(&kept.tiles) == kept.tiles)
    }
}

impl Kept {
    pub fn of(start: &Grid, least: Tile) -> Self {
        let tiles = Grid::from_fn(start.shape(), |cell| start.get(cell).filter(|&tile| tile >= least));
        Self { least, tiles }
    }

    /// Whether each kept tile is in its cell or has merged.
    ///
    /// A board does not show its history, so a tile counts as merged once the tiles above its value add up
    /// to more than they did at the start. A kept 32 is free as soon as any two 32s have made a 64.
    pub fn holds_in(&self, afterstate: &Grid) -> bool {
        let above = |grid: &Grid, tile: Tile| -> u64 {
            grid.numbered_tiles().filter(|&other| other > tile).map(Tile::value).sum()
        };
        (0..afterstate.shape().cells()).all(|cell| {
            self.tiles.get(cell).is_none_or(|tile| {
                afterstate.get(cell) == Some(tile) || above(afterstate, tile) > above(&self.tiles, tile)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Move, Setup, notation};

    #[test]
    fn a_kept_tile_moves_only_once_it_has_merged_and_a_win_counts_anywhere() {
        let from = Some("16 8 . / . . 2".into());
        let setup = Setup { from, target: Some(64), keep: Some(8), horizon: Some(60), ..Setup::default() };
        let rules = setup.validate().unwrap();
        let moves = |position| {
            let replies = rules.replies(&notation::parse(position, None).unwrap(), 0);
            Vec::from_iter(replies.into_iter().map(|(towards, ..)| towards))
        };
        assert_eq!(moves("16 8 . / . . 2"), [Move::Left, Move::Up]);
        // To the right, the 8s merge but the 16 leaves its cell.
        assert_eq!(moves("16 8 8 / . . 2"), [Move::Left]);
        assert_eq!(moves("16 16 . / . . 2"), [Move::Left, Move::Right, Move::Up]);
        assert_eq!(moves("32 16 8 / . . 4"), []);
        assert_eq!(moves("32 32 . / . . 4"), [Move::Left, Move::Right]);
        assert_eq!(rules.symmetries().len(), 1);
    }
}
