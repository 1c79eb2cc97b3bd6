//! One saved answer, and checks that its figures fit together.
//!
//! Results are plain text and get edited. The checks catch a figure that is impossible, or that another
//! figure of the same result contradicts. They do not prove a result: certificates are for that.

use library::answers::{
    AskedRules, BestCaseAnswer, CountAnswer, Decision, Line, Odds, OddsAnswer, Report, RowReport, Start,
    Subject, TileChance, TileOdds, VerdictAnswer,
};
use library::settings::Setup;
use library::{Tile, Verdict};
use serde_json::Number;

use crate::cli::formulas::possible_score::most_points;

/// Far above the rounding of any run.
const ROUNDING: f64 = 1e-6;
const PART_ABOVE_WHOLE: &str = "a part of a layer has more boards than the whole";

/// A result, or a row of a survey.
pub struct Finding {
    /// Its folder, from the one that was searched.
    pub name: String,
    pub rules: AskedRules,
    pub command: String,
    pub seconds: Option<f64>,
    pub start: Option<Start>,
    pub found: Found,
    /// Whether it is one tile's part of a run that has the odds of every tile.
    pub is_one_of_every_tile: bool,
}

pub enum Found {
    Verdict(VerdictAnswer),
    Odds(OddsAnswer),
    Count(CountAnswer),
    BestCase(BestCaseAnswer),
    Row(Box<RowReport>),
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
    /// This and `of_row` fail with the reason if the result cannot be as the program wrote it.
    pub fn of_run<A>(name: &str, report: Report<A>, kind: fn(A) -> Found) -> Result<Self, String> {
        let Report { answer, rules, command, seconds, start, .. } = report;
        Self {
            name: name.into(),
            rules,
            command,
            seconds: Some(seconds),
            start,
            found: kind(answer),
            is_one_of_every_tile: false,
        }
        .checked()
    }

    /// One finding, or one for each tile of a run that has the odds of every tile.
    pub fn of_odds(name: &str, report: Report<OddsAnswer>) -> Vec<Result<Self, String>> {
        let Odds::Tiles { tiles } = &report.answer.odds else {
            return vec![Self::of_run(name, report, Found::Odds)];
        };
        let of_tile = |each: &TileOdds| {
            let setup = Setup { target: Some(each.tile.value()), ..report.rules.setup() };
            let rules = AskedRules::try_from(setup).map_err(|why| why.to_string())?;
            let found = Found::Odds(OddsAnswer { odds: each.odds.clone(), ..report.answer.clone() });
            Self {
                name: name.into(),
                rules,
                command: report.command.clone(),
                seconds: None,
                start: None,
                found,
                is_one_of_every_tile: true,
            }
            .checked()
        };
        tiles.iter().map(of_tile).collect()
    }

    /// One finding, or one for each tile of a row that has the odds of every tile.
    pub fn of_row(name: &str, mut row: RowReport) -> Vec<Result<Self, String>> {
        let Some(tiles) = row.tiles.take() else { return vec![Self::of_one_answer(name, row)] };
        let of_tile = |TileOdds { tile, odds }| {
            let mut row = RowReport { seconds: None, ..row.clone() };
            row.rules.target = Some(tile.value());
            match odds {
                Odds::Exact { probability, probability_of_losing } => {
                    (row.probability, row.probability_of_losing) = (probability, probability_of_losing);
                }
                Odds::LowerBound { probability_at_least: least, .. } => {
                    row.at_least = least.and_then(Number::from_f64)
                }
                _ => {}
            }
            Self::of_one_answer(name, row)
        };
        tiles.into_iter().map(of_tile).collect()
    }

    fn of_one_answer(name: &str, row: RowReport) -> Result<Self, String> {
        let rules = AskedRules::try_from(row.rules.clone()).map_err(|why| why.to_string())?;
        let command = row.command.clone().ok_or("a row has no `command`")?;
        let RowReport { seconds, start, .. } = row;
        Self {
            name: name.into(),
            rules,
            command,
            seconds,
            start,
            found: Found::Row(row.into()),
            is_one_of_every_tile: false,
        }
        .checked()
    }

    /// `None` for a result that is no verdict.
    pub fn guarantee(&self) -> Option<Guarantee> {
        let target = self.rules.target.value();
        let between = |least, most| {
            let is_found = least == most || most < self.rules.tile_ceiling().value();
            Guarantee { least: Some(least), most: is_found.then_some(most) }
        };
        Some(match &self.found {
            Found::Verdict(answer) => match answer.decision {
                Decision::Target { verdict } => Guarantee {
                    least: (verdict == Verdict::Always).then_some(target),
                    most: (verdict == Verdict::NotAlways).then_some(target / 2),
                },
                Decision::Largest { at_least, at_most, .. } => between(at_least.value(), at_most.value()),
            },
            Found::Row(row) if row.question == Subject::GuaranteedTile => {
                between(row.at_least.as_ref()?.as_f64()? as u64, row.at_most.as_ref()?.as_f64()? as u64)
            }
            _ => return None,
        })
    }

    fn odds(&self) -> Option<Odds> {
        match &self.found {
            Found::Odds(answer) => Some(answer.odds.clone()),
            Found::Row(row) if row.question == Subject::Score => {
                Some(Odds::Score { expected_score: row.expected_score })
            }
            Found::Row(row) if row.grow.is_some() && row.probability.is_none() => Some(Odds::LowerBound {
                probability_at_least: row.at_least.as_ref().and_then(Number::as_f64),
                probability_of_losing_at_most: None,
                verdict: None,
            }),
            Found::Row(row) => Some(Odds::Exact {
                probability: row.probability,
                probability_of_losing: row.probability_of_losing,
            }),
            _ => None,
        }
    }

    /// Of reaching the target. `None` for a result that has no odds, or none yet.
    pub fn chance(&self) -> Option<Chance> {
        Some(match self.odds()? {
            Odds::Exact { probability, probability_of_losing: losing } => {
                Chance { least: probability?, most: probability?, losing }
            }
            Odds::LowerBound { probability_at_least: least, .. } => {
                Chance { least: least?, most: 1.0, losing: None }
            }
            Odds::Bounds { probability_at_least: least, probability_at_most: most, .. } => {
                Chance { least: least?, most: most?, losing: None }
            }
            Odds::Score { .. } | Odds::Tiles { .. } => return None,
        })
    }

    pub fn expected_score(&self) -> Option<f64> {
        if let Odds::Score { expected_score } = self.odds()? { expected_score } else { None }
    }

    /// The chance that a game ends with each tile as its largest.
    pub fn endings(&self) -> Option<&[TileChance]> {
        match &self.found {
            Found::Odds(answer) => answer.largest_tiles.as_deref(),
            Found::Row(row) => row.largest_tiles.as_deref(),
            _ => None,
        }
    }

    pub fn lost_game(&self) -> Option<&Line> {
        if let Found::Verdict(answer) = &self.found { answer.line.as_ref() } else { None }
    }

    fn checked(self) -> Result<Self, String> {
        let checked = self.check_odds().and_then(|()| match &self.found {
            Found::Verdict(answer) => self.check_verdict(answer),
            Found::Odds(_) => Ok(()),
            Found::Count(answer) => check_count(answer),
            Found::BestCase(answer) => check_best_case(answer),
            Found::Row(row) => self.check_guarantee(row.guaranteed_tile),
        });
        checked.map(|()| self).map_err(|why| format!("it has been altered or damaged: {why}"))
    }

    fn check_guarantee(&self, guaranteed_tile: Option<Tile>) -> Result<(), String> {
        let Some(Guarantee { least, most }) = self.guarantee() else { return Ok(()) };
        let is_tile = |tile: &u64| tile.is_power_of_two() && *tile > 1;
        let ceiling = self.rules.tile_ceiling().value();
        require(
            least.iter().chain(&most).all(is_tile) && least <= Some(most.unwrap_or(ceiling).min(ceiling)),
            "its guaranteed tile is not possible on its board",
        )?;
        require(
            guaranteed_tile.is_none_or(|tile| [least, most] == [Some(tile.value()); 2]),
            "its guaranteed tile differs from `at_least` or `at_most`",
        )
    }

    fn check_verdict(&self, answer: &VerdictAnswer) -> Result<(), String> {
        self.check_guarantee(match answer.decision {
            Decision::Target { .. } => None,
            Decision::Largest { guaranteed_tile, .. } => guaranteed_tile,
        })?;
        let Guarantee { least, most } = self.guarantee().unwrap_or_default();
        let ceiling = self.rules.tile_ceiling().value();
        let targets = |verdict| {
            answer.attempts.iter().filter(move |each| each.verdict == verdict).map(|each| each.target.value())
        };
        let won = targets(Verdict::Always).max();
        let lost = targets(Verdict::NotAlways).min();
        require(
            least <= won.max(Some(self.rules.tile_at_start().value()))
                && most.is_none_or(|most| most >= lost.map_or(ceiling, |lost| lost / 2).min(ceiling)),
            "its verdict does not follow from its attempts",
        )?;
        require(answer.layers.iter().flatten().all(|layer| layer.safe <= layer.boards), PART_ABOVE_WHOLE)?;
        let played = answer.line.iter().try_for_each(|line| line.check(&self.rules));
        played.map_err(|why| format!("its lost game breaks the rules: {why}"))
    }

    fn check_odds(&self) -> Result<(), String> {
        if let Some(endings) = self.endings() {
            endings.iter().try_for_each(|ending| check_chances(Some(ending.probability), None))?;
            let sum: f64 = endings.iter().map(|ending| ending.probability).sum();
            require((sum - 1.0).abs() < ROUNDING, "the chances of its largest tiles do not add up to 1")?;
        }
        match self.odds() {
            Some(Odds::Exact { probability, probability_of_losing }) => {
                check_chances(probability, probability_of_losing)
            }
            Some(Odds::LowerBound { probability_at_least, probability_of_losing_at_most, .. }) => {
                check_chances(probability_at_least, probability_of_losing_at_most)
            }
            Some(Odds::Bounds {
                probability_at_least,
                probability_at_most,
                probability_of_losing_at_least,
                probability_of_losing_at_most,
            }) => {
                check_chances(probability_at_least, probability_of_losing_at_most)?;
                check_chances(probability_at_most, probability_of_losing_at_least)?;
                require(
                    probability_at_least <= probability_at_most,
                    "its lower bound is above its upper bound",
                )
            }
            Some(Odds::Score { expected_score: Some(score) }) => {
                // A given position can hold larger tiles than any game makes.
                let most = if self.rules.from.is_some() { f64::MAX } else { most_points(&self.rules) as f64 };
                require((0.0..=most * (1.0 + ROUNDING)).contains(&score), "no game has its expected score")
            }
            _ => Ok(()),
        }
    }
}

fn check_chances(winning: Option<f64>, losing: Option<f64>) -> Result<(), String> {
    if let Some(wrong) = winning.iter().chain(&losing).find(|chance| !(0.0..=1.0).contains(*chance)) {
        return Err(format!("{wrong} is no probability"));
    }
    require(
        winning.zip(losing).is_none_or(|(winning, losing)| (winning + losing - 1.0).abs() < ROUNDING),
        "its chances of winning and of losing do not add up to 1",
    )
}

fn check_count(answer: &CountAnswer) -> Result<(), String> {
    require(answer.layers.iter().all(|layer| layer.dead <= layer.states), PART_ABOVE_WHOLE)?;
    let states: u128 = answer.layers.iter().map(|layer| u128::from(layer.states)).sum();
    require(answer.states.is_none_or(|total| states == total.into()), "its layers do not add up to `states`")
}

fn check_best_case(answer: &BestCaseAnswer) -> Result<(), String> {
    fn fits<T: Ord + Copy>(exact: Option<T>, least: Option<T>, most: Option<T>) -> bool {
        (most.is_none() || least <= most) && (exact.is_none() || [least, most] == [exact; 2])
    }
    require(
        fits(answer.fewest_moves.flatten(), answer.fewest_moves_at_least, answer.fewest_moves_at_most)
            && fits(
                answer.largest_tile,
                Some(answer.largest_tile_at_least),
                Some(answer.largest_tile_at_most),
            ),
        "its best case does not fit its bounds",
    )
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
