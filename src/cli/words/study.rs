//! The study of one position, in words and as JSON.

use library::advisor::Status;
use library::odds::{Bound, Study};
use rules::Move;
use rules::text::join;
use serde_json::{Map, Value, json};

use super::common::in_full;
use crate::cli::draw;

pub const OUT_OF_TIME: &str =
    "No bound was found within the limits. Give a longer --time-limit, or more --memory.";

pub fn in_words(study: &Study) -> Vec<Option<String>> {
    let (target, best) = (study.target, study.best());
    let goal = if study.is_another { format!("making a new {target}") } else { target.to_string() };
    let row = |(towards, bound): &(Move, Option<Bound>)| {
        let value = bound.map_or("no bound yet".into(), |bound| {
            format!("at least {}", in_full(bound.chance.to_win_at_least()))
        });
        format!("\n  {towards:5}  {value}{}", if best == Some(*towards) { "    <- highest" } else { "" })
    };
    let assumed = |(towards, bound): &(Move, Option<Bound>)| {
        Some(format!("\n  {towards:5}  {}", limits(bound.as_ref()?)))
    };
    let body = match study.status {
        Status::Won => vec![format!("The game is already won: it has {target}.")],
        Status::Lost => vec!["The game is lost: there is no move.".into()],
        Status::NotCovered => vec![OUT_OF_TIME.into()],
        Status::Covered => vec![
            format!(
                "Lower bounds on the probability of {goal}:{}",
                String::from_iter(study.moves.iter().map(row))
            ),
            format!(
                "Each is proved for a player who is held to these limits, so the real odds may be higher, and in another order:{}",
                String::from_iter(study.moves.iter().filter_map(assumed))
            ),
        ],
    };
    [draw::position(&study.position.to_string())].into_iter().chain(body).map(Some).collect()
}

fn limits(Bound { keep, horizon, beam, .. }: &Bound) -> String {
    let limits = [
        keep.map(|least| format!("keep tiles from {least} up in place")),
        horizon.map(|sum| format!("tile sum below {sum}")),
        beam.map(|boards| format!("{boards} boards a sum")),
    ];
    match join(limits.into_iter().flatten(), "; ") {
        none if none.is_empty() => "none: the bound is the real value".into(),
        limits => limits,
    }
}

pub fn to_json(study: &Study) -> Value {
    let by_move = |field: fn(Option<Bound>) -> Value| {
        Map::from_iter(study.moves.iter().map(|&(towards, bound)| (towards.to_string(), field(bound))))
    };
    json!({
        "position": study.position.to_string(),
        "status": study.status,
        "best": study.best(),
        "moves": by_move(|bound| json!(bound.map(|bound| bound.chance.to_win_at_least()))),
        "moves_are": "lower-bounds",
        "target": study.target,
        "target_is_another": study.is_another,
        "assumed": by_move(|bound| json!(bound)),
    })
}
