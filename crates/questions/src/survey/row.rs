//! One row of a survey: an ordinary run in a folder of its own, and the line of the table that it gives.

use std::path::Path;

use results::{Answer, Odds, RowReport, RowStatus, Subject};
use rules::Setup;
use rules::setting::Invalid;
use runtime::error::Result;
use serde_json::Number;
use store::Folder;

use crate::askable::Askable;
use crate::checkpoint::Checkpoint;
use crate::odds::{self, Objective, OddsQuestion};
use crate::report::Report;
use crate::run::{Run, earlier_run};
use crate::runner::Runner;
use crate::spelling::Spelling;
use crate::verdict::{self, Decision, VerdictQuestion};

pub struct Row {
    pub subject: Subject,
    /// As given, if the row is refused.
    pub setup: Setup,
    /// Or why these rules cannot be asked about.
    pub question: std::result::Result<RowQuestion, String>,
}

pub enum RowQuestion {
    Tile(VerdictQuestion),
    Odds(OddsQuestion),
}

impl Row {
    pub fn new(subject: Subject, setup: Setup) -> Self {
        let setup = Setup { target: setup.target.filter(|_| subject == Subject::Odds), ..setup };
        let odds = |objective| {
            OddsQuestion::new(&setup, &odds::Options { objective: Some(objective), ..Default::default() })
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
        Self { subject, setup, question: question.map_err(|why| why.to_string()) }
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
            Ok(RowQuestion::Odds(question)) => self.of_odds(&report(question, survey)?),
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
        let preferences = verdict::Preferences { certificate: Some(certifies), no_certificate: None };
        match self.question_in(survey) {
            Ok(RowQuestion::Tile(question)) => {
                Ok(self.of_tile(&report(question, &preferences, survey, runner)?))
            }
            Ok(RowQuestion::Odds(question)) => {
                Ok(self.of_odds(&report(question, &Default::default(), survey, runner)?))
            }
            Err(_) => self.saved(survey),
        }
    }

    fn of_tile(&self, report: &Report<VerdictQuestion>) -> RowReport {
        let Decision::Largest { guaranteed_tile, at_least, at_most } = report.answer.decision else {
            unreachable!("a row asks for the largest tile");
        };
        let [at_least, at_most] = [at_least, at_most].map(|tile| Some(tile.value().into()));
        RowReport { guaranteed_tile, at_least, at_most, ..self.of_run(report) }
    }

    fn of_odds(&self, report: &Report<OddsQuestion>) -> RowReport {
        let between = |least: f64, most: f64| RowReport {
            at_least: Number::from_f64(least),
            at_most: Number::from_f64(most),
            ..self.of_run(report)
        };
        match report.answer.odds {
            Odds::Exact { probability: Some(chance), probability_of_losing } => {
                RowReport { probability: Some(chance), probability_of_losing, ..between(chance, chance) }
            }
            Odds::LowerBound { probability_at_least: Some(least), .. } => between(least, 1.0),
            Odds::Score { expected_score: Some(score) } => {
                RowReport { expected_score: Some(score), ..between(score, score) }
            }
            _ => RowReport {
                at_least: Some(0.into()),
                at_most: (self.subject == Subject::Odds).then(|| 1.into()),
                ..self.of_run(report)
            },
        }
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
        RowReport {
            question: self.subject,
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
            rules: self.setup.clone(),
            built_from: Vec::new(),
        }
    }
}
