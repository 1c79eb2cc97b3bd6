//! What each line plot shows, with the words that explain it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use library::answers::{CountAnswer, VerdictAnswer};
use library::games::Spawn;
use library::{Method, Player, Tile, Verdict};

use super::finding::{Finding, Found};
use super::plot::{MOST_CURVES, Plot, Scale, Series};
use super::words;
use crate::cli::formulas::score::Mix;
use crate::cli::words::common::counted;

pub const MOST_LAYER_PLOTS: usize = 24;
/// More than a plot has room to show.
const MOST_POINTS: usize = 2500;

const ODDS: &str = "Each curve is one board and one tile to reach. It gives the chance of that tile when new tiles are \
    random, from only 2s on the left to only 4s on the right. The real game is at 0.1. The player is perfect, unless \
    the curve's name says otherwise.";
pub const SCORE: &str = "The score at which a tile is first made, if it is the only tile. The real game, with a 4 \
    one time in ten, lies between the curves for only 2s and only 4s. Near 2048 the tile is about a tenth of the \
    score. This plot comes from a formula, and from none of the results.";
const SWEEP: &str = "Boards are grouped by the sum of their tiles, which grows as a game goes on. The solver works \
    backward, from the right of the plot to the left. One curve is all the boards with each sum. The other is \
    those that are safe, where the player can still force a win. If it drops to nothing at a sum that every game \
    can be steered to, no play is sure to win.";
const COARSE: &str = " This run solved a simpler game that favours the player, so a board that is safe here may \
    be lost in the real game, but one that is lost here is really lost.";
const COUNT: &str = "How many boards can occur with each sum of tiles, not counting turned or mirrored ones. The \
    sum grows as a game goes on. The dips are at sums that take many different tiles, and so leave little room.";

/// With the words that explain it.
pub fn odds(findings: &[Finding]) -> Option<(Plot, String)> {
    let (four, mut curves) = (Tile::from_exponent(2), BTreeMap::new());
    for finding @ Finding { rules, .. } in findings {
        if let (Spawn::Weighted { .. }, Some(chance)) = (&rules.spawn, finding.chance())
            && rules.spawn.largest() <= four
            && chance.least == chance.most
        {
            let name =
                format!("{} on {}", rules.target, words::game(rules, &words::variant(rules, &["spawn"])));
            let is_perfect = rules.player == Player::Best;
            let curve =
                curves.entry((!is_perfect, rules.shape.cells(), rules.target, name)).or_insert_with(Vec::new);
            curve.push((rules.spawn.share(four), chance.least));
        }
    }
    let series = curves
        .into_iter()
        .map(|((is_imperfect, .., name), points)| (is_imperfect, Series::new(&name, points)));
    let mut series = Vec::from_iter(series.filter(|(_, series)| series.points.len() > 1).enumerate());
    // A curve that hugs 0 or 1 shows least. Of the others, a perfect player's come first.
    let spread =
        |series: &Series| series.points.iter().map(|&(_, chance)| chance * (1.0 - chance)).sum::<f64>();
    series.sort_by(|(_, (_, a)), (_, (_, b))| spread(b).total_cmp(&spread(a)));
    series.sort_by_key(|(_, (is_imperfect, series))| (spread(series) == 0.0, *is_imperfect));
    let bent = series.iter().filter(|(_, (_, series))| spread(series) > 0.0).count();
    let left_out = series.len().saturating_sub(bent.clamp(1, MOST_CURVES));
    series.truncate(series.len() - left_out);
    series.sort_by_key(|&(place, _)| place);
    let series = Vec::from_iter(series.into_iter().map(|(_, (_, series))| series));
    let axes =
        [("share of 4s among the new tiles", Scale::Share), ("chance of reaching the tile", Scale::Share)];
    let explanation = match left_out {
        0 => ODDS.into(),
        _ => {
            format!("{ODDS} It leaves out {}, which the table above has.", counted(left_out as u64, "curve"))
        }
    };
    (!series.is_empty()).then(|| {
        (Plot::new("odds", "The chance of a tile against the share of 4s", axes, &series), explanation)
    })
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

/// The largest runs first, each with the words that explain it.
pub fn layers(findings: &[Finding]) -> Vec<(Plot, String)> {
    let mut runs =
        Vec::from_iter(findings.iter().filter_map(|finding| Some((finding, Layers::of(finding)?))));
    runs.retain(|(_, layers)| layers.size() > 0);
    runs.sort_by_cached_key(|(_, layers)| Reverse(layers.size()));
    runs.into_iter().take(MOST_LAYER_PLOTS).map(|(finding, layers)| layers.plot(finding)).collect()
}

/// The layers of a sweep or of a count.
struct Layers {
    sums: Vec<u64>,
    /// Each curve's name, and its count at each sum.
    curves: Vec<(&'static str, Vec<u64>)>,
    outcome: String,
    explanation: String,
}

impl Layers {
    fn of(Finding { rules, found, .. }: &Finding) -> Option<Self> {
        fn each<L>(layers: &[L], field: fn(&L) -> u64) -> Vec<u64> {
            layers.iter().map(field).collect()
        }
        match found {
            Found::Count(CountAnswer { layers, listing, .. }) => Some(Self {
                sums: each(layers, |layer| layer.sum),
                curves: vec![
                    ("before a move", each(layers, |layer| layer.states)),
                    ("after a move", each(layers, |layer| layer.afterstates)),
                    ("game over", each(layers, |layer| layer.dead)),
                ],
                outcome: "boards that can occur".into(),
                explanation: format!("{COUNT} The run says: “{}”", listing.reason),
            }),
            Found::Verdict(VerdictAnswer { layers: Some(layers), decision, method, reason, .. }) => {
                Some(Self {
                    sums: each(layers, |layer| layer.sum),
                    curves: vec![
                        ("all boards", each(layers, |layer| layer.boards)),
                        ("safe boards", each(layers, |layer| layer.safe)),
                    ],
                    outcome: match decision.verdict() {
                        Some(Verdict::Always) => format!("{} is always reached", rules.target),
                        Some(Verdict::NotAlways) => format!("{} can be prevented", rules.target),
                        Some(Verdict::Unknown) => format!("{} is not settled", rules.target),
                        None => "the largest tile that is always reached".into(),
                    },
                    explanation: format!(
                        "{SWEEP}{} The run says: “{reason}”",
                        if *method == Method::Coarse { COARSE } else { "" }
                    ),
                })
            }
            _ => None,
        }
    }

    fn size(&self) -> u128 {
        self.curves[0].1.iter().copied().map(u128::from).sum()
    }

    fn plot(self, Finding { name, rules, .. }: &Finding) -> (Plot, String) {
        let Self { sums, curves, outcome, explanation } = self;
        let curve = |(name, counts): (&str, Vec<u64>)| {
            let layers = sums.iter().zip(counts).step_by(sums.len().div_ceil(MOST_POINTS));
            let points =
                layers.filter(|&(_, count)| count > 0).map(|(&sum, count)| (sum as f64, count as f64));
            Some(Series::new(name, points.collect())).filter(|series| !series.points.is_empty())
        };
        let plot = Plot::new(
            &format!("layers-{}", name.replace(|c: char| !c.is_alphanumeric(), "-")),
            &format!("{}: {outcome} ({name})", words::game(rules, &words::unweighted_variant(rules))),
            [("sum of the tiles", Scale::Linear), ("number of boards", Scale::Log)],
            &Vec::from_iter(curves.into_iter().filter_map(curve)),
        );
        (plot, explanation)
    }
}
