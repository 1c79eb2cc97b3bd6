//! A game between two sides that look a few moves ahead. It illustrates a verdict and proves nothing.

use std::ops::ControlFlow;

use rules::board::{Expander, Word, fits_nibbles};
use rules::{Grid, Play, Rules, Tile};

const SPAWNS_AHEAD: u32 = 3;
const MOST_TURNS: usize = 2000;
/// Above every cost of a board on which play goes on.
const DEAD: u32 = 1 << 20;

/// The game, if the adversary wins it.
pub fn duel(rules: &Rules) -> Option<Play> {
    play(rules, SPAWNS_AHEAD, None)
}

/// A game that the adversary wins, but only after the player has made `tile`.
///
/// Where best play is proved to reach a tile, a player who looks only a few moves ahead may still miss it. So
/// the adversary helps until that tile is made. The sides first try looking one spawn less far ahead, which is
/// many times as fast.
pub fn duel_reaching(rules: &Rules, tile: Tile) -> Option<Play> {
    let has_tile = |game: &Play| game.turns.last().is_some_and(|turn| turn.board.largest() >= Some(tile));
    (SPAWNS_AHEAD - 1..=SPAWNS_AHEAD)
        .find_map(|spawns_ahead| play(rules, spawns_ahead, Some(tile)).filter(has_tile))
}

/// While the board lacks `helped_to`, the adversary picks the spawn that looks best for the player.
fn play(rules: &Rules, spawns_ahead: u32, helped_to: Option<Tile>) -> Option<Play> {
    match fits_nibbles(rules) {
        true => play_on::<u64>(rules, spawns_ahead, helped_to),
        false => play_on::<u128>(rules, spawns_ahead, helped_to),
    }
}

fn play_on<W: Word>(rules: &Rules, spawns_ahead: u32, helped_to: Option<Tile>) -> Option<Play> {
    let sides = Expander::<W>::new(rules);
    let unwon = |state: Grid| {
        if rules.is_won(&state) { ControlFlow::Continue(()) } else { ControlFlow::Break(state) }
    };
    let mut play = Play::new(rules.for_each_start(unwon).break_value()?);
    let (mut state, mut phase) = (play.start, 0);
    while play.turns.len() < MOST_TURNS {
        let danger = |after: &Grid, phase| match rules.is_won(after) {
            true => 0,
            false => afterstate_cost(&sides, W::pack(after), phase, spawns_ahead - 1, u32::MAX),
        };
        let Some((towards, after, next)) =
            rules.replies(&state, phase).into_iter().min_by_key(|(_, after, next)| danger(after, *next))
        else {
            return Some(play);
        };
        let spawns = rules.spawns(&after, after.sum()).filter(|state| !rules.is_won(state));
        let cost = |state: &Grid| state_cost(&sides, W::pack(state), next, spawns_ahead - 1, 0);
        state = if after.largest() < helped_to { spawns.min_by_key(cost) } else { spawns.max_by_key(cost) }?;
        phase = next;
        play.push(towards, state);
    }
    None
}

/// The player's best outcome, or any outcome of at most `enough`.
fn state_cost<W: Word>(sides: &Expander<W>, state: W, phase: usize, spawns: u32, enough: u32) -> u32 {
    let replies = sides.replies(state, phase);
    let mut best = if replies.can_win { 0 } else { DEAD + spawns };
    for reply in replies.as_slice() {
        if best > enough {
            best = best.min(afterstate_cost(sides, reply.key.board, reply.key.phase.into(), spawns, best));
        }
    }
    best
}

/// The adversary's best outcome, or any outcome of at least `enough`.
fn afterstate_cost<W: Word>(
    sides: &Expander<W>,
    afterstate: W,
    phase: usize,
    spawns: u32,
    enough: u32,
) -> u32 {
    if spawns == 0 {
        return sides.cost(afterstate);
    }
    let mut worst = 0;
    for state in sides.spawns(afterstate) {
        if worst < enough {
            worst = worst.max(state_cost(sides, state, phase, spawns - 1, worst));
        }
    }
    worst
}
