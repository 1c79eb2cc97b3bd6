//! One page of saved results. It has no script and fetches nothing, and `maud` escapes all text.
//!
//! [`findings`] reads the results and [`finding`] checks each. The other modules make one part of the page
//! each. Every answer on it comes from those results.

mod answers;
mod evidence;
mod finding;
mod findings;
mod guaranteed;
mod headline;
mod ladder;
mod plot;
mod plots;
mod stepper;
mod style;
mod tiles;
mod words;

use library::{Error, Result};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use findings::Findings;
use guaranteed::Guarantees;
pub use plot::{MARK, Plot};

/// The page, and the plots that are on it.
pub fn page(Findings { list, count, skipped }: &Findings) -> Result<(String, Vec<Plot>)> {
    let guarantees = Guarantees::new(list).map_err(Error::Usage)?;
    let (ladder, odds, score, layers) =
        (ladder::plot(&guarantees), plots::odds(list), plots::score(), plots::layers(list));
    let chances = tiles::chances(list);
    let tiles = tiles::plots(&chances);
    let each_tile = tiles::chance_table(&chances).map(|table| {
        html! {
            (folded(tiles.iter().map(|plot| (plot, tiles::CURVES))))
            @if tiles.len() == tiles::MOST_PLOTS { p { "At most " (tiles.len()) " plots are shown." } }
            (table)
        }
    });
    let layer_plots = (!layers.is_empty()).then(|| html! {
        (folded(layers.iter().map(|(plot, explanation)| (plot, explanation.as_str()))))
        @if layers.len() == plots::MOST_LAYER_PLOTS { p { "At most " (layers.len()) " runs are shown, the largest first." } }
    });
    let page = html! {
        (PreEscaped(MARK))
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "solve2048 report" }
                style { (PreEscaped(crate::cli::stepper::style())) (PreEscaped(style::STYLE)) }
            }
            body {
                h1 { "Can 2048 always be won?" }
                p {
                    "From " (count) " saved " (if *count == 1 { "result" } else { "results" }) " of solve2048. "
                    "Unless other rules are named, they are the classic ones: after each move a 2 or a 4 appears "
                    "in an empty cell."
                }
                @for (name, why) in skipped { p.warning { "The result in " (name) " is left out: " (why) "." } }
                (headline::cards(list, &guarantees))
                (section("The largest tile that is always reached", guarantees.table()))
                @if let Some(ladder) = &ladder { (ladder.markup()) }
                (section("How likely is each tile?", each_tile))
                (section("How do games end?", tiles::ending_table(list)))
                (section("Do more 4s help?", odds.as_ref().map(|(plot, explanation)| explained(plot, explanation))))
                (section("Odds, scores, counts and single positions", answers::table(list)))
                (section("Lost games", stepper::games(list)))
                (section("Inside the runs", layer_plots))
                (section("Which tile does a score stand for?", Some(explained(&score, plots::SCORE))))
                (section("The runs behind the first table", guarantees.runs()))
            }
        }
    };
    let layers = layers.into_iter().map(|(plot, _)| plot);
    Ok((
        page.into_string(),
        ladder
            .into_iter()
            .chain(tiles)
            .chain(odds.map(|(plot, _)| plot))
            .chain([score])
            .chain(layers)
            .collect(),
    ))
}

/// Nothing, if no result gives the section anything to show.
fn section(title: &str, content: Option<Markup>) -> Markup {
    html! { @if let Some(content) = content { h2 { (title) } (content) } }
}

/// Plots with their explanations, each under its title. Only the first is open.
fn folded<'a>(plots: impl Iterator<Item = (&'a Plot, &'a str)>) -> Markup {
    html! {
        @for (index, (plot, explanation)) in plots.enumerate() {
            details open[index == 0] { summary { (plot.title) } (explained(plot, explanation)) }
        }
    }
}

fn explained(plot: &Plot, explanation: &str) -> Markup {
    html! { p { (explanation) } (plot.markup()) }
}
