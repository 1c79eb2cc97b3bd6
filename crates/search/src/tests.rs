use std::time::Duration;

use fastrand::Rng;

use crate::engine::Engine;
use crate::{Conclusion, duel};
use rules::board::Word;
use rules::plain_solver::{PlainSolver, random_grid, random_rules};
use rules::{Play, Rules, Setup, Shape};
use runtime::control::{Control, Pause};
use store::Folder;

/// Replays a line by the plain rules. With a solver, also checks that the player never had a way out.
fn assert_is_lost(rules: &Rules, play: &Play, mut solver: Option<&mut PlainSolver>) {
    assert!(
        rules
            .for_each_start(|start| if start == play.start {
                std::ops::ControlFlow::Break(())
            } else {
                std::ops::ControlFlow::Continue(())
            })
            .is_break()
    );
    let (mut state, mut phase) = (play.start, 0);
    for &rules::Turn { towards, board: next_state } in &play.turns {
        let (_, after, next) = rules
            .replies(&state, phase)
            .into_iter()
            .find(|reply| reply.0 == towards)
            .expect("the move is allowed");
        assert!(rules.spawns(&after, after.sum()).any(|spawned| spawned == next_state));
        assert!(solver.as_mut().is_none_or(|solver| !solver.is_safe(&after, next)));
        (state, phase) = (next_state, next);
    }
    assert!(!rules.is_won(&state) && rules.replies(&state, phase).is_empty(), "{:?}", rules.setup());
}

fn always_wins<W: Word>(rules: &Rules, solver: &mut PlainSolver, threads: usize) -> bool {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    match pool.install(|| Engine::<W>::new(rules, None).advance(&Control::unlimited())) {
        Ok(Conclusion::Always) => true,
        Ok(Conclusion::NotAlways(play)) => {
            assert_is_lost(rules, &play, Some(solver));
            false
        }
        _ => panic!("no conclusion for {:?}", rules.setup()),
    }
}

#[test]
fn agrees_with_the_plain_solver_on_random_rules() {
    let (random, mut wins) = (&mut Rng::with_seed(4), 0);
    for _ in 0..300 {
        let rules = random_rules(random);
        let solver = &mut PlainSolver::new(&rules);
        let expected = solver.always_wins();
        assert_eq!(always_wins::<u64>(&rules, solver, random.usize(1..=4)), expected, "{:?}", rules.setup());
        assert_eq!(always_wins::<u128>(&rules, solver, 2), expected, "{:?}", rules.setup());
        wins += u32::from(expected);
    }
    assert!((75..225).contains(&wins), "the rules are one-sided: {wins} wins");
}

#[test]
fn agrees_with_the_plain_solver_on_random_lines_with_dead_tiles() {
    let (random, mut verdicts) = (&mut Rng::with_seed(7), [0; 2]);
    for _ in 0..200 {
        let shape = Shape::new(1, random.usize(7..=9)).unwrap();
        let setup = Setup {
            board: Some(shape.to_string()),
            target: Some(16 << random.u8(..2)),
            spawn: Some(["2", "2", "4", "2,4"][random.usize(..4)].into()),
            player: Some(["best", "best", "any", "left,right,right"][random.usize(..4)].into()),
            from: Some(random_grid(random, shape, 3).to_string()),
            ..Setup::default()
        };
        let Ok(rules) = setup.validate() else { continue };
        let solver = &mut PlainSolver::new(&rules);
        let expected = solver.always_wins();
        assert_eq!(always_wins::<u64>(&rules, solver, 1), expected, "{setup:?}");
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
}

#[test]
fn a_duel_is_a_legal_lost_game() {
    let (random, mut games) = (&mut Rng::with_seed(5), 0);
    for _ in 0..200 {
        let rules = random_rules(random);
        if let Some(play) = duel(&rules) {
            assert_is_lost(&rules, &play, None);
            games += 1;
        }
    }
    assert!(games > 50);
}

#[test]
fn a_search_restored_at_every_pause_reaches_the_same_verdict() {
    for (target, expected) in [(32, true), (64, false)] {
        let rules =
            Setup { board: Some("3x3".into()), target: Some(target), ..Setup::default() }.validate().unwrap();
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::lock(scratch.path()).unwrap();
        let (mut search, mut pauses) = (Engine::<u64>::new(&rules, None), 0);
        let conclusion = loop {
            match search.advance(&Control::new(u64::MAX, None, Duration::ZERO)) {
                Ok(conclusion) => break conclusion,
                Err(pause) => assert_eq!(pause, Pause::CheckpointDue),
            }
            pauses += 1;
            if pauses % 16 == 1 {
                let snapshot = search.save(&folder).unwrap();
                search = Engine::new(&rules, None);
                assert!(search.restore(&folder, &snapshot, &Control::unlimited()).is_ok());
                assert_eq!(search.settled(), snapshot.settled);
            }
        };
        assert!(pauses > 1);
        assert_eq!(matches!(conclusion, Conclusion::Always), expected);
    }
}
