//! Expectimax by plain recursion under the plain rules, in exact fractions.

use std::collections::HashMap;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use rules::{Grid, Move, Player, Rules, Tile};

use crate::games::merged;
use solve2048_expectimax::Worth;

pub struct Fractions<'a> {
    rules: &'a Rules,
    is_for_score: bool,
    /// By afterstate and phase.
    pub known: HashMap<(Grid, usize), BigRational>,
}

impl<'a> Fractions<'a> {
    pub fn new(rules: &'a Rules, is_for_score: bool) -> Self {
        Self { rules, is_for_score, known: HashMap::new() }
    }

    pub fn game(&mut self) -> BigRational {
        match (self.rules.from, self.rules.first_seed()) {
            (Some(position), _) => self.state(&position, 0),
            (_, Some(seed)) => self.afterstate(&seed, 0),
            _ => self.opening(&Grid::empty(self.rules.shape), self.rules.start_tiles),
        }
    }

    pub fn is_won(&self, grid: &Grid) -> bool {
        !self.is_for_score && self.rules.is_won(grid)
    }

    fn mean(&mut self, board: &Grid, of: &mut dyn FnMut(&mut Self, Grid) -> BigRational) -> BigRational {
        let (mut sum, mut weights) = (BigRational::zero(), BigInt::zero());
        for state in self.rules.spawns(board, board.sum()).collect::<Vec<_>>() {
            let tile = Tile::try_from(state.sum() - board.sum()).unwrap();
            // The test's weights are tenths, halves and thirds.
            let weight = BigInt::from((self.rules.spawn.share(tile) * 30.0).round() as u64);
            sum += of(self, state) * &weight;
            weights += weight;
        }
        sum / weights
    }

    fn opening(&mut self, board: &Grid, missing: usize) -> BigRational {
        if missing == 0 {
            self.state(board, 0)
        } else {
            self.mean(board, &mut |own, next| own.opening(&next, missing - 1))
        }
    }

    fn state(&mut self, state: &Grid, phase: usize) -> BigRational {
        if self.is_won(state) {
            return BigRational::one();
        }
        let replies = self.rules.replies(state, phase).into_iter();
        let values = Vec::from_iter(replies.map(|(towards, _, phase)| self.worth(state, towards, phase)));
        if self.rules.player == Player::Random && !values.is_empty() {
            // This player also makes the moves that pass the horizon, which are no replies.
            let legal = Move::ALL.into_iter().filter(|&towards| state.slide(towards).is_some());
            return values.iter().sum::<BigRational>() / BigInt::from(legal.count());
        }
        values.into_iter().max().unwrap_or_default()
    }

    /// `phase` is the one after the move.
    pub fn worth(&mut self, state: &Grid, towards: Move, phase: usize) -> BigRational {
        let gain = if self.is_for_score { merged(state, towards) } else { 0 };
        self.afterstate(&state.slide(towards).unwrap(), phase) + BigInt::from(gain)
    }

    fn afterstate(&mut self, after: &Grid, phase: usize) -> BigRational {
        if self.is_won(after) {
            return BigRational::one();
        } else if self.rules.region.is_past_horizon(after.sum()) {
            return BigRational::zero();
        } else if !self.known.contains_key(&(*after, phase)) {
            let value = self.mean(after, &mut |own, next| own.state(&next, phase));
            self.known.insert((*after, phase), value);
        }
        self.known[&(*after, phase)].clone()
    }
}

pub fn assert_close(worth: Option<Worth>, exact: &BigRational, rounding: f64, rules: &Rules) {
    let pairs = match worth {
        Some(Worth::Probability(chance)) => {
            vec![(chance.to_win(), exact.clone()), (chance.to_lose(), BigRational::one() - exact)]
        }
        Some(Worth::Bounds(least, _)) if rules.is_restricted() => {
            let (least, rounding) =
                (BigRational::from_float(least.to_win_at_least()).unwrap(), 8.0 * rounding);
            assert!(least <= *exact && least.is_one() == exact.is_one(), "{:?}", rules.setup());
            let [gap, exact] = [&(exact - least), exact].map(|value| value.to_f64().unwrap());
            return assert!(gap <= exact * rounding, "{gap} below {exact} for {:?}", rules.setup());
        }
        Some(Worth::Score(score)) => vec![(score, exact.clone())],
        other => panic!("{other:?} for {:?}", rules.setup()),
    };
    for (found, exact) in pairs {
        let error = (BigRational::from_float(found).unwrap() - &exact).abs();
        assert!(
            error <= &exact * BigRational::from_float(rounding).unwrap(),
            "{found} for {:?}: {:?}",
            exact.to_f64(),
            rules.setup()
        );
    }
}
