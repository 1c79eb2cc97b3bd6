//! The declaration of every rule. A [`Setup`] is what users type and results record, and is not yet checked.

use crate::options::{Loss, SpawnCells};
use crate::setting::{Label, Setting, Topic};
use crate::text::{unchecked, whole_number};
use crate::tile::Tile;

crate::settings! {
    /// Rules as given. One that is not set has its default.
    ///
    /// Results and certificates list the first nine even when they are null. Give any other
    /// `#[serde(skip_serializing_if = "Option::is_none")]`, so that games without it are stored as before.
    pub struct Setup {
        /// Rows x columns, 2 to 25 cells
        "board" board: String = unchecked, Setting::value("RxC").default("4x4").always_shown(Label::Value);
        /// A power of two, 4 to 2^26
        "target" target: u64 = face_value,
            Setting::value("TILE").default("2048").always_shown(Label::After("to"));
        /// Values with weights; `2` is always a 2
        "spawn" spawn: String = unchecked, Setting::value("WEIGHTS").default("2:0.9,4:0.1");
        /// Values in a repeating order, such as 2,4, instead of --spawn
        "spawn-sequence" spawn_sequence: String = unchecked, Setting::numbers("VALUES").instead_of("spawn");
        /// any or border
        "spawn-cells" spawn_cells: String = unchecked, Setting::one_of("CELLS", &SpawnCells::WORDS);
        /// Tiles in the opening
        "start-tiles" start_tiles: u64 = whole_number, Setting::value("N").default("2");
        /// no-move, or board-full: lost once a spawn fills the board
        "loss" loss: String = unchecked, Setting::one_of("RULE", &Loss::WORDS);
        /// Start here: "2 4 . / . 8 .", a JSON list, a code, a saved game, or @FILE
        "from" from: String = unchecked, Setting::POSITION;
        /// best, any (verdicts), random (odds), or a repeating list of keys such as left,right
        "player" player: String = unchecked,
            Setting::value("PLAYER").default("best").only_for(&[Topic::Verdict, Topic::Odds]);
        /// Tiles of --from that are at least TILE stay in their cells until they merge. Gives a lower bound
        #[serde(skip_serializing_if = "Option::is_none")]
        "keep" keep: u64 = face_value, Setting::value("TILE").only_for(&[Topic::Odds]);
        /// A game is lost once its tiles add up to SUM. Gives a lower bound
        #[serde(skip_serializing_if = "Option::is_none")]
        "horizon" horizon: u64 = whole_number, Setting::value("SUM").only_for(&[Topic::Odds]);
        /// A name such as L3, 442, t, LL, 444, 4431, 4432f or free10, or masks such as 000000000fff0fff
        #[serde(skip_serializing_if = "Option::is_none")]
        "formation" formation: String = unchecked, Setting::value("NAME").only_for(&[Topic::Odds]);
        /// Where a formation's target must stand: any, or rows and columns from 0, as in "(2,1),(2,2)"
        #[serde(skip_serializing_if = "Option::is_none")]
        "goal-cells" goal_cells: String = unchecked, Setting::numbers("CELLS").only_for(&[Topic::Odds]);
        /// Codes of the afterstates that a formation starts from, in place of its own
        #[serde(skip_serializing_if = "Option::is_none")]
        "seeds" seeds: String = unchecked, Setting::value("CODES").only_for(&[Topic::Odds]);
    }
}

fn face_value(text: &str) -> Result<u64, String> {
    text.parse().map(Tile::value)
}
