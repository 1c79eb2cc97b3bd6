//! Checks a run's odds by playing its moves in random games.
//!
//! The games follow the plain rules, and the run is only asked which move to make. So a wrong value in its
//! table shows as a share of wins that does not fit its answer.

use std::collections::BTreeMap;

use expectimax::{Lookup, Table};
use fastrand::Rng;
use rayon::prelude::*;
use rules::{Grid, Player, Rules};
use runtime::control::Control;
use runtime::error::{Error, Result};
use serde::Serialize;

use crate::advisor::{Advisor, Source};

/// Games that are played side by side, so that each part of the table is read once for all of them.
const GAMES_IN_HAND: u64 = 1 << 14;

/// Only games that were played to their end count.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Simulation {
    pub games: u64,
    pub won: u64,
    /// Those that had no legal move.
    pub lost: u64,
    /// Those that had legal moves, but none that the run allows and has a value for. A bound counts them as lost.
    pub left_table: u64,
    pub moves: u64,
    pub points: u64,
}

struct Game {
    state: Grid,
    phase: usize,
    random: Rng,
}

impl Simulation {
    /// A stop ends it early, with the groups of games that are finished by then.
    pub fn new(advisor: &Advisor, games: u64, seed: u64, control: &Control) -> Result<Self> {
        let Source::Odds(_, table) = &advisor.source else {
            return Err(Error::usage("a verdict has no odds to simulate: `check` verifies its certificate"));
        };
        control.progress.begin("playing".into(), 0, None);
        let size = games.div_ceil(rayon::current_num_threads() as u64).clamp(1, GAMES_IN_HAND);
        let play = |group: u64| {
            let numbers = group * size..games.min((group + 1).saturating_mul(size));
            let games = numbers.map(|number| Game::new(&advisor.rules, seed.wrapping_add(number)));
            Self::play(&advisor.rules, table, games, control)
        };
        let groups =
            (0..games.div_ceil(size)).into_par_iter().take_any_while(|_| control.check_stop().is_ok());
        groups.map(play).try_reduce(Self::default, |a, b| Ok(a.plus(b)))
    }

    fn play(
        rules: &Rules,
        table: &Table,
        games: impl Iterator<Item = Game>,
        control: &Control,
    ) -> Result<Self> {
        let (mut tally, mut by_sum) = (Self::default(), BTreeMap::<u64, Vec<Game>>::new());
        for game in games {
            tally.games += 1;
            match rules.is_won(&game.state) {
                true => tally.won += 1,
                false => by_sum.entry(game.state.sum()).or_default().push(game),
            }
        }
        let whole_game = rules.going_on_from(Vec::new(), Default::default());
        while let Some((_, games)) = by_sum.pop_first() {
            if control.check_stop().is_err() {
                return Ok(Self::default());
            }
            control.progress.advance(games.len() as u64);
            let found = table.moves(&Vec::from_iter(games.iter().map(|game| game.state)))?;
            for (mut game, found) in games.into_iter().zip(found) {
                // A list of keys leaves no choice, so it needs no value.
                let valued = rules.replies(&game.state, game.phase).into_iter().filter_map(
                    |(towards, after, phase)| match found[towards as usize] {
                        Lookup::Worth(worth) => Some((Some(worth), after, phase)),
                        _ => (rules.player != Player::Best).then_some((None, after, phase)),
                    },
                );
                let Some((_, after, phase)) =
                    valued.reduce(|best, next| if next.0 > best.0 { next } else { best })
                else {
                    let is_dead = whole_game.replies(&game.state, game.phase).is_empty();
                    *if is_dead { &mut tally.lost } else { &mut tally.left_table } += 1;
                    continue;
                };
                (tally.moves, tally.points) = (tally.moves + 1, tally.points + game.state.gain(&after));
                (game.state, game.phase) = (after, phase);
                if !rules.is_won(&game.state) {
                    game.spawn(rules);
                }
                match rules.is_won(&game.state) {
                    true => tally.won += 1,
                    false => by_sum.entry(game.state.sum()).or_default().push(game),
                }
            }
        }
        Ok(tally)
    }

    fn plus(self, other: Self) -> Self {
        Self {
            games: self.games + other.games,
            won: self.won + other.won,
            lost: self.lost + other.lost,
            left_table: self.left_table + other.left_table,
            moves: self.moves + other.moves,
            points: self.points + other.points,
        }
    }
}

impl Game {
    fn new(rules: &Rules, seed: u64) -> Self {
        let (state, spawns) = rules.before_opening();
        // Seeds that follow each other are stirred, so that their games have nothing in common.
        let mut game = Self { state, phase: 0, random: Rng::with_seed(seed).fork() };
        (0..spawns).for_each(|_| game.spawn(rules));
        game
    }

    fn spawn(&mut self, rules: &Rules) {
        let (cell, tile) = rules.random_spawn(&self.state, &mut self.random);
        self.state = self.state.with(cell, Some(tile));
    }
}
