//! The largest tile that is always reached, by board and rules, from every result that bounds it.

use std::collections::{BTreeMap, BTreeSet};

use library::Shape;
use library::games::Rules;
use maud::{Markup, html};

use super::evidence::{Difficulty, Evidence};
use super::finding::{Finding, Guarantee};
use super::words;

/// Lines come before other boards, and small boards before large ones.
type Row = (bool, usize, Shape);

/// Each cell has the rules of one of its verdicts.
pub struct Guarantees<'a>(BTreeMap<Row, BTreeMap<Vec<String>, (&'a Rules, Known<'a>)>>);

/// For one board and one set of rules, the results that give the best bounds.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub guarantee: Guarantee,
    pub lower_source: Option<&'a Finding>,
    pub upper_source: Option<&'a Finding>,
}

impl<'a> Known<'a> {
    /// Takes up bounds that `source` proves for the game of these rules.
    fn narrow(
        &mut self,
        Guarantee { least, most }: Guarantee,
        source: &'a Finding,
        rules: &Rules,
    ) -> Result<(), String> {
        if least > self.guarantee.least {
            self.guarantee.least = least;
            self.lower_source = Some(source);
        }
        if most.is_some_and(|most| self.guarantee.most.is_none_or(|known| most < known)) {
            self.guarantee.most = most;
            self.upper_source = Some(source);
        }
        // The board has no room for a larger tile.
        if self.guarantee.least == Some(rules.tile_ceiling().value()) {
            self.guarantee.most = self.guarantee.most.or(self.guarantee.least);
        }
        match self.lower_source.zip(self.upper_source) {
            Some((lower, upper)) if self.guarantee.least > self.guarantee.most => Err(format!(
                "the results in {} and {} contradict each other on the tile that is always reached on {}. \
                 Compute them afresh, or move one away",
                lower.name,
                upper.name,
                words::game(rules, &words::unweighted_variant(rules))
            )),
            _ => Ok(()),
        }
    }

    fn is_open(&self) -> bool {
        self.guarantee.least.is_none() || self.guarantee.least != self.guarantee.most
    }
}

impl<'a> Guarantees<'a> {
    /// Fails if two results contradict each other. Neither could then be shown as true.
    pub fn new(findings: &'a [Finding]) -> Result<Self, String> {
        let mut rows = BTreeMap::<Row, BTreeMap<_, _>>::new();
        // One position says nothing of a board.
        for finding @ Finding { rules, .. } in findings.iter().filter(|finding| finding.rules.from.is_none())
        {
            let Some(guarantee) = finding.guarantee() else { continue };
            let row = rows.entry((!rules.shape.is_line(), rules.shape.cells(), rules.shape)).or_default();
            let (_, known) =
                row.entry(words::unweighted_variant(rules)).or_insert((&rules.rules, Known::default()));
            known.narrow(guarantee, finding, rules)?;
        }
        let evidence = Vec::from_iter(findings.iter().filter_map(Evidence::of));
        for (rules, known) in
            rows.values_mut().flat_map(BTreeMap::values_mut).filter(|(_, known)| known.is_open())
        {
            let game = Difficulty::of(rules);
            for each in &evidence {
                known.narrow(each.bounds_on(&game), each.source, rules)?;
            }
        }
        Ok(Self(rows))
    }

    /// Each board that has a verdict under the classic rules.
    pub fn classic(&self) -> impl Iterator<Item = (Shape, Known<'a>)> {
        self.0.iter().filter_map(|(&(.., shape), row)| Some((shape, row.get(&[][..])?.1)))
    }

    fn cells(&self) -> impl Iterator<Item = (Shape, &Vec<String>, &(&'a Rules, Known<'a>))> {
        self.0
            .iter()
            .flat_map(|(&(.., shape), row)| row.iter().map(move |(variant, cell)| (shape, variant, cell)))
    }

    /// Names a cell's row in [`Self::runs`].
    fn anchor(&self, shape: Shape, variant: &[String]) -> String {
        let row = &self.0[&(!shape.is_line(), shape.cells(), shape)];
        format!("runs-{shape}-{}", row.keys().take_while(|other| other[..] != *variant).count())
    }

    /// For each cell of the table, the results that give its two bounds.
    pub fn runs(&self) -> Option<Markup> {
        let run = |claim: Option<String>, source: Option<&Finding>| {
            html! {
                td { @if let Some((claim, Finding { name, command, .. })) = claim.zip(source) {
                    (claim) ", by " (name) ": " (words::command(command))
                } }
            }
        };
        (!self.0.is_empty()).then(|| html! {
            div.wide { table.list #runs {
                @for (shape, variant, (rules, known)) in self.cells() {
                    @let Guarantee { least, most } = known.guarantee;
                    tr id=(self.anchor(shape, variant)) {
                        td { (words::game(rules, variant)) }
                        (run(least.map(|tile| format!("{tile} is certain")), known.lower_source))
                        (run(most.map(|tile| format!("{} can be prevented", 2 * tile)), known.upper_source))
                    }
                }
            } }
        })
    }

    pub fn table(&self) -> Option<Markup> {
        let variants =
            BTreeSet::from_iter(self.0.values().flat_map(BTreeMap::keys).map(|rules| (rules.len(), rules)));
        (!self.0.is_empty()).then(|| html! {
            p {
                "The best player reaches this tile whatever new tiles appear, and can be kept from the next. "
                "Each column changes some rules. A dashed cell gives a range, because these results do not "
                "settle it. A blank cell was not asked. Each figure leads to the runs that prove it."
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
                            @let link = |text: String| html! { a href={ "#" (self.anchor(*shape, variant)) } { (text) } };
                            @match row.get(variant).map(|(_, known)| known.guarantee) {
                                None => td {},
                                Some(Guarantee { least: Some(tile), most }) if most == Some(tile) => {
                                    td.tile style={ "--level:" (tile.ilog2()) } { (link(tile.to_string())) }
                                },
                                Some(open) => td.open { (link(words::guarantee(open))) },
                            }
                        }
                    }
                }
            } }
        })
    }
}
