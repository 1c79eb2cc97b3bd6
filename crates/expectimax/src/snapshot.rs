//! How far a run is. Everything here is part of the checkpoint's format.

use std::fmt;

use rules::Tile;
use serde::{Deserialize, Serialize};
use store::Extent;

use crate::growth::{Growth, SolvedRound};
use crate::problem::{Goal, Layout, Problem};
use crate::value::{CAP_TOLERANCE, Worth};

/// The file that holds the layers.
pub const TABLE: &str = "layers.table";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// The length of the table. What follows is left over from a crash.
    pub bytes: u64,
    /// In the order of their [`LayerId`]s.
    pub layers: Vec<Layer>,
    pub is_listed: bool,
    pub openings: u64,
    /// Before any allowance for rounding.
    pub answer: Option<Worth>,
    /// The work done on the layer that a stop cut short.
    pub unfinished: Option<Unfinished>,
    /// Lists of the afterstates that are reached by the death of a tile, each with its length.
    pub(crate) arrivals: Vec<(Extent, u64)>,
    /// For the score on a line: the tile at which games are cut off.
    pub cap: Option<Tile>,
    /// Set in a run that version 0.1.0 began.
    pub(crate) keeps_dead_tiles: bool,
    pub growth: Growth,
}

/// Play only ever goes from a layer to a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LayerId {
    pub forgotten: Forgotten,
    /// Of the tiles that are not forgotten.
    pub sum: u64,
}

/// All that is remembered of the dead tiles of a line. It is the default on any other board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Forgotten {
    pub tiles: u8,
    /// Their sum modulo that of the spawn sequence, which tells the next spawn. Without a sequence it is 0.
    pub remainder: u64,
}

impl LayerId {
    pub fn of_sum(sum: u64) -> Self {
        Self { sum, ..Self::default() }
    }

    /// Where this spawn leads, if no tile dies.
    pub fn after(self, tile: Tile) -> Self {
        Self { sum: self.sum + tile.value(), ..self }
    }

    /// A sum at which the same tiles spawn as on the boards of this layer.
    pub fn spawn_sum(self) -> u64 {
        self.sum + self.forgotten.remainder
    }
}

impl fmt::Display for LayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.forgotten.tiles {
            0 => write!(f, "sum {}", self.sum),
            dead => write!(f, "{dead} dead, sum {}", self.sum),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub sum: u64,
    /// The afterstates that are stored.
    pub boards: u64,
    /// Those that a grown region, or a stored beam run, left out.
    pub dropped: u64,
    /// The index of its blocks of keys.
    pub(crate) keys: Extent,
    /// The index of its blocks of values, once it is solved.
    pub values: Option<Extent>,
    pub tally: Option<Tally>,
    pub(crate) forgotten: Forgotten,
}

impl Layer {
    pub(crate) fn among(layers: &[Self], id: LayerId) -> Option<&Self> {
        layers.binary_search_by_key(&id, Self::id).ok().map(|at| &layers[at])
    }

    pub(crate) fn id(&self) -> LayerId {
        LayerId { forgotten: self.forgotten, sum: self.sum }
    }
}

/// Boards of one layer, up to symmetry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub states: u64,
    pub afterstates: u64,
    /// The states that have no move.
    pub dead: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unfinished {
    pub gathering: Gathering,
    /// The index of the blocks of keys, or of values, that are written already.
    pub blocks: Option<Extent>,
    pub tally: Tally,
}

/// How far the collecting of a set of keys is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gathering {
    pub tasks_done: usize,
    /// Sorted lists of what those tasks found, in the scratch file, and that file's length.
    pub runs: Vec<Extent>,
    pub scratch_bytes: u64,
    /// The last key that the merging of the runs has handed on.
    pub merged_up_to: Option<u128>,
}

impl Snapshot {
    pub fn listed_boards(&self) -> u64 {
        self.layers.iter().map(|layer| layer.boards).sum()
    }

    pub(crate) fn layer(&self, id: LayerId) -> Option<&Layer> {
        Layer::among(&self.layers, id)
    }

    /// The file that the layers are in.
    pub(crate) fn table(&self) -> &'static str {
        self.growth.table()
    }

    /// The layers that have values: those of the whole run, or else those of a grown region's best round so far.
    pub fn solved(&self) -> Option<Self> {
        if self.answer.is_some() {
            return Some(self.clone());
        }
        let SolvedRound { width, answer, layers, bytes } = self.growth.guide.clone()?;
        let growth = self.growth.of_guide(width);
        let (is_listed, openings, answer) = (true, self.openings, Some(answer));
        Some(Self { bytes, layers, is_listed, openings, answer, growth, ..Self::default() })
    }

    /// What must be solved next, if the layers that are solved now do not end the run.
    pub(crate) fn sequel(&self, problem: &Problem) -> Option<Self> {
        match (problem.goal, self.cap, self.answer) {
            // Games pass the cap too often for the score to be known, so all is done again with a higher one.
            (_, Some(cap), None) => Some(Self { cap: Some(cap.doubled()), ..Self::default() }),
            (Goal::Grown { .. }, _, Some(answer)) => {
                let (width, layers) = (self.growth.width, self.layers.clone());
                let round = SolvedRound { width, answer, layers, bytes: self.bytes };
                let growth = self.growth.after(round, self.proved(problem, answer), &problem.rules);
                Some(Self { growth, openings: self.openings, ..Self::default() })
            }
            _ => None,
        }
    }

    /// The problem as this run's layers were made for it.
    pub(crate) fn adapt(&self, problem: &Problem) -> Problem {
        let layout = match problem.layout {
            Layout::Line if self.keeps_dead_tiles => Layout::Frames,
            layout => layout,
        };
        let rules = problem.rules.with_target(self.cap.unwrap_or(problem.rules.target));
        Problem { rules, layout, ..*problem }
    }

    /// On the relative error of any value of the run.
    pub fn rounding_bound(&self, problem: &Problem) -> f64 {
        problem.rounding_bound(self.layers.len(), self.openings) + self.cap.map_or(0.0, |_| CAP_TOLERANCE)
    }

    /// [`Problem::proved`], with this run's rounding.
    pub fn proved(&self, problem: &Problem, worth: Worth) -> Worth {
        problem.proved(worth, self.rounding_bound(problem))
    }

    pub fn is_finished(&self, goal: Goal) -> bool {
        if let Goal::Count { .. } = goal { self.is_listed } else { self.answer.is_some() }
    }
}
