//! The question of the command `odds`: how likely is the target, or how high the score, under best play?

use std::path::Path;
use std::time::Instant;

use expectimax::{Goal, Problem, SlotSpace, TABLE, Table};
use results::{OddsAnswer, TileChance};
use rules::setting::{Setting, Topic};
use rules::text::{on_or_off, whole_number};
use rules::{Player, Rules, Setup, Tile, keywords};
use runtime::control::Work;
use runtime::error::{Error, Result};
use store::Folder;

use super::answer::answer;
use super::history::{self, History};
use super::{cost, largest, method};
use crate::askable::{Alternative, Askable, Context};
use crate::checkpoint::Checkpoint;
use crate::cost::{Cost, Machine};
use crate::storage::EngineRecord;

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

/// `--grow` alone, or `grow = true`, sets no limit of its own.
pub(crate) fn width(text: &str) -> std::result::Result<u64, String> {
    if text.eq_ignore_ascii_case("true") { Ok(WIDEST_REGION) } else { whole_number(text) }
}

rules::settings! {
    pub struct Options {
        /// probability of the target, or score: to the end of the game
        "objective" objective: Objective = str::parse, Setting::one_of("GOAL", &Objective::WORDS);
        /// The odds of every tile, each with the best play for that tile
        #[serde(skip_serializing_if = "Option::is_none")]
        "largest" largest: bool = on_or_off, Setting::SWITCH.instead_of("target");
        /// The width of a stored beam run. Such runs can be read, but not started or continued
        #[serde(skip_serializing_if = "Option::is_none")]
        "beam" beam: u64 = whole_number, Setting::STORED_ONLY;
        /// Grow a region of up to N boards for each tile sum around the best play, and give a lower bound. With no
        /// N it grows until --time-limit
        #[serde(skip_serializing_if = "Option::is_none")]
        "grow" grow: u64 = width, Setting::switch_or("N");
    }
}

rules::settings! {
    pub struct Preferences {
        /// Also give the chance that a game ends with each tile as its largest, under the run's own play
        "outcomes" outcomes: bool = on_or_off, Setting::SWITCH;
        /// Keep no table for `best`. On 3x4 and 2x6 that is faster, and needs little disk
        "no-table" no_table: bool = on_or_off, Setting::SWITCH;
    }
}

#[derive(Clone, Debug)]
pub struct OddsQuestion {
    rules: Rules,
    goal: Goal,
    is_for_largest: bool,
}

impl OddsQuestion {
    fn problem(&self) -> Result<Problem> {
        history::problem(&self.rules, self.goal != Goal::Score, self.goal)
    }

    /// To find how games end, none may be cut off.
    fn problem_to_solve(&self, history: &History) -> Result<Problem> {
        let mut problem = self.problem()?;
        problem.solves_every_game = history.wants_outcomes;
        Ok(problem)
    }

    /// The rules as its games are played. For the score, their target is out of reach.
    pub fn rules_in_play(&self) -> Rules {
        self.rules.with_target(if self.goal == Goal::Score { Tile::OUT_OF_REACH } else { self.rules.target })
    }

    fn every_move_ties(&self) -> bool {
        let rules = &self.rules;
        rules.player == Player::Best && self.has_target() && rules.target > rules.tile_ceiling()
    }

    fn way_to_a_table(&self) -> String {
        if self.rules.player == Player::Random {
            "Random moves need none, so such a run never keeps one".into()
        } else if self.is_for_largest {
            "A table is for one tile: give --target in place of --largest".into()
        } else {
            format!("To make one, if the disk can hold it:\n  {} --out NEW_FOLDER", self.spelling().command())
        }
    }

    fn find_outcomes(&self, history: &mut History, context: &Context<History>) -> Work<()> {
        let started = Instant::now();
        let table = Table::open(context.folder, &self.rules, &self.problem()?, history.snapshot.clone())?;
        context.control.progress.foresee(None);
        let endings =
            expectimax::largest_tiles(&table, context.control).map_err(|stop| stop.allowing_for_growth(0))?;
        // Rounding must neither hide a certainty nor feign one.
        let is_certain = endings.len() == 1;
        let chance = |(tile, probability): (Tile, f64)| TileChance {
            tile: tile.value(),
            probability: if is_certain { 1.0 } else { probability.min(1f64.next_down()) },
        };
        history.outcomes = Some(endings.into_iter().map(chance).collect());
        history.seconds += started.elapsed().as_secs_f64();
        Ok((context.save)(history)?)
    }
}

impl Checkpoint<OddsQuestion> {
    /// Whether some boards have their values: all, even if it has yet to find how games end, or those of a grown
    /// region's best round.
    pub fn has_values(&self) -> bool {
        let history = &self.history;
        self.is_finished()
            || !self.question.is_for_largest && (history.is_solved() || history.snapshot.solved().is_some())
    }

    /// The values of such a run in this folder, and what they are values of.
    pub fn into_table(self, folder: &Folder) -> Result<(Goal, Table)> {
        if self.history.drops_table || self.history.slots.is_some() {
            return Err(Error::Usage(format!(
                "{} has its answer alone, and no table of moves. {}",
                folder.path().display(),
                self.question.way_to_a_table()
            )));
        }
        let problem = self.question.problem()?;
        let solved = self.history.snapshot.solved().unwrap_or(self.history.snapshot);
        Ok((problem.goal, Table::open(folder, &self.question.rules, &problem, solved)?))
    }
}

impl Askable for OddsQuestion {
    const COMMAND: &str = "odds";
    const TOPIC: Topic = Topic::Odds;

    type Options = Options;
    type Preferences = Preferences;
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
                return refuse(
                    "a region bounds the chance of a target, and not a score. Leave out --grow or --objective score",
                );
            }
        };
        if setup.formation.is_some() && setup.target.is_none() && goal != Goal::Score {
            return Err(Error::Usage(
                "formation: give the tile to make in it with --target, such as 256".into(),
            ));
        }
        let is_for_largest = options.largest == Some(true);
        if is_for_largest && (setup.target.is_some() || goal == Goal::Score || setup.formation.is_some()) {
            return Err(Error::usage(
                "largest: it asks about every tile, so it takes no target, score or formation",
            ));
        }
        let question =
            Self { rules: setup.validate_for(Self::TOPIC).map_err(Error::usage)?, goal, is_for_largest };
        let problem = question.problem()?;
        if question.rules.player == Player::Random {
            SlotSpace::check(&problem).map_err(|why| Error::Usage(method::not_for_random_moves(&why)))?;
        }
        Ok(question)
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn has_target(&self) -> bool {
        self.goal != Goal::Score && !self.is_for_largest
    }

    fn options(&self) -> Options {
        Options {
            objective: Some(if self.goal == Goal::Score { Objective::Score } else { Objective::Probability }),
            largest: self.is_for_largest.then_some(true),
            beam: if let Goal::Bounds { beam } = self.goal { Some(beam) } else { None },
            grow: if let Goal::Grown { width } = self.goal { Some(width) } else { None },
        }
    }

    fn prefer(&self, history: &mut History, preferences: &Preferences) -> Result<()> {
        let refuse = |why: &str| Err(Error::Usage(format!("outcomes: {why}")));
        if preferences.outcomes == Some(true) && history.outcomes.is_none() {
            if self.is_for_largest {
                return refuse(
                    "they follow the best play for one goal, so give a target in place of --largest",
                );
            } else if self.rules.player == Player::Random {
                return refuse(
                    "they are not found for random moves. There --largest gives the chance of each tile",
                );
            } else if !matches!(self.goal, Goal::Probability | Goal::Score)
                || !self.rules.region.is_whole_game()
                || self.rules.formation.is_some()
            {
                return refuse(
                    "they need the whole game, and no region or formation. `simulate` counts how its games end",
                );
            } else if self.every_move_ties() {
                return refuse(&format!(
                    "{} is out of reach under these rules, so no move is better than another. Give a smaller --target, \
                     or --objective score",
                    self.rules.target
                ));
            } else if let Some(cap) = history.snapshot.cap {
                return refuse(&format!(
                    "they follow every game to its end, and this run cut games off at {cap}. Ask in another folder"
                ));
            } else if history.slots.is_some()
                || history.drops_table && history.is_solved() && !history.wants_outcomes
            {
                return refuse("they need a table, and this run has none. Ask in another folder");
            }
            history.wants_outcomes = true;
        }
        // A table that is finished already is never thrown away.
        history.drops_table |=
            self.is_for_largest || preferences.no_table == Some(true) && !history.is_solved();
        Ok(())
    }

    fn restore(&self, history: &mut History, record: &EngineRecord) -> std::result::Result<(), String> {
        history.restore(record, self.goal)
    }

    fn tidy(&self, history: &mut History, folder: &Folder) -> Vec<String> {
        if history.drops_table && self.is_finished(history) {
            folder.delete(TABLE);
        }
        Vec::new()
    }

    fn cost(&self, history: &History, machine: &Machine) -> Result<Option<Cost>> {
        if self.is_for_largest {
            return largest::cost(&self.rules, self.goal, history, machine).map(Some);
        } else if history.is_solved() {
            return Ok(None);
        }
        let problem = self.problem_to_solve(history)?;
        let (_, cost) = history.method(&problem, machine)?;
        Ok(Some(if history.wants_outcomes { cost::with_outcomes(cost, &problem) } else { cost }))
    }

    fn alternative(&self, machine: &Machine) -> Option<Alternative<Self>> {
        let grown =
            |width| Self::new(&self.setup(), &Options { grow: Some(width), ..Options::default() }).ok();
        let fits =
            |question: &Self| question.problem().is_ok_and(|problem| cost::fits_disk(&problem, machine));
        let question = PROPOSED_WIDTHS.into_iter().filter_map(grown).find(fits)?;
        Some(Alternative { gives: "a proved lower bound on the chance of a tile", question })
    }

    /// Every region grows by the same rounds, so a stopped one can be told to end sooner or later.
    fn conflict(&self, other: &Self, history: &History) -> Option<String> {
        let differences = |asked: &Self| other.spelling().differences(&asked.spelling());
        let (Goal::Grown { width }, Goal::Grown { width: planned }) = (self.goal, other.goal) else {
            return Some(differences(self));
        };
        let besides_width = differences(&Self { goal: other.goal, ..self.clone() });
        let growth = &history.snapshot.growth;
        if !besides_width.is_empty() {
            Some(besides_width)
        } else if self.is_for_largest {
            Some(format!("{}, and a run of --largest keeps its width", differences(self)))
        } else if history.is_solved() {
            Some(format!("{}, and a finished run keeps its width", differences(self)))
        } else if !growth.can_change_width(planned) {
            Some(format!("{}, and it must be finished as it began", differences(self)))
        } else {
            let best = growth.best_width().filter(|&best| best > width)?;
            Some(format!("its best round is {best} wide, so it takes only a --grow of {best} or more"))
        }
    }

    fn why_read_only(&self) -> Option<String> {
        let Goal::Bounds { beam } = self.goal else { return None };
        let grown = Self { goal: Goal::Grown { width: beam.min(WIDEST_REGION) }, ..self.clone() };
        Some(format!(
            "This run cannot go on: it was started with --beam, which this version no longer computes. Its folder is \
            left as it is, so the version that started it can finish it. For a lower bound, ask instead:\n  {}",
            grown.spelling().command()
        ))
    }

    fn is_finished(&self, history: &History) -> bool {
        if self.is_for_largest {
            return largest::is_finished(&self.rules, history);
        }
        history.is_solved() && history.wants_outcomes == history.outcomes.is_some()
    }

    fn work(&self, history: &mut History, context: &Context<History>) -> Work<()> {
        if self.is_for_largest {
            return largest::work(&self.rules, self.goal, history, context);
        }
        if !history.is_solved() {
            history.work(&self.problem_to_solve(history)?, context.plan, context)?;
        }
        if history.wants_outcomes {
            self.find_outcomes(history, context)?;
        }
        self.tidy(history, context.folder);
        Ok(())
    }

    fn answer(&self, history: &History, _: &Path) -> Result<OddsAnswer> {
        if self.is_for_largest {
            return largest::answer(&self.rules, self.goal, history);
        }
        Ok(answer(&self.problem()?, history))
    }

    fn command(&self, history: &History) -> String {
        let could_have_table = !self.is_for_largest && self.rules.player != Player::Random;
        let has_none = could_have_table && (history.drops_table || history.slots.is_some());
        let flags = [(history.wants_outcomes, " --outcomes"), (has_none, " --no-table")];
        self.spelling().command()
            + &String::from_iter(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag))
    }
}
