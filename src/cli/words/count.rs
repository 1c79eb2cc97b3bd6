//! A count of boards in words.

use std::path::Path;

use indicatif::HumanCount;
use library::answers::{CountAnswer, LayerCount};
use library::runs::{CountQuestion, Report};

use super::common::Words;

/// Of a longer table only the ends are shown.
const MOST_LAYERS: usize = 24;

impl Words for CountQuestion {
    fn headline(report: &Report<Self>) -> String {
        let CountAnswer { states, afterstates, dead, listing, .. } = &report.answer;
        let totals = match [states, afterstates, dead].map(|total| total.map(HumanCount)) {
            [Some(states), Some(afterstates), Some(dead)] => {
                format!(
                    "{states} states, of which {dead} are dead, and {afterstates} afterstates, up to symmetry."
                )
            }
            _ => "No answer yet.".into(),
        };
        format!("{totals}\n{}", listing.reason)
    }

    fn details(report: &Report<Self>, _: &Path) -> Vec<Option<String>> {
        let layers = &report.answer.layers;
        vec![
            (!layers.is_empty())
                .then(|| format!("{}\n\nThe run folder has every layer, in layers.csv.", table(layers))),
        ]
    }
}

fn table(layers: &[LayerCount]) -> String {
    let row = |LayerCount { sum, states, afterstates, dead }: &LayerCount| {
        format!("\n{sum:>8} {states:>14} {afterstates:>14} {dead:>14}")
    };
    let rows = |layers: &[LayerCount]| layers.iter().map(row).collect::<String>();
    let body = match layers.len() {
        ..=MOST_LAYERS => rows(layers),
        count => format!("{}\n{:>8}{}", rows(&layers[..MOST_LAYERS / 2]), "...", rows(&layers[count - 3..])),
    };
    format!("{:>8} {:>14} {:>14} {:>14}{body}", "sum", "states", "afterstates", "dead")
}
