//! Reads the text files that users hand in.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MOST_FILE_MIB: u64 = 1;
const MOST_LIST_MIB: u64 = 64;

/// A config or a position.
pub fn read_file(path: &Path) -> Result<String, String> {
    read(File::open(path), path, MOST_FILE_MIB)
}

/// A file of many lines, or standard input for `-`.
pub fn read_list(path: &Path) -> Result<String, String> {
    match path.to_str() {
        Some("-") => read(Ok(io::stdin()), Path::new("standard input"), MOST_LIST_MIB),
        _ => read(File::open(path), path, MOST_LIST_MIB),
    }
}

/// The text with `\n` line ends. It is UTF-8, unless a byte-order mark says otherwise.
fn read(input: io::Result<impl Read>, path: &Path, most_mib: u64) -> Result<String, String> {
    let mut bytes = Vec::new();
    input
        .and_then(|input| input.take((most_mib << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    if bytes.len() as u64 > most_mib << 20 {
        return Err(format!("{} is larger than the limit of {most_mib} MiB", path.display()));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}
