//! A player who is held to a corner, against a plain recursion that has the limits as its only extra rule.

use std::collections::HashMap;

use fastrand::Rng;
use rules::{Grid, Player, Rules, Setup};

use super::{boards, rules, run, sweep, tile};
use crate::{Corner, ExactPass, Game, LargeTiles, Pass, PastHorizon};

pub fn held(large: u64, (corner, max_rest): (u64, u64), max_small_sum: u64, horizon: u64) -> Pass {
    let large = LargeTiles {
        corner: Some(Corner { least: tile(corner), max_rest: Some(max_rest) }),
        max_small_sum: Some(max_small_sum),
        ..LargeTiles::unlimited(tile(large))
    };
    let horizon = Some((horizon, PastHorizon::Lost));
    Pass::Exact(ExactPass { horizon, large: Some(large), is_pruned: true, floor: 0 })
}

struct Plain<'a> {
    rules: &'a Rules,
    pass: Pass,
    known: HashMap<Grid, bool>,
}

impl Plain<'_> {
    fn is_within_limits(&self, board: &Grid) -> bool {
        let (large, corner) = (self.pass.large_tiles().unwrap(), self.pass.corner().unwrap());
        let sum_below = |least| board.tiles().filter(|&tile| tile < least).map(u64::from).sum::<u64>();
        let holds_all = |block: &[usize; 4]| {
            (0..16).all(|cell| block.contains(&cell) || board.get(cell) < Some(corner.least))
        };
        [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]].iter().any(holds_all)
            && Some(sum_below(corner.least)) <= corner.max_rest
            && Some(sum_below(large.least)) <= large.max_small_sum
            && board.sum() < self.pass.horizon().unwrap().0
    }

    fn is_safe(&mut self, board: &Grid) -> bool {
        let rules = self.rules;
        if rules.is_won(board) || !self.is_within_limits(board) {
            return rules.is_won(board);
        } else if let Some(&known) = self.known.get(board) {
            return known;
        }
        let is_safe = rules.spawns(board, board.sum()).all(|state| {
            let replies = rules.replies(&state, 0);
            let mut outcomes = replies.iter().map(|(_, after, _)| self.is_safe(after));
            if rules.player == Player::Any {
                !replies.is_empty() && outcomes.all(|is_safe| is_safe)
            } else {
                outcomes.any(|is_safe| is_safe)
            }
        });
        self.known.insert(*board, is_safe);
        is_safe
    }
}

#[test]
fn a_corner_agrees_with_the_plain_rules() {
    let random = &mut Rng::with_seed(27);
    let only_2s =
        |target| Setup { spawn: Some("2".into()), ..rules("4x4", target).setup() }.validate().unwrap();
    for (rules, pass) in [
        (only_2s(32), held(4, (8, 28), 12, 56)),
        (only_2s(64), held(8, (16, 40), 28, 100).down_to(92)),
        (rules("4x4", 32), held(8, (8, 32), 32, 60).down_to(50)),
        (rules("4x4", 32).with_player(Player::Any), held(8, (8, 32), 32, 60).down_to(54)),
    ] {
        let mut plain = Plain { rules: &rules, pass, known: HashMap::new() };
        let mut seen = [0; 2];
        run(&mut sweep(&rules, pass.down_to(pass.floor().max(44))).unwrap(), |sweep, layer| {
            for (board, is_safe) in boards(sweep, layer.sum, 600, random) {
                assert_eq!(is_safe, plain.is_safe(&board), "{board} in {pass:?}");
                seen[usize::from(is_safe)] += 1;
            }
        });
        assert!(seen.iter().all(|&count| count > 10), "one-sided in {pass:?}: {seen:?}");
    }
}

#[test]
fn a_corner_proves_only_a_win() {
    let rules = Setup { spawn: Some("2".into()), ..rules("4x4", 16).setup() }.validate().unwrap();
    let proved = |max_rest| {
        let mut sweep = sweep(&rules, held(4, (8, max_rest), max_rest, 40)).unwrap();
        let finding = run(&mut sweep, |_, _| ());
        sweep.game().proves(finding)
    };
    assert_eq!([proved(8), proved(40)], [None, Some(true)]);
}

#[test]
fn a_corner_needs_4x4_and_large_tiles_below_the_target() {
    for (rules, pass, cause) in [
        (rules("3x4", 64), held(8, (16, 40), 40, 90), "4x4"),
        (rules("4x4", 64), held(8, (64, 40), 40, 90), "below the target"),
        (rules("4x4", 64), held(32, (16, 40), 40, 90), "--large-tile 16"),
    ] {
        assert!(Game::new(&rules, pass).is_err_and(|why| why.contains(cause)), "{cause}");
    }
}
