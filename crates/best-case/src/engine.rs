//! Takes the two goals in turn, and widens the beam of each until it is settled or its effort is spent.
//!
//! The *effort* bounds the boards that one search may look at. A *witness* is the best game found for a
//! goal, saved as a certificate so that anyone can replay it.

use rules::{Rules, Tile};
use runtime::control::{Control, Work};
use runtime::error::Result;
use serde::{Deserialize, Serialize};
use store::{Folder, Part};

use crate::beam_search::{BeamSearch, LuckyGame};
use crate::bounds::fewest_moves;

const FIRST_WIDTH: u64 = 8;
const WIDENING: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    FewestMoves,
    LargestTile,
}

/// How far a run is, by [`Goal`]. It is stored by its field names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot([Findings; 2]);

/// What is known of one goal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Findings {
    /// The moves, or the exponent of the tile, of the best game so far.
    found: Option<u64>,
    has_witness: bool,
    /// A beam has held every board, so there is no better game.
    is_exact: bool,
    /// Beams that have been run to their end.
    beams: u32,
    /// The largest effort that has proved too little for the next beam, so that it is not tried again.
    too_little: u64,
    /// The next beam, if it was stopped on its way.
    paused: Option<Part>,
}

/// Where the engine's results go.
pub trait Recorder {
    /// Saves a better game as a certificate, and gives its moves as the checker counts them.
    fn save_witness(&mut self, goal: Goal, game: &LuckyGame) -> Result<u64>;

    /// Makes this the run's checkpoint.
    fn commit(&mut self, snapshot: &Snapshot) -> Result<()>;
}

/// Goes on from the snapshot. `effort` is the millions of boards that one beam may look at.
pub fn solve(
    rules: &Rules,
    mut snapshot: Snapshot,
    effort: u64,
    folder: &Folder,
    control: &Control,
    recorder: &mut dyn Recorder,
) -> Work<()> {
    while let Some(goal) = snapshot.open_goal(rules, effort) {
        let (mut findings, is_for_moves) = (snapshot.0[goal as usize].clone(), goal == Goal::FewestMoves);
        // Where there is a choice of spawns, each width is tried with the largest alone first.
        let tries = if rules.spawn.tiles_at(0).len() > 1 { 2 } else { 1 };
        let target = if is_for_moves { rules.target } else { rules.tile_ceiling().min(Tile::MAX) };
        let search = BeamSearch {
            rules: &rules.with_target(target),
            width: FIRST_WIDTH.saturating_mul(WIDENING.saturating_pow(findings.beams / tries)) as usize,
            is_greedy: findings.beams % tries + 1 < tries,
            moves_to_beat: is_for_moves.then_some(findings.found.unwrap_or(u64::MAX)),
            effort: effort.saturating_mul(1_000_000),
        };
        control.progress.begin(format!("a beam of {} for {target}", search.width), 0, None);
        let outcome = search.run(findings.paused.take(), folder, control, &mut |part| {
            snapshot.0[goal as usize].paused = Some(part);
            recorder.commit(&snapshot)
        })?;

        let is_better = |game: &LuckyGame| match goal {
            Goal::FewestMoves => game.tile >= target && findings.found.is_none_or(|moves| game.moves < moves),
            Goal::LargestTile => Some(game.tile.exponent().into()) > findings.found,
        };
        if let Some(game) = outcome.best.filter(is_better) {
            // A 2 is no target, so no certificate can be about it.
            let moves = (game.tile.value() > 2).then(|| recorder.save_witness(goal, &game)).transpose()?;
            findings.found = if is_for_moves { moves } else { Some(game.tile.exponent().into()) };
            findings.has_witness = moves.is_some();
        }
        // Past the largest target that can be named, nothing is known.
        let is_cut_short = !is_for_moves && findings.found == Some(Tile::MAX.exponent().into());
        findings.is_exact = outcome.is_exact && !is_cut_short;
        match outcome.is_out_of_effort || is_cut_short {
            true => findings.too_little = effort,
            false => findings.beams += 1,
        }
        snapshot.0[goal as usize] = findings;
        recorder.commit(&snapshot)?;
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
        let Findings { found, is_exact, .. } = self.0[Goal::FewestMoves as usize];
        (self.tiles(rules).1 >= rules.target)
            .then(|| (found.filter(|_| is_exact).unwrap_or(fewest_moves(rules)), found))
    }

    pub fn has_witness(&self, goal: Goal) -> bool {
        self.0[goal as usize].has_witness
    }

    /// For a witness whose file is gone. What its game showed stays known.
    pub fn drop_witness(&mut self, goal: Goal) {
        self.0[goal as usize].has_witness = false;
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
        self.0.iter().filter_map(|findings| findings.paused.clone()).collect()
    }
}
