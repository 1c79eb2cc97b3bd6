//! A game as one page, which has no script and fetches nothing. `maud` escapes all text.
//!
//! The stepper's radio buttons are thin strips that lie over the plot, so the checked one is the plot's cursor,
//! and a click on the plot goes to that move.

use std::path::{Path, PathBuf};

use library::files::Destination;
use library::games::{Replay, Review, ReviewedMove};
use library::text::join;
use library::{Error, Grid, Measure, Move, Result};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::words;
use crate::cli::stepper::{self, Stepper};

const MARK: &str = "<!-- solve2048 game -->\n";
const STYLE: &str = include_str!("page.css");
/// A step takes about 700 bytes, and a browser takes seconds to open many more.
const MOST_STEPS: usize = 10_000;
const LISTED_MISTAKES: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
pub struct PageFlags {
    /// Write a page that steps through the game
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// Start at this move. A page holds 10,000 moves from there
    #[arg(long, value_name = "N", default_value = "1")]
    from_move: usize,
}

impl PageFlags {
    pub fn first_step(&self, replay: &Replay) -> Result<usize> {
        let (number, last) = (self.from_move, replay.turns.len().max(1));
        let first = (1..=last).contains(&number).then(|| number - 1);
        first.ok_or_else(|| Error::Usage(format!("from-move: give 1 to {last}, not {number}")))
    }

    /// Writes the page if one was asked for, and says so. `source` is the file that the game came from.
    pub fn write(&self, source: &Path, replay: &Replay, review: Option<&Review>) -> Result<Option<String>> {
        let first = self.first_step(replay)?;
        let Some(path) = &self.out else { return Ok(None) };
        let steps = first..=replay.turns.len().min(first + MOST_STEPS);
        let stepper = Stepper { name: "s".into(), steps, has_focus: true };
        let page =
            Page { replay, review, boards: replay.boards().collect(), scores: replay.scores(), stepper };
        let text = page.markup(&source.file_name().unwrap_or_default().to_string_lossy()).into_string();
        Destination::check_mark(path, "the page of a game", MARK)?.write(text.as_bytes())?;
        Ok(Some(format!("Wrote {}. {}", path.display(), page.extent().unwrap_or_default()).trim_end().into()))
    }
}

struct Page<'a> {
    replay: &'a Replay,
    review: Option<&'a Review>,
    /// Of the whole game, as are the scores.
    boards: Vec<Grid>,
    scores: Vec<u64>,
    stepper: Stepper,
}

impl Page<'_> {
    fn markup(&self, name: &str) -> Markup {
        let summary =
            self.review.map_or(vec![words::game(self.replay)], |review| words::review(review, self.replay));
        html! {
            (PreEscaped(MARK))
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (name) }
                    style { (PreEscaped(stepper::style())) (PreEscaped(STYLE)) }
                }
                body {
                    h1 { (name) }
                    @if self.replay.is_illustration { p.note { (words::ILLUSTRATION) } }
                    div.game style={ "--steps:" (self.stepper.steps.clone().count()) } {
                        (self.plot())
                        @for step in self.stepper.steps.clone() { (self.step(step)) }
                    }
                    p.note { "Step with the arrow keys, or click the plot. The newest tile has an outline." }
                    @for paragraph in summary.iter().chain(&self.extent()) { p { (paragraph) } }
                    @if let Some(review) = self.review { (self.mistakes(review)) }
                }
            }
        }
    }

    /// What the page leaves out, if anything.
    fn extent(&self) -> Option<String> {
        let (first, last) = (self.stepper.steps.start() + 1, self.stepper.steps.end());
        (self.stepper.steps != (0..=self.replay.turns.len()))
            .then(|| format!("The page has moves {first} to {last}; --from-move picks others."))
    }

    fn step(&self, step: usize) -> Markup {
        let spawned = step.checked_sub(1).and_then(|turn| self.replay.spawned(turn));
        let aside = html! { aside {
            p { "Score: " (self.scores[step]) }
            @if let Some(review) = self.review {
                @if let Some(each) = review.moves.get(step) { (values(each, review)) }
            }
        } };
        self.stepper.step(step, &words::step(self.replay, step), &self.boards[step], spawned, aside)
    }

    /// The value of each position, with a red stroke down to that of a mistake. Without a review, the score.
    fn plot(&self) -> Markup {
        // One axis has one measure, so a review by both a run and the look-ahead plots the one with more moves.
        let measure = self.review.and_then(|review| {
            [Measure::Estimate, review.measure]
                .into_iter()
                .max_by_key(|&measure| review.valued_in(measure).count())
        });
        let is_plotted = |each: &&ReviewedMove| each.has_values() && Some(each.values.measure) == measure;
        let valued = |step: usize| self.review?.moves.get(step).filter(is_plotted);
        let height = |step: usize| match self.review {
            Some(_) => valued(step)?.values.top(),
            None => Some(self.scores[step] as f64),
        };
        let highest = round_up(self.stepper.steps.clone().filter_map(height).fold(0.0, f64::max));
        let point = |step: usize, value: f64| {
            format!("{}.5 {:.1}", step - self.stepper.steps.start(), 1000.0 * (1.0 - value / highest))
        };
        // A stretch starts with a line of no length, which shows as a dot if it has only one position.
        let line = self.stepper.steps.clone().filter_map(|step| {
            let starts = step == *self.stepper.steps.start() || height(step - 1).is_none();
            let point = point(step, height(step)?);
            Some(if starts { format!("M{point}h0") } else { format!("L{point}") })
        });
        let drops = self.stepper.steps.clone().filter_map(|step| {
            let ReviewedMove { values, played, .. } = valued(step).filter(|each| each.is_mistake())?;
            Some(format!("M{}L{}", point(step, values.top()?), point(step, values.at_most(*played)?)))
        });
        let caption = measure.map_or("Score".into(), |measure| {
            let is = if measure == Measure::Estimate { "estimated" } else { "proved" };
            format!("{} before each move that has values. A red bar is what a mistake is {is} to have given up, which may be too little to see.", words::caption(measure))
        });
        html! { figure {
            figcaption { (caption) }
            div.heights { @for share in [1.0, 0.5, 0.0] { span { (words::short(share * highest)) } } }
            svg viewBox={ "0 0 " (self.stepper.steps.clone().count()) " 1000" } preserveAspectRatio="none" role="img" aria-label=(caption) {
                path.value d=(join(line, "")) {}
                path.drop d=(join(drops, "")) {}
            }
            div.moves { span { "move " (self.stepper.steps.start() + 1) } span { (self.stepper.steps.end()) } }
        } }
    }

    fn mistakes(&self, review: &Review) -> Markup {
        let on_page =
            review.mistakes().into_iter().filter(|each| self.stepper.steps.contains(&(each.number - 1)));
        let worst = Vec::from_iter(on_page.take(LISTED_MISTAKES));
        html! { @if !worst.is_empty() {
            h2 { "The worst mistakes" }
            table #mistakes {
                tr { @for heading in ["Move", "Played", "Best", "Accuracy"] { th { (heading) } } }
                @for each in worst { tr {
                    td { label for=(self.stepper.id(each.number - 1)) { (each.number) } }
                    @for cell in words::mistake(each) { td { (cell) } }
                } }
            }
        } }
    }
}

/// The top of an axis: 1, 2 or 5 times a power of ten.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(|times| times * power)
        .find(|&top| top >= value && top > 0.0)
        .unwrap_or(1.0)
}

fn values(each: &ReviewedMove, review: &Review) -> Markup {
    let values = &each.values;
    html! {
        @if let Some(reason) = each.unjudged {
            p { "Not judged, as " (words::why_unjudged(reason, review.rules.target)) "." }
        }
        @if each.has_values() {
            table {
                caption { (words::caption(values.measure)) }
                @for (towards, text) in Move::ALL.into_iter().zip(words::values(values, Move::ALL)) {
                    @let marks = [(towards == each.played, "played"), (values.best == Some(towards), words::highest(values, towards))];
                    tr class=[(towards == each.played && each.is_mistake()).then_some("mistake")] {
                        th { (towards) }
                        td { (text) }
                        td { (join(marks.iter().filter(|mark| mark.0).map(|mark| mark.1), ", ")) }
                    }
                }
            }
        }
    }
}
