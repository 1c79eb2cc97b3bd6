//! How far a run is. Everything here is part of the checkpoint's format.

use std::fmt;

use rules::Tile;
use serde::{Deserialize, Serialize};
use store::Extent;

use crate::problem::{Goal, Layout, Problem};
use crate::value::{CAP_TOLERANCE, Chance, Worth};

/// The file that holds the layers.
pub const TABLE: &str = "layers.table";
/// The rounds of a grown region write to these in turn, so that the last writes to [`TABLE`].
const ROUND_TABLES: [&str; 2] = [TABLE, "round.table"];
/// The first round keeps about this many boards a layer.
const FIRST_WIDTH: f64 = 200.0;
/// Rounds up to this width grow by half each, while the region finds its way. Later ones double, which gives the same
/// bound in two thirds of the time.
const SETTLED_WIDTH: f64 = 5000.0;
/// A narrow region still needs some rounds to find its way.
const FEWEST_ROUNDS: u32 = 6;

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

/// How far a grown region is. The snapshot's layers are those of the round in hand.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Growth {
    pub rounds_done: u32,
    /// What the round before proved.
    pub bound: Option<Worth>,
    /// The layers of that round, and the length of its table.
    pub(crate) guide: Vec<Layer>,
    pub(crate) guide_bytes: u64,
    /// The flows of the last listed layers, the latest first.
    pub(crate) flows: Vec<Extent>,
    /// The merit that a board needed to be kept: in the last layer as a share of its inflow, and the most
    /// in any layer as a share of all games.
    pub(crate) cut: f32,
    pub(crate) highest_cut: f64,
    /// Of the share of games that have not yet won.
    log_undecided: f64,
}

impl Growth {
    /// For a region that ends at this many boards a layer.
    pub fn rounds(most: u64) -> u32 {
        (Self::widths(most).take_while(|&width| width >= FIRST_WIDTH).count() as u32).max(FEWEST_ROUNDS)
    }

    /// The boards of all rounds, for each one of the last.
    pub fn work_factor(most: u64) -> f64 {
        Self::widths(most).take(Self::rounds(most) as usize).sum::<f64>() / most as f64
    }

    /// The boards of the rounds that follow, for each one of the round in hand.
    pub fn work_to_follow(&self, most: u64) -> f64 {
        Self::widths(most).take(self.rounds_to_follow(most) as usize).sum::<f64>() / self.width(most) as f64
    }

    /// From the last round back, without end.
    fn widths(most: u64) -> impl Iterator<Item = f64> {
        let before = |&width: &f64| Some(width / if width > SETTLED_WIDTH { 2.0 } else { 1.5 });
        std::iter::successors(Some(most as f64), before)
    }

    pub(crate) fn rounds_to_follow(&self, most: u64) -> u32 {
        Self::rounds(most) - 1 - self.rounds_done
    }

    /// Of the round in hand.
    pub fn width(&self, most: u64) -> u64 {
        let width = Self::widths(most).nth(self.rounds_to_follow(most) as usize).unwrap_or(FIRST_WIDTH);
        (width.max(FIRST_WIDTH) as u64).min(most)
    }

    pub(crate) fn table(&self, most: u64) -> &'static str {
        ROUND_TABLES[self.rounds_to_follow(most) as usize % 2]
    }

    pub(crate) fn guide_table(&self, most: u64) -> &'static str {
        ROUND_TABLES[1 - self.rounds_to_follow(most) as usize % 2]
    }

    pub(crate) fn undecided(&self) -> f64 {
        self.log_undecided.exp().max(f64::MIN_POSITIVE)
    }

    /// This share of a layer's inflow has won. Not all games pass through the layer, so it counts for at most half.
    pub(crate) fn note_wins(&mut self, share: f64) {
        self.log_undecided += (-share.min(0.5)).ln_1p();
    }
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
    pub(crate) fn table(&self, goal: Goal) -> &'static str {
        if let Goal::Grown { width } = goal { self.growth.table(width) } else { TABLE }
    }

    /// The layers that the last step has finished solving, if it has: the whole run's, or one round's.
    pub fn just_solved(&self) -> Option<Self> {
        let Growth { rounds_done, guide, guide_bytes, .. } = &self.growth;
        if self.answer.is_some() {
            return Some(self.clone());
        }
        (self.layers.is_empty() && !guide.is_empty()).then(|| Self {
            bytes: *guide_bytes,
            layers: guide.clone(),
            growth: Growth { rounds_done: rounds_done - 1, ..Growth::default() },
            ..Self::default()
        })
    }

    /// What must be solved next, if the layers that are solved now do not end the run.
    pub(crate) fn sequel(&self, problem: &Problem) -> Option<Self> {
        match (problem.goal, self.cap, self.answer) {
            // Games pass the cap too often for the score to be known, so all is done again with a higher one.
            (_, Some(cap), None) => Some(Self { cap: Some(cap.doubled()), ..Self::default() }),
            (Goal::Grown { width }, _, Some(answer)) => {
                let is_certain = answer == Worth::Bounds(Chance::WON, Chance::WON);
                let is_last =
                    is_certain || self.layers.is_empty() || self.growth.rounds_to_follow(width) == 0;
                let growth = Growth {
                    rounds_done: self.growth.rounds_done + 1,
                    bound: Some(self.proved(problem, answer)),
                    guide: self.layers.clone(),
                    guide_bytes: self.bytes,
                    ..Growth::default()
                };
                (!is_last || self.growth.table(width) != TABLE).then(|| Self { growth, ..Self::default() })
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

/// A [`Snapshot`] as version 1 of the checkpoint holds it.
#[derive(Clone, Debug, Deserialize)]
pub struct ReleasedSnapshot {
    bytes: u64,
    layers: Vec<ReleasedLayer>,
    is_listed: bool,
    openings: u64,
    answer: Option<Worth>,
}

#[derive(Clone, Debug, Deserialize)]
struct ReleasedLayer {
    sum: u64,
    boards: u64,
    dropped: u64,
    keys: Extent,
    values: Option<Extent>,
    tally: Option<Tally>,
}

impl From<ReleasedSnapshot> for Snapshot {
    fn from(ReleasedSnapshot { bytes, layers, is_listed, openings, answer }: ReleasedSnapshot) -> Self {
        let layer = |ReleasedLayer { sum, boards, dropped, keys, values, tally }| Layer {
            sum,
            boards,
            dropped,
            keys,
            values,
            tally,
            forgotten: Forgotten::default(),
        };
        let (keeps_dead_tiles, layers) = (!layers.is_empty(), layers.into_iter().map(layer).collect());
        Self { bytes, layers, is_listed, openings, answer, keeps_dead_tiles, ..Self::default() }
    }
}
