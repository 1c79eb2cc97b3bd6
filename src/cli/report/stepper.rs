//! Lost games, a board at a time.

use library::Tile;
use library::answers::Line;
use library::games::Rules;
use library::runs::verdict::line_to_show;
use maud::{Markup, html};

use super::finding::Finding;
use super::words;
use crate::cli::stepper::Stepper;

const MOST_GAMES: usize = 24;
/// Of a longer game only the end is shown.
const MOST_STEPS: usize = 200;

pub fn games(findings: &[Finding]) -> Option<Markup> {
    let mut games =
        Vec::from_iter(findings.iter().filter_map(|finding| Some((finding, finding.lost_game()?))));
    games.sort_by_key(|(finding, line)| {
        (
            std::cmp::Reverse(finding.rules.shape.cells()),
            !line.forced,
            line.turns.len() > MOST_STEPS,
            finding.rules.target,
        )
    });
    games.dedup_by_key(|(finding, _)| finding.rules.setup());
    let to_show = |(finding, line)| Some((finding, to_show(finding, line, findings)?));
    let mut unshown = games.into_iter();
    let games = Vec::from_iter(unshown.by_ref().filter_map(to_show).take(MOST_GAMES));
    (!games.is_empty()).then(|| html! {
        p {
            "Games in which an opponent chooses the new tiles, and wins. The player's moves need not be the "
            "best. Each board shows a move and the new tile that follows it. Step through them with the buttons, and after that with the arrow keys."
        }
        @for (number, (finding, line)) in games.iter().enumerate() {
            details open[number == 0] {
                summary {
                    (words::game(&finding.rules, &words::unweighted_variant(&finding.rules))) ": "
                    (if line.forced { "a game from the proof" } else { "an illustration, and no part of the proof" })
                    " (" (finding.name) ")"
                }
                (steps(number, line))
            }
        }
        @if unshown.len() > 0 { p { "Left out: " (unshown.len()) " more, on boards that are no larger." } }
    })
}

/// The finding's game, unless it is an illustration that ends below a tile which any of the findings proves.
fn to_show(finding: &Finding, line: &Line, findings: &[Finding]) -> Option<Line> {
    let game = |rules: &Rules| (rules.shape, rules.from, words::unweighted_variant(rules));
    let own = game(&finding.rules);
    let alike =
        findings.iter().filter(|other| other.rules.shape == finding.rules.shape && game(&other.rules) == own);
    let certain = alike.filter_map(|other| other.guarantee()?.least).max();
    let most = finding.guarantee().and_then(|guarantee| Tile::try_from(guarantee.most?).ok());
    let rules = finding.rules.with_target(most.map_or(finding.rules.target, Tile::doubled));
    line_to_show(line, &rules, certain.and_then(|tile| tile.try_into().ok()))
}

fn steps(game: usize, line: &Line) -> Markup {
    let last = line.turns.len();
    let stepper = Stepper {
        name: format!("game-{game}-"),
        steps: last.saturating_sub(MOST_STEPS)..=last,
        has_focus: false,
    };
    let step = |step: usize| {
        let (caption, board) = match step.checked_sub(1).map(|at| &line.turns[at]) {
            Some(turn) => (format!("Move {step} of {last}: {}", turn.towards), &turn.board),
            None => ("The start".into(), &line.start),
        };
        let ending = if step == last { ". The game is lost." } else { "" };
        stepper.step(step, &(caption + ending), board, None, html! {})
    };
    html! { div.steps { @for step in stepper.steps.clone().map(step) { (step) } } }
}
