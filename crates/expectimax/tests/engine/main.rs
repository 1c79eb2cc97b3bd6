//! The engine against the plain rules, on seeded random games.
//!
//! These tests are outside the crate, since tests within it have all its kernels compiled a second time.

mod counts;
mod games;
mod limits;
mod outcomes;
mod plain;
mod slots;
mod values;

use std::time::Duration;

use fastrand::Rng;
use games::*;
use rules::plain_solver::random_grid;
use rules::{Grid, Player, Rules, Setup, Shape, Tile, text};
use runtime::control::{Control, base_bytes, step_of};
use store::Folder;

use solve2048_expectimax::{Chance, Goal, Problem, Snapshot, Table, Worth, solve};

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
