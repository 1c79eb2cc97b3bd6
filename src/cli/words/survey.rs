//! A survey's table as text: the board, the rules that vary, and the answer.

use std::collections::BTreeSet;

use library::Plan;
use library::answers::{Odds, RowReport, RowStatus, Subject, SurveyReport, TileChance};
use library::runs::survey::SurveyPlan;
use library::settings::Settings;
use library::text::{bytes_in_words, digits, join, time_in_words};

use super::common::{counted, number};

pub fn table(SurveyReport { rows, .. }: &SurveyReport) -> String {
    let cells = |row: &RowReport| {
        let rules = row.rules.texts().into_iter().map(|(rule, text)| (rule.key, text.unwrap_or_default()));
        let grow = ("grow", row.grow.map_or(String::new(), |width| width.to_string()));
        Vec::from_iter([("question", row.question.to_string())].into_iter().chain(rules).chain([grow]))
    };
    let cells = Vec::from_iter(rows.iter().map(cells));
    let Some(first) = cells.first() else { return String::new() };
    // A refused row has only the rules that were given, and not the defaults.
    let varies = |column: usize| {
        let known = rows.iter().zip(&cells).map(|(row, cells)| (row.status, &cells[column].1));
        let known = known.filter(|(status, text)| *status != RowStatus::Refused || !text.is_empty());
        BTreeSet::from_iter(known.map(|(_, text)| text)).len() > 1
    };
    let columns =
        Vec::from_iter((0..first.len()).filter(|&column| first[column].0 == "board" || varies(column)));

    let is_shown = |key| columns.iter().any(|&column| first[column].0 == key);
    let title = match (rows[0].question, rows[0].rules.target) {
        _ if is_shown("question") => "answer".into(),
        (Subject::Odds, Some(target)) if !is_shown("target") => format!("odds of {target}"),
        (subject, _) => subject.to_string(),
    };
    let mut lines = vec![Vec::from_iter(columns.iter().map(|&column| first[column].0.into()).chain([title]))];
    for (row, cells) in rows.iter().zip(&cells) {
        lines.push(columns.iter().map(|&column| cells[column].1.clone()).chain([answer(row)]).collect());
    }
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..=columns.len()).map(width));
    let padded = |line: &Vec<String>| {
        join(line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")), "  ")
    };
    join(lines.iter().map(|line| padded(line).trim_end().to_string()), "\n")
}

/// What is left to do, if anything is.
pub fn advice(table: &SurveyReport) -> Option<String> {
    let uncertified = table.rows.iter().filter(|row| row.status == RowStatus::Answered && row.is_unfinished);
    let (count, lack) = match (table.count(RowStatus::Unknown), uncertified.count()) {
        (0, 0) => return None,
        (0, uncertified) => (uncertified, "still lack a certificate"),
        (unknown, _) => (unknown, "are unknown"),
    };
    let lacks_only_outcomes = |row: &RowReport| {
        row.status == RowStatus::Unknown && row.probability.or(row.expected_score).is_some()
    };
    let remedy = match table.rows.iter().any(lacks_only_outcomes) {
        true => "Give a larger --time-limit: the work on how games end starts afresh each time",
        false => "The same command gives them more time",
    };
    Some(format!("{count} of {} rows {lack}. {remedy}.", table.rows.len()))
}

fn answer(row: &RowReport) -> String {
    let ending = |each: &TileChance| format!("{}: {}", each.tile, number(each.probability));
    let endings = row
        .largest_tiles
        .iter()
        .map(|tiles| format!("  (ends with {})", join(tiles.iter().map(ending), ", ")));
    let start = row.start.map(|start| format!(" (the start is already {start})"));
    let lack =
        row.reason.iter().filter(|why| row.status == RowStatus::Answered && why.starts_with("outcomes"));
    let lack = lack.map(|why| format!("  (no {why})"));
    value(row) + &String::from_iter(start.into_iter().chain(endings).chain(lack))
}

/// The line of each row, and then their sums.
pub fn plan(plan: &SurveyPlan) -> [String; 2] {
    let row = |row: &Plan| {
        format!("{}\n  {}{}", row.command, row.cost.line(), if row.fits { "" } else { ". It does not fit" })
    };
    let (memory, disk) = (bytes_in_words(plan.memory_bytes), bytes_in_words(plan.disk_bytes));
    let mut all = format!(
        "In all: {}, {memory} of memory, {disk} of disk, about {}. It {}.",
        counted(plan.rows.len() as u64, "row"),
        time_in_words(plan.seconds),
        if plan.fits { "fits" } else { "does not fit" },
    );
    if plan.rows_past_time_limit > 0 {
        all += &format!(" The time limit would stop {}.", counted(plan.rows_past_time_limit as u64, "row"));
    }
    [join(plan.rows.iter().map(row), "\n"), all]
}

/// Close to 1, only the chance of losing has the digits.
fn exact(chance: f64, losing: Option<f64>) -> String {
    match losing {
        Some(losing) if losing > 0.0 && losing < digits::SMALL => format!("1 - {}", number(losing)),
        _ => number(chance),
    }
}

fn odds_of_tile(odds: &Odds) -> String {
    match *odds {
        Odds::Exact { probability: Some(chance), probability_of_losing } => {
            exact(chance, probability_of_losing)
        }
        Odds::LowerBound { probability_at_least: Some(least), .. } => {
            digits::between(least, 1.0, digits::ALL)
        }
        _ => "unknown".into(),
    }
}

fn value(row: &RowReport) -> String {
    match (row.status, &row.at_least, &row.at_most) {
        (RowStatus::Refused, ..) => format!("refused: {}", row.reason.as_deref().unwrap_or_default()),
        _ if row.tiles.is_some() => {
            let tiles =
                row.tiles.iter().flatten().map(|each| format!("{}: {}", each.tile, odds_of_tile(&each.odds)));
            join(tiles.chain((row.status == RowStatus::Unknown).then(|| "the rest unknown".into())), ", ")
        }
        (status, Some(least), Some(most)) if least == most => {
            let rest = if status == RowStatus::Unknown { "  (how games end is unknown)" } else { "" };
            least.as_f64().map_or(String::new(), |value| exact(value, row.probability_of_losing)) + rest
        }
        (RowStatus::Answered, Some(least), Some(_)) => {
            least.as_f64().map_or(String::new(), |least| digits::between(least, 1.0, digits::ALL))
        }
        (_, Some(least), Some(most)) => format!("unknown: {least} to {most}"),
        _ => "unknown".into(),
    }
}
