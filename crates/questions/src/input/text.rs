//! Reads the text files that users hand in.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

const MOST_FILE_MIB: u64 = 1;
const MOST_LIST_MIB: u64 = 64;
const PIECE_BYTES: u64 = 1 << 16;

/// A config or a position.
pub fn read_file(path: &Path) -> Result<String, String> {
    gathered(|text| copy(File::open(path), path, MOST_FILE_MIB, text))
}

/// A file of many lines, or standard input for `-`.
pub fn read_list(path: &Path) -> Result<String, String> {
    gathered(|text| copy_list(path, text))
}

/// [`read_list`] for a text that is not to be held in memory.
pub fn copy_list(path: &Path, out: &mut dyn Write) -> Result<(), String> {
    match path.to_str() {
        Some("-") => copy(Ok(io::stdin()), Path::new("standard input"), MOST_LIST_MIB, out),
        _ => copy(File::open(path), path, MOST_LIST_MIB, out),
    }
}

fn gathered(fill: impl FnOnce(&mut dyn Write) -> Result<(), String>) -> Result<String, String> {
    let mut text = Vec::new();
    fill(&mut text)?;
    Ok(String::from_utf8(text).expect("the decoder writes only UTF-8"))
}

/// Writes the text as UTF-8 with `\n` line ends. The input is UTF-8, unless a byte-order mark says otherwise.
fn copy(input: io::Result<impl Read>, path: &Path, most_mib: u64, out: &mut dyn Write) -> Result<(), String> {
    let name = path.display();
    let unreadable = |cause| format!("cannot read {name}: {cause}");
    let mut input = input.map_err(unreadable)?.take((most_mib << 20) + 1);
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut follows_return = false;
    loop {
        let mut bytes = Vec::new();
        let length = input.by_ref().take(PIECE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        if input.limit() == 0 {
            return Err(format!("{name} is larger than the limit of {most_mib} MiB"));
        }
        let is_last = (length as u64) < PIECE_BYTES;
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(length).expect("a piece is small"));
        // With that much room, the decoder takes the whole piece.
        let _ = decoder.decode_to_string(&bytes, &mut text, is_last);
        // A piece can end in the middle of a `\r\n`.
        let unseen = text.strip_prefix('\n').filter(|_| follows_return).unwrap_or(&text);
        out.write_all(unseen.replace("\r\n", "\n").replace('\r', "\n").as_bytes())
            .map_err(|cause| format!("cannot make a temporary copy of {name}: {cause}"))?;
        follows_return = text.ends_with('\r');
        if is_last {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_or_a_line_end_may_span_two_pieces() {
        for padding in PIECE_BYTES - 6..=PIECE_BYTES {
            let start = "2".repeat(padding as usize);
            let bytes = format!("{start}│\r\n4\r").into_bytes();
            let text = gathered(|out| copy(Ok(&bytes[..]), Path::new("list"), 1, out)).unwrap();
            assert_eq!(text.strip_prefix(&start), Some("│\n4\n"));
        }
    }
}
