//! One beam search over layers, for the largest tile up to the target and the fewest moves to it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::formulas::moves::moves_to_come;
use rules::board::{Mover, Permutation, Word};
use rules::{Grid, Loss, Move, Rules, Tile};
use runtime::control::{Control, Step, base_bytes};

const NO_PARENT: u32 = u32::MAX;

pub struct Hunt<'a> {
    pub rules: &'a Rules,
    pub width: usize,
    /// Only the largest spawn is tried, which is enough for most games and much cheaper.
    pub is_greedy: bool,
    /// Games that cannot win in fewer moves than this are of no interest.
    pub moves_to_beat: Option<u64>,
    /// The most spawns to try.
    pub effort: u64,
}

/// A game that ends as its tile is made.
pub struct Game {
    pub tile: Tile,
    pub moves: u64,
    pub start: Grid,
    pub afterstates: Vec<Grid>,
}

pub struct Haul {
    pub best: Option<Game>,
    /// No board was left out, so there is no better game.
    pub is_exact: bool,
    pub is_out_of_effort: bool,
}

/// In the order that finds repeats, with the fewest moves first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<W> {
    rank: Reverse<W>,
    moves: u64,
    parent: u32,
    board: W,
}

struct Beam<'a, W> {
    hunt: &'a Hunt<'a>,
    mover: Mover<W>,
    /// For each symmetry: the cells along a snake from a corner, as digits from the highest down.
    snakes: Vec<Permutation<W>>,
    /// Start states and the afterstates that were kept, each with its parent.
    nodes: Vec<(W, u32)>,
    waiting: BTreeMap<u64, Vec<Candidate<W>>>,
    /// The tile, the moves, and the node that the game ends at or just after.
    best: Option<(Tile, Reverse<u64>, u32)>,
    is_exact: bool,
    spent: u64,
}

impl Hunt<'_> {
    pub fn run<W: Word>(&self, control: &Control) -> Step<Haul> {
        let (rules, shape) = (self.rules, self.rules.shape);
        let mover = Mover::<W>::new(shape, rules.target);
        let digit = |cell: usize| {
            let (row, column) = (cell / shape.columns(), cell % shape.columns());
            shape.cells()
                - 1
                - row * shape.columns()
                - if row % 2 == 0 { column } else { shape.columns() - 1 - column }
        };
        let snake = |symmetry: usize| {
            let moved = |cell| mover.images(W::default().with(cell, 1))[symmetry].lowest_bit() / W::CELL_BITS;
            Permutation::new(&Vec::from_iter((0..shape.cells()).map(|cell| digit(moved(cell)))))
        };
        let mut beam = Beam {
            hunt: self,
            snakes: (0..mover.image_count()).map(snake).collect(),
            mover,
            nodes: Vec::new(),
            waiting: BTreeMap::new(),
            best: None,
            is_exact: !self.is_greedy,
            spent: 0,
        };
        let mut won_start = None;
        let flow = rules.for_each_start(|start| {
            won_start = rules.is_won(&start).then_some(start);
            match beam.check(control) {
                Ok(true) if won_start.is_none() => {
                    beam.open(&start);
                    ControlFlow::Continue(())
                }
                other => ControlFlow::Break(other),
            }
        });
        if let Some(start) = won_start {
            let best = Some(Game { tile: rules.target, moves: 0, start, afterstates: Vec::new() });
            return Ok(Haul { best, is_exact: true, is_out_of_effort: false });
        }
        let mut has_effort = flow.break_value().unwrap_or(Ok(true))?;
        while has_effort && let Some((sum, candidates)) = beam.waiting.pop_first() {
            control.progress.describe(format!("sum {sum}"));
            control.progress.advance(beam.advance(sum, candidates));
            has_effort = beam.check(control)?;
        }
        Ok(Haul {
            best: beam.best_game(),
            is_exact: beam.is_exact && has_effort,
            is_out_of_effort: !has_effort,
        })
    }
}

impl<W: Word> Beam<'_, W> {
    /// Whether there is effort left.
    fn check(&self, control: &Control) -> Step<bool> {
        let waiting: usize = self.waiting.values().map(Vec::capacity).sum();
        let bytes = self.nodes.capacity() * size_of::<(W, u32)>() + 4 * waiting * size_of::<Candidate<W>>();
        control.check_memory(base_bytes(rayon::current_num_threads() as u64) + bytes as u64)?;
        control
            .check_stop()
            .map(|()| self.spent <= self.hunt.effort && self.nodes.len() < NO_PARENT as usize / 2)
    }

    fn open(&mut self, start: &Grid) {
        let (board, node) = (W::pack(start), self.nodes.len() as u32);
        self.nodes.push((board, NO_PARENT));
        self.spent += 1;
        self.best = self.best.max(start.largest().map(|tile| (tile, Reverse(0), node)));
        let candidates: Vec<_> = self.moves(board, 1, node).collect();
        self.waiting.entry(start.sum()).or_default().extend(candidates);
    }

    fn moves(&self, state: W, moves: u64, parent: u32) -> impl Iterator<Item = Candidate<W>> {
        let is_lost =
            self.hunt.rules.loss == Loss::BoardFull && self.exponents(state).all(|exponent| exponent != 0);
        let afterstates = Move::ALL.into_iter().map(move |towards| self.mover.slide(state, towards));
        afterstates.filter(move |&after| after != state && !is_lost).map(move |board| {
            let rank = self.snakes.iter().map(|snake| snake.apply(board)).fold(W::default(), W::max);
            Candidate { rank: Reverse(rank), moves, parent, board }
        })
    }

    fn exponents(&self, board: W) -> impl Iterator<Item = u8> {
        (0..self.hunt.rules.shape.cells()).map(move |cell| board.get(cell))
    }

    /// Keeps the best of a layer, follows their spawns, and gives their number.
    fn advance(&mut self, sum: u64, mut candidates: Vec<Candidate<W>>) -> u64 {
        let Hunt { rules, width, is_greedy, moves_to_beat, .. } = *self.hunt;
        candidates.par_sort_unstable();
        candidates.dedup_by_key(|candidate| candidate.rank);
        let largest = |board| Tile::from_exponent(self.exponents(board).fold(1, u8::max));
        let finds = candidates.iter().map(|each| (largest(each.board), Reverse(each.moves), each.parent));
        self.best = self.best.max(finds.max());

        let won_in = self.best.filter(|&(tile, ..)| tile >= rules.target).map(|(_, Reverse(moves), _)| moves);
        // Where only the tile matters, one win is enough.
        let moves_to_beat = moves_to_beat
            .map_or(if won_in.is_some() { 0 } else { u64::MAX }, |moves| moves.min(won_in.unwrap_or(moves)));
        candidates.retain(|each| each.moves + moves_to_come(rules, sum) < moves_to_beat);
        if self.hunt.moves_to_beat.is_some() {
            candidates.sort_by_key(|candidate| candidate.moves);
        }
        self.is_exact &= candidates.len() <= width;
        candidates.truncate(width);

        let first = self.nodes.len() as u32;
        self.nodes.extend(candidates.iter().map(|candidate| (candidate.board, candidate.parent)));
        let tiles = rules.spawn.tiles_at(sum);
        for &tile in &tiles[if is_greedy { tiles.len() - 1 } else { 0 }..] {
            let spawned = (first..)
                .zip(&candidates)
                .map(|(node, each)| (tile.min(rules.target), Reverse(each.moves), node));
            self.best = self.best.max(spawned.max());
            if tile >= rules.target {
                continue;
            }
            let follow = |(index, each): (usize, &Candidate<W>)| {
                let (beam, Candidate { board, moves, .. }) = (&*self, *each);
                let cells = (0..rules.shape.cells())
                    .filter(move |&cell| board.get(cell) == 0 && rules.may_spawn_in(cell));
                cells.flat_map(move |cell| {
                    beam.moves(board.with(cell, tile.exponent()), moves + 1, first + index as u32)
                })
            };
            let next: Vec<_> =
                candidates.par_iter().enumerate().with_min_len(16).flat_map_iter(follow).collect();
            self.spent += next.len() as u64;
            if !next.is_empty() {
                self.waiting.entry(sum + tile.value()).or_default().extend(next);
            }
        }
        candidates.len() as u64
    }

    fn best_game(&self) -> Option<Game> {
        let (tile, Reverse(moves), last) = self.best?;
        let nodes = std::iter::successors(self.nodes.get(last as usize), |&&(_, parent)| {
            self.nodes.get(parent as usize)
        });
        let mut afterstates: Vec<Grid> =
            nodes.map(|(board, _)| board.unpack(self.hunt.rules.shape)).collect();
        Some(Game { tile, moves, start: afterstates.pop()?, afterstates })
    }
}
