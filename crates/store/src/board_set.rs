//! A sorted set of packed boards in a [`Log`], of which a look-up reads only a small piece.
//!
//! The boards are cut into blocks. A block is stored as the differences between neighbouring boards, which
//! are small numbers. Memory holds only an index with each block's first board.

use runtime::error::Result;

use crate::log::{Extent, Log, Record};
use crate::numbers::{self, Number};

/// A block's entry in the index.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
pub struct BoardBlock {
    first: u128,
    count: u64,
    boards: Extent,
}

impl BoardBlock {
    pub fn first<W: Number>(&self) -> W {
        W::narrow(self.first)
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    pub fn read<W: Number>(&self, log: &Log) -> Result<Vec<W>> {
        let mut board: W = self.first();
        let boards = numbers::unpack(log.read(self.boards)?, self.count(), |step: W| {
            board = W::narrow(board.into().wrapping_add(step.into()));
            board
        });
        boards.ok_or_else(|| log.damaged("a block does not hold the boards that its index lists"))
    }
}

/// A block that is ready to be appended. Any thread can encode one, while appending is done in order.
pub struct EncodedBlock {
    first: u128,
    count: u64,
    record: Record,
}

impl EncodedBlock {
    /// `boards` ascend, and are at least one.
    pub fn new<W: Number>(boards: &[W]) -> Self {
        let mut steps = Vec::with_capacity(boards.len() + 1);
        steps.push(W::default());
        steps.extend(boards[1..].iter().zip(boards).map(|(&board, &before)| board - before));
        Self { first: boards[0].into(), count: boards.len() as u64, record: numbers::pack(steps).into() }
    }
}

#[derive(Default)]
pub struct BoardSet {
    pub blocks: Vec<BoardBlock>,
}

impl BoardSet {
    /// The block's boards must be above all that are in the set.
    pub fn push(&mut self, log: &Log, EncodedBlock { first, count, record }: &EncodedBlock) -> Result<()> {
        self.blocks.push(BoardBlock { first: *first, count: *count, boards: log.append(record)? });
        Ok(())
    }

    pub fn count(&self) -> u64 {
        self.blocks.iter().map(|block| block.count).sum()
    }

    /// Appends the index. Its extent is all that `load` needs to find the set again.
    pub fn save(&self, log: &Log) -> Result<Extent> {
        log.append_list(&self.blocks)
    }

    pub fn load(log: &Log, index: Extent) -> Result<Self> {
        Ok(Self { blocks: log.read_list(index)? })
    }

    /// The one block that could hold this board.
    pub fn block_of<W: Number>(&self, board: W) -> Option<usize> {
        self.blocks.partition_point(|block| { block.first } <= board.into()).checked_sub(1)
    }

    /// Whether each of these boards is in the set. If they ascend, each block is read at most once.
    pub fn contains_each<W: Number>(&self, log: &Log, boards: impl Iterator<Item = W>) -> Result<Vec<bool>> {
        let (mut found, mut in_hand, mut held) = (Vec::new(), None, Vec::new());
        for board in boards {
            let block = self.block_of(board);
            if block != in_hand {
                held = block.map_or(Ok(Vec::new()), |block| self.blocks[block].read(log))?;
                in_hand = block;
            }
            found.push(held.binary_search(&board).is_ok());
        }
        Ok(found)
    }
}
