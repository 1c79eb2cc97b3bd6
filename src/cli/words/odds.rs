//! Odds and expected scores in words.

use std::path::Path;

use library::answers::{AskedRules, Odds};
use library::runs::{OddsQuestion, Report};
use library::text::digits::{self, in_full};
use library::{Player, Verdict};

use super::common::{Words, number};
use crate::cli::draw;
use crate::cli::output::quoted;

impl Words for OddsQuestion {
    fn headline(report: &Report<Self>) -> String {
        let answer = &report.answer;
        let target = report.rules.target;
        let play = match &report.rules.player {
            Player::Best => "Under best play".into(),
            Player::Random => "With random moves".into(),
            keys => format!("With the keys {keys} in turn"),
        };
        let goal = match report.rules.setup().formation {
            Some(name) if answer.seed.is_some() => {
                format!("from its first seed, the formation {name} makes {target}")
            }
            Some(name) => format!("the formation {name} makes {target}"),
            None => format!("{target} is reached"),
        };
        let chances =
            |win, lose| format!("{play}, {goal} with probability {win}.\nThe chance of losing is {lose}.");
        let between = |least, most| digits::between(least, most, digits::ALL);
        let worth = match answer.odds {
            Odds::Exact { probability: Some(win), probability_of_losing: Some(lose) } => {
                chances(number(win), number(lose))
            }
            Odds::LowerBound { verdict: Some(Verdict::Always), .. } => {
                format!(
                    "{play}, {target} is always reached, whatever tiles appear: the player wins without leaving the region."
                )
            }
            Odds::LowerBound {
                probability_at_least: Some(win),
                probability_of_losing_at_most: Some(lose),
                ..
            } => {
                chances(between(win, 1.0), format!("at most {}", in_full(lose)))
                    + "\nThis is a lower bound: a game that leaves the region counts as lost."
            }
            Odds::Bounds {
                probability_at_least: Some(least),
                probability_at_most: Some(most),
                probability_of_losing_at_least: Some(least_loss),
                probability_of_losing_at_most: Some(most_loss),
            } => chances(between(least, most), between(least_loss, most_loss)),
            Odds::Score { expected_score: Some(score) } => {
                format!("{play}, the expected score is {}.", number(score))
            }
            _ => return format!("No answer yet.\n{}", answer.listing.reason),
        };
        let rounding = match (answer.odds, answer.rounding_bound) {
            (Odds::LowerBound { .. } | Odds::Bounds { .. }, _) => " The bounds allow for rounding.".into(),
            // A little more, so that printing two digits cannot round it down.
            (_, Some(bound)) => format!(" The relative error from rounding is below {:.1e}.", 1.05 * bound),
            _ => String::new(),
        };
        format!("{worth}\n{}{rounding}", answer.listing.reason)
    }

    fn recorded(rules: &AskedRules) -> Option<String> {
        library::runs::odds::recorded::quote(rules)
    }

    fn details(report: &Report<Self>, folder: &Path) -> Vec<Option<String>> {
        let uses = format!(
            "To look up a position, or to play:\n  solve2048 best {0} POSITION\n  solve2048 play {0}",
            quoted(folder)
        );
        let seed = report
            .answer
            .seed
            .map(|seed| format!("The first seed, before a tile appears on it:\n{}", draw::position(seed)));
        vec![seed, (report.is_settled() && folder.join(library::files::TABLE).exists()).then_some(uses)]
    }
}
