//! Packed boards with their moves and their clutter: a fast kind for 4x4, and a kind for every other game.

mod any;
mod classic;

pub use any::AnyBoards;
pub use classic::ClassicBoards;
use rules::board::Word;

pub trait Boards: Sync {
    type Board: Word;

    /// In the order of `Move::ALL`. The board is unchanged where the move is not legal.
    fn slides(&self, state: Self::Board) -> [Self::Board; 4];

    fn clutter(&self, board: Self::Board) -> f32;

    /// That of the state's tidiest afterstate, or infinity if it has none. Most of a look-ahead is spent here.
    fn least_clutter(&self, state: Self::Board) -> f32 {
        let afterstates = self.slides(state).into_iter().filter(|&after| after != state);
        afterstates.map(|after| self.clutter(after)).fold(f32::INFINITY, f32::min)
    }
}
