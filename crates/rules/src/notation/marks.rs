//! Removes the marks with which programs and people point a tile out, such as the newest: `> 4 <` or `(4)`.

use super::is_tile;

const ANGLES: [(char, char); 3] = [('>', '<'), ('<', '>'), ('«', '»')];
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

/// Brackets also make lists and end rows. They are marks only in a line that has no other brackets, and only
/// if some cell has none: `2 [4] 8` is one row, and `[2], [4]` is two.
pub fn without_marks(text: &str) -> String {
    // A list of positions may have millions of lines, and few have marks.
    if !ANGLES.iter().chain(&BRACKETS).any(|&(open, _)| text.contains(open)) {
        return text.into();
    }
    let plain = replace_marked(text, &ANGLES, true);
    let lines = || plain.split_inclusive(['\n', '\r']);
    let outside_marks = |line: &str| {
        let outside = replace_marked(line, &BRACKETS, false);
        BRACKETS.iter().all(|&(open, close)| !outside.contains([open, close])).then_some(outside)
    };
    let is_of_cell = |c: char| c.is_ascii_digit() || ".|".contains(c);
    let has_bare_cells = lines().filter_map(outside_marks).any(|outside| outside.contains(is_of_cell));
    let unmarked = |line| match outside_marks(line) {
        Some(_) if has_bare_cells => replace_marked(line, &BRACKETS, true),
        _ => line.to_string(),
    };
    lines().map(unmarked).collect()
}

/// `**4**`, `4*` or `_4_`. A star that stands alone may be a wall, so it stays and is refused.
pub fn without_emphasis(cell: &str) -> &str {
    let inside = cell.trim().trim_matches(['*', '_']).trim();
    if inside.is_empty() { cell } else { inside }
}

fn is_lone_tile(text: &str) -> bool {
    !text.contains(['\n', '\r']) && is_tile(text.trim())
}

/// Puts the bare tile, or else nothing, in the place of each that stands between one of these pairs.
fn replace_marked(text: &str, pairs: &[(char, char)], keeps_tiles: bool) -> String {
    pairs.iter().fold(text.into(), |text, &(open, close)| {
        let mut pieces = text.split(open);
        let mut plain = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            // In `int64(4)` the brackets belong to the word before them.
            let follows_word = plain.ends_with(char::is_alphanumeric);
            match piece.split_once(close).filter(|(inside, _)| !follows_word && is_lone_tile(inside)) {
                Some((tile, rest)) => plain.extend([" ", if keeps_tiles { tile } else { "" }, " ", rest]),
                None => plain.extend([open].into_iter().chain(piece.chars())),
            }
        }
        plain
    })
}
