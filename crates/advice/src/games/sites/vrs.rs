//! Reads the replays of the site 2048verse, as `docs/games.md` describes them.
//!
//! After a header such as `4x4-1_` come *records* of three characters, each character worth seven bits:
//!
//! ```text
//!   | the time taken (11 bits) | row (3) | column (3) | spawn (2) | move (2) |
//! ```

use rules::{Move, Shape};

use super::recording::{Record, Recording};
use crate::games::Replay;

const MOVES: [Move; 4] = [Move::Up, Move::Down, Move::Left, Move::Right];
/// In characters. Its free text is a few digits in the replays that we know.
const LONGEST_HEADER: usize = 100;

const NO_HEADER: &str = "it is no saved game, result or certificate, and has no header such as `4x4-1_`, `replay_` or `RPL1`, as a replay does";

/// The number of the record at fault, from 1 or 0 for the header, and what is wrong with it.
type Fault = (usize, String);

/// The site saves one byte a character, and text that is copied from it is UTF-8. A header's free text may
/// hold the `_` that also ends it. So each reading is tried, and a fault is that of the one that got furthest.
pub fn read(bytes: &[u8]) -> Result<Replay, String> {
    let mut furthest: Fault = (0, NO_HEADER.into());
    let ((unicode, _, is_malformed), one_byte_each) =
        (encoding_rs::UTF_8.decode(bytes), encoding_rs::mem::decode_latin1(bytes));
    // The likelier reading goes last, to win a tie.
    for text in if is_malformed { [unicode, one_byte_each] } else { [one_byte_each, unicode] } {
        for (board, body) in headers(&text) {
            match parse(board, body) {
                Ok(replay) => return Ok(replay),
                Err(fault) if fault.0 >= furthest.0 => furthest = fault,
                Err(_) => {}
            }
        }
    }
    Err(if furthest.0 == 0 { furthest.1 } else { format!("record {}: {}", furthest.0, furthest.1) })
}

fn parse(board: &str, body: &str) -> Result<Replay, Fault> {
    let shape: Shape = board.parse().map_err(|why| (0, format!("its header: {why}")))?;
    let characters = Vec::from_iter(body.chars().filter(|character| !character.is_ascii_whitespace()));
    let mut recording = Recording::new(shape);
    for (characters, number) in characters.chunks(3).zip(1..) {
        record_of(characters).and_then(|record| recording.add(record)).map_err(|why| (number, why))?;
    }
    recording.finish().map_err(|why| (characters.len() / 3 + 1, why))
}

/// Each way to read a header: its board, and the text after it. Lines before it, such as a title, are passed over.
fn headers(text: &str) -> Vec<(&str, &str)> {
    let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let mut readings = starts.map(|start| {
        let rest = text[start..].trim_start_matches([' ', '\t']);
        let line = rest.char_indices().take(LONGEST_HEADER).take_while(|&(_, character)| character != '\n');
        let with_end = |(end, _): (usize, char)| Some((rest[..end].split_once('-')?.0, &rest[end + 1..]));
        let is_board = |board: &str| board.starts_with(char::is_numeric) && board.contains(['x', 'X']);
        let ends = line.filter(|&(_, character)| character == '_');
        Vec::from_iter(ends.filter_map(with_end).filter(|(board, _)| is_board(board)))
    });
    readings.find(|readings| !readings.is_empty()).unwrap_or_default()
}

fn record_of(record: &[char]) -> Result<Record, String> {
    let bits = record.iter().try_fold(0, |bits, &character| match value_of(character) {
        Some(value) => Ok(bits << 7 | value),
        None => Err(format!("{character:?} is not a character of a replay")),
    })?;
    if record.len() < 3 {
        return Err(format!("it has {} of its 3 characters, so the replay was cut", record.len()));
    }
    if bits >> 2 & 3 > 1 {
        return Err("its tile is neither a 2 nor a 4".into());
    }
    Ok(Record {
        towards: MOVES[bits & 3],
        is_four: bits >> 2 & 1 == 1,
        column: bits >> 4 & 7,
        row: bits >> 7 & 7,
    })
}

fn value_of(character: char) -> Option<usize> {
    let (first, its_value) = match character {
        '0'..='9' => ('0', 0),
        'a'..='z' => ('a', 10),
        'A'..='Z' => ('A', 36),
        '\u{c0}'..='\u{ff}' => ('\u{c0}', 62),
        '\u{a4}' => (character, 126),
        '\u{be}' => (character, 127),
        _ => return None,
    };
    Some(its_value + character as usize - first as usize)
}
