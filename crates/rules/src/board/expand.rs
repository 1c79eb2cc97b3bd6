//! Move generation on packed boards: what the player can do with a state, and the adversary with an afterstate.

use super::{Looks, Mover, Word};
use crate::{Loss, Move, Player, Rules, Tile};

/// One more tile on the board outweighs this much roughness.
const TILE_COST: u32 = 16;

/// What a table knows a board by: the least of its images under the symmetries of the rules.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed)]
pub struct Key<W: Word> {
    pub board: W,
    /// The place in a list of keys.
    pub phase: u8,
}

/// An afterstate that the player can choose.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reply<W: Word> {
    /// Lower is better for the player.
    pub cost: u32,
    pub key: Key<W>,
}

/// The player's options in one state.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Replies<W: Word> {
    list: [Reply<W>; 4],
    count: u8,
    /// Some move makes the target. Such moves are not listed.
    pub can_win: bool,
}

impl<W: Word> Replies<W> {
    pub fn as_slice(&self) -> &[Reply<W>] {
        &self.list[..self.count.into()]
    }

    /// Keeps the list ordered and free of repeats.
    pub fn insert(&mut self, reply: Reply<W>) {
        if let Err(place) = self.as_slice().binary_search(&reply) {
            self.list.copy_within(place..3, place + 1);
            self.list[place] = reply;
            self.count += 1;
        }
    }
}

pub struct Expander<W> {
    pub rules: Rules,
    mover: Mover<W>,
    spawn_cells: Vec<usize>,
    pub looks: Looks,
    /// The board with the target in every cell, and that with the exponent 1 in every cell.
    targets: W,
    ones: W,
}

impl<W: Word> Expander<W> {
    pub fn new(rules: &Rules) -> Self {
        let shape = rules.shape;
        let filled =
            |exponent| (0..shape.cells()).fold(W::default(), |board, cell| board.with(cell, exponent));
        Self {
            targets: filled(rules.target.exponent()),
            ones: filled(1),
            rules: rules.clone(),
            mover: Mover::for_rules(rules),
            spawn_cells: (0..shape.cells()).filter(|&cell| rules.may_spawn_in(cell)).collect(),
            looks: Looks::new(shape),
        }
    }

    pub fn key(&self, afterstate: W, phase: usize) -> Key<W> {
        Key { board: self.mover.canonical(afterstate), phase: phase as u8 }
    }

    /// Every legal spawn, by cell and then by value.
    pub fn placements(&self, board: W, sum: u64) -> impl Iterator<Item = (usize, Tile)> {
        let tiles = self.rules.spawn.tiles_at(sum);
        let empty = self.spawn_cells.iter().filter(move |&&cell| board.get(cell) == 0);
        empty.flat_map(move |&cell| tiles.iter().map(move |&tile| (cell, tile)))
    }

    /// The states that the adversary can make, but for those that the spawn itself wins.
    pub fn spawns(&self, afterstate: W) -> impl Iterator<Item = W> {
        let sum = self.exponents(afterstate).map(|exponent| 1 << exponent & !1).sum();
        let tiles = self.rules.spawn.tiles_at(sum).iter().filter(|&&tile| tile < self.rules.target);
        tiles.flat_map(move |tile| {
            let empty = self.spawn_cells.iter().filter(move |&&cell| afterstate.get(cell) == 0);
            empty.map(move |&cell| afterstate.with(cell, tile.exponent()))
        })
    }

    /// Costs are left at 0: most replies are settled by the table, and never need one.
    pub fn replies(&self, state: W, phase: usize) -> Replies<W> {
        let mut replies = Replies::default();
        self.moves(state, phase, |_, key| match key {
            Some(key) => replies.insert(Reply { cost: 0, key }),
            None => replies.can_win = true,
        });
        replies
    }

    /// Visits the player's options, each with its afterstate, or with `None` if it makes the target.
    #[inline]
    pub fn moves(&self, state: W, phase: usize, mut visit: impl FnMut(Move, Option<Key<W>>)) {
        self.slides(state, phase, |towards, after, next_phase| {
            visit(towards, (!self.has_target(after)).then(|| self.key(after, next_phase)));
        });
    }

    /// Tests all cells at once, by folding the bits in which each differs from the target into its lowest.
    #[inline]
    fn has_target(&self, board: W) -> bool {
        let differences = board ^ self.targets;
        (1..W::CELL_BITS).fold(differences, |folded, bit| folded | differences >> bit) & self.ones
            != self.ones
    }

    /// Visits what [`Rules::replies`] lists: each move, its afterstate as it lies, and the next phase.
    #[inline]
    pub fn slides(&self, state: W, phase: usize, mut visit: impl FnMut(Move, W, usize)) {
        if self.rules.loss == Loss::BoardFull && self.exponents(state).all(|exponent| exponent != 0) {
            return;
        }
        let mut try_move = |towards, next_phase| {
            let after = self.mover.slide(state, towards);
            if after != state {
                visit(towards, after, next_phase);
            }
            after != state
        };
        if let Player::Keys(keys) = &self.rules.player {
            (phase..phase + keys.len()).any(|at| try_move(keys[at % keys.len()], (at + 1) % keys.len()));
        } else {
            for towards in Move::ALL {
                try_move(towards, 0);
            }
        }
    }

    pub fn cost(&self, board: W) -> u32 {
        self.looks.cost(board, TILE_COST)
    }

    pub fn exponents(&self, board: W) -> impl Iterator<Item = u8> {
        (0..self.rules.shape.cells()).map(move |cell| board.get(cell))
    }
}
