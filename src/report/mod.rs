//! One page of saved results. It has no script and fetches nothing, and `maud` escapes all text.

mod answers;
mod findings;
mod heat_map;
mod plot;
mod plots;
mod stepper;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use findings::Findings;
pub use plot::Plot;

/// What every file of a report starts with.
pub const MARK: &str = "<!-- solve2048 report -->\n";

const STYLE: &str = "
:root { color-scheme: light dark; --paper: #fdfcf9; --ink: #1f1d1a; --faint: #d9d5cc; }
@media (prefers-color-scheme: dark) { :root { --paper: #17181b; --ink: #e7e5e0; --faint: #3b3d43; } }
body { background: var(--paper); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; }
summary { cursor: pointer; overflow-wrap: anywhere; }
.wide { overflow-x: auto; }
table { border-spacing: 3px; }
th { font-weight: 500; font-size: .85rem; padding: 0 .4rem; }
td { text-align: center; padding: .25rem .5rem; border-radius: 4px; white-space: nowrap; }
.tile { background: hsl(calc(52 - 7 * var(--level)) 85% calc(93% - 2.6% * var(--level))); color: #111; }
.open { font-size: .8rem; line-height: 1; white-space: normal; background-image: repeating-linear-gradient(135deg, #fff0 0 6px, #fff7 6px 10px); }
.board td { min-width: 2.2rem; height: 2.6rem; padding: 0 .2rem; font-weight: 600; }
#answers td { text-align: left; white-space: normal; }
.gap { background: var(--faint); }
svg { max-width: 100%; height: auto; }
svg [fill='#000000'] { fill: var(--ink); }
svg [stroke='#000000'] { stroke: var(--ink); }
svg [fill='#FFFFFF'] { fill: var(--paper); }
.steps { position: relative; padding: .5rem 0; }
.steps input { position: absolute; top: 0; opacity: 0; }
.step { display: none; }
input:checked + .step { display: block; }
input:focus-visible + .step { outline: 2px solid var(--faint); }
.step label { border: 1px solid var(--faint); border-radius: 4px; padding: .2rem .7rem; margin-right: .4rem; cursor: pointer; user-select: none; }
.step label:not([for]) { opacity: .4; cursor: default; }
";

/// The page, and the plots that are on it.
pub fn page(findings: &Findings) -> (String, Vec<Plot>) {
    let (odds, score, layers) = (plots::odds(findings), plots::score(), plots::layers(findings));
    let page = html! {
        (PreEscaped(MARK))
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "solve2048 report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "2048, solved" }
                p { "From " (findings.count) " saved results. Rules that are not named are the classic ones." }
                (section("The largest guaranteed tile", heat_map::table(findings), "verdict, or a survey"))
                (section("Odds against spawn weight", odds.as_ref().map(Plot::markup), "odds with two or more weights of 2 and 4"))
                h2 { "Tile against score" }
                p { "A tile scores its own value once for each doubling, so near 2048 it is about a tenth of the score." }
                (score.markup())
                (section("Boards by layer", (!layers.is_empty()).then(|| html! {
                    @for (index, plot) in layers.iter().enumerate() {
                        details open[index == 0] { summary { (plot.title) } (plot.markup()) }
                    }
                    @if layers.len() == plots::MOST_LAYER_PLOTS { p { "At most " (layers.len()) " runs are shown, the largest first." } }
                }), "verdict --method sweep, or count"))
                (section("Lost games", stepper::games(findings), "a verdict that is not-always"))
                (section("Odds, counts and best cases", answers::table(findings), "odds, count or limits"))
            }
        }
    };
    (page.into_string(), odds.into_iter().chain([score]).chain(layers).collect())
}

fn section(title: &str, content: Option<Markup>, source: &str) -> Markup {
    html! {
        h2 { (title) }
        (content.unwrap_or_else(|| html! { p { "Nothing yet. This comes from " (source) "." } }))
    }
}
