//! Positions from files: one that is given as `@FILE`, or a list of many.
//!
//! A list is either CSV whose header names a `position` column, or has one position on each line. Both go
//! through one CSV reader, so a quoted position may hold separators, quotes and line breaks.

use std::path::Path;

use csv::StringRecord;
use rules::setting::{Form, Settings};
use rules::{Grid, Rules};
use runtime::error::{Error, Result};

use super::text::{read_file, read_list};

const COLUMN_NAMES: [&str; 2] = ["position", "board"];
const DELIMITERS: [u8; 3] = *b",;\t";
/// No text holds this, so with it each line is one field.
const NO_DELIMITER: u8 = 0;
/// The header is looked for in this many lines, which leaves room for a title.
const HEADER_LINES: usize = 20;
/// Far above any real line. Reading a position takes many times its length in memory.
const LONGEST_LINE: usize = 1 << 20;

/// The text of a position, read from its file if it is given as `@FILE`.
pub fn position_text(typed: &str) -> std::result::Result<String, String> {
    let looks_like_a_name = typed.contains(char::is_alphabetic) && typed.contains('.');
    match typed.strip_prefix('@') {
        Some(path) => read_file(Path::new(path)),
        None if looks_like_a_name && Path::new(typed).is_file() => {
            Err(format!("to read the position from a file, write @{typed}"))
        }
        None => Ok(typed.into()),
    }
}

/// The settings, with every position that is given as `@FILE` replaced by the text of that file.
pub fn with_positions_read<S: Settings>(settings: &S) -> Result<S> {
    let mut read = settings.clone();
    for (setting, typed) in settings.texts() {
        if let (Form::Position, Some(typed)) = (setting.form, typed) {
            let text =
                position_text(&typed).map_err(|why| Error::Usage(format!("{}: {why}", setting.key)))?;
            read.store(setting.key, Some(&text)).map_err(Error::usage)?;
        }
    }
    Ok(read)
}

/// The positions of a list, or of standard input for `-`.
pub fn read_positions(path: &Path, rules: &Rules) -> Result<Vec<Grid>> {
    let content = read_list(path).map_err(Error::Usage)?;
    let fault = |line: usize, why| Error::Usage(format!("{}, line {line}: {why}", path.display()));
    if let Some(index) = content.lines().position(|line| line.len() > LONGEST_LINE) {
        return Err(fault(index + 1, "it is longer than the limit of 1 MiB".to_string()));
    }
    let Layout { start, delimiter, column } = Layout::of(&content, rules);
    let mut positions = Vec::new();
    for record in records(&content[start..], delimiter) {
        // In a table, a row that starts with `#` is data, such as `#1`, unless that is its only field.
        let is_comment = record.len() == 1 && record[0].trim_start().starts_with('#');
        let is_blank = record.as_slice().chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
        if is_comment || is_blank {
            continue;
        }
        let position = match record.get(column).unwrap_or_default() {
            text if text.len() > LONGEST_LINE => {
                Err("a quote opens here, and is not closed within 1 MiB".into())
            }
            text => rules.read_position(text),
        };
        positions.push(position.map_err(|why| {
            // The reader counts the blank lines before a record as part of it.
            let rest = content[start + record.position().map_or(0, |at| at.byte() as usize)..]
                .trim_start_matches('\n');
            fault(1 + content[..content.len() - rest.len()].matches('\n').count(), why)
        })?);
    }
    Ok(positions)
}

/// Where the positions of a list are.
struct Layout {
    /// The first byte after the header.
    start: usize,
    delimiter: u8,
    column: usize,
}

impl Layout {
    fn of(content: &str, rules: &Rules) -> Self {
        let mut start = 0;
        for line in content.split_inclusive('\n').take(HEADER_LINES) {
            start += line.len();
            for delimiter in DELIMITERS {
                let names = records(line, delimiter).next().unwrap_or_default();
                let place = |wanted| names.iter().position(|name| name.trim().eq_ignore_ascii_case(wanted));
                if let Some(column) =
                    COLUMN_NAMES.into_iter().find_map(place).filter(|_| !line.starts_with("# "))
                {
                    // With no other column, a line is one position whatever commas it has.
                    let delimiter = if names.len() > 1 { delimiter } else { NO_DELIMITER };
                    return Self { start, delimiter, column };
                }
            }
            if rules.read_position(line).is_ok() {
                break;
            }
        }
        Self { start: 0, delimiter: NO_DELIMITER, column: 0 }
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    reader.into_records().map(|record| record.expect("text in memory, with rows of any length, can be read"))
}
