//! The cost of odds and counts. How many boards play reaches is not known until they are listed.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use expectimax::{Goal, Growth, Problem, SlotSpace, Snapshot};
use rules::formation::large_cells;
use rules::{Player, Rules, Setup};
use runtime::control::{Control, base_bytes};
use store::Folder;

use super::trial::{self, Trial};
use crate::cost::{Cost, Machine};

/// CPU seconds on the machine in `docs/performance.md`, for a 3x3 board in a layer that fits the cache.
const A_BOARD: f64 = 1.1e-7;
/// The same for a slot of 3x4, and how many times as long it takes for the score, which also looks up what merges gain.
const A_SLOT: f64 = 2.4e-8;
const SCORE_SLOWDOWN: f64 = 1.25;
/// What [`slowness`] takes on that machine.
const REFERENCE_SECONDS: f64 = 0.15;
const CACHED_LAYER: f64 = 1e5;
/// The widest layer, against the mean.
const WIDEST: f64 = 4.0;
const BYTES_IN_MEMORY: f64 = 90.0;
/// Of the boards that fit a region, the part that play reaches: 0.1 to 0.25 in the tables of `docs/odds.md`.
const REACHED_PART: f64 = 0.16;
/// On 1x16 to 64 the afterstates are this many, and each doubling of the target multiplies them by this much.
const LONG_LINE: (f64, f64) = (34_619.0, 3.72);
/// For each afterstate of a line, what the values of moves that kill a tile take in memory.
const LINE_BYTES: f64 = 20.0;
/// How many times as long a run takes if it also finds how games end.
const OUTCOMES_SLOWDOWN: f64 = 2.5;
/// The CPU seconds for which the look-ahead judges the moves into one board of a narrow round. That goes by the
/// cells times the square of the empty ones. On 4x4 it has tables, which make it this many times as fast.
const A_DEEP_LOOK: f64 = 2.5e-7;
const TABLE_SPEEDUP: f64 = 12.0;
/// About so many cells hold a tile during a short game.
const TAKEN_CELLS: f64 = 6.0;

/// The formula knows nothing of how crowded a position is, or of how few boards a list of keys reaches.
/// So before such a run is said not to fit the disk, its first boards are listed.
pub fn of_problem(problem: &Problem, machine: &Machine) -> Cost {
    let is_doubtful = problem.rules.from.is_some() || problem.rules.player != Player::Best;
    let lists_all = !matches!(problem.goal, Goal::Grown { .. });
    let cost = by_formula(problem, machine);
    if !is_doubtful || !lists_all || machine.disk_shortage(cost.disk_bytes).is_none() {
        return cost;
    }
    let layers = layer_count(problem);
    let tried = |all: f64, widest: u64, basis: &str| Cost {
        basis: basis.into(),
        ..of_boards(problem, all, widest as f64, machine)
    };
    match trial::of_problem(problem, machine.memory) {
        Trial::Listed { boards, widest } => Cost {
            is_exact: true,
            ..tried(boards as f64, widest, "Play reaches few boards, and they were listed.")
        },
        Trial::Level { widest } => tried(
            widest as f64 * layers,
            widest,
            "This is an estimate from the first layers, which were listed.",
        ),
        Trial::Growing => cost,
    }
}

pub fn of_slots(space: &SlotSpace, goal: Goal, machine: &Machine) -> Cost {
    let a_slot = if goal == Goal::Score { A_SLOT * SCORE_SLOWDOWN } else { A_SLOT };
    let memory_bytes = space.memory_bytes(machine.threads as u64);
    Cost {
        method: "slots".into(),
        boards: space.slots(),
        memory_bytes,
        least_memory_bytes: memory_bytes,
        disk_bytes: space.disk_bytes(),
        seconds: space.slots() as f64 * a_slot * if machine.is_measured { slowness() } else { 1.0 } / machine.cores(),
        is_exact: true,
        basis: "The boards are counted. The disk is for checkpoints: no table is kept, so the run gives the answer \
            alone, and `best` cannot look positions up in it."
            .into(),
        stages: Vec::new(),
    }
}

pub fn with_outcomes(cost: Cost, problem: &Problem) -> Cost {
    let more = if problem.forgets_dead_tiles() {
        " On a line, to find how games end can take many times as long as planned, since no tile can be forgotten."
    } else {
        ""
    };
    Cost { seconds: cost.seconds * OUTCOMES_SLOWDOWN, basis: cost.basis + more, ..cost }
}

pub fn fits_disk(problem: &Problem, machine: &Machine) -> bool {
    machine.disk_shortage(by_formula(problem, machine).disk_bytes).is_none()
}

fn by_formula(problem: &Problem, machine: &Machine) -> Cost {
    let all = afterstates(problem);
    of_boards(problem, all, WIDEST * all / layer_count(problem), machine)
}

fn layer_count(problem: &Problem) -> f64 {
    let (rules, cells) = (&problem.rules, problem.rules.shape.cells() as f64);
    let last_sum = (rules.target.value() as f64 * (cells / 8.0).max(1.0))
        .min(max_sum(problem).unwrap_or(u64::MAX) as f64);
    ((last_sum - *rules.start_sums().start() as f64) / rules.spawn.smallest().value() as f64).max(1.0)
}

/// A grown region ends soon after the tiles are enough for the target.
fn grown_layers(problem: &Problem) -> f64 {
    let rules = &problem.rules;
    let sums = (rules.target.value() as f64 + 128.0 - *rules.start_sums().start() as f64).max(128.0);
    (sums / rules.spawn.smallest().value() as f64).min(layer_count(problem))
}

/// The CPU seconds of the deep look-ahead in the narrow rounds of a grown region, where play reaches `all` boards.
fn looking_ahead(problem: &Problem, all: f64) -> f64 {
    let Goal::Grown { width } = problem.goal else { return 0.0 };
    let (shape, layers) = (problem.rules.shape, grown_layers(problem));
    let boards: f64 = Growth::widths_with_deep_look(width, &problem.rules)
        .map(|width| all.min(width as f64 * layers))
        .sum();
    let cells = shape.cells() as f64;
    let speedup = if (shape.rows(), shape.columns()) == (4, 4) { TABLE_SPEEDUP } else { 1.0 };
    boards * A_DEEP_LOOK * cells * (cells - TAKEN_CELLS).max(1.0).powi(2) / speedup
}

/// For a game in which play reaches `all` afterstates, and `widest` of them in one layer.
fn of_boards(problem: &Problem, all: f64, widest: f64, machine: &Machine) -> Cost {
    let least_memory_bytes = base_bytes(1) + (8 << 20);
    let (method, memory_bytes) = (problem.goal.method().into(), least_memory_bytes);
    if problem.is_settled_at_once() {
        let basis = "The game is over at the start, or is won in one move, so no boards are listed.".into();
        return Cost { method, memory_bytes, least_memory_bytes, is_exact: true, basis, ..Cost::default() };
    }
    let (rules, cells) = (&problem.rules, problem.rules.shape.cells() as f64);
    let (boards, widest, bytes_on_disk, effort) = match problem.goal {
        // Each board of each round takes five times the usual work.
        Goal::Grown { width } => {
            let layers = grown_layers(problem);
            let (last, rounds) = (Growth::last_width(width), Growth::default().work_left(width, rules));
            // The best round so far stays on the disk until a better one is solved.
            (
                all.min(Growth::mean_width(last, rules) * layers),
                widest.min(5.0 * last as f64),
                19.0,
                5.0 * rounds,
            )
        }
        Goal::Count { .. } => (all, widest, 2.0, 2.0),
        _ if problem.forgets_dead_tiles() => (all, widest, 12.5, 2.0),
        _ => (all, widest, 8.5, 1.0),
    };
    let effort = effort
        * (cells / 9.0).max(1.0)
        * if widest > CACHED_LAYER && rules.formation.is_none() { 1.5 } else { 1.0 }
        * if problem.fits_nibbles() || problem.forgets_dead_tiles() { 1.0 } else { 4.0 };
    let cpu_seconds = boards * A_BOARD * effort + looking_ahead(problem, all);
    let least_memory_bytes = least_memory_bytes.saturating_add(if problem.forgets_dead_tiles() {
        (boards * LINE_BYTES) as u64
    } else {
        0
    });
    let wanted = least_memory_bytes as f64
        + (base_bytes(machine.threads as u64) - base_bytes(1)) as f64
        + widest * BYTES_IN_MEMORY
        + expectimax::numbering_bytes(problem, widest as u64) as f64;
    Cost {
        method,
        boards: boards as u64,
        memory_bytes: (wanted as u64).min(machine.memory.max(least_memory_bytes)),
        least_memory_bytes,
        disk_bytes: (boards * bytes_on_disk) as u64,
        seconds: cpu_seconds * if machine.is_measured { slowness() } else { 1.0 } / machine.cores(),
        is_exact: false,
        basis: "The boards are not known until they are listed. This is an estimate from the number of ways to fill \
            the board, and the part of them that play reaches in the games solved so far."
            .into(),
        stages: Vec::new(),
    }
}

fn max_sum(problem: &Problem) -> Option<u64> {
    if let Goal::Count { max_sum } = problem.goal { max_sum } else { problem.rules.region.horizon }
}

/// Roughly, all the afterstates of a problem, before a grown region chooses among them.
pub fn afterstates(problem: &Problem) -> f64 {
    let rules = &problem.rules;
    match () {
        () if problem.forgets_dead_tiles() => on_a_line(problem).min(reachable(rules, None)),
        () if rules.formation.is_some() || rules.region.kept.is_some() => in_region(rules),
        () => reachable(rules, max_sum(problem)) * for_free_large_tiles(rules),
    }
}

/// Large tiles that are free to slide can lie anywhere, and each leaves one cell less for the other kinds of tile.
fn for_free_large_tiles(rules: &Rules) -> f64 {
    let large = rules.first_seed().map_or(0, |seed| large_cells(&seed).count_ones() as usize);
    let kinds = rules.target.exponent().saturating_sub(rules.spawn.smallest().exponent()).max(2);
    (0..large).map(|at| (rules.shape.cells() - at) as f64 / (at + 1) as f64 / f64::from(kinds)).product()
}

/// Roughly, the afterstates of a line once dead tiles are forgotten. Shorter lines have fewer, about as the
/// fourth power of their length. So do fewer kinds of spawn, which this leaves out.
fn on_a_line(problem: &Problem) -> f64 {
    let (rules, largest) = (&problem.rules, problem.first_cap().unwrap_or(problem.rules.target));
    let doublings = i32::from(largest.exponent()) - i32::from(rules.spawn.smallest().exponent()) - 5;
    LONG_LINE.0 * LONG_LINE.1.powi(doublings) * (rules.shape.cells() as f64 / 16.0).powi(4)
}

/// Roughly, the afterstates of a formation or of a game with kept tiles, from the ways to fill the other cells.
fn in_region(rules: &Rules) -> f64 {
    let start = rules.from.or(rules.first_seed()).expect("these games have one start");
    // Without a horizon, few games go on for long once the tiles are enough for the target.
    let end = rules.region.horizon.unwrap_or(u64::MAX).min(start.sum().max(rules.target.value()) + 128);
    let kept = Vec::from_iter(rules.region.kept.iter().flat_map(|kept| kept.tiles.numbered_tiles()));
    let loose = end.saturating_sub(kept.iter().map(|tile| tile.value()).sum());
    let fixed = Vec::from_iter(kept.into_iter().filter(|tile| 2 * tile.value() > loose));
    let (fixed_sum, large) =
        (fixed.iter().map(|tile| tile.value()).sum::<u64>(), large_cells(&start).count_ones() as usize);
    let (cells, sums) =
        (rules.shape.cells() - fixed.len() - large, start.sum() - fixed_sum..end.saturating_sub(fixed_sum));
    if sums.end > 1 << 15 {
        return reachable(rules, None);
    }
    // By half the tile sum: the ways to fill the cells so far.
    let mut ways = vec![0.0; sums.end as usize / 2 + 1];
    ways[0] = 1.0;
    for _ in 0..cells {
        for sum in (1..ways.len()).rev() {
            ways[sum] += (0..rules.target.exponent() - 1)
                .filter_map(|half| Some(ways[sum.checked_sub(1 << half)?]))
                .sum::<f64>();
        }
    }
    let placings = match &rules.formation {
        Some(formation) if formation.masks == [0] => {
            (1..=large).map(|at| (cells + at) as f64 / at as f64).product()
        }
        Some(formation) => (formation.masks.len() as f64).sqrt(),
        None => 1.0,
    };
    let filled: f64 = ways.iter().skip(sums.start as usize / 2).sum();
    (REACHED_PART * filled * placings / rules.symmetries().len() as f64).max(1.0)
}

/// Roughly, the afterstates that play reaches below the target, up to symmetry.
pub fn reachable(rules: &Rules, max_sum: Option<u64>) -> f64 {
    let (cells, limit) = (rules.shape.cells() as i32, rules.target.min(rules.tile_ceiling().doubled()));
    let smallest = rules.spawn.smallest().exponent();
    let kinds = f64::from(limit.exponent().saturating_sub(smallest));
    let part = if rules.shape.is_line() { 0.8f64.powi(cells) } else { 0.5 };
    // The ways to share a sum among the cells bound the boards of the first layers. Few of those ways are powers of
    // two, for which the power 0.65 below is a rough allowance.
    let ways =
        |sum: u64| (1..=cells).map(|cell| 1.0 + (sum >> smallest) as f64 / f64::from(cell)).product::<f64>();
    (part * kinds.max(2.0).powi(cells - 1)).min(max_sum.map_or(f64::MAX, |sum| ways(sum).powf(0.65))).max(1.0)
}

/// How many times as long one thread takes here as on the machine that the estimates are fitted to.
fn slowness() -> f64 {
    static MEASURED: LazyLock<f64> = LazyLock::new(measure_slowness);
    *MEASURED
}

fn measure_slowness() -> f64 {
    let timed = || {
        let setup = Setup { board: Some("3x3".into()), target: Some(128), ..Setup::default() };
        let problem = Problem::new(&setup.validate().ok()?, true, Goal::Probability).ok()?;
        let (scratch, pool) = (tempfile::tempdir().ok()?, runtime::machine::thread_pool(1).ok()?);
        let (folder, control) = (Folder::look_at(scratch.path()), Control::new(1 << 30, None, Duration::MAX));
        let (mut snapshot, started) = (Snapshot::default(), Instant::now());
        pool.install(|| expectimax::solve(&problem, &mut snapshot, &folder, &control, &mut |_| Ok(())))
            .ok()?;
        Some(started.elapsed().as_secs_f64() / REFERENCE_SECONDS)
    };
    timed().unwrap_or(1.0)
}
