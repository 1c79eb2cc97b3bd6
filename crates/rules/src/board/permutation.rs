//! Moves the cells of a packed board to other places, as a turn or a reflection does.

use super::Word;

/// A rearrangement of cells, applied with one look-up for each byte of the board.
pub struct Permutation<W>(Vec<[W; 256]>);

impl<W: Word> Permutation<W> {
    /// `destinations[cell]` is where that cell's tile goes.
    pub fn new(destinations: &[usize]) -> Self {
        let bits = destinations.len() * W::CELL_BITS;
        let moved =
            |bit: usize| W::from(1) << (destinations[bit / W::CELL_BITS] * W::CELL_BITS + bit % W::CELL_BITS);
        let table = |first: usize| {
            std::array::from_fn(|byte| {
                let ones = (first..bits.min(first + 8)).filter(|bit| byte >> (bit - first) & 1 == 1);
                ones.fold(W::default(), |word, bit| word | moved(bit))
            })
        };
        Self((0..bits).step_by(8).map(table).collect())
    }

    #[inline]
    pub fn apply(&self, mut board: W) -> W {
        let mut result = W::default();
        for table in &self.0 {
            result = result | table[usize::from(board.low_bits() as u8)];
            board = board >> 8;
        }
        result
    }
}
