//! Chooses between the two ways to exact odds: a table of the boards that play reaches, or a slot for every board.

use expectimax::{Problem, SlotSpace};
use rules::Player;

use super::cost;
use crate::cost::{Cost, Machine};

/// From this many cells on, play reaches so many of the boards that slots are faster than a table.
const CELLS_FOR_SLOTS: usize = 11;

/// `why` is the reason that the slots do not take a problem.
pub fn not_for_random_moves(why: &str) -> String {
    format!("player: random moves have a solver of their own, and {why}")
}

/// The slots of the problem, if they are the way to solve it. Either way, what that costs.
pub fn choose(
    problem: &Problem,
    drops_table: bool,
    machine: &Machine,
) -> Result<(Option<SlotSpace>, Cost), String> {
    let by_slots = |space: SlotSpace| {
        let cost = cost::of_slots(&space, problem.goal, machine);
        (Some(space), cost)
    };
    let rules = &problem.rules;
    if rules.player == Player::Random {
        return SlotSpace::new(problem).map(by_slots).map_err(|why| not_for_random_moves(&why));
    }
    let of_table = cost::of_problem(problem, machine);
    let is_faster = drops_table && rules.shape.cells() >= CELLS_FOR_SLOTS && rules.from.is_none();
    let is_wanted = is_faster || machine.disk_shortage(of_table.disk_bytes).is_some();
    let fits = |space: &SlotSpace| space.memory_bytes(machine.threads as u64) <= machine.memory;
    let space = (is_wanted && !problem.is_settled_at_once()).then(|| SlotSpace::new(problem).ok()).flatten();
    Ok(space.filter(fits).map_or((None, of_table), by_slots))
}
