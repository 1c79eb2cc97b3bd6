//! Numbers the members of a class.
//!
//! A half is two quadrants, each a sequence of tile codes, one nibble a tile. Members are ordered
//! by the weight of the *inner* quadrant, then by the *outer* sequence, then by the inner one:
//!
//! ```text
//!   index = offset of the split + rank(outer) * count(inner) + rank(inner)
//! ```
//!
//! So boards that differ in one inner quadrant alone are neighbouring bits, whichever way the board
//! is cut in two, and `reshape` can move them together.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::census::{Census, Weight};
use super::game::Game;
use super::half::{Class, Group, Half, Side, is_listed};
use rules::{Grid, Move};

/// The members of a class whose inner quadrant has one weight.
pub struct Split {
    pub inner: Weight,
    pub offset: usize,
    pub inner_count: usize,
    pub outer_count: usize,
}

impl Split {
    pub fn size(&self) -> usize {
        self.inner_count * self.outer_count
    }
}

pub struct Order {
    pub size: usize,
    pub splits: Vec<Split>,
}

impl Order {
    pub fn split(&self, inner: Weight) -> &Split {
        &self.splits[self.splits.partition_point(|split| split.inner < inner)]
    }
}

/// Where a board's bit is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub near: Class,
    pub far: Class,
    pub row: usize,
    pub column: usize,
}

impl Address {
    pub fn is_listed(&self) -> bool {
        is_listed(self.near.half, self.far.half)
    }
}

pub struct Ranks {
    pub census: Census,
    /// Ascending, by number of tiles and weight.
    sequences: FxHashMap<(usize, Weight), Vec<u64>>,
    ranks: FxHashMap<u64, (Weight, u32)>,
    orders: DashMap<(usize, usize, Weight), Arc<Order>, FxBuildHasher>,
}

impl Ranks {
    pub fn new(game: &Game) -> Self {
        let mut ranks = Self {
            census: Census::new(game),
            sequences: FxHashMap::default(),
            ranks: FxHashMap::default(),
            orders: DashMap::default(),
        };
        let large = game.code(game.threshold);
        let mut kinds: Vec<_> = (1..large).map(|code| (code, Weight::new(1 << (code - 1), 0))).collect();
        kinds.extend(game.has_large_tiles().then_some((large, Weight::new(0, 1))));
        let most = (game.ceiling + game.threshold.value()) / game.unit.value();
        let mut level = vec![(0u64, Weight::default())];
        for tiles in 0..=largest_quadrant(game) {
            if tiles > 0 {
                level = level
                    .iter()
                    .flat_map(|&(sequence, weight)| {
                        kinds
                            .iter()
                            .map(move |&(code, added)| (sequence << 4 | u64::from(code), weight + added))
                    })
                    .filter(|(_, weight)| u64::from(weight.small()) <= most)
                    .collect();
            }
            for &(sequence, weight) in &level {
                let list = ranks.sequences.entry((tiles, weight)).or_default();
                ranks.ranks.insert(sequence, (weight, list.len() as u32));
                list.push(sequence);
            }
        }
        ranks
    }

    pub fn sequences(&self, tiles: usize, weight: Weight) -> &[u64] {
        &self.sequences[&(tiles, weight)]
    }

    pub fn rank(&self, sequence: u64) -> (Weight, u32) {
        self.ranks[&sequence]
    }

    pub fn order(&self, inner_tiles: usize, outer_tiles: usize, weight: Weight) -> Arc<Order> {
        let key = (inner_tiles, outer_tiles, weight);
        if let Some(order) = self.orders.get(&key) {
            return order.clone();
        }
        let mut order = Order { size: 0, splits: Vec::new() };
        for share in self.census.shares(inner_tiles, outer_tiles, weight) {
            let split = Split {
                inner: share.first,
                offset: order.size,
                inner_count: share.first_count as usize,
                outer_count: share.second_count as usize,
            };
            order.size += split.size();
            order.splits.push(split);
        }
        self.orders.entry(key).or_insert(Arc::new(order)).clone()
    }

    /// Stored halves have the wall side as their inner quadrant.
    pub fn order_of(&self, class: Class) -> Arc<Order> {
        self.order(class.half.tiles_in(Side::Wall), class.half.tiles_in(Side::Open), class.weight)
    }

    /// The address of an afterstate that is packed `towards` a wall. Large tiles are held as the threshold.
    pub fn address(&self, game: &Game, afterstate: &Grid, towards: Move) -> Address {
        let (lines, length) = afterstate.shape().lines(towards);
        let locate = |mut half: Half, board_line: &dyn Fn(usize) -> usize| {
            let (mut inner, mut outer) = (0, 0);
            for line in 0..half.lines() {
                for (position, tile) in afterstate.line(towards, board_line(line)).enumerate() {
                    let sequence = if position < half.wall_width() { &mut inner } else { &mut outer };
                    *sequence = *sequence << 4 | u64::from(game.code(tile));
                    half = half.with_line(line, position + 1);
                }
            }
            let ((inner_weight, inner), (outer_weight, outer)) = (self.rank(inner), self.rank(outer));
            let class = Class { half, weight: inner_weight + outer_weight };
            let order = self.order_of(class);
            let split = order.split(inner_weight);
            (class, split.offset + outer as usize * split.inner_count + inner as usize)
        };
        let (near, row) = locate(Half::empty(lines.div_ceil(2), length), &|line| line);
        let (far, column) = locate(Half::empty(lines / 2, length), &|line| lines - 1 - line);
        Address { near, far, row, column }
    }

    /// The afterstate at an address, and the wall that it is packed against.
    pub fn board(&self, game: &Game, address: Address) -> (Grid, Move) {
        let shape = game.rules.shape;
        let frame = game.frame(address.near.half.length()).expect("a class belongs to a frame");
        let mut grid = Grid::empty(shape);
        for (class, index, is_far) in
            [(address.near, address.row, false), (address.far, address.column, true)]
        {
            let order = self.order_of(class);
            let split = &order.splits[order.splits.partition_point(|split| split.offset <= index) - 1];
            let within = index - split.offset;
            for (side, weight, rank) in [
                (Side::Wall, split.inner, within % split.inner_count),
                (Side::Open, class.weight - split.inner, within / split.inner_count),
            ] {
                let tiles = class.half.tiles_in(side);
                let sequence = self.sequences(tiles, weight)[rank];
                for ((line, position), code) in class.half.quadrant(side).zip(codes(sequence, tiles)) {
                    let line = if is_far { frame.lines - 1 - line } else { line };
                    grid = grid.with(shape.cell(frame.towards, line, position), Some(game.tile(code)));
                }
            }
        }
        (grid, frame.towards)
    }

    /// The address of the `index`th board of a group.
    pub fn nth(&self, group: &Group, mut index: u64) -> Address {
        for share in group.shares(&self.census) {
            match index.checked_sub(share.first_count * share.second_count) {
                Some(rest) => index = rest,
                None => {
                    let (near, far) = group.classes(share.first);
                    let (row, column) = (index / share.second_count, index % share.second_count);
                    return Address { near, far, row: row as usize, column: column as usize };
                }
            }
        }
        panic!("the index is past the end of the group")
    }
}

/// The most cells that a quadrant has.
pub fn largest_quadrant(game: &Game) -> usize {
    game.rules.shape.rows().div_ceil(2) * game.rules.shape.columns().div_ceil(2)
}

/// The tile codes of a sequence, first to last.
pub fn codes(sequence: u64, tiles: usize) -> impl Iterator<Item = u8> {
    (0..tiles).rev().map(move |place| (sequence >> (4 * place) & 15) as u8)
}
