//! A matrix of bits, 1 for a safe board, in which a row that is all lost or all safe takes no room.
//!
//! ```text
//!   | rows | columns | for each 64 rows: mixed, safe, mixed before | the mixed rows | 4 words of 0 |
//! ```
//!
//! `mixed` and `safe` have a bit for each row. A mixed row is padded with zeros to whole words. The
//! words at the end let the last row be read a vector at a time.
//!
//! A *narrow* matrix, whose rows fit in one vector, has no flags and stores every row. Looking at
//! the flags would take longer than using the row.

use std::sync::Arc;

use runtime::Vectors;
use store::Words;

use super::transpose::{
    PANE_COLUMNS, PANES_AT_ONCE, Pane, STRIP, VECTOR_WORDS, Vector, slot, transpose_rows,
};

const HEADER_WORDS: usize = 2;
const WORDS_A_STRIP: usize = 3;

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Lost,
    Safe,
    /// Starts with the row's bits, and may go on.
    Mixed(&'a [u64]),
}

impl Row<'_> {
    pub fn is_safe(self, column: usize) -> bool {
        match self {
            Self::Lost => false,
            Self::Safe => true,
            Self::Mixed(words) => words[column / 64] >> (column % 64) & 1 == 1,
        }
    }
}

/// Which boards of a matrix are safe.
#[derive(Clone)]
pub enum Bits {
    Lost,
    Safe,
    Mixed(Matrix),
}

impl Bits {
    /// Rows that are given as mixed need not be so, and their bits past the last column are ignored.
    pub fn from_rows<'a>(rows: usize, columns: usize, row: impl Fn(usize) -> Row<'a>) -> Self {
        let (last, last_bits) = ((columns - 1) / 64, low_bits((columns - 1) % 64 + 1));
        if last < VECTOR_WORDS {
            return Self::from_narrow_rows(rows, columns, last_bits, row);
        }
        let is_all = |words: &[u64], fill: u64| {
            (words[last] ^ fill) & last_bits == 0 && is_filled(&words[..last], fill)
        };
        let (mut words, mut mixed, mut safe) = (vec![rows as u64, columns as u64], Vec::new(), 0);
        for first in (0..rows).step_by(STRIP) {
            let mut strip = [0, 0, mixed.len() as u64];
            for lane in 0..STRIP.min(rows - first) {
                match row(first + lane) {
                    Row::Lost => {}
                    Row::Mixed(words) if is_all(words, 0) => {}
                    Row::Mixed(words) if !is_all(words, u64::MAX) => {
                        strip[0] |= 1 << lane;
                        mixed.push(words);
                    }
                    _ => strip[1] |= 1 << lane,
                }
            }
            safe += strip[1].count_ones() as usize;
            words.extend(strip);
        }
        match (mixed.len(), safe) {
            (0, 0) => return Self::Lost,
            (0, _) if safe == rows => return Self::Safe,
            _ => words.reserve_exact(mixed.len() * (last + 1) + VECTOR_WORDS),
        }
        for row in mixed {
            words.extend(&row[..last]);
            words.push(row[last] & last_bits);
        }
        words.extend([0; VECTOR_WORDS]);
        Self::Mixed(Matrix::new(Arc::new(words)))
    }

    fn from_narrow_rows<'a>(
        rows: usize,
        columns: usize,
        last_bits: u64,
        row: impl Fn(usize) -> Row<'a>,
    ) -> Self {
        let (stride, mut has_safe, mut has_lost) = (columns.div_ceil(64), 0, 0);
        let mut words = vec![0; HEADER_WORDS + rows * stride + VECTOR_WORDS];
        words[..HEADER_WORDS].copy_from_slice(&[rows as u64, columns as u64]);
        for (number, new_row) in words[HEADER_WORDS..].chunks_exact_mut(stride).take(rows).enumerate() {
            let source = match row(number) {
                Row::Lost => &[0; VECTOR_WORDS],
                Row::Safe => &[u64::MAX; VECTOR_WORDS],
                Row::Mixed(words) => words,
            };
            for (at, word) in new_row.iter_mut().enumerate() {
                let used = if at + 1 == stride { last_bits } else { u64::MAX };
                *word = source[at] & used;
                (has_safe, has_lost) = (has_safe | *word, has_lost | *word ^ used);
            }
        }
        match (has_safe, has_lost) {
            (0, _) => Self::Lost,
            (_, 0) => Self::Safe,
            _ => Self::Mixed(Matrix::new(Arc::new(words))),
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        match self {
            Self::Lost => Row::Lost,
            Self::Safe => Row::Safe,
            Self::Mixed(matrix) => matrix.row(row),
        }
    }

    /// The boards that are safe in every one of `parts`.
    pub fn common(rows: usize, columns: usize, mut parts: Vec<Self>) -> Self {
        parts.retain(|part| !matches!(part, Self::Safe));
        if parts.len() <= 1 {
            return parts.pop().unwrap_or(Self::Safe);
        }
        let mut canvas = Canvas::new(rows, columns.div_ceil(64));
        for part in &parts {
            (0..rows).for_each(|row| canvas.keep(row, part.row(row)));
        }
        canvas.bits(0, columns)
    }

    pub fn transposed(&self, vectors: Vectors) -> Self {
        let Self::Mixed(matrix) = self else { return self.clone() };
        let (rows, columns, stride) = (matrix.rows(), matrix.columns(), matrix.rows().div_ceil(STRIP));
        let width = columns.div_ceil(PANE_COLUMNS);
        let fills: [Vec<Vector>; 2] = [0, u64::MAX].map(|fill| vec![[fill; VECTOR_WORDS]; width]);
        let mut words = vec![0; columns * stride];
        // Eight strips at a time fill a cache line of each new row.
        let mut strips = vec![[Pane::ZERO; PANES_AT_ONCE]; 8];
        for first_strip in (0..stride).step_by(strips.len()) {
            let sources =
                (first_strip..stride.min(first_strip + strips.len())).filter(|&strip| !matrix.is_lost(strip));
            let sources = Vec::from_iter(sources.map(|strip| {
                let source = |row: usize| match if row < rows { matrix.row(row) } else { Row::Lost } {
                    Row::Lost => &fills[0][..],
                    Row::Safe => &fills[1][..],
                    Row::Mixed(words) => words.as_chunks().0,
                };
                (strip, std::array::from_fn::<_, STRIP, _>(|lane| source(strip * STRIP + lane)))
            }));
            for (round, new_rows) in words.chunks_mut(PANES_AT_ONCE * PANE_COLUMNS * stride).enumerate() {
                let first = round * PANES_AT_ONCE;
                for ((_, rows), panes) in sources.iter().zip(&mut strips) {
                    transpose_rows(
                        vectors,
                        &rows.map(|row| &row[first..]),
                        &mut panes[..PANES_AT_ONCE.min(width - first)],
                    );
                }
                for (column, new_row) in
                    new_rows.chunks_exact_mut(stride).enumerate().filter(|_| !sources.is_empty())
                {
                    for ((strip, _), panes) in sources.iter().zip(&strips) {
                        new_row[*strip] = bytemuck::cast_slice::<_, u64>(panes)[slot(column)];
                    }
                }
            }
        }
        Self::from_rows(columns, rows, |row| Row::Mixed(&words[row * stride..]))
    }

    /// With lost and safe exchanged.
    pub fn inverted(&self) -> Self {
        let matrix = match self {
            Self::Lost => return Self::Safe,
            Self::Safe => return Self::Lost,
            Self::Mixed(matrix) => matrix,
        };
        let inverse = Vec::from_iter(matrix.words.iter().map(|word| !word));
        Self::from_rows(matrix.rows(), matrix.columns(), |row| match matrix.row(row) {
            Row::Lost => Row::Safe,
            Row::Safe => Row::Lost,
            Row::Mixed(words) => Row::Mixed(&inverse[inverse.len() - words.len()..]),
        })
    }

    pub fn bytes(&self) -> u64 {
        if let Self::Mixed(matrix) = self { 8 * matrix.words.len() as u64 } else { 0 }
    }
}

#[derive(Clone)]
pub struct Matrix {
    pub words: Words,
    stride: usize,
    first_row: usize,
}

impl Matrix {
    pub fn new(words: Words) -> Self {
        let (strips, stride) = ((words[0] as usize).div_ceil(STRIP), (words[1] as usize).div_ceil(64));
        Self { words, stride, first_row: HEADER_WORDS + WORDS_A_STRIP * strips }
    }

    fn rows(&self) -> usize {
        self.words[0] as usize
    }

    fn columns(&self) -> usize {
        self.words[1] as usize
    }

    #[inline(always)]
    fn strip(&self, strip: usize) -> [u64; WORDS_A_STRIP] {
        self.words[HEADER_WORDS..].as_chunks().0[strip]
    }

    fn is_lost(&self, strip: usize) -> bool {
        !self.is_narrow() && matches!(self.strip(strip), [0, 0, _])
    }

    #[inline(always)]
    pub fn is_narrow(&self) -> bool {
        self.stride <= VECTOR_WORDS
    }

    /// Of a narrow matrix: gives any row, followed by bits of the next ones.
    #[inline(always)]
    pub fn narrow_rows(&self) -> impl Fn(usize) -> Vector {
        let (words, stride) = (&self.words[HEADER_WORDS..], self.stride);
        #[inline(always)]
        move |row| *words[row * stride..].first_chunk().expect("a vector of zeros follows the last row")
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        if self.is_narrow() {
            return Row::Mixed(&self.words[HEADER_WORDS + row * self.stride..]);
        }
        let ([mixed, safe, before], bit) = (self.strip(row / STRIP), 1 << (row % STRIP));
        if mixed & bit != 0 {
            let number = before as usize + (mixed & (bit - 1)).count_ones() as usize;
            Row::Mixed(&self.words[self.first_row + number * self.stride..])
        } else if safe & bit != 0 {
            Row::Safe
        } else {
            Row::Lost
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Safe,
    Lost,
    Mixed,
}

/// A matrix under construction. Every board starts safe, and can only be struck out.
pub struct Canvas {
    stride: usize,
    states: Vec<State>,
    words: Vec<u64>,
}

impl Canvas {
    pub fn new(rows: usize, stride: usize) -> Self {
        Self { stride, states: vec![State::Safe; rows], words: Vec::new() }
    }

    pub fn is_lost(&self, row: usize) -> bool {
        self.states[row] == State::Lost
    }

    /// The words of a row that is not lost, for clearing bits in.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        if self.words.is_empty() {
            self.words = vec![u64::MAX; self.states.len() * self.stride];
        }
        self.states[row] = State::Mixed;
        &mut self.words[row * self.stride..][..self.stride]
    }

    /// Strikes out of a row the boards that are lost in `safe`.
    pub fn keep(&mut self, row: usize, safe: Row) {
        match safe {
            Row::Lost => self.states[row] = State::Lost,
            Row::Mixed(words) if !self.is_lost(row) => {
                self.row_mut(row).iter_mut().zip(words).for_each(|(held, word)| *held &= word);
            }
            _ => {}
        }
    }

    /// So many columns of every row, from the word `first` on.
    pub fn bits(&self, first: usize, columns: usize) -> Bits {
        Bits::from_rows(self.states.len(), columns, |row| match self.states[row] {
            State::Safe => Row::Safe,
            State::Lost => Row::Lost,
            State::Mixed => Row::Mixed(&self.words[row * self.stride + first..]),
        })
    }
}

#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

fn is_filled(words: &[u64], fill: u64) -> bool {
    words.chunks(16).all(|chunk| chunk.iter().fold(0, |differing, word| differing | word ^ fill) == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_inverting_and_intersecting_treat_every_bit_alike() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..30 {
            let (rows, columns) = (
                random.usize(1..700),
                if random.bool() { random.usize(1..70) } else { random.usize(1..2500) },
            );
            let words = Vec::from_iter((0..rows + 40).map(|_| random.u64(..)));
            let [first, second] = [(); 2].map(|()| {
                let kinds =
                    Vec::from_iter((0..rows).map(|row| if row / 64 % 3 == 1 { 0 } else { random.u8(..5) }));
                let row = |row: usize| {
                    [Row::Lost, Row::Safe]
                        .get(kinds[row] as usize)
                        .copied()
                        .unwrap_or(Row::Mixed(&words[row..]))
                };
                let bits = Bits::from_rows(rows, columns, row);
                assert!(
                    (0..rows).all(|at| bits.row(at).is_safe(at % columns) == row(at).is_safe(at % columns))
                );
                bits
            });
            let common = Bits::common(rows, columns, vec![first.clone(), Bits::Safe, second.clone()]);
            let (transposed, inverted) = (first.transposed(Vectors::detect()), first.inverted());
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                let is_safe = first.row(row).is_safe(column);
                assert_eq!(transposed.row(column).is_safe(row), is_safe);
                assert_eq!(inverted.row(row).is_safe(column), !is_safe);
                assert_eq!(common.row(row).is_safe(column), is_safe && second.row(row).is_safe(column));
            }
        }
    }
}
