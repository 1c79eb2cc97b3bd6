//! A beam search goes forward a step at a time, and follows only the most promising boards of each step.
//!
//! [`Beam`] holds the boards that were kept, each with the one that it came from. The caller decides what
//! follows a board and what is promising. If no step was ever cut, the search has seen every board.

use std::ops::Range;

/// Marks a board that starts a path.
const NO_PARENT: u32 = u32::MAX;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Beam<T> {
    width: usize,
    /// Each board with its parent. A board is known by its place here.
    nodes: Vec<(T, u32)>,
    was_cut: bool,
}

impl<T: Copy> Beam<T> {
    pub fn new(width: usize) -> Self {
        Self { width, nodes: Vec::new(), was_cut: false }
    }

    /// Adds a board that starts a path, whatever the width.
    pub fn start(&mut self, board: T) -> u32 {
        self.nodes.push((board, NO_PARENT));
        self.nodes.len() as u32 - 1
    }

    /// Keeps as many as the width allows of a step's boards, which come best first and each with its parent.
    pub fn keep(&mut self, step: impl ExactSizeIterator<Item = (T, u32)>) -> Range<u32> {
        let first = self.nodes.len() as u32;
        self.was_cut |= step.len() > self.width;
        self.nodes.extend(step.take(self.width));
        first..self.nodes.len() as u32
    }

    pub fn board(&self, node: u32) -> T {
        self.nodes[node as usize].0
    }

    /// This board, then its parent, and so on back to a start.
    pub fn path(&self, node: u32) -> impl Iterator<Item = T> {
        let parent = |&&(_, parent): &&(T, u32)| self.nodes.get(parent as usize);
        std::iter::successors(self.nodes.get(node as usize), parent).map(|&(board, _)| board)
    }

    pub fn was_cut(&self) -> bool {
        self.was_cut
    }

    /// Whether another step might outgrow the 32 bits that number the boards.
    pub fn is_full(&self) -> bool {
        self.nodes.len() >= NO_PARENT as usize / 2
    }

    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<(T, u32)>()
    }
}
