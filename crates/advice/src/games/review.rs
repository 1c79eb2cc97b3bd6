//! A game held against a run, the look-ahead or both: what each move was worth, and what the best one was.

use std::ops::RangeInclusive;

use rules::{Grid, Move, Player, Rules, Setup, Symmetry, Tile, keywords};
use runtime::error::{Error, Result};
use serde_json::{Value, json};

use super::replay::Replay;
use super::values::{Grade, Values, game_accuracy};
use crate::advisor::{Advisor, Effort, Measure, Status};
use crate::large_tiles::as_in_table;

keywords! {
    /// Why a move counts neither for nor against the player.
    pub enum Unjudged {
        /// The run has no value for the position, or none for this move.
        NotCovered = "not-covered",
        /// The position already held the run's target.
        Won = "won",
        /// The move breaks the run's formation or region, so the table cannot say what it is worth.
        LeavesTable = "leaves-table",
        /// The values are bounds, and prove the move neither best nor a mistake.
        Unproved = "unproved",
    }
}

pub struct ReviewedMove {
    /// From 1.
    pub number: usize,
    pub position: Grid,
    pub played: Move,
    pub values: Values,
    pub unjudged: Option<Unjudged>,
}

pub struct Review {
    /// Those of the run, which may differ from those of the game.
    pub rules: Rules,
    /// That of the run, if there is one. Each move's values have their own.
    pub measure: Measure,
    pub moves: Vec<ReviewedMove>,
}

impl ReviewedMove {
    /// Whether the run has values for it, even if they are too loose to judge it by.
    pub fn has_values(&self) -> bool {
        matches!(self.unjudged, None | Some(Unjudged::Unproved))
    }

    pub fn is_estimated(&self) -> bool {
        self.has_values() && self.values.measure == Measure::Estimate
    }

    pub fn is_mistake(&self) -> bool {
        self.unjudged.is_none() && self.values.is_mistake(self.played)
    }
}

impl Review {
    pub fn new(advisor: &Advisor, replay: &Replay) -> Result<Self> {
        let (rules, board, measure) = (advisor.rules.clone(), replay.rules.shape, advisor.measure());
        if rules.shape != board {
            return Err(Error::Usage(format!("the game is on {board}, but the run is for {}", rules.shape)));
        } else if measure == Measure::Verdict {
            return Err(Error::usage("the run is a proof, which does not grade moves. Give a run of `odds`"));
        } else if rules.player != Player::Best {
            let player = &rules.player;
            return Err(Error::Usage(format!(
                "the run is about the player `{player}`, who cannot choose moves"
            )));
        }
        let values = Values::of_all(advisor, &Vec::from_iter(replay.moves().map(|(position, _)| position)))?;
        let moves = replay.moves().zip(values).enumerate().map(|(at, ((position, played), values))| {
            let unjudged = match values.status {
                _ if is_won(&rules, &position) => Some(Unjudged::Won),
                Status::Covered if values.forbids(played) => Some(Unjudged::LeavesTable),
                Status::Covered if values.get(played).is_some() => {
                    (values.grade(played) == Some(Grade::Unproved)).then_some(Unjudged::Unproved)
                }
                _ => Some(Unjudged::NotCovered),
            };
            ReviewedMove { number: at + 1, position, played, values, unjudged }
        });
        Ok(Self { moves: moves.collect(), measure, rules })
    }

    /// Has the look-ahead judge the moves that the run leaves unjudged.
    pub fn complete(&mut self, replay: &Replay, effort: Effort) -> Result<()> {
        let advisor = Advisor::looking_ahead(&replay.open_ended_setup(), effort)?;
        let open = Vec::from_iter(self.moves.iter_mut().filter(|each| each.unjudged.is_some()));
        let estimates = Values::of_all(&advisor, &Vec::from_iter(open.iter().map(|each| each.position)))?;
        for (each, values) in open.into_iter().zip(estimates) {
            if values.grade(each.played).is_some() {
                each.values = values;
                each.unjudged = None;
            }
        }
        Ok(())
    }

    pub fn judged(&self) -> impl Iterator<Item = &ReviewedMove> {
        self.moves.iter().filter(|each| each.unjudged.is_none())
    }

    /// Whether there are values for any move.
    pub fn has_values(&self) -> bool {
        self.moves.iter().any(ReviewedMove::has_values)
    }

    /// Over the moves whose values have this measure. Estimates are never multiplied with what a run proves.
    pub fn accuracy(&self, measure: Measure) -> Option<f64> {
        game_accuracy(self.valued_in(measure).map(|each| (&each.values, each.played)))
    }

    pub fn valued_in(&self, measure: Measure) -> impl Iterator<Item = &ReviewedMove> {
        self.moves.iter().filter(move |each| each.has_values() && each.values.measure == measure)
    }

    /// The least accurate first. Those of a run are proved, and those of the look-ahead are estimates.
    pub fn mistakes(&self) -> Vec<&ReviewedMove> {
        let mut mistakes = Vec::from_iter(self.moves.iter().filter(|each| each.is_mistake()));
        let accuracy = |each: &ReviewedMove| each.values.accuracy_at_most(each.played).unwrap_or(1.0);
        mistakes.sort_by(|a, b| accuracy(a).total_cmp(&accuracy(b)));
        mistakes
    }

    /// The numbers of the moves that are wanted, in stretches.
    pub fn stretches(&self, is_wanted: impl Fn(&ReviewedMove) -> bool) -> Vec<RangeInclusive<usize>> {
        let stretches = self.moves.chunk_by(|a, b| is_wanted(a) == is_wanted(b));
        let wanted = stretches.filter(|stretch| is_wanted(&stretch[0]));
        wanted.map(|stretch| stretch[0].number..=stretch[stretch.len() - 1].number).collect()
    }

    /// Whether tiles appear, and games are lost, in the game as they do in the run.
    pub fn has_rules_of(&self, replay: &Replay) -> bool {
        let (run, game) = (&self.rules, &replay.rules);
        (&run.spawn, run.spawn_cells, run.loss) == (&game.spawn, game.spawn_cells, game.loss)
    }

    /// As `review --json` prints it. `replay` is the game that was reviewed.
    pub fn to_json(&self, replay: &Replay) -> Value {
        let mut json = replay.to_json();
        json["moves"] = Value::from_iter(self.moves.iter().map(|each| {
            json!({
                "position": each.position.to_string(),
                "played": each.played,
                "best": each.values.best,
                "value": each.values.get(each.played),
                "best_value": each.values.top(),
                "values": each.values.moves,
                "unjudged": each.unjudged,
                "measure": each.has_values().then_some(each.values.measure),
                "judged_by": each.unjudged.is_none().then_some(if each.is_estimated() { "look-ahead" } else { "table" }),
            })
        }));
        let target = (self.rules.target != Tile::OUT_OF_REACH).then(|| self.rules.target.value());
        let mut summary = json!({
            "accuracy": self.accuracy(self.measure),
        "estimated_accuracy": self.accuracy(Measure::Estimate),
            "judged": self.judged().count(),
            "mistakes": Vec::from_iter(self.mistakes().iter().map(|each| each.number)),
            "measure": self.measure,
            "rules": Setup { target, ..self.rules.setup() },
        });
        for key in ["score", "final", "ending", "moves"] {
            summary[key] = json[key].take();
        }
        if replay.is_illustration {
            summary["illustration"] = true.into();
        }
        summary
    }
}

/// A formation may lie in any corner of the real board.
fn is_won(rules: &Rules, position: &Grid) -> bool {
    let won_as = |board: Grid| Symmetry::of(rules.shape).iter().any(|turn| rules.is_won(&turn.image(&board)));
    as_in_table(rules, position).is_some_and(won_as)
}
