//! Single games, and what a finished run says of their moves.
//!
//! A [`Replay`] is a game that has been played, and a [`Match`] one that is being played. A [`Review`] holds
//! a replay against a run. [`agent`] has another program play matches. All values come from the
//! [`Advisor`](crate::Advisor), through [`values`], which turns them into plain numbers.

pub mod agent;
mod agent_process;
mod live;
mod replay;
mod review;
mod saved;
mod sites;
mod sources;
pub mod values;

pub use live::{Match, Refusal, Stage, adversary_spawn};
pub use replay::{Ending, Replay};
pub use review::{Review, ReviewedMove, Unjudged};
pub use saved::{GameFile, PlayedBy};
pub use sources::read_replay;
