//! Games, reviews and agents' trials in words. A chance is always the chance to win.

use std::fmt::Write;
use std::ops::RangeInclusive;

use library::games::agent::TrialReport;
use library::games::values::{Grade, Values};
use library::games::{Ending, Replay, Review, ReviewedMove, Unjudged};
use library::text::digits::{self, Rounding};
use library::text::join;
use library::{Measure, Move, Tile};

use crate::cli::words::common::counted;

pub const ILLUSTRATION: &str =
    "This game is an illustration, and no part of the proof: neither side is perfect.";

/// Four values fit on one line of a terminal.
const DIGITS: usize = 4;
/// Enough to show the least mistake.
const MOST_FURTHER_DIGITS: usize = 8;
const WORST_MISTAKES: usize = 5;
/// Of the stretches of moves that a run does not cover.
const MOST_STRETCHES: usize = 12;

pub fn percent(share: f64) -> String {
    digits::percent(share, Rounding::Nearest)
}

pub fn accuracy(measure: Measure, share: f64) -> String {
    let name = if measure == Measure::Estimate { "Estimated accuracy" } else { "Accuracy" };
    format!("{name}: {}", percent(share))
}

pub fn value(measure: Measure, value: f64) -> String {
    value_with(measure, value, 0)
}

fn value_with(measure: Measure, value: f64, more_digits: usize) -> String {
    match measure {
        Measure::Score => format!("{value:.*}", 1 + more_digits),
        Measure::Estimate => format!("{value:.*}", DIGITS + more_digits),
        Measure::AtLeast => digits::rounded(value, DIGITS + more_digits, Rounding::Down),
        Measure::Probability | Measure::Verdict => {
            digits::rounded(value, DIGITS + more_digits, Rounding::Nearest)
        }
    }
}

/// The values of these moves, with as many digits as it takes to tell each mistake from the best move.
pub fn values<const N: usize>(values: &Values, moves: [Move; N]) -> [String; N] {
    let measure = values.measure;
    let text =
        |value: Option<f64>, digits| value.map_or("-".into(), |value| value_with(measure, value, digits));
    let hides = |digits| {
        let looks_best = |&towards: &Move| text(values.get(towards), digits) == text(values.top(), digits);
        moves.iter().any(|towards| values.is_mistake(*towards) && looks_best(towards))
    };
    let digits = (0..MOST_FURTHER_DIGITS).take_while(|&digits| hides(digits)).count();
    moves.map(|towards| text(values.get(towards), digits))
}

pub fn short(number: f64) -> String {
    digits::rounded(number, DIGITS, Rounding::Nearest)
}

/// The heading of a value.
pub fn caption(measure: Measure) -> &'static str {
    match measure {
        Measure::Score => "Points to come",
        Measure::Estimate => "Estimated outlook",
        Measure::AtLeast => "Chance to win, at least",
        Measure::Probability | Measure::Verdict => "Chance to win",
    }
}

/// Completes "The value of a move is".
pub fn meaning(measure: Measure, target: Tile) -> String {
    match measure {
        Measure::Probability => format!("the chance to reach {target} with best play after it"),
        Measure::AtLeast => format!("a lower bound on the chance to reach {target} after it"),
        Measure::Score => "the points still to be expected with best play, its own included".into(),
        Measure::Estimate => {
            "its outlook, which the look-ahead estimates and does not prove. To give up 1% of it \
            is rated as a 1% risk of losing on the spot"
                .into()
        }
        Measure::Verdict => format!("1 if {target} is then reached whatever tiles appear, and 0 if not"),
    }
}

pub fn game(replay: &Replay) -> String {
    let (moves, board) = (counted(replay.turns.len() as u64, "move"), replay.rules.shape);
    let summary = format!("{moves} on {board}, for a score of {}. {}", replay.score(), ending(replay));
    if replay.is_illustration { format!("{summary} {ILLUSTRATION}") } else { summary }
}

fn ending(replay: &Replay) -> String {
    match replay.ending() {
        Ending::Won => format!("{} is reached.", replay.rules.target),
        Ending::Lost if replay.rules.region.is_whole_game() => "No move is left.".into(),
        Ending::Lost => "No move stays within the formation or region.".into(),
        Ending::Unfinished => "The game is not over.".into(),
    }
}

/// The caption of the board after this many moves.
pub fn step(replay: &Replay, step: usize) -> String {
    match replay.turns.get(step) {
        Some(turn) => format!("Move {} of {}: {}", step + 1, replay.turns.len(), turn.towards),
        None => format!("After {}. {}", counted(step as u64, "move"), ending(replay)),
    }
}

/// Each move from this step on, with the score and the board that it was made on.
pub fn listing(replay: &Replay, first: usize) -> String {
    let mut text = format!("{:>7}  {:6}  {:>7}  position", "move", "played", "score");
    for (at, ((position, towards), score)) in replay.moves().zip(replay.scores()).enumerate().skip(first) {
        let _ = write!(text, "\n{:7}  {towards:6}  {score:7}  {position}", at + 1);
    }
    format!("{text}\n{:>7}  {:6}  {:7}  {}", "end", "", replay.score(), replay.last())
}

/// The paragraphs that sum a review up.
pub fn review(review: &Review, replay: &Replay) -> Vec<String> {
    let of_run = Some(review.measure).filter(|&measure| measure != Measure::Estimate);
    let grades = of_run.into_iter().chain([Measure::Estimate]).filter_map(|measure| grade(review, measure));
    [game(replay)].into_iter().chain(grades).chain(cautions(review, replay)).collect()
}

/// Of the moves whose values have this measure, if there are any.
fn grade(review: &Review, measure: Measure) -> Option<String> {
    review.valued_in(measure).next()?;
    let judged = review.valued_in(measure).filter(|each| each.unjudged.is_none()).count() as u64;
    let mistakes = review.valued_in(measure).filter(|each| each.is_mistake()).count() as u64;
    let summary = match review.accuracy(measure) {
        Some(share) => format!(
            "{}, over {} with {}. That is the product of each move's value over the best move's.",
            accuracy(measure, share),
            counted(judged, "judged move"),
            counted(mistakes, "mistake"),
        ),
        None if mistakes == 0 => "No move is proved to be a mistake.".into(),
        None => format!("The run proves {}.", counted(mistakes, "mistake")),
    };
    Some(format!("{summary} The value of a move is {}.", meaning(measure, review.rules.target)))
}

/// What the accuracy leaves out, or rests on.
pub fn cautions(review: &Review, replay: &Replay) -> Vec<String> {
    let gaps = Unjudged::ALL.into_iter().filter_map(|reason| {
        let gaps =
            Some(review.stretches(|each| each.unjudged == Some(reason))).filter(|gaps| !gaps.is_empty())?;
        Some(format!("Not judged, as {}: {}.", why_unjudged(reason, review.rules.target), stretches(&gaps)))
    });
    let mut cautions = Vec::from_iter(gaps);
    if review.measure != Measure::Estimate && review.moves.iter().any(ReviewedMove::is_estimated) {
        let by_run = review.stretches(|each| each.unjudged.is_none() && !each.is_estimated());
        cautions.push(if by_run.is_empty() {
            "The run could judge no move, so the look-ahead judged them.".into()
        } else {
            format!("The run judged {}, and the look-ahead the others.", stretches(&by_run))
        });
    }
    let has_bounds =
        review.valued_in(review.measure).next().is_some() && review.accuracy(review.measure).is_none();
    if !review.has_values() {
        cautions.push("No move could be judged, so there is no accuracy.".into());
    } else if has_bounds {
        cautions.push(
            "Bounds give no accuracy: a move with a low bound may in truth be the best. An exact run of `odds` \
             grades every move."
                .into(),
        );
    }
    if !review.has_rules_of(replay) {
        let (spawn, cells, loss) = (&review.rules.spawn, review.rules.spawn_cells, review.rules.loss);
        cautions.push(format!(
            "The game was played by other rules than the values are for: spawn {spawn}; spawn-cells {cells}; loss {loss}."
        ));
    }
    cautions
}

pub fn why_unjudged(reason: Unjudged, target: Tile) -> String {
    match reason {
        Unjudged::NotCovered => "the run does not cover the position".into(),
        Unjudged::Won => format!("{target} was already reached"),
        Unjudged::LeavesTable => "the move leaves the run's formation or region".into(),
        Unjudged::Unproved => "the run's bounds prove the move neither best nor a mistake".into(),
    }
}

/// What to call the move with the highest value.
pub fn highest(values: &Values, towards: Move) -> &'static str {
    match values.grade(towards) {
        _ if values.measure == Measure::Estimate => "looks best",
        Some(Grade::Best) => "best",
        _ => "highest bound",
    }
}

fn stretches(gaps: &[RangeInclusive<usize>]) -> String {
    let stretch = |gap: &RangeInclusive<usize>| match gap.clone().count() {
        1 => gap.start().to_string(),
        _ => format!("{} to {}", gap.start(), gap.end()),
    };
    let noun = if gaps.iter().cloned().flatten().count() == 1 { "move" } else { "moves" };
    let rest = if gaps.len() > MOST_STRETCHES { " and more, which --json lists" } else { "" };
    format!("{noun} {}{rest}", join(gaps.iter().take(MOST_STRETCHES).map(stretch), ", "))
}

pub fn worst_mistakes(review: &Review) -> Option<String> {
    let worst = review.mistakes().into_iter().take(WORST_MISTAKES);
    let worst = Vec::from_iter(worst.map(|each| (each, mistake(each))));
    let width = |column: usize| worst.iter().map(|(_, cells)| cells[column].len()).fold(8, usize::max);
    let [first, second, third] = [0, 1, 2].map(width);
    let row = |number: &str, [played, best, kept]: &[String; 3], position: &str| {
        format!("\n  {number:>5}  {played:first$}  {best:second$}  {kept:third$}  {position}")
    };
    let heading = row("move", &["played", "best", "accuracy"].map(String::from), "position");
    let rows =
        worst.iter().map(|(each, cells)| row(&each.number.to_string(), cells, &each.position.to_string()));
    (!worst.is_empty()).then(|| format!("The worst mistakes:{heading}{}", String::from_iter(rows)))
}

/// The move that was played and the best one, each with its value, and then the accuracy.
pub fn mistake(each: &ReviewedMove) -> [String; 3] {
    let (played, best) = (each.played, each.values.best.unwrap_or(each.played));
    let [own, top] = gap(&each.values, played, best);
    let accuracy = match each.values.accuracy(played) {
        Some(accuracy) if each.is_estimated() => format!("about {:.1}%", 100.0 * accuracy),
        Some(accuracy) => percent(accuracy),
        None => format!(
            "at most {}",
            digits::percent(each.values.accuracy_at_most(played).unwrap_or(1.0), Rounding::Up)
        ),
    };
    [format!("{played} {own}"), format!("{best} {top}"), accuracy]
}

/// What a mistake and the best move are worth. With loose bounds, it gives the two that prove the mistake.
pub fn gap(known: &Values, played: Move, best: Move) -> [String; 2] {
    let [own, top] = values(known, [played, best]);
    match known.at_most(played).filter(|_| known.regret(played).is_none()) {
        Some(most) => {
            [format!("at most {}", digits::rounded(most, DIGITS, Rounding::Up)), format!("at least {top}")]
        }
        None => [own, top],
    }
}

pub fn trial(outcome: &TrialReport, target: Tile) -> [Option<String>; 3] {
    let TrialReport { games, won, moves, mistakes, not_covered, left_table, measure, seed, .. } = *outcome;
    let (played, score) = (counted(games, "game"), outcome.mean_score.unwrap_or_default());
    let result = match measure {
        Measure::Verdict => {
            format!("The agent reached {target} in {won} of {played}, against the proved adversary.")
        }
        _ if target == Tile::OUT_OF_REACH => {
            format!("The agent played {played} with random tiles (--seed {seed}).")
        }
        _ => format!("The agent reached {target} in {won} of {played}, with random tiles (--seed {seed})."),
    };
    let regret = outcome.mean_regret.map(|regret| {
        let error = outcome
            .mean_regret_error
            .map_or(String::new(), |error| format!(" (standard error {})", short(error)));
        let gloss = match outcome.best_value {
            Some(best) => format!(
                "That is how far the agent falls short of best play, which is worth {} from these openings.",
                short(best)
            ),
            None => "That is an estimate: the value that its moves gave up, added over a game.".into(),
        };
        format!(
            "Mean regret: {} a game{error}, from {} in {}. {gloss} The value of a move is {}.",
            short(regret),
            counted(mistakes, "mistake"),
            counted(moves, "move"),
            meaning(measure, target)
        )
    });
    let unknown = (not_covered > 0)
        .then(|| format!("Its regret is unknown: the run does not cover {not_covered} of its moves."));
    let bounded = (outcome.only_bounded > 0).then(|| {
        format!(
            "Its regret is unknown: for {} of its {moves} moves the run has only bounds. They prove {}.",
            outcome.only_bounded,
            counted(mistakes, "mistake")
        )
    });
    let left = (left_table > 0).then(|| {
        format!("It lost {} by a move out of the run's formation or region.", counted(left_table, "game"))
    });
    [
        (games > 0).then(|| format!("{result} Its mean score was {score:.1}.")),
        regret.or(unknown).or(bounded),
        left,
    ]
}
