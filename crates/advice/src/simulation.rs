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
#[derive(Clone, Default, Serialize)]
pub struct Simulation {
    pub games: u64,
    pub won: u64,
    /// Those that had no legal move.
    pub lost: u64,
    /// Those that had legal moves, but none that the run allows and has a value for. A bound counts them as lost.
    pub left_table: u64,
    pub moves: u64,
    pub points: u64,
    /// How many games ended with each largest tile, and with each score.
    #[serde(skip)]
    pub by_largest_tile: BTreeMap<u64, u64>,
    #[serde(skip)]
    by_score: BTreeMap<u64, u64>,
}

struct Game {
    state: Grid,
    phase: usize,
    score: u64,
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
            tally.go_on(rules, game, &mut by_sum);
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
                    tally.end(&game);
                    continue;
                };
                tally.moves += 1;
                game.score += game.state.gain(&after);
                (game.state, game.phase) = (after, phase);
                if !rules.is_won(&game.state) {
                    game.spawn(rules);
                }
                tally.go_on(rules, game, &mut by_sum);
            }
        }
        Ok(tally)
    }

    /// Ends a game that has won, and has any other wait for its layer.
    fn go_on(&mut self, rules: &Rules, game: Game, by_sum: &mut BTreeMap<u64, Vec<Game>>) {
        if rules.is_won(&game.state) {
            self.won += 1;
            self.end(&game);
        } else {
            by_sum.entry(game.state.sum()).or_default().push(game);
        }
    }

    fn end(&mut self, game: &Game) {
        self.points += game.score;
        *self.by_score.entry(game.score).or_default() += 1;
        *self.by_largest_tile.entry(game.state.largest().map_or(0, u64::from)).or_default() += 1;
    }

    /// The least score that this many percent of the games did not exceed. `None` if there was no game.
    pub fn score_at_percentile(&self, percent: u64) -> Option<u64> {
        let wanted = (u128::from(self.games) * u128::from(percent)).div_ceil(100);
        let mut games = 0;
        let is_enough = |(_, count): &(&u64, &u64)| {
            games += u128::from(**count);
            games >= wanted
        };
        self.by_score.iter().find(is_enough).map(|(&score, _)| score)
    }

    /// The standard error of the mean score. `None` for fewer than two games.
    pub fn error_of_mean_score(&self) -> Option<f64> {
        let games = self.games as f64;
        let mean = self.points as f64 / games;
        let squares =
            self.by_score.iter().map(|(&score, &count)| (score as f64 - mean).powi(2) * count as f64);
        (self.games > 1).then(|| (squares.sum::<f64>() / (games - 1.0) / games).sqrt())
    }

    fn plus(self, other: Self) -> Self {
        let added = |mut counts: BTreeMap<u64, u64>, more: BTreeMap<u64, u64>| {
            more.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
            counts
        };
        Self {
            by_largest_tile: added(self.by_largest_tile, other.by_largest_tile),
            by_score: added(self.by_score, other.by_score),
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
        let mut game = Self { state, phase: 0, score: 0, random: Rng::with_seed(seed).fork() };
        (0..spawns).for_each(|_| game.spawn(rules));
        game
    }

    fn spawn(&mut self, rules: &Rules) {
        let (cell, tile) = rules.random_spawn(&self.state, &mut self.random);
        self.state = self.state.with(cell, Some(tile));
    }
}
