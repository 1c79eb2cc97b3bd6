//! The two questions that the expectimax engine answers: the odds under best play, and a count of the boards.

mod answer;
mod cost;
mod count;
mod history;
mod question;

pub use answer::{Answer, Listing};
pub(crate) use cost::reachable;
pub use count::{CountAnswer, CountOptions, CountQuestion, LayerCount};
pub use question::{Objective, OddsQuestion, Options};
