//! Boards and lines of play as text.

use super::output;
use library::Grid;
use library::answers::Line;

const GAP: usize = 5;
/// Of a longer line only the start and the end are drawn.
const MOST_BOARDS: usize = 30;
const OPENING_BOARDS: usize = 6;

pub fn position(grid: Grid) -> String {
    boards(&[(String::new(), grid)])
}

pub fn line(line: &Line) -> String {
    let turns = line
        .turns
        .iter()
        .enumerate()
        .map(|(index, turn)| (format!("{}. {}", index + 1, turn.towards), turn.board));
    let all: Vec<_> = [("start".to_string(), line.start)].into_iter().chain(turns).collect();
    if all.len() <= MOST_BOARDS {
        return boards(&all);
    }
    let ending = all.len() - MOST_BOARDS / 2;
    let skipped = ending - OPENING_BOARDS;
    format!(
        "{}\n\n  ({skipped} more moves are in result.json)\n\n{}",
        boards(&all[..OPENING_BOARDS]),
        boards(&all[ending..])
    )
}

/// Captioned positions, side by side as far as the page allows.
fn boards(grids: &[(String, Grid)]) -> String {
    let cell_width =
        grids.iter().filter_map(|(_, grid)| grid.largest()).max().map_or(1, |tile| tile.to_string().len());
    let caption_width = grids.iter().map(|(caption, _)| caption.len()).max().unwrap_or(0);
    let cards: Vec<Vec<String>> = grids
        .iter()
        .map(|(caption, grid)| match grid.rows(cell_width).as_slice() {
            [row] if caption_width > 0 => vec![format!("{caption:caption_width$}   {row}")],
            rows => Vec::from_iter(
                (caption_width > 0).then(|| caption.to_string()).into_iter().chain(rows.iter().cloned()),
            ),
        })
        .collect();
    if cards.iter().all(|card| card.len() == 1) {
        return cards.iter().map(|card| format!("  {}", card[0])).collect::<Vec<_>>().join("\n");
    }
    let width = GAP + cards.iter().flatten().map(String::len).max().unwrap_or(0);
    let side_by_side = |cards: &[Vec<String>]| {
        let row = |row: usize| {
            cards
                .iter()
                .fold("  ".to_string(), |text, card| format!("{text}{:width$}", card[row]))
                .trim_end()
                .to_string()
        };
        (0..cards[0].len()).map(row).collect::<Vec<_>>().join("\n")
    };
    cards
        .chunks(((output::columns() + GAP).saturating_sub(2) / width).max(1))
        .map(side_by_side)
        .collect::<Vec<_>>()
        .join("\n\n")
}
