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

use super::transpose::{PANE_COLUMNS, Pane, SLOTS, STRIP, VECTOR_WORDS, Vector, low_bits, transpose_rows};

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
    pub fn uniform(is_safe: bool) -> &'static Self {
        if is_safe { &Self::Safe } else { &Self::Lost }
    }

    /// Rows that are given as mixed need not be so, and their bits past the last column are ignored.
    pub fn from_rows<'a>(rows: usize, columns: usize, row: impl Fn(usize) -> Row<'a>) -> Self {
        let mut writer = Writer::new(rows, columns);
        writer.extend((0..rows).map(row));
        writer.finish()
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
        let narrow = |part: &Self| match part {
            Self::Mixed(matrix) if matrix.is_narrow() => Some(matrix.words.clone()),
            _ => None,
        };
        if let Some(parts) = parts.iter().map(narrow).collect::<Option<Vec<_>>>() {
            // They have the same header, and their rows in the same places.
            let mut words = parts[0].to_vec();
            for part in &parts[1..] {
                words.iter_mut().zip(part.iter()).for_each(|(held, word)| *held &= word);
            }
            let is_lost = is_filled(&words[HEADER_WORDS..], 0);
            return if is_lost { Self::Lost } else { Self::Mixed(Matrix::new(Arc::new(words))) };
        }
        let (mut writer, mut buffer) = (Writer::new(rows, columns), vec![0; columns.div_ceil(64)]);
        for row in 0..rows {
            let mut rows = parts.iter().map(|part| part.row(row)).filter(|row| !matches!(row, Row::Safe));
            let Some(first) = rows.next() else {
                writer.push(Row::Safe);
                continue;
            };
            let (Row::Mixed(first), false) = (first, rows.clone().any(|row| matches!(row, Row::Lost))) else {
                writer.push(Row::Lost);
                continue;
            };
            buffer.iter_mut().zip(first).for_each(|(held, word)| *held = *word);
            for other in rows {
                if let Row::Mixed(words) = other {
                    buffer.iter_mut().zip(words).for_each(|(held, word)| *held &= word);
                }
            }
            writer.push(Row::Mixed(&buffer));
        }
        writer.finish()
    }

    /// Works on a band of columns at a time, so that the new rows are written once, while they are in the cache.
    pub fn transposed(&self, vectors: Vectors) -> Self {
        const PANES_A_BAND: usize = 4;
        const GROUP: usize = 8;
        let Self::Mixed(matrix) = self else { return self.clone() };
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let (stride, width) = (rows.div_ceil(STRIP), columns.div_ceil(PANE_COLUMNS));
        let [zeros, ones] = [0, u64::MAX].map(|fill| vec![[fill; VECTOR_WORDS]; width]);
        let strips = Vec::from_iter((0..stride).filter(|&strip| !matrix.is_lost_strip(strip)));
        let mut sources = vec![[&zeros[..]; STRIP]; strips.len()];
        for (strip, sources) in strips.iter().zip(&mut sources) {
            for (row, source) in (strip * STRIP..rows).zip(sources) {
                match matrix.row(row) {
                    Row::Lost => {}
                    Row::Safe => *source = &ones,
                    Row::Mixed(words) => *source = words.as_chunks().0,
                }
            }
        }
        let band = width.min(PANES_A_BAND);
        let mut panes = vec![Pane::ZERO; strips.len() * band + 1];
        // The words of a group of strips fill one cache line of a new row. The last pane stands for the dead strips.
        let groups = Vec::from_iter(strips.chunk_by(|a, b| a / GROUP == b / GROUP).map(|live| {
            let place = |strip| strips.binary_search(&strip).ok();
            (live[0] / GROUP, std::array::from_fn::<_, GROUP, _>(|at| place(live[0] / GROUP * GROUP + at)))
        }));
        let lines = stride.div_ceil(GROUP);
        let mut new_rows = vec![[0; GROUP]; columns.min(PANE_COLUMNS) * lines];
        let mut writer = Writer::new(columns, rows);
        for first in (0..width).step_by(band) {
            let count = band.min(width - first);
            for (rows, panes) in sources.iter_mut().zip(panes.chunks_exact_mut(band)) {
                transpose_rows(vectors, rows, &mut panes[..count]);
                rows.iter_mut().for_each(|row| *row = &row[count..]);
            }
            for pane in 0..count {
                let slots = &SLOTS[..PANE_COLUMNS.min(columns - (first + pane) * PANE_COLUMNS)];
                let new_rows = &mut new_rows[..lines * slots.len()];
                for (group, places) in &groups {
                    let words: [&[u64; PANE_COLUMNS]; GROUP] = places.map(|place| {
                        bytemuck::cast_ref(&panes[place.map_or(strips.len() * band, |at| at * band + pane)])
                    });
                    for (row, &slot) in new_rows.chunks_exact_mut(lines).zip(slots) {
                        row[*group] = std::array::from_fn(|at| words[at][usize::from(slot)]);
                    }
                }
                writer.extend(new_rows.chunks_exact(lines).map(|row| Row::Mixed(row.as_flattened())));
            }
        }
        writer.finish()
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

    /// Several rows of a narrow matrix share a cache line, so one pass over it takes less time than to wait for each.
    pub fn prefetch_if_narrow(&self) {
        const MOST_WORDS: usize = 1 << 15;
        if let Self::Mixed(matrix) = self
            && matrix.is_narrow()
            && matrix.words.len() <= MOST_WORDS
        {
            runtime::prefetch_all(&matrix.words);
        }
    }

    pub fn bytes(&self) -> u64 {
        if let Self::Mixed(matrix) = self { 8 * matrix.words.capacity() as u64 } else { 0 }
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
    pub fn is_narrow(&self) -> bool {
        self.stride <= VECTOR_WORDS
    }

    /// Whether the flags say that all 64 rows are lost.
    fn is_lost_strip(&self, strip: usize) -> bool {
        !self.is_narrow() && self.words[HEADER_WORDS + WORDS_A_STRIP * strip..][..2] == [0; 2]
    }

    /// Of a narrow matrix: gives any row, followed by bits of the next ones.
    #[inline(always)]
    pub fn narrow_rows(&self) -> impl Fn(usize) -> Vector {
        let (words, stride) = (&self.words[HEADER_WORDS..], self.stride);
        #[inline(always)]
        move |row| *words[row * stride..].first_chunk().expect("a vector of zeros follows the last row")
    }

    /// Of a narrow matrix: gives the word at this place in any row.
    #[inline(always)]
    pub fn words_at(&self, place: usize) -> impl Fn(usize) -> u64 {
        let words = &self.words[HEADER_WORDS + place..];
        let stride = self.stride;
        #[inline(always)]
        move |row| words[row * stride]
    }

    /// Of a matrix that is not narrow: gives any row, without a branch.
    #[inline(always)]
    pub fn wide_rows<'a>(&'a self) -> impl Fn(usize) -> WideRow<'a> {
        let (flags, rows) = self.words.split_at(self.first_row);
        let strips = flags[HEADER_WORDS..].as_chunks::<WORDS_A_STRIP>().0;
        let stride = self.stride;
        #[inline(always)]
        move |row| {
            let [mixed, safe, before] = strips[row / STRIP];
            let bit = 1 << (row % STRIP);
            let number = before as usize + (mixed & (bit - 1)).count_ones() as usize;
            WideRow { is_mixed: mixed & bit != 0, is_safe: safe & bit != 0, words: &rows[number * stride..] }
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        if self.is_narrow() {
            return Row::Mixed(&self.words[HEADER_WORDS + row * self.stride..]);
        }
        match self.wide_rows()(row) {
            WideRow { is_mixed: true, words, .. } => Row::Mixed(words),
            WideRow { is_safe: true, .. } => Row::Safe,
            _ => Row::Lost,
        }
    }
}

/// A [`Row`] for loops in which its kind cannot be predicted.
pub struct WideRow<'a> {
    pub is_mixed: bool,
    pub is_safe: bool,
    /// They mean nothing unless it is mixed.
    pub words: &'a [u64],
}

impl WideRow<'_> {
    #[inline(always)]
    pub fn first_word(&self) -> u64 {
        std::hint::select_unpredictable(self.is_mixed, self.words[0], u64::from(self.is_safe).wrapping_neg())
    }
}

/// Makes a matrix row by row.
struct Writer {
    words: Vec<u64>,
    rows: usize,
    stride: usize,
    /// The bits of a row's last word that are columns.
    last_bits: u64,
    pushed: usize,
    mixed: u64,
    has_safe: bool,
    has_lost: bool,
}

impl Writer {
    fn new(rows: usize, columns: usize) -> Self {
        let (stride, mut words) = (columns.div_ceil(64), vec![rows as u64, columns as u64]);
        match stride <= VECTOR_WORDS {
            true => words.reserve_exact(rows * stride + VECTOR_WORDS),
            false => words.resize(HEADER_WORDS + WORDS_A_STRIP * rows.div_ceil(STRIP), 0),
        }
        let last_bits = low_bits((columns - 1) % 64 + 1);
        Self { words, rows, stride, last_bits, pushed: 0, mixed: 0, has_safe: false, has_lost: false }
    }

    #[inline(always)]
    fn extend<'a>(&mut self, rows: impl Iterator<Item = Row<'a>>) {
        if self.stride > 1 {
            return rows.for_each(|row| self.push(row));
        }
        // The halves of a narrow board make matrices that are one word wide, and very tall.
        let (start, used) = (self.words.len(), self.last_bits);
        self.words.extend(rows.map(|row| match row {
            Row::Lost => 0,
            Row::Safe => used,
            Row::Mixed(words) => words[0] & used,
        }));
        self.has_safe |= !is_filled(&self.words[start..], 0);
        self.has_lost |= !is_filled(&self.words[start..], used);
    }

    #[inline(always)]
    fn push(&mut self, row: Row) {
        if self.stride > VECTOR_WORDS {
            return self.push_wide(row);
        }
        let words = match row {
            Row::Lost => &[0; VECTOR_WORDS],
            Row::Safe => &[u64::MAX; VECTOR_WORDS],
            Row::Mixed(words) => words,
        };
        for (at, word) in words[..self.stride].iter().enumerate() {
            let used = if at + 1 == self.stride { self.last_bits } else { u64::MAX };
            self.words.push(word & used);
            self.has_safe |= word & used != 0;
            self.has_lost |= !word & used != 0;
        }
    }

    fn push_wide(&mut self, row: Row) {
        let (last, last_bits) = (self.stride - 1, self.last_bits);
        let is_all = |words: &[u64], fill: u64| {
            (words[last] ^ fill) & last_bits == 0 && is_filled(&words[..last], fill)
        };
        let (strip, bit) = (HEADER_WORDS + WORDS_A_STRIP * (self.pushed / STRIP), 1 << (self.pushed % STRIP));
        if bit == 1 {
            self.words[strip + 2] = self.mixed;
        }
        match row {
            Row::Lost => self.has_lost = true,
            Row::Mixed(words) if is_all(words, 0) => self.has_lost = true,
            Row::Mixed(words) if !is_all(words, u64::MAX) => {
                if self.mixed == 0 {
                    self.words.reserve_exact((self.rows - self.pushed) * self.stride + VECTOR_WORDS);
                }
                self.words[strip] |= bit;
                self.words.extend(&words[..last]);
                self.words.push(words[last] & last_bits);
                (self.mixed, self.has_safe, self.has_lost) = (self.mixed + 1, true, true);
            }
            _ => (self.words[strip + 1], self.has_safe) = (self.words[strip + 1] | bit, true),
        }
        self.pushed += 1;
    }

    fn finish(mut self) -> Bits {
        match (self.has_safe, self.has_lost) {
            (false, _) => return Bits::Lost,
            (_, false) => return Bits::Safe,
            _ => self.words.extend([0; VECTOR_WORDS]),
        }
        // An allocator may keep all the room of a vector that only shrinks, so a wasteful one is copied.
        let is_wasteful = self.words.len() < self.words.capacity() / 8 * 7;
        Bits::Mixed(Matrix::new(Arc::new(if is_wasteful { self.words.clone() } else { self.words })))
    }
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
        for round in 0..30 {
            let (rows, columns) = (
                if round % 10 == 0 { 1100 } else { random.usize(1..700) },
                if random.bool() { random.usize(1..70) } else { random.usize(1..2500) },
            );
            let words = Vec::from_iter((0..rows + 40).map(|_| random.u64(..)));
            let [first, second] = [(); 2].map(|()| {
                let is_dead = |row: usize| row / 64 % 3 == 1 || rows == 1100 && row / 512 == 1;
                let kinds =
                    Vec::from_iter((0..rows).map(|row| if is_dead(row) { 0 } else { random.u8(..5) }));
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
