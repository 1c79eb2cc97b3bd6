//! The game itself, on plain arrays: slow and obviously right. Every fast path is tested against it.

pub mod board;
pub mod coarse;
mod grid;
pub mod notation;
mod opening;
mod options;
pub mod plain_solver;
mod setup;
mod shape;
mod spawn;
mod spelling;
pub mod text;
mod tile;

pub use grid::{Grid, Move};
pub use options::{Loss, Player, SpawnCells};
pub use setup::Setup;
pub use shape::{MAX_CELLS, Shape};
pub use spawn::Spawn;
pub use spelling::Spelling;
pub use tile::Tile;

/// One game: a start state, then each move with the state after the spawn that follows it.
pub struct Play {
    pub start: Grid,
    pub turns: Vec<(Move, Grid)>,
}

/// A validated game. Only [`Setup::validate`] makes one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rules {
    pub shape: Shape,
    pub target: Tile,
    pub spawn: Spawn,
    pub spawn_cells: SpawnCells,
    pub start_tiles: usize,
    pub loss: Loss,
    pub from: Option<Grid>,
    pub player: Player,
}

impl Rules {
    pub fn with_target(&self, target: Tile) -> Self {
        Self { target, ..self.clone() }
    }

    pub fn may_spawn_in(&self, cell: usize) -> bool {
        self.spawn_cells == SpawnCells::Any || self.shape.is_border(cell)
    }

    /// Every state that the adversary can make of an afterstate whose tiles add up to `sum`.
    pub fn spawns(&self, afterstate: &Grid, sum: u64) -> impl Iterator<Item = Grid> {
        let tiles = self.spawn.tiles_at(sum);
        (0..self.shape.cells())
            .filter(|&cell| afterstate.get(cell).is_none() && self.may_spawn_in(cell))
            .flat_map(move |cell| tiles.iter().map(move |&tile| afterstate.with(cell, Some(tile))))
    }

    pub fn is_won(&self, grid: &Grid) -> bool {
        grid.largest() >= Some(self.target)
    }

    /// Whether the board-full rule ends the game in this state. Test for the win first.
    pub fn is_lost_by_filling(&self, state: &Grid) -> bool {
        self.loss == Loss::BoardFull && state.is_full()
    }

    /// The player's options as `(move, afterstate, next phase)`. The phase is the place in a
    /// list of keys, and stays 0 for other players. No option means that the game is lost.
    pub fn replies(&self, state: &Grid, phase: usize) -> Vec<(Move, Grid, usize)> {
        if self.is_lost_by_filling(state) {
            return Vec::new();
        }
        let reply = |key, next| state.slide(key).map(|after| (key, after, next));
        match &self.player {
            Player::Keys(keys) => (phase..phase + keys.len())
                .find_map(|at| reply(keys[at % keys.len()], (at + 1) % keys.len()))
                .into_iter()
                .collect(),
            Player::Best | Player::Any => Move::ALL.into_iter().filter_map(|key| reply(key, 0)).collect(),
        }
    }
}
