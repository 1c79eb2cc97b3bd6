//! Simulated games in words, beside what their run says.

use library::games::Simulation;
use library::text::digits;
use library::{Advisor, Measure, Worth};

use super::common::{counted, number};

pub fn paragraphs(found: &Simulation, advisor: &Advisor) -> [Option<String>; 3] {
    let Simulation { games, won, lost, left_table, points, .. } = *found;
    let outcome = if advisor.measure() == Measure::Score {
        format!("the mean score was {:.1}", points as f64 / games as f64)
    } else {
        let (target, share) = (advisor.rules.target, won as f64 / games as f64);
        format!("{won} reached {target}, a share of {share:.6}, and {lost} ran out of moves")
    };
    let expected = advisor.worth_of_the_game().map_or(String::new(), |worth| expectation(worth, found));
    let left = (left_table > 0).then(|| {
        format!(
            "{left_table} ended early, in a position where the run has no move to offer. They count below with the \
             tiles and the score that they had then."
        )
    });
    let played = counted(games, "game");
    [Some(format!("In {played} with the run's moves, {outcome}.{expected}")), left, Some(spread(found))]
}

/// The run's own figure, and how far so many games usually stray from it.
fn expectation(worth: Worth, found: &Simulation) -> String {
    let error_of_share = |win: f64| Some((win * (1.0 - win) / found.games as f64).sqrt());
    let (figure, error) = match worth {
        Worth::Probability(chance) => (number(chance.to_win()), error_of_share(chance.to_win())),
        Worth::Bounds(least, most) => (
            digits::between(least.to_win_at_least(), most.to_win_at_most(), digits::ALL),
            error_of_share(least.to_win()),
        ),
        Worth::Score(score) => (number(score), found.error_of_mean_score()),
    };
    let error = error.map_or(String::new(), |error| {
        format!(
            " The standard error of such a sample is {}.",
            digits::rounded(error, 2, digits::Rounding::Nearest)
        )
    });
    format!("\nThe run says {figure}.{error}")
}

fn spread(found: &Simulation) -> String {
    let tiles = found.by_largest_tile.iter().map(|(tile, games)| format!("\n  {tile:>6}  {games}"));
    let [least, low, middle, high, most] =
        [0, 10, 50, 90, 100].map(|percent| found.score_at_percentile(percent).unwrap_or(0));
    format!(
        "Games by their largest tile:{}\nScores ran from {least} to {most}. The median was {middle}, and eight games \
         in ten scored from {low} to {high}.",
        String::from_iter(tiles)
    )
}
