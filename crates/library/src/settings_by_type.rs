//! A typed method for each common setting. They all end in [`Question::set`], so that one piece of code checks
//! flags, config keys and these.

use std::time::Duration;

use questions::odds::Objective;
use results::{Method, PastHorizon};
use rules::text::join;
use rules::{Grid, Loss, Player, SpawnCells};

use crate::question::Question;

/// The rules.
impl Question {
    /// Rows by columns, with 2 to 25 cells in all. The default is 4 by 4.
    #[must_use]
    pub fn board(self, rows: usize, columns: usize) -> Self {
        self.set("board", format!("{rows}x{columns}"))
    }

    /// The tile to reach: a power of two from 4 to 2^26. The default is 2048.
    #[must_use]
    pub fn target(self, tile: u64) -> Self {
        self.set("target", tile)
    }

    /// The values of new tiles, each with its weight. The default is `[(2, 0.9), (4, 0.1)]`.
    #[must_use]
    pub fn spawn(self, weights: impl IntoIterator<Item = (u64, f64)>) -> Self {
        self.set("spawn", join(weights.into_iter().map(|(tile, weight)| format!("{tile}:{weight:?}")), ","))
    }

    /// New tiles take these values in turn, and not by chance.
    #[must_use]
    pub fn spawn_sequence(self, tiles: impl IntoIterator<Item = u64>) -> Self {
        self.set("spawn-sequence", join(tiles, ","))
    }

    /// Where new tiles may appear.
    #[must_use]
    pub fn spawn_cells(self, cells: SpawnCells) -> Self {
        self.set("spawn-cells", cells)
    }

    /// How many tiles a game opens with. The default is 2.
    #[must_use]
    pub fn start_tiles(self, count: usize) -> Self {
        self.set("start-tiles", count)
    }

    /// When a game is lost.
    #[must_use]
    pub fn loss(self, loss: Loss) -> Self {
        self.set("loss", loss)
    }

    /// Starts from this position, with the player to move. It also sets the board.
    #[must_use]
    pub fn start_at(self, position: Grid) -> Self {
        self.set("from", position)
    }

    /// How the moves are chosen, in a verdict or in odds.
    #[must_use]
    pub fn player(self, player: Player) -> Self {
        self.set("player", player)
    }
}

/// Options of one kind of question.
impl Question {
    /// In place of a target: asks for the largest tile that is always reached, or for the odds of every tile.
    #[must_use]
    pub fn largest(self) -> Self {
        self.set("largest", true)
    }

    /// For a verdict: the engine. By default the cheapest is chosen.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        self.set("method", method)
    }

    /// For a verdict: sweeps only the tile sums below `sum`, and says what the boards from there on count as.
    #[must_use]
    pub fn horizon(self, sum: u64, past: PastHorizon) -> Self {
        self.set("horizon", sum).set("past-horizon", past)
    }

    /// For a verdict: whether to write a certificate. By default only a search does.
    #[must_use]
    pub fn certificate(self, is_wanted: bool) -> Self {
        self.set("certificate", is_wanted)
    }

    /// For odds: the probability of the target, or the score.
    #[must_use]
    pub fn objective(self, objective: Objective) -> Self {
        self.set("objective", objective)
    }

    /// For odds: gives a lower bound, from a region of this many boards for each tile sum.
    #[must_use]
    pub fn grow(self, boards: u64) -> Self {
        self.set("grow", boards)
    }

    /// The same with no limit on the boards, so that the region grows until the time limit.
    #[must_use]
    pub fn grow_until_stopped(self) -> Self {
        self.set("grow", true)
    }

    /// For odds: also finds how games end under the run's own play.
    #[must_use]
    pub fn outcomes(self) -> Self {
        self.set("outcomes", true)
    }

    /// For odds: keeps no table for an [`Advisor`](crate::Advisor). On 3x4 and 2x6 that is faster.
    #[must_use]
    pub fn no_table(self) -> Self {
        self.set("no-table", true)
    }

    /// For a count: stops after the boards with this tile sum.
    #[must_use]
    pub fn max_sum(self, sum: u64) -> Self {
        self.set("max-sum", sum)
    }
}

/// Limits. No answer depends on them, so they may change when a run goes on.
impl Question {
    /// The default is one for each core.
    #[must_use]
    pub fn threads(self, count: usize) -> Self {
        self.set("threads", count)
    }

    /// The most memory to hold, in bytes. With too little a run stops, and its report says how much it needs. The default is 80% of what is free.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        self.set("memory", format!("{bytes}B"))
    }

    /// Saves and stops after this long.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        self.set("time-limit", limit.as_secs_f64())
    }
}
