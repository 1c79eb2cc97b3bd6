//! How good a board looks to the look-ahead. That chooses among boards that no round has valued yet, and no answer
//! rests on it.

use lookahead::Lookahead;
use rules::Rules;
use rules::board::Word;
use rules::formation::large_cells;

use super::chain::Chains;
use super::scouting;
use crate::moves::Spawner;
use crate::problem::Problem;

/// A board that is sure to be lost counts as having this outlook, so that its flow is never 0.
const LEAST_OUTLOOK: f32 = 1e-3;
/// By this width the ways through an endgame have been found, and wider rounds only fill in around them.
const WIDEST_WITH_DEEP_LOOK: u64 = 1000;

/// How many moves ahead a round of this width looks.
///
/// A crowded endgame has few ways through, which a glance misses. A long game has many, and loses most by leaving the
/// region, so there the time is better spent on a wider one.
pub fn depth(rules: &Rules, width: u64) -> u8 {
    let has_large_tiles = rules.first_seed().is_some_and(|seed| large_cells(&seed) != 0);
    match () {
        () if has_large_tiles || scouting::is_long(rules) => 0,
        () if width <= WIDEST_WITH_DEEP_LOOK => 2,
        () => 1,
    }
}

pub struct Judge<'a, W> {
    spawner: &'a Spawner<W>,
    lookahead: &'a Lookahead,
    depth: u8,
    chains: Option<Chains>,
}

impl<'a, W: Word> Judge<'a, W> {
    /// For a round of this width.
    pub fn new(problem: &Problem, spawner: &'a Spawner<W>, lookahead: &'a Lookahead, width: u64) -> Self {
        let chains = scouting::is_very_long(&problem.rules).then(|| Chains::new(problem.rules.shape));
        Self { spawner, lookahead, depth: depth(&problem.rules, width), chains }
    }

    /// Of each board of a layer.
    pub fn outlooks(&self, keys: &[W], spawn_sum: u64) -> Vec<f32> {
        let boards = keys.iter().map(|&key| self.spawner.board(key));
        let outlooks = self.lookahead.outlooks(boards.clone(), spawn_sum, self.depth);
        let discount = |board| self.chains.as_ref().map_or(1.0, |chains| chains.discount(board));
        let discounted = boards.zip(outlooks).map(|(board, own)| own.estimate() as f32 * discount(board));
        discounted.map(|outlook| outlook.max(LEAST_OUTLOOK)).collect()
    }

    /// A board's *burden* is -ln(outlook). So a board whose burden is 0.01 more than another's is rated as that one
    /// together with a 1% risk of losing.
    pub fn burdens(&self, keys: &[W], spawn_sum: u64) -> Vec<f32> {
        self.outlooks(keys, spawn_sum).into_iter().map(|outlook| -outlook.ln()).collect()
    }
}
