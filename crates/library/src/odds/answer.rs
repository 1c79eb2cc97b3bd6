//! The odds, as `result.json` holds them.

use expectimax::{Chance, Goal, Growth, Problem, Snapshot, Worth};
use rules::Grid;
use serde::Serialize;
use serde_json::{Value, json};

use crate::verdict::Verdict;

#[derive(Serialize)]
pub struct Answer {
    /// `None` until the run has finished. A grown region has that of its last whole round.
    #[serde(skip)]
    pub worth: Option<Worth>,
    #[serde(skip)]
    pub(super) is_final: bool,
    #[serde(skip)]
    pub is_lower_bound: bool,
    /// The same, under the names that its kind has in `result.json`.
    #[serde(flatten)]
    fields: Value,
    /// The afterstate that a formation's odds are those of.
    #[serde(skip)]
    pub seed: Option<Grid>,
    /// On the relative error of the answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounding_bound: Option<f64>,
    #[serde(flatten)]
    pub listing: Listing,
}

/// How far the engine is.
#[derive(Serialize)]
pub struct Listing {
    method: &'static str,
    /// In words.
    pub reason: String,
    /// Afterstates listed.
    pub boards: u64,
    pub widest_layer: u64,
}

impl Answer {
    pub(super) fn new(problem: &Problem, snapshot: &Snapshot) -> Self {
        let worth = snapshot.answer.map(|worth| snapshot.proved(problem, worth)).or(snapshot.growth.bound);
        let (chance, bounds, score) = match worth {
            Some(Worth::Probability(chance)) => (Some(chance), None, None),
            Some(Worth::Bounds(least, most)) => (None, Some((least, most)), None),
            Some(Worth::Score(score)) => (None, None, Some(score)),
            None => (None, None, None),
        };
        let mut fields = match problem.goal {
            // Outside the region nothing is known, so there is no upper bound to give.
            _ if problem.gives_lower_bounds() => json!({
                "probability_at_least": bounds.map(|(least, _)| least.to_win_at_least()),
                "probability_of_losing_at_most": bounds.map(|(least, _)| least.opposite().to_win_at_most()),
                "verdict": bounds.map(|(least, _)| if least == Chance::WON { Verdict::Always } else { Verdict::Unknown }),
            }),
            Goal::Bounds { .. } => json!({
                "probability_at_least": bounds.map(|(least, _)| least.to_win_at_least()),
                "probability_at_most": bounds.map(|(_, most)| most.to_win_at_most()),
                "probability_of_losing_at_least": bounds.map(|(_, most)| most.opposite().to_win_at_least()),
                "probability_of_losing_at_most": bounds.map(|(least, _)| least.opposite().to_win_at_most()),
            }),
            Goal::Score => json!({ "expected_score": score }),
            _ => json!({
                "probability": chance.map(|chance| chance.to_win()),
                "probability_of_losing": chance.map(|chance| chance.to_lose()),
            }),
        };
        if let Goal::Bounds { beam } = problem.goal {
            (fields["beam"], fields["dropped"]) = (beam.into(), dropped(snapshot).into());
        } else if let Goal::Grown { width } = problem.goal {
            fields["grow"] = width.into();
        }
        let seed = problem.rules.first_seed();
        if let Some(seed) = seed {
            fields["seed"] = seed.to_string().into();
        }
        let rounding_bound = snapshot.answer.map(|_| snapshot.rounding_bound(problem));
        let (is_final, is_lower_bound) = (snapshot.answer.is_some(), problem.gives_lower_bounds());
        Self {
            worth,
            is_final,
            is_lower_bound,
            fields,
            seed,
            rounding_bound,
            listing: Listing::new(problem, snapshot),
        }
    }
}

impl Listing {
    pub(super) fn new(problem: &Problem, snapshot: &Snapshot) -> Self {
        let (goal, layers, is_solved) = (problem.goal, &snapshot.layers, snapshot.answer.is_some());
        let boards = layers.iter().map(|layer| layer.boards).sum();
        let solved: u64 =
            layers.iter().filter(|layer| layer.values.is_some()).map(|layer| layer.boards).sum();
        let listed = format!("{boards} afterstates in {} layers", layers.len());
        let mut reason = match (layers.last(), goal) {
            (_, Goal::Count { .. }) if snapshot.is_listed => format!("Counted {} layers.", layers.len()),
            (None, _) if is_solved => "No afterstates had to be listed.".into(),
            (_, Goal::Bounds { .. }) if is_solved => {
                format!("Solved {listed}, and dropped {} next to them.", dropped(snapshot))
            }
            _ if is_solved => format!("Solved {listed}."),
            _ if snapshot.is_listed => format!("Listed all {listed}, and solved {solved} of them."),
            (Some(_), _) if problem.forgets_dead_tiles() => format!("Listed {listed} so far."),
            (Some(last), _) => format!("Listed {listed} so far, up to the tile sum {}.", last.sum),
            (None, _) if snapshot.growth.rounds_done > 0 => "The bound is that of the round before.".into(),
            (None, _) => "Nothing has been computed.".into(),
        };
        if let (Goal::Grown { width }, false) = (goal, is_solved) {
            reason = format!(
                "This is round {} of {}. {reason}",
                snapshot.growth.rounds_done + 1,
                Growth::rounds(width)
            );
        }
        let widest_layer = layers.iter().map(|layer| layer.boards).max().unwrap_or(0);
        Self { method: goal.method(), reason, boards, widest_layer }
    }
}

fn dropped(snapshot: &Snapshot) -> u64 {
    snapshot.layers.iter().map(|layer| layer.dropped).sum()
}
