//! Pruning changes no verdict on any board that a move can give.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rules::plain_solver::{PlainSolver, random_rules};
use rules::{Grid, Move};

use super::{boards, exact, pruned, rules, run, survives_every_spawn, sweep, tile};
use crate::game::Census;
use crate::{Game, Pass, PastHorizon};

#[test]
fn pruned_sweeps_agree_with_the_plain_solver_on_random_rules() {
    let (random, mut verdicts) = (&mut Rng::with_seed(14), Vec::new());
    for _ in 0..200 {
        let rules = random_rules(random);
        let Some(mut sweep) = sweep(&rules, pruned(Pass::WHOLE)) else { continue };
        let solver = &mut PlainSolver::new(&rules);
        let finding = run(&mut sweep, |sweep, layer| {
            for (board, is_safe) in boards(sweep, layer.sum, 12, random) {
                assert_eq!(is_safe, solver.is_safe(&board, 0), "{board} under {:?}", rules.setup());
            }
        });
        assert_eq!(sweep.game().proves(finding), Some(solver.always_wins()), "{:?}", rules.setup());
        verdicts.push(solver.always_wins());
    }
    assert!(verdicts.len() > 30 && BTreeSet::from_iter(&verdicts).len() == 2, "{verdicts:?}");
}

#[test]
fn wide_pruned_layers_agree_with_the_plain_rules() {
    let random = &mut Rng::with_seed(15);
    for (board, target, horizon) in [("4x4", 32, 60), ("3x4", 64, 100)] {
        let pass = pruned(exact(Some((horizon, PastHorizon::Lost)), Some(8))).down_to(horizon - 12);
        let mut seen = [0; 2];
        run(&mut sweep(&rules(board, target), pass).unwrap(), |sweep, layer| {
            for (board, is_safe) in boards(sweep, layer.sum, 200, random) {
                assert_eq!(is_safe, survives_every_spawn(sweep, &board, layer.sum), "{board}");
                seen[usize::from(is_safe)] += 1;
            }
        });
        assert!(seen.iter().all(|&count| count > 100), "one-sided on {board}: {seen:?}");
    }
}

#[test]
fn long_lines_and_many_tiles_are_pruned_as_the_plain_rules_say() {
    let random = &mut Rng::with_seed(16);
    for (board, target, horizon) in [("2x5", 32, 56), ("3x5", 16, 36), ("2x8", 16, 32), ("2x2", 4096, 2060)] {
        let pass = pruned(exact(Some((horizon, PastHorizon::Lost)), None)).down_to(horizon - 8);
        let mut seen = 0;
        run(&mut sweep(&rules(board, target), pass).unwrap(), |sweep, layer| {
            for (board, is_safe) in boards(sweep, layer.sum, 400, random) {
                assert_eq!(is_safe, survives_every_spawn(sweep, &board, layer.sum), "{board}");
                seen += 1;
            }
        });
        assert!(seen > 100, "{seen} boards on {board}");
    }
}

#[test]
fn the_census_counts_what_sliding_every_board_gives() {
    let rules = rules("2x5", 16);
    let game = Game::new(&rules, pruned(Pass::WHOLE)).unwrap();
    let mut landings = BTreeMap::<u64, BTreeSet<_>>::new();
    for number in 0..4u32.pow(10) {
        let code = |cell: usize| (number >> (2 * cell) & 3) as u8;
        let place = |board: Grid, cell| board.with(cell, (code(cell) > 0).then(|| tile(1 << code(cell))));
        let board = (0..10).fold(Grid::empty(rules.shape), place);
        for wall in [Move::Left, Move::Up] {
            let after = board.slide(wall).unwrap_or(board);
            if after.tiles().count() < 10 && after.largest().is_some_and(|tile| tile < rules.target) {
                landings.entry(after.sum()).or_default().insert((wall == Move::Left, after.exponents()));
            }
        }
    }
    let census = Census::new(&game);
    for (sum, boards) in landings.into_iter().filter(|&(sum, _)| sum < game.ceiling) {
        let counted: u64 = game.materials(sum).iter().map(|material| census.boards(material.weight)).sum();
        assert_eq!(counted, boards.len() as u64, "at {sum}");
    }
}

#[test]
fn a_line_is_not_pruned() {
    let refusal = Game::new(&rules("1x4", 16), pruned(Pass::WHOLE)).err();
    assert!(refusal.as_ref().is_some_and(|why| why.contains("one line")), "{refusal:?}");
}
