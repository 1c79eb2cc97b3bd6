//! A game on a page, a board at a time, with no script.
//!
//! Step n shows the board after n moves. Each step has a radio button, and the style shows only the step whose
//! button is checked. So the arrow keys step, and so does a click on a label of another step's button.

use std::ops::RangeInclusive;

use library::Grid;
use maud::{Markup, html};

pub struct Stepper {
    /// Tells it from the others on its page.
    pub name: String,
    /// Those that are on the page.
    pub steps: RangeInclusive<usize>,
    /// Whether the arrow keys work as soon as the page opens.
    pub has_focus: bool,
}

impl Stepper {
    /// Of the step's radio button.
    pub fn id(&self, step: usize) -> String {
        format!("{}{step}", self.name)
    }

    /// `spawned` is the cell of the newest tile.
    pub fn step(
        &self,
        step: usize,
        caption: &str,
        grid: &Grid,
        spawned: Option<usize>,
        aside: Markup,
    ) -> Markup {
        let (first, last) = self.steps.clone().into_inner();
        let buttons = [
            ("first", first),
            ("back", step.saturating_sub(1).max(first)),
            ("next", last.min(step + 1)),
            ("last", last),
        ];
        html! {
            input type="radio" name=(self.name) id=(self.id(step)) style={ "--at:" (step - first) }
                aria-label={ "after move " (step) } checked[step == first] autofocus[self.has_focus && step == first];
            section.step {
                nav { @for (name, to) in buttons { label for=[(to != step).then(|| self.id(to))] { (name) } } }
                h3 { (caption) }
                div.board style={ "--columns:" (grid.shape().columns()) } {
                    @for cell in 0..grid.shape().cells() {
                        @match grid.get(cell) {
                            Some(tile) => b class={ "t" (tile.exponent()) @if spawned == Some(cell) { " new" } } { (tile) },
                            None => b {},
                        }
                    }
                }
                (aside)
            }
        }
    }
}

/// The page's colours and type, and the looks of the steps. Where the radio buttons lie is left to the page.
pub fn style() -> String {
    // From pale yellow to red. Tiles above 4096, and large ones, keep the colour that the style gives to all.
    let tile_colours = (1..=12).map(|level| {
        format!(".board .t{level} {{ background: hsl({} 85% {}%); }}\n", 56 - 5 * level, 94 - 3 * level)
    });
    include_str!("stepper.css").to_string() + &String::from_iter(tile_colours)
}
