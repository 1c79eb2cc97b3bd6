//! The study of one position, in words and as JSON.

use library::games::{Bound, Study};
use library::text::digits::in_full;
use library::text::join;
use library::{Move, Status};
use serde_json::{Map, Value, json};

use super::moves::already_won;
use crate::cli::draw;

pub const OUT_OF_TIME: &str =
    "No bound was found within the limits. Give a longer --time-limit, or more --memory.";

pub fn in_words(study: &Study) -> Vec<Option<String>> {
    let (target, best) = (study.target, study.best());
    let goal = if study.is_another { format!("making a new {target}") } else { target.to_string() };
    let row = |(towards, bound): &(Move, Option<Bound>)| {
        let value = match bound {
            None => "no bound yet".into(),
            Some(bound) if bound.moves_a_kept_tile => "not studied: it moves a kept tile".into(),
            Some(bound) => format!("at least {}", in_full(bound.chance.to_win_at_least())),
        };
        format!("\n  {towards:5}  {value}{}", if best == Some(*towards) { "    <- highest" } else { "" })
    };
    let body = match study.status {
        Status::Won => vec![already_won(&study.position, target)],
        Status::Lost => vec!["The game is lost: there is no move.".into()],
        Status::NotCovered => vec![OUT_OF_TIME.into()],
        Status::Covered => vec![
            format!(
                "Lower bounds on the probability of {goal}:{}",
                String::from_iter(study.moves.iter().map(row))
            ),
            assumptions(study),
        ],
    };
    [draw::position(study.position)].into_iter().chain(body).map(Some).collect()
}

fn assumptions(study: &Study) -> String {
    let width = study.moves.iter().filter_map(|(_, bound)| bound.as_ref()?.grow).max();
    let limits = [
        (!study.kept.is_empty()).then(|| format!("keeps {} in the corner", join(&study.kept, ", "))),
        width.map(|boards| {
            format!(
                "loses on leaving the boards that were solved, at most {boards} for each sum of the tiles"
            )
        }),
    ];
    let is_low =
        |(_, bound): &(Move, Option<Bound>)| bound.is_none_or(|it| it.chance.to_win_at_least() < 0.01);
    let more = match width {
        None => "",
        Some(_) if study.moves.iter().all(is_low) => {
            " Bounds this low say little: the goal may just be too far to study in this time. Give a nearer \
             --target, or a longer --time-limit."
        }
        Some(_) => " A longer --time-limit raises the bounds.",
    };
    match join(limits.into_iter().flatten(), ", and ") {
        none if none.is_empty() => "Nothing was assumed, so these are the real odds but for rounding.".into(),
        limits => format!(
            "They are proved for a player who {limits}. The real odds may be higher, and in another order.{more}"
        ),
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
        "kept": study.kept,
        "assumed": by_move(|bound| json!(bound)),
    })
}
