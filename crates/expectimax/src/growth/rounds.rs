//! The order of the rounds, and how far a grown region is. [`Growth`] is part of the checkpoint's format.
//!
//! Every run takes the same rounds, and the width that was asked for only says where to stop. The answer is the best
//! round's. So a larger width never gives a lower bound.

use rules::Rules;
use serde::{Deserialize, Serialize};
use store::Extent;

use super::scouting::is_scout;
use crate::snapshot::{Layer, TABLE};
use crate::value::{Chance, Worth};

/// While a region grows, the guide is in one of this and [`TABLE`], and the round in hand in the other.
pub const SPARE_TABLE: &str = "round.table";

/// The widths of the rounds, which are boards a layer, until they pass any that a machine could hold.
fn widths() -> impl Iterator<Item = u64> {
    (0..12).flat_map(|power| {
        // Small steps cost little in a narrow region, and that is where it finds its way.
        let tenths: &[u64] =
            if (2..=3).contains(&power) { &[10, 15, 20, 30, 50, 70] } else { &[10, 20, 30, 50] };
        tenths.iter().map(move |tenths| tenths * 10u64.pow(power) / 10)
    })
}

/// The snapshot's layers are those of the round in hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Growth {
    /// Of the round in hand.
    pub width: u64,
    pub(crate) is_in_spare_table: bool,
    /// The most that a round has proved.
    pub bound: Option<Worth>,
    /// The round that proved it.
    pub(crate) guide: Option<SolvedRound>,
    /// The flows of the last listed layers, the latest first.
    pub(crate) flows: Vec<Extent>,
    /// The merit that a board needed to be kept: in the last layer as a share of its inflow, and the most
    /// in any layer as a share of all games.
    pub(crate) cut: f32,
    pub(crate) highest_cut: f64,
    /// Of the share of games that have not yet won.
    pub(crate) log_undecided: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SolvedRound {
    pub width: u64,
    /// Before any allowance for rounding.
    pub answer: Worth,
    pub layers: Vec<Layer>,
    /// The length of its table.
    pub bytes: u64,
}

impl Default for Growth {
    fn default() -> Self {
        Self {
            width: 1,
            is_in_spare_table: false,
            bound: None,
            guide: None,
            flows: Vec::new(),
            cut: 0.0,
            highest_cut: 0.0,
            log_undecided: 0.0,
        }
    }
}

impl Growth {
    /// The widths of the round in hand and of those that follow it, in a region of at most so many boards a layer.
    pub(crate) fn widths_left(&self, most: u64) -> impl Iterator<Item = u64> {
        let later = widths().filter(|&width| width > self.width);
        std::iter::once(self.width).chain(later).take_while(move |&width| width <= most)
    }

    /// The boards of those rounds, for each one of the last round.
    pub fn work_left(&self, most: u64) -> f64 {
        self.widths_left(most).sum::<u64>() as f64 / Self::last_width(most) as f64
    }

    /// That of the widest round with at most so many boards a layer.
    pub fn last_width(most: u64) -> u64 {
        widths().take_while(|&width| width <= most).last().unwrap_or(1)
    }

    /// The width of the round whose bound this is.
    pub fn best_width(&self) -> Option<u64> {
        self.guide.as_ref().map(|guide| guide.width)
    }

    pub(crate) fn has_rounds_left(&self, most: u64, rules: &Rules) -> bool {
        let is_out_of_reach = rules.formation.is_none() && rules.target > rules.tile_ceiling();
        let is_settled = |guide: &SolvedRound| {
            is_out_of_reach || guide.layers.is_empty() || least(guide.answer) == Chance::WON
        };
        self.width <= most && !self.guide.as_ref().is_some_and(is_settled)
    }

    /// The start of the next round, once the one in hand has proved this bound.
    pub(crate) fn after(&self, round: SolvedRound, bound: Worth, rules: &Rules) -> Self {
        let is_whole = |round: &SolvedRound| round.layers.iter().all(|layer| layer.dropped == 0);
        let sizes = |round: &SolvedRound| Vec::from_iter(round.layers.iter().map(|layer| layer.boards));
        // Two rounds that had room for every board that they tried, and found the same, leave nothing to a wider one.
        // That is not so for scouts, which all try the same.
        let has_ended = |guide: &SolvedRound| {
            !is_scout(rules, round.width)
                && is_whole(guide)
                && is_whole(&round)
                && guide.answer == round.answer
                && sizes(guide) == sizes(&round)
        };
        let next = self.widths_left(u64::MAX).nth(1);
        let width = next.filter(|_| !self.guide.as_ref().is_some_and(has_ended)).unwrap_or(u64::MAX);
        let is_worse = self.guide.is_some() && self.bound.is_some_and(|best| least(best) > least(bound));
        let (guide, bound, is_in_spare_table) = match is_worse {
            true => (self.guide.clone(), self.bound, self.is_in_spare_table),
            false => (Some(round), Some(bound), !self.is_in_spare_table),
        };
        Self { width, is_in_spare_table, bound, guide, ..Self::default() }
    }

    /// As if the guide, of this width, were the round in hand.
    pub(crate) fn of_guide(&self, width: u64) -> Self {
        Self { width, is_in_spare_table: !self.is_in_spare_table, ..Self::default() }
    }

    pub(crate) fn table(&self) -> &'static str {
        if self.is_in_spare_table { SPARE_TABLE } else { TABLE }
    }

    pub(crate) fn guide_table(&self) -> &'static str {
        if self.is_in_spare_table { TABLE } else { SPARE_TABLE }
    }

    pub(crate) fn undecided(&self) -> f64 {
        self.log_undecided.exp().max(f64::MIN_POSITIVE)
    }

    /// This share of a layer's inflow has won. Not all games pass through the layer, so it counts for at most half.
    pub(crate) fn note_wins(&mut self, share: f64) {
        self.log_undecided += (-share.min(0.5)).ln_1p();
    }
}

fn least(worth: Worth) -> Chance {
    match worth {
        Worth::Probability(least) | Worth::Bounds(least, _) => least,
        Worth::Score(_) => unreachable!("a region is grown for a target"),
    }
}
