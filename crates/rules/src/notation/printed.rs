//! Reads a board as people type it and as programs print it.
//!
//! 1. Colours, `#` comments, ruled lines and marks around a tile are decoration.
//! 2. A row ends with its line, at `/` or at a closing bracket. It also ends at `;`, if commas or
//!    spaces part its cells.
//! 3. Cells are parted by bars, or else by commas, semicolons or white space. Nothing between two
//!    bars, commas or semicolons is an empty cell.
//! 4. Lines of words above and below the board are captions.
//! 5. A table's header and row numbers are left out, if what remains is the board. So are the blank
//!    rows and columns that a spreadsheet adds, if the board's size is given.

use super::marks::{without_emphasis, without_marks};
use super::{Layout, Row, code, is_cell, is_empty, is_tile, number};
use crate::Shape;

const BARS: [char; 7] = ['|', '│', '┃', '║', '┆', '┊', '¦'];
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

const UNCLEAR_SIZE: &str = "a row or the last column is only separators, so the board's size is unclear: \
    remove them, write the empty cells as 0, or give the board";
const UNCLEAR_HEADER: &str = "the top of the table may be a header or a row, so the board's size is unclear: \
    remove the header, or give the board";
const UNCLEAR_SEMICOLONS: &str = "rows end both at new lines and at `;`, or numbers have decimal commas: \
    write whole numbers, and end every row in the same way";

pub fn layout(typed: &str, board: Option<Shape>) -> Result<Layout, String> {
    let plain = without_marks(&without_colours(typed));
    let written = plain.split(['\n', '\r']).filter(|line| !line.trim_matches(' ').is_empty());
    let (comments, texts): (Vec<&str>, Vec<&str>) = written.partition(|line| is_comment(line));
    if let Some(line) = texts.iter().find(|line| line.trim_start().starts_with('#')) {
        return Err(format!("the row `{:.40}` starts with a spreadsheet's error value", line.trim()));
    }
    let tabs_part_cells = tabs_part_cells(&texts, board);
    let has_square_brackets = texts.iter().any(|text| text.contains('['));
    let read = |text: &&str| {
        let text = if tabs_part_cells { text.replace('\t', ",") } else { text.to_string() };
        Line::read(&if has_square_brackets {
            text
        } else {
            text.replace(['(', '{'], "[").replace([')', '}'], "]")
        })
    };
    let lines = without_captions(without_rules(texts.iter().filter_map(read).collect()));
    lines.iter().try_for_each(check_split_cells)?;
    if lines.len() > 1 && lines.iter().any(|line| line.rows.len() > 1 && line.text.contains(';')) {
        return Err(UNCLEAR_SEMICOLONS.into());
    }
    let is_one_list = lines.iter().map(|line| line.text.matches('[').count()).sum::<usize>() == 1;
    let has_row_marks = lines.iter().any(|line| line.rows.len() > 1);
    let mut rows = without_header(&lines, board)?;
    if let Some(board) = board {
        drop_margins(&mut rows, board);
    }
    if !board.is_some_and(|board| is_board(&rows, board)) {
        comments.iter().filter_map(read).try_for_each(|comment| check_comment(&comment, &rows))?;
    }
    let has_blank_row = rows.iter().any(|row| row.iter().all(String::is_empty));
    let has_blank_end = rows.iter().all(|row| row.last().is_some_and(String::is_empty));
    let is_grid = rows.len() > 1 && (has_row_marks || rows.iter().all(|row| row.len() == rows[0].len()));
    match &rows[..] {
        [] if comments.is_empty() => Err("the position is empty".into()),
        [] => Err("the position is empty, since a line that starts with `#` is a comment".into()),
        // Spreadsheets write these both for empty cells and for nothing at all.
        _ if board.is_none() && (has_blank_row || has_blank_end) => Err(UNCLEAR_SIZE.into()),
        _ if is_one_list && !is_grid => Ok(Layout::Flat(rows.concat())),
        [row] if row.len() == 1 => code::layout(&row[0], board),
        _ => Ok(Layout::Rows(rows)),
    }
}

fn drop_margins(rows: &mut Vec<Row>, board: Shape) {
    let width = rows.first().map_or(0, Vec::len);
    if rows.len() < board.rows() || rows.iter().any(|row| row.len() != width) {
        return;
    }
    let is_blank_column = |column: usize| rows.iter().all(|row| row[column].is_empty());
    let columns = inside_margins(&Vec::from_iter((0..width).map(is_blank_column)), board.columns());
    let is_blank_row = Vec::from_iter(rows.iter().map(|row| row.iter().all(String::is_empty)));
    let kept = inside_margins(&is_blank_row, board.rows()).into_iter();
    *rows = kept.map(|row| columns.iter().map(|&column| rows[row][column].clone()).collect()).collect();
}

/// The `wanted` rows or columns that are the board's. All of them if there is more than one way to choose.
fn inside_margins(is_blank: &[bool], wanted: usize) -> Vec<usize> {
    let all = 0..is_blank.len();
    let written = Vec::from_iter(all.clone().filter(|&at| !is_blank[at]));
    match (written.first(), written.last()) {
        (Some(&first), Some(&last)) if last + 1 - first == wanted => (first..=last).collect(),
        (Some(0), Some(&last)) if last < wanted => all.take(wanted).collect(),
        (Some(&first), Some(&last)) if last + 1 == all.end && all.end - first <= wanted => {
            all.skip(is_blank.len().saturating_sub(wanted)).collect()
        }
        _ => all.collect(),
    }
}

/// A row whose first cell is `#N/A` or `#REF!` only looks like a comment.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return false };
    let first = rest.split([',', ';', '\t']).next().unwrap_or_default();
    let is_shouted = first.ends_with(['!', '?']) && !first.contains(|c: char| c.is_lowercase() || c == ' ');
    !is_shouted && first != "N/A"
}

fn is_board(rows: &[Row], board: Shape) -> bool {
    rows.len() == board.rows() && rows.iter().all(|row| row.len() == board.columns())
}

/// Refuses a comment that could be one more row, as `# . .` could among rows of three cells.
fn check_comment(comment: &Line, rows: &[Row]) -> Result<(), String> {
    let has_only_cells = comment.cells().all(|cell| is_cell(cell.trim_matches('#')));
    let is_as_wide = |own: &Row| own.len() > 1 && rows.first().is_none_or(|row| row.len() == own.len());
    if has_only_cells && comment.rows.last().is_some_and(is_as_wide) {
        return Err(format!(
            "`{:.40}` could be a comment or a row with a wall, and a board cannot have walls. \
             A comment is told from a row only if the board's size is given, and the other rows fill it",
            comment.text
        ));
    }
    Ok(())
}

/// Refuses a cell that holds a separator, which would else be reported as rows of the wrong length.
fn check_split_cells(line: &Line) -> Result<(), String> {
    if line.text.to_lowercase().contains("n/a") {
        return Err(format!("the row `{:.40}` has `n/a`: write a tile, or 0 for an empty cell", line.text));
    }
    let groups = Vec::from_iter(line.cells().flat_map(|cell| cell.split(['.', '\'', '’'])));
    // The last three digits of a tile from 1024 up are never a tile themselves.
    let pairs = groups.windows(2).filter(|pair| pair[1].len() == 3 && number(pair[0]) > Some(0));
    match pairs.map(<[&str]>::concat).find(|joined| joined.parse::<u64>().is_ok() && is_tile(joined)) {
        Some(tile) => Err(format!(
            "the row `{:.40}` seems to have {tile}: write it with no separator of thousands",
            line.text
        )),
        None => Ok(()),
    }
}

/// Removes a terminal's colour codes, each of which runs from an escape character to a letter.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).unwrap_or_default().1);
    first.into_iter().chain(rest).collect()
}

/// A spreadsheet puts one tab between cells and leaves empty ones blank. A program may use several
/// tabs to line up its columns, but then it writes something in every cell.
fn tabs_part_cells(lines: &[&str], board: Option<Shape>) -> bool {
    let fields =
        || lines.iter().filter(|line| line.contains('\t')).map(|line| line.split('\t').map(str::trim));
    let blanks: Vec<Vec<bool>> = fields().map(|row| row.map(str::is_empty).collect()).collect();
    let Some(first) = blanks.first() else { return false };
    let writes_empty_cells = fields().flatten().any(|field| !field.is_empty() && is_empty(field));
    let is_table = blanks.iter().all(|row| row.len() == first.len())
        && !fields().flatten().any(|field| field.contains([',', ';', '/', '[', '|']));
    let written = |row: &Vec<bool>| row.iter().filter(|&&is_blank| !is_blank).count();
    let may_be_lined_up = writes_empty_cells && blanks.iter().all(|row| written(row) == written(first));
    is_table
        && !may_be_lined_up
        && (blanks.iter().any(|row| row != first)
            || board.is_some_and(|board| board.columns() == first.len()))
}

struct Line {
    text: String,
    /// None for a ruled line.
    rows: Vec<Row>,
    /// Whether the only ruled line of the picture follows, as it does a table's header.
    is_header: bool,
}

impl Line {
    /// `None` for a line that holds nothing but brackets, spaces or the sides of a box.
    fn read(text: &str) -> Option<Self> {
        let text = text.trim();
        let rows = match text {
            _ if is_ruled(text) => Vec::new(),
            _ if text.contains(BARS) => Some(vec![barred_cells(text)]).filter(|rows| !rows[0].is_empty())?,
            _ => Some(rows_of(text)).filter(|rows| !rows.is_empty())?,
        };
        Some(Self { text: text.into(), rows, is_header: false })
    }

    fn cells(&self) -> impl Iterator<Item = &String> {
        self.rows.iter().flatten()
    }

    fn is_blank(&self) -> bool {
        !self.text.contains(|c: char| !c.is_whitespace() && !BARS.contains(&c))
    }
}

/// Such as `+----+`, `|:--|` or `╔══╗`. Dashes that stand alone, as in `- - -`, are empty cells, and
/// stars that do may be meant as such.
fn is_ruled(text: &str) -> bool {
    let is_stroke = |c: char| "-–—=_~*+:`".contains(c) || ('─'..='╿').contains(&c) && !BARS.contains(&c);
    let mut pieces = text.split(|c: char| c.is_whitespace() || BARS.contains(&c));
    pieces.clone().all(|piece| piece.chars().all(is_stroke))
        && pieces.any(|piece| !is_empty(piece) && piece != "*")
}

fn barred_cells(text: &str) -> Row {
    let inside = text.strip_prefix(BARS).unwrap_or(text);
    let inside = inside.strip_suffix(BARS).unwrap_or(inside);
    // Between bars a blank is plainly a cell, so it is written out. A box has bars only at its sides.
    match inside.contains(BARS) {
        true => parted(inside.split(BARS).map(without_emphasis), "."),
        false => cells_of(inside),
    }
}

fn rows_of(text: &str) -> Vec<Row> {
    // What stands outside the brackets, such as `board = array(` and `, dtype=int64)`, is not the board.
    let has_cell = |text: &str| cells_of(text).iter().any(|cell| number(cell).is_some());
    let text = text.find('[').filter(|&start| !has_cell(&text[..start])).map_or(text, |start| &text[start..]);
    let text = text.rfind(']').filter(|&end| !has_cell(&text[end + 1..])).map_or(text, |end| &text[..=end]);
    let groups = || text.split_terminator(']').map(|group| group.trim_start_matches([' ', '\t', '[']));
    if text.matches(']').count() > 1
        && !text.contains("[[")
        && !text.contains("]]")
        && groups().all(|group| cells_of(group).len() < 2)
    {
        return vec![parted(groups(), ".")];
    }
    let is_list = text.contains(['[', ']']);
    let pieces = text.split(['/', '[', ']']).flat_map(|piece| {
        let piece = if is_list { piece.trim_matches([' ', ',', ';']) } else { piece };
        let ends_rows = piece.split(';').any(|field| cells_of(field).len() > 1);
        piece.split(move |c| ends_rows && c == ';')
    });
    pieces.map(cells_of).filter(|row| !row.is_empty()).collect()
}

fn cells_of(row: &str) -> Row {
    match row.contains([',', ';']) {
        true => parted(row.split([',', ';']), ""),
        false => words(row).collect(),
    }
}

fn parted<'a>(fields: impl Iterator<Item = &'a str>, blank: &str) -> Row {
    let cells = |field| Some(Row::from_iter(words(field))).filter(|cells| !cells.is_empty());
    fields.flat_map(|field| cells(field).unwrap_or_else(|| vec![blank.into()])).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split_whitespace().filter(|word| word.len() > 1 || !word.starts_with(QUOTES));
    words.map(|word| {
        // A list of NumPy numbers shows each as `np.int64(2)`.
        let inner = word.strip_suffix(')').and_then(|call| call.split_once('('));
        without_emphasis(inner.map_or(word, |(_, number)| number).trim_matches(QUOTES)).to_string()
    })
}

/// Also drops the blank lines of cells that are drawn several lines high.
fn without_rules(mut lines: Vec<Line>) -> Vec<Line> {
    let barred = |line: &&Line| line.text.contains(BARS);
    let bands =
        lines.split(|line| line.rows.is_empty()).map(|band| Vec::from_iter(band.iter().filter(barred)));
    let bands: Vec<Vec<&Line>> = bands.filter(|band| !band.is_empty()).collect();
    let is_one_row = |band: &Vec<&Line>| band.iter().filter(|line| !line.is_blank()).count() <= 1;
    let has_tall_cells =
        bands.len() > 1 && bands.iter().all(|band| band.len() == bands[0].len() && is_one_row(band));
    let has_header = bands.len() == 2 && bands[0].len() == 1;
    if has_tall_cells {
        // The lines of one band become one line: the one with tiles, if there is one.
        lines.dedup_by(|next, kept| {
            let is_same_row = [&*next, &*kept].iter().all(|line| barred(line) && !line.rows.is_empty());
            if is_same_row && kept.is_blank() {
                std::mem::swap(next, kept);
            }
            is_same_row
        });
    } else if let Some(first) = lines.iter_mut().find(|line| barred(&&**line) && !line.rows.is_empty()) {
        first.is_header = has_header;
    }
    lines.retain(|line| !line.rows.is_empty());
    lines
}

/// A line that is nearly a row is kept, so that a slip in it is reported and does not shrink the board.
fn without_captions(mut lines: Vec<Line>) -> Vec<Line> {
    let is_row = |line: &Line| line.cells().all(|cell| is_cell(cell));
    let is_code = |line: &Line| line.cells().count() == 1 && line.cells().all(|word| code::is_code(word));
    let rows = lines.iter().filter(|line| is_row(line) || is_code(line));
    let Some(width) = rows.map(|line| line.rows[0].len()).max() else { return lines };
    let is_caption = |line: &Line| {
        let written = || line.cells().filter(|cell| !cell.is_empty());
        let cells = written().filter(|cell| is_cell(cell)).count();
        let others = written().count() - cells;
        let is_words = written().any(|cell| is_word(cell));
        // `x` often stands for a large tile, so a line of them is no heading of columns.
        let is_heading = cells == 0 && written().any(|cell| !cell.eq_ignore_ascii_case("x"));
        let starts_with_cell = written().next().is_some_and(|cell| is_cell(cell));
        let has_dot = written().any(|cell| cell == ".");
        // Columns have names that differ. And the figures under `Score Best Moves` could pass for tiles.
        let is_odd_heading = cells == 0
            && (written().skip(1).zip(written()).any(|(cell, before)| cell == before)
                || width > 1 && written().any(|cell| cell.eq_ignore_ascii_case("score")));
        let is_nearly_row = cells >= 2 && cells + 1 >= width
            || line.cells().count() == width
                && (starts_with_cell || has_dot || is_odd_heading || others == 1 && cells > 0 && width > 2);
        let is_title = width > 1 && line.text == "2048";
        is_title
            || !has_dot && states_figures(line, width)
            || (is_words || is_heading) && !is_nearly_row && !(width == 1 && is_code(line))
    };
    lines.truncate(lines.iter().rposition(|line| !is_caption(line)).map_or(0, |last| last + 1));
    lines.drain(..lines.iter().take_while(|line| is_caption(line)).count());
    lines
}

fn is_word(cell: &str) -> bool {
    !is_cell(cell) && cell.split(|c: char| !c.is_alphabetic()).any(|letters| letters.len() > 1)
}

/// Such as `score 36000 max 2048`, in which each number follows its name, or `Score: 36,000 (+8)`.
/// It may have as many numbers as a row of this width, but not side by side.
fn states_figures(line: &Line, width: usize) -> bool {
    let written = Vec::from_iter(line.cells().filter(|cell| !cell.is_empty()));
    let most_side_by_side = written.split(|cell| !is_cell(cell)).map(<[_]>::len).max().unwrap_or(0);
    let names_each = written.windows(2).all(|pair| is_word(pair[0]) || !is_cell(pair[1]));
    written.first().is_some_and(|first| is_word(first))
        && (1..width.max(2)).contains(&most_side_by_side)
        && (names_each && width > 1 && line.cells().count() != width
            || line.text.to_lowercase().contains("score"))
}

/// The rows, less those at the top that belong to a table and not to the board.
fn without_header(lines: &[Line], board: Option<Shape>) -> Result<Vec<Row>, String> {
    let mut rows: Vec<Row> = lines.iter().flat_map(|line| line.rows.clone()).collect();
    if lines.len() < 2 {
        return Ok(rows);
    }
    // No row or column of tiles counts 0, 1, 2, since 1 is not a tile.
    let counts_up =
        |cells: Vec<&String>| cells.len() > 1 && (0..).zip(cells).all(|(n, cell)| number(cell) == Some(n));
    let has_numbers =
        counts_up(rows[0].iter().skip_while(|cell| ["", "."].contains(&cell.as_str())).collect());
    let has_corner = rows[0].len() < rows[1].len() || number(&rows[0][0]).is_none();
    if has_numbers && has_corner && counts_up(rows[1..].iter().map(|row| &row[0]).collect()) {
        return Ok(rows[1..].iter().map(|row| row[1..].to_vec()).collect());
    }
    // Markdown needs a header, which may be blank, and its ruled line may be as short as `|-|-|`.
    let is_short_rule = |line: &Line| line.text.contains("-|") && line.text.chars().all(|c| "|-".contains(c));
    if is_short_rule(&lines[0]) && board.map_or(rows[0].len(), Shape::rows) + 1 == rows.len() {
        rows.remove(0);
        return Ok(rows);
    }
    let has_short_rule = is_short_rule(&lines[1]);
    let may_be_header = has_numbers || lines[0].is_blank() && (lines[0].is_header || has_short_rule);
    let doubtful = usize::from(has_short_rule) + usize::from(may_be_header);
    match rows.len().checked_sub(board.map_or(rows[1].len(), Shape::rows)) {
        Some(extra) if extra <= doubtful => {
            if has_short_rule && extra > 0 {
                rows.remove(1);
            }
            rows.drain(..extra.saturating_sub(has_short_rule.into()));
            Ok(rows)
        }
        _ if doubtful > 0 && board.is_none() && !has_numbers => Err(UNCLEAR_HEADER.into()),
        _ => Ok(rows),
    }
}
