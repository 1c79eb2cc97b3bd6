//! How games end under a run's own play: the chance of each position is carried forward, along the best moves.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rules::{Grid, Player, Rules, Symmetry, Tile};
use runtime::control::{Control, Work, base_bytes};
use runtime::error::{Error, Result};

use crate::table::{Lookup, Table};

/// States that one thread looks up together.
const BATCH: usize = 1 << 14;

/// A board with its place in the list of keys, and the chance that a game comes to it.
type Visit = ((Grid, usize), f64);

/// The chance that a game ends with each tile as its largest. A game that reaches the target ends there.
///
/// Of moves that are worth the same, the first of left, right, up and down is made, on one of the board's images.
pub fn largest_tiles(rules: &Rules, table: &Table, control: &Control) -> Work<BTreeMap<Tile, f64>> {
    let symmetries = &rules.symmetries();
    let mut waiting = BTreeMap::<u64, Vec<Visit>>::new();
    let _: ControlFlow<()> = rules.for_each_start(|start| {
        let shares = start.tiles().filter(|_| rules.from.is_none()).map(|tile| rules.spawn.share(tile));
        waiting
            .entry(start.sum())
            .or_default()
            .push(((least_image(&start, symmetries), 0), shares.product()));
        ControlFlow::Continue(())
    });
    let openings: f64 = waiting.values().flatten().map(|(_, weight)| weight).sum();

    let mut endings = BTreeMap::new();
    control.progress.begin("following the best play".into(), 0, None);
    while let Some((sum, states)) = waiting.pop_first() {
        control.check_stop()?;
        control.progress.describe(format!("sum {sum}"));
        let states = merged(states);
        let played =
            states.par_chunks(BATCH).map(|batch| play(rules, table, batch)).collect::<Result<Vec<_>>>()?;
        let mut afterstates = Vec::new();
        for (&((state, _), chance), reply) in states.iter().zip(played.into_iter().flatten()) {
            match reply {
                Some((after, phase)) if !rules.is_won(&after) => afterstates.push(((after, phase), chance)),
                ending => {
                    let last = ending.map_or(state, |(after, _)| after);
                    *endings.entry(last.largest().expect("a game has tiles")).or_default() +=
                        chance / openings;
                }
            }
        }
        let afterstates = merged(afterstates);
        for &tile in rules.spawn.tiles_at(sum) {
            // Sorting takes as much again, and a list that grows may take twice its length.
            let held = waiting.values().map(Vec::len).sum::<usize>()
                + states.len()
                + afterstates.len() * rules.shape.cells() / 2;
            control.check_memory(
                base_bytes(rayon::current_num_threads() as u64) + (3 * held * size_of::<Visit>()) as u64,
            )?;
            let spawned = afterstates.par_iter().flat_map_iter(|&((after, phase), chance)| {
                let cells = Vec::from_iter(
                    (0..rules.shape.cells())
                        .filter(|&cell| after.get(cell).is_none() && rules.may_spawn_in(cell)),
                );
                let chance = chance * rules.spawn.share(tile) / cells.len() as f64;
                cells.into_iter().map(move |cell| {
                    ((least_image(&after.with(cell, Some(tile)), symmetries), phase), chance)
                })
            });
            let spawned = Vec::from_par_iter(spawned);
            if !spawned.is_empty() {
                waiting.entry(sum + tile.value()).or_default().extend(merged(spawned));
            }
        }
        control.progress.advance(states.len() as u64);
    }
    Ok(endings)
}

/// For each state, the afterstate of its best move with the next place in the keys, or `None` if the game is over.
fn play(rules: &Rules, table: &Table, states: &[Visit]) -> Result<Vec<Option<(Grid, usize)>>> {
    let found = table.moves(&Vec::from_iter(states.iter().map(|&((state, _), _)| state)))?;
    let reply = |(&((state, phase), _), found): (&Visit, [Lookup; 4])| {
        let replies = if rules.is_won(&state) { Vec::new() } else { rules.replies(&state, phase) };
        let has_choice = rules.player == Player::Best && !replies.is_empty();
        let worth =
            |towards| if let Lookup::Worth(worth) = found[towards as usize] { Some(worth) } else { None };
        let best =
            replies.into_iter().reduce(|best, next| if worth(next.0) > worth(best.0) { next } else { best });
        match best {
            Some((towards, ..)) if has_choice && worth(towards).is_none() => {
                Err(Error::Failed(format!("best play comes to `{state}`, for which the run has no values")))
            }
            _ => Ok(best.map(|(_, after, phase)| (after, phase))),
        }
    };
    states.iter().zip(found).map(reply).collect()
}

fn least_image(board: &Grid, symmetries: &[Symmetry]) -> Grid {
    symmetries.iter().map(|symmetry| symmetry.image(board)).fold(*board, Grid::min)
}

/// Adds up the visits to each board. The sort is stable, so the sums run in one order whatever the threads.
fn merged(mut visits: Vec<Visit>) -> Vec<Visit> {
    visits.par_sort_by(|(a, _), (b, _)| a.cmp(b));
    visits.dedup_by(|later, first| {
        let is_same = later.0 == first.0;
        first.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
    visits
}
