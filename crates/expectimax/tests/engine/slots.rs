//! The pass over slots, and the endings of games, against the plain game and the table.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fastrand::Rng;
use rules::{Player, Rules, Setup};
use runtime::Vectors;
use runtime::control::{Control, step_of};
use store::Folder;

use super::plain::{Fractions, assert_close};
use super::{classic, rules_of, run, tiny_rules};
use solve2048_expectimax::{Goal, Problem, SlotSnapshot, SlotSpace, Worth, solve_by_slots};

/// The answer and its rounding bound. With `stops`, the pass is stopped and taken up at each checkpoint.
fn by_slots(
    rules: &Rules,
    goal: Goal,
    (threads, vectors, stops): (usize, Vectors, bool),
) -> Option<(Worth, f64)> {
    let problem = Problem::new(rules, goal != Goal::Score, goal).ok()?;
    let space = SlotSpace::new(&problem).ok()?;
    let directory = tempfile::tempdir().unwrap();
    let folder = Folder::lock(directory.path()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut snapshot = SlotSnapshot::default();
    while snapshot.answer.is_none() {
        let control = Control::new(u64::MAX, None, if stops { Duration::ZERO } else { Duration::MAX });
        let start = snapshot.clone();
        let work = pool.install(|| {
            solve_by_slots(&problem, &space, start, (&folder, &control, vectors), &mut |saved| {
                snapshot = saved.clone();
                control.signalled.store(true, Relaxed);
                Ok(())
            })
        });
        assert!(step_of(work).unwrap().is_ok() || stops);
    }
    assert_eq!(snapshot.slots_done, space.slots());
    let rounding = snapshot.rounding_bound(&problem);
    Some((problem.proved(snapshot.answer?, rounding), rounding))
}

fn plainly() -> (usize, Vectors, bool) {
    (1, Vectors::detect(), false)
}

#[test]
fn slots_agree_with_exact_fractions_for_the_best_player_and_the_random_one() {
    let random = &mut Rng::with_seed(29);
    let mut solved = [0; 2];
    for _ in 0..500 {
        let player = if random.bool() { Player::Best } else { Player::Random };
        let goal = if random.u8(..4) == 0 { Goal::Score } else { Goal::Probability };
        let setup = tiny_rules(random, if goal == Goal::Score { 4 } else { 6 }).with_player(player).setup();
        let horizon = (goal == Goal::Probability && random.u8(..4) == 0).then(|| random.u64(4..48));
        let Ok(rules) = (Setup { horizon, ..setup }).validate() else { continue };
        let Some((worth, rounding)) = by_slots(&rules, goal, plainly()) else { continue };
        assert_close(Some(worth), &Fractions::new(&rules, goal == Goal::Score).game(), rounding, &rules);
        solved[usize::from(rules.player == Player::Random)] += 1;
    }
    assert!(solved.iter().all(|&count| count > 50), "{solved:?}");
}

/// These have middle parts, parts of several lines, and cells in which no tile appears.
#[test]
fn slots_agree_with_the_table_on_larger_boards() {
    let full = ("loss", "board-full");
    for (settings, goal) in [
        (
            vec![("board", "3x4"), ("target", "16"), ("spawn-cells", "border"), ("horizon", "30")],
            Goal::Probability,
        ),
        (
            vec![("board", "4x3"), ("target", "32"), ("spawn", "4,16"), ("horizon", "72"), full],
            Goal::Probability,
        ),
        (vec![("board", "2x6"), ("target", "16"), ("horizon", "26"), full], Goal::Probability),
        (
            vec![("board", "5x2"), ("target", "32"), ("spawn-sequence", "2,4,4"), ("horizon", "44"), full],
            Goal::Probability,
        ),
        (
            vec![("board", "3x3"), ("target", "64"), ("horizon", "80"), ("spawn-cells", "border")],
            Goal::Probability,
        ),
        (vec![("board", "3x2"), ("spawn", "4,8")], Goal::Score),
    ] {
        let rules = rules_of(&settings);
        let smaller_side = |worth| match worth {
            Worth::Probability(chance) | Worth::Bounds(chance, _) => chance.to_win().min(chance.to_lose()),
            Worth::Score(score) => score,
        };
        let expected = smaller_side(run(&rules, goal).snapshot.answer.unwrap());
        let found = smaller_side(by_slots(&rules, goal, plainly()).unwrap().0);
        assert!(
            expected > 0.0 && (found / expected - 1.0).abs() < 1e-11,
            "{settings:?}: {found}, {expected}"
        );
    }
}

#[test]
fn threads_instructions_and_stops_change_no_bit_of_the_slots() {
    let rules = classic("2x4", 32);
    let expected = by_slots(&rules, Goal::Probability, plainly());
    for (vectors, threads) in Vectors::all().into_iter().zip(2..) {
        assert_eq!(by_slots(&rules, Goal::Probability, (threads, vectors, threads == 2)), expected);
    }
}
