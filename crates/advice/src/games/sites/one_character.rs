//! Reads the older replays of 2048verse and 2048league, in which a record is one character of seven bits:
//!
//! ```text
//!   | move (2) | is a 4 (1) | column (2) | row (2) |
//! ```

use rules::{Move, Shape};

use super::recording::{Record, Recording};
use crate::games::Replay;

const HEADERS: [&str; 2] = ["replay_", "replay:"];
const MOVES: [Move; 4] = [Move::Up, Move::Right, Move::Down, Move::Left];
/// The values 95 to 127, which are the bytes 128 to 160 of code page 850.
const BEYOND_ASCII: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá";

pub fn has_header(text: &str) -> bool {
    body(text).is_some()
}

/// What follows the header. Lines before it are passed over.
fn body(text: &str) -> Option<&str> {
    let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let mut lines = starts.map(|start| text[start..].trim_start_matches([' ', '\t']));
    lines.find_map(|line| HEADERS.into_iter().find_map(|header| line.strip_prefix(header)))
}

/// A file that is not Unicode is in code page 850, or else was saved again by a Western Windows.
pub fn read(bytes: &[u8]) -> Result<Replay, String> {
    let (unicode, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return read_text(&unicode);
    }
    let of_code_page = |&byte: &u8| match byte.checked_sub(128) {
        Some(at) => BEYOND_ASCII.chars().nth(at.into()).unwrap_or(char::REPLACEMENT_CHARACTER),
        None => byte.into(),
    };
    read_text(&String::from_iter(bytes.iter().map(of_code_page)))
        .or_else(|why| read_text(&encoding_rs::WINDOWS_1252.decode(bytes).0).map_err(|_| why))
}

fn read_text(text: &str) -> Result<Replay, String> {
    let body = body(text).ok_or("its header is not at the start of a line")?;
    let Some((shape, rest)) =
        body.split_at_checked(3).and_then(|(size, rest)| Some((size.parse().ok()?, rest)))
    else {
        return parse(Shape::CLASSIC, body);
    };
    // What looks like a size may also be the first three records.
    parse(shape, rest).or_else(|why| parse(Shape::CLASSIC, body).map_err(|_| why))
}

fn parse(shape: Shape, body: &str) -> Result<Replay, String> {
    let mut recording = Recording::new(shape);
    let mut number = 1;
    // A space is a record too.
    for character in body.chars().filter(|character| !matches!(character, '\r' | '\n')) {
        let added = record_of(character).and_then(|record| recording.add(record));
        added.map_err(|why| format!("record {number}: {why}"))?;
        number += 1;
    }
    recording.finish().map_err(|why| format!("record {number}: {why}"))
}

fn record_of(character: char) -> Result<Record, String> {
    let bits = (' '..='~').chain(BEYOND_ASCII.chars()).position(|each| each == character);
    let bits = bits.ok_or_else(|| format!("{character:?} is not a character of a replay"))?;
    Ok(Record {
        towards: MOVES[bits >> 5],
        is_four: bits >> 4 & 1 == 1,
        column: bits >> 2 & 3,
        row: bits & 3,
    })
}
