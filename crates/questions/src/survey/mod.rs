//! A survey asks one question over a grid of rules. Each row is an ordinary run, in a folder of its own
//! inside the survey's. The survey's checkpoint lists the rows, and their own checkpoints hold the work.

mod grid;
mod plan;
mod row;
mod table;

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

pub use grid::Axes;
pub use plan::SurveyPlan;
use results::{Build, RowReport, RowStatus, SurveyReport};
use row::{Asked, Row};
use runtime::error::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Folder, RESULT};

use crate::checkpoint::typed;
use crate::input::Config;
use crate::plan::Plan;
use crate::runner::Runner;
use crate::storage::{self, Stored, unsaved};
use crate::verdict::Preferences;

pub const CSV: &str = "survey.csv";
/// For each row, unless the runner is given another.
pub const USUAL_TIME_LIMIT: Duration = Duration::from_secs(60);
/// The table is saved again only after this many times as long as saving it took. Otherwise a survey of
/// many quick rows would spend its time on that.
const WORK_PER_SAVE: u32 = 20;

pub struct Survey {
    rows: Vec<Row>,
    options: SurveyOptions,
    history: SurveyHistory,
}

#[derive(Serialize, Deserialize)]
struct SurveyOptions {
    command: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SurveyHistory {
    is_finished: bool,
    /// The questions of the rows that have an answer, each as a command.
    answered: Vec<String>,
    certifies: bool,
}

impl Survey {
    pub const COMMAND: &str = "survey";

    /// `config` holds the lists, and `fixed` the settings that all rows share. The table names `command`
    /// as the way to repeat it.
    pub fn new(config: &Config, fixed: &Axes, command: String) -> Result<Self> {
        Ok(Self {
            rows: grid::rows(config, fixed)?,
            options: SurveyOptions { command },
            history: SurveyHistory::default(),
        })
    }

    pub(crate) fn from_stored(stored: Stored, folder: &Folder) -> Result<Self> {
        let rows: Vec<Asked> = typed(stored.rules, folder)?;
        Ok(Self {
            rows: rows.into_iter().map(Row::new).collect(),
            options: typed(stored.options, folder)?,
            history: typed(stored.history, folder)?,
        })
    }

    /// The table so far, from the checkpoints of the rows in this folder.
    pub fn table(&self, path: &Path) -> Result<SurveyReport> {
        let rows: Vec<_> = self.rows.iter().map(|row| row.saved(path)).collect::<Result<_>>()?;
        Ok(SurveyReport {
            built_from: builds_of(&rows),
            rows,
            finished: self.history.is_finished,
            command: self.options.command.clone(),
        })
    }

    /// The plan of each row that is not refused, as if it had not begun.
    pub fn plans(&self, path: &Path, certifies: bool, runner: &Runner) -> Result<Vec<Plan>> {
        self.rows.iter().filter_map(|row| row.plan(path, certifies, runner)).collect()
    }

    /// Gives each row a turn, as long as the runner's time limit. `preferences` say whether
    /// guaranteed tiles get certificates. If they do not say, a survey that is taken up keeps its own choice.
    pub fn answer(self, path: &Path, preferences: &Preferences, runner: &Runner) -> Result<SurveyReport> {
        let (folder, earlier) = self.claim(path)?;
        folder.warnings().iter().for_each(|text| runner.observer.warning(text));
        let choice = |each: &Preferences| each.certificate.or(each.no_certificate.map(|none| !none));
        let certifies =
            choice(preferences).or(choice(&unsaved::recall(&folder))).unwrap_or(earlier.certifies);
        let mut table = self.table(path)?;
        table.finished = false;
        let mut next_save = self
            .save(&folder, &mut table, certifies)
            .inspect_err(|_| unsaved::remember(&folder, preferences))?;
        unsaved::forget::<Preferences>(&folder);

        // Answered rows have a turn too, in which files that a kill left unwritten or half-written are mended.
        let spellings = self.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.spelling()?)));
        let mut turns = Vec::from_iter(spellings);
        // After a stop, the rows that have had no time at all come before those that ran out of it.
        turns.sort_by_cached_key(|(_, spelling)| path.join(spelling.folder_name()).exists());

        let mut failure = Ok(());
        for (at, spelling) in turns.into_iter().take_while(|_| !runner.is_cancelled()) {
            if Instant::now() >= next_save {
                next_save = self.save(&folder, &mut table, certifies)?;
            }
            if certifies || table.rows[at].status != RowStatus::Answered {
                runner.observer.note(&format!(
                    "row {} of {}: {}",
                    at + 1,
                    self.rows.len(),
                    spelling.command()
                ));
            }
            failure = self.rows[at].answer(path, certifies, runner).map(|row| table.rows[at] = row);
            if failure.is_err() {
                break;
            }
        }
        table.finished = failure.is_ok() && !runner.is_cancelled();
        failure.and(self.save(&folder, &mut table, certifies)).map(|_| table)
    }

    /// Gives the time at which it is worth saving again.
    fn save(&self, folder: &Folder, table: &mut SurveyReport, certifies: bool) -> Result<Instant> {
        let started = Instant::now();
        table.built_from = builds_of(&table.rows);
        // A row's own command may have more flags than its question, such as `--no-table` where none would fit.
        let answered = self.rows.iter().zip(&table.rows).filter(|(_, row)| row.status == RowStatus::Answered);
        let answered = answered.filter_map(|(row, _)| Some(row.spelling()?.command())).collect();
        let stored = Stored {
            kind: Self::COMMAND.into(),
            rules: self.rows.iter().map(|row| json!(row.asked)).collect(),
            options: json!(self.options),
            built_from: table.built_from.clone(),
            history: json!(SurveyHistory { is_finished: table.finished, answered, certifies }),
            engine: None,
        };
        stored.write(folder, &[])?;
        folder.write_file(RESULT, format!("{:#}\n", table.to_json()).as_bytes())?;
        folder.write_file(CSV, &table::to_csv(&table.rows))?;
        Ok(started + WORK_PER_SAVE * started.elapsed())
    }

    /// Locks a folder that holds nothing that these rows would replace, and gives the history of the survey
    /// that it holds. A survey may grow, and not shrink.
    fn claim(&self, path: &Path) -> Result<(Folder, SurveyHistory)> {
        let (folder, mut earlier) = (Folder::lock(path)?, SurveyHistory::default());
        let spellings = self.rows.iter().filter_map(Row::spelling);
        let has_run: HashMap<String, bool> = spellings
            .map(|spelling| (spelling.command(), path.join(spelling.folder_name()).exists()))
            .collect();
        let refusal = match storage::read(&folder)? {
            Some(stored) if stored.kind == Self::COMMAND => {
                earlier = typed(stored.history, &folder)?;
                let answered = &earlier.answered;
                match answered.iter().find(|&command| !has_run.contains_key(command)) {
                    Some(command) => Some(format!("another survey, which has the row `{command}`")),
                    None => (!answered.is_empty() && answered.iter().all(|command| !has_run[command]))
                        .then(|| "a survey's table without its runs, and is left as it is".into()),
                }
            }
            Some(stored) => Some(format!("another run: it was made by `solve2048 {}`", stored.kind)),
            // A table beside the runs of these very rows is this survey's, though it cannot be read.
            None if path.join(CSV).exists() && has_run.values().any(|&has_run| has_run) => None,
            None => folder.holds_run_files().then(|| format!("another run, or a {CSV} of its own")),
        };
        match refusal {
            Some(what) => Err(folder.occupied(&what)),
            None => folder.tidy(&[]).map(|()| (folder, earlier)),
        }
    }
}

fn builds_of(rows: &[RowReport]) -> Vec<Build> {
    let mut builds = Vec::new();
    rows.iter().flat_map(|row| &row.built_from).for_each(|build| build.clone().join(&mut builds));
    builds
}
