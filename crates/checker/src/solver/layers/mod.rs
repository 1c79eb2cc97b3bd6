//! Decides whole layers, at one bit a board.
//!
//! The caller keeps the bits, in memory or on disk, and works on them a *piece* at a time. A layer starts
//! with [`Layout::every_board`], and is finished by one [`Layers::strike`] for each tile that can spawn.
//! So only one of the layers above is needed at any moment.

mod any_game;
mod digest;
mod few_safe;
mod four_by_four;
mod sizes;

use std::ops::Range;

use any_game::AnyGame;
pub use digest::{Layer, SafeBoards};
pub use few_safe::FewSafe;
use four_by_four::Bands;
pub use sizes::Sizes;

use super::{Key, Solver};

/// What a layer takes, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Size {
    /// Exactly its words.
    pub bits: u64,
    pub largest_piece: u64,
    /// Its list of blocks.
    pub index: u64,
}

/// Takes the number of a piece and its words. If the last argument says to stop, it may leave them unfinished.
pub type Strike<'a> = dyn Fn(usize, &mut [u64], &dyn Fn() -> bool) + Sync + 'a;

/// Where the boards of one layer have their bits.
pub trait Layout: Sync {
    /// The words of each piece. They follow one another from 0.
    fn pieces(&self) -> &[Range<usize>];

    /// Sets the bit of every board in a piece's words, and clears the others.
    fn every_board(&self, piece: usize, words: &mut [u64]);

    /// How many boards have their bit set in the layer's words, flips included.
    fn count(&self, words: &[u64]) -> u64;

    /// Of the digest's blocks, in ascending order.
    fn keys(&self) -> Vec<Key>;

    /// `None` if the layer has no such block.
    fn block(&self, key: &Key) -> Option<Block>;

    /// The same for the flips of the block's boards, if those have bits that no block covers.
    fn flips(&self, _key: &Key) -> Option<Block> {
        None
    }

    fn words(&self) -> usize {
        self.pieces().last().map_or(0, |last| last.end)
    }
}

/// The board in a row and a column of the block has the bit `rows[row] + columns[column]`. Rows and columns
/// that are pruned away are left out.
pub struct Block {
    rows: Vec<u64>,
    columns: Vec<u64>,
}

/// One of the two ways to lay out and decide a layer.
trait Method: Sync {
    fn layout(&self, sum: u64) -> Box<dyn Layout + '_>;
    fn strike<'s>(&'s self, sum: u64, tile: u64, safe: &'s [u64]) -> Box<Strike<'s>>;
}

pub struct Layers<'a> {
    solver: &'a Solver,
    method: Box<dyn Method + 'a>,
}

impl<'a> Layers<'a> {
    /// It works on the current rayon pool. For a large game this takes some seconds, and [`Sizes::table_bytes`].
    pub fn new(solver: &'a Solver) -> Self {
        match four_by_four::rules(solver) {
            Some(rules) => Self { solver, method: Box::new(Bands::new(solver, rules)) },
            None => Self::for_any_game(solver),
        }
    }

    /// By the slower method, whatever the game, so that the two can be compared.
    pub fn for_any_game(solver: &'a Solver) -> Self {
        Self { solver, method: Box::new(AnyGame::new(solver)) }
    }

    /// The source file that decides this game's boards.
    pub fn source_file(solver: &Solver) -> &'static str {
        match four_by_four::rules(solver) {
            Some(_) => "crates/checker/src/four_by_four.rs",
            None => "crates/checker/src/solver/mod.rs",
        }
    }

    /// `sum` is that of a layer, or one that a spawn leads to.
    pub fn layout(&self, sum: u64) -> Box<dyn Layout + '_> {
        self.method.layout(sum)
    }

    /// Clears the bits of those boards of the layer `sum` that some spawn of `tile` defeats. `safe` has the
    /// words of the layer `sum + tile`. If that is above every layer, they are all ones or all zeros, as
    /// [`super::Game::verdict_above_layers`] says.
    pub fn strike<'s>(&'s self, sum: u64, tile: u64, safe: &'s [u64]) -> Box<Strike<'s>> {
        self.method.strike(sum, tile, safe)
    }

    /// Every layer from the top down, on one thread and with all of them in memory. It is for small games.
    pub fn solve(&self) -> impl Iterator<Item = Layer> {
        let game = self.solver.game();
        let mut solved = std::collections::HashMap::new();
        game.sums().map(move |sum| {
            let layout = self.layout(sum);
            let mut words = vec![0; layout.words()];
            let pieces = || layout.pieces().iter().cloned().enumerate();
            pieces().for_each(|(piece, range)| layout.every_board(piece, &mut words[range]));
            for tile in game.spawns_to_try(sum) {
                let above = solved.entry(sum + tile).or_insert_with(|| {
                    let is_safe = game.verdict_above_layers(sum + tile) == Some(true);
                    vec![if is_safe { u64::MAX } else { 0 }; self.layout(sum + tile).words()]
                });
                let strike = self.strike(sum, tile, above);
                pieces().for_each(|(piece, range)| strike(piece, &mut words[range], &|| false));
            }
            let layer = self.describe(sum, &words, &|| false).expect("nothing stops it");
            solved.insert(sum, words);
            layer
        })
    }
}

fn is_set(words: &[u64], bit: u64) -> bool {
    words[(bit / 64) as usize] >> (bit % 64) & 1 == 1
}

fn set(words: &mut [u64], bit: u64) {
    words[(bit / 64) as usize] |= 1 << (bit % 64);
}
