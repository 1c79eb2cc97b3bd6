//! Halves of a packed board, and the groups of boards that share both halves' shapes.
//!
//! ```text
//!            wall side   open side
//!   near    a  b      |  c  d        A half lists its lines from the edge of the board inwards,
//!           e  f      |  g  .        so that flipping the board only swaps its halves.
//!           ----------+--------
//!   far     m  n      |  .  .        Near quadrants: abef and cdg.
//!           h  i      |  j  k        Far quadrants: himn and jk.
//! ```

use std::hash::{Hash, Hasher};

use super::census::{Census, Share, Weight};
use super::game::{Frame, Game, Total};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Wall,
    Open,
}

/// Which cells of a half hold a tile: bit `line * length + position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Half {
    pub length: u8,
    pub lines: u8,
    pub mask: u32,
}

impl Half {
    pub fn empty(lines: usize, length: usize) -> Self {
        Self { length: length as u8, lines: lines as u8, mask: 0 }
    }

    /// With `tiles` tiles against the wall in a line that was empty.
    pub fn with_line(self, line: usize, tiles: usize) -> Self {
        Self { mask: self.mask | ((1 << tiles) - 1) << (line * self.length()), ..self }
    }

    pub fn length(self) -> usize {
        self.length.into()
    }

    pub fn lines(self) -> usize {
        self.lines.into()
    }

    /// How many cells of a line are on the wall side.
    pub fn wall_width(self) -> usize {
        self.length().div_ceil(2)
    }

    pub fn tiles(self) -> usize {
        self.mask.count_ones() as usize
    }

    /// `(line, position)` of the tiles of a quadrant, in the order in which they are ranked.
    pub fn quadrant(self, side: Side) -> impl Iterator<Item = (usize, usize)> {
        self.cells(true).filter(move |&(_, position)| (position < self.wall_width()) == (side == Side::Wall))
    }

    pub fn tiles_in(self, side: Side) -> usize {
        let wall_cells = (0..self.lines())
            .fold(Self { mask: 0, ..self }, |half, line| half.with_line(line, self.wall_width()));
        let mask = if side == Side::Wall { wall_cells.mask } else { !wall_cells.mask };
        (self.mask & mask).count_ones() as usize
    }

    pub fn gaps(self) -> impl Iterator<Item = (usize, usize)> {
        self.cells(false)
    }

    fn cells(self, occupied: bool) -> impl Iterator<Item = (usize, usize)> {
        (0..self.lines())
            .flat_map(move |line| (0..self.length()).map(move |position| (line, position)))
            .filter(move |(line, position)| {
                (self.mask >> (line * self.length() + position) & 1 == 1) == occupied
            })
    }

    fn all(lines: usize, length: usize) -> Vec<Self> {
        (0..lines).fold(vec![Self::empty(lines, length)], |halves, line| {
            halves
                .iter()
                .flat_map(|half| (0..=length).map(move |tiles| half.with_line(line, tiles)))
                .collect()
        })
    }
}

/// The halves of one shape and one weight. A row or a column of a block is one member of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub half: Half,
    pub weight: Weight,
}

/// One word rather than four: the kernel looks up a pair of classes for every pair of arrows.
impl Hash for Class {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Half { length, lines, mask } = self.half;
        let half = mask ^ u32::from(length) << 27 ^ u32::from(lines) << 25;
        hasher.write_u64(u64::from(half) << 32 | u64::from(self.weight.packed()));
    }
}

impl Frame {
    /// An odd line goes to the near half.
    pub fn empty_halves(self) -> (Half, Half) {
        (Half::empty(self.lines.div_ceil(2), self.length), Half::empty(self.lines / 2, self.length))
    }

    /// Every shape of an afterstate. Where the flip swaps two shapes, only one is listed.
    pub fn shapes(self) -> Vec<(Half, Half)> {
        let (near, far) = self.empty_halves();
        let far_halves = Half::all(far.lines(), self.length);
        Half::all(near.lines(), self.length)
            .into_iter()
            .flat_map(|near| far_halves.iter().map(move |&far| (near, far)))
            .filter(|&(near, far)| {
                is_listed(near, far) && (1..self.lines * self.length).contains(&(near.tiles() + far.tiles()))
            })
            .collect()
    }
}

pub fn is_listed(near: Half, far: Half) -> bool {
    near.lines > far.lines || near.lines == far.lines && near.mask <= far.mask
}

/// The boards of a layer with one shape and one total: the unit of work and of checkpoints.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub near: Half,
    pub far: Half,
    pub total: Total,
    /// Without the flipped copies.
    pub boards: u64,
}

impl Group {
    /// The order is part of the checkpoint format.
    pub fn all(game: &Game, census: &Census, sum: u64) -> Vec<Self> {
        let shapes: Vec<_> = game.frames.iter().flat_map(|frame| frame.shapes()).collect();
        let mut groups = Vec::new();
        for total in game.totals(sum) {
            for &(near, far) in &shapes {
                let boards = census.count(near.tiles() + far.tiles(), total.weight);
                if boards > 0 {
                    groups.push(Self { near, far, total, boards });
                }
            }
        }
        groups
    }

    pub fn tiles(&self) -> usize {
        self.near.tiles() + self.far.tiles()
    }

    /// Its blocks, by ascending near weight.
    pub fn shares(&self, census: &Census) -> Vec<Share> {
        census.shares(self.near.tiles(), self.far.tiles(), self.total.weight)
    }

    /// How many groups this listed one stands for.
    pub fn copies(&self) -> u64 {
        if self.near.lines == self.far.lines && self.near != self.far { 2 } else { 1 }
    }

    pub fn classes(&self, near_weight: Weight) -> (Class, Class) {
        (
            Class { half: self.near, weight: near_weight },
            Class { half: self.far, weight: self.total.weight - near_weight },
        )
    }
}
