//! What a pass will cost, from counts alone, and how it shares out the memory that it is given.

mod budget;
mod counted;
mod needs;
mod split;

#[cfg(test)]
pub use budget::BOARDS_OF_A_SHARP_AUDIT;
pub use budget::Budget;

use crate::game::{Census, Game};
use counted::Counted;
use needs::Needs;

/// A coarse pass ends at its first layer with no safe board, and nobody knows beforehand where that
/// is. It is planned down to this many thresholds below the target: to the sum 1792, for 2048.
pub const PLANNED_ROUNDS: u64 = 4;
/// Building a half's move tables takes as long as deciding this many boards.
const BOARDS_A_HALF: u64 = 100;
/// Work is counted in boards that have so many states, as those of 4x4 do when they are not pruned.
const STATES_A_BOARD_OF_WORK: f64 = 3.0;
/// Layers with as many safe boards as lost ones do not shrink on disk, and the slices of a material may lie beside them.
const DISK_BITS_A_BOARD: f64 = 0.65;
/// One thread decides at most so many boards between two checkpoints that are 40 s apart.
const BOARDS_BETWEEN_CHECKPOINTS: u64 = 40_000_000_000;

#[derive(Clone)]
pub struct Estimate {
    /// Afterstates to decide, a board and its flip once, if no layer ends the pass early.
    pub boards: u64,
    /// False for a huge pruned pass, whose boards are estimated.
    pub is_counted: bool,
    /// The pass can go on below this sum, where nothing is counted.
    pub unplanned_below: Option<u64>,
    /// For comparing passes: the time, in boards.
    pub work: u64,
    /// Roughly: the combinations in the families of all layers, and the halves that have move tables.
    pub combinations: f64,
    pub halves: u64,
    /// The most boards that are held at once, and the most of one layer.
    held_boards: u64,
    pub(crate) widest_boards: u64,
    /// The boards of an average layer.
    mean_boards: u64,
    keeps_layers: bool,
    frames: usize,
    is_coarse: bool,
    dies_out: bool,
    needs: Needs,
}

impl Estimate {
    /// With `keeps_layers` no layer is dropped, so that a certificate can be read from them.
    pub fn new(game: &Game, keeps_layers: bool) -> Self {
        let rounds_down = |rounds: u64| match game.is_coarse() && game.holds_start() {
            true => game.rules.target.value().min(game.ceiling).saturating_sub(rounds * game.top.value()),
            false => 0,
        };
        let sums = game.sums_below(u64::MAX).take_while(|&sum| sum >= rounds_down(PLANNED_ROUNDS));
        let Counted { census, layers, is_exact } = Counted::new(game, sums);
        let boards = total(layers.iter().map(|&(_, boards)| boards));

        // Further down, a coarse pass that is going to succeed has few safe boards, and lost ones take no room.
        let dense = &layers[..layers.partition_point(|&(sum, _)| sum >= rounds_down(1))];
        let (mut oldest, mut held, mut peak) = (0, 0u128, 0);
        for &(sum, boards) in dense {
            held += u128::from(boards);
            while dense[oldest].0 > game.last_needed(sum) {
                held -= u128::from(dense[oldest].1);
                oldest += 1;
            }
            peak = peak.max(held);
        }
        let (widest, widest_boards) =
            layers.iter().max_by_key(|&&(_, boards)| boards).copied().unwrap_or((0, 0));
        let needs = Needs::new(game, &census, widest, boards);
        let halves = needs.halves.min(boards.saturating_mul(game.rules.shape.cells() as u64));
        // The layer that is about to be dropped stays until the next has decided its first material.
        let window_boards = u64::try_from(peak).unwrap_or(u64::MAX).saturating_add(needs.largest_material);
        // A layer's families grow far more slowly than its boards.
        let share_of_families =
            |&(_, boards): &(u64, u64)| (boards as f64 / widest_boards.max(1) as f64).powf(0.2);
        Self {
            boards,
            is_counted: is_exact,
            unplanned_below: Some(rounds_down(PLANNED_ROUNDS))
                .filter(|&sum| game.sums_below(sum).next().is_some()),
            work: total([
                (boards as f64 * needs.states_a_board / STATES_A_BOARD_OF_WORK) as u64,
                halves.saturating_mul(BOARDS_A_HALF),
            ]),
            combinations: needs.combinations as f64 * layers.iter().map(share_of_families).sum::<f64>(),
            halves,
            held_boards: if keeps_layers { boards } else { window_boards.min(boards) },
            widest_boards,
            mean_boards: boards / layers.len().max(1) as u64,
            keeps_layers,
            frames: game.frames.len(),
            is_coarse: game.is_coarse(),
            dies_out: game.is_likely_to_die_out(),
            needs,
        }
    }

    /// Only if memory is short. The layers of a coarse pass count many lost boards that take no room, so their sizes
    /// say little.
    pub fn gains_by_a_budget_a_layer(&self, memory: u64, threads: u64, ranks: u64) -> bool {
        !self.is_coarse && !self.keeps_layers && self.seconds_lost(memory, threads, ranks) > 0.0
    }

    /// For the budget of the layer with this sum.
    pub fn of_layer(&self, game: &Game, census: &Census, sum: u64) -> Self {
        let boards =
            |sum| total(game.materials(sum).iter().map(|material| census.listed_boards(material.weight)));
        let held = game.sums_below(game.last_needed(sum) + 1).take_while(|&held| held >= sum);
        let held = Vec::from_iter(held.map(boards));
        let widest_boards = held.iter().copied().max().unwrap_or(0);
        let needs =
            Needs { fixed_bytes: self.needs.fixed_bytes, ..Needs::new(game, census, sum, self.boards) };
        Self {
            boards: widest_boards,
            widest_boards,
            held_boards: total(held).saturating_add(needs.largest_material),
            needs,
            ..self.clone()
        }
    }

    pub fn keeps_layers(&self) -> bool {
        self.keeps_layers
    }

    /// Those that the kernel goes through, with the idle ones of a pruned pass.
    pub fn states(&self) -> f64 {
        self.boards as f64 * self.needs.states_a_board
    }

    /// The halves that the kernel goes through. Each counts once for each material that has it.
    pub fn visited_halves(&self) -> f64 {
        let large_materials = self.boards as f64 / self.needs.largest_material.max(1) as f64;
        large_materials * self.needs.material_halves as f64
    }

    /// For one rank. The files of the last checkpoint stay until the next is whole.
    pub fn disk_bytes(&self, memory: u64, threads: u64, ranks: u64) -> u64 {
        let newer = if self.keeps_layers {
            0
        } else {
            self.held_boards.min(BOARDS_BETWEEN_CHECKPOINTS.saturating_mul(threads * ranks))
        };
        let layers = self.held_boards.saturating_add(newer) as f64 * DISK_BITS_A_BOARD / 8.0 / ranks as f64;
        // On a line, no table is needed twice.
        let tables = if self.needs.material_table_bytes > 0 { self.all_table_bytes() } else { 0 };
        let tables_stay = tables <= self.budget(memory, threads, ranks).table_bytes;
        (layers as u64).saturating_add(if tables_stay { 0 } else { tables })
    }
}

fn total(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}
