//! The engine against the plain rules, on seeded random games.

mod counts;
mod limits;
mod moves;
mod plain;
mod slots;
mod values;

use std::time::Duration;

use fastrand::Rng;
use rules::plain_solver::{random_grid, random_rules};
use rules::setting::Settings;
use rules::{Grid, Player, Rules, Setup, Shape, Tile, text};
use runtime::control::{Control, base_bytes, step_of};
use store::Folder;

use crate::{Chance, Goal, Problem, Snapshot, Table, Worth, solve};

fn rules_of(settings: &[(&str, &str)]) -> Rules {
    let mut setup = Setup::default();
    settings.iter().for_each(|(key, text)| setup.set(key, text).unwrap());
    setup.validate().unwrap()
}

fn classic(board: &str, target: u64) -> Rules {
    rules_of(&[("board", board), ("target", &target.to_string())])
}

/// For the best player or a list of keys.
fn tiny_rules(random: &mut Rng, most_cells: usize) -> Rules {
    let rules = std::iter::repeat_with(|| random_rules(random))
        .find(|rules| rules.shape.cells() <= most_cells)
        .unwrap();
    if rules.player == Player::Any { rules.with_player(Player::Best) } else { rules }
}

/// The same rules from a random position, with tiles to keep, a horizon, or both.
fn restricted(random: &mut Rng, rules: &Rules) -> Rules {
    loop {
        let (from, kind) = (random_grid(random, rules.shape, rules.target.exponent() - 2), random.u8(..3));
        let setup = Setup {
            from: Some(from.to_string()),
            keep: (kind != 0).then(|| from.largest().map_or(2, Tile::value) >> random.u8(..2)),
            horizon: (kind != 1).then(|| from.sum() + random.u64(..2 * rules.target.value())),
            ..rules.setup()
        };
        if let Ok(rules) = setup.validate() {
            return rules;
        }
    }
}

/// The same rules in a formation with one or two masks of this many cells, and a seed with one more large tile.
fn in_formation(random: &mut Rng, rules: &Rules, cells: usize) -> Option<Rules> {
    let shape: Shape = rules.shape;
    let code = |cells: &[usize]| {
        String::from_iter((0..shape.cells()).map(|at| if cells.contains(&at) { 'f' } else { '0' }))
    };
    let chosen = Vec::from_iter(
        (0..=cells).map(|_| [0, shape.cells() - 1, random.usize(..shape.cells())][random.usize(..3)]),
    );
    let masks = [code(&chosen[1..]), code(&chosen[..cells])];
    let goal = format!("{},{}", random.usize(..shape.rows()), random.usize(..shape.columns()));
    let setup = Setup {
        formation: Some(text::join(&masks[..random.usize(1..=2)], ",")),
        seeds: random.bool().then(|| code(&chosen)),
        goal_cells: random.bool().then_some(goal),
        horizon: Some((2 * rules.target.value() + random.u64(..16)).min(32768)),
        from: None,
        ..rules.setup()
    };
    setup.validate().ok()
}

struct Solved {
    snapshot: Snapshot,
    table: Option<Table>,
    rounding: f64,
    _folder: tempfile::TempDir,
}

/// `spare` is the memory beyond the least that the process needs.
fn run_with(rules: &Rules, has_target: bool, goal: Goal, threads: usize, spare: u64) -> Solved {
    let (directory, problem) = (tempfile::tempdir().unwrap(), Problem::new(rules, has_target, goal).unwrap());
    let (folder, mut snapshot) = (Folder::lock(directory.path()).unwrap(), Snapshot::default());
    let control = Control::new(base_bytes(threads as u64) + spare, None, Duration::MAX);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| step_of(solve(&problem, &mut snapshot, &folder, &control, &mut |_| Ok(()))))
        .unwrap()
        .unwrap();
    snapshot.answer = snapshot.answer.map(|worth| snapshot.proved(&problem, worth));
    let rounding = snapshot.rounding_bound(&problem);
    Solved {
        table: Table::open(&folder, rules, &problem, snapshot.clone()).ok(),
        snapshot,
        rounding,
        _folder: directory,
    }
}

fn run(rules: &Rules, goal: Goal) -> Solved {
    run_with(rules, goal != Goal::Score, goal, 1, 1 << 30)
}

fn chance(rules: &Rules) -> Chance {
    match run(rules, Goal::Probability).snapshot.answer {
        Some(Worth::Probability(chance)) => chance,
        other => panic!("{other:?}"),
    }
}

/// The least of a board's symmetries, by reflecting it cell by cell.
fn least_image(grid: &Grid) -> Grid {
    let (shape, side) = (grid.shape(), grid.shape().columns());
    let transposed = (shape.rows() == side)
        .then(|| Grid::from_fn(shape, |cell| grid.get(cell % side * side + cell / side)));
    let turns =
        [*grid].into_iter().chain(transposed).flat_map(|grid| [grid, grid.flipped(rules::Move::Left)]);
    turns.flat_map(|grid| [grid, grid.flipped(rules::Move::Up)]).min().unwrap()
}
