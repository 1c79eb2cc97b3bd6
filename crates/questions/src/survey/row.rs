//! One row of a survey: an ordinary run in a folder of its own, and the line of the table that it gives.

use std::path::Path;

use results::{Answer, Odds, RowReport, RowStatus, Subject};
use rules::Setup;
use rules::setting::Invalid;
use runtime::error::Result;
use serde::{Deserialize, Serialize};
use serde_json::Number;
use store::Folder;

use super::grid::OddsSettings;
use crate::askable::Askable;
use crate::checkpoint::Checkpoint;
use crate::odds::{self, Objective, OddsQuestion};
use crate::plan::Plan;
use crate::report::Report;
use crate::run::{Run, earlier_run};
use crate::runner::Runner;
use crate::spelling::Spelling;
use crate::verdict::{self, Decision, VerdictQuestion};

/// What a row asks, and its rules. They are as given, if the row is refused.
#[derive(Serialize, Deserialize)]
pub struct Asked(pub Subject, pub Setup, #[serde(default)] pub OddsSettings);

pub struct Row {
    pub asked: Asked,
    /// Or why these rules cannot be asked about.
    pub question: std::result::Result<RowQuestion, String>,
}

pub enum RowQuestion {
    Tile(VerdictQuestion),
    Odds(OddsQuestion),
}

fn certifying(certifies: bool) -> verdict::Preferences {
    verdict::Preferences { certificate: Some(certifies), no_certificate: None }
}

impl OddsSettings {
    fn preferences(&self) -> odds::Preferences {
        odds::Preferences { outcomes: self.outcomes, no_table: None }
    }
}

impl Row {
    /// Leaves out the settings that the subject has no use for.
    pub fn new(Asked(subject, setup, given): Asked) -> Self {
        let is_odds = subject == Subject::Odds;
        let for_odds = OddsSettings {
            largest: given.largest.filter(|&is_on| is_on && is_odds),
            outcomes: given.outcomes.filter(|&is_on| is_on && subject != Subject::GuaranteedTile),
            grow: given.grow.filter(|_| is_odds),
        };
        let setup = Setup { target: setup.target.filter(|_| is_odds), ..setup };
        let odds = |objective| {
            let OddsSettings { largest, grow, .. } = for_odds;
            let options = odds::Options { objective: Some(objective), largest, grow, ..Default::default() };
            OddsQuestion::new(&setup, &options)
        };
        let largest = verdict::Options { largest: Some(true), ..Default::default() };
        let question = match subject {
            Subject::GuaranteedTile => VerdictQuestion::new(&setup, &largest).map(RowQuestion::Tile),
            Subject::Odds => odds(Objective::Probability).map(RowQuestion::Odds),
            Subject::Score => odds(Objective::Score).map(RowQuestion::Odds),
        };
        let setup = match &question {
            Ok(RowQuestion::Tile(question)) => question.setup(),
            Ok(RowQuestion::Odds(question)) => question.setup(),
            Err(_) => setup,
        };
        Self { asked: Asked(subject, setup, for_odds), question: question.map_err(|why| why.to_string()) }
    }

    pub fn spelling(&self) -> Option<Spelling> {
        Some(match self.question.as_ref().ok()? {
            RowQuestion::Tile(question) => question.spelling(),
            RowQuestion::Odds(question) => question.spelling(),
        })
    }

    /// Why its keys make the row not worth asking, if they do.
    pub fn idle_keys(&self) -> Option<Invalid> {
        match self.question.as_ref().ok()? {
            RowQuestion::Tile(question) => question.rules().check_keys().err(),
            RowQuestion::Odds(question) => question.rules().check_keys().err(),
        }
    }

    /// Why the row goes without the outcomes that the survey asks for. Its run in `survey` can be the cause.
    pub fn lack_of_outcomes(&self, survey: Option<&Path>) -> Option<String> {
        let Ok(RowQuestion::Odds(question)) = &self.question else { return None };
        let path = survey
            .filter(|_| self.wants_outcomes())
            .map(|survey| survey.join(question.spelling().folder_name()));
        let saved = path.and_then(|path| earlier_run(&Folder::look_at(&path), question).ok().flatten());
        let history = &mut saved.map(|saved| saved.history).unwrap_or_default();
        question.prefer(history, &self.asked.2.preferences()).err().map(|why| why.to_string())
    }

    pub fn wants_outcomes(&self) -> bool {
        self.asked.2.outcomes == Some(true)
    }

    fn odds_preferences(&self, survey: &Path) -> odds::Preferences {
        match self.lack_of_outcomes(Some(survey)) {
            Some(_) => odds::Preferences::default(),
            None => self.asked.2.preferences(),
        }
    }

    /// The row's question, or why it is refused. A run that the survey already holds is never refused.
    fn question_in(&self, survey: &Path) -> std::result::Result<&RowQuestion, String> {
        let has_run = || self.spelling().is_some_and(|own| survey.join(own.folder_name()).exists());
        match self.idle_keys() {
            Some(why) if !has_run() => Err(why.to_string()),
            _ => self.question.as_ref().map_err(String::clone),
        }
    }

    /// What the row's checkpoint says, or else what is known with no work.
    pub fn saved(&self, survey: &Path) -> Result<RowReport> {
        fn report<Q: Askable>(question: &Q, survey: &Path) -> Result<Report<Q>> {
            let path = survey.join(question.spelling().folder_name());
            // If the folder is at fault, that is reported when the row has its turn.
            let saved = earlier_run(&Folder::look_at(&path), question).ok().flatten();
            saved.unwrap_or(Checkpoint::new(question.clone())).report(&path)
        }
        Ok(match self.question_in(survey) {
            Ok(RowQuestion::Tile(question)) => self.of_tile(&report(question, survey)?),
            Ok(RowQuestion::Odds(question)) => self.of_odds(&report(question, survey)?, survey),
            Err(why) => RowReport { reason: Some(why), ..self.blank() },
        })
    }

    pub fn answer(&self, survey: &Path, certifies: bool, runner: &Runner) -> Result<RowReport> {
        fn report<Q: Askable>(
            question: &Q,
            preferences: &Q::Preferences,
            survey: &Path,
            runner: &Runner,
        ) -> Result<Report<Q>> {
            let path = survey.join(question.spelling().folder_name());
            Run::open(&path, question.clone(), preferences)?.answer_as_row(runner)
        }
        let preferences = certifying(certifies);
        match self.question_in(survey) {
            Ok(RowQuestion::Tile(question)) => {
                Ok(self.of_tile(&report(question, &preferences, survey, runner)?))
            }
            Ok(RowQuestion::Odds(question)) => {
                Ok(self.of_odds(&report(question, &self.odds_preferences(survey), survey, runner)?, survey))
            }
            Err(_) => self.saved(survey),
        }
    }

    /// `None` for a row that is refused.
    pub fn plan(&self, survey: &Path, certifies: bool, runner: &Runner) -> Option<Result<Plan>> {
        Some(match self.question_in(survey).ok()? {
            RowQuestion::Tile(question) => Plan::new(question, &certifying(certifies), survey, runner, 1),
            RowQuestion::Odds(question) => {
                Plan::new(question, &self.odds_preferences(survey), survey, runner, 1)
            }
        })
    }

    fn of_tile(&self, report: &Report<VerdictQuestion>) -> RowReport {
        let Decision::Largest { guaranteed_tile, at_least, at_most } = report.answer.decision else {
            unreachable!("a row asks for the largest tile");
        };
        let [at_least, at_most] = [at_least, at_most].map(|tile| Some(tile.value().into()));
        RowReport { guaranteed_tile, at_least, at_most, ..self.of_run(report) }
    }

    fn of_odds(&self, report: &Report<OddsQuestion>, survey: &Path) -> RowReport {
        let between = |least: f64, most: f64| RowReport {
            at_least: Number::from_f64(least),
            at_most: Number::from_f64(most),
            ..self.of_run(report)
        };
        let row = match report.answer.odds.clone() {
            Odds::Tiles { tiles } => RowReport { tiles: Some(tiles), ..self.of_run(report) },
            Odds::Exact { probability: Some(chance), probability_of_losing } => {
                RowReport { probability: Some(chance), probability_of_losing, ..between(chance, chance) }
            }
            Odds::LowerBound { probability_at_least: Some(least), .. } => between(least, 1.0),
            Odds::Score { expected_score: Some(score) } => {
                RowReport { expected_score: Some(score), ..between(score, score) }
            }
            _ => RowReport {
                at_least: Some(0.into()),
                at_most: (self.asked.0 == Subject::Odds).then(|| 1.into()),
                ..self.of_run(report)
            },
        };
        // How games end is part of the answer, where it is asked for.
        let status = if report.finished { row.status } else { RowStatus::Unknown };
        let reason = row.reason.clone().or_else(|| self.lack_of_outcomes(Some(survey)));
        RowReport { largest_tiles: report.answer.largest_tiles.clone(), status, reason, ..row }
    }

    fn of_run(&self, report: &results::Report<impl Answer>) -> RowReport {
        RowReport {
            status: if report.is_settled() { RowStatus::Answered } else { RowStatus::Unknown },
            seconds: Some(report.seconds),
            command: Some(report.command.clone()),
            reason: report.stopped.clone(),
            start: report.start,
            is_unfinished: !report.finished,
            built_from: report.built_from.clone(),
            ..self.blank()
        }
    }

    fn blank(&self) -> RowReport {
        let Asked(subject, setup, for_odds) = &self.asked;
        RowReport {
            question: *subject,
            grow: for_odds.grow,
            tiles: for_odds.largest.map(|_| Vec::new()),
            largest_tiles: None,
            status: RowStatus::Refused,
            guaranteed_tile: None,
            probability: None,
            probability_of_losing: None,
            expected_score: None,
            at_least: None,
            at_most: None,
            seconds: None,
            command: None,
            reason: None,
            start: None,
            is_unfinished: false,
            rules: setup.clone(),
            built_from: Vec::new(),
        }
    }
}
