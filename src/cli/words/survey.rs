//! A survey's table as text: the board, the rules that vary, and the answer.

use library::answers::{RowReport, RowStatus, Subject, SurveyReport};
use library::settings::Settings;
use library::text::join;

use super::common::number;

pub fn table(SurveyReport { rows, .. }: &SurveyReport) -> String {
    let cells = |row: &RowReport| {
        let rules = row.rules.texts().into_iter().map(|(rule, text)| (rule.key, text.unwrap_or_default()));
        Vec::from_iter([("question", row.question.to_string())].into_iter().chain(rules))
    };
    let cells = Vec::from_iter(rows.iter().map(cells));
    let Some(first) = cells.first() else { return String::new() };
    let varies = |column: usize| cells.iter().any(|row| row[column] != first[column]);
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
    Some(format!("{count} of {} rows {lack}. The same command gives them more time.", table.rows.len()))
}

fn answer(row: &RowReport) -> String {
    value(row) + &row.start.map_or(String::new(), |start| format!(" (the start is already {start})"))
}

fn value(row: &RowReport) -> String {
    match (row.status, &row.at_least, &row.at_most) {
        (RowStatus::Refused, ..) => format!("refused: {}", row.reason.as_deref().unwrap_or_default()),
        (RowStatus::Answered, Some(least), Some(most)) if least == most => {
            least.as_f64().map_or(String::new(), number)
        }
        (RowStatus::Answered, Some(least), Some(most)) => format!("{least} to {most}"),
        (_, Some(least), Some(most)) => format!("unknown: {least} to {most}"),
        _ => "unknown".into(),
    }
}
