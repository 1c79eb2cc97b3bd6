//! The answers are those of the plain rules and of the second solver.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use checker::solver::{Layers, Solver};
use fastrand::Rng;
use rules::coarse::Image;
use rules::plain_solver::{PlainSolver, random_grid, random_rules};
use rules::{Grid, Move, Player, Rules, Setup, Tile};

use super::{boards, coarse, exact, limited, pruned, records, rules, run, survives_every_spawn, sweep, tile};
use crate::{CoarsePass, LargeTiles, Pass, PastHorizon, second_solver_game};

#[test]
fn exact_sweeps_agree_with_the_plain_solver_on_random_rules() {
    let (random, mut verdicts) = (&mut Rng::with_seed(6), BTreeMap::<_, u32>::new());
    for _ in 0..200 {
        let rules = random_rules(random);
        let solver = &mut PlainSolver::new(&rules);
        let Some(mut whole) = sweep(&rules, Pass::WHOLE) else {
            assert!(matches!(rules.player, Player::Keys(_)));
            continue;
        };
        let finding = run(&mut whole, |sweep, layer| {
            for (board, is_safe) in boards(sweep, layer.sum, 12, random) {
                assert_eq!(is_safe, solver.is_safe(&board, 0), "{board} under {:?}", rules.setup());
            }
        });
        let expected = Some(solver.always_wins());
        assert_eq!(whole.game().proves(finding), expected, "{:?}", rules.setup());
        for past in PastHorizon::ALL {
            let horizon = Some((random.u64(rules.target.value() / 2..=3 * rules.target.value()), past));
            let mut shortened = sweep(&rules, exact(horizon, None)).unwrap();
            let finding = run(&mut shortened, |_, _| ());
            let proved = shortened.game().proves(finding);
            assert!(proved.is_none() || proved == expected, "{horizon:?} under {:?}", rules.setup());
            *verdicts.entry(proved).or_default() += 1;
        }
    }
    assert!(verdicts.len() == 3 && verdicts.values().all(|&count| count > 15), "{verdicts:?}");
}

/// Wide blocks, long runs and uneven halves, which small games do not have.
#[test]
fn the_kernel_agrees_with_the_plain_rules_on_large_boards() {
    let (random, mut counts) = (&mut Rng::with_seed(7), Vec::new());
    let lost_from = |sum| exact(Some((sum, PastHorizon::Lost)), None);
    for (board, target, pass) in [
        ("4x4", 32, lost_from(40)),
        ("4x4", 16384, coarse(32, 16390)),
        ("3x4", 512, coarse(16, 524)),
        ("2x7", 16, lost_from(28)),
        ("5x3", 32, lost_from(44)),
        ("5x5", 16, lost_from(20)),
        ("1x16", 16, lost_from(36)),
        ("2x10", 16, lost_from(22)),
        ("2x6", 512, coarse(16, 524)),
        ("4x4", 16384, pruned(coarse(32, 16390))),
        ("2x6", 512, pruned(coarse(16, 524))),
    ] {
        let player = if pass.threshold().is_none() && random.bool() { Player::Any } else { Player::Best };
        let rules = rules(board, target).with_player(player);
        let (mut sweep, mut seen) =
            (sweep(&rules, pass.down_to(pass.horizon().map_or(40, |(sum, _)| sum - 12))).unwrap(), [0; 2]);
        run(&mut sweep, |sweep, layer| {
            let count = 2 + 1000 / sweep.game().materials(layer.sum).len().max(1);
            for (board, is_safe) in boards(sweep, layer.sum, count, random) {
                assert_eq!(
                    is_safe,
                    survives_every_spawn(sweep, &board, layer.sum),
                    "{board} at {}",
                    layer.sum
                );
                seen[usize::from(is_safe)] += 1;
            }
        });
        counts.push((board, seen));
    }
    assert!(counts.iter().all(|(_, seen)| seen.iter().all(|&count| count > 10)), "one-sided: {counts:?}");
}

/// Every real board without the target, by brute force.
fn real_boards(rules: &Rules) -> Vec<Grid> {
    let mut grids = vec![Grid::empty(rules.shape)];
    for cell in 0..rules.shape.cells() {
        let tiles = (0..rules.target.exponent())
            .map(|exponent| (exponent > 0).then(|| Tile::from_exponent(exponent)));
        grids = grids.iter().flat_map(|grid| tiles.clone().map(move |tile| grid.with(cell, tile))).collect();
    }
    grids
}

/// One for each frame.
fn walls(rules: &Rules) -> &'static [Move] {
    if rules.shape.rows() == rules.shape.columns() { &[Move::Left] } else { &[Move::Left, Move::Up] }
}

/// By sum, those that are packed against a wall and have an empty cell.
fn real_afterstates(rules: &Rules) -> HashMap<u64, Vec<(Grid, Move)>> {
    let (grids, mut layers) = (real_boards(rules), HashMap::<_, Vec<_>>::new());
    for &wall in walls(rules) {
        for grid in grids.iter().filter(|grid| !grid.is_full() && grid.is_packed(wall)) {
            layers.entry(grid.sum()).or_default().push((*grid, wall));
        }
    }
    layers
}

#[test]
fn every_board_that_is_really_safe_is_safe_in_the_coarse_game() {
    for (board, target, threshold, loss, cells) in [
        ("2x3", 32, 8, "no-move", "any"),
        ("2x3", 64, 16, "no-move", "any"),
        ("2x4", 32, 8, "board-full", "any"),
        ("3x3", 32, 8, "no-move", "border"),
        ("3x3", 32, 16, "board-full", "border"),
    ] {
        let setup = Setup {
            loss: Some(loss.into()),
            spawn_cells: Some(cells.into()),
            ..rules(board, target).setup()
        };
        let rules = setup.validate().unwrap();
        let (real, solver) = (real_afterstates(&rules), &mut PlainSolver::new(&rules));
        let (mut really_safe, mut only_coarsely_safe, mut coarsely_lost) = (0, 0, 0);
        run(&mut sweep(&rules, coarse(threshold, 2 * target)).unwrap(), |sweep, layer| {
            let mut images = BTreeSet::new();
            for (board, wall) in &real[&layer.sum] {
                let image = Image::of(board, sweep.game().top);
                if image.mass < target {
                    images.insert((image.grid, *wall as u8));
                    match (solver.is_safe(board, 0), sweep.look_up(&image.grid, layer.sum, *wall).unwrap()) {
                        (true, false) => panic!("{board} is safe, and its image is not"),
                        (true, true) => really_safe += 1,
                        (false, true) => only_coarsely_safe += 1,
                        (false, false) => coarsely_lost += 1,
                    }
                }
            }
            assert_eq!(layer.boards, images.len() as u64, "the boards are the images, at {}", layer.sum);
        });
        assert!(really_safe > 0 && only_coarsely_safe > 0 && coarsely_lost > 0, "{board}");
    }
}

#[test]
fn pruning_the_coarse_game_keeps_the_image_of_every_real_move_and_its_verdict() {
    for (board, target, threshold) in [("2x3", 64, 16), ("2x4", 32, 8), ("3x3", 32, 8)] {
        let (rules, pass) = (rules(board, target), coarse(threshold, 2 * target));
        let mut images = HashMap::<_, BTreeSet<_>>::new();
        for state in real_boards(&rules) {
            for &wall in walls(&rules) {
                let Some(after) = state.slide(wall) else { continue };
                let image = Image::of(&after, tile(threshold));
                if image.mass < target {
                    images.entry(after.sum()).or_default().insert((image.grid, wall as usize));
                }
            }
        }
        let [whole, kept] = [pass, pruned(pass)].map(|pass| {
            let (mut verdicts, mut boards) = (BTreeMap::new(), 0);
            run(&mut sweep(&rules, pass).unwrap(), |sweep, layer| {
                let is_safe =
                    |(grid, wall): &(Grid, usize)| sweep.look_up(grid, layer.sum, Move::ALL[*wall]).unwrap();
                verdicts.insert(
                    layer.sum,
                    Vec::from_iter(images.get(&layer.sum).into_iter().flatten().map(is_safe)),
                );
                boards += layer.boards;
            });
            (verdicts, boards)
        });
        assert!(kept.0.iter().all(|(sum, verdicts)| whole.0[sum] == *verdicts), "{board}");
        assert!(kept.1 < whole.1 && BTreeSet::from_iter(kept.0.values().flatten()).len() == 2, "{board}");
    }
}

#[test]
fn a_coarse_verdict_never_contradicts_the_exact_one() {
    let (random, mut proved) = (&mut Rng::with_seed(8), [0; 2]);
    for round in 0..250 {
        let mut setup = Setup { player: None, ..random_rules(random).setup() };
        setup.target = setup.target.map(|target| target << random.u32(1..=3));
        if random.bool() {
            setup.from = Some(random_grid(random, setup.validate().unwrap().shape, 5).to_string());
        }
        let Some(rules) = setup.validate().ok().filter(|rules| rules.shape.cells() <= 8) else { continue };
        let threshold = 1 << random.u8(2..=rules.target.exponent().min(4));
        let min_mass = if random.u8(..4) == 0 { threshold } else { 0 };
        let horizon = Some(rules.target.value() + random.u64(..40));
        let is_pruned = !rules.shape.is_line() && round % 4 > 0;
        let pass =
            Pass::Coarse(CoarsePass { threshold: tile(threshold), horizon, min_mass, is_pruned, floor: 0 });
        let Some(mut sweep) = sweep(&rules, pass) else { continue };
        let finding = run(&mut sweep, |sweep, layer| {
            for (board, is_safe) in boards(sweep, layer.sum, 4, random) {
                assert_eq!(
                    is_safe,
                    survives_every_spawn(sweep, &board, layer.sum),
                    "{board} under {setup:?}"
                );
            }
        });
        if let Some(always) = sweep.game().proves(finding) {
            assert!(!always && !PlainSolver::new(&rules).always_wins(), "{pass:?} under {setup:?}");
            assert!(min_mass == 0 || rules.from.is_some());
            proved[usize::from(rules.from.is_some())] += 1;
        }
    }
    assert!(proved.iter().all(|&count| count > 10), "{proved:?}");
}

#[test]
fn limits_on_the_large_tiles_prove_only_wins_that_are_real() {
    let (random, mut outcomes) = (&mut Rng::with_seed(9), BTreeMap::<_, u32>::new());
    for _ in 0..200 {
        let rules = random_rules(random);
        let large = 1 << random.u8(2..=3);
        let divided = exact(None, Some(large));
        let limited = limited(LargeTiles {
            max_mass: random.bool().then(|| random.u64(..2 * rules.target.value())),
            max_count: Some(random.u32(..4)),
            ..LargeTiles::unlimited(tile(large))
        });
        let proofs = [divided, limited].map(|pass| {
            let mut sweep = sweep(&rules, pass)?;
            let finding = run(&mut sweep, |_, _| ());
            Some(sweep.game().proves(finding))
        });
        if let [Some(whole), Some(limited)] = proofs {
            assert_eq!(whole, Some(PlainSolver::new(&rules).always_wins()), "{:?}", rules.setup());
            assert!(limited.is_none() || limited == Some(true) && whole == limited, "{:?}", rules.setup());
            *outcomes.entry((whole, limited)).or_default() += 1;
        }
    }
    assert_eq!(outcomes.len(), 3, "{outcomes:?}");
}

#[test]
fn the_second_solver_gives_the_same_counts_and_digests() {
    let divided = |large| exact(None, Some(large));
    for (rules, pass) in [
        (rules("2x4", 32), coarse(8, 48)),
        (rules("3x3", 32), coarse(8, 48)),
        (rules("3x3", 32), exact(Some((50, PastHorizon::Lost)), None)),
        (rules("2x4", 64), limited(LargeTiles { min_mass: 32, ..LargeTiles::unlimited(tile(16)) })),
        (
            rules("2x4", 32),
            limited(LargeTiles { max_mass: Some(48), max_count: Some(3), ..LargeTiles::unlimited(tile(8)) }),
        ),
        (rules("4x4", 32768), coarse(8, 32770).down_to(32764)),
        (rules("4x4", 32768), pruned(coarse(8, 32770).down_to(32764))),
        (rules("2x5", 32), pruned(coarse(8, 48))),
        (rules("3x3", 64), pruned(coarse(16, 80))),
        (rules("2x4", 64), pruned(divided(16))),
        (rules("3x3", 32), pruned(Pass::WHOLE)),
        (rules("4x4", 16), pruned(exact(Some((44, PastHorizon::Lost)), Some(8)))),
        (rules("4x4", 32), super::corner::held(8, (8, 20), 20, 44).down_to(34)),
        (rules("4x4", 64), super::corner::held(8, (16, 16), 10, 72).down_to(56)),
    ] {
        let sweep = sweep(&rules, pass).unwrap();
        let solver = Solver::new(second_solver_game(&rules, pass)).unwrap();
        let layers = Layers::new(&solver);
        let mut solved = layers.solve();
        let records = records(sweep);
        assert!(records.iter().any(|record| (1..record.boards).contains(&record.safe)), "{pass:?}");
        for record in records.into_iter().filter(|record| record.boards > 0) {
            let layer = solved.find(|layer| layer.boards > 0).unwrap();
            assert_eq!(
                (record.sum, record.boards_by_large_tiles, record.safe_by_large_tiles, record.digest),
                (layer.sum, layer.boards_by_large_tiles, layer.safe_by_large_tiles, layer.digest),
                "{pass:?}"
            );
        }
    }
}
