//! The boards of each layer of a pass. Counting a pruned one is slower, so that of a huge game is estimated.

use super::needs::Needs;
use super::total;
use crate::game::{Census, Game};

/// A thousand cores would take years over so many boards.
const OUT_OF_REACH: u64 = 100_000_000_000_000_000;
/// About a tenth of a second of the pruned census, which takes a step for each part of each material's weight.
const MOST_STEPS: u64 = 30_000_000;

pub struct Counted {
    pub census: Census,
    /// Each sum with its boards, a board and its flip once.
    pub layers: Vec<(u64, u64)>,
    pub is_exact: bool,
}

impl Counted {
    pub fn new(game: &Game, sums: impl Iterator<Item = u64>) -> Self {
        let count = |census: &Census, sum| {
            total(game.materials(sum).iter().map(|material| census.listed_boards(material.weight)))
        };
        let census = Census::unpruned(game);
        let mut layers = Vec::from_iter(sums.map(|sum| (sum, count(&census, sum))));
        let widest = layers.iter().max_by_key(|&&(_, boards)| boards).copied();
        let Some((widest, widest_boards)) = widest.filter(|_| game.pass.is_pruned()) else {
            return Self { census, layers, is_exact: true };
        };
        let boards = total(layers.iter().map(|&(_, boards)| boards));
        if boards >= OUT_OF_REACH || Needs::new(game, &census, widest, boards).fixed_bytes == u64::MAX {
            return Self { census, layers, is_exact: false };
        }

        let census = Census::new(game);
        let materials = layers.iter().flat_map(|&(sum, _)| game.materials(sum));
        let mut steps = materials.map(|material| material.weight.part_count());
        // The share of the boards that a corner leaves differs too much from layer to layer for an estimate.
        let is_exact = game.pass.corner().is_some() || steps.try_fold(MOST_STEPS, u64::checked_sub).is_some();
        let kept = count(&census, widest) as f64 / widest_boards as f64;
        for (sum, boards) in &mut layers {
            *boards = if is_exact { count(&census, *sum) } else { (*boards as f64 * kept) as u64 };
        }
        Self { census, layers, is_exact }
    }
}
