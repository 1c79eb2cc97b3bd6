//! A survey's config as every combination of its lists.

use std::path::Path;

use clap::Command;
use serde::Deserialize;
use toml::Value;

use crate::cli::config;
use crate::cli::settings::Settings;
use crate::odds::Objective;
use crate::spelling::Spelling;
use crate::verdict::Method;
use crate::{odds, verdict};
use rules::Setup;
use rules::keywords;
use runtime::error::{Error, Result};

const MOST_ROWS: usize = 10_000;
/// The keys that may be lists, slowest first. The two spawn keys are alternatives along one axis.
const AXES: [&[&str]; 9] = [
    &["question"],
    &["board"],
    &["from"],
    &["target"],
    &["spawn", "spawn-sequence"],
    &["spawn-cells"],
    &["start-tiles"],
    &["loss"],
    &["player"],
];

keywords! {
    pub enum Kind { Tile = "guaranteed-tile", Odds = "odds", Score = "score" }
}

#[derive(Clone, PartialEq)]
pub enum Asked {
    Tile(verdict::Question),
    Odds(odds::Question),
}

pub struct Row {
    pub kind: Kind,
    /// As typed, if the row is refused.
    pub setup: Setup,
    /// Or why these rules cannot be asked.
    pub asked: std::result::Result<Asked, String>,
}

pub struct Grid {
    pub rows: Vec<Row>,
    /// The keys that have more than one value.
    pub varied: Vec<&'static str>,
    /// Everything that is no rule.
    pub settings: Settings,
}

impl Asked {
    pub fn spelling(&self) -> Spelling {
        match self {
            Self::Tile(question) => question.spelling(),
            Self::Odds(question) => question.spelling(),
        }
    }

    pub fn folder_name(&self) -> String {
        self.spelling().folder_name()
    }
}

impl Grid {
    pub fn read(path: &Path, command: &Command, flags: &Settings) -> Result<Self> {
        let mut values = config::values(path, &crate::cli::flags::keys(command))?;
        let mut axes: Vec<Vec<(&'static str, String)>> = Vec::new();
        for keys in AXES {
            let mut axis = Vec::new();
            for (key, value) in keys.iter().filter_map(|&key| Some((key, values.remove(key)?))) {
                for value in alternatives(key, value)
                    .map_err(|why| Error::Usage(format!("{}: {why}", path.display())))?
                {
                    axis.push((key, config::text_of(path, key, &value)?));
                }
            }
            if !axis.is_empty() && keys.iter().all(|key| flags.path(key).is_none()) {
                axes.push(axis);
            }
        }
        let mut settings = Settings::default();
        for (key, value) in values {
            settings.set(key, config::text_of(path, key, &value)?);
        }
        let settings = settings.overridden_by(flags);
        let count = axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.len()));
        if count > MOST_ROWS {
            return Err(Error::Usage(format!(
                "{} has {count} combinations, and the limit is {MOST_ROWS}",
                path.display()
            )));
        }

        let (mut rows, mut questions) = (Vec::new(), std::collections::HashSet::new());
        // For each value of each list: why it was refused, unless some row can take it.
        let mut faults: Vec<Vec<Option<std::result::Result<(), String>>>> =
            axes.iter().map(|axis| vec![None; axis.len()]).collect();
        for number in 0..count {
            let (mut own, mut rest, mut places) = (settings.clone(), number, vec![0; axes.len()]);
            for (axis, place) in axes.iter().zip(&mut places).rev() {
                (*place, rest) = (rest % axis.len(), rest / axis.len());
                own.set(axis[*place].0, &axis[*place].1);
            }
            let row = Row::new(own.get("question", str::parse)?.unwrap_or(Kind::Tile), own.setup()?);
            for (fault, place) in faults.iter_mut().zip(places) {
                if fault[place] != Some(Ok(())) {
                    fault[place] = Some(row.asked.as_ref().map(drop).map_err(String::clone));
                }
            }
            // A score has no target, for one, so several combinations can ask the same.
            let as_typed = |_| format!("{} {}", row.kind, serde_json::json!(row.setup));
            if questions.insert(row.asked.as_ref().map_or_else(as_typed, Asked::folder_name)) {
                rows.push(row);
            }
        }
        let never_taken = faults.into_iter().flatten().flatten().find_map(std::result::Result::err);
        if let Some(why) =
            never_taken.or(rows.first().filter(|_| count == 1).and_then(|row| row.asked.clone().err()))
        {
            return Err(Error::Usage(format!("{}: {why}", path.display())));
        }
        let varied = axes.iter().filter(|axis| axis.len() > 1).flatten().map(|&(key, _)| key).collect();
        Ok(Self { rows, varied, settings })
    }

    /// The grid of a survey's saved result.
    pub fn stored(result: &serde_json::Value, settings: &Settings) -> Option<Self> {
        let cells = result["rows"].as_array().filter(|rows| !rows.is_empty())?;
        let row = |cells: &serde_json::Value| {
            Some(Row::new(
                Kind::deserialize(&cells["question"]).ok()?,
                Setup::deserialize(&cells["rules"]).ok()?,
            ))
        };
        let varies = |key: &&str| cells.iter().any(|row| row[key] != cells[0][key]);
        Some(Self {
            rows: cells.iter().map(row).collect::<Option<_>>()?,
            varied: AXES.concat().into_iter().filter(varies).collect(),
            settings: settings.clone(),
        })
    }
}

/// A list of bare numbers is one sequence, or one position.
fn alternatives(key: &str, value: Value) -> std::result::Result<Vec<Value>, String> {
    let Value::Array(items) = &value else { return Ok(vec![value]) };
    let is_numbers = |items: &[Value]| items.iter().all(Value::is_integer);
    let is_single = match key {
        _ if items.is_empty() => return Err(format!("{key}: the list is empty")),
        "spawn-sequence" => is_numbers(items),
        "from" => {
            is_numbers(items) || items.iter().all(|row| row.as_array().is_some_and(|row| is_numbers(row)))
        }
        _ => false,
    };
    Ok(if is_single { vec![value] } else { items.clone() })
}

impl Row {
    fn new(kind: Kind, setup: Setup) -> Self {
        let asked = match kind {
            Kind::Tile => {
                let question = verdict::Question {
                    setup: setup.clone(),
                    method: Method::Auto,
                    threshold: None,
                    horizon: None,
                    min_mass: None,
                };
                question.validate(true).map(Asked::Tile)
            }
            Kind::Odds => odds::Question::odds(&setup, Objective::Probability, None).map(Asked::Odds),
            Kind::Score => odds::Question::odds(&setup, Objective::Score, None).map(Asked::Odds),
        };
        let setup = match &asked {
            Ok(Asked::Tile(question)) => question.setup.clone(),
            Ok(Asked::Odds(question)) => question.setup.clone(),
            Err(_) => Setup { target: setup.target.filter(|_| kind == Kind::Odds), ..setup },
        };
        Self { kind, setup, asked: asked.map_err(|why| why.to_string()) }
    }
}
