//! Pruning changes no verdict on any board that a move can give.

use std::collections::BTreeSet;

use fastrand::Rng;
use rules::plain_solver::{PlainSolver, random_rules};

use super::{boards, exact, pruned, rules, run, survives_every_spawn, sweep};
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
fn games_that_cannot_be_pruned_are_refused() {
    for (board, target, pass, cause) in [
        ("1x4", 16, Pass::WHOLE, "2 to 4 cells"),
        ("2x5", 16, Pass::WHOLE, "2 to 4 cells"),
        ("4x4", 4096, Pass::WHOLE, "at most 10 tiles"),
    ] {
        let refusal = Game::new(&rules(board, target), pruned(pass)).err();
        assert!(refusal.as_ref().is_some_and(|why| why.contains(cause)), "{board}: {refusal:?}");
    }
    assert!(Game::new(&rules("4x4", 2048), pruned(Pass::WHOLE)).is_ok());
}
