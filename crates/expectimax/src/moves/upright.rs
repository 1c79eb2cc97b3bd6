//! Keys for a game that tells some of its walls apart: the afterstate as it lies, or the least of its images
//! under the symmetries that the rules do have.
//!
//! ```text
//!   | phase | ... | last free cell | ... | first free cell |
//! ```
//!
//! A cell that always holds a large tile is left out, and the others are *free*. A large tile in a free cell
//! is written as all ones. The *phase* is the place in the player's list of keys, if there is one.

use fearless_simd::prelude::*;
use rules::board::Word;
use rules::formation::members;
use rules::{Grid, Move, Player, Tile};

use super::lanes::{Cell, Cells, Mask, compare};
use super::lists::Group;
use crate::problem::Problem;

pub struct Upright {
    pub free_cells: Vec<usize>,
    fixed_cells: Vec<usize>,
    /// For each symmetry but the identity: the cell that its image has in each free cell.
    images: Vec<Vec<usize>>,
    /// Of a formation. Without one there is one mask, which is empty.
    masks: Vec<Vec<usize>>,
    goal_cells: Option<Vec<usize>>,
    /// From the target down to the least kept tile: the exponent, and the cells in which that tile is kept.
    kept: Vec<(i8, Vec<usize>)>,
    keys: Vec<Move>,
    tag_bits: usize,
}

impl Upright {
    pub fn new(problem: &Problem) -> Self {
        let (rules, fixed) = (&problem.rules, problem.fixed_cells());
        let (shape, formation) = (rules.shape, rules.formation.as_ref());
        let free_cells = Vec::from_iter((0..shape.cells()).filter(|cell| fixed >> cell & 1 == 0));
        let image = |symmetry: &rules::Symmetry| {
            Vec::from_iter(free_cells.iter().map(|&cell| symmetry.cell(shape, cell)))
        };
        let mut kept = Vec::new();
        if let Some(rules::Kept { least, tiles }) = &rules.region.kept {
            for tile in (least.exponent()..rules.target.exponent()).rev().map(Tile::from_exponent) {
                let cells = (0..shape.cells()).filter(|&cell| tiles.get(cell) == Some(tile));
                kept.push((tile.exponent() as i8, cells.collect()));
            }
        }
        Self {
            fixed_cells: members(fixed).collect(),
            images: rules.symmetries()[1..].iter().map(image).collect(),
            masks: formation
                .map_or(&[fixed][..], |each| &each.masks)
                .iter()
                .map(|&mask| members(mask).collect())
                .collect(),
            goal_cells: formation.map(|formation| members(formation.goal_cells & !fixed).collect()),
            kept,
            keys: if let Player::Keys(keys) = &rules.player { keys.clone() } else { Vec::new() },
            tag_bits: problem.tag_bits(),
            free_cells,
        }
    }

    /// The key of an afterstate that the rules allow, by the plain rules.
    pub fn key<W: Word>(&self, afterstate: &Grid, phase: usize) -> W {
        let code = |cell| afterstate.get(cell).map_or(0, |tile| tile.exponent().min(large_code::<W>()));
        let pack = |cells: &Vec<usize>| {
            cells.iter().enumerate().fold(W::default(), |key, (at, &cell)| key.with(at, code(cell)))
        };
        self.images.iter().map(pack).fold(pack(&self.free_cells), W::min) | tagged(phase, self.tag_bits)
    }

    /// The whole board of a key.
    pub fn board<W: Word>(&self, key: W) -> W {
        let fixed =
            self.fixed_cells.iter().fold(W::default(), |board, &cell| board.with(cell, large_code::<W>()));
        self.free_cells.iter().enumerate().fold(fixed, |board, (at, &cell)| board.with(cell, key.get(at)))
    }

    /// Spreads the cells of keys over the board.
    #[inline(always)]
    pub(super) fn spread<S: Simd, W: Word>(&self, simd: S, key_cells: &Cells<S>, board: &mut Cells<S>) {
        for &cell in &self.fixed_cells {
            board[cell] = Cell::<S>::splat(simd, -1);
        }
        for (&cell, &code) in self.free_cells.iter().zip(key_cells) {
            board[cell] = code | code.simd_eq(large_code::<W>() as i8).to_vector();
        }
    }

    /// Which of these afterstates are in place, as `Rules::allows` means it, and which win.
    /// `made` is the largest tile that the move has made.
    #[inline(always)]
    pub(super) fn judge<S: Simd>(
        &self,
        simd: S,
        board: &Cells<S>,
        cells: usize,
        made: Cell<S>,
        target: i8,
    ) -> [Mask<S>; 2] {
        let (zero, ones) = (Cell::<S>::splat(simd, 0), Cell::<S>::splat(simd, -1));
        // Only a large tile has its sign bit set.
        let mut covers = zero;
        for mask in &self.masks {
            let mut covers_this = ones;
            for &cell in mask {
                covers_this &= board[cell];
            }
            covers |= covers_this;
        }
        let mut is_in_place = zero.simd_gt(covers);
        if let Some(goal_cells) = &self.goal_cells {
            let mut is_on_goal = Mask::<S>::splat(simd, false);
            for &cell in goal_cells {
                is_on_goal |= board[cell].simd_eq(target);
            }
            return [is_in_place, is_in_place & is_on_goal];
        }
        // What the tiles above the one in hand have gained since the start, counted in the smallest of them.
        // It never falls below 0, and only whether it is 0 matters, so it may stop at 32.
        let mut gained = zero;
        for (exponent, kept_cells) in &self.kept {
            let has_merged = gained.simd_gt(zero);
            for &cell in kept_cells {
                is_in_place &= has_merged | board[cell].simd_eq(*exponent);
            }
            gained = gained + gained - kept_cells.len() as i8;
            for cell in &board[..cells] {
                gained -= cell.simd_eq(*exponent).to_vector();
            }
            gained = gained.min(32);
        }
        [is_in_place, made.simd_eq(target)]
    }

    /// What [`Self::key`] does, but for the phase.
    #[inline(always)]
    pub(super) fn normalise<S: Simd, W: Word>(&self, simd: S, board: &Cells<S>, key_cells: &mut Cells<S>) {
        let code_bits = Cell::<S>::splat(simd, large_code::<W>() as i8);
        for (code, &cell) in key_cells.iter_mut().zip(&self.free_cells) {
            *code = board[cell] & code_bits;
        }
        for image in &self.images {
            let mut is_less = Mask::<S>::splat(simd, false);
            for (&least, &cell) in key_cells.iter().zip(image) {
                is_less = compare::<S>(is_less, board[cell] & code_bits, least);
            }
            for (least, &cell) in key_cells.iter_mut().zip(image) {
                *least = is_less.select(board[cell] & code_bits, *least);
            }
        }
    }

    /// Leaves a player with a list of keys only the first move that changes the board, and notes the next phase.
    /// `changes` and `wins` are by move.
    pub(super) fn press_keys<W: Word>(
        &self,
        phase: usize,
        changes: [u64; 4],
        wins: &mut [u64; 4],
        group: &mut Group<W>,
    ) {
        if self.keys.is_empty() {
            return;
        }
        let (mut waiting, mut pressed) = (u64::MAX, [0; 4]);
        for at in (phase..self.keys.len()).chain(0..phase) {
            let number = self.keys[at] as usize;
            if waiting & changes[number] != 0 {
                pressed[number] = waiting & changes[number];
                waiting &= !changes[number];
                let tag = tagged((at + 1) % self.keys.len(), self.tag_bits);
                group.keys[number].iter_mut().for_each(|key| *key = *key | tag);
            }
        }
        for (number, pressed) in pressed.into_iter().enumerate() {
            (group.open[number], wins[number]) = (group.open[number] & pressed, wins[number] & pressed);
        }
    }
}

/// What a key holds for a large or a dead tile: all ones.
pub fn large_code<W: Word>() -> u8 {
    (1 << W::CELL_BITS) - 1
}

/// A key with nothing but this number in its top `bits`.
#[inline(always)]
pub fn tagged<W: Word>(tag: usize, bits: usize) -> W {
    W::from(tag as u16) << (8 * size_of::<W>() - bits.max(1))
}

#[inline(always)]
pub fn tag_of<W: Word>(key: W, bits: usize) -> usize {
    (key >> 1 >> (8 * size_of::<W>() - 1 - bits)).low_bits().into()
}
