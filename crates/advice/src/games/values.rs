//! The values of moves as plain numbers: the one form that reviews, agents, exports and Python share.

use expectimax::Worth;
use rayon::prelude::*;
use results::Verdict;
use rules::{Grid, Move};
use runtime::error::Result;

use crate::advisor::{Advice, Advisor, Measure, MoveValue, Status};
use crate::large_tiles::as_in_table;

/// Positions whose advice, which is several times as large as their values, one thread holds at a time.
const PART: usize = 1 << 14;
/// A move that gives up less than this share of the best value is no mistake. The two values then differ in the
/// eighth digit at most, which is well above the rounding by which moves of equal worth can differ.
const NEGLIGIBLE: f64 = 1e-7;
/// The look-ahead calls a move a mistake only if it gives up more than this share of the best outlook. Looks of
/// different depths often disagree by less.
const WITHIN_ESTIMATE: f64 = 0.01;

/// What a run proves, or the look-ahead estimates, of a move that it has a value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    /// No other move is better. For estimates: none is clearly better.
    Best,
    /// Its upper bound is below another move's lower bound.
    Mistake,
    /// The values are bounds, and leave both open.
    Unproved,
}

/// What a run says of one position.
#[derive(Clone, Copy, Debug)]
pub struct Values {
    /// In the order of `Move::ALL`, with NaN where the run has no value. Of two bounds, it is the lower.
    pub moves: [f64; 4],
    /// The most that each move can be worth, with NaN for an illegal one.
    at_most: [f64; 4],
    /// The move with the highest value. `None` if it is unknown, or if every value is 0.
    pub best: Option<Move>,
    pub status: Status,
    pub measure: Measure,
    /// The legal moves that the run's player may not make, as they leave its formation or region.
    forbidden: [bool; 4],
}

impl Values {
    const UNKNOWN: Self = Self {
        moves: [f64::NAN; 4],
        at_most: [f64::NAN; 4],
        best: None,
        status: Status::NotCovered,
        measure: Measure::Probability,
        forbidden: [false; 4],
    };

    fn unknown(advisor: &Advisor) -> Self {
        Self { measure: advisor.measure(), ..Self::UNKNOWN }
    }

    pub fn of(advisor: &Advisor, state: &Grid) -> Result<Self> {
        let Some(state) = as_in_table(&advisor.rules, state) else { return Ok(Self::unknown(advisor)) };
        Ok(Self::from_advice(advisor, &advisor.advise(&state)?))
    }

    /// The same for many positions, on the threads of the caller's pool.
    pub fn of_all(advisor: &Advisor, states: &[Grid]) -> Result<Vec<Self>> {
        // Tables are stored by tile sum, so in this order each thread reads its own part of the file, once.
        let in_table = |place: usize| as_in_table(&advisor.rules, &states[place]);
        let sum_and_place = |place| Some((in_table(place)?.sum(), place));
        let mut order: Vec<_> = (0..states.len()).filter_map(sum_and_place).collect();
        order.sort_unstable();
        let of_part = |part: &[(u64, usize)]| {
            let sorted = Vec::from_iter(part.iter().filter_map(|&(_, place)| in_table(place)));
            Ok(Vec::from_iter(
                advisor.advise_batch(&sorted)?.iter().map(|advice| Self::from_advice(advisor, advice)),
            ))
        };
        let parts: Vec<_> = order.par_chunks(PART).map(of_part).collect::<Result<_>>()?;
        let mut all = vec![Self::unknown(advisor); states.len()];
        for (values, (_, place)) in parts.into_iter().flatten().zip(order) {
            all[place] = values;
        }
        Ok(all)
    }

    fn from_advice(advisor: &Advisor, advice: &Advice) -> Self {
        let number = |towards| match advice.value(towards) {
            Some(MoveValue::Worth(Worth::Probability(chance))) => chance.to_win(),
            Some(MoveValue::Worth(Worth::Bounds(least, _))) => least.to_win_at_least(),
            Some(MoveValue::Worth(Worth::Score(score))) => score,
            Some(MoveValue::Estimate(outlook)) => outlook.estimate(),
            Some(MoveValue::Verdict(Verdict::Always)) => 1.0,
            Some(MoveValue::Verdict(Verdict::NotAlways)) => 0.0,
            Some(MoveValue::Verdict(Verdict::Unknown)) | None => f64::NAN,
        };
        let forbidden = Move::ALL.map(|towards| advice.forbidden.contains(&towards));
        let mut at_most = [f64::NAN; 4];
        for &(towards, value) in &advice.moves {
            at_most[towards as usize] = match value {
                Some(MoveValue::Worth(Worth::Bounds(_, most))) => most.to_win_at_most(),
                // To leave a formation loses its game. Outside a region the real game goes on.
                None if forbidden[towards as usize] && !advisor.rules.is_restricted() => 0.0,
                None | Some(MoveValue::Verdict(Verdict::Unknown)) => match advisor.measure() {
                    Measure::Score => f64::INFINITY,
                    _ => 1.0,
                },
                Some(_) => number(towards),
            };
        }
        Self {
            moves: Move::ALL.map(number),
            at_most,
            best: advice.best,
            status: advice.status,
            measure: advisor.measure(),
            forbidden,
        }
    }

    pub fn get(&self, towards: Move) -> Option<f64> {
        Some(self.moves[towards as usize]).filter(|value| !value.is_nan())
    }

    /// The value of the position, which is that of its best move. `None` once the game is over.
    pub fn top(&self) -> Option<f64> {
        (self.status == Status::Covered).then(|| self.moves.into_iter().fold(0.0, f64::max))
    }

    pub fn forbids(&self, towards: Move) -> bool {
        self.forbidden[towards as usize]
    }

    /// The most that the move can be worth. For an exact value, that is the value.
    pub fn at_most(&self, towards: Move) -> Option<f64> {
        Some(self.at_most[towards as usize]).filter(|value| !value.is_nan())
    }

    /// The least that the move can be worth. `None` if the run does not cover it.
    fn at_least(&self, towards: Move) -> Option<f64> {
        self.get(towards).or(self.forbids(towards).then_some(0.0))
    }

    /// The least and the most by which this move can fall short of the best one.
    pub fn regret_bounds(&self, towards: Move) -> Option<(f64, f64)> {
        let others = Move::ALL.into_iter().filter(|&other| other != towards);
        let best_other = others.filter_map(|other| self.at_most(other)).fold(0.0, f64::max);
        let least = self.top()? - self.at_most(towards)?;
        let most = best_other - self.at_least(towards)?;
        Some((least.max(0.0), most.max(0.0)))
    }

    /// How much less this move is worth than the best one. `None` if the run's bounds leave that open.
    pub fn regret(&self, towards: Move) -> Option<f64> {
        let (least, most) = self.regret_bounds(towards)?;
        self.is_negligible(most - least).then_some(least)
    }

    /// `None` if the run does not cover the move.
    pub fn grade(&self, towards: Move) -> Option<Grade> {
        let (least, most) = self.regret_bounds(towards)?;
        Some(if !self.is_negligible(least) {
            Grade::Mistake
        } else if self.is_negligible(most - least) {
            Grade::Best
        } else {
            Grade::Unproved
        })
    }

    pub fn is_mistake(&self, towards: Move) -> bool {
        self.grade(towards) == Some(Grade::Mistake)
    }

    fn is_negligible(&self, difference: f64) -> bool {
        let share = if self.measure == Measure::Estimate { WITHIN_ESTIMATE } else { NEGLIGIBLE };
        self.top().is_some_and(|top| difference <= share * top)
    }

    /// The move's value over the best move's, or 1 if it is no mistake. `None` if the run's bounds leave it open.
    pub fn accuracy(&self, towards: Move) -> Option<f64> {
        self.regret(towards).and(self.accuracy_at_most(towards))
    }

    pub fn accuracy_at_most(&self, towards: Move) -> Option<f64> {
        match self.grade(towards)? {
            Grade::Mistake => Some(self.at_most(towards)? / self.top()?),
            Grade::Best | Grade::Unproved => Some(1.0),
        }
    }
}

/// The product of the accuracies of the moves that have values. `None` if there are none, or if bounds leave
/// any of them open: the product of the rest would flatter the player.
pub fn game_accuracy<'a>(moves: impl Iterator<Item = (&'a Values, Move)>) -> Option<f64> {
    let valued = moves.filter(|(values, played)| values.top().and(values.get(*played)).is_some());
    valued.map(|(values, played)| values.accuracy(played)).reduce(|all, each| Some(all? * each?))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_a_mistake_only_when_that_is_proved() {
        // The bounds of left, those of right, and what follows for left.
        for (left, right, grade, accuracy) in [
            ((0.25, 0.25), (0.5, 0.5), Grade::Mistake, Some(0.5)),
            ((0.123_456_781, 0.123_456_781), (0.123_456_789, 0.123_456_789), Grade::Best, Some(1.0)),
            ((0.0, 0.0), (0.0, 0.0), Grade::Best, Some(1.0)),
            ((0.0, 1.0), (0.9, 1.0), Grade::Unproved, None),
            ((0.9, 1.0), (0.0, 1.0), Grade::Unproved, None),
            ((0.0, 1.0), (0.0, 1.0), Grade::Unproved, None),
            ((0.1, 0.2), (0.3, 0.4), Grade::Mistake, None),
            ((0.3, 0.4), (0.1, 0.2), Grade::Best, Some(1.0)),
        ] {
            let values = Values {
                moves: [left.0, right.0, f64::NAN, f64::NAN],
                at_most: [left.1, right.1, f64::NAN, f64::NAN],
                status: Status::Covered,
                ..Values::UNKNOWN
            };
            assert_eq!(values.grade(Move::Left), Some(grade), "{left:?} against {right:?}");
            assert_eq!(values.accuracy(Move::Left), accuracy, "{left:?} against {right:?}");
            assert_eq!(values.regret(Move::Left).is_some(), accuracy.is_some());
        }
    }
}
