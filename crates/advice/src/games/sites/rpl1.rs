//! Reads replays of the binary format RPL1, from a file of their own or from Base64.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use rules::{Move, Shape};

use super::recording::{OPENING_RECORDS, Record, Recording};
use crate::games::Replay;

pub const MAGIC: &[u8] = b"RPL1";
pub const TEXT_HEADER: &str = "REPLAY_v1RPL_B64_";

const MOVES: [Move; 4] = [Move::Up, Move::Right, Move::Down, Move::Left];
// The first byte of a record. Any lower one is a move.
const UNDO_ONE: u8 = 128;
const UNDO_SEVERAL: u8 = 129;
const EXTENSION: u8 = 131;
const END: u8 = 132;

const CUT: &str = "the replay ends inside it";

pub fn read_base64(text: &str) -> Result<Replay, String> {
    let digits = String::from_iter(text.split_whitespace());
    let bytes = BASE64_STANDARD_NO_PAD.decode(digits.trim_end_matches('='));
    read(&bytes.map_err(|why| format!("its Base64 is cut or altered: {why}"))?)
}

pub fn read(bytes: &[u8]) -> Result<Replay, String> {
    let sealed =
        bytes.split_last_chunk().filter(|(body, sum)| crc32fast::hash(body) == u32::from_le_bytes(**sum));
    let (body, _) = sealed.ok_or("its checksum is wrong, so the replay was cut or altered")?;
    let Some(&[size, flags, tiles, first, second, ref records @ ..]) = body.strip_prefix(MAGIC) else {
        return Err("it has no whole RPL1 header".into());
    };
    if flags != 0 || usize::from(tiles) != OPENING_RECORDS {
        return Err(format!(
            "its header has the flags {flags} and {tiles} opening tiles. Only 0 and 2 are read"
        ));
    }
    let shape =
        Shape::new((size >> 4).into(), (size & 15).into()).map_err(|why| format!("its header: {why}"))?;
    let mut recording = Recording::new(shape);
    for tile in [first, second] {
        if tile >= 32 {
            return Err("its opening has a tile that is neither a 2 nor a 4".into());
        }
        // In the layout of a move, whose direction an opening tile does not use.
        recording.add(record_of(tile << 2, shape)).map_err(|why| format!("its opening: {why}"))?;
    }
    let mut unread = records;
    let mut number = 1;
    while let Some(&kind) = unread.split_off_first() {
        apply(kind, &mut unread, &mut recording, shape).map_err(|why| format!("record {number}: {why}"))?;
        number += 1;
    }
    recording.finish()
}

/// Takes the rest of one record from `unread`.
fn apply(kind: u8, unread: &mut &[u8], recording: &mut Recording, shape: Shape) -> Result<(), String> {
    let mut number = || leb128::read::unsigned(unread).map_err(|_| CUT);
    match kind {
        ..UNDO_ONE => recording.add(record_of(kind, shape))?,
        UNDO_ONE => recording.undo(1)?,
        UNDO_SEVERAL => recording.undo(number()?)?,
        EXTENSION => {
            let _its_type = number()?;
            let length = usize::try_from(number()?).map_err(|_| CUT)?;
            return unread.split_off(..length).map(drop).ok_or(CUT.into());
        }
        END if unread.is_empty() => return Ok(()),
        END => return Err("it ends the game, but more follows".into()),
        _ => return Err(format!("its kind, {kind}, is not one that this solve2048 reads")),
    }
    let _milliseconds = number()?;
    Ok(())
}

fn record_of(bits: u8, shape: Shape) -> Record {
    let cell = usize::from(bits >> 2 & 15);
    Record {
        towards: MOVES[usize::from(bits & 3)],
        row: cell / shape.columns(),
        column: cell % shape.columns(),
        is_four: bits >> 6 == 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On 2x2, from a 2 in each cell of the top row.
    fn game(records: &[u8]) -> Result<String, String> {
        let body = [MAGIC, &[0x22, 0, 2, 0, 1], records].concat();
        read(&[&body[..], &crc32fast::hash(&body).to_le_bytes()].concat()).map(|game| game.last().to_string())
    }

    #[test]
    fn undos_and_extensions_leave_the_game_that_stood() {
        let left = [3 + 4 * 2, 0x80, 1];
        let right = [1 + 4 * 3 + 64, 5];
        let extension = [EXTENSION, 9, 2, END, END];
        assert_eq!(game(&[&left[..], &extension, &[END]].concat()).unwrap(), "4 . / 2 .");
        for undo in [&[UNDO_ONE, 7][..], &[UNDO_SEVERAL, 1, 7]] {
            assert_eq!(game(&[&left, undo, &right].concat()).unwrap(), ". 4 / . 4");
        }
    }

    #[test]
    fn a_bad_record_is_refused_by_its_number() {
        for (records, why) in [
            (&[UNDO_ONE, 0][..], "record 1: it undoes 1 of 0 moves"),
            (&[11, 0, 130], "record 2: its kind, 130"),
            (&[11, 0x80], "record 1: the replay ends inside it"),
            (&[EXTENSION, 1, 200, 1], "record 1: the replay ends inside it"),
            (&[END, 11, 0], "more follows"),
            (&[3 + 4 * 9, 0], "off the 2x2 board"),
        ] {
            assert!(game(records).unwrap_err().contains(why), "{records:?}: {:?}", game(records));
        }
    }
}
