//! One saved answer: the fields of a `result.json` that the page shows, and checks that they fit together.
//!
//! Results are plain text and get edited. The checks catch a figure that is impossible, or that another
//! figure of the same result contradicts. They do not prove a result: certificates are for that.

use library::Start;
use library::verdict::{Line, Verdict};
use rules::setting::Topic;
use rules::{Rules, Setup, notation};
use serde::Deserialize;

use crate::formulas::possible_score::most_points;

/// Far above the rounding of any run.
const ROUNDING: f64 = 1e-6;

/// A result, or a row of a survey.
pub struct Finding {
    /// Its folder, from the one that was searched.
    pub name: String,
    pub rules: Rules,
    pub saved: Saved,
}

/// The fields of every kind of result, as `docs/formats.md` describes them.
#[derive(Deserialize)]
pub struct Saved {
    pub rules: Setup,
    pub command: String,
    pub seconds: Option<f64>,
    pub finished: Option<bool>,
    /// Only a survey's rows have this.
    pub question: Option<String>,
    pub reason: Option<String>,
    pub threshold: Option<u64>,
    pub start: Option<Start>,
    pub seed: Option<String>,

    pub verdict: Option<Verdict>,
    guaranteed_tile: Option<u64>,
    at_least: Option<f64>,
    at_most: Option<f64>,
    attempts: Option<Vec<Attempt>>,
    pub line: Option<Line>,
    #[serde(default)]
    pub layers: Vec<Layer>,

    probability: Option<f64>,
    probability_of_losing: Option<f64>,
    probability_at_least: Option<f64>,
    probability_at_most: Option<f64>,
    probability_of_losing_at_least: Option<f64>,
    probability_of_losing_at_most: Option<f64>,
    pub expected_score: Option<f64>,

    pub states: Option<u64>,
    pub max_sum: Option<u64>,

    fewest_moves: Option<u64>,
    pub fewest_moves_at_least: Option<u64>,
    pub fewest_moves_at_most: Option<u64>,
    largest_tile: Option<u64>,
    pub largest_tile_at_least: Option<u64>,
    pub largest_tile_at_most: Option<u64>,
}

#[derive(Deserialize)]
struct Attempt {
    target: u64,
    verdict: Verdict,
}

/// A sweep has `boards` and `safe`, and a count has the others.
#[derive(Deserialize)]
pub struct Layer {
    pub sum: u64,
    pub boards: Option<u64>,
    pub safe: Option<u64>,
    pub states: Option<u64>,
    pub afterstates: Option<u64>,
    pub dead: Option<u64>,
}

/// What is known of the largest tile that is always reached. `None` where no search has given a bound.
#[derive(Clone, Copy, Default)]
pub struct Guarantee {
    pub least: Option<u64>,
    pub most: Option<u64>,
}

/// Bounds on a probability. They are equal where it is known.
#[derive(Clone, Copy)]
pub struct Chance {
    pub least: f64,
    pub most: f64,
    /// Of a known probability. Near 1 it has the digits that the probability lacks.
    pub losing: Option<f64>,
}

impl Finding {
    /// Fails with the reason if the result cannot be as the program wrote it.
    pub fn new(name: &str, saved: Saved) -> Result<Self, String> {
        let rules = match saved.line {
            Some(_) => saved.rules.validate_for(Topic::Verdict),
            None => saved.rules.validate(),
        };
        let rules = rules.map_err(|why| why.to_string())?;
        let finding = Self { name: name.into(), rules, saved };
        let checks = [Self::check_verdict, Self::check_game, Self::check_odds, Self::check_counts];
        match checks.into_iter().try_for_each(|check| check(&finding)) {
            Ok(()) => Ok(finding),
            Err(why) => Err(format!("it has been altered or damaged: {why}")),
        }
    }

    /// `None` for a result that is no verdict.
    pub fn guarantee(&self) -> Option<Guarantee> {
        let (saved, target) = (&self.saved, self.rules.target.value());
        match saved.verdict {
            _ if saved.attempts.is_none() && saved.question.as_deref() != Some("guaranteed-tile") => None,
            Some(Verdict::Always) => Some(Guarantee { least: Some(target), most: None }),
            Some(Verdict::NotAlways) => Some(Guarantee { least: None, most: Some(target / 2) }),
            Some(Verdict::Unknown) => Some(Guarantee::default()),
            None => {
                let (least, most) = (saved.at_least? as u64, saved.at_most? as u64);
                let is_found = least == most || most < self.rules.tile_ceiling().value();
                Some(Guarantee { least: Some(least), most: is_found.then_some(most) })
            }
        }
    }

    /// Of reaching the target. `None` for a result that has no odds, or none yet.
    pub fn chance(&self) -> Option<Chance> {
        let saved = &self.saved;
        Some(match saved.probability {
            Some(exact) => Chance { least: exact, most: exact, losing: saved.probability_of_losing },
            None => Chance {
                least: saved.probability_at_least?,
                most: saved.probability_at_most.unwrap_or(1.0),
                losing: None,
            },
        })
    }

    fn check_verdict(&self) -> Result<(), String> {
        let (Some(Guarantee { least, most }), saved) = (self.guarantee(), &self.saved) else { return Ok(()) };
        let is_tile = |tile: &u64| tile.is_power_of_two() && *tile > 1;
        let ceiling = self.rules.tile_ceiling().value();
        require(
            least.iter().chain(&most).all(is_tile) && least <= Some(most.unwrap_or(ceiling).min(ceiling)),
            "its guaranteed tile is not possible on its board",
        )?;
        require(
            saved.guaranteed_tile.is_none_or(|tile| [least, most] == [Some(tile); 2]),
            "its guaranteed tile differs from `at_least` or `at_most`",
        )?;
        let Some(attempts) = &saved.attempts else { return Ok(()) };
        let targets =
            |verdict| attempts.iter().filter(move |each| each.verdict == verdict).map(|each| each.target);
        let (won, lost) = (targets(Verdict::Always).max(), targets(Verdict::NotAlways).min());
        require(
            least <= won.max(Some(self.rules.tile_at_start().value()))
                && most.is_none_or(|most| most >= lost.map_or(ceiling, |lost| lost / 2).min(ceiling)),
            "its verdict does not follow from its attempts",
        )
    }

    fn check_game(&self) -> Result<(), String> {
        let Some(line) = &self.saved.line else { return Ok(()) };
        let read = |board: &str| notation::parse(board, Some(self.rules.shape));
        let mut board = read(&line.start)?;
        for (turn, number) in line.turns.iter().zip(1..) {
            let (after, next) = (board.slide(turn.towards), read(&turn.board)?);
            if !after.is_some_and(|after| self.rules.spawns(&after, after.sum()).any(|each| each == next)) {
                return Err(format!("move {number} of its lost game breaks the rules"));
            }
            board = next;
        }
        Ok(())
    }

    fn check_odds(&self) -> Result<(), String> {
        let saved = &self.saved;
        for (winning, losing) in [
            (saved.probability, saved.probability_of_losing),
            (saved.probability_at_least, saved.probability_of_losing_at_most),
            (saved.probability_at_most, saved.probability_of_losing_at_least),
        ] {
            if let Some(wrong) = winning.iter().chain(&losing).find(|chance| !(0.0..=1.0).contains(*chance)) {
                return Err(format!("{wrong} is no probability"));
            }
            require(
                winning.zip(losing).is_none_or(|(winning, losing)| (winning + losing - 1.0).abs() < ROUNDING),
                "its chances of winning and of losing do not add up to 1",
            )?;
        }
        require(
            self.chance().is_none_or(|chance| chance.least <= chance.most),
            "its lower bound is above its upper bound",
        )?;
        // A given position can hold larger tiles than any game makes.
        let most = if self.rules.from.is_some() { f64::MAX } else { most_points(&self.rules) as f64 };
        require(
            saved.expected_score.is_none_or(|score| (0.0..=most * (1.0 + ROUNDING)).contains(&score)),
            "no game has its expected score",
        )
    }

    fn check_counts(&self) -> Result<(), String> {
        let saved = &self.saved;
        require(
            saved.layers.iter().all(|layer| layer.safe <= layer.boards && layer.dead <= layer.states),
            "a part of a layer has more boards than the whole",
        )?;
        let states: u128 = saved.layers.iter().filter_map(|layer| layer.states).map(u128::from).sum();
        require(
            saved.states.is_none_or(|total| states == total.into()),
            "its layers do not add up to `states`",
        )?;
        for (exact, least, most) in [
            (saved.fewest_moves, saved.fewest_moves_at_least, saved.fewest_moves_at_most),
            (saved.largest_tile, saved.largest_tile_at_least, saved.largest_tile_at_most),
        ] {
            require(
                (most.is_none() || least <= most) && (exact.is_none() || [least, most] == [exact; 2]),
                "its best case does not fit its bounds",
            )?;
        }
        Ok(())
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
