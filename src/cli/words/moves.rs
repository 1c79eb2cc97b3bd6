//! The values of moves in words, and as JSON.

use library::games::ChosenBy;
use library::text::digits;
use library::{Advice, Advisor, Chance, Grid, Measure, MoveValue, Tile, Worth};
use serde_json::{Map, Value, json};

use super::common::{number, winning_tile};

pub fn between(least: Chance, most: Chance) -> String {
    digits::between(least.to_win_at_least(), most.to_win_at_most(), digits::ALL)
}

pub fn already_won(board: &Grid, target: Tile) -> String {
    format!("The game is already won: it has {}.", winning_tile(board, target))
}

pub fn value(value: MoveValue) -> String {
    match value {
        MoveValue::Verdict(verdict) => verdict.to_string(),
        MoveValue::Worth(Worth::Probability(chance)) => {
            format!("{:18}  (losing: {})", number(chance.to_win()), number(chance.to_lose()))
        }
        MoveValue::Worth(Worth::Bounds(least, most)) => between(least, most),
        MoveValue::Worth(Worth::Score(score)) => number(score),
        MoveValue::Estimate(outlook) => format!("about {:.4}", outlook.estimate()),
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
    match advisor.measure() {
        Measure::Score => json["target"] = Value::Null,
        Measure::AtLeast if advisor.gives_lower_bounds() => json["moves_are"] = "lower-bounds".into(),
        Measure::AtLeast => {
            json["moves_are"] = "lower-bounds".into();
            json["upper_bounds"] = by_move(other_value).into();
        }
        Measure::Probability => json["moves_losing"] = by_move(other_value).into(),
        Measure::Verdict => {}
        Measure::Estimate => {
            json["target"] = json!(Some(advisor.rules.target).filter(|&tile| tile != Tile::OUT_OF_REACH));
            json["measure"] = json!(Measure::Estimate);
            json["moves_are"] = "estimates".into();
            json["best_by"] = json!(advice.best.and(Some(ChosenBy::Lookahead)));
        }
    }
    json
}

/// The verdict, the chance to win or its lower bound, the score, or the outlook.
pub fn main_value(value: Option<MoveValue>) -> Value {
    match value {
        Some(MoveValue::Verdict(verdict)) => json!(verdict),
        Some(MoveValue::Worth(Worth::Probability(chance))) => json!(chance.to_win()),
        Some(MoveValue::Worth(Worth::Bounds(least, _))) => json!(least.to_win_at_least()),
        Some(MoveValue::Worth(Worth::Score(score))) => json!(score),
        Some(MoveValue::Estimate(outlook)) => json!(outlook.estimate()),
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
