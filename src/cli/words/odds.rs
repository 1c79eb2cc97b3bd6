//! Odds and expected scores in words.

use std::path::Path;

use expectimax::Worth;
use library::{OddsQuestion, Report};

use super::common::{Words, number};
use super::moves::between;
use crate::cli::output::quoted;

impl Words for OddsQuestion {
    fn headline(report: &Report<Self>) -> String {
        let (answer, target) = (&report.answer, report.rules.target.unwrap_or_default());
        let chances = |win, lose| {
            format!(
                "Under best play, {target} is reached with probability {win}.\nThe chance of losing is {lose}."
            )
        };
        let worth = match answer.worth {
            Some(Worth::Probability(chance)) => chances(number(chance.to_win()), number(chance.to_lose())),
            Some(Worth::Bounds(least, most)) => {
                chances(between(least, most), between(most.opposite(), least.opposite()))
            }
            Some(Worth::Score(score)) => format!("Under best play, the expected score is {}.", number(score)),
            None => "No answer yet.".into(),
        };
        let rounding = match (answer.worth, answer.rounding_bound) {
            (Some(Worth::Bounds(..)), _) => " The bounds allow for rounding.".into(),
            // A little more, so that printing two digits cannot round it down.
            (_, Some(bound)) => format!(" The relative error from rounding is below {:.1e}.", 1.05 * bound),
            _ => String::new(),
        };
        format!("{worth}\n{}{rounding}", answer.listing.reason)
    }

    fn details(report: &Report<Self>, folder: &Path) -> Vec<Option<String>> {
        let uses = format!(
            "To look up a position, or to play:\n  solve2048 best {0} POSITION\n  solve2048 play {0}",
            quoted(folder)
        );
        vec![(report.is_settled() && folder.join(expectimax::TABLE).exists()).then_some(uses)]
    }
}
