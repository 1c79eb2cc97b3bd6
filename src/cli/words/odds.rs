//! Odds and expected scores in words.

use std::path::Path;

use expectimax::{Chance, Worth};
use library::digits::in_full;
use library::{OddsQuestion, Report};
use rules::Setup;

use super::common::{Words, number};
use super::moves::between;
use crate::cli::draw;
use crate::cli::output::quoted;

impl Words for OddsQuestion {
    fn headline(report: &Report<Self>) -> String {
        let (answer, target) = (&report.answer, report.rules.target.unwrap_or_default());
        let play = match report.rules.player.as_deref() {
            Some("best") | None => "Under best play".into(),
            Some(keys) => format!("With the keys {keys} in turn"),
        };
        let goal = match &report.rules.formation {
            Some(name) if answer.seed.is_some() => {
                format!("from its first seed, the formation {name} makes {target}")
            }
            Some(name) => format!("the formation {name} makes {target}"),
            None => format!("{target} is reached"),
        };
        let chances =
            |win, lose| format!("{play}, {goal} with probability {win}.\nThe chance of losing is {lose}.");
        let worth = match answer.worth {
            Some(Worth::Probability(chance)) => chances(number(chance.to_win()), number(chance.to_lose())),
            Some(Worth::Bounds(Chance::WON, _)) if answer.is_lower_bound => {
                format!(
                    "{play}, {target} is always reached, whatever tiles appear: the player wins without leaving the region."
                )
            }
            Some(Worth::Bounds(least, most)) if answer.is_lower_bound => {
                let lose = format!("at most {}", in_full(least.opposite().to_win_at_most()));
                chances(between(least, most), lose)
                    + "\nThis is a lower bound: a game that leaves the region counts as lost."
            }
            Some(Worth::Bounds(least, most)) => {
                chances(between(least, most), between(most.opposite(), least.opposite()))
            }
            Some(Worth::Score(score)) => format!("{play}, the expected score is {}.", number(score)),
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

    fn recorded(rules: &Setup) -> Option<String> {
        library::odds::recorded::quote(rules)
    }

    fn details(report: &Report<Self>, folder: &Path) -> Vec<Option<String>> {
        let uses = format!(
            "To look up a position, or to play:\n  solve2048 best {0} POSITION\n  solve2048 play {0}",
            quoted(folder)
        );
        let seed = report.answer.seed.map(|seed| {
            format!("The first seed, before a tile appears on it:\n{}", draw::position(&seed.to_string()))
        });
        vec![seed, (report.is_settled() && folder.join(expectimax::TABLE).exists()).then_some(uses)]
    }
}
