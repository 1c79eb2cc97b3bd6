//! The boards of the audit, in *lots*. The leader only names them, so the ranks share the work of listing them too.

use std::collections::BTreeSet;
use std::ops::Range;

use checker::solver::{Place, Solver};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::layers::BlockKey;
use crate::layout::{Address, Layout};
use crate::places;

const BOARDS_A_CRAMPED_SAMPLE: u64 = 1 << 20;
/// Each half that is chosen is the most cramped of about so many.
const DRAWS_A_HALF: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub enum Lot {
    These(Vec<Address>),
    /// Every board in some rows of a block.
    Rows(BlockKey, Range<u64>),
    /// Boards of a block with few equal neighbours, as many as from one that is `scale` times as large.
    Cramped {
        key: BlockKey,
        scale: u64,
        seed: u64,
    },
    /// The boards from which a spawn of `tile` and a move lead to one of these.
    Before {
        tile: u64,
        above: Vec<Address>,
    },
}

impl Lot {
    /// In the layer with this sum, each once.
    pub fn boards(&self, sum: u64, layout: &Layout, solver: &Solver) -> Vec<Place> {
        let mut boards = Vec::new();
        match *self {
            Self::These(ref addresses) => {
                boards.extend(addresses.iter().map(|&address| places::place(layout, address)));
            }
            Self::Rows(key, ref rows) => return solver.boards_in_rows(key, rows.clone()),
            Self::Cramped { key, scale, seed } => {
                return cramped(solver, key, scale, &mut Rng::with_seed(seed));
            }
            Self::Before { tile, ref above } => {
                for &address in above {
                    solver.predecessors(sum + tile, places::place(layout, address), tile, |place| {
                        boards.push(place)
                    });
                }
            }
        }
        boards.sort_unstable();
        boards.dedup();
        boards
    }
}

/// Each of some cramped near halves with each of as many far ones.
fn cramped(solver: &Solver, key: BlockKey, scale: u64, random: &mut Rng) -> Vec<Place> {
    let (rows, columns) = solver.block_size(&key);
    let wanted = 1 + (rows * columns * scale / BOARDS_A_CRAMPED_SAMPLE).isqrt() as usize;
    let equal_neighbours = solver.equal_neighbours(&key);
    let draw = |_| {
        let (row, column) = (random.u64(..rows), random.u64(..columns));
        let [in_near, in_far] = equal_neighbours([row, column]);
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
