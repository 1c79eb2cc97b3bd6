//! A matrix under construction. Every board starts safe, and can only be struck out.

use super::matrix::{Bits, Row};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Safe,
    Lost,
    /// With the place of its first word.
    Mixed(usize),
}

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
        // A slice touches only some rows, so each is laid out when it is first touched.
        let start = if let State::Mixed(start) = self.states[row] { start } else { self.words.len() };
        if start == self.words.len() {
            self.words.reserve_exact(self.states.len() * self.stride - start);
            self.words.resize(start + self.stride, u64::MAX);
            self.states[row] = State::Mixed(start);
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
        Bits::from_rows(self.states.len(), columns, |row| match self.states[row] {
            State::Safe => Row::Safe,
            State::Lost => Row::Lost,
            State::Mixed(start) => Row::Mixed(&self.words[start + first..]),
        })
    }
}
