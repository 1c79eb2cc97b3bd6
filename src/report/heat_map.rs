//! The guaranteed tile by board and rules, from every verdict that bounds it.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::findings::{Finding, Findings};

pub fn table(findings: &Findings) -> Option<Markup> {
    let (mut brackets, mut variants) = (BTreeMap::new(), BTreeSet::new());
    for (finding, (least, most)) in
        findings.list.iter().filter_map(|finding| Some((finding, bracket(finding)?)))
    {
        let (shape, variant) = (finding.rules.shape, finding.variant(&["board", "target"]));
        let column = (variant.len(), variant);
        variants.insert(column.clone());
        let known: &mut (u64, u64) = brackets
            .entry((!shape.is_line(), shape.cells(), shape))
            .or_insert_with(BTreeMap::new)
            .entry(column)
            .or_insert((least, most));
        *known = (known.0.max(least), known.1.min(most));
    }
    (!brackets.is_empty()).then(|| html! {
        p { "Whatever tiles appear, the player reaches this tile and can be kept from the next. A striped cell is not settled by these results." }
        div.wide { table #heat-map {
            tr {
                th { "board" }
                @for (_, variant) in &variants { th { (if variant.is_empty() { "classic" } else { variant }) } }
            }
            @for ((.., shape), row) in &brackets {
                tr {
                    th { (shape) }
                    @for variant in &variants {
                        @match row.get(variant) {
                            None => td {},
                            Some(&(least, most)) => td.tile.open[least != most] style={ "--level:" (least.max(1).ilog2()) } {
                                (least) @if least != most { " to " (most) }
                            },
                        }
                    }
                }
            }
        } }
    })
}

/// The least and the most that this result leaves for the guaranteed tile. One position says nothing of a board.
fn bracket(Finding { rules, json, .. }: &Finding) -> Option<(u64, u64)> {
    let (least, most, target) =
        (rules.tile_at_start().value(), rules.tile_ceiling().value(), rules.target.value());
    match json["verdict"].as_str() {
        _ if rules.from.is_some() => None,
        Some("always") => Some((target, most)),
        Some("not-always") => Some((least, most.min(target / 2))),
        _ if json["question"].is_null() || json["question"] == "guaranteed-tile" => {
            json["at_least"].as_u64().zip(json["at_most"].as_u64())
        }
        _ => None,
    }
}
