//! Runs of the expectimax engine: `odds` and `count`, in their folders.

mod question;
mod report;
mod run;

pub use question::{Objective, Question};
pub use report::{LayerReport, Report};
pub use run::{Checkpoint, Run};
