//! Odds, scores and counts in words.

use std::path::Path;

use indicatif::HumanCount;

use super::output::{how_to_resume, paragraphs, quoted, rules, saved};
use crate::odds::{LayerReport, Report};
use crate::play::{Advice, Value};
use expectimax::{self, Chance, Tally, Worth};
use rules::Move;

/// Of a longer table only the ends are shown.
const MOST_LAYERS: usize = 24;

pub fn answer(report: &Report, folder: &Path) -> String {
    let use_it = format!(
        "To look up a position, or to play:\n  solve2048 best {0} POSITION\n  solve2048 play {0}",
        quoted(folder)
    );
    paragraphs([
        Some(headline(report)),
        Some(rules(&report.rules)),
        report.layers.as_deref().filter(|layers| !layers.is_empty()).map(layers),
        next_step(report, folder),
        report.worth.filter(|_| folder.join(expectimax::TABLE).exists()).map(|_| use_it),
        Some(
            saved(folder)
                + if report.layers.is_some() { ", and the layers beside it in layers.csv" } else { "" },
        ),
    ])
}

pub fn next_step(report: &Report, folder: &Path) -> Option<String> {
    (!report.finished).then(|| how_to_resume(report.stopped.as_deref(), "go on", folder))
}

pub fn headline(report: &Report) -> String {
    let target = report.rules.target.unwrap_or_default();
    let answer = match report.worth {
        Some(Worth::Probability(chance)) => format!(
            "Under best play, {target} is reached with probability {}.\nThe chance of losing is {}.",
            number(chance.to_win()),
            number(chance.to_lose())
        ),
        Some(Worth::Bounds(least, most)) => format!(
            "Under best play, {target} is reached with probability {}.\nThe chance of losing is {}.",
            between(least, most),
            between(most.opposite(), least.opposite())
        ),
        Some(Worth::Score(score)) => format!("Under best play, the expected score is {}.", number(score)),
        None if report.finished => {
            let Tally { states, afterstates, dead } = report.total;
            let [states, afterstates, dead] = [states, afterstates, dead].map(HumanCount);
            format!(
                "{states} states, of which {dead} are dead, and {afterstates} afterstates, up to symmetry."
            )
        }
        None => "No answer yet.".into(),
    };
    let rounding = match (report.worth, report.rounding_bound) {
        (Some(Worth::Bounds(..)), _) => " The bounds allow for rounding.".into(),
        (_, Some(bound)) => format!(" The relative error from rounding is below {:.1e}.", 1.05 * bound),
        _ => String::new(),
    };
    format!("{answer}\n{}{rounding}", report.reason)
}

fn layers(layers: &[LayerReport]) -> String {
    let row = |LayerReport { sum, tally }: &LayerReport| {
        format!("\n{sum:>8} {:>14} {:>14} {:>14}", tally.states, tally.afterstates, tally.dead)
    };
    let rows = |layers: &[LayerReport]| layers.iter().map(row).collect::<String>();
    let body = match layers.len() {
        ..=MOST_LAYERS => rows(layers),
        count => format!("{}\n{:>8}{}", rows(&layers[..MOST_LAYERS / 2]), "...", rows(&layers[count - 3..])),
    };
    format!("{:>8} {:>14} {:>14} {:>14}{body}", "sum", "states", "afterstates", "dead")
}

/// Twelve digits, or as many as it takes to tell the number from 1.
pub fn number(number: f64) -> String {
    let rounded: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    in_full(if rounded == 1.0 { number } else { rounded })
}

fn in_full(number: f64) -> String {
    if number > 0.0 && number < 1e-4 { format!("{number:e}") } else { number.to_string() }
}

/// In full, since rounding could move a bound the wrong way.
fn between(least: Chance, most: Chance) -> String {
    format!("at least {} and at most {}", in_full(least.to_win_at_least()), in_full(most.to_win_at_most()))
}

pub fn value(value: Value) -> String {
    match value {
        Value::Verdict(verdict) => verdict.to_string(),
        Value::Worth(Worth::Probability(chance)) => {
            format!("{:18}  (losing: {})", number(chance.to_win()), number(chance.to_lose()))
        }
        Value::Worth(Worth::Bounds(least, most)) => between(least, most),
        Value::Worth(Worth::Score(score)) => number(score),
    }
}

/// What a move gave up against the best one.
pub fn cost(played: Move, advice: &Advice) -> String {
    let worth = |towards| match advice.moves.iter().find(|(each, _)| *each == towards)? {
        (_, Some(Value::Worth(worth))) => Some(*worth),
        _ => None,
    };
    let best = advice.best.and_then(|best| Some((best, worth(best)?)));
    let (Some(own), Some((best, top))) = (worth(played), best) else {
        return format!(
            "You moved {played}.{}",
            if advice.is_covered { "" } else { " The run does not cover that position." }
        );
    };
    let short = |number: f64| in_full(format!("{number:.3e}").parse().unwrap_or(number));
    let (lost, left) = match (own, top) {
        (Worth::Score(own), Worth::Score(top)) => (top - own, format!("{own:.1} points to come")),
        (Worth::Probability(own), Worth::Probability(top)) if own.to_win() > 0.5 => {
            (own.to_lose() - top.to_lose(), format!("chance of losing {}", short(own.to_lose())))
        }
        (Worth::Probability(own), Worth::Probability(top)) => {
            (top.to_win() - own.to_win(), format!("chance {}", short(own.to_win())))
        }
        (Worth::Bounds(own, _), Worth::Bounds(top, _)) => {
            (top.to_win() - own.to_win(), format!("lower bound {}", short(own.to_win())))
        }
        _ => unreachable!("a run has one kind of value"),
    };
    match own == top {
        true => format!("{played} was best, at no cost. Now: {left}."),
        false => format!("{played} cost {}, against {best}. Now: {left}.", short(lost)),
    }
}
