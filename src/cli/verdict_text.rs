//! A verdict in words.

use std::path::Path;

use super::draw;
use super::output::{paragraphs, quoted, rules};
use crate::rules::{Loss, Setup};
use crate::store::RESULT;
use crate::verdict::{Answer, Line, Method, Report, Verdict};

pub fn answer(report: &Report, folder: &Path, quote: Option<String>) -> String {
    let saved = format!("Saved in {}", folder.join(RESULT).display());
    paragraphs([
        Some(format!("{}\n{}", headline(report), report.reason)),
        Some(rules(&report.rules)),
        report.line.as_ref().map(|played| line(played, &report.rules)),
        quote,
        next_step(report, folder),
        Some(saved),
    ])
}

pub fn status(report: &Report, folder: &Path, is_running: bool) -> String {
    let attempts = report.attempts.iter().map(|attempt| format!("\n- {}", attempt.reason));
    paragraphs([
        Some(format!("{}: {}\n{}", state(report, is_running), report.command, headline(report))),
        Some(rules(&report.rules)),
        Some(format!(
            "{:.1} s of work up to the last checkpoint.{}",
            report.seconds,
            attempts.collect::<String>()
        )),
        next_step(report, folder).filter(|_| !is_running),
    ])
}

pub fn status_json(report: &Report, is_running: bool) -> String {
    let mut json = serde_json::json!(report);
    json["state"] = state(report, is_running).into();
    format!("{json:#}\n")
}

/// How to get from no answer to one.
pub fn next_step(report: &Report, folder: &Path) -> Option<String> {
    if !report.finished {
        let why = report.stopped.as_ref().map_or(String::new(), |why| format!("Stopped: {why}. "));
        return Some(format!(
            "{why}To go on (--threads, --memory and --time-limit may change):\n  solve2048 resume {}",
            quoted(folder)
        ));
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

fn state(report: &Report, is_running: bool) -> &'static str {
    match (report.finished, is_running) {
        (true, _) => "finished",
        (false, true) => "running",
        (false, false) => "stopped",
    }
}

fn headline(report: &Report) -> String {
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
