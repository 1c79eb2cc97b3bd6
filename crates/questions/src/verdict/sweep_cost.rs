//! The cost of one sweep: counts from the ranks, and a model of time that is fitted to the recorded runs.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::cost::{Cost, Machine};
use rules::{Loss, Rules, Setup, SpawnCells};
use runtime::control::{Control, need_in_words};
use store::Folder;
use sweep::{Estimate, Game, Pass, Sweep};

/// CPU seconds on the machine in `docs/performance.md`: for a state, a combination, a half's move tables, each visit
/// to a half, and a board of a sweep whose certificate is written.
const A_STATE: f64 = 0.17e-9;
const A_COMBINATION: f64 = 3.0e-6;
const A_HALF: f64 = 7.0e-8;
const A_VISITED_HALF: f64 = 1.5e-8;
const A_CERTIFIED_BOARD: f64 = 4.0e-8;
/// What the sweep in [`slowness`] takes there.
const REFERENCE_SECONDS: f64 = 0.27;
/// The time of a combination of a coarse game, against one of an exact game. Most lead only to lost boards.
const SHARE_OF_A_COARSE_COMBINATION: f64 = 0.1;
/// What writing a certificate takes for each board of its sweep: in memory, and on disk with its table.
const CERTIFIED_BYTES: (f64, f64) = (0.3, 0.1);
/// A rank fetches the neighbouring materials of two layers, once for each axis: about a byte for each board that it decides.
const FETCHED_BYTES_A_BOARD: f64 = 1.0;
/// Bytes a second that a node is taken to receive: 100 Gbit/s.
const NETWORK_RATE: f64 = 1.0e10;

pub fn cost(game: &Game, estimate: &Estimate, machine: &Machine, slowness: f64) -> Cost {
    let (memory, threads, ranks) = (machine.memory, machine.threads as u64, machine.ranks);
    let boards = estimate.boards as f64 * dense_share(game) / ranks as f64;
    let a_combination = A_COMBINATION * if game.is_coarse() { SHARE_OF_A_COARSE_COMBINATION } else { 1.0 };
    let in_all = estimate.states() * A_STATE
        + estimate.combinations * a_combination
        + estimate.visited_halves() * A_VISITED_HALF;
    let deciding =
        (in_all / ranks as f64 + estimate.seconds_lost(memory, threads, ranks)) * dense_share(game);
    // Each rank builds its own move tables, and short memory leaves threads idle.
    let working = Machine { threads: estimate.budget(memory, threads, ranks).threads, ..*machine };
    let computing = slowness * (deciding + estimate.halves as f64 * A_HALF) / working.cores();
    let fetching = if ranks > 1 { boards * FETCHED_BYTES_A_BOARD / NETWORK_RATE } else { 0.0 };
    let basis = match (game.is_coarse(), estimate.unplanned_below) {
        (false, _) if !estimate.is_counted => {
            "So many boards are not counted, but estimated from those that lie against a wall.".into()
        }
        (false, _) => "The boards are counted. The sweep ends sooner if a layer has no safe board.".into(),
        (true, floor) => format!(
            "The boards are counted{}. A coarse sweep ends at its first layer with no safe board, \
             often after a small part of them, so its time and memory are estimates, from the recorded runs.",
            floor.map_or(String::new(), |sum| format!(" down to the tile sum {sum}")),
        ),
    };
    let least_memory_bytes = estimate.least_memory(threads, ranks);
    Cost {
        method: if game.pass.threshold().is_some() { "coarse" } else { "sweep" }.into(),
        boards: estimate.boards,
        memory_bytes: estimate.likely_memory(memory, threads, ranks),
        least_memory_bytes,
        disk_bytes: estimate.disk_bytes(memory, threads, ranks),
        seconds: computing + fetching,
        is_exact: true,
        basis: match least_memory_bytes {
            u64::MAX => format!("{basis} Its tables are too large for any amount of memory."),
            least => format!(
                "{basis} It runs in as little as {} of memory, more slowly, by using the disk.",
                need_in_words(least)
            ),
        },
        stages: Vec::new(),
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
pub fn dense_share(game: &Game) -> f64 {
    let rules = &game.rules;
    if !game.is_likely_to_die_out() {
        return 1.0;
    }
    let walls = i32::from(rules.target.exponent() - game.top.exponent());
    // A fit to the recorded 4x4 runs for 2048 to 32768: each halving of the target multiplied the part by about 2.2.
    (0.68 * 2.2f64.powi(rules.shape.cells() as i32 - walls - variants(rules) - 11)).min(1.0)
}

/// The recorded runs have both of these or neither, so each is given half the effect.
fn variants(rules: &Rules) -> i32 {
    i32::from(rules.loss == Loss::BoardFull) + i32::from(rules.spawn_cells == SpawnCells::Border)
}

/// How many times as long one thread takes here as on the machine that the model is fitted to.
pub fn slowness() -> f64 {
    static MEASURED: LazyLock<f64> = LazyLock::new(measure_slowness);
    *MEASURED
}

fn measure_slowness() -> f64 {
    let setup = Setup { board: Some("3x3".into()), target: Some(128), ..Setup::default() };
    let game = Game::new(&setup.validate().expect("the rules are valid"), Pass::WHOLE)
        .expect("the sweep takes them");
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() else { return 1.0 };
    let (control, started) = (Control::new(1 << 30, None, Duration::MAX), Instant::now());
    let Ok(scratch) = tempfile::tempdir() else { return 1.0 };
    let (estimate, folder) = (Estimate::new(&game, false), Folder::look_at(scratch.path()));
    let finished = pool.install(|| Sweep::start(game, &estimate, &folder, None, &control)?.advance(&control));
    finished.map_or(1.0, |_| started.elapsed().as_secs_f64() / REFERENCE_SECONDS)
}
