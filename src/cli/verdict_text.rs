//! A verdict in words.

use std::path::Path;

use super::draw;
use super::output::{how_to_resume, paragraphs, quoted, rules, saved};
use rules::{Loss, Setup};
use runtime::control::bytes_in_words;

use crate::verdict::{Answer, Line, Method, Report, Verdict};

pub fn answer(report: &Report, folder: &Path, quote: Option<String>) -> String {
    paragraphs([
        Some(format!("{}\n{}", headline(report), report.reason)),
        Some(rules(&report.rules)),
        report.line.as_ref().map(|played| line(played, &report.rules)),
        quote,
        next_step(report, folder),
        certificates(report, folder),
        Some(saved(folder)),
    ])
}

/// How to get from no answer to one.
pub fn next_step(report: &Report, folder: &Path) -> Option<String> {
    if !report.finished {
        let goal = if report.answer.is_settled() { "write the certificate" } else { "go on" };
        return Some(how_to_resume(report.stopped.as_deref(), goal, folder));
    }
    let advice = match (report.answer, report.method) {
        _ if report.pass.is_some_and(|pass| pass.min_mass > 0) => {
            "Each layer's counts are in result.json. For a verdict, leave out --min-mass."
        }
        (Answer::Largest { .. }, Method::Coarse) => {
            "The coarse game bounds the tile only from above. Try --method auto."
        }
        (_, Method::Coarse) => {
            "The coarse game can prove only `not-always`. Try a later --horizon, a larger --threshold, or --method auto."
        }
        _ => "Try --method auto with no --horizon.",
    };
    (!report.answer.is_settled()).then(|| advice.into())
}

fn certificates(report: &Report, folder: &Path) -> Option<String> {
    let checks = report.certificates.iter().map(|certificate| {
        format!(
            "\n  solve2048 check {}    ({})",
            quoted(Path::new(&certificate.path)),
            bytes_in_words(certificate.bytes)
        )
    });
    match checks.collect::<String>() {
        checks if !checks.is_empty() => Some(format!(
            "To check the proof, or to play against it:{checks}\n  solve2048 play {}",
            quoted(folder)
        )),
        _ => (report.finished && report.answer.is_settled() && report.method != Method::Coarse)
            .then(|| "For a proof that can be checked, add --certificate.".into()),
    }
}

pub fn headline(report: &Report) -> String {
    let target = report.rules.target.unwrap_or_default();
    match report.answer {
        Answer::Target { verdict } => match verdict {
            Verdict::Always => format!("{verdict}: {target} is reached whatever tiles appear."),
            Verdict::NotAlways => format!("{verdict}: the adversary can prevent {target}."),
            Verdict::Unknown => format!("{verdict}: this run has not settled {target}."),
        },
        Answer::Largest { guaranteed_tile: Some(tile), .. } => {
            format!("guaranteed tile: {tile}. The adversary can prevent {}.", tile.doubled())
        }
        Answer::Largest { at_least, at_most, .. } => {
            format!("unknown: the largest guaranteed tile is at least {at_least} and at most {at_most}.")
        }
    }
}

fn line(line: &Line, rules: &Setup) -> String {
    let why = if rules.loss == Some(Loss::BoardFull.to_string()) { " (a full board loses)" } else { "" };
    if line.turns.is_empty() {
        return format!("The game is lost before the first move{why}.\n\n{}", draw::line(line));
    }
    let kind = match line.forced {
        true => "A game in which every spawn keeps the player lost",
        false => "An illustration, and no part of the proof: both sides look only a few moves ahead",
    };
    format!(
        "{kind}.\nEach board follows a move and its spawn, and the last one is lost{why}.\n\n{}",
        draw::line(line)
    )
}
