//! The layouts in which earlier releases stored a [`Snapshot`], and their way to the present one.

use rules::Tile;
use serde::Deserialize;
use store::Extent;

use crate::growth::{Growth, SolvedRound};
use crate::problem::Goal;
use crate::snapshot::{Forgotten, Layer, Snapshot, Tally, Unfinished};
use crate::value::Worth;

/// The record `expectimax-1`.
#[derive(Clone, Debug, Deserialize)]
pub struct FirstSnapshot {
    bytes: u64,
    layers: Vec<FirstLayer>,
    is_listed: bool,
    openings: u64,
    answer: Option<Worth>,
}

#[derive(Clone, Debug, Deserialize)]
struct FirstLayer {
    sum: u64,
    boards: u64,
    dropped: u64,
    keys: Extent,
    values: Option<Extent>,
    tally: Option<Tally>,
}

impl From<FirstSnapshot> for Snapshot {
    fn from(FirstSnapshot { bytes, layers, is_listed, openings, answer }: FirstSnapshot) -> Self {
        let layer = |FirstLayer { sum, boards, dropped, keys, values, tally }| Layer {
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

/// The record `expectimax-2`. The widths and files of its rounds were counted back from the last round.
#[derive(Clone, Debug, Deserialize)]
pub struct SecondSnapshot {
    bytes: u64,
    layers: Vec<Layer>,
    is_listed: bool,
    openings: u64,
    answer: Option<Worth>,
    unfinished: Option<Unfinished>,
    arrivals: Vec<(Extent, u64)>,
    cap: Option<Tile>,
    keeps_dead_tiles: bool,
    growth: SecondGrowth,
}

#[derive(Clone, Debug, Deserialize)]
struct SecondGrowth {
    rounds_done: u32,
    bound: Option<Worth>,
    guide: Vec<Layer>,
    guide_bytes: u64,
    flows: Vec<Extent>,
    cut: f32,
    highest_cut: f64,
    log_undecided: f64,
}

impl SecondSnapshot {
    pub fn upgrade(self, goal: Goal) -> Snapshot {
        let Self {
            bytes,
            layers,
            is_listed,
            openings,
            answer,
            unfinished,
            arrivals,
            cap,
            keeps_dead_tiles,
            growth,
        } = self;
        let growth = if let Goal::Grown { width } = goal { growth.upgrade(width) } else { Growth::default() };
        Snapshot {
            bytes,
            layers,
            is_listed,
            openings,
            answer,
            unfinished,
            arrivals,
            cap,
            keeps_dead_tiles,
            growth,
        }
    }
}

impl SecondGrowth {
    fn upgrade(self, most: u64) -> Growth {
        let Self { rounds_done, bound, guide, guide_bytes, flows, cut, highest_cut, log_undecided } = self;
        let before = |&width: &f64| Some(width / if width > 5000.0 { 2.0 } else { 1.5 });
        let from_the_last = || std::iter::successors(Some(most as f64), before);
        let rounds = from_the_last().take_while(|&width| width >= 200.0).count().max(6);
        let to_follow = rounds.saturating_sub(rounds_done as usize + 1);
        let width_at = |to_follow| {
            from_the_last().nth(to_follow).map_or(most, |width| most.min(width.max(200.0) as u64))
        };
        // Only the guide's bound was stored, and not its value before the allowance for rounding.
        let guide = bound.filter(|_| !guide.is_empty()).map(|answer| SolvedRound {
            width: width_at(to_follow + 1),
            answer,
            layers: guide,
            bytes: guide_bytes,
        });
        let (width, is_in_spare_table) = (width_at(to_follow), to_follow % 2 == 1);
        Growth { width, is_in_spare_table, bound, guide, flows, cut, highest_cut, log_undecided }
    }
}
