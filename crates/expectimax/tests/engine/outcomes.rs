//! How games end, against a plain recursion.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use num_traits::ToPrimitive;
use rules::plain_solver::random_grid;
use rules::{Grid, Rules, Setup, Tile};
use runtime::control::{Control, step_of};

use super::plain::Fractions;
use super::{classic, run, tiny_rules};
use solve2048_expectimax::{Goal, largest_tiles};

/// Moves whose values are this close may come out in either order after rounding.
const TIE: f64 = 1e-12;

/// By the exponent of a tile: the least and the greatest chance of ending with it, however ties are broken.
type Ranges = [[f64; 2]; 32];

struct Endings<'a> {
    rules: &'a Rules,
    values: Fractions<'a>,
    known: HashMap<(Grid, usize), Ranges>,
}

impl Endings<'_> {
    fn after_spawns(&mut self, board: &Grid, phase: usize, spawns: usize) -> Ranges {
        if spawns == 0 {
            return self.of_state(board, phase);
        }
        let states = Vec::from_iter(self.rules.spawns(board, board.sum()));
        let rules = self.rules;
        let share = |state: &Grid| rules.spawn.share(Tile::try_from(state.sum() - board.sum()).unwrap());
        let (total, mut mean) = (states.iter().map(share).sum::<f64>(), Ranges::default());
        for state in &states {
            let own = self.after_spawns(state, phase, spawns - 1);
            let ends = mean.as_flattened_mut().iter_mut().zip(own.as_flattened());
            ends.for_each(|(mean, own)| *mean += own * share(state) / total);
        }
        mean
    }

    fn of_state(&mut self, state: &Grid, phase: usize) -> Ranges {
        let replies = self.rules.replies(state, phase);
        if self.rules.is_won(state) || replies.is_empty() {
            return ending_with(state);
        } else if let Some(&known) = self.known.get(&(*state, phase)) {
            return known;
        }
        let worths = Vec::from_iter(
            replies
                .iter()
                .map(|&(towards, _, phase)| self.values.worth(state, towards, phase).to_f64().unwrap()),
        );
        let most = worths.iter().copied().fold(0.0, f64::max);
        let best = replies.iter().zip(worths).filter(|&(_, worth)| worth >= most * (1.0 - TIE));
        let each = best.map(|((_, after, phase), _)| match self.rules.is_won(after) {
            true => ending_with(after),
            false => self.after_spawns(after, *phase, 1),
        });
        let widest =
            |a: Ranges, b: Ranges| std::array::from_fn(|at| [a[at][0].min(b[at][0]), a[at][1].max(b[at][1])]);
        let ranges = each.reduce(widest).unwrap();
        self.known.insert((*state, phase), ranges);
        ranges
    }
}

fn ending_with(board: &Grid) -> Ranges {
    let mut ranges = Ranges::default();
    ranges[usize::from(board.largest().unwrap().exponent())] = [1.0; 2];
    ranges
}

fn endings(rules: &Rules, goal: Goal, threads: usize) -> BTreeMap<Tile, f64> {
    let table = run(rules, goal).table.unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| step_of(largest_tiles(&table, &Control::unlimited()))).unwrap().unwrap()
}

#[test]
fn the_endings_of_games_agree_with_the_plain_rules() {
    let (random, mut narrow) = (&mut Rng::with_seed(30), 0);
    for round in 0..150 {
        let goal = if round % 3 == 0 { Goal::Score } else { Goal::Probability };
        let mut rules = tiny_rules(random, if goal == Goal::Score { 4 } else { 6 });
        if round % 5 == 0 {
            let from = random_grid(random, rules.shape, rules.target.exponent() - 1);
            rules = Setup { from: Some(from.to_string()), ..rules.setup() }.validate().unwrap_or(rules);
        }
        if goal == Goal::Score {
            rules = rules.with_target(Tile::OUT_OF_REACH);
        }
        let found = endings(&rules, goal, 1);
        let values = Fractions::new(&rules, goal == Goal::Score);
        let (board, spawns) = rules.before_opening();
        let ranges = Endings { rules: &rules, values, known: HashMap::new() }.after_spawns(&board, 0, spawns);
        for (exponent, [least, most]) in (1..).zip(&ranges[1..]) {
            let chance = found.get(&Tile::from_exponent(exponent)).copied().unwrap_or(0.0);
            let allowed = least * (1.0 - TIE)..=most * (1.0 + TIE);
            assert!(allowed.contains(&chance), "2^{exponent}: {chance} for {:?}", rules.setup());
            narrow += usize::from(0.0 < *least && *most < 1.0 && most - least < TIE);
        }
        assert!((found.values().sum::<f64>() - 1.0).abs() < TIE, "{:?}", rules.setup());
    }
    assert!(narrow > 100, "ties leave only {narrow} chances to compare exactly");
}

#[test]
fn threads_change_no_bit_of_the_endings() {
    let rules = classic("3x3", 64);
    assert_eq!(endings(&rules, Goal::Probability, 1), endings(&rules, Goal::Probability, 3));
}
