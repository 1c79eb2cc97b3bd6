//! The question of the command `odds`: how likely is the target, or how high the score, under best play?

use std::path::Path;

use expectimax::{Goal, Problem, Table};
use results::OddsAnswer;
use rules::setting::{Setting, Topic};
use rules::text::whole_number;
use rules::{Rules, Setup, keywords};
use runtime::control::Work;
use runtime::error::{Error, Result};
use store::Folder;

use super::answer::answer;
use super::cost;
use super::history::{self, History};
use crate::askable::{Alternative, Askable, Context};
use crate::checkpoint::Checkpoint;
use crate::cost::{Cost, Machine};

/// A stop loses the layer in hand, which at this width is about a minute of one core.
const WIDEST_REGION: u64 = 50_000_000;
/// Regions to propose in place of a run that cannot finish. The first takes minutes for 2048 on 4x4.
const PROPOSED_WIDTHS: [u64; 3] = [10_000, 1000, 100];

keywords! {
    /// What best play makes as high as it can.
    pub enum Objective {
        /// The probability of the target.
        Probability = "probability",
        /// The expected score, with play going on to the end.
        Score = "score",
    }
}

rules::settings! {
    pub struct Options {
        /// probability of the target, or score: to the end of the game
        "objective" objective: Objective = str::parse, Setting::one_of("GOAL", &Objective::WORDS);
        /// The width of a stored beam run. Such runs can be read, but not started or continued
        #[serde(skip_serializing_if = "Option::is_none")]
        "beam" beam: u64 = whole_number, Setting::STORED_ONLY;
        /// Grow a region of N boards for each tile sum around the best play, and give a lower bound
        #[serde(skip_serializing_if = "Option::is_none")]
        "grow" grow: u64 = whole_number, Setting::value("N");
    }
}

#[derive(Clone, Debug)]
pub struct OddsQuestion {
    rules: Rules,
    goal: Goal,
}

impl OddsQuestion {
    fn problem(&self) -> Result<Problem> {
        history::problem(&self.rules, self.has_target(), self.goal)
    }
}

impl Checkpoint<OddsQuestion> {
    /// The values of a finished run in this folder, and what they are values of.
    pub fn into_table(self, folder: &Folder) -> Result<(Goal, Table)> {
        let problem = self.question.problem()?;
        Ok((problem.goal, Table::open(folder, &self.question.rules, &problem, self.history.snapshot)?))
    }
}

impl Askable for OddsQuestion {
    const COMMAND: &str = "odds";
    const TOPIC: Topic = Topic::Odds;

    type Options = Options;
    type Preferences = ();
    type History = History;
    type Answer = OddsAnswer;

    fn new(setup: &Setup, options: &Options) -> Result<Self> {
        let refuse = |why: &str| Err(Error::Usage(format!("grow: {why}")));
        let goal = match (options.objective.unwrap_or(Objective::Probability), options.beam, options.grow) {
            (_, Some(beam), _) => Goal::Bounds { beam },
            (.., Some(0)) => return refuse("keep at least 1 board"),
            (.., Some(width)) if width > WIDEST_REGION => {
                return refuse(&format!("a layer holds at most {WIDEST_REGION} boards"));
            }
            (Objective::Probability, _, Some(width)) => Goal::Grown { width },
            (Objective::Probability, None, None) => Goal::Probability,
            (Objective::Score, None, None) => Goal::Score,
            (Objective::Score, ..) => {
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
            grow: if let Goal::Grown { width } = self.goal { Some(width) } else { None },
        }
    }

    fn cost(&self, _: &History, machine: &Machine) -> Result<Option<Cost>> {
        Ok(Some(cost::of_problem(&self.problem()?, machine)))
    }

    fn alternative(&self, machine: &Machine) -> Option<Alternative<Self>> {
        let grown =
            |width| Self::new(&self.setup(), &Options { grow: Some(width), ..Options::default() }).ok();
        let fits =
            |question: &Self| question.problem().is_ok_and(|problem| cost::fits_disk(&problem, machine));
        let question = PROPOSED_WIDTHS.into_iter().filter_map(grown).find(fits)?;
        Some(Alternative { gives: "a proved lower bound on the chance of a tile", question })
    }

    fn why_read_only(&self) -> Option<String> {
        let Goal::Bounds { beam } = self.goal else { return None };
        let grown = Self { goal: Goal::Grown { width: beam.min(WIDEST_REGION) }, rules: self.rules.clone() };
        Some(format!(
            "This run cannot go on: it was started with --beam, which this version no longer computes. Its folder is \
            left as it is, so the version that started it can finish it. For a lower bound, ask instead:\n  {}",
            grown.spelling().command()
        ))
    }

    fn is_finished(&self, history: &History) -> bool {
        history.snapshot.answer.is_some()
    }

    fn work(&self, history: &mut History, context: &Context<History>) -> Work<()> {
        history.work(&self.problem()?, context)
    }

    fn answer(&self, history: &History, _: &Path) -> Result<OddsAnswer> {
        Ok(answer(&self.problem()?, &history.snapshot))
    }
}
