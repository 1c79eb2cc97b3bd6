//! Chooses boards with one empty cell and few equal neighbours, which a spawn is likely to leave with no move.
//!
//! Such a lost board cannot be found by undoing a move from above, and a matrix that has wrongly
//! become all safe has no lost board to resemble. So they are chosen without looking at any bit.

use std::collections::BTreeSet;

use checker::solver::{Place, Solver};
use fastrand::Rng;
use rayon::prelude::*;

use crate::layers::{BlockKey, Layer, Summary, listed_block_key};
use crate::layout::Pattern;
use crate::ranks::Rank;

const BOARDS_A_SAMPLE: u64 = 1 << 20;
/// Each half that is chosen is the most cramped of about so many.
const DRAWS_A_HALF: usize = 32;

/// From every matrix in which most boards are safe, as many as from one that is `scale` times as large.
pub fn samples(own: &Rank, layer: &Layer, scale: u64, seed: u64) -> Vec<Place> {
    let (cells, mut blocks) = (own.tables.game.rules.shape.cells() as u32, BTreeSet::new());
    for &Summary { key, .. } in layer.matrices().filter(|matrix| !matrix.is_mostly_lost()) {
        let [rows, columns] = own.tables.layout.sides(key);
        for near in &rows.patterns {
            let leaves_one_gap = |far: &&Pattern| near.mask.count_ones() + far.mask.count_ones() + 1 == cells;
            for far in columns.patterns.iter().filter(leaves_one_gap) {
                blocks.insert(listed_block_key(key, near, far));
            }
        }
    }
    let of_block = |key| of_block(&own.solver, key, scale, &mut Rng::with_seed(seed));
    blocks.into_par_iter().flat_map_iter(of_block).collect()
}

/// Each of some cramped near halves with each of as many far ones.
fn of_block(solver: &Solver, key: BlockKey, scale: u64, random: &mut Rng) -> Vec<Place> {
    let (rows, columns) = solver.block_size(&key);
    let wanted = 1 + (rows * columns * scale / BOARDS_A_SAMPLE).isqrt() as usize;
    let draw = |_| {
        let (row, column) = (random.u64(..rows), random.u64(..columns));
        let [in_near, in_far] = solver.equal_neighbours(Place { key, row, column });
        (in_near.map(|pairs| (pairs, row)), in_far.map(|pairs| (pairs, column)))
    };
    let (near, far): (Vec<_>, Vec<_>) = (0..DRAWS_A_HALF * wanted).map(draw).unzip();
    let [near, far] = [near, far].map(|halves| {
        let mut halves = Vec::from_iter(halves.into_iter().flatten());
        // A stable sort leaves ties in their random order.
        halves.sort_by_key(|&(pairs, _)| pairs);
        let (mut seen, halves) = (BTreeSet::new(), halves.into_iter().map(|(_, half)| half));
        Vec::from_iter(halves.filter(|&half| seen.insert(half)).take(wanted))
    });
    near.iter().flat_map(|&row| far.iter().map(move |&column| Place { key, row, column })).collect()
}
