//! What the expectimax engine answers: the odds of a game, and a count of its boards.

mod answer;
mod cost;
mod count;
mod history;
mod largest;
mod method;
mod question;
pub mod recorded;
mod trial;

pub use cost::afterstates;
pub(crate) use cost::reachable;
pub use count::{CountOptions, CountQuestion};
pub(crate) use question::width;
pub use question::{Objective, OddsQuestion, Options, Preferences};
