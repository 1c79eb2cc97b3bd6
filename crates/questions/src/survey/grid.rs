//! Turns a survey's config into rows: one for each way to take a value from each of its lists.

use std::collections::HashSet;

use results::Subject;
use rules::Setup;
use rules::setting::{Setting, Settings};
use rules::text::on_or_off;
use runtime::error::{Error, Result};

use super::row::{Asked, Row};
use crate::input::{Config, with_positions_read};
use crate::odds::width;

const MOST_ROWS: usize = 10_000;
/// Every row keeps its own copy of its rules as text.
const MOST_TEXT_MIB: usize = 16;

rules::settings! {
    pub struct SubjectSetting {
        /// guaranteed-tile, odds or score
        "question" question: Subject = str::parse, Setting::one_of("QUESTION", &Subject::WORDS);
    }
}

rules::settings! {
    pub struct OddsSettings {
        /// For odds: those of every tile
        #[serde(skip_serializing_if = "Option::is_none")]
        "largest" largest: bool = on_or_off, Setting::SWITCH.instead_of("target");
        /// For odds or a score: also how games end
        #[serde(skip_serializing_if = "Option::is_none")]
        "outcomes" outcomes: bool = on_or_off, Setting::SWITCH;
        /// For odds: a lower bound, from a region of up to N boards for each tile sum
        #[serde(skip_serializing_if = "Option::is_none")]
        "grow" grow: u64 = width, Setting::switch_or("N");
    }
}

/// The settings that a survey's config may give as lists.
pub type Axes = (SubjectSetting, (Setup, OddsSettings));

/// The values to choose from along one axis, each with its key.
type Axis = Vec<(&'static str, String)>;

/// `fixed` holds the values that all rows share. The first axis changes slowest.
pub fn rows(config: &Config, fixed: &Axes) -> Result<Vec<Row>> {
    let axes = axes(config)?;
    if axes.is_empty() && *fixed == Axes::default() {
        return Err(config.fault("it sets no rule to survey. Write one, such as board = [\"2x2\", \"2x3\"]"));
    }
    let count = axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.len()));
    if count > MOST_ROWS {
        return Err(config.fault(format!("it has {count} combinations, and the limit is {MOST_ROWS}")));
    }
    let (mut rows, mut seen) = (Vec::new(), HashSet::new());
    // Some combinations may make no game, such as three start tiles on two cells. But a value that goes
    // with nothing is a mistake, and the first refusal that it met says why.
    let (mut accepted, mut refusals) = (HashSet::new(), Vec::new());
    for number in 0..count {
        let (mut settings, mut rest, mut chosen) = (fixed.clone(), number, Vec::new());
        for axis in axes.iter().rev() {
            let choice @ (key, text) = &axis[rest % axis.len()];
            settings.store(key, Some(text)).map_err(|why| config.fault(why))?;
            chosen.push(choice);
            rest /= axis.len();
        }
        let (subject, (setup, for_odds)) = with_positions_read(&settings)?;
        let is_too_long = |text: &String| text.len() * count > MOST_TEXT_MIB << 20;
        if let Some((rule, _)) = setup.texts().iter().find(|(_, text)| text.as_ref().is_some_and(is_too_long))
        {
            let key = rule.key;
            return Err(config
                .fault(format!("{key}: in {count} rows it would pass the limit of {MOST_TEXT_MIB} MiB")));
        }
        let is_for_odds = for_odds.grow.is_some() || for_odds.outcomes == Some(true);
        let usual = if is_for_odds { Subject::Odds } else { Subject::GuaranteedTile };
        let row = Row::new(Asked(subject.question.unwrap_or(usual), setup, for_odds));
        match &row.question {
            Ok(_) => accepted.extend(chosen),
            Err(why) => refusals.push((chosen, why.clone())),
        }
        // Several combinations can ask the same: a score has no target, for one.
        if seen.insert(serde_json::json!(row.asked).to_string()) {
            rows.push(row);
        }
    }
    // Keys may suit only some of the boards, and then the rows of the others are refused one by one.
    if let Some(why) = rows.iter().map(Row::idle_keys).reduce(Option::and).flatten() {
        return Err(config.fault(why));
    }
    // Outcomes are found for the rows that can have them, but some row must.
    let wanting = rows.iter().filter(|row| row.wants_outcomes() && row.question.is_ok());
    if let Some(why) = wanting.map(|row| row.lack_of_outcomes(None)).reduce(Option::and).flatten() {
        return Err(Error::Usage(why));
    }
    let is_unused = |choice| !accepted.contains(choice);
    match refusals.iter().find(|(chosen, _)| chosen.is_empty() || chosen.iter().any(is_unused)) {
        // A flag's fault is not the file's.
        Some((_, why))
            if fixed.texts().iter().any(|(flag, text)| text.is_some() && why.starts_with(flag.key)) =>
        {
            Err(Error::usage(why))
        }
        Some((chosen, why)) => Err(config.fault(match chosen.iter().find(|&choice| is_unused(choice)) {
            Some((key, text)) if !accepted.is_empty() => {
                format!("no row with {key} = {text} can be asked: {why}")
            }
            _ => why.clone(),
        })),
        None => Ok(rows),
    }
}

/// Rival keys, such as `spawn` and `spawn-sequence`, give alternatives along one axis.
fn axes(config: &Config) -> Result<Vec<Axis>> {
    let mut axes: Vec<(Setting, Axis)> = Vec::new();
    for setting in Axes::declared() {
        let values = config.alternatives(&setting)?.into_iter().map(|text| (setting.key, text));
        match axes.iter_mut().find(|(first, _)| first.is_rival_of(&setting)) {
            Some((_, axis)) => axis.extend(values),
            None => axes.push((setting, values.collect())),
        }
    }
    // Beside targets, `largest = false` asks for those, and not for one more row with the default target.
    for (_, axis) in axes.iter_mut().filter(|(_, axis)| axis.iter().any(|&(key, _)| key == "target")) {
        axis.retain(|(key, text)| *key != "largest" || on_or_off(text) != Ok(false));
    }
    Ok(axes.into_iter().map(|(_, axis)| axis).filter(|axis| !axis.is_empty()).collect())
}
