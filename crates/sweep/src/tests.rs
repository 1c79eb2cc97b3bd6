use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use fastrand::Rng;

use super::cpu::Cpu;
use super::layer::Layer;
use super::plain::Plain;
use super::{Estimate, Finding, Game, LayerRecord, Pass, PastHorizon, Sweep, audit};
use rules::coarse::Image;
use rules::plain_solver::{PlainSolver, random_grid, random_rules};
use rules::{Grid, Move, Player, Rules, Setup, Tile};
use runtime::control::{Control, Pause};
use store::Folder;

const MEMORY: u64 = 1 << 30;

fn rules(board: &str, target: u64) -> Rules {
    Setup { board: Some(board.into()), target: Some(target), ..Setup::default() }.validate().unwrap()
}

fn coarse(threshold: u64, horizon: u64) -> Pass {
    Pass {
        threshold: Some(threshold.try_into().unwrap()),
        horizon: Some((horizon, PastHorizon::Safe)),
        ..Pass::WHOLE
    }
}

/// `None` where the sweep does not take the rules.
fn sweep(rules: &Rules, pass: Pass) -> Option<Sweep> {
    let game = Game::new(rules, pass).ok()?;
    let estimate = Estimate::new(&game, MEMORY);
    Some(Sweep::new(game, &estimate, MEMORY))
}

/// Shows `inspect` each layer while the layers above it still exist.
fn run(sweep: &mut Sweep, mut inspect: impl FnMut(&Plain, &Layer)) -> Finding {
    loop {
        if let Some(finding) = sweep.step(&Control::unlimited()).unwrap().unwrap() {
            return finding;
        }
        inspect(
            &Plain { tables: &sweep.tables, window: &sweep.window },
            sweep.window.layers.values().next().unwrap(),
        );
    }
}

fn records(mut sweep: Sweep) -> Vec<LayerRecord> {
    run(&mut sweep, |_, _| ());
    sweep.records().to_vec()
}

/// About `most` boards of each group, each with its stored bit.
fn boards<'a>(plain: &'a Plain, layer: &'a Layer, most: u64) -> impl Iterator<Item = (Grid, bool)> {
    let (game, ranks) = (&plain.tables.game, &plain.tables.ranks);
    layer.groups.iter().flat_map(move |group| {
        (0..group.boards).step_by(group.boards.div_ceil(most) as usize).map(move |index| {
            let address = ranks.nth(group, index);
            let (board, towards) = ranks.board(game, address);
            assert_eq!(ranks.address(game, &board, towards), address);
            assert_eq!(
                layer.is_safe(address),
                layer.is_safe(ranks.address(game, &board.flipped(towards), towards))
            );
            (board, layer.is_safe(address))
        })
    })
}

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
        let finding = run(&mut whole, |plain, layer| {
            for (board, is_safe) in boards(plain, layer, 6) {
                assert_eq!(is_safe, solver.is_safe(&board, 0), "{board} under {:?}", rules.setup());
            }
        });
        let expected = Some(solver.always_wins());
        assert_eq!(whole.game().proves(finding), expected, "{:?}", rules.setup());
        for past in PastHorizon::ALL {
            let horizon = Some((random.u64(rules.target.value() / 2..=3 * rules.target.value()), past));
            let mut shortened = sweep(&rules, Pass { horizon, ..Pass::WHOLE }).unwrap();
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
    let lost_from = |sum| Pass { horizon: Some((sum, PastHorizon::Lost)), ..Pass::WHOLE };
    for (board, target, pass) in [
        ("4x4", 32, lost_from(40)),
        ("4x4", 16384, coarse(32, 16390)),
        ("3x4", 512, coarse(16, 524)),
        ("2x7", 16, lost_from(28)),
        ("5x3", 32, lost_from(44)),
        ("5x5", 16, lost_from(20)),
        ("1x16", 16, lost_from(36)),
        ("2x10", 16, lost_from(22)),
    ] {
        let player = if pass.threshold.is_none() && random.bool() { Player::Any } else { Player::Best };
        let rules = rules(board, target).with_player(player);
        let (mut sweep, mut seen) = (
            sweep(&rules, Pass { floor: pass.horizon.map_or(40, |(sum, _)| sum - 12), ..pass }).unwrap(),
            [0; 2],
        );
        run(&mut sweep, |plain, layer| {
            let most = 2 + 1000 / layer.groups.len().max(1) as u64;
            for (board, is_safe) in boards(plain, layer, most) {
                assert_eq!(
                    is_safe,
                    plain.survives_every_spawn(&board, layer.sum),
                    "{board} at {}",
                    layer.sum
                );
                seen[usize::from(is_safe)] += 1;
            }
        });
        counts.push((board, seen));
    }
    assert!(counts.iter().all(|(_, seen)| seen.iter().all(|&count| count > 20)), "one-sided: {counts:?}");
}

/// Every real board of a sum that is packed against a wall and has an empty cell, by brute force.
fn real_afterstates(rules: &Rules) -> HashMap<u64, Vec<(Grid, Move)>> {
    let mut grids = vec![Grid::empty(rules.shape)];
    for cell in 0..rules.shape.cells() {
        let tiles = (0..rules.target.exponent())
            .map(|exponent| (exponent > 0).then(|| Tile::from_exponent(exponent)));
        grids = grids.iter().flat_map(|grid| tiles.clone().map(move |tile| grid.with(cell, tile))).collect();
    }
    let mut layers = HashMap::<_, Vec<_>>::new();
    let walls =
        if rules.shape.rows() == rules.shape.columns() { &[Move::Left][..] } else { &[Move::Left, Move::Up] };
    for &wall in walls {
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
        run(&mut sweep(&rules, coarse(threshold, 2 * target)).unwrap(), |plain, layer| {
            let (game, ranks) = (&plain.tables.game, &plain.tables.ranks);
            let mut images = BTreeSet::new();
            for (board, wall) in &real[&layer.sum] {
                let image = Image::of(board, game.threshold);
                if image.mass < target {
                    images.insert((image.grid, *wall as u8));
                    match (solver.is_safe(board, 0), layer.is_safe(ranks.address(game, &image.grid, *wall))) {
                        (true, false) => panic!("{board} is safe, and its image is not"),
                        (true, true) => really_safe += 1,
                        (false, true) => only_coarsely_safe += 1,
                        (false, false) => coarsely_lost += 1,
                    }
                }
            }
            assert_eq!(
                layer.record(0).boards,
                images.len() as u64,
                "the boards are the images, at {}",
                layer.sum
            );
        });
        assert!(really_safe > 0 && only_coarsely_safe > 0 && coarsely_lost > 0, "{board}");
    }
}

#[test]
fn a_coarse_verdict_never_contradicts_the_exact_one() {
    let (random, mut proved) = (&mut Rng::with_seed(8), [0; 2]);
    for _ in 0..250 {
        let mut setup = Setup { player: None, ..random_rules(random).setup() };
        setup.target = setup.target.map(|target| target << random.u32(1..=3));
        if random.bool() {
            setup.from = Some(random_grid(random, setup.validate().unwrap().shape, 5).to_string());
        }
        let Some(rules) = setup.validate().ok().filter(|rules| rules.shape.cells() <= 8) else { continue };
        let threshold = 1 << random.u8(2..=rules.target.exponent().min(4));
        let min_mass = if random.u8(..4) == 0 { threshold } else { 0 };
        let pass = Pass { min_mass, ..coarse(threshold, rules.target.value() + random.u64(..40)) };
        let Some(mut sweep) = sweep(&rules, pass) else { continue };
        let finding = run(&mut sweep, |plain, layer| {
            for (board, is_safe) in boards(plain, layer, 2) {
                assert_eq!(is_safe, plain.survives_every_spawn(&board, layer.sum), "{board} under {setup:?}");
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
fn backward_generation_and_the_portable_path_change_nothing() {
    let random = &mut Rng::with_seed(9);
    let mut games = vec![
        (rules("3x3", 128), Pass { floor: 110, ..coarse(8, 136) }),
        (rules("3x4", 1024), Pass { floor: 1014, ..coarse(8, 1026) }),
        (rules("4x4", 32768), Pass { floor: 32760, ..coarse(8, 32770) }),
    ];
    for rules in
        std::iter::repeat_with(|| random_rules(random)).filter(|rules| rules.shape.cells() <= 6).take(40)
    {
        games.push((rules.with_target(rules.target.doubled()), coarse(8, 3 * rules.target.value())));
        games.push((rules, Pass::WHOLE));
    }
    for (rules, pass) in games {
        let (Some(mut scan), Some(mut backward)) = (sweep(&rules, pass), sweep(&rules, pass)) else {
            continue;
        };
        (scan.scans_a_safe_board, scan.tables.cpu) = (u64::MAX, Cpu::PORTABLE);
        backward.scans_a_safe_board = 0;
        assert_eq!(records(scan), records(backward), "{:?}", rules.setup());
    }
}

#[test]
fn a_sweep_restored_inside_its_layers_gives_the_same_records() {
    let (rules, pass) = (rules("2x4", 64), coarse(16, 80));
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::lock(scratch.path()).unwrap();
    let in_small_batches = || {
        let game = Game::new(&rules, pass).unwrap();
        let estimate = Estimate::new(&game, MEMORY);
        Sweep::new(game, &estimate, estimate.bytes + (1 << 17))
    };
    let (mut paused, mut pauses) = (in_small_batches(), 0);
    while let Err(pause) = paused.advance(&Control::new(u64::MAX, None, Duration::ZERO)).unwrap() {
        assert_eq!(pause, Pause::CheckpointDue);
        pauses += 1;
        if pauses % 37 == 0 {
            let snapshot = paused.save(&folder).unwrap();
            paused = in_small_batches();
            paused.restore(&folder, &snapshot, &Control::unlimited()).unwrap().unwrap();
        }
    }
    let expected = records(sweep(&rules, pass).unwrap());
    assert!(pauses > 5 * expected.len(), "{pauses} pauses in {} layers", expected.len());
    assert_eq!(paused.records().to_vec(), expected);
}

#[test]
fn the_audit_catches_a_corrupt_layer() {
    for corrupt in [0, u64::MAX] {
        let mut sweep = sweep(&rules("3x3", 64), Pass { floor: 50, ..Pass::WHOLE }).unwrap();
        run(&mut sweep, |_, _| ());
        let layer = sweep.window.layers.remove(&50).unwrap();
        assert!(audit::audit(&Plain { tables: &sweep.tables, window: &sweep.window }, &layer).unwrap() > 8);
        for above in sweep.window.layers.values_mut() {
            above.solved.iter_mut().for_each(|solved| solved.words.fill(corrupt));
        }
        let error =
            audit::audit(&Plain { tables: &sweep.tables, window: &sweep.window }, &layer).unwrap_err();
        assert!(error.to_string().contains("the audit failed at sum 50"));
    }
}

/// Follows the text of `docs/formats.md`, with none of the sweep's ranking.
fn digest_as_documented(
    safe: impl Fn(&Grid, Move) -> bool,
    boards: &[(Grid, Move)],
    threshold: Tile,
) -> String {
    type Member = ([u32; 2], Vec<Tile>, Vec<Tile>);
    let weigh = |tiles: &[Tile]| {
        let (large, small): (Vec<Tile>, Vec<Tile>) = tiles.iter().partition(|&&tile| tile == threshold);
        [large.len() as u32, small.iter().map(|tile| tile.value() as u32 / 2).sum()]
    };
    let mut blocks = BTreeMap::<[u32; 7], BTreeMap<Member, BTreeMap<Member, bool>>>::new();
    for (board, towards) in boards {
        let (lines, length) = board.shape().lines(*towards);
        let half = |lines: Vec<usize>| {
            let (mut mask, mut wall, mut open) = (0, Vec::new(), Vec::new());
            for (index, &line) in lines.iter().enumerate() {
                for (position, tile) in board.line(*towards, line).enumerate() {
                    mask |= 1 << (index * length + position);
                    if position < length.div_ceil(2) { wall.push(tile) } else { open.push(tile) }
                }
            }
            (mask, weigh(&[&wall[..], &open].concat()), (weigh(&wall), open, wall))
        };
        let (near, far) =
            (half((0..lines.div_ceil(2)).collect()), half((lines.div_ceil(2)..lines).rev().collect()));
        if lines % 2 == 1 || near.0 <= far.0 {
            let key = [length as u32, near.0, far.0, near.1[0], near.1[1], far.1[0], far.1[1]];
            blocks.entry(key).or_default().entry(near.2).or_default().insert(far.2, safe(board, *towards));
        }
    }
    let mut digests = Vec::new();
    for (key, rows) in blocks {
        let rows: Vec<Vec<bool>> = rows.into_values().map(|row| row.into_values().collect()).collect();
        let mut bytes: Vec<u8> = key.iter().flat_map(|number| number.to_le_bytes()).collect();
        if rows.concat().contains(&false) {
            let words = rows.iter().flat_map(|row| row.chunks(64));
            bytes.extend(words.flat_map(|bits| {
                bits.iter().rev().fold(0u64, |word, &bit| word << 1 | u64::from(bit)).to_le_bytes()
            }));
        }
        if rows.concat().contains(&true) {
            digests.extend(blake3::hash(&bytes).as_bytes());
        }
    }
    blake3::hash(&digests).to_string()
}

#[test]
fn the_digest_is_the_documented_one() {
    for board in ["2x4", "3x3"] {
        let rules = rules(board, 32);
        let (real, mut layers) = (real_afterstates(&rules), 0);
        run(&mut sweep(&rules, coarse(8, 48)).unwrap(), |plain, layer| {
            let threshold = plain.tables.game.threshold;
            let images = real[&layer.sum].iter().map(|(board, wall)| (Image::of(board, threshold), *wall));
            let images: Vec<_> =
                images.filter(|(image, _)| image.mass < 32).map(|(image, wall)| (image.grid, wall)).collect();
            let expected = digest_as_documented(
                |board, _| plain.survives_every_spawn(board, layer.sum),
                &images,
                threshold,
            );
            assert_eq!(layer.record(0).digest, expected, "{board} at {}", layer.sum);
            layers += 1;
        });
        assert!(layers > 10);
    }
}
