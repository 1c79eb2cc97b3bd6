//! The values of moves in words, and as JSON.

use expectimax::{Chance, Goal, Worth};
use library::Advisor;
use library::advisor::{Advice, MoveValue, Source, Status};
use rules::{Grid, Move};
use serde_json::{Map, Value, json};

use super::common::{in_full, number};

/// In full, since rounding could move a bound the wrong way.
pub fn between(least: Chance, most: Chance) -> String {
    let at_least = format!("at least {}", in_full(least.to_win_at_least()));
    if most == Chance::WON {
        at_least
    } else {
        format!("{at_least} and at most {}", in_full(most.to_win_at_most()))
    }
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
#[allow(dead_code)]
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

pub fn to_json(advisor: &Advisor, state: &Grid, advice: &Advice) -> Value {
    let by_move = |field: fn(Option<MoveValue>) -> Value| {
        Map::from_iter(advice.moves.iter().map(|&(towards, value)| (towards.to_string(), field(value))))
    };
    let mut json = json!({
        "position": state.to_string(),
        "status": advice.status,
        "best": advice.best,
        "moves": by_move(main_value),
        "target": advisor.rules.target,
    });
    match advisor.source {
        Source::Odds(Goal::Score, _) => json["target"] = Value::Null,
        Source::Odds(..) if advisor.rules.is_restricted() => json["moves_are"] = "lower-bounds".into(),
        Source::Odds(Goal::Bounds { .. }, _) => json["moves_at_most"] = by_move(other_value).into(),
        Source::Odds(..) => json["moves_losing"] = by_move(other_value).into(),
        Source::Proof(..) => {}
    }
    json
}

/// The verdict, the chance to win or its lower bound, or the score.
pub fn main_value(value: Option<MoveValue>) -> Value {
    match value {
        Some(MoveValue::Verdict(verdict)) => json!(verdict),
        Some(MoveValue::Worth(Worth::Probability(chance))) => json!(chance.to_win()),
        Some(MoveValue::Worth(Worth::Bounds(least, _))) => json!(least.to_win_at_least()),
        Some(MoveValue::Worth(Worth::Score(score))) => json!(score),
        None => Value::Null,
    }
}

/// The chance to lose, or the upper bound.
pub fn other_value(value: Option<MoveValue>) -> Value {
    match value {
        Some(MoveValue::Worth(Worth::Probability(chance))) => json!(chance.to_lose()),
        Some(MoveValue::Worth(Worth::Bounds(_, most))) => json!(most.to_win_at_most()),
        _ => Value::Null,
    }
}
