//! The answers that the page opens with: for 4x4 and the line of sixteen, under the classic rules, in words.

use std::collections::BTreeSet;
use std::time::Duration;

use indicatif::HumanDuration;
use library::Shape;
use maud::{Markup, html};

use super::finding::{Chance, Finding, Guarantee};
use super::guaranteed::{Guarantees, Known};
use super::words;

const GOAL: u64 = 2048;
/// These rules only narrow the search. What they give is a bound for the game without them.
const RESTRICTIONS: [&str; 2] = ["keep", "horizon"];

pub fn cards(findings: &[Finding], guarantees: &Guarantees) -> Markup {
    let line = Shape::new(1, 16).expect("a line of sixteen is a board");
    html! { div.cards {
        @for (shape, title) in [(Shape::CLASSIC, "The usual board, 4x4"), (line, "A line of sixteen cells, 1x16")] {
            @let known = guarantees.classic().find(|&(each, _)| each == shape).map(|(_, known)| known);
            @let odds = odds(findings, shape);
            @if known.is_some() || odds.is_some() {
                section.card {
                    h2 { (title) }
                    @if let Some(known) = known { (certainty(known)) }
                    @if let Some(odds) = odds { (odds) }
                    @if let Some(known) = known { (sources(known)) }
                }
            }
        }
    } }
}

fn certainty(Known { guarantee: guarantee @ Guarantee { least, most }, .. }: Known) -> Markup {
    html! {
        p.answer {
            @match most.map(|most| 2 * most) {
                _ if least >= Some(GOAL) => { "A perfect player always reaches " (GOAL) "." },
                Some(GOAL) => { (GOAL) " can be prevented." },
                Some(lost) if lost < GOAL => { (GOAL) " can be prevented, and so can " (lost) "." },
                _ => { "These results do not settle whether " (GOAL) " can be prevented." },
            }
        }
        p {
            @if let Some(most) = most {
                "Whoever chooses the new tiles can keep even a perfect player from " (2 * most) ". "
            }
            @if least.is_some() || most.is_some() {
                "The largest tile that a perfect player always reaches is "
                strong {
                    @match least.zip(most) {
                        Some((least, most)) if 2 * least < most => { "at least " (least) " and at most " (most) },
                        _ => (words::guarantee(guarantee)),
                    }
                }
                "."
            }
        }
    }
}

fn odds(findings: &[Finding], shape: Shape) -> Option<Markup> {
    let classic = findings
        .iter()
        .filter(|each| each.rules.shape == shape && words::variant(&each.rules, &RESTRICTIONS).is_empty());
    let chances =
        Vec::from_iter(classic.filter_map(|each| Some((each.rules.target.value(), each.chance()?))));
    let tiles = BTreeSet::from_iter(chances.iter().map(|&(tile, _)| tile));
    (!tiles.is_empty()).then(|| html! {
        p { "When new tiles are random, as in the real game, a perfect player has these chances:" }
        table.list { @for &tile in &tiles { tr { th { (tile) } td { (words::chance(best_known(&chances, tile))) } } } }
    })
}

/// A tile is at least as likely as any larger one, so every result bounds the others.
fn best_known(chances: &[(u64, Chance)], tile: u64) -> Chance {
    let exact = chances.iter().find(|(each, chance)| *each == tile && chance.least == chance.most);
    exact.map(|&(_, chance)| chance).unwrap_or_else(|| Chance {
        least: chances
            .iter()
            .filter(|(each, _)| *each >= tile)
            .map(|(_, chance)| chance.least)
            .fold(0.0, f64::max),
        most: chances
            .iter()
            .filter(|(each, _)| *each <= tile)
            .map(|(_, chance)| chance.most)
            .fold(1.0, f64::min),
        losing: None,
    })
}

fn sources(known: Known) -> Markup {
    let mut sources = Vec::from_iter([known.upper_source, known.lower_source].into_iter().flatten());
    sources.dedup_by_key(|source| &source.command);
    let time = |seconds| Duration::try_from_secs_f64(seconds).ok().map(HumanDuration);
    html! {
        @for Finding { name, command, seconds, .. } in sources {
            p.source {
                "From " (name)
                @if let Some(time) = seconds.filter(|&seconds| seconds >= 1.0).and_then(time) { ", in about " (time) }
                ": " (words::command(command))
            }
        }
    }
}
