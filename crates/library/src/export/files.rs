//! The two forms of an export. Both are written a row at a time, so neither holds the rows in memory.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use rules::{Grid, Shape};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::games::values::faces;

const BUFFER: usize = 1 << 18;

pub trait Sink: Sized {
    /// What the start of such a file always holds.
    const MARK: &str;

    /// Scratch files go in `folder`.
    fn new(file: &File, folder: &Path, shape: Shape) -> io::Result<Self>;

    /// `values` are NaN where there is none.
    fn push(&mut self, board: &Grid, values: &[f64; 4]) -> io::Result<()>;

    fn finish(self, rows: u64) -> io::Result<()>;
}

/// No field needs quotes: a position is printed without commas.
pub struct Csv(BufWriter<File>);

impl Sink for Csv {
    const MARK: &str = "position,left,right,up,down\n";

    fn new(file: &File, _: &Path, _: Shape) -> io::Result<Self> {
        let mut out = BufWriter::new(file.try_clone()?);
        out.write_all(Self::MARK.as_bytes()).map(|()| Self(out))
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

/// NumPy's archive: a zip file of arrays. An array starts with its length, so the rows wait in scratch files
/// until that is known. Boards wait as one byte a cell, to spare the disk.
pub struct Npz {
    archive: ZipWriter<BufWriter<File>>,
    shape: Shape,
    exponents: BufWriter<File>,
    values: BufWriter<File>,
}

impl Sink for Npz {
    const MARK: &str = "values.npy";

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
        start_array(&mut archive, Self::MARK, "<f8", &format!("({rows}, 4)"))?;
        read_back(values, |bytes| archive.write_all(bytes))?;
        start_array(
            &mut archive,
            "boards.npy",
            "<i4",
            &format!("({rows}, {}, {})", shape.rows(), shape.columns()),
        )?;
        let face = |&exponent: &u8| if exponent == 0 { 0 } else { 1i32 << exponent }.to_le_bytes();
        read_back(exponents, |bytes| {
            archive.write_all(Vec::from_iter(bytes.iter().map(face)).as_flattened())
        })?;
        archive.finish()?.flush()
    }
}

/// Version 1.0 of the .npy format. The header is padded to 118 (0x76) bytes, so that the data start at 128.
fn start_array(
    archive: &mut ZipWriter<BufWriter<File>>,
    name: &str,
    kind: &str,
    shape: &str,
) -> io::Result<()> {
    archive.start_file(name, SimpleFileOptions::default().large_file(true))?;
    archive.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
    writeln!(archive, "{:117}", format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}}}"))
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
