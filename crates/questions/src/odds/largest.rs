//! `odds --largest`: the odds of each tile in turn, from the smallest up, each with the best play for that tile.

use expectimax::{Goal, Problem, TABLE};
use results::{Listing, Odds, OddsAnswer, TileOdds};
use rules::{Rules, Tile};
use runtime::control::Work;
use runtime::error::Result;

use super::answer;
use super::history::{self, History};
use crate::askable::Context;
use crate::cost::{Cost, Machine};

/// The tiles that are not finished. They end at the first whose odds are 0, as larger ones are no likelier.
fn open_tiles(rules: &Rules, history: &History) -> impl Iterator<Item = Tile> {
    let last = history.tiles.odds.last();
    let is_hopeless = last.is_some_and(|last| {
        matches!(
            last.odds,
            Odds::Exact { probability: Some(0.0), .. }
                | Odds::LowerBound { probability_at_least: Some(0.0), .. }
        )
    });
    let first = last.map_or(rules.tile_at_start(), |last| last.tile).exponent() + 1;
    let most = if is_hopeless { 0 } else { rules.tile_ceiling().min(Tile::MAX).exponent() };
    (first..=most).map(Tile::from_exponent)
}

fn problem(rules: &Rules, tile: Tile, goal: Goal) -> Result<Problem> {
    history::problem(&rules.with_target(tile), true, goal)
}

pub fn is_finished(rules: &Rules, history: &History) -> bool {
    open_tiles(rules, history).next().is_none()
}

/// The time of all open tiles, and the memory and disk of the one that takes most.
pub fn cost(rules: &Rules, goal: Goal, history: &History, machine: &Machine) -> Result<Cost> {
    let unstarted = History { drops_table: true, ..History::default() };
    let mut all = Cost { method: goal.method().into(), is_exact: true, ..Cost::default() };
    // Timing the machine once, for the last tile, serves them all.
    let unmeasured = Machine { is_measured: false, ..*machine };
    let mut slowness = 1.0;
    for tile in Vec::from_iter(open_tiles(rules, history)).into_iter().rev() {
        let problem = problem(rules, tile, goal)?;
        let cost = unstarted.method(&problem, &unmeasured)?.1;
        if all.basis.is_empty() {
            slowness = unstarted.method(&problem, machine)?.1.seconds / cost.seconds.max(f64::MIN_POSITIVE);
            all.method = cost.method;
            all.basis = format!("This is for every tile up to {tile}, smallest first. {}", cost.basis);
        }
        all.boards = all.boards.saturating_add(cost.boards);
        all.memory_bytes = all.memory_bytes.max(cost.memory_bytes);
        all.least_memory_bytes = all.least_memory_bytes.max(cost.least_memory_bytes);
        all.disk_bytes = all.disk_bytes.max(cost.disk_bytes);
        all.seconds += cost.seconds * slowness;
        all.is_exact &= cost.is_exact;
    }
    Ok(all)
}

pub fn work(rules: &Rules, goal: Goal, history: &mut History, context: &Context<History>) -> Work<()> {
    loop {
        let Some(tile) = open_tiles(rules, history).next() else { return Ok(()) };
        let problem = problem(rules, tile, goal)?;
        if !history.is_solved() {
            history.work(&problem, None, context)?;
        }
        let OddsAnswer { odds, rounding_bound, listing, .. } = answer::answer(&problem, history);
        let tiles = &mut history.tiles;
        tiles.odds.push(TileOdds { tile, odds });
        tiles.boards += listing.boards;
        tiles.widest_layer = tiles.widest_layer.max(listing.widest_layer);
        tiles.rounding_bound = tiles.rounding_bound.max(rounding_bound.unwrap_or_default());
        history.snapshot = Default::default();
        history.slots = None;
        (context.save)(history)?;
        context.folder.delete(TABLE);
    }
}

pub fn answer(rules: &Rules, goal: Goal, history: &History) -> Result<OddsAnswer> {
    let tiles = &history.tiles;
    let in_hand = open_tiles(rules, history).next();
    let mut reason = format!("Solved {} afterstates for {} tiles.", tiles.boards, tiles.odds.len());
    if let Some(tile) = in_hand {
        reason +=
            &format!(" For {tile}: {}", answer::answer(&problem(rules, tile, goal)?, history).listing.reason);
    }
    Ok(OddsAnswer {
        odds: Odds::Tiles { tiles: tiles.odds.clone() },
        largest_tiles: None,
        beam: None,
        dropped: None,
        grow: if let Goal::Grown { width } = goal { Some(width) } else { None },
        seed: None,
        rounding_bound: in_hand.is_none().then_some(tiles.rounding_bound),
        listing: Listing {
            method: goal.method().into(),
            reason,
            boards: tiles.boards,
            widest_layer: tiles.widest_layer,
        },
    })
}
