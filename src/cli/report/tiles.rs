//! The odds of each tile, and how games end: tables with a row for each game and a column for each tile, and plots.

use std::collections::{BTreeMap, BTreeSet};

use library::Player;
use library::text::digits::{self, Rounding};
use library::text::join;
use maud::{Markup, html};

use super::finding::{Chance, Finding};
use super::plot::{MOST_CURVES, Plot, Scale, Series};
use super::words;

pub const MOST_PLOTS: usize = 24;
/// A longer table is folded away at first.
const MOST_OPEN_ROWS: usize = 20;
/// A curve of fewer points says no more than the table.
const LEAST_POINTS: usize = 3;

pub const CURVES: &str = "Each curve is one board. A perfect player plays for the tile in question. A random one \
    makes each legal move with the same chance.";
const CHANCES: &str = "The chance of reaching each tile, when new tiles are random. An empty cell has not been \
    computed, or its tile cannot be made. Point at a figure for its command.";
const ENDINGS: &str = "The chance that a game ends with each tile as its largest. A game for a tile ends when it has \
    that tile. Once it cannot get there, its moves are blind, so the smaller tiles then say little of good play.";

/// By the cells of the board, and the name of the game.
type Rows<'a, Cell> = BTreeMap<(usize, String), BTreeMap<u64, (Cell, &'a Finding)>>;

/// For each game and tile, the narrowest bounds that a result gives.
pub fn chances(findings: &[Finding]) -> Rows<'_, Chance> {
    let mut rows = Rows::<Chance>::new();
    for finding @ Finding { rules, .. } in findings {
        let Some(chance) = finding.chance() else { continue };
        let row =
            rows.entry((rules.shape.cells(), words::game(rules, &words::variant(rules, &[])))).or_default();
        let held = row.entry(rules.target.value()).or_insert((chance, finding));
        if chance.most - chance.least < held.0.most - held.0.least {
            *held = (chance, finding);
        }
    }
    rows
}

pub fn chance_table(chances: &Rows<Chance>) -> Option<Markup> {
    table("chances", CHANCES, chances, words::chance)
}

pub fn ending_table(findings: &[Finding]) -> Option<Markup> {
    let mut rows = Rows::new();
    for finding @ Finding { rules, .. } in findings {
        let Some(endings) = finding.endings() else { continue };
        let goal = rules.given_target().map_or("the score".into(), |target| target.to_string());
        let name = format!("{}, for {goal}", words::game(rules, &words::variant(rules, &[])));
        let cells = endings.iter().map(|ending| (ending.tile, (ending.probability, finding)));
        rows.insert((rules.shape.cells(), name), cells.collect());
    }
    table("endings", ENDINGS, &rows, |chance| digits::rounded(chance, words::DIGITS, Rounding::Nearest))
}

fn table<Cell: Copy>(id: &str, caption: &str, rows: &Rows<Cell>, text: fn(Cell) -> String) -> Option<Markup> {
    let tiles = BTreeSet::from_iter(rows.values().flat_map(BTreeMap::keys));
    (!rows.is_empty()).then(|| {
        html! {
            details open[rows.len() <= MOST_OPEN_ROWS] {
                summary { "The figures" }
                p { (caption) }
                div.wide { table.list.figures id=(id) {
                    tr { th { "game" } @for tile in &tiles { th { (tile) } } }
                    @for ((_, game), cells) in rows { tr {
                        td { (game) }
                        @for tile in &tiles {
                            @match cells.get(tile) {
                                Some(&(cell, source)) => td title=(source.command) { (text(cell)) },
                                None => td {},
                            }
                        }
                    } }
                } }
            }
        }
    })
}

/// The exact odds of the best player and the random one. Each plot is for one set of rules, the usual ones first.
pub fn plots(chances: &Rows<Chance>) -> Vec<Plot> {
    let mut by_variant = BTreeMap::<Vec<String>, Vec<Series>>::new();
    for cells in chances.values().rev() {
        let exact = cells.iter().filter(|(_, (chance, _))| chance.least == chance.most);
        let points = Vec::from_iter(exact.map(|(&tile, (chance, _))| (tile as f64, chance.least)));
        let Some((_, Finding { rules, .. })) = cells.values().next() else { continue };
        if points.len() >= LEAST_POINTS && matches!(rules.player, Player::Best | Player::Random) {
            let series = Series::new(&format!("{}, {} play", rules.shape, rules.player), points);
            by_variant.entry(words::variant(rules, &["player"])).or_default().push(series);
        }
    }
    let groups =
        by_variant.iter().flat_map(|(variant, all)| all.chunks(MOST_CURVES).map(move |some| (variant, some)));
    let plot = |((variant, series), number): ((&Vec<String>, &[Series]), usize)| {
        let name = if number == 1 { "tiles".into() } else { format!("tiles-{number}") };
        let rules = if variant.is_empty() { "the usual rules".into() } else { join(variant, "; ") };
        // The plot's own file has no title.
        let tile = format!("tile ({rules})");
        let axes = [(tile.as_str(), Scale::Tile), ("chance of reaching the tile", Scale::Share)];
        Plot::new(&name, &format!("The chance of each tile: {rules}"), axes, series)
    };
    groups.zip(1..=MOST_PLOTS).map(plot).collect()
}
