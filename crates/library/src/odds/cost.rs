//! The cost of odds and counts. How many boards play reaches is not known until they are listed.

use std::time::{Duration, Instant};

use expectimax::{Game, Goal, Snapshot};
use rules::{Rules, Setup};
use runtime::control::{Control, base_bytes};
use store::Folder;

use crate::cost::{Cost, Machine};

/// CPU seconds on the machine in `docs/performance.md`, for a 3x3 board in a layer that fits the cache.
const A_BOARD: f64 = 1.5e-7;
const REFERENCE_SECONDS: f64 = 0.2;
const CACHED_LAYER: f64 = 1e5;
/// The widest layer, against the mean.
const WIDEST: f64 = 4.0;
const BYTES_IN_MEMORY: f64 = 90.0;

pub fn of_game(game: &Game, machine: &Machine) -> Cost {
    let (rules, cells) = (&game.rules, game.rules.shape.cells() as f64);
    let max_sum = if let Goal::Count { max_sum } = game.goal { max_sum } else { None };
    let last_sum =
        (rules.target.value() as f64 * (cells / 8.0).max(1.0)).min(max_sum.unwrap_or(u64::MAX) as f64);
    let layers =
        ((last_sum - *rules.start_sums().start() as f64) / rules.spawn.smallest().value() as f64).max(1.0);
    let all = reachable(rules, max_sum);
    let (boards, widest, bytes_on_disk, effort) = match game.goal {
        Goal::Bounds { beam } => {
            (all.min(beam as f64 * layers), (WIDEST * all / layers).min(3.0 * beam as f64), 14.0, 2.0)
        }
        Goal::Count { .. } => (all, WIDEST * all / layers, 2.0, 1.5),
        Goal::Probability | Goal::Score => (all, WIDEST * all / layers, 8.5, 1.0),
    };
    let effort = effort
        * (cells / 9.0).max(1.0)
        * if widest > CACHED_LAYER { 1.5 } else { 1.0 }
        * if game.fits_nibbles() { 1.0 } else { 4.0 };
    let least_memory_bytes = base_bytes(machine.threads as u64) + (8 << 20);
    Cost {
        method: game.goal.method().into(),
        boards: boards as u64,
        memory_bytes: ((least_memory_bytes as f64 + widest * BYTES_IN_MEMORY) as u64).min(machine.memory.max(least_memory_bytes)),
        least_memory_bytes,
        disk_bytes: (boards * bytes_on_disk) as u64,
        seconds: boards * A_BOARD * effort * if machine.is_measured { slowness() } else { 1.0 } / machine.cores(),
        is_exact: false,
        basis: "The boards are not known until they are listed. This is an estimate from the number of ways to fill \
            the board, and the part of them that play reaches in the games solved so far."
            .into(),
    }
}

/// Roughly, the afterstates that play reaches below the target, up to symmetry.
pub fn reachable(rules: &Rules, max_sum: Option<u64>) -> f64 {
    let (cells, limit) = (rules.shape.cells() as i32, rules.target.min(rules.tile_ceiling().doubled()));
    let smallest = rules.spawn.smallest().exponent();
    let kinds = f64::from(limit.exponent().saturating_sub(smallest));
    let part = if rules.shape.is_line() { 0.8f64.powi(cells) } else { 0.5 };
    // The ways to share a sum among the cells bound the boards of the first layers.
    let ways =
        |sum: u64| (1..=cells).map(|cell| 1.0 + (sum >> smallest) as f64 / f64::from(cell)).product::<f64>();
    (part * kinds.max(2.0).powi(cells - 1)).min(max_sum.map_or(f64::MAX, |sum| ways(sum).powf(0.65))).max(1.0)
}

/// How many times as long one thread takes here as on the machine that the estimates are fitted to.
fn slowness() -> f64 {
    let timed = || {
        let setup = Setup { board: Some("3x3".into()), target: Some(128), ..Setup::default() };
        let game = Game::new(&setup.validate().ok()?, true, Goal::Probability).ok()?;
        let (scratch, pool) = (tempfile::tempdir().ok()?, runtime::machine::thread_pool(1).ok()?);
        let (folder, control) = (Folder::look_at(scratch.path()), Control::new(1 << 30, None, Duration::MAX));
        let (mut snapshot, started) = (Snapshot::default(), Instant::now());
        pool.install(|| expectimax::solve(&game, &mut snapshot, &folder, &control, &mut |_| Ok(()))).ok()?;
        Some(started.elapsed().as_secs_f64() / REFERENCE_SECONDS)
    };
    timed().unwrap_or(1.0)
}
