//! How games end under a run's own play: the chance of each afterstate is carried forward, along the best moves.
//!
//! Chances are added up in an order that does not depend on the threads, so neither do the results.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rules::board::Word;
use rules::{Grid, Player, Rules, Tile};
use runtime::Vectors;
use runtime::control::{Control, Work, base_bytes};
use runtime::error::{Error, Result};
use rustc_hash::FxHashMap;

use crate::moves::{LANES, Spawner, Spawns};
use crate::problem::Problem;
use crate::snapshot::LayerId;
use crate::table::Table;
use crate::value::{FLOOR, Worth};

/// Each batch may read a whole layer of the table, so a large layer is cut into only so many.
const MOST_BATCHES: usize = 32;
const LEAST_BATCH: usize = 1 << 12;
/// What a state takes while its batch is in hand: its moves, and their afterstates with their values.
const STATE_BYTES: usize = 400;

/// The chance that a game ends with each tile as its largest. A game that reaches the target ends there.
///
/// The table must be exact, and for the whole game: with no region, and with no cap on a line.
pub fn largest_tiles(table: &Table, control: &Control) -> Work<BTreeMap<Tile, f64>> {
    let problem = table.problem().with_real_tiles().map_err(Error::Usage)?;
    match problem.fits_nibbles() {
        true => Play::<u64>::new(&problem, table).follow(control),
        false => Play::<u128>::new(&problem, table).follow(control),
    }
}

struct Play<'a, W> {
    rules: &'a Rules,
    spawner: Spawner<W>,
    table: &'a Table,
}

/// States of one tile sum that have a move and cannot win with it.
#[derive(Default)]
struct Choices<W> {
    /// What the moves lead to, each once.
    afterstates: Vec<W>,
    numbers: FxHashMap<W, u32>,
    /// The moves of all the states: the number of the afterstate, and the points that the move scores.
    moves: Vec<(u32, f64)>,
    /// The chance that a game comes to the state, and how many of `moves` are its own.
    states: Vec<(f64, usize)>,
}

/// The chances of the games that go on, by tile sum and afterstate, and of those that have ended, by largest tile.
#[derive(Default)]
struct Games<W> {
    going_on: BTreeMap<u64, Vec<(W, f64)>>,
    ended: BTreeMap<Tile, f64>,
}

impl<'a, W: Word> Play<'a, W> {
    fn new(problem: &'a Problem, table: &'a Table) -> Self {
        Self { rules: &problem.rules, spawner: Spawner::new(problem, Vectors::detect()), table }
    }

    fn follow(&self, control: &Control) -> Work<BTreeMap<Tile, f64>> {
        control.progress.begin("following the best play".into(), 0, None);
        let mut games = self.first_moves()?;
        while let Some((sum, visits)) = games.going_on.pop_first() {
            control.progress.describe(format!("sum {sum}"));
            let (keys, chances) = added_up(visits);
            let batch_size = (keys.len() / MOST_BATCHES).max(LEAST_BATCH);
            let mut rest = &chances[..];
            let batches = Vec::from_iter(
                self.spawner
                    .batches(&keys, batch_size)
                    .map(|batch| (batch, rest.split_off(..batch.len()).expect("each key has its chance"))),
            );
            for &tile in self.rules.spawn.tiles_at(sum) {
                control.check_memory(self.bytes_for(&games, keys.len(), batch_size))?;
                let turns = batches.par_iter().map(|&(batch, chances)| {
                    control.check_stop()?;
                    Ok(self.next_turn(sum, tile, batch, chances)?)
                });
                turns.collect::<Work<Vec<_>>>()?.into_iter().for_each(|turn| games.add(turn));
            }
            control.progress.advance(keys.len() as u64);
        }
        Ok(games.ended)
    }

    /// The memory for a turn of so many afterstates. About half of their cells are empty at the most.
    fn bytes_for(&self, games: &Games<W>, afterstates: usize, batch_size: usize) -> u64 {
        let (threads, spots) = (rayon::current_num_threads(), self.rules.shape.cells().div_ceil(2));
        let visits = games.going_on.values().map(Vec::len).sum::<usize>() + afterstates * spots;
        // Sorting takes as much again, and a list that grows may take twice its length.
        let listed = 3 * visits * size_of::<(W, f64)>();
        let in_hand = afterstates.min(threads * batch_size) * spots * STATE_BYTES;
        base_bytes(threads as u64) + (listed + in_hand) as u64
    }

    fn first_moves(&self) -> Result<Games<W>> {
        let (rules, mut games) = (self.rules, Games::default());
        let weight = |start: &Grid| -> f64 {
            start.tiles().filter(|_| rules.from.is_none()).map(|tile| rules.spawn.share(tile)).product()
        };
        let mut all_weights = 0.0;
        let _: ControlFlow<()> = rules.for_each_start(|start| {
            all_weights += weight(&start);
            ControlFlow::Continue(())
        });
        let mut by_sum = BTreeMap::<u64, Choices<W>>::new();
        let _: ControlFlow<()> = rules.for_each_start(|start| {
            let (chance, replies) = (weight(&start) / all_weights, rules.replies(&start, 0));
            if rules.is_won(&start) || replies.is_empty() {
                games.end(start.largest().expect("a game has tiles"), chance);
            } else if replies.iter().any(|(_, after, _)| rules.is_won(after)) {
                games.end(rules.target, chance);
            } else {
                let moves = replies.iter().map(|(_, after, phase)| {
                    (self.spawner.locate(after, *phase).1, start.gain(after) as f64)
                });
                by_sum.entry(start.sum()).or_default().add(chance, moves);
            }
            ControlFlow::Continue(())
        });
        for (sum, choices) in by_sum {
            games.going_on.insert(sum, self.choose(sum, choices)?);
        }
        Ok(games)
    }

    /// The games in which these afterstates of one sum get this tile, after the move that follows.
    fn next_turn(&self, sum: u64, tile: Tile, batch: &[W], chances: &[f64]) -> Result<Games<W>> {
        let (mut games, mut choices, share) =
            (Games::default(), Choices::default(), self.rules.spawn.share(tile));
        if tile >= self.rules.target {
            games.end(tile, share * chances.iter().sum::<f64>());
            return Ok(games);
        }
        let spawns = &mut Spawns::default();
        self.spawner.find_spots(batch, spawns);
        self.spawner.spawn(LayerId::of_sum(sum), tile, spawns);
        let mut spots = vec![0.0; batch.len()];
        spawns.owners.iter().for_each(|&owner| spots[owner as usize] += 1.0);
        for (group, owners) in spawns.moves.groups().iter().zip(spawns.owners.chunks(LANES)) {
            for (lane, owner) in owners.iter().map(|&owner| owner as usize).enumerate() {
                let chance = (share * chances[owner] / spots[owner]).max(FLOOR);
                let mut open = (0..4).filter(|&number| group.open[number] >> lane & 1 == 1).peekable();
                if group.wins >> lane & 1 == 1 {
                    games.end(self.rules.target, chance);
                } else if open.peek().is_none() {
                    games.end(self.largest_tile(batch[owner]).max(tile), chance);
                } else {
                    let moves = open.map(|number| (group.keys[number][lane], group.gains[number / 2][lane]));
                    choices.add(chance, moves);
                }
            }
        }
        let sum = sum + tile.value();
        games.going_on.insert(sum, self.choose(sum, choices)?);
        Ok(games)
    }

    fn largest_tile(&self, afterstate: W) -> Tile {
        let board = self.spawner.board(afterstate);
        Tile::from_exponent((0..self.rules.shape.cells()).fold(0, |most, cell| most.max(board.get(cell))))
    }

    /// Makes the best move in each state, or the first of several. Gives the afterstates with their chances.
    fn choose(&self, sum: u64, choices: Choices<W>) -> Result<Vec<(W, f64)>> {
        let Choices { afterstates, moves, states, .. } = choices;
        // A list of keys leaves one move, so no value is compared.
        let worths =
            if self.rules.player == Player::Best { self.worths(sum, &afterstates)? } else { Vec::new() };
        let worth = |(number, gain): (u32, f64)| match worths[number as usize] {
            Worth::Score(score) => Worth::Score(score + gain),
            chance => chance,
        };
        let (mut chances, mut moves) = (vec![0.0; afterstates.len()], moves.into_iter());
        for (chance, count) in states {
            let best = moves
                .by_ref()
                .take(count)
                .reduce(|best, next| if worth(next) > worth(best) { next } else { best });
            chances[best.expect("it has a move").0 as usize] += chance;
        }
        Ok(afterstates.into_iter().zip(chances).filter(|&(_, chance)| chance > 0.0).collect())
    }

    fn worths(&self, sum: u64, afterstates: &[W]) -> Result<Vec<Worth>> {
        let board = |&key: &W| self.spawner.board(key).unpack(self.rules.shape);
        let worths = match self.table.problem().forgets_dead_tiles() {
            true => self.table.worths_of_boards(afterstates.iter().map(board))?,
            false => self.table.worths(afterstates.iter().map(|&key| (LayerId::of_sum(sum), key)))?,
        };
        let known = worths.into_iter().zip(afterstates).map(|(worth, key)| {
            worth.ok_or_else(|| {
                Error::Failed(format!(
                    "best play may come to `{}`, for which the run has no value",
                    board(key)
                ))
            })
        });
        known.collect()
    }
}

impl<W: Word> Choices<W> {
    fn add(&mut self, chance: f64, moves: impl Iterator<Item = (W, f64)>) {
        let before = self.moves.len();
        for (afterstate, gain) in moves {
            let number = *self.numbers.entry(afterstate).or_insert_with(|| {
                self.afterstates.push(afterstate);
                self.afterstates.len() as u32 - 1
            });
            self.moves.push((number, gain));
        }
        self.states.push((chance, self.moves.len() - before));
    }
}

impl<W> Games<W> {
    fn end(&mut self, largest: Tile, chance: f64) {
        *self.ended.entry(largest).or_default() += chance;
    }

    fn add(&mut self, other: Self) {
        other.ended.into_iter().for_each(|(largest, chance)| self.end(largest, chance));
        for (sum, visits) in other.going_on.into_iter().filter(|(_, visits)| !visits.is_empty()) {
            self.going_on.entry(sum).or_default().extend(visits);
        }
    }
}

/// Each afterstate once, ascending, and its whole chance. The sort is stable, so the sums run in one order.
fn added_up<W: Word>(mut visits: Vec<(W, f64)>) -> (Vec<W>, Vec<f64>) {
    visits.par_sort_by_key(|&(key, _)| key);
    let alike = visits.chunk_by(|a, b| a.0 == b.0);
    alike.map(|visits| (visits[0].0, visits.iter().map(|(_, chance)| chance).sum::<f64>())).unzip()
}
