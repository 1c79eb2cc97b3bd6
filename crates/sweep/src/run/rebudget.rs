//! Shares the memory out anew as the layers narrow or widen, since a narrow one may fit where the widest does not.

use runtime::control::Control;

use crate::cost::{Budget, Estimate};
use crate::game::{Census, Game};

/// A new budget costs fresh scratch memory, so it waits until the layers have changed by this part.
const CHANGE_WORTH_A_BUDGET: u64 = 8;

pub struct Rebudget {
    estimate: Estimate,
    memory: u64,
    /// The width of the layers that the budget in force is for.
    boards: u64,
}

impl Rebudget {
    /// `None` if one budget serves the whole pass.
    pub fn new(estimate: &Estimate, control: &Control) -> Option<Self> {
        let threads = rayon::current_num_threads() as u64;
        let rebudget =
            || Self { estimate: estimate.clone(), memory: control.memory, boards: estimate.widest_boards };
        estimate.gains_by_a_budget_a_layer(control.memory, threads, control.ranks()).then(rebudget)
    }

    /// `None` if the budget in force will do for the layer with this sum.
    pub fn for_layer(&mut self, game: &Game, census: &Census, sum: u64, ranks: u64) -> Option<Budget> {
        let estimate = self.estimate.of_layer(game, census, sum);
        if estimate.widest_boards.abs_diff(self.boards) <= self.boards / CHANGE_WORTH_A_BUDGET {
            return None;
        }
        self.boards = estimate.widest_boards;
        let threads = rayon::current_num_threads() as u64;
        // A narrower layer can have a larger family, and the memory was held only to the needs of the widest.
        let estimate =
            if estimate.least_memory(threads, ranks) <= self.memory { &estimate } else { &self.estimate };
        Some(estimate.budget(self.memory, threads, ranks))
    }
}
