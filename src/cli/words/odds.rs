//! Odds and expected scores in words.

use std::path::Path;

use library::answers::{AskedRules, Odds, TileOdds};
use library::runs::{OddsQuestion, Report};
use library::text::digits::{self, in_full};
use library::{Player, Verdict};

use super::common::{Words, number};
use crate::cli::draw;
use crate::cli::output::quoted;

const NO_TABLE: &str = "No table was kept, so `best`, `play`, `review`, `simulate` and `export` cannot use this run. For a table, ask \
    again with another --out, and without --no-table.";
const TIES: &str = "Once a game can no longer reach the target, no move is better than another, and one is taken \
    blindly. So the smaller tiles say little of good play. For that, use --objective score.";

impl Words for OddsQuestion {
    const LAST_STEP: &str = "find how games end";

    /// How games end is part of the answer, where it is asked for.
    fn is_answered(report: &Report<Self>) -> bool {
        report.finished
    }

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
            Odds::Tiles { ref tiles } if !tiles.is_empty() => {
                let for_each = if report.rules.player == Player::Best { " for that tile" } else { "" };
                format!(
                    "The probability of reaching each tile, {}{for_each}:{}",
                    play.to_lowercase(),
                    String::from_iter(tiles.iter().map(tile_row))
                )
            }
            _ => return format!("No answer yet.\n{}", answer.listing.reason),
        };
        let rounding = match (&answer.odds, answer.rounding_bound) {
            (Odds::Tiles { .. }, _) if answer.grow.is_some() || report.rules.is_restricted() => {
                " The bounds allow for rounding.".into()
            }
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
        let endings = report.answer.largest_tiles.as_ref().map(|endings| {
            let rows = endings
                .iter()
                .map(|ending| format!("\n  {:>6}  {}", ending.tile, number(ending.probability)));
            format!(
                "Under that play, the probability that a game ends with each tile as its largest:{}",
                String::from_iter(rows)
            )
        });
        let has_ties = report.rules.player == Player::Best
            && matches!(report.answer.odds, Odds::Exact { probability: Some(..1.0), .. });
        let ties = (endings.is_some() && has_ties).then(|| TIES.into());
        let lacks = report.command.ends_with(" --no-table").then(|| NO_TABLE.into());
        let table = lacks.or(folder.join(library::files::TABLE).exists().then_some(uses));
        vec![seed, endings, ties, table.filter(|_| report.is_settled())]
    }
}

fn tile_row(TileOdds { tile, odds }: &TileOdds) -> String {
    let chance = match *odds {
        Odds::Exact { probability: Some(win), probability_of_losing: Some(lose) } => {
            format!("{:18}  (losing: {})", number(win), number(lose))
        }
        Odds::LowerBound { probability_at_least: Some(least), .. } => {
            digits::between(least, 1.0, digits::ALL)
        }
        _ => "unknown".into(),
    };
    format!("\n  {tile:>6}  {chance}")
}
