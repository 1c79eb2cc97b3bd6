//! Whole passes, compared with the plain rules, with the second solver and with one another.

mod corner;
mod faults;
mod pruning;
mod resources;
mod solving;

use fastrand::Rng;
use rules::coarse::Image;
use rules::{Grid, Move, Rules, Setup, Tile};
use runtime::Vectors;
use runtime::control::Control;
use tempfile::TempDir;

use crate::cost::Budget;
use crate::{CoarsePass, ExactPass, Finding, Game, LargeTiles, LayerRecord, Pass, PastHorizon, Sweep};

const AMPLE: Budget = Budget {
    threads: 2,
    scratch_bytes: 1 << 28,
    table_bytes: 1 << 28,
    own_bytes: 1 << 28,
    copy_bytes: 1 << 28,
    fetched_bytes: 1 << 28,
    mirrors: true,
    batch_boards: 1 << 30,
    audit_boards: 1 << 20,
    audit_takes_scratch: false,
    least_sampled_boards: 0,
};

fn rules(board: &str, target: u64) -> Rules {
    Setup { board: Some(board.into()), target: Some(target), ..Setup::default() }.validate().unwrap()
}

fn tile(value: u64) -> Tile {
    value.try_into().unwrap()
}

fn coarse(threshold: u64, horizon: u64) -> Pass {
    Pass::Coarse(CoarsePass { horizon: Some(horizon), ..CoarsePass::whole(tile(threshold)) })
}

/// An exact pass with this horizon, in which the tiles from `large` up are large.
fn exact(horizon: Option<(u64, PastHorizon)>, large: Option<u64>) -> Pass {
    Pass::Exact(ExactPass {
        horizon,
        large: large.map(|least| LargeTiles::unlimited(tile(least))),
        ..ExactPass::WHOLE
    })
}

fn limited(large: LargeTiles) -> Pass {
    Pass::Exact(ExactPass { large: Some(large), ..ExactPass::WHOLE })
}

fn pruned(pass: Pass) -> Pass {
    pass.with_pruning(true)
}

/// `None` where the sweep does not take the rules.
fn sweep_with(rules: &Rules, pass: Pass, resources: (Budget, Vectors)) -> Option<(Sweep, TempDir)> {
    let (game, folder) = (Game::new(rules, pass).ok()?, tempfile::tempdir().unwrap());
    Some((Sweep::new(game, folder.path(), resources, false, &Control::unlimited()).unwrap(), folder))
}

fn sweep(rules: &Rules, pass: Pass) -> Option<Sweep> {
    sweep_with(rules, pass, (AMPLE, Vectors::detect())).map(|(sweep, _)| sweep)
}

/// Shows `inspect` each layer while the layers above it still exist.
fn run(sweep: &mut Sweep, mut inspect: impl FnMut(&Sweep, &LayerRecord)) -> Finding {
    loop {
        let before = sweep.records().len();
        if let Some(finding) = sweep.step(&Control::unlimited()).unwrap() {
            return finding;
        }
        sweep.records()[before..].iter().for_each(|record| inspect(sweep, record));
    }
}

fn records(mut sweep: Sweep) -> Vec<LayerRecord> {
    run(&mut sweep, |_, _| ());
    sweep.records().to_vec()
}

/// Up to `count` random boards of each material of a layer, each with its stored bit.
fn boards(sweep: &Sweep, sum: u64, count: usize, random: &mut Rng) -> Vec<(Grid, bool)> {
    let (game, mut boards) = (sweep.game(), Vec::new());
    let shape = game.rules.shape;
    for material in game.materials(sum).into_iter().flat_map(|material| [material].repeat(count)) {
        let kinds = (0..).zip(material.weight.counts());
        let mut tiles = Vec::from_iter(
            kinds.flat_map(|(kind, count)| [game.large.value() << kind].repeat(count as usize)),
        );
        let mut small = u64::from(material.weight.small()) * game.unit.value();
        while small > 0 && tiles.len() < shape.cells() {
            tiles.push((1 << small.ilog2()).min(game.large.value() / 2));
            small -= tiles[tiles.len() - 1];
        }
        for _ in 0..random.usize(..4 * shape.cells()) {
            let at = random.usize(..tiles.len());
            if tiles.len() + 1 < shape.cells()
                && game.unit.value() < tiles[at]
                && tiles[at] < game.large.value()
            {
                tiles[at] /= 2;
                tiles.push(tiles[at]);
            }
        }
        if tiles.len() >= shape.cells() {
            continue;
        }
        let wall = random
            .choice(Move::ALL.into_iter().filter(|&wall| shape.lines(wall).1 > 1).collect::<Vec<_>>())
            .unwrap();
        let (lines, length) = shape.lines(wall);
        let mut places = Vec::from_iter((0..lines).flat_map(|line| [line].repeat(length)));
        random.shuffle(&mut places);
        random.shuffle(&mut tiles);
        let board = tiles.into_iter().zip(places).fold(Grid::empty(shape), |board, (value, line)| {
            board.with(shape.cell(wall, line, board.line(wall, line).count()), Some(tile(value)))
        });
        if !sweep.holds(&board, wall) {
            continue;
        }
        let is_safe = sweep.look_up(&board, sum, wall).unwrap();
        assert_eq!(is_safe, sweep.look_up(&board.flipped(wall), sum, wall).unwrap());
        boards.push((board, is_safe));
    }
    boards
}

/// Decides one board by the plain rules, from the layers above.
fn survives_every_spawn(sweep: &Sweep, afterstate: &Grid, sum: u64) -> bool {
    let (rules, image) = (&sweep.game().rules, Image::of(afterstate, sweep.game().top));
    let mass = sum - (image.sum() - image.mass);
    rules
        .spawns(afterstate, sum)
        .all(|grid| rules.is_won(&grid) || sweep.state_is_safe(&Image { grid, mass, ..image }).unwrap())
}
