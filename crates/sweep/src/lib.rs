//! The sweep: backward over layers, one bit an afterstate, for the exact game and the coarse one.
//!
//! A slide keeps the tile sum and a spawn raises it, so a *layer*, the afterstates of one sum, is
//! decided from the layers one spawn above it. That costs about a nanosecond a board, whether or
//! not play can reach the board. `docs/sweep.md` is the guide. Each module uses only those in the rows above its own:
//!
//! | Module | Job |
//! |---|---|
//! | `game` | which boards a pass holds, and what its end proves |
//! | `layout` | where a board's bit is |
//! | `kernel` | deciding boards |
//! | `cost` | what a pass needs, and how it shares out its memory |
//! | `layers` | finished layers: their index, their digests, and their bits in memory or on disk |
//! | `places` | the same games and boards, in the second solver's terms |
//! | `ranks` | the processes that share a pass, and their messages |
//! | `audit` | checks by the second solver |
//! | `run` | a pass from top to bottom, with checkpoints |
//! | `handover` | finished layers for the second solver to start from |
//! | `survivors` | the last safe boards of a pass, as positions |

mod audit;
mod cost;
mod game;
mod handover;
mod kernel;
mod layers;
mod layout;
mod places;
mod ranks;
mod run;
mod survivors;
#[cfg(test)]
mod tests;

pub use audit::Rechecked;
pub use cost::{Estimate, PLANNED_ROUNDS};
pub use game::{CoarsePass, Corner, ExactPass, Finding, Game, LargeTiles, Pass, PastHorizon};
pub use layers::LayerRecord;
pub use places::second_solver_game;
pub use ranks::Follower;
pub use run::{Snapshot, Sweep, released};

#[cfg(target_endian = "big")]
compile_error!("the sweep reads and stores its words as little-endian bytes");
