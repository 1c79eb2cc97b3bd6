//! What the expectimax engine answers: the odds of a game, a count of its boards, and a study of one position.

mod answer;
mod cost;
mod count;
mod history;
mod question;
pub mod recorded;
mod simulation;
mod study;
mod trial;

pub(crate) use cost::reachable;
pub use count::{CountOptions, CountQuestion};
pub use question::{Objective, OddsQuestion, Options};
pub use simulation::Simulation;
pub use study::{Bound, Study};
