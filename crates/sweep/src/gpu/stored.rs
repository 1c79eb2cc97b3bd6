//! Where the boards of a layer are in the GPU's memory: in one part for each sum of the rows' halves.

use super::device::Buffer;
use super::halves::{Numbers, OfSum, Placed};
use super::tasks::{Dense, Flip, Keep, Kept, LANES};
use crate::layout::MatrixKey;

const WORD_BYTES: u64 = 4;

#[derive(Clone, Copy)]
pub enum Form {
    Dense,
    Kept,
}

pub struct Stored {
    form: Form,
    buffer: Buffer,
    /// In units of the smallest tile.
    sum: usize,
    /// In bytes, by the sum of the rows, and then the end.
    starts: Vec<u64>,
}

impl Form {
    /// For a layer of this sum.
    pub fn bytes(self, numbers: &Numbers, sum: usize) -> usize {
        self.starts(numbers, sum)[numbers.sums.len()] as usize
    }

    fn starts(self, numbers: &Numbers, sum: usize) -> Vec<u64> {
        let words = |[rows, columns]: [&OfSum; 2]| match self {
            Self::Dense => u64::from(rows.rows) * u64::from(columns.width),
            Self::Kept => {
                let (short, full) = (rows.short_words(), rows.long_words() - rows.short_words());
                LANES as u64 * u64::from(short * columns.long_words() + full * columns.short_words())
            }
        };
        let mut starts = vec![0];
        for first in 0..numbers.sums.len() {
            starts.push(starts[first] + WORD_BYTES * numbers.sides(sum, first).map_or(0, words));
        }
        starts
    }
}

impl Stored {
    /// The buffer must have room for every layer that is to be held.
    pub fn new(form: Form, buffer: Buffer) -> Self {
        Self { form, buffer, sum: 0, starts: vec![0] }
    }

    /// Makes it the place of the layer with this sum, whose bits are still to be written.
    pub fn arrange(&mut self, numbers: &Numbers, sum: usize) {
        (self.sum, self.starts) = (sum, self.form.starts(numbers, sum));
        assert!(self.bytes() <= self.buffer.bytes, "there is room for the widest layer");
    }

    pub fn address(&self) -> u64 {
        self.buffer.address
    }

    pub fn bytes(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    pub fn placing<'a>(&'a self, numbers: &'a Numbers) -> Placing<'a> {
        Placing { stored: self, numbers }
    }
}

#[derive(Clone, Copy)]
pub struct Placing<'a> {
    stored: &'a Stored,
    numbers: &'a Numbers,
}

/// A matrix of the dense layer. Its rows lie one after another, each padded to 64 bits.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub key: MatrixKey,
    pub address: u64,
    pub rows: usize,
    pub columns: usize,
}

impl Matrix {
    /// In words of 64 bits.
    pub fn stride(&self) -> usize {
        self.columns.div_ceil(64)
    }

    pub fn bytes(&self) -> usize {
        8 * self.rows * self.stride()
    }
}

impl<'a> Placing<'a> {
    pub fn sides(self, first: usize) -> Option<[&'a OfSum; 2]> {
        self.numbers.sides(self.stored.sum, first)
    }

    fn address(self, first: usize) -> u64 {
        self.stored.address() + self.stored.starts[first]
    }

    pub fn kept(self, row_sum: usize) -> Option<Kept> {
        self.sides(row_sum).map(|[rows, columns]| Kept {
            words: self.address(row_sum),
            short_rows: LANES as u32 * rows.short_words(),
            long_stride: columns.long_words(),
            short_stride: columns.short_words(),
            unused: 0,
        })
    }

    /// `None` if it has no board.
    pub fn dense(self, near_sum: usize) -> Option<Dense> {
        let [near, far] = self.sides(near_sum).filter(|[near, far]| near.rows > 0 && far.width > 0)?;
        Some(Dense {
            words: self.address(near_sum),
            rows: near.rows,
            far: far.far,
            width: far.width,
            unused: 0,
        })
    }

    /// Of the dense layer. The rows must have an empty cell.
    pub fn matrix(self, key: MatrixKey) -> Matrix {
        self.matrix_of(&self.numbers.placed[&key.rows], &self.numbers.placed[&key.columns])
    }

    fn matrix_of(self, near: &Placed, far: &Placed) -> Matrix {
        assert!(
            !near.class.is_full && near.sum + far.sum == self.stored.sum,
            "the dense layer has the matrix"
        );
        let band = u64::from(self.numbers.sums[near.sum].rows) * u64::from(far.band.first);
        Matrix {
            key: MatrixKey { rows: near.class, columns: far.class },
            address: self.address(near.sum)
                + WORD_BYTES * (band + u64::from(near.first_row * far.band.words)),
            rows: near.count as usize,
            columns: far.count as usize,
        }
    }

    /// All that the dense layer has: those that the layout stores, and the transposes of some.
    pub fn matrices(self) -> impl Iterator<Item = Matrix> {
        (0..=self.stored.sum).filter_map(move |near| self.sides(near)).flat_map(move |[near, far]| {
            let rows = near.classes.iter().filter(|near| !near.class.is_full);
            rows.flat_map(move |near| far.classes.iter().map(move |far| self.matrix_of(near, far)))
        })
    }

    /// The tasks that AND each dense matrix with the transpose of its flip, which has met the spawns of the far half.
    pub fn joins(self) -> Vec<Flip> {
        let join = |to: Matrix| {
            let from = self.matrix(to.key.transposed());
            Flip {
                to: to.address,
                from: from.address,
                to_rows: to.rows as u32,
                to_stride: 2 * to.stride() as u32,
                from_rows: from.rows as u32,
                from_stride: 2 * from.stride() as u32,
                is_joined: 1,
                unused: 0,
            }
        };
        self.matrices().filter(|matrix| !matrix.key.columns.is_full).map(join).collect()
    }

    /// The tasks that fill this kept layer: first the columns that have an empty cell, and from those the full ones.
    pub fn copies_from(self, dense: Self) -> (Vec<Keep>, Vec<Flip>) {
        let copy = |near_sum| {
            let (part, [near, far]) = (dense.dense(near_sum)?, self.sides(near_sum)?);
            let (to, from) = (self.kept(near_sum)?, self.kept(self.stored.sum - near_sum)?);
            let flip = Flip {
                to: to.words + WORD_BYTES * u64::from(to.short_stride),
                from: from.words + WORD_BYTES * u64::from(from.short_rows * from.long_stride),
                to_rows: to.short_rows,
                to_stride: to.long_stride,
                from_rows: LANES as u32 * (far.long_words() - far.short_words()),
                from_stride: from.short_stride,
                is_joined: 0,
                unused: 0,
            };
            Some((Keep { dense: part, kept: from, rows: near.result_rows, unused: 0 }, flip))
        };
        (0..=self.stored.sum).filter_map(copy).unzip()
    }
}
