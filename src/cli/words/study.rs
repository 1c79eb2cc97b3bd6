//! The study of one position, in words and as JSON.

use library::games::{Bound, Choice, ChosenBy, Study};
use library::text::digits::in_full;
use library::text::join;
use library::{Chance, Move, Outlook};
use serde_json::{Map, Value, json};

use super::common::counted;
use crate::cli::draw;

const RISK: &str = "The look-ahead proves nothing. It rates a move as the best-looking one plus so much risk of losing on the spot.";

pub fn in_words(study: &Study) -> Vec<Option<String>> {
    let board = Some(draw::position(study.position));
    let Some(choice) = study.best() else {
        return vec![board, Some("The game is lost: there is no move.".into())];
    };
    let bounds = || study.moves.iter().filter_map(|(_, bound)| *bound);
    if let Some(moves) =
        study.estimates.ends_within.filter(|_| bounds().all(|bound| bound.chance == Chance::LOST))
    {
        let end = format!("the game ends within {}, whatever tiles appear", counted(moves.into(), "move"));
        return vec![board, Some(format!("Move {}. But after any move {end}.", choice.towards))];
    }
    let row = |towards: &str, risk: &str, bound: &str| format!("  {towards:5}  {risk:14}  {bound}");
    let heading = row("", "estimated risk", &format!("proved chance of {}", goal(study)));
    let rows = study.moves.iter().map(|&(towards, bound)| {
        let risk = format!("+{:.2}%", 100.0 * study.estimates.risk(towards).unwrap_or_default());
        row(&towards.to_string(), &risk, &proved(bound))
    });
    let table = join([heading].into_iter().chain(rows), "\n");
    vec![board, Some(headline(study, choice)), Some(table), Some(RISK.into()), assumptions(study)]
}

fn goal(study: &Study) -> String {
    if study.is_another { format!("a new {}", study.target) } else { study.target.to_string() }
}

fn headline(study: &Study, Choice { towards, by }: Choice) -> String {
    let goal = goal(study);
    let is_certain =
        |(_, bound): &&(Move, Option<Bound>)| bound.is_some_and(|bound| bound.chance == Chance::WON);
    let look = counted(study.estimates.depth.into(), "move");
    let why = match (by, study.moves.iter().filter(is_certain).count()) {
        (ChosenBy::Proof, 0) => format!("No move has a better chance of {goal}: that is proved."),
        (ChosenBy::Proof, 1) => format!("It is proved to make {goal} whatever tiles appear."),
        (ChosenBy::Proof, _) => format!(
            "It is proved to make {goal} whatever tiles appear. Of the moves that are, the look-ahead likes it best."
        ),
        (ChosenBy::Lookahead, _) if study.estimates.best() != Some(towards) => format!(
            "A look-ahead of {look} chose it, among the moves that nearly always make {goal}. It is not proved to be the best."
        ),
        (ChosenBy::Lookahead, _) => {
            format!("A look-ahead of {look} chose it. It is not proved to be the best.")
        }
    };
    format!("Move {towards}. {why}")
}

fn proved(bound: Option<Bound>) -> String {
    match bound {
        None => "no bound".into(),
        Some(Bound { moves_a_kept_tile: true, .. }) => "not studied: it moves a kept tile".into(),
        Some(Bound { wins_within: Some(moves), .. }) => {
            format!("1, within {}", counted(moves.into(), "move"))
        }
        Some(bound) => format!("at least {}", in_full(bound.chance.to_win_at_least())),
    }
}

fn assumptions(study: &Study) -> Option<String> {
    if study.moves.iter().any(|(_, bound)| bound.is_none()) {
        return Some(match study.obstacle {
            Some(why) => format!("Only forced wins were looked for, since {why}."),
            None => "The bounds need a longer --time-limit, or more --memory.".into(),
        });
    } else if study.is_exact {
        return Some("The game was solved whole, so the bounds are the real odds but for rounding.".into());
    }
    let width = study.moves.iter().filter_map(|(_, bound)| bound.as_ref()?.grow).max();
    let limits = [
        (!study.kept.is_empty()).then(|| format!("keeps {} in the corner", join(&study.kept, ", "))),
        width.map(|boards| {
            format!(
                "loses on leaving the boards that were solved, at most {boards} for each sum of the tiles"
            )
        }),
    ];
    let limits = Some(join(limits.into_iter().flatten(), ", and ")).filter(|limits| !limits.is_empty())?;
    let more = if width.is_some() { " A longer --time-limit raises the bounds." } else { "" };
    Some(format!(
        "The bounds are for a player who {limits}. The real odds may be far higher, and in another order.{more}"
    ))
}

pub fn to_json(study: &Study) -> Value {
    let by_move = |field: &dyn Fn(Move, Option<Bound>) -> Value| {
        Map::from_iter(
            study.moves.iter().map(|&(towards, bound)| (towards.to_string(), field(towards, bound))),
        )
    };
    let choice = study.best();
    json!({
        "position": study.position.to_string(),
        "status": study.status,
        "best": choice.map(|choice| choice.towards),
        "best_by": choice.map(|choice| choice.by),
        "moves": by_move(&|_, bound| json!(bound.map(|bound| bound.chance.to_win_at_least()))),
        "moves_are": "lower-bounds",
        "estimates": by_move(&|towards, _| json!(study.estimates.outlook(towards).map(Outlook::estimate))),
        "depth": study.estimates.depth,
        "ends_within": study.estimates.ends_within,
        "target": study.target,
        "target_is_another": study.is_another,
        "kept": study.kept,
        "assumed": by_move(&|_, bound| json!(bound)),
    })
}
