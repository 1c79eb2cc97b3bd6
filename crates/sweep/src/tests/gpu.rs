//! The GPU's kernels, run on the processor, against the processor's own.

use super::*;
use crate::gpu::Emulator;

fn exact(horizon: u64, past: PastHorizon) -> Pass {
    Pass { horizon: Some((horizon, past)), ..Pass::WHOLE }
}

fn changed(target: u64, change: impl FnOnce(&mut Setup)) -> Rules {
    let mut setup = Setup { target: Some(target), ..Setup::default() };
    change(&mut setup);
    setup.validate().unwrap()
}

/// The GPU takes over once the processor has decided `first` layers.
fn assert_same_layers(rules: &Rules, pass: Pass, first: usize) {
    let expected = records(sweep(rules, pass).unwrap());
    let mixed = expected.iter().skip(first).filter(|layer| 0 < layer.safe && layer.safe < layer.boards);
    assert!(mixed.count() >= 2, "these layers would show few faults: {expected:?}");
    let mut sweep = sweep(rules, pass).unwrap();
    while sweep.records().len() < first {
        sweep.step(&Control::unlimited()).unwrap();
    }
    sweep.game().suits_a_gpu().unwrap();
    sweep.decide_on(Emulator::open()).unwrap();
    assert_eq!(records(sweep), expected);
}

#[test]
fn a_whole_game_has_the_same_digests() {
    assert_same_layers(&rules("4x4", 16), Pass::WHOLE, 0);
}

#[test]
fn both_horizons_give_the_same_digests() {
    assert_same_layers(&rules("4x4", 16), exact(40, PastHorizon::Lost), 0);
    assert_same_layers(&rules("4x4", 512), Pass { floor: 42, ..exact(50, PastHorizon::Safe) }, 0);
}

#[test]
fn a_pass_that_the_processor_began_goes_on_alike() {
    assert_same_layers(&rules("4x4", 16), exact(48, PastHorizon::Lost), 5);
}

#[test]
fn limits_and_positions_leave_out_the_same_materials() {
    let divided = Pass { large_tile: Some(tile(8)), floor: 36, ..exact(50, PastHorizon::Lost) };
    assert_same_layers(
        &rules("4x4", 32),
        Pass { max_large_tiles: Some(3), max_mass: Some(32), ..divided },
        0,
    );
    let from = changed(32, |setup| setup.from = Some("16 8 2 ./. . . ./. . . ./. . . .".into()));
    assert_same_layers(&from, divided, 2);
}

#[test]
fn other_spawns_give_the_same_digests() {
    for (key, tiles) in [("spawn", "2"), ("spawn", "2,4,8"), ("spawn-sequence", "2,2,4")] {
        let rules = changed(16, |setup| rules::setting::Settings::store(setup, key, Some(tiles)).unwrap());
        assert_same_layers(&rules, exact(36, PastHorizon::Lost), 0);
    }
}

#[test]
fn games_that_the_kernels_would_get_wrong_stay_on_the_processor() {
    let suits = |rules: &Rules, pass| Game::new(rules, pass).unwrap().suits_a_gpu().is_ok();
    assert!(suits(&rules("4x4", 512), Pass::WHOLE));
    assert!(!suits(&rules("4x4", 1024), Pass::WHOLE) && !suits(&rules("2x8", 16), Pass::WHOLE));
    assert!(!suits(&rules("4x4", 512), coarse(64, 576)) && !suits(&rules("4x4", 512), pruned(Pass::WHOLE)));
    for (key, word) in [("player", "any"), ("loss", "board-full"), ("spawn-cells", "border")] {
        let rules = changed(16, |setup| rules::setting::Settings::store(setup, key, Some(word)).unwrap());
        assert!(!suits(&rules, Pass::WHOLE), "{key}");
    }
}
