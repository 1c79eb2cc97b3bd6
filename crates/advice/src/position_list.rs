//! A list of many positions. Its text and its boards wait in temporary files, so it takes little memory.
//!
//! A list is either CSV whose header names a `position` column, or has one position on each line. Both go
//! through one CSV reader, so a quoted position may hold separators, quotes and line breaks.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use csv::StringRecord;
use questions::input::copy_list;
use rules::{Grid, Rules, Shape, Tile};
use runtime::error::{Error, Result};

const COLUMN_NAMES: [&str; 2] = ["position", "board"];
const DELIMITERS: [u8; 3] = *b",;\t";
/// No text holds this, so with it each line is one field.
const NO_DELIMITER: u8 = 0;
/// The header is looked for in this many lines, which leaves room for a title.
const HEADER_LINES: usize = 20;
/// Far above any real line. Reading a position takes many times its length in memory.
const LONGEST_LINE: u64 = 1 << 20;
/// A comment that is added to every list. The CSV reader takes a quote that is never closed to run to the
/// end of the file, which would silently hide all later rows. That shows when this line is swallowed too.
const LAST_LINE: &str = "#";

/// Positions that have all been read without a fault.
pub struct PositionList {
    /// A byte for each cell: its tile's exponent, or 0.
    boards: BufReader<File>,
    shape: Shape,
    /// Those that have not been taken.
    left: usize,
}

impl PositionList {
    /// Reads the file, or standard input for `-`.
    pub fn read(path: &Path, rules: &Rules) -> Result<Self> {
        let mut text = tempfile::tempfile().map_err(scratch_error)?;
        copy_list(path, &mut text).map_err(Error::Usage)?;
        write!(text, "\n{LAST_LINE}").map_err(scratch_error)?;
        let mut boards = BufWriter::new(tempfile::tempfile().map_err(scratch_error)?);
        let mut count = 0;
        for_each_position(&text, path, rules, |position| {
            count += 1;
            let exponents = (0..rules.shape.cells()).map(|cell| position.get(cell).map_or(0, Tile::exponent));
            boards.write_all(&Vec::from_iter(exponents)).map_err(scratch_error)
        })?;
        boards.rewind().map_err(scratch_error)?;
        Ok(Self { boards: BufReader::new(boards.into_parts().0), shape: rules.shape, left: count })
    }

    pub fn is_empty(&self) -> bool {
        self.left == 0
    }

    /// Removes the first positions, up to this many.
    pub fn take(&mut self, most: usize) -> Result<Vec<Grid>> {
        let count = most.min(self.left);
        let mut exponents = vec![0; count * self.shape.cells()];
        self.boards.read_exact(&mut exponents).map_err(scratch_error)?;
        self.left -= count;
        let tile = |exponent: u8| (exponent > 0).then(|| Tile::from_exponent(exponent));
        let board = |cells: &[u8]| Grid::from_fn(self.shape, |cell| tile(cells[cell]));
        Ok(exponents.chunks(self.shape.cells()).map(board).collect())
    }
}

/// `path` is where the text came from.
fn for_each_position(
    text: &File,
    path: &Path,
    rules: &Rules,
    mut visit: impl FnMut(Grid) -> Result<()>,
) -> Result<()> {
    let fault_in = |line: usize, why: String| Error::Usage(format!("{}, line {line}: {why}", path.display()));
    if let Some(line) = first_long_line(text).map_err(scratch_error)? {
        return Err(fault_in(line, "it is longer than the limit of 1 MiB".into()));
    }
    let Layout { start, delimiter, column, columns } = Layout::of(text, rules).map_err(scratch_error)?;
    let fault = |record: &StringRecord, why| {
        let line = line_at(text, start + record.position().map_or(0, |at| at.byte()));
        line.map_or_else(scratch_error, |line| fault_in(line, why))
    };
    let mut rows = records(read_from(text, start).map_err(scratch_error)?, delimiter).peekable();
    while let Some(record) = rows.next() {
        let record = record.map_err(scratch_error)?;
        if rows.peek().is_none() && record.as_slice() != LAST_LINE {
            return Err(fault(&record, "a quote opens here, and is never closed".into()));
        }
        // A row that starts with `#` and has the table's columns is data, such as `#1`. Backticks fence Markdown.
        let may_be_comment = ["#", "```"].iter().any(|mark| record[0].trim_start().starts_with(mark));
        let is_blank = record.as_slice().chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
        if record.len() == 1 && could_start_with_wall(&record[0], rules) {
            let why = "it could be a comment or a position with a wall, and a board cannot have walls";
            return Err(fault(&record, why.into()));
        } else if is_blank || may_be_comment && record.len() == 1 {
            continue;
        }
        match rules.read_position(record.get(column).unwrap_or_default()) {
            Ok(position) => visit(position)?,
            Err(_) if may_be_comment && record.len() != columns => {}
            Err(why) if record.len() > columns => {
                let hint = "The row has more fields than the header: put the position in double quotes";
                return Err(fault(&record, format!("{}. {hint}", why.trim_end_matches('.'))));
            }
            Err(why) => return Err(fault(&record, why)),
        }
    }
    Ok(())
}

/// As `# . / 2 4` could on 2x2. A position that was commented out has one cell too many for that.
fn could_start_with_wall(line: &str, rules: &Rules) -> bool {
    line.trim_start().starts_with('#') && rules.read_position(&line.replace('#', ".")).is_ok()
}

/// Where the positions of a list are.
struct Layout {
    /// The first byte after the header.
    start: u64,
    delimiter: u8,
    column: usize,
    /// How many the header names.
    columns: usize,
}

impl Layout {
    fn of(text: &File, rules: &Rules) -> io::Result<Self> {
        let mut start = 0;
        for line in read_from(text, 0)?.lines().take(HEADER_LINES) {
            let line = line? + "\n";
            start += line.len() as u64;
            for delimiter in DELIMITERS {
                let names = records(line.as_bytes(), delimiter).next().transpose()?.unwrap_or_default();
                let place = |wanted| names.iter().position(|name| name.trim().eq_ignore_ascii_case(wanted));
                if let Some(column) =
                    COLUMN_NAMES.into_iter().find_map(place).filter(|_| !line.starts_with("# "))
                {
                    // With no other column, a line is one position whatever commas it has.
                    let delimiter = if names.len() > 1 { delimiter } else { NO_DELIMITER };
                    return Ok(Self { start, delimiter, column, columns: names.len() });
                }
            }
            if rules.read_position(&line).is_ok() {
                break;
            }
        }
        Ok(Self { start: 0, delimiter: NO_DELIMITER, column: 0, columns: 1 })
    }
}

fn records(text: impl Read, delimiter: u8) -> impl Iterator<Item = io::Result<StringRecord>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text);
    reader.into_records().map(|record| Ok(record?))
}

/// The number, from 1, of the first line that is longer than the limit.
fn first_long_line(text: &File) -> io::Result<Option<usize>> {
    let mut input = read_from(text, 0)?;
    let mut number = 1;
    loop {
        let mut line = Vec::new();
        input.by_ref().take(LONGEST_LINE + 1).read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Ok((line.len() as u64 > LONGEST_LINE).then_some(number));
        }
        number += 1;
    }
}

/// The number of the line on which a record starts. The reader counts the blank lines before it as part of it.
fn line_at(text: &File, record_start: u64) -> io::Result<usize> {
    let mut number = 1;
    for (byte, place) in read_from(text, 0)?.bytes().zip(0..) {
        if byte? == b'\n' {
            number += 1;
        } else if place >= record_start {
            break;
        }
    }
    Ok(number)
}

fn read_from(mut text: &File, start: u64) -> io::Result<BufReader<&File>> {
    text.seek(SeekFrom::Start(start))?;
    Ok(BufReader::new(text))
}

fn scratch_error(cause: io::Error) -> Error {
    Error::io("use a temporary file in", &std::env::temp_dir())(cause)
}
