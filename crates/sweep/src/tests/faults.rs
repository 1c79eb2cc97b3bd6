//! The audit's power: faults that are planted in one layer, as a bug in the kernel might make them, must be caught there.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rules::Rules;
use runtime::Vectors;
use runtime::control::{Control, Stop, lock};
use runtime::error::Error;
use rustc_hash::FxBuildHasher;

use super::{AMPLE, coarse, exact, pruned, records, rules, sweep, sweep_with};
use crate::cost::{BOARDS_OF_A_SHARP_AUDIT, Budget, Estimate};
use crate::layout::{Bits, Layout, MatrixKey, Row};
use crate::ranks::Fault;
use crate::{Game, LayerRecord, Pass, PastHorizon};

/// Changes the boards for which `change` says so. It is given a board's bit and its address.
fn fault(change: impl Fn(&Layout, bool, (MatrixKey, usize, usize)) -> bool + Send + Sync + 'static) -> Fault {
    Box::new(move |layout, key, bits| {
        let [rows, columns] = layout.sides(key).map(|members| members.count);
        let mut words = vec![vec![0; columns.div_ceil(64)]; rows];
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let is_safe = bits.row(row).is_safe(column);
            words[row][column / 64] |=
                u64::from(is_safe != change(layout, is_safe, (key, row, column))) << (column % 64);
        }
        Bits::from_rows(rows, columns, |row| Row::Mixed(&words[row]))
    })
}

/// Changes one in a hundred of the safe boards, or of the lost ones.
fn one_in_a_hundred(safe_ones: bool) -> Fault {
    fault(move |_, is_safe, address| {
        is_safe == safe_ones && fastrand::Rng::with_seed(FxBuildHasher.hash_one(address)).u8(..100) == 0
    })
}

/// Loses the boards of one material in which the first row lacks one tile and the rest is full.
fn dropped_group(large_tiles: u32) -> Fault {
    fault(move |layout, is_safe, (key, row, _)| {
        let full = (1 << (key.rows.lines * key.rows.length)) - 1;
        let mask = layout.sides(key)[0].pattern_of(row as u32).mask;
        is_safe
            && key.weight().large_tiles() == large_tiles
            && key.columns.is_full
            && mask == full ^ 1 << (key.rows.length - 1)
    })
}

/// Loses the boards that are stored as the flip of one with a lighter or an emptier near half.
fn lost_flip() -> Fault {
    fault(|layout, is_safe, (key, row, column)| {
        let [rows, columns] = layout.sides(key);
        let is_fuller = rows.pattern_of(row as u32).mask > columns.pattern_of(column as u32).mask;
        is_safe && (is_fuller || key.rows.weight > key.columns.weight)
    })
}

/// Goes down to a layer, and decides it once with each fault.
fn assert_caught(
    (rules, pass): &(Rules, Pass),
    layer: &LayerRecord,
    faults: impl IntoIterator<Item = Fault>,
) {
    let least_sampled_boards = if layer.audited_every_candidate { 0 } else { BOARDS_OF_A_SHARP_AUDIT };
    let (mut sweep, _folder) =
        sweep_with(rules, *pass, (Budget { least_sampled_boards, ..AMPLE }, Vectors::detect())).unwrap();
    let control = Control::unlimited();
    while sweep.records().last().is_none_or(|last| last.sum > layer.sum + 2) {
        sweep.step(&control).unwrap();
    }
    for (number, fault) in faults.into_iter().enumerate() {
        (sweep.in_hand, *lock(&sweep.team.own.fault)) = (None, Some(fault));
        match sweep.step(&control) {
            Err(Stop::Failed(Error::Contradiction(why))) => {
                assert!(why.contains(&format!("sum {} ", layer.sum)) && why.contains("audit"), "{why}");
            }
            other => panic!("fault {number}: {other:?}, with {:?} for {layer:?}", sweep.records().last()),
        }
    }
}

#[test]
fn wrongly_lost_boards_are_caught_where_safe_ones_are_many_and_where_they_are_few() {
    let pass = coarse(32, 65540).down_to(65532);
    assert_wrongly_lost_boards_are_caught(pass, 5);
    assert_wrongly_lost_boards_are_caught(pruned(pass), 7);
}

/// In a layer with fewer than `rarity` boards for each safe one, and in one with hundreds.
fn assert_wrongly_lost_boards_are_caught(pass: Pass, rarity: u64) {
    let game = (rules("4x4", 65536), pass);
    let layers = records(sweep(&game.0, game.1).unwrap());
    let scarce = layers.last().unwrap();
    assert!(
        rarity * layers[1].safe > layers[1].boards
            && 200 * scarce.safe < scarce.boards
            && !scarce.audited_every_candidate,
        "{layers:?}"
    );
    for layer in [&layers[1], scarce] {
        let (&large_tiles, _) = layer.safe_by_large_tiles.first_key_value().unwrap();
        assert_caught(&game, layer, [one_in_a_hundred(true), lost_flip(), dropped_group(large_tiles)]);
    }
}

#[test]
fn wrongly_lost_boards_are_caught_in_a_pruned_game() {
    let horizon = Some((76, PastHorizon::Lost));
    let game = (rules("4x4", 32), pruned(exact(horizon, Some(16)).down_to(72)));
    let layer = records(sweep(&game.0, game.1).unwrap()).pop().unwrap();
    assert!(!layer.audited_every_candidate, "{layer:?}");
    assert_caught(&game, &layer, [one_in_a_hundred(true), lost_flip(), dropped_group(2)]);
}

#[test]
fn one_wrong_board_is_caught_once_every_candidate_is_audited() {
    let safe_from_160 = exact(Some((160, PastHorizon::Safe)), None);
    [coarse(16, 144), pruned(coarse(16, 144)), pruned(safe_from_160)]
        .into_iter()
        .for_each(assert_one_wrong_board_is_caught);
}

fn assert_one_wrong_board_is_caught(pass: Pass) {
    let game = (rules("3x3", 128), pass);
    let layers = records(sweep(&game.0, game.1).unwrap());
    assert!(layers.last().is_some_and(|last| last.safe == 0 && last.audited_every_candidate));
    let layer = layers.iter().find(|layer| layer.audited_every_candidate && layer.safe > 0).unwrap();
    let once = |safe_one: bool| {
        let is_planted = AtomicBool::new(false);
        fault(move |_, is_safe, _| is_safe == safe_one && !is_planted.swap(true, Relaxed))
    };
    assert_caught(&game, layer, [true, false].map(once));
}

#[test]
fn wrongly_safe_boards_are_caught_in_a_game_that_is_won() {
    assert_wrongly_safe_boards_are_caught(exact(Some((64, PastHorizon::Lost)), Some(8)), 1000);
}

#[test]
fn wrongly_safe_boards_are_caught_in_a_pruned_game_that_is_won() {
    assert_wrongly_safe_boards_are_caught(pruned(exact(Some((64, PastHorizon::Lost)), Some(8))), 300);
}

#[test]
fn wrongly_safe_boards_are_caught_in_a_corner() {
    let game = (rules("4x4", 64), super::corner::held(16, (16, 48), 48, 104).down_to(98));
    let layer = records(sweep(&game.0, game.1).unwrap()).pop().unwrap();
    assert!((1..layer.boards / 2).contains(&layer.safe), "{layer:?}");
    let all_safe = fault(|_, is_safe, (key, ..)| !is_safe && key.weight().large_tiles() == 3);
    assert_caught(&game, &layer, [one_in_a_hundred(false), all_safe]);
}

/// In a layer with more than `rarity` boards for each lost one.
fn assert_wrongly_safe_boards_are_caught(pass: Pass, rarity: u64) {
    let game = (rules("4x4", 16), pass.down_to(52));
    let scarce = records(sweep(&game.0, game.1).unwrap()).pop().unwrap();
    assert!((1000..scarce.boards / rarity).contains(&(scarce.boards - scarce.safe)), "{scarce:?}");
    // The lost boards of such a material are so few that uniform samples would miss them.
    let all_safe = |large_tiles| {
        fault(move |_, is_safe, (key, ..)| !is_safe && key.weight().large_tiles() == large_tiles)
    };
    assert_caught(&game, &scarce, [one_in_a_hundred(false)].into_iter().chain((1..=5).map(all_safe)));
}

#[test]
fn every_layer_of_a_long_run_gets_the_samples_that_these_tests_draw() {
    let least_sampled = |rules: Rules, horizon| {
        let game = Game::new(&rules, exact(Some((horizon, PastHorizon::Lost)), None)).unwrap();
        Estimate::new(&game, false).budget(16 << 30, 2, 1).least_sampled_boards
    };
    for horizon in [384, 448] {
        assert_eq!(least_sampled(rules("4x4", 256), horizon), BOARDS_OF_A_SHARP_AUDIT);
    }
    assert!(least_sampled(rules("3x3", 32), 64) < 1_000_000, "a short run is not slowed");
}
