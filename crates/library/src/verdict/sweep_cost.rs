//! The cost of one sweep: counts from the ranks, and a model of time that is fitted to the recorded runs.

use std::time::{Duration, Instant};

use crate::cost::{Cost, Machine};
use rules::{Loss, Rules, Setup, SpawnCells};
use runtime::control::{Control, bytes_in_words};
use sweep::{Estimate, Game, Pass, Sweep};

/// CPU seconds on the machine in `docs/performance.md`.
const A_BOARD: f64 = 2.6e-9;
const A_BLOCK: f64 = 1.0e-4;
const A_MEMBER: f64 = 2.6e-7;
const A_CERTIFIED_BOARD: f64 = 8.0e-8;
const REFERENCE_SECONDS: f64 = 0.7;
/// What writing a certificate takes for each board of its sweep: in memory, and on disk with its table.
const CERTIFIED_BYTES: (f64, f64) = (0.3, 0.1);
/// What a member's move table takes in the cache.
const MEMBER_BYTES: f64 = 24.0;
/// The part of `base_bytes` that a sweep seldom uses.
const BASE_MARGIN: u64 = 16 << 20;
/// Bytes a second that a node is taken to receive: 100 Gbit/s.
const NETWORK_RATE: f64 = 1.0e10;

pub fn cost(game: &Game, estimate: &Estimate, machine: &Machine, slowness: f64) -> Cost {
    let (boards, ranks) = (estimate.boards as f64 * dense_share(game), machine.ranks as f64);
    let shared = boards * A_BOARD + estimate.blocks as f64 * dense_share(game) * A_BLOCK;
    // Each rank builds its own move tables, and receives two bits for every board of the others.
    let computing = slowness * (shared / ranks + estimate.members as f64 * A_MEMBER) / machine.cores();
    let receiving = boards / 4.0 * (ranks - 1.0) / ranks / NETWORK_RATE;
    // A sweep that dies out early meets few of the halves.
    let cache = (estimate.members as f64 * MEMBER_BYTES * (10.0 * dense_share(game)).min(1.0)) as u64;
    let memory = machine.memory.max(estimate.bytes);
    let layers = (estimate.window_bytes as f64 * mixed_share(game)) as u64;
    let batch = (8 * estimate.batch_words(memory) as u64).min(layers / 2);
    let unused = estimate.window_bytes.saturating_sub(layers) + BASE_MARGIN;
    let basis = match (game.has_large_tiles(), estimate.unplanned_below) {
        (false, _) => "The boards are counted. The sweep ends sooner if a layer has no safe board.".into(),
        (true, floor) => format!(
            "The boards are counted{}. A coarse sweep ends at its first layer with no safe board, \
             so its time and memory are estimates, from the recorded runs. It needs a memory limit of at least {}.",
            floor.map_or(String::new(), |sum| format!(" down to the tile sum {sum}")),
            bytes_in_words(estimate.bytes)
        ),
    };
    Cost {
        method: if game.pass.threshold.is_some() { "coarse" } else { "sweep" }.into(),
        boards: estimate.boards,
        memory_bytes: estimate
            .bytes
            .saturating_sub(unused)
            .saturating_add(cache.min(estimate.table_quota(memory)) + batch),
        least_memory_bytes: estimate.bytes,
        disk_bytes: estimate.window_bytes,
        seconds: computing + receiving,
        is_exact: true,
        basis,
    }
}

/// Adds the certificate, which the first rank writes alone.
pub fn certified(cost: Cost, machine: &Machine, slowness: f64) -> Cost {
    let boards = cost.boards as f64;
    Cost {
        memory_bytes: cost.memory_bytes.saturating_add((boards * CERTIFIED_BYTES.0) as u64),
        disk_bytes: cost.disk_bytes.saturating_add((boards * CERTIFIED_BYTES.1) as u64),
        seconds: cost.seconds + slowness * boards * A_CERTIFIED_BOARD / machine.cores(),
        basis: cost.basis + " The cost of the certificate is an estimate, from the recorded ones.",
        ..cost
    }
}

/// The part of its planned boards that a sweep works through. A coarse one dies out sooner the
/// fewer cells the tiles just below the target leave free.
fn dense_share(game: &Game) -> f64 {
    let rules = &game.rules;
    if !game.has_large_tiles() || rules.from.is_some() || game.pass.min_mass > 0 {
        return 1.0;
    }
    let walls = i32::from(rules.target.exponent() - game.threshold.exponent());
    (0.68 * 2.2f64.powi(rules.shape.cells() as i32 - walls - variants(rules) - 11)).min(1.0)
}

/// The part of its widest layers that is in blocks with both safe and lost boards. Only those take room.
fn mixed_share(game: &Game) -> f64 {
    if game.has_large_tiles() { 0.85 * 0.53f64.powi(variants(&game.rules)) } else { 1.0 }
}

/// The recorded runs have both of these or neither, so each is given half the effect.
fn variants(rules: &Rules) -> i32 {
    i32::from(rules.loss == Loss::BoardFull) + i32::from(rules.spawn_cells == SpawnCells::Border)
}

/// How many times as long one thread takes here as on the machine that the model is fitted to.
pub fn slowness() -> f64 {
    let setup = Setup { board: Some("3x3".into()), target: Some(128), ..Setup::default() };
    let game = Game::new(&setup.validate().expect("the rules are valid"), Pass::WHOLE)
        .expect("the sweep takes them");
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() else { return 1.0 };
    let (control, started) = (Control::new(1 << 30, None, Duration::MAX), Instant::now());
    let estimate = Estimate::new(&game, control.memory);
    let finished = pool.install(|| Sweep::new(game, &estimate, control.memory).advance(&control));
    finished.map_or(1.0, |_| started.elapsed().as_secs_f64() / REFERENCE_SECONDS)
}
