//! A group laid out as bit matrices, once cut along its lines and once across them.
//!
//! ```text
//!   blocks: row = (near open, near wall)     column = (far open, far wall)
//!   cross:  row = (near open, far open)      column = (near wall, far wall)
//! ```
//!
//! A spawn is cheapest in the half that indexes the rows, so a group has two views, each the
//! other's flip. Uneven halves use only the view in which the larger half indexes the columns.

use std::cmp::Ordering;
use std::sync::Arc;

use super::arrows::{Cells, Placement};
use super::bits::Matrix;
use super::census::Weight;
use super::half::{Group, Half, Side};
use super::rank::{Order, Ranks};

pub struct Block {
    pub row_weight: Weight,
    pub column_weight: Weight,
    pub rows: Arc<Order>,
    pub columns: Arc<Order>,
    pub matrix: Matrix,
}

pub struct View {
    pub near: Half,
    pub far: Half,
    /// Whether `near` is the group's far half.
    pub is_flipped: bool,
    /// Corresponding blocks of a group's two views have the same index.
    pub blocks: Vec<Block>,
    /// By ascending column weight.
    pub cross: Vec<Block>,
}

/// A tile that appears. Its line is counted from the near edge of the board.
#[derive(Clone, Copy)]
pub struct NewTile {
    pub line: usize,
    pub position: usize,
    pub code: u8,
}

impl View {
    pub fn both(ranks: &Ranks, group: &Group) -> [Self; 2] {
        let total = group.total.weight;
        let weights =
            |first, second| ranks.census.shares(first, second, total).into_iter().map(|share| share.first);
        let block = |row_weight, (row_inner, row_outer), (column_inner, column_outer)| {
            let column_weight = total - row_weight;
            let rows = ranks.order(row_inner, row_outer, row_weight);
            let columns = ranks.order(column_inner, column_outer, column_weight);
            Block {
                row_weight,
                column_weight,
                matrix: Matrix::padded(rows.size, columns.size),
                rows,
                columns,
            }
        };
        [false, true].map(|is_flipped| {
            let (near, far) = if is_flipped { (group.far, group.near) } else { (group.near, group.far) };
            let [(near_wall, near_open), (far_wall, far_open)] =
                [near, far].map(|half| (half.tiles_in(Side::Wall), half.tiles_in(Side::Open)));
            let blocks = weights(group.near.tiles(), group.far.tiles())
                .map(|weight| if is_flipped { total - weight } else { weight })
                .map(|weight| block(weight, (near_wall, near_open), (far_wall, far_open)));
            let cross = weights(near_wall + far_wall, near_open + far_open)
                .map(|weight| block(total - weight, (far_open, near_open), (far_wall, near_wall)));
            Self { near, far, is_flipped, blocks: blocks.collect(), cross: cross.collect() }
        })
    }

    pub fn lines(&self) -> usize {
        self.near.lines() + self.far.lines()
    }

    /// `(line, position)` of the empty cells whose spawns are tried in this view.
    pub fn gaps(&self) -> Vec<(usize, usize)> {
        let far = self.far.gaps().map(|(line, position)| (self.lines() - 1 - line, position));
        match self.near.lines.cmp(&self.far.lines) {
            Ordering::Less => self.near.gaps().chain(far).collect(),
            Ordering::Equal => self.near.gaps().collect(),
            Ordering::Greater => Vec::new(),
        }
    }

    pub fn cross_index(&self, column_weight: Weight) -> usize {
        self.cross.partition_point(|block| block.column_weight < column_weight)
    }

    /// The row and column halves for the moves along the lines.
    pub fn along(&self, new: NewTile) -> [Placement; 2] {
        let length = self.near.length();
        [(self.near, false), (self.far, true)].map(|(half, as_columns)| {
            let cells = |side| half.quadrant(side).map(|(line, position)| line * length + position).collect();
            Placement {
                empty: Half { mask: 0, ..half },
                inner: cells(Side::Wall),
                outer: cells(Side::Open),
                spawn: Some(if as_columns { self.lines() - 1 - new.line } else { new.line })
                    .filter(|&line| line < half.lines())
                    .map(|line| ((line * length + new.position) as u8, new.code)),
                as_columns,
            }
        })
    }

    /// The row and column halves for the moves across the lines.
    pub fn across(&self, new: NewTile) -> [Placement; 2] {
        let (lines, length, wall_width) = (self.lines(), self.near.length(), self.near.wall_width());
        [Side::Open, Side::Wall].map(|side| {
            let is_wall = side == Side::Wall;
            let cell = |line, position| line + lines * if is_wall { position } else { length - 1 - position };
            Placement {
                empty: Half::empty(if is_wall { wall_width } else { length - wall_width }, lines),
                inner: self
                    .far
                    .quadrant(side)
                    .map(|(line, position)| cell(lines - 1 - line, position))
                    .collect(),
                outer: self
                    .near
                    .quadrant(side)
                    .map(|(line, position)| cell(line, position))
                    .collect::<Cells>(),
                spawn: ((new.position < wall_width) == is_wall)
                    .then(|| (cell(new.line, new.position) as u8, new.code)),
                as_columns: is_wall,
            }
        })
    }
}

pub fn sizes(blocks: &[Block]) -> impl Iterator<Item = usize> {
    blocks.iter().map(|block| block.matrix.words())
}
