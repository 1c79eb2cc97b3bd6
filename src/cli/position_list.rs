//! Reads a file of positions: one a line, or the `position` column of a CSV file.

use std::path::Path;

use rules::{Grid, Shape, notation};
use runtime::error::{Error, Result};

const HEADERS: [&str; 2] = ["position", "board"];

pub fn read(path: &Path, shape: Shape) -> Result<Vec<Grid>> {
    let content = crate::input::read_list(path).map_err(Error::Usage)?;
    let has_content = |(_, line): &(usize, &str)| {
        let line = line.trim_matches(|c: char| c.is_whitespace() || ",;\"".contains(c));
        !line.is_empty() && !line.starts_with('#')
    };
    let mut lines = (1..).zip(content.lines()).filter(has_content).peekable();
    let header = lines.peek().and_then(|&(_, line)| Column::named_in(line));
    let column = header.as_ref().filter(|column| column.is_among_others);
    let parse = |(number, line): (usize, &str)| {
        let typed = match column {
            Some(column) => fields(line, column.delimiter).into_iter().nth(column.place).unwrap_or_default(),
            None => {
                line.trim().strip_prefix('"').and_then(|line| line.strip_suffix('"')).unwrap_or(line).into()
            }
        };
        notation::parse(&typed, Some(shape))
            .map_err(|why| Error::Usage(format!("{}, line {number}: {why}", path.display())))
    };
    lines.skip(header.is_some().into()).map(parse).collect()
}

struct Column {
    delimiter: u8,
    place: usize,
    /// Otherwise a line is one position, whatever commas it has.
    is_among_others: bool,
}

impl Column {
    fn named_in(header: &str) -> Option<Self> {
        b",;\t".iter().find_map(|&delimiter| {
            let names = fields(header, delimiter);
            let place = HEADERS
                .iter()
                .find_map(|header| names.iter().position(|name| name.trim().eq_ignore_ascii_case(header)))?;
            Some(Self { delimiter, place, is_among_others: names.len() > 1 })
        })
    }
}

fn fields(line: &str, delimiter: u8) -> Vec<String> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
    reader
        .records()
        .flatten()
        .take(1)
        .flat_map(|record| Vec::from_iter(record.iter().map(String::from)))
        .collect()
}
