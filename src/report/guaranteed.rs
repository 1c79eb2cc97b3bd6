//! The largest tile that is always reached, by board and rules, from every verdict that bounds it.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use rules::Shape;

use super::finding::{Finding, Guarantee};
use super::words;

/// Lines come before other boards, and small boards before large ones.
type Row = (bool, usize, Shape);

pub struct Guarantees<'a>(BTreeMap<Row, BTreeMap<Vec<String>, Known<'a>>>);

/// For one board and one set of rules, the results that give the best bounds.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub guarantee: Guarantee,
    pub lower_source: Option<&'a Finding>,
    pub upper_source: Option<&'a Finding>,
}

impl<'a> Guarantees<'a> {
    /// Fails if two results contradict each other. Neither could then be shown as true.
    pub fn new(findings: &'a [Finding]) -> Result<Self, String> {
        let mut rows = BTreeMap::<Row, BTreeMap<_, Known>>::new();
        // One position says nothing of a board.
        for finding in findings.iter().filter(|finding| finding.rules.from.is_none()) {
            let Some(Guarantee { least, most }) = finding.guarantee() else { continue };
            let (shape, variant) = (finding.rules.shape, words::unweighted_variant(&finding.rules));
            let row = rows.entry((!shape.is_line(), shape.cells(), shape)).or_default();
            let known = row.entry(variant.clone()).or_default();
            if least > known.guarantee.least {
                (known.guarantee.least, known.lower_source) = (least, Some(finding));
            }
            if most.is_some_and(|most| known.guarantee.most.is_none_or(|known| most < known)) {
                (known.guarantee.most, known.upper_source) = (most, Some(finding));
            }
            if let (Some(lower), Some(upper)) = (known.lower_source, known.upper_source)
                && known.guarantee.least > known.guarantee.most
            {
                return Err(format!(
                    "the results in {} and {} contradict each other on the tile that is always reached on {}. \
                     Compute them afresh, or move one away",
                    lower.name,
                    upper.name,
                    words::game(&finding.rules, &variant)
                ));
            }
        }
        Ok(Self(rows))
    }

    /// Each board that has a verdict under the classic rules.
    pub fn classic(&self) -> impl Iterator<Item = (Shape, Known<'a>)> {
        self.0.iter().filter_map(|(&(.., shape), row)| Some((shape, *row.get(&[][..])?)))
    }

    pub fn table(&self) -> Option<Markup> {
        let variants =
            BTreeSet::from_iter(self.0.values().flat_map(BTreeMap::keys).map(|rules| (rules.len(), rules)));
        (!self.0.is_empty()).then(|| html! {
            p {
                "The best player reaches this tile whatever new tiles appear, and can be kept from the next. "
                "Each column changes some rules. A dashed cell gives a range, because these results do not "
                "settle it. A blank cell was not asked."
            }
            div.wide { table #heat-map {
                tr {
                    th { "board" }
                    @for (_, variant) in &variants {
                        th { @if variant.is_empty() { "classic rules" } @else { (variant.join("; ")) } }
                    }
                }
                @for ((.., shape), row) in &self.0 {
                    tr {
                        th { (shape) }
                        @for &(_, variant) in &variants {
                            @match row.get(variant).map(|known| known.guarantee) {
                                None => td {},
                                Some(Guarantee { least: Some(tile), most }) if most == Some(tile) => {
                                    td.tile style={ "--level:" (tile.ilog2()) } { (tile) }
                                },
                                Some(open) => td.open { (words::guarantee(open)) },
                            }
                        }
                    }
                }
            } }
        })
    }
}
