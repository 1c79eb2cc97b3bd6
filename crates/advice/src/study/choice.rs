//! Which move a study names. Bounds are not equally tight, so they choose only where they settle the matter.

use expectimax::Chance;
use rules::{Move, keywords};

use super::Study;

/// Exact odds that differ by less than this share are equal but for rounding.
const ROUNDING: f64 = 1e-9;
/// From this bound up, the region has held nearly all of good play, and knows more of the goal than the look-ahead.
const NEARLY_CERTAIN: f64 = 0.99;
/// Beside such a move, another stays in the running if its chance of losing is proved to be at most this many times
/// as high, or at most `SLIGHT_LOSS`.
const LOSS_FACTOR: f64 = 2.0;
const SLIGHT_LOSS: f64 = 1e-3;
/// The most risk to the whole game, as the look-ahead rates it, that is taken for the sake of a side goal.
const SIDE_GOAL_RISK: f64 = 1e-3;

keywords! {
    pub enum ChosenBy {
        /// No move has a better chance of the goal. Among several such, the look-ahead took the better game.
        Proof = "proof",
        /// The move is not proved to be the best.
        Lookahead = "look-ahead",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub towards: Move,
    pub by: ChosenBy,
}

impl Study {
    /// `None` only if no move is legal.
    pub fn best(&self) -> Option<Choice> {
        let bounds =
            || self.moves.iter().filter_map(|(towards, bound)| Some((*towards, bound.as_ref()?.chance)));
        let top = bounds().map(|(_, chance)| chance).max().unwrap_or(Chance::LOST);
        let is_settled = top == Chance::WON || self.is_exact && top > Chance::LOST;
        let is_in_running = |&(_, chance): &(Move, Chance)| {
            if is_settled {
                chance.to_win() >= top.to_win() * (1.0 - ROUNDING)
                    && chance.to_lose() <= top.to_lose() * (1.0 + ROUNDING)
            } else {
                top.to_win() >= NEARLY_CERTAIN
                    && chance.to_lose() <= SLIGHT_LOSS.max(LOSS_FACTOR * top.to_lose())
            }
        };
        let favoured = self.estimates.best_of(bounds().filter(is_in_running).map(|(towards, _)| towards));
        let is_worth_it =
            |&towards: &Move| !self.is_side_goal || self.estimates.risk(towards) <= Some(SIDE_GOAL_RISK);
        Some(match favoured.filter(is_worth_it) {
            Some(towards) if is_settled => Choice { towards, by: ChosenBy::Proof },
            favoured => Choice { towards: favoured.or(self.estimates.best())?, by: ChosenBy::Lookahead },
        })
    }
}
