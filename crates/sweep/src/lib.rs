//! The sweep: backward over layers, one bit an afterstate, for the exact game and the coarse one.
//!
//! It costs a nanosecond or so a board whether or not play can reach that board, and holds the
//! layers within one spawn of the one in hand. `docs/architecture.md` explains the kernel.

mod arrows;
mod audit;
mod backward;
mod batch;
mod bits;
mod census;
mod cpu;
mod crew;
#[cfg(test)]
mod crew_tests;
mod engine;
mod estimate;
mod game;
mod half;
mod kernel;
mod layer;
mod lines;
mod plain;
mod product;
mod rank;
mod reshape;
mod share;
mod solved;
#[cfg(test)]
mod tests;
mod view;
mod words;

pub use crew::Order;
pub use engine::{Sweep, SweepSnapshot};
pub use estimate::{Estimate, PLANNED_ROUNDS};
pub use game::{Finding, Game, Pass, PastHorizon};
pub use layer::LayerRecord;

#[cfg(target_endian = "big")]
compile_error!("the sweep reads and stores its words as little-endian bytes");

/// What stays the same through a pass.
struct Tables {
    game: Game,
    ranks: rank::Ranks,
    moves: arrows::MoveTables,
    cpu: cpu::Cpu,
}
