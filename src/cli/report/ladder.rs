//! The picture of which tiles are certain: a row for each board, with every tile from 4 to 2048.

use maud::{Markup, html};

use super::finding::Guarantee;
use super::guaranteed::Guarantees;
use super::plot::Plot;

const CELL: (usize, usize) = (66, 28);
const LABEL_WIDTH: usize = 60;
const TOP: usize = 62;
const MOST_ROWS: usize = 10;
const TILES: [u64; 10] = [4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];

/// The words, the colour and the colour of the number. They differ in darkness too, for those who see no hues.
type Look = (&'static str, &'static str, &'static str);
const ALWAYS: Look = ("always reached", "#1d7a4a", "#fff");
const OPEN: Look = ("not settled here", "#f6c445", "#222");
const PREVENTED: Look = ("can be prevented", "#e9e6e0", "#6b675f");

/// `None` with fewer than two boards to compare.
pub fn plot(guarantees: &Guarantees) -> Option<Plot> {
    // Of the lines only the longest is drawn, and a board only if some tile is known to be out of reach.
    let bounded = guarantees.classic().filter(|(_, known)| known.guarantee.most.is_some());
    let (mut lines, boards): (Vec<_>, Vec<_>) = bounded.partition(|(shape, _)| shape.is_line());
    let rows = Vec::from_iter(boards.into_iter().rev().take(MOST_ROWS).chain(lines.pop()));
    let (width, height) = (LABEL_WIDTH + CELL.0 * TILES.len() + 12, TOP + CELL.1 * rows.len() + 8);
    let title = "Which tiles can a perfect player be sure of, whatever new tiles appear?";
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="sans-serif" font-size="14" {
            rect width=(width) height=(height) fill="#FFFFFF" {}
            text x=(LABEL_WIDTH) y="22" font-size="16" fill="#000000" { (title) }
            @for (index, (meaning, colour, _)) in [ALWAYS, OPEN, PREVENTED].into_iter().enumerate() {
                @let x = LABEL_WIDTH + 3 * CELL.0 * index;
                rect x=(x) y="35" width="16" height="16" rx="3" fill=(colour) {}
                text x=(x + 22) y="48" fill="#000000" { (meaning) }
            }
            @for (index, (shape, known)) in rows.iter().enumerate() {
                @let y = TOP + CELL.1 * index;
                text x=(LABEL_WIDTH - 10) y=(y + 18) text-anchor="end" fill="#000000" { (shape) }
                (row(known.guarantee, y))
            }
        }
    };
    (rows.len() > 1).then(|| Plot::drawn("guaranteed", title, svg.into_string()))
}

fn row(Guarantee { least, most }: Guarantee, y: usize) -> Markup {
    let look = |tile| match Some(tile) {
        tile if tile <= least => ALWAYS,
        tile if tile > most => PREVENTED,
        _ => OPEN,
    };
    html! {
        @for (index, tile) in TILES.into_iter().enumerate() {
            @let (x, (_, colour, ink)) = (LABEL_WIDTH + CELL.0 * index, look(tile));
            rect x=(x) y=(y) width=(CELL.0 - 3) height=(CELL.1 - 3) rx="4" fill=(colour) {}
            text x=(x + CELL.0 / 2 - 1) y=(y + 18) text-anchor="middle" fill=(ink) { (tile) }
        }
    }
}
