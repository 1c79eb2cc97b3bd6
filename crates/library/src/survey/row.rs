//! One row of a survey: an ordinary run in a folder of its own, and the line of the table that it gives.

use std::path::Path;

use expectimax::Worth;
use rules::setting::Invalid;
use rules::{Setup, Tile, keywords};
use runtime::error::Result;
use serde::Serialize;
use serde_json::Number;
use store::Folder;

use crate::checkpoint::Checkpoint;
use crate::odds::{self, Objective, OddsQuestion};
use crate::question::Question;
use crate::report::{Report, Start};
use crate::run::{Run, earlier_run};
use crate::runner::Runner;
use crate::spelling::Spelling;
use crate::storage::Build;
use crate::verdict::{self, Decision, VerdictQuestion};

keywords! {
    /// What a row asks.
    pub enum Subject { GuaranteedTile = "guaranteed-tile", Odds = "odds", Score = "score" }
}

keywords! {
    pub enum RowStatus { Answered = "answered", Unknown = "unknown", Refused = "refused" }
}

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

#[derive(Serialize)]
pub struct RowReport {
    pub question: Subject,
    pub status: RowStatus,
    pub guaranteed_tile: Option<Tile>,
    pub probability: Option<f64>,
    pub probability_of_losing: Option<f64>,
    pub expected_score: Option<f64>,
    /// Bounds on the answer, whichever of the above it is. They are equal once it is known.
    pub at_least: Option<Number>,
    pub at_most: Option<Number>,
    pub seconds: Option<f64>,
    pub command: Option<String>,
    /// Why the row was refused, or stopped.
    pub reason: Option<String>,
    /// Set when the game has ended before its first move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    pub rules: Setup,
    /// Whether its run has work left. Even an answered row may: its certificate.
    #[serde(skip)]
    pub is_unfinished: bool,
    #[serde(skip)]
    pub(super) built_from: Vec<Build>,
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
        fn report<Q: Question>(question: &Q, survey: &Path) -> Result<Report<Q>> {
            let path = survey.join(question.spelling().folder_name());
            // If the folder is at fault, that is reported when the row has its turn.
            let saved = earlier_run(&Folder::look_at(&path), question).ok().flatten();
            Report::new(&saved.unwrap_or(Checkpoint::new(question.clone())), &path)
        }
        Ok(match self.question_in(survey) {
            Ok(RowQuestion::Tile(question)) => self.of_tile(&report(question, survey)?),
            Ok(RowQuestion::Odds(question)) => self.of_odds(&report(question, survey)?),
            Err(why) => RowReport { reason: Some(why), ..self.blank() },
        })
    }

    pub fn answer(&self, survey: &Path, certifies: bool, runner: &Runner) -> Result<RowReport> {
        fn report<Q: Question>(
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
            Ok(RowQuestion::Odds(question)) => Ok(self.of_odds(&report(question, &(), survey, runner)?)),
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
        match report.answer.worth {
            Some(Worth::Probability(chance)) => RowReport {
                probability: Some(chance.to_win()),
                probability_of_losing: Some(chance.to_lose()),
                ..between(chance.to_win(), chance.to_win())
            },
            Some(Worth::Bounds(least, most)) => between(least.to_win_at_least(), most.to_win_at_most()),
            Some(Worth::Score(score)) => RowReport { expected_score: Some(score), ..between(score, score) },
            None => RowReport {
                at_least: Some(0.into()),
                at_most: (self.subject == Subject::Odds).then(|| 1.into()),
                ..self.of_run(report)
            },
        }
    }

    fn of_run<Q: Question>(&self, report: &Report<Q>) -> RowReport {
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
