//! A verdict in words.

use std::path::Path;

use library::answers::{AskedRules, Decision, Line};
use library::games::Rules;
use library::runs::verdict::recorded;
use library::runs::{Report, VerdictQuestion};
use library::text::bytes_in_words;
use library::{Loss, Method, Verdict};

use super::common::Words;
use crate::cli::draw;
use crate::cli::output::quoted;

impl Words for VerdictQuestion {
    fn headline(report: &Report<Self>) -> String {
        let target = report.rules.target;
        let decision = match report.answer.decision {
            Decision::Target { verdict } => match verdict {
                Verdict::Always => format!("{verdict}: {target} is reached whatever tiles appear."),
                Verdict::NotAlways => format!("{verdict}: the adversary can prevent {target}."),
                Verdict::Unknown => format!("{verdict}: this run has not settled {target}."),
            },
            Decision::Largest { guaranteed_tile: Some(tile), .. } => {
                format!("guaranteed tile: {tile}. The adversary can prevent {}.", tile.doubled())
            }
            Decision::Largest { at_least, at_most, .. } => {
                format!("unknown: the largest guaranteed tile is at least {at_least} and at most {at_most}.")
            }
        };
        format!("{decision}\n{}", report.answer.reason)
    }

    fn details(report: &Report<Self>, folder: &Path) -> Vec<Option<String>> {
        vec![
            report.answer.line.as_ref().map(|played| line(played, &report.rules)),
            certificates(report, folder),
        ]
    }

    fn advice(report: &Report<Self>) -> Option<String> {
        let advice = match (report.answer.decision, report.answer.method) {
            _ if report.answer.game.is_some_and(|game| game.min_mass > 0) => {
                "Each layer's counts are in result.json. For a verdict, leave out --min-mass."
            }
            _ if report.answer.game.is_some_and(|game| game.limits_the_player()) => {
                "Limits on the player's tiles can prove only `always`. Loosen them and any --horizon, or leave them out."
            }
            (Decision::Largest { .. }, Method::Coarse) => {
                "The coarse game bounds the tile only from above. Try --method auto."
            }
            (_, Method::Coarse) => {
                "The coarse game can prove only `not-always`. Try a later --horizon, a larger --threshold, or --method auto."
            }
            _ => "Try --method auto with no --horizon.",
        };
        Some(advice.into())
    }

    fn asides(report: &Report<Self>) -> Vec<Option<String>> {
        vec![report.answer.why_uncertified.map(|why| format!("No certificate: {why}."))]
    }

    fn recorded(rules: &AskedRules) -> Option<String> {
        recorded::quote(rules)
    }

    fn steps(report: &Report<Self>) -> Vec<&str> {
        report.answer.attempts.iter().map(|attempt| attempt.reason.as_str()).collect()
    }
}

fn certificates(report: &Report<VerdictQuestion>, folder: &Path) -> Option<String> {
    let checks = report.answer.certificates.iter().map(|certificate| {
        let (path, size) = (quoted(Path::new(&certificate.path)), bytes_in_words(certificate.bytes));
        format!("\n  solve2048 check {path}    ({size})")
    });
    match checks.collect::<String>() {
        checks if !checks.is_empty() => Some(format!(
            "To check the proof, or to play against it:{checks}\n  solve2048 play {}",
            quoted(folder)
        )),
        _ => (report.finished && report.is_settled() && report.answer.method != Method::Coarse)
            .then(|| "For a proof that can be checked, add --certificate.".into()),
    }
}

fn line(line: &Line, rules: &Rules) -> String {
    let why = if rules.loss == Loss::BoardFull { " (a full board loses)" } else { "" };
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
