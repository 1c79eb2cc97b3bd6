//! A matrix under construction. Every board starts safe, and can only be struck out.

use super::matrix::{Bits, Row};

#[derive(Clone, Copy)]
enum State {
    Safe,
    Lost,
    /// With its place among the rows that have words.
    Mixed(u32),
}

pub struct Canvas {
    stride: usize,
    /// A last one, which is lost, stands for any row past the end.
    states: Vec<State>,
    /// So many rows have words.
    mixed: u32,
    words: Vec<u64>,
}

impl Canvas {
    pub fn new(rows: usize, stride: usize) -> Self {
        let states = std::iter::repeat_n(State::Safe, rows).chain([State::Lost]).collect();
        Self { stride, states, mixed: 0, words: Vec::new() }
    }

    fn rows(&self) -> usize {
        self.states.len() - 1
    }

    /// Also true past the last row. It has no branch, since the kernel asks for rows of both kinds in no order.
    #[inline(always)]
    pub fn is_lost(&self, row: usize) -> bool {
        matches!(self.states[row.min(self.rows())], State::Lost)
    }

    /// The words of a row that is not lost, for clearing bits in.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        // A slice touches only some rows, so each is laid out when it is first touched.
        let place = if let State::Mixed(place) = self.states[row] { place } else { self.mixed };
        let start = place as usize * self.stride;
        if place == self.mixed {
            self.words.reserve_exact(self.rows() * self.stride - start);
            self.words.resize(start + self.stride, u64::MAX);
            self.states[row] = State::Mixed(place);
            self.mixed += 1;
        }
        &mut self.words[start..][..self.stride]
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
        Bits::from_rows(self.rows(), columns, |row| match self.states[row] {
            State::Safe => Row::Safe,
            State::Lost => Row::Lost,
            State::Mixed(place) => Row::Mixed(&self.words[place as usize * self.stride + first..]),
        })
    }
}
