//! Takes the two goals in turn, and widens the beam of each until it is settled or its effort is spent.

use rules::{Rules, Tile};
use runtime::control::{Control, Work};
use runtime::error::Result;
use serde::{Deserialize, Serialize};
use store::{Folder, Part};

use crate::bounds::fewest_moves;
use crate::hunt::{Hunt, LuckyGame};

const FIRST_WIDTH: u64 = 8;
const WIDENING: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    FewestMoves,
    LargestTile,
}

/// How far a run is, by [`Goal`]. It is stored by its field names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot([Standing; 2]);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Standing {
    /// The moves, or the exponent of the tile, of the best game so far.
    found: Option<u64>,
    has_witness: bool,
    /// A beam has held every board, so there is no better game.
    is_exact: bool,
    /// Beams that have been run to their end.
    beams: u32,
    /// An effort with which the next beam was tried and did not end.
    too_little: u64,
    /// The next beam, if it was stopped on its way.
    paused: Option<Part>,
}

/// Where the engine's results go.
pub trait Keeper {
    /// Saves a better game as a certificate, and gives its moves as the checker counts them.
    fn save_witness(&mut self, goal: Goal, game: &LuckyGame) -> Result<u64>;

    fn commit(&mut self, snapshot: &Snapshot) -> Result<()>;
}

/// Goes on from the snapshot. `effort` is the millions of boards that one beam may look at.
pub fn solve(
    rules: &Rules,
    mut snapshot: Snapshot,
    effort: u64,
    folder: &Folder,
    control: &Control,
    keeper: &mut dyn Keeper,
) -> Work<()> {
    while let Some(goal) = snapshot.open_goal(rules, effort) {
        let (mut standing, is_for_moves) = (snapshot.0[goal as usize].clone(), goal == Goal::FewestMoves);
        // Where there is a choice of spawns, each width is tried with the largest alone first.
        let tries = if rules.spawn.tiles_at(0).len() > 1 { 2 } else { 1 };
        let target = if is_for_moves { rules.target } else { rules.tile_ceiling().min(Tile::MAX) };
        let hunt = Hunt {
            rules: &rules.with_target(target),
            width: FIRST_WIDTH.saturating_mul(WIDENING.saturating_pow(standing.beams / tries)) as usize,
            is_greedy: standing.beams % tries + 1 < tries,
            moves_to_beat: is_for_moves.then_some(standing.found.unwrap_or(u64::MAX)),
            effort: effort.saturating_mul(1_000_000),
        };
        control.progress.begin(format!("a beam of {} for {target}", hunt.width), 0, None);
        let outcome = hunt.run(standing.paused.take(), folder, control, &mut |part| {
            snapshot.0[goal as usize].paused = Some(part);
            keeper.commit(&snapshot)
        })?;

        let is_better = |game: &LuckyGame| match goal {
            Goal::FewestMoves => game.tile >= target && standing.found.is_none_or(|moves| game.moves < moves),
            Goal::LargestTile => Some(game.tile.exponent().into()) > standing.found,
        };
        if let Some(game) = outcome.best.filter(is_better) {
            // A 2 is no target, so no certificate can be about it.
            let moves = (game.tile.value() > 2).then(|| keeper.save_witness(goal, &game)).transpose()?;
            standing.found = if is_for_moves { moves } else { Some(game.tile.exponent().into()) };
            standing.has_witness = moves.is_some();
        }
        // Past the largest target that can be named, nothing is known.
        let is_cut_short = !is_for_moves && standing.found == Some(Tile::MAX.exponent().into());
        standing.is_exact = outcome.is_exact && !is_cut_short;
        match outcome.is_out_of_effort || is_cut_short {
            true => standing.too_little = effort,
            false => standing.beams += 1,
        }
        snapshot.0[goal as usize] = standing;
        keeper.commit(&snapshot)?;
    }
    Ok(())
}

impl Snapshot {
    /// The least and the most that the largest tile can be.
    pub fn tiles(&self, rules: &Rules) -> (Tile, Tile) {
        let [moves, tile] = &self.0;
        let found = tile.found.map_or(rules.tile_at_start(), |exponent| Tile::from_exponent(exponent as u8));
        let found = if moves.found.is_some() { found.max(rules.target) } else { found };
        let most = match (tile.is_exact, moves.is_exact && moves.found.is_none()) {
            (true, _) => found,
            (false, true) => rules.tile_ceiling().min(Tile::from_exponent(rules.target.exponent() - 1)),
            (false, false) => rules.tile_ceiling(),
        };
        (found, most.max(found))
    }

    /// The least and the most that the fewest moves can be. `None` if the target is out of reach.
    pub fn moves(&self, rules: &Rules) -> Option<(u64, Option<u64>)> {
        let Standing { found, is_exact, .. } = self.0[Goal::FewestMoves as usize];
        (self.tiles(rules).1 >= rules.target)
            .then(|| (found.filter(|_| is_exact).unwrap_or(fewest_moves(rules)), found))
    }

    pub fn has_witness(&self, goal: Goal) -> bool {
        self.0[goal as usize].has_witness
    }

    /// Whether a beam has looked at every game.
    pub fn is_exact(&self, goal: Goal) -> bool {
        self.0[goal as usize].is_exact
    }

    /// The goal to work on next, if one is unsettled and this effort may get further with it.
    pub fn open_goal(&self, rules: &Rules, effort: u64) -> Option<Goal> {
        let tile = &self.0[Goal::LargestTile as usize];
        let is_open = |&goal: &Goal| match goal {
            _ if self.0[goal as usize].too_little >= effort => false,
            Goal::FewestMoves => self.moves(rules).is_some_and(|(least, found)| found != Some(least)),
            Goal::LargestTile => !tile.is_exact && tile.found < Some(self.tiles(rules).1.exponent().into()),
        };
        let open = [Goal::FewestMoves, Goal::LargestTile].into_iter().filter(is_open);
        open.min_by_key(|&goal| self.0[goal as usize].beams)
    }

    pub fn parts(&self) -> Vec<Part> {
        self.0.iter().filter_map(|standing| standing.paused.clone()).collect()
    }
}
