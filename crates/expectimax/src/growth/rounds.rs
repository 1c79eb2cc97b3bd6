//! The order of the rounds, and how far a grown region is. [`Growth`] is part of the checkpoint's format.
//!
//! Every run takes the same rounds, and the width that was asked for only says where to stop. The answer is the best
//! round's. So a larger width never gives a worse bound.

use rules::Rules;
use serde::{Deserialize, Serialize};
use store::Extent;

use super::judge;
use super::scouting::{is_long, is_scout, is_very_long};
use crate::snapshot::{Layer, TABLE};
use crate::value::{Chance, Worth};

/// While a region grows, the guide is in one of this and [`TABLE`], and the round in hand in the other.
pub const SPARE_TABLE: &str = "round.table";

/// No layer keeps a board with less than this share of the merit that the most crowded layer demanded.
/// That ends the layers soon after nearly all games are won.
const LEAST_MERIT: f32 = 1.0 / 256.0;
/// The same in an *uneven* round. A wide region of a long game loses most of its games in the few layers where a merge of
/// large tiles has emptied the board. So only those come near the round's width.
const LEAST_MERIT_IF_UNEVEN: f32 = 0.25;
/// The forecast for an uneven round must come from a round with a guide, so these are wider than any scout.
const WIDEST_EVEN_ROUND: u64 = 10_000;
const WIDEST_EVEN_ROUND_IF_VERY_LONG: u64 = 30_000;
/// The share of its width that an uneven round fills. It is from 0.15 to 0.7 on 4x4.
const UNEVEN_FILL: f64 = 0.3;
/// The merit that the most crowded layer demands falls with this power of the width, as measured for 2048 on 4x4.
const CUT_POWER: f64 = 2.5;

fn is_uneven(rules: &Rules, width: u64) -> bool {
    is_long(rules)
        && width > if is_very_long(rules) { WIDEST_EVEN_ROUND_IF_VERY_LONG } else { WIDEST_EVEN_ROUND }
}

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
    /// in any layer as a share of all games. An uneven round starts with a forecast of that.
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
    fn widths_left(&self, most: u64) -> impl Iterator<Item = u64> {
        let later = widths().filter(|&width| width > self.width);
        std::iter::once(self.width).chain(later).take_while(move |&width| width <= most)
    }

    /// The boards of those rounds, for each one of the last round.
    pub fn work_left(&self, most: u64, rules: &Rules) -> f64 {
        let all: f64 = self.widths_left(most).map(|width| Self::mean_width(width, rules)).sum();
        all / Self::mean_width(Self::last_width(most), rules)
    }

    /// The rounds, up to this width, whose time goes mostly to the look-ahead.
    pub fn widths_with_deep_look(most: u64, rules: &Rules) -> impl Iterator<Item = u64> {
        widths().take_while(move |&width| width <= most && judge::depth(rules, width) > 1)
    }

    /// The boards of the rounds after the one in hand, for each one of that.
    pub(crate) fn later_work(&self, most: u64, rules: &Rules) -> f64 {
        let later = self.widths_left(most).skip(1).map(|width| Self::mean_width(width, rules));
        later.sum::<f64>() / Self::mean_width(self.width, rules)
    }

    /// About how many boards a layer of such a round has on average.
    pub fn mean_width(width: u64, rules: &Rules) -> f64 {
        width as f64 * if is_uneven(rules, width) { UNEVEN_FILL } else { 1.0 }
    }

    /// That of the widest round with at most so many boards a layer.
    pub fn last_width(most: u64) -> u64 {
        widths().take_while(|&width| width <= most).last().unwrap_or(1)
    }

    /// The width of the round whose bound this is.
    pub fn best_width(&self) -> Option<u64> {
        self.guide.as_ref().map(|guide| guide.width)
    }

    /// Whether a region that was to end at the width `planned` can end at another, as if that had been asked.
    pub fn can_change_width(&self, planned: u64) -> bool {
        // Past its last round it may have begun to rename its files. Older versions took other rounds.
        self.width <= planned && Self::last_width(self.width) == self.width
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
        let highest_cut = if is_uneven(rules, width) { self.forecast_cut(&round, width) } else { 0.0 };
        let is_worse = self.guide.is_some() && self.bound.is_some_and(|best| least(best) > least(bound));
        let (guide, bound, is_in_spare_table) = match is_worse {
            true => (self.guide.clone(), self.bound, self.is_in_spare_table),
            false => (Some(round), Some(bound), !self.is_in_spare_table),
        };
        Self { width, is_in_spare_table, bound, guide, highest_cut, ..Self::default() }
    }

    /// The merit that the most crowded layer will demand at this width, going by the round that has just ended.
    fn forecast_cut(&self, round: &SolvedRound, width: u64) -> f64 {
        let widest = round.layers.iter().map(|layer| layer.boards).max().unwrap_or(0);
        let demanded = match () {
            () if widest == round.width => self.highest_cut,
            () if widest > round.width / 2 => self.highest_cut * f64::from(LEAST_MERIT_IF_UNEVEN),
            // The game is small, and should get all its boards.
            () => 0.0,
        };
        demanded * (widest as f64 / width as f64).powf(CUT_POWER)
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

    /// That a board of the next layer needs, as a share of the layer's inflow.
    pub(crate) fn least_merit(&self, rules: &Rules) -> f32 {
        let share = if is_uneven(rules, self.width) { LEAST_MERIT_IF_UNEVEN } else { LEAST_MERIT };
        (self.highest_cut / self.undecided()) as f32 * share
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_that_was_nearly_full_still_gives_a_forecast() {
        let forecast = |boards| {
            let (keys, forgotten) = Default::default();
            let layer = Layer { sum: 8, boards, dropped: 1, keys, values: None, tally: None, forgotten };
            let answer = Worth::Probability(Chance::WON);
            let round = SolvedRound { width: 50_000, answer, layers: vec![layer], bytes: 0 };
            Growth { highest_cut: 1.0, ..Growth::default() }.forecast_cut(&round, 160_000)
        };
        assert!((forecast(50_000) - 0.054_591_5).abs() < 1e-6);
        assert!((forecast(40_000) - 1.0 / 128.0).abs() < 1e-12);
        assert_eq!(forecast(25_000), 0.0);
    }
}
