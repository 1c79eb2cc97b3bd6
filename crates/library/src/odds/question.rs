//! The question of the command `odds`: how likely is the target, or how high the score, under best play?

use std::path::Path;

use expectimax::{Goal, Problem};
use rules::setting::{Setting, Topic};
use rules::text::whole_number;
use rules::{Rules, Setup, keywords};
use runtime::control::Work;
use runtime::error::{Error, Result};

use super::answer::Answer;
use super::cost;
use super::history::{self, History};
use crate::cost::{Cost, Machine};
use crate::question::{Context, Question};

keywords! {
    pub enum Objective { Probability = "probability", Score = "score" }
}

rules::settings! {
    pub struct Options {
        /// probability of the target, or score: to the end of the game
        "objective" objective: Objective = str::parse, Setting::one_of("GOAL", &Objective::WORDS);
        /// Keep only the N most promising boards of each layer, and give bounds
        "beam" beam: u64 = whole_number, Setting::value("N");
    }
}

#[derive(Clone, Debug)]
pub struct OddsQuestion {
    rules: Rules,
    goal: Goal,
}

impl OddsQuestion {
    pub(crate) fn problem(&self) -> Result<Problem> {
        history::problem(&self.rules, self.has_target(), self.goal)
    }
}

impl Question for OddsQuestion {
    const COMMAND: &str = "odds";
    const FORMAT: &str = "solve2048-odds";
    const TOPIC: Topic = Topic::Odds;

    type Options = Options;
    type Preferences = ();
    type History = History;
    type Answer = Answer;

    fn new(setup: &Setup, options: &Options) -> Result<Self> {
        let refuse = |why: &str| Err(Error::Usage(format!("beam: {why}")));
        let goal = match (options.objective.unwrap_or(Objective::Probability), options.beam) {
            (_, Some(0)) => return refuse("keep at least 1 board"),
            (Objective::Probability, Some(beam)) => Goal::Bounds { beam },
            (Objective::Probability, None) => Goal::Probability,
            (Objective::Score, None) => Goal::Score,
            (Objective::Score, Some(_)) => {
                return refuse("it bounds a probability, and a score has no value for a won game");
            }
        };
        if setup.formation.is_some() && setup.target.is_none() && goal != Goal::Score {
            return Err(Error::Usage(
                "formation: give the tile to make in it with --target, such as 256".into(),
            ));
        }
        let question = Self { rules: setup.validate_for(Self::TOPIC).map_err(Error::usage)?, goal };
        question.problem().map(|_| question)
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn has_target(&self) -> bool {
        self.goal != Goal::Score
    }

    fn options(&self) -> Options {
        Options {
            objective: Some(if self.goal == Goal::Score { Objective::Score } else { Objective::Probability }),
            beam: if let Goal::Bounds { beam } = self.goal { Some(beam) } else { None },
        }
    }

    fn cost(&self, _: &History, machine: &Machine) -> Result<Option<Cost>> {
        Ok(Some(cost::of_problem(&self.problem()?, machine)))
    }

    fn is_finished(&self, history: &History) -> bool {
        history.snapshot.answer.is_some()
    }

    fn work(&self, history: &mut History, context: &Context<History>) -> Work<()> {
        history.work(&self.problem()?, context)
    }

    fn answer(&self, history: &History, _: &Path) -> Result<Answer> {
        Ok(Answer::new(&self.problem()?, &history.snapshot))
    }

    fn is_settled(answer: &Answer) -> bool {
        answer.worth.is_some()
    }
}
