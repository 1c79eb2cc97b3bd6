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
/// A comment that is added to every list. The CSV reader takes a quote that is never closed to run to the
/// end of the file, which would silently hide all later rows. That shows when this line is swallowed too.
const LAST_LINE: &str = "#";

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
    let mut content = read_list(path).map_err(Error::Usage)?;
    let fault = |line: usize, why| Error::Usage(format!("{}, line {line}: {why}", path.display()));
    if let Some(index) = content.lines().position(|line| line.len() > LONGEST_LINE) {
        return Err(fault(index + 1, "it is longer than the limit of 1 MiB".to_string()));
    }
    content.extend(["\n", LAST_LINE]);
    let Layout { start, delimiter, column, columns } = Layout::of(&content, rules);
    let line_of = |record: &StringRecord| {
        // The reader counts the blank lines before a record as part of it.
        let first = start + record.position().map_or(0, |at| at.byte() as usize);
        let rest = content[first..].trim_start_matches('\n');
        1 + content[..content.len() - rest.len()].matches('\n').count()
    };
    let (mut positions, mut rows) = (Vec::new(), records(&content[start..], delimiter).peekable());
    while let Some(record) = rows.next() {
        if rows.peek().is_none() && record.as_slice() != LAST_LINE {
            return Err(fault(line_of(&record), "a quote opens here, and is never closed".into()));
        }
        // A row that starts with `#` and has the table's columns is data, such as `#1`. Backticks fence Markdown.
        let may_be_comment = ["#", "```"].iter().any(|mark| record[0].trim_start().starts_with(mark));
        let is_blank = record.as_slice().chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
        if record.len() == 1 && could_start_with_wall(&record[0], rules) {
            let why = "it could be a comment or a position with a wall, and a board cannot have walls";
            return Err(fault(line_of(&record), why.into()));
        } else if is_blank || may_be_comment && record.len() == 1 {
            continue;
        }
        match rules.read_position(record.get(column).unwrap_or_default()) {
            Ok(position) => positions.push(position),
            Err(_) if may_be_comment && record.len() != columns => {}
            Err(why) if record.len() > columns => {
                let hint = "The row has more fields than the header: put the position in double quotes";
                return Err(fault(line_of(&record), format!("{}. {hint}", why.trim_end_matches('.'))));
            }
            Err(why) => return Err(fault(line_of(&record), why)),
        }
    }
    Ok(positions)
}

/// As `# . / 2 4` could on 2x2. A position that was commented out has one cell too many for that.
fn could_start_with_wall(line: &str, rules: &Rules) -> bool {
    line.trim_start().starts_with('#') && rules.read_position(&line.replace('#', ".")).is_ok()
}

/// Where the positions of a list are.
struct Layout {
    /// The first byte after the header.
    start: usize,
    delimiter: u8,
    column: usize,
    /// How many the header names.
    columns: usize,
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
                    return Self { start, delimiter, column, columns: names.len() };
                }
            }
            if rules.read_position(line).is_ok() {
                break;
            }
        }
        Self { start: 0, delimiter: NO_DELIMITER, column: 0, columns: 1 }
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    reader.into_records().map(|record| record.expect("text in memory, with rows of any length, can be read"))
}
