//! The answer, as `result.json` holds it. It is derived from the checkpoint alone.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Checkpoint;
use expectimax::{Goal, Tally, Worth};
use rules::Setup;
use runtime::control::to_milliseconds;
use runtime::error::Result;

#[derive(Serialize)]
pub struct Report {
    format: &'static str,
    version: u32,
    /// The fields of the answer. They are null until the run has finished.
    #[serde(flatten)]
    fields: Map<String, Value>,
    #[serde(skip)]
    pub worth: Option<Worth>,
    #[serde(skip)]
    pub total: Tally,
    /// On the relative error of the answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounding_bound: Option<f64>,
    method: &'static str,
    /// In words: how far the run got.
    pub reason: String,
    pub finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    pub rules: Setup,
    pub command: String,
    pub seconds: f64,
    /// Afterstates listed.
    boards: u64,
    widest_layer: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<LayerReport>>,
}

#[derive(Serialize)]
pub struct LayerReport {
    pub sum: u64,
    #[serde(flatten)]
    pub tally: Tally,
}

impl Report {
    pub fn new(checkpoint: &Checkpoint, stopped: Option<String>) -> Result<Self> {
        let Checkpoint { question, seconds, snapshot } = checkpoint;
        let (game, finished, layers) = (question.game()?, checkpoint.is_finished(), &snapshot.layers);
        let tallied = Vec::from_iter(
            layers.iter().filter_map(|layer| Some(LayerReport { sum: layer.sum, tally: layer.tally? })),
        );
        let sum_of = |field: fn(&Tally) -> u64| tallied.iter().map(|layer| field(&layer.tally)).sum();
        let total = Tally {
            states: sum_of(|tally| tally.states),
            afterstates: sum_of(|tally| tally.afterstates),
            dead: sum_of(|tally| tally.dead),
        };
        let worth = snapshot.answer.map(|worth| snapshot.widened(&game, worth));
        let dropped: u64 = layers.iter().map(|layer| layer.dropped).sum();
        let (chance, bounds, score) = match worth {
            Some(Worth::Probability(chance)) => (Some(chance), None, None),
            Some(Worth::Bounds(least, most)) => (None, Some((least, most)), None),
            Some(Worth::Score(score)) => (None, None, Some(score)),
            None => (None, None, None),
        };
        let done = |count: u64| finished.then_some(count);
        let fields = match question.goal {
            Goal::Probability => json!({
                "probability": chance.map(|chance| chance.to_win()),
                "probability_of_losing": chance.map(|chance| chance.to_lose()),
            }),
            Goal::Bounds { beam } => json!({
                "probability_at_least": bounds.map(|(least, _)| least.to_win_at_least()),
                "probability_at_most": bounds.map(|(_, most)| most.to_win_at_most()),
                "probability_of_losing_at_least": bounds.map(|(_, most)| most.opposite().to_win_at_least()),
                "probability_of_losing_at_most": bounds.map(|(least, _)| least.opposite().to_win_at_most()),
                "beam": beam,
                "dropped": dropped,
            }),
            Goal::Score => json!({ "expected_score": score }),
            Goal::Count { max_sum } => json!({
                "states": done(total.states), "afterstates": done(total.afterstates), "dead": done(total.dead), "max_sum": max_sum,
            }),
        };
        let boards = layers.iter().map(|layer| layer.boards).sum();
        let solved: u64 =
            layers.iter().filter(|layer| layer.values.is_some()).map(|layer| layer.boards).sum();
        let listed = format!("{boards} afterstates in {} layers", layers.len());
        let reason = match (layers.last(), question.goal) {
            (_, Goal::Bounds { .. }) if finished => {
                format!("Solved {listed}, and dropped {dropped} next to them.")
            }
            (_, Goal::Count { .. }) if finished => format!("Counted {} layers.", layers.len()),
            _ if finished => format!("Solved {listed}."),
            _ if snapshot.is_listed => format!("Listed all {listed}, and solved {solved} of them."),
            (Some(last), _) => format!("Listed {listed} so far, up to the tile sum {}.", last.sum),
            (None, _) => "Nothing has been computed.".into(),
        };
        let is_count = matches!(question.goal, Goal::Count { .. });
        Ok(Self {
            format: if is_count { "solve2048-count" } else { "solve2048-odds" },
            version: 1,
            fields: fields.as_object().cloned().unwrap_or_default(),
            worth,
            total,
            rounding_bound: worth.map(|_| snapshot.rounding_bound(&game)),
            method: question.goal.method(),
            reason,
            finished,
            stopped,
            rules: question.setup.clone(),
            command: question.spelling().command(),
            seconds: to_milliseconds(*seconds),
            boards,
            widest_layer: layers.iter().map(|layer| layer.boards).max().unwrap_or(0),
            layers: is_count.then_some(tallied),
        })
    }

    pub fn layers_csv(&self) -> Option<String> {
        let row = |LayerReport { sum, tally }: &LayerReport| {
            format!("{sum},{},{},{}\n", tally.states, tally.afterstates, tally.dead)
        };
        Some(format!(
            "sum,states,afterstates,dead\n{}",
            self.layers.as_ref()?.iter().map(row).collect::<String>()
        ))
    }
}
