//! Lost games, a board at a time. Each step is a radio button, so clicks and arrow keys work with no script.

use library::verdict::Line;
use maud::{Markup, html};
use rules::{Grid, Rules, Tile, notation};

use super::finding::Finding;
use super::words;

const MOST_GAMES: usize = 24;
/// Of a longer game only the end is shown.
const MOST_STEPS: usize = 200;

pub fn games(findings: &[Finding]) -> Option<Markup> {
    let mut games =
        Vec::from_iter(findings.iter().filter_map(|finding| Some((finding, finding.saved.line.as_ref()?))));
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
    line.to_show(&rules, certain.and_then(|tile| tile.try_into().ok()))
}

fn steps(game: usize, line: &Line) -> Markup {
    let (last, id) = (line.turns.len(), |step: usize| format!("game-{game}-{step}"));
    let first = last.saturating_sub(MOST_STEPS);
    html! { div.steps {
        @for step in first..=last {
            @let turn = step.checked_sub(1).map(|at| &line.turns[at]);
            input type="radio" name={ "game-" (game) } id=(id(step)) aria-label={ "move " (step) } checked[step == first];
            div.step {
                p {
                    @for (name, to) in [("first", first), ("back", step.saturating_sub(1).max(first)), ("next", last.min(step + 1)), ("last", last)] {
                        label for=[(to != step).then(|| id(to))] { (name) }
                    }
                    span {
                        @if let Some(turn) = turn { "Move " (step) " of " (last) ": " (turn.towards) } @else { "The start" }
                        @if step == last { ". The game is lost." }
                    }
                }
                @if let Ok(grid) = notation::parse(turn.map_or(&line.start, |turn| &turn.board), None) { (board(&grid)) }
            }
        }
    } }
}

fn board(grid: &Grid) -> Markup {
    let columns = grid.shape().columns();
    html! { div.wide { table.board {
        @for row in 0..grid.shape().rows() { tr {
            @for cell in row * columns..(row + 1) * columns {
                @match grid.get(cell) {
                    Some(tile) => td.tile style={ "--level:" (tile.exponent()) } { (tile) },
                    None => td.gap {},
                }
            }
        } }
    } } }
}
