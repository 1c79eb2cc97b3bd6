//! How well the look-ahead plays classic 4x4, in seeded games on one thread.
//!
//! `cargo bench -p solve2048-lookahead --bench strength -- GAMES EFFORT TARGET [POSITION]`
//!
//! A game ends when it is lost or has the target. The time is that on the clock, so run it on an idle machine.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use fastrand::Rng;
use rules::{Grid, Rules, Setup};
use solve2048_lookahead::Lookahead;

/// Gives the last board, and the number of moves.
fn play(rules: &Rules, player: &Lookahead, effort: u64, random: &mut Rng) -> (Grid, u64) {
    let mut spawn = |board: Grid| {
        let (cell, tile) = rules.random_spawn(&board, random);
        board.with(cell, Some(tile))
    };
    let mut board = rules
        .from
        .unwrap_or_else(|| (0..rules.start_tiles).fold(Grid::empty(rules.shape), |board, _| spawn(board)));
    let mut moves = 0;
    while !rules.is_won(&board)
        && let Some(towards) = player.estimate(&board, effort).best()
    {
        board = spawn(board.slide(towards).expect("the look-ahead names a legal move"));
        moves += 1;
    }
    (board, moves)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let mut number_or = |usual: u64| words.next().map_or(Ok(usual), |word| word.parse());
    let (games, effort, target) = (number_or(10)?, number_or(10_000)?, number_or(16384)?);
    let setup = Setup { target: Some(target), from: words.next(), ..Setup::default() };
    let rules = setup.validate().map_err(|why| why.to_string())?;
    let (player, started) = (Lookahead::new(&rules), Instant::now());
    let (mut games_by_tile, mut all_moves) = (BTreeMap::<u64, u64>::new(), 0);
    for seed in 1..=games {
        let (board, moves) = play(&rules, &player, effort, &mut Rng::with_seed(seed));
        *games_by_tile.entry(board.largest().map_or(0, |tile| tile.value())).or_default() += 1;
        all_moves += moves;
    }
    let milliseconds = 1e3 * started.elapsed().as_secs_f64() / all_moves as f64;
    println!("{all_moves} moves, {milliseconds:.2} ms each. Games by largest tile: {games_by_tile:?}");
    Ok(())
}
