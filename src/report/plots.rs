//! What each plot shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::findings::{Finding, Findings};
use super::plot::{Plot, Scale, Series};
use crate::formulas::score::Mix;
use rules::{Spawn, Tile};

const MOST_CURVES: usize = 8;
pub const MOST_LAYER_PLOTS: usize = 24;

pub fn odds(findings: &Findings) -> Option<Plot> {
    let (four, mut curves) = (Tile::from_exponent(2), BTreeMap::new());
    for finding @ Finding { rules, json, .. } in &findings.list {
        if let (Spawn::Weighted { .. }, Some(chance)) = (&rules.spawn, json["probability"].as_f64())
            && rules.spawn.largest() <= four
        {
            let name = format!(
                "{} to {} {}",
                rules.shape,
                rules.target,
                finding.variant(&["board", "target", "spawn"])
            );
            curves.entry(name).or_insert_with(Vec::new).push((rules.spawn.share(four), chance));
        }
    }
    let mut series = Vec::from_iter(
        curves
            .into_iter()
            .map(|(name, points)| Series::new(name.trim(), points))
            .filter(|series| series.points.len() > 1),
    );
    // A curve that hugs 0 or 1 shows least.
    let spread =
        |series: &Series| series.points.iter().map(|&(_, chance)| chance * (1.0 - chance)).sum::<f64>();
    series.sort_by(|a, b| spread(b).total_cmp(&spread(a)));
    series.truncate(MOST_CURVES);
    series.sort_by(|a, b| a.name.cmp(&b.name));
    let axes =
        [("share of 4s among the spawns", Scale::Share), ("probability under best play", Scale::Share)];
    (!series.is_empty()).then(|| Plot::new("odds", "Odds against spawn weight", axes, &series))
}

pub fn score() -> Plot {
    let tiles = || (3..=17).map(Tile::from_exponent);
    let curve = |name, mix: Mix| {
        Series::new(name, tiles().map(|tile| (mix.score(tile), tile.value() as f64)).collect())
    };
    let series = [
        curve("only 2s", Mix::only(Tile::from_exponent(1))),
        curve("only 4s", Mix::only(Tile::from_exponent(2))),
        Series::new("a tenth of the score", vec![(20.0, 2.0), (2e6, 2e5)]),
    ];
    Plot::new("score", "Tile against score", [("score", Scale::Log), ("largest tile", Scale::Log)], &series)
}

/// The largest runs first.
pub fn layers(findings: &Findings) -> Vec<Plot> {
    let plot = |finding: &Finding| {
        let layers = finding.json["layers"].as_array()?;
        let curve = |(field, name): (&str, &str)| {
            let points = layers.iter().filter_map(|layer| layer["sum"].as_f64().zip(layer[field].as_f64()));
            Some(Series::new(name, points.filter(|&(_, count)| count > 0.0).collect()))
                .filter(|series| !series.points.is_empty())
        };
        let fields = [
            ("boards", "boards"),
            ("safe", "safe boards"),
            ("states", "states"),
            ("afterstates", "afterstates"),
            ("dead", "dead states"),
        ];
        let series = Vec::from_iter(fields.into_iter().filter_map(curve));
        let size = series.first()?.points.iter().map(|&(_, count)| count).sum::<f64>() as u64;
        let title = format!("{}: {}", finding.name, finding.json["command"].as_str().unwrap_or_default());
        let name = format!("layers-{}", finding.name.replace(|c: char| !c.is_alphanumeric(), "-"));
        Some((
            size,
            Plot::new(
                &name,
                &title,
                [("tile sum", Scale::Linear), ("boards in the layer", Scale::Log)],
                &series,
            ),
        ))
    };
    let mut plots = Vec::from_iter(findings.list.iter().filter_map(plot));
    plots.sort_by_key(|&(size, _)| Reverse(size));
    plots.into_iter().take(MOST_LAYER_PLOTS).map(|(_, plot)| plot).collect()
}
