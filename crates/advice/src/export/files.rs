//! The two forms of an export. Both are written a row at a time, so neither holds the rows in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use rules::{Grid, Shape};
use zip::ZipArchive;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::large_tiles::faces;

const BUFFER: usize = 1 << 18;
const CSV_HEADER: &str = "position,left,right,up,down\n";
/// Above that of any row of an export.
const MOST_ROW_BYTES: u64 = 1 << 10;
/// The name of each array of an archive, with the type of its items.
const VALUES: (&str, &str) = ("values.npy", "<f8");
const BOARDS: (&str, &str) = ("boards.npy", "<i4");
const ARRAY_HEADER_BYTES: usize = 128;

pub trait Sink: Sized {
    /// False if a file with an edited value looks just like an export.
    const SHOWS_EDITS: bool;

    /// Whether the file is an export of this form, with nothing added to it.
    fn is_export(file: File) -> io::Result<bool>;

    /// Scratch files go in `folder`.
    fn new(file: &File, folder: &Path, shape: Shape) -> io::Result<Self>;

    /// `values` are NaN where there is none.
    fn push(&mut self, board: &Grid, values: &[f64; 4]) -> io::Result<()>;

    fn finish(self, rows: u64) -> io::Result<()>;
}

/// No field needs quotes: a position is printed without commas.
pub struct Csv(BufWriter<File>);

impl Sink for Csv {
    const SHOWS_EDITS: bool = false;

    /// Every row is read, since a user may have added notes or columns under the same header.
    fn is_export(file: File) -> io::Result<bool> {
        let mut input = BufReader::with_capacity(BUFFER, file);
        let mut next_line = || {
            let mut line = String::new();
            input.by_ref().take(MOST_ROW_BYTES).read_line(&mut line).map(|_| line)
        };
        if next_line()? != CSV_HEADER {
            return Ok(false);
        }
        loop {
            match next_line()?.as_str() {
                "" => return Ok(true),
                line if !line.strip_suffix('\n').is_some_and(is_csv_row) => return Ok(false),
                _ => {}
            }
        }
    }

    fn new(file: &File, _: &Path, _: Shape) -> io::Result<Self> {
        let mut out = BufWriter::new(file.try_clone()?);
        out.write_all(CSV_HEADER.as_bytes()).map(|()| Self(out))
    }

    fn push(&mut self, board: &Grid, values: &[f64; 4]) -> io::Result<()> {
        write!(self.0, "{board}")?;
        for value in values {
            if value.is_nan() { write!(self.0, ",") } else { write!(self.0, ",{value:?}") }?;
        }
        writeln!(self.0)
    }

    fn finish(mut self, _: u64) -> io::Result<()> {
        self.0.flush()
    }
}

/// Whether it is spelled exactly as [`Csv::push`] spells a row.
fn is_csv_row(row: &str) -> bool {
    let [position, values @ ..] = &Vec::from_iter(row.split(','))[..] else { return false };
    let is_cell =
        |cell: &str| matches!(cell, "." | "/" | "x") || cell.parse().is_ok_and(u64::is_power_of_two);
    let is_value =
        |text: &&str| text.is_empty() || text.parse().is_ok_and(|value: f64| format!("{value:?}") == *text);
    position.split(' ').all(is_cell) && values.len() == 4 && values.iter().all(is_value)
}

/// NumPy's archive: a zip file of arrays. An array starts with its length, so the rows wait in scratch files
/// until that is known. Boards wait as one byte a cell, to spare the disk.
pub struct Npz {
    archive: ZipWriter<BufWriter<File>>,
    shape: Shape,
    exponents: BufWriter<File>,
    values: BufWriter<File>,
}

impl Sink for Npz {
    const SHOWS_EDITS: bool = true;

    /// NumPy ends an array's header with `, }` and an export does not. So even an archive that NumPy saved with
    /// the same two arrays is told apart.
    fn is_export(file: File) -> io::Result<bool> {
        let mut archive = ZipArchive::new(file)?;
        for (name, kind) in [VALUES, BOARDS] {
            let mut header = [0; ARRAY_HEADER_BYTES];
            archive.by_name(name)?.read_exact(&mut header)?;
            let shape = String::from_utf8_lossy(&header).split(['(', ')']).nth(1).map(String::from);
            if shape.is_none_or(|shape| header[..] != array_header(kind, &shape)) {
                return Ok(false);
            }
        }
        Ok(archive.len() == 2)
    }

    fn new(file: &File, folder: &Path, shape: Shape) -> io::Result<Self> {
        let scratch = || tempfile::tempfile_in(folder).map(|file| BufWriter::with_capacity(BUFFER, file));
        let archive = ZipWriter::new(BufWriter::new(file.try_clone()?));
        Ok(Self { archive, shape, exponents: scratch()?, values: scratch()? })
    }

    fn push(&mut self, board: &Grid, values: &[f64; 4]) -> io::Result<()> {
        faces(board).try_for_each(|face| self.exponents.write_all(&[face.max(1).ilog2() as u8]))?;
        self.values.write_all(values.map(f64::to_le_bytes).as_flattened())
    }

    fn finish(self, rows: u64) -> io::Result<()> {
        let Self { mut archive, shape, exponents, values } = self;
        start_array(&mut archive, VALUES, &format!("{rows}, 4"))?;
        read_back(values, |bytes| archive.write_all(bytes))?;
        start_array(&mut archive, BOARDS, &format!("{rows}, {}, {}", shape.rows(), shape.columns()))?;
        let face = |&exponent: &u8| if exponent == 0 { 0 } else { 1i32 << exponent }.to_le_bytes();
        read_back(exponents, |bytes| {
            archive.write_all(Vec::from_iter(bytes.iter().map(face)).as_flattened())
        })?;
        archive.finish()?.flush()
    }
}

fn start_array(
    archive: &mut ZipWriter<BufWriter<File>>,
    (name, kind): (&str, &str),
    shape: &str,
) -> io::Result<()> {
    archive.start_file(name, SimpleFileOptions::default().large_file(true))?;
    archive.write_all(&array_header(kind, shape))
}

/// Version 1.0 of the .npy format. Its text is padded to 118 (0x76) bytes, so that the data start at 128.
fn array_header(kind: &str, shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{text:117}\n").as_bytes()].concat()
}

/// Hands over a scratch file piece by piece, and then gives its room back.
fn read_back(scratch: BufWriter<File>, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let (mut file, mut buffer) = (scratch.into_inner()?, vec![0; BUFFER]);
    file.rewind()?;
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(()),
            length => take(&buffer[..length])?,
        }
    }
}
