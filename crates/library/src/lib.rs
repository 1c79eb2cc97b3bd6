//! The public items of the crate `solve2048`, whose own page has the guide. Depend on that crate.
//!
//! The command line and the Python module use this crate and none below it.

#![deny(missing_docs)]

mod check;
mod progress;
mod question;
mod settings_by_type;

pub use advice::advisor::{Advice, Advisor, Effort, Measure, MoveValue, Opening, Status};
pub use check::{Check, Checked, check, check_within};
pub use expectimax::{Chance, Worth};
pub use lookahead::Outlook;
pub use progress::Progress;
pub use question::Question;
pub use questions::odds::Objective;
pub use questions::{Cost, Plan};
pub use results::{Method, PastHorizon, Verdict};
pub use rules::setting::Invalid;
pub use rules::{Grid, Loss, Move, Player, Rules, Setup, Shape, SpawnCells, Tile};
pub use runtime::error::{Error, Result};

/// Whole answers with their evidence. These types write and read every `result.json`.
pub mod answers {
    pub use results::*;
    pub use rules::{Play, Turn};
}

/// For front ends: files that users hand in, and files that are written for them.
pub mod files {
    pub use advice::PositionList;
    pub use advice::export::export;
    pub use expectimax::TABLE;
    pub use questions::input::{position_text, read_list};
    pub use store::{Destination, RESULT};
}

/// For front ends: single games, played, reviewed and simulated, and the study of a position.
pub mod games {
    pub use advice::games::*;
    pub use advice::{Bound, Choice, ChosenBy, Simulation, Study, large_tiles};
    pub use lookahead::Estimates;
    pub use rules::{Rules, Spawn};
}

/// For front ends: every kind of question in its run folder, on threads that the caller keeps.
pub mod runs {
    pub use questions::{
        Askable, BestCaseQuestion, Checkpoint, Contents, CountQuestion, Limits, Observer, OddsQuestion,
        Report, Run, Runner, Survey, VerdictQuestion, cluster, current_build, odds, repeat, survey,
        usual_folder, verdict,
    };
    pub use runtime::Vectors;
    pub use runtime::control::{Control, Task, Work, base_bytes, lock, step_of};
    pub use runtime::machine::{catch_signals, thread_pool};
}

/// For front ends: the description of every setting, from which flags and config keys are made.
pub mod settings {
    pub use questions::input::{Config, with_positions_read};
    pub use questions::limits::{parse_size, parse_time};
    pub use questions::{Request, every_setting};
    pub use rules::Setup;
    pub use rules::setting::{Form, Setting, Settings, Topic};
}

/// For front ends: numbers and lists, read and written as the command line does.
pub mod text {
    pub use questions::{digits, shell_word, time_in_words};
    pub use rules::text::{choose, items, join};
    pub use runtime::control::bytes_in_words;
}
