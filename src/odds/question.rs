//! Everything that decides what a run computes. It is part of the checkpoint's format.

use serde::{Deserialize, Serialize};

use crate::spelling::Spelling;
use expectimax::{Game, Goal};
use rules::keywords;
use rules::{Player, Setup};
use runtime::error::{Error, Result};

keywords! {
    pub enum Objective { Probability = "probability", Score = "score" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Without a target when play goes on to the end.
    pub setup: Setup,
    pub goal: Goal,
}

impl Question {
    pub fn odds(setup: &Setup, objective: Objective, beam: Option<u64>) -> Result<Self> {
        let goal = match (objective, beam) {
            (_, Some(0)) => return Err(Error::Usage("beam: keep at least 1 board".into())),
            (Objective::Probability, Some(beam)) => Goal::Bounds { beam },
            (Objective::Probability, None) => Goal::Probability,
            (Objective::Score, None) => Goal::Score,
            (Objective::Score, Some(_)) => {
                return Err(Error::Usage(
                    "beam: it bounds a probability, and a score has no value for a won game".into(),
                ));
            }
        };
        Self::new(setup, goal != Goal::Score, goal)
    }

    pub fn count(setup: &Setup, max_sum: Option<u64>) -> Result<Self> {
        Self::new(setup, setup.target.is_some(), Goal::Count { max_sum })
    }

    fn new(typed: &Setup, has_target: bool, goal: Goal) -> Result<Self> {
        let rules = typed.validate().map_err(runtime::error::Error::usage)?;
        if rules.player != Player::Best {
            return Err(Error::Usage(format!(
                "player: odds are for the best player, not `{}`",
                rules.player
            )));
        }
        let mut setup = rules.setup();
        setup.target = setup.target.filter(|_| has_target);
        let question = Self { setup, goal };
        question.game().map(|_| question)
    }

    pub fn game(&self) -> Result<Game> {
        Game::new(
            &self.setup.validate().map_err(runtime::error::Error::usage)?,
            self.setup.target.is_some(),
            self.goal,
        )
        .map_err(|why| Error::Usage(format!("these rules are too large to list: {why}")))
    }

    pub fn spelling(&self) -> Spelling {
        let text = |number: Option<u64>| number.map(|number| number.to_string());
        let (objective, beam) = match self.goal {
            Goal::Count { max_sum } => {
                return Spelling::new("count", &self.setup).with("max-sum", text(max_sum), None);
            }
            Goal::Probability => (Objective::Probability, None),
            Goal::Bounds { beam } => (Objective::Probability, Some(beam)),
            Goal::Score => (Objective::Score, None),
        };
        Spelling::new("odds", &self.setup)
            .with("objective", Some(objective.to_string()), Some("probability"))
            .with("beam", text(beam), None)
    }
}
