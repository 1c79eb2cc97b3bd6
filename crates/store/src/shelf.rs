//! A *shelf* is a sorted set of packed boards in a log. The boards are cut into blocks, each stored as the
//! differences between neighbours. An index of each block's first board finds the one to read.

use super::{Extent, Log, Record, numbers};
use crate::numbers::Number;
use runtime::error::Result;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
pub struct Block {
    first: u128,
    count: u64,
    boards: Extent,
}

impl Block {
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

/// A block that is ready to be appended.
pub struct Draft {
    first: u128,
    count: u64,
    record: Record,
}

impl Draft {
    /// `boards` ascend, and are at least one.
    pub fn new<W: Number>(boards: &[W]) -> Self {
        let mut steps = Vec::with_capacity(boards.len() + 1);
        steps.push(W::default());
        steps.extend(boards[1..].iter().zip(boards).map(|(&board, &before)| board - before));
        Self { first: boards[0].into(), count: boards.len() as u64, record: numbers::pack(steps).into() }
    }
}

#[derive(Default)]
pub struct Shelf {
    pub blocks: Vec<Block>,
}

impl Shelf {
    /// The draft's boards are above all that are on the shelf.
    pub fn push(&mut self, log: &Log, Draft { first, count, record }: &Draft) -> Result<()> {
        self.blocks.push(Block { first: *first, count: *count, boards: log.append(record)? });
        Ok(())
    }

    pub fn count(&self) -> u64 {
        self.blocks.iter().map(|block| block.count).sum()
    }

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

    /// Whether each of these boards is on the shelf. If they ascend, each block is read at most once.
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
