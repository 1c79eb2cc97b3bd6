//! The values of moves in words.

use expectimax::{Chance, Worth};
use library::advisor::{Advice, MoveValue, Status};
use rules::Move;

use super::common::{in_full, number};

/// In full, since rounding could move a bound the wrong way.
pub fn between(least: Chance, most: Chance) -> String {
    format!("at least {} and at most {}", in_full(least.to_win_at_least()), in_full(most.to_win_at_most()))
}

pub fn value(value: MoveValue) -> String {
    match value {
        MoveValue::Verdict(verdict) => verdict.to_string(),
        MoveValue::Worth(Worth::Probability(chance)) => {
            format!("{:18}  (losing: {})", number(chance.to_win()), number(chance.to_lose()))
        }
        MoveValue::Worth(Worth::Bounds(least, most)) => between(least, most),
        MoveValue::Worth(Worth::Score(score)) => number(score),
    }
}

/// What a move gave up against the best one.
pub fn cost(played: Move, advice: &Advice) -> String {
    let worth = |towards| match advice.value(towards)? {
        MoveValue::Worth(worth) => Some(worth),
        MoveValue::Verdict(_) => None,
    };
    let best = advice.best.and_then(|best| Some((best, worth(best)?)));
    let (Some(own), Some((best, top))) = (worth(played), best) else {
        let is_uncovered = advice.status == Status::NotCovered && advice.value(played).is_none();
        return format!(
            "You moved {played}.{}",
            if is_uncovered { " The run does not cover that position." } else { "" }
        );
    };
    let short = |number: f64| in_full(format!("{number:.3e}").parse().unwrap_or(number));
    let (lost, left) = match (own, top) {
        (Worth::Score(own), Worth::Score(top)) => (top - own, format!("{own:.1} points to come")),
        (Worth::Probability(own), Worth::Probability(top)) if own.to_win() > 0.5 => {
            (own.to_lose() - top.to_lose(), format!("chance of losing {}", short(own.to_lose())))
        }
        (Worth::Probability(own), Worth::Probability(top)) => {
            (top.to_win() - own.to_win(), format!("chance {}", short(own.to_win())))
        }
        (Worth::Bounds(own, _), Worth::Bounds(top, _)) => {
            (top.to_win() - own.to_win(), format!("lower bound {}", short(own.to_win())))
        }
        _ => unreachable!("a run has one kind of value"),
    };
    match own == top {
        true => format!("{played} was best, at no cost. Now: {left}."),
        false => format!("{played} cost {}, against {best}. Now: {left}.", short(lost)),
    }
}
