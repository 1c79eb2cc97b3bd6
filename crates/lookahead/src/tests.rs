use std::collections::HashSet;
use std::time::Duration;

use fastrand::Rng;
use rules::board::Word;
use rules::plain_solver::{PlainSolver, random_grid, random_rules};
use rules::{Grid, Move, Player, Rules, Setup, Shape, notation};
use runtime::control::Control;

use crate::boards::{Boards, ClassicBoards};
use crate::*;

fn classic() -> Rules {
    Setup::default().validate().unwrap()
}

fn grid(text: &str) -> Grid {
    notation::parse(text, None).unwrap()
}

/// Expectimax on the plain rules, with no table.
fn plain_outlook(rules: &Rules, clutter: &Clutter, after: &Grid, depth: u8) -> f64 {
    let tiles = rules.spawn.tiles_at(after.sum());
    let likeliest = tiles.iter().map(|&tile| rules.spawn.share(tile)).fold(0.0, f64::max);
    let cells = rules.spawns(after, after.sum()).count() / tiles.len();
    let of_state = |state: Grid| {
        let share = rules.spawn.share((state.sum() - after.sum()).try_into().unwrap());
        let outlook = |(_, next, _): (Move, Grid, usize)| match depth
            .saturating_sub(if share < likeliest / 3.0 { 2 } else { 1 })
        {
            0 => 1.0 / (1.0 + f64::from(clutter.of(&next))),
            left => plain_outlook(rules, clutter, &next, left),
        };
        share * rules.replies(&state, 0).into_iter().map(outlook).fold(0.0, f64::max)
    };
    rules.spawns(after, after.sum()).map(of_state).sum::<f64>() / cells as f64
}

#[test]
fn outlooks_are_those_of_a_plain_expectimax() {
    let random = &mut Rng::with_seed(1);
    let mut compared = 0;
    for round in 0..120 {
        let rules = if round % 10 == 0 { classic() } else { random_rules(random).with_player(Player::Best) };
        // Some of the 4x4 boards have tiles that the fast path cannot hold.
        let position = random_grid(random, rules.shape, if round % 20 == 0 { 17 } else { 6 });
        let lookahead = Lookahead::new(&rules);
        let estimates = lookahead.estimate(&position, 150);
        if !lookahead.covers(&position) {
            assert_eq!(estimates.best(), None);
            continue;
        }
        let replies = rules.replies(&position, 0);
        assert_eq!(estimates.outlooks.iter().flatten().count(), replies.len(), "{position}");
        for (towards, after, _) in replies.into_iter().filter(|_| (1..=4).contains(&estimates.depth)) {
            let plain = plain_outlook(&rules, &Clutter::new(&rules), &after, estimates.depth);
            let found = estimates.outlook(towards).unwrap().estimate();
            assert!((found - plain).abs() < 1e-5, "{position} {towards}: {found} and {plain}");
            compared += 1;
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn the_fast_boards_follow_the_plain_rules() {
    let rules = classic();
    let boards = ClassicBoards::new(&rules);
    let clutter = Clutter::new(&rules);
    let random = &mut Rng::with_seed(2);
    for round in 0..3000 {
        let position = random_grid(random, Shape::CLASSIC, [3, 8, 15][round % 3]);
        if ClassicBoards::can_hold(&rules, &position, 0) {
            let plain = Move::ALL.map(|towards| u64::pack(&position.slide(towards).unwrap_or(position)));
            assert_eq!(boards.slides(u64::pack(&position)), plain, "{position}");
            assert!((boards.clutter(u64::pack(&position)) / clutter.of(&position) - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn neither_threads_nor_earlier_positions_change_an_estimate() {
    let lookahead = Lookahead::new(&classic());
    let position = grid("2048 1024 128 2 / 512 256 16 2 / 32 16 16 2 / 8 2 4 .");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let timed = |milliseconds| {
        let time = Duration::from_millis(milliseconds);
        pool.install(|| lookahead.estimate_for(&position, time, &Control::unlimited()))
    };
    let threaded = (1..).map(|tries| timed(5 * tries)).find(|estimates| estimates.depth > 2).unwrap();
    let mut by_work = (0..).map(|doublings| lookahead.estimate(&position, 1 << doublings));
    assert_eq!(by_work.find(|estimates| estimates.depth >= threaded.depth), Some(threaded));
    assert_eq!(lookahead.estimate(&position, 9000), Lookahead::new(&classic()).estimate(&position, 9000));
    assert_eq!(timed(0).depth, 2);
}

#[test]
fn it_names_a_move_where_every_move_loses() {
    let rules = Setup { board: Some("2x2".into()), ..Setup::default() }.validate().unwrap();
    let estimates = Lookahead::new(&rules).estimate(&grid("64 32 / 16 ."), 1000);
    assert!(matches!(estimates.best(), Some(Move::Right | Move::Down)));
}

#[test]
fn a_shallow_look_makes_2048() {
    let rules = classic();
    let lookahead = Lookahead::new(&rules);
    let random = &mut Rng::with_seed(3);
    for _ in 0..5 {
        let mut position = grid("2 . . . / . . . . / . 2 . . / . . . .");
        while !rules.is_won(&position) {
            let towards = lookahead.estimate(&position, 2000).best().expect("the game is not lost");
            let after = position.slide(towards).unwrap();
            let (cell, tile) = rules.random_spawn(&after, random);
            position = after.with(cell, Some(tile));
        }
    }
}

fn assert_is_a_proof(rules: &Rules, goal: Goal, wins: &ForcedWins) {
    let safe = HashSet::<Grid>::from_iter(wins.safe_afterstates(rules));
    for state in safe.iter().flat_map(|after| rules.spawns(after, after.sum())) {
        let goes_on = |(_, after, _): &(Move, Grid, usize)| safe.contains(after) || goal.is_reached(after);
        assert!(goal.is_reached(&state) || rules.replies(&state, 0).iter().any(goes_on), "{state}");
    }
}

#[test]
fn forced_wins_are_those_of_the_plain_solver() {
    let random = &mut Rng::with_seed(4);
    let mut wins_found = 0;
    let mut losses = 0;
    for _ in 0..150 {
        let rules = random_rules(random).with_player(Player::Best);
        let position = random_grid(random, rules.shape, rules.target.exponent() - 1);
        let lookahead = Lookahead::new(&rules);
        if !lookahead.covers(&position) {
            continue;
        }
        let goal = Goal::new(rules.target, &position);
        let wins = lookahead.forced_wins(&position, goal, 1_000_000, &Control::unlimited());
        assert_is_a_proof(&rules, goal, &wins);
        let mut plain = PlainSolver::new(&rules);
        for (towards, after, _) in rules.replies(&position, 0) {
            let is_safe = plain.is_safe(&after, 0);
            assert_eq!(wins.within(towards).is_some(), is_safe, "{position} {towards} {:?}", rules.setup());
            *if is_safe { &mut wins_found } else { &mut losses } += 1;
        }
    }
    assert!(wins_found > 50 && losses > 20, "{wins_found} and {losses}");
}

#[test]
fn it_finds_the_chain_of_twelve_merges() {
    let position = grid("16384 8192 4096 2048 / 128 256 512 1024 / 64 32 16 8 / . 2 4 8");
    let goal = Goal::new("32768".parse().unwrap(), &position);
    let wins = Lookahead::new(&classic()).forced_wins(&position, goal, 100_000, &Control::unlimited());
    assert_eq!(wins.within(Move::Up), Some(12));
}

#[test]
fn a_merge_of_tiles_that_were_there_is_no_new_tile() {
    let start = grid("8 8 4 / 2 2 .");
    let goal = Goal::new("8".parse().unwrap(), &start);
    assert!(!goal.is_reached(&grid("16 4 . / 4 . .")));
    assert!(goal.is_reached(&grid("16 8 . / 2 . .")));
}
