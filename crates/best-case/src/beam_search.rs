//! One beam search for a lucky game: the one that makes the largest tile up to the target, in the fewest moves.
//!
//! The search picks both the moves and the spawns. It takes the boards by ascending tile sum, and of each
//! sum keeps only as many as its *width*. It keeps those whose tiles descend along a *snake*, as in a
//! well-played game. That is a path from a corner along the first row, back along the second, and so on.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rules::board::{Beam, Expander, Permutation, Word, fits_nibbles};
use rules::{Grid, Rules, Symmetry, Tile};
use runtime::control::{Control, Pause, Step, Work, base_bytes};
use runtime::error::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use store::{Folder, Part};

use crate::bounds::moves_to_come;

pub struct BeamSearch<'a> {
    pub rules: &'a Rules,
    pub width: usize,
    /// Only the largest spawn is tried, which is enough for most games and much cheaper.
    pub is_greedy: bool,
    /// Games that cannot win in fewer moves than this are of no interest. `None` where only the tile matters.
    pub moves_to_beat: Option<u64>,
    /// The most boards to look at.
    pub effort: u64,
}

/// A game that ends as its tile is made.
pub struct LuckyGame {
    pub tile: Tile,
    pub moves: u64,
    pub start: Grid,
    pub afterstates: Vec<Grid>,
}

pub struct BeamResult {
    pub best: Option<LuckyGame>,
    /// No board was left out, so there is no better game.
    pub is_exact: bool,
    pub is_out_of_effort: bool,
}

/// An afterstate that the beam may keep. Sorting puts the most promising first, and next to each board its
/// repeats that took more moves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Candidate<W> {
    /// The board read along its best snake, which is the same for all its reflections.
    snake: Reverse<W>,
    moves: u64,
    parent: u32,
    board: W,
}

/// All that a search needs to go on after a pause.
#[derive(Serialize, Deserialize)]
struct Frontier<W> {
    beam: Beam<W>,
    /// The candidates of the sums that are still to come.
    waiting: BTreeMap<u64, Vec<Candidate<W>>>,
    /// The tile, the moves, and the board of the beam that the game ends at or just after.
    best: Option<(Tile, Reverse<u64>, u32)>,
    /// How many start states have been added, or `None` once all have.
    starts: Option<u64>,
    /// Boards looked at, to set against the effort.
    spent: u64,
}

/// A search under way, on boards packed into a `W`.
struct Searcher<'a, W> {
    search: &'a BeamSearch<'a>,
    expander: Expander<W>,
    /// For each symmetry: reorders a board's cells along one snake, with the corner as the highest digit.
    /// The larger the resulting number, the more promising the board.
    snakes: Vec<Permutation<W>>,
    frontier: Frontier<W>,
}

impl BeamSearch<'_> {
    /// Starts afresh or from a part. At each pause it writes a new part, and hands that to `commit`.
    pub fn run(
        &self,
        paused: Option<Part>,
        folder: &Folder,
        control: &Control,
        commit: &mut dyn FnMut(Part) -> Result<()>,
    ) -> Work<BeamResult> {
        match fits_nibbles(self.rules) {
            true => Searcher::<u64>::new(self).run(paused, folder, control, commit),
            false => Searcher::<u128>::new(self).run(paused, folder, control, commit),
        }
    }
}

impl<'a, W: Word + Serialize + DeserializeOwned> Searcher<'a, W> {
    fn new(search: &'a BeamSearch<'a>) -> Self {
        let shape = search.rules.shape;
        let digit = |cell: usize| {
            let (row, column) = (cell / shape.columns(), cell % shape.columns());
            let along_row = if row % 2 == 0 { column } else { shape.columns() - 1 - column };
            shape.cells() - 1 - row * shape.columns() - along_row
        };
        let snake = |symmetry: Symmetry| {
            Permutation::new(&Vec::from_iter(
                (0..shape.cells()).map(|cell| digit(symmetry.cell(shape, cell))),
            ))
        };
        let beam = Beam::new(search.width);
        Self {
            search,
            expander: Expander::new(search.rules),
            snakes: search.rules.symmetries().into_iter().map(snake).collect(),
            frontier: Frontier { beam, waiting: BTreeMap::new(), best: None, starts: Some(0), spent: 0 },
        }
    }

    fn run(
        mut self,
        paused: Option<Part>,
        folder: &Folder,
        control: &Control,
        commit: &mut dyn FnMut(Part) -> Result<()>,
    ) -> Work<BeamResult> {
        use bincode::serde::{decode_from_std_read, encode_into_std_write};
        let encoding = bincode::config::standard();
        if let Some(part) = paused {
            self.frontier = folder.read_part(&part, |mut input| {
                decode_from_std_read(&mut input, encoding).map_err(io::Error::other)
            })?;
        }
        loop {
            control.restart_checkpoint_timer();
            let pause = match self.advance(control) {
                Ok(outcome) => return Ok(outcome),
                Err(pause) => pause,
            };
            commit(folder.write_part(|mut out| {
                encode_into_std_write(&self.frontier, &mut out, encoding).map(drop).map_err(io::Error::other)
            })?)?;
            if pause != Pause::CheckpointDue {
                return Err(pause.into());
            }
        }
    }

    /// It looks at the clock only after a piece of work, so that even the shortest time limit makes headway.
    fn advance(&mut self, control: &Control) -> Step<BeamResult> {
        let (rules, mut has_effort) = (self.search.rules, true);
        if let Some(mut to_skip) = self.frontier.starts {
            let flow = rules.for_each_start(|start| {
                if to_skip > 0 {
                    to_skip -= 1;
                    return ControlFlow::Continue(());
                } else if rules.is_won(&start) {
                    return ControlFlow::Break(Ok(Some(start)));
                }
                self.add_start(&start);
                match self.check(control) {
                    Ok(true) => ControlFlow::Continue(()),
                    other => ControlFlow::Break(other.map(|_| None)),
                }
            });
            match flow.break_value().transpose()? {
                Some(Some(start)) => {
                    let best =
                        Some(LuckyGame { tile: rules.target, moves: 0, start, afterstates: Vec::new() });
                    return Ok(BeamResult { best, is_exact: true, is_out_of_effort: false });
                }
                Some(None) => has_effort = false,
                None => self.frontier.starts = None,
            }
        }
        while has_effort && let Some((sum, candidates)) = self.frontier.waiting.pop_first() {
            control.progress.describe(format!("sum {sum}"));
            control.progress.advance(self.follow_layer(sum, candidates));
            has_effort = self.check(control)?;
        }
        let is_exact = has_effort && !self.search.is_greedy && !self.frontier.beam.was_cut();
        Ok(BeamResult { best: self.best_game(), is_exact, is_out_of_effort: !has_effort })
    }

    /// Whether there is effort left.
    fn check(&self, control: &Control) -> Step<bool> {
        let Frontier { beam, waiting, spent, .. } = &self.frontier;
        if *spent > self.search.effort || beam.is_full() {
            return Ok(false);
        }
        // The next layer is listed, copied and sorted beside those that wait.
        let candidates = 4 * waiting.values().map(Vec::capacity).sum::<usize>();
        let bytes = beam.bytes() + candidates * size_of::<Candidate<W>>();
        control.check_memory(base_bytes(rayon::current_num_threads() as u64) + bytes as u64)?;
        control.check_pause().map(|()| true)
    }

    fn add_start(&mut self, start: &Grid) {
        let (board, mut candidates) = (W::pack(start), Vec::new());
        let node = self.frontier.beam.start(board);
        self.add_moves(board, 1, node, &mut candidates);
        let Frontier { waiting, best, starts, spent, .. } = &mut self.frontier;
        (*starts, *spent) = (starts.map(|added| added + 1), *spent + 1);
        *best = (*best).max(start.largest().map(|tile| (tile, Reverse(0), node)));
        waiting.entry(start.sum()).or_default().extend(candidates);
    }

    fn add_moves(&self, state: W, moves: u64, parent: u32, candidates: &mut Vec<Candidate<W>>) {
        self.expander.slides(state, 0, |_, board, _| {
            let snake = self.snakes.iter().map(|snake| snake.apply(board)).fold(W::default(), W::max);
            candidates.push(Candidate { snake: Reverse(snake), moves, parent, board });
        });
    }

    /// Keeps the best boards of a layer, lists what follows them, and gives their number.
    fn follow_layer(&mut self, sum: u64, mut candidates: Vec<Candidate<W>>) -> u64 {
        let BeamSearch { rules, is_greedy, moves_to_beat, .. } = *self.search;
        candidates.par_sort_unstable();
        candidates.dedup_by_key(|candidate| candidate.snake);
        let largest = |board| Tile::from_exponent(self.expander.exponents(board).fold(1, u8::max));
        let finds = candidates.iter().map(|each| (largest(each.board), Reverse(each.moves), each.parent));
        let mut best = self.frontier.best.max(finds.max());

        let won_in = best.filter(|&(tile, ..)| tile >= rules.target).map(|(_, Reverse(moves), _)| moves);
        let limit = match (moves_to_beat, won_in) {
            (Some(moves), _) => moves.min(won_in.unwrap_or(moves)),
            // Where only the tile matters, one win is enough.
            (None, Some(_)) => 0,
            (None, None) => u64::MAX,
        };
        candidates.retain(|each| each.moves + moves_to_come(rules, sum) < limit);
        if moves_to_beat.is_some() {
            candidates.sort_by_key(|candidate| candidate.moves);
        }
        let nodes = self.frontier.beam.keep(candidates.iter().map(|each| (each.board, each.parent)));
        let kept = Vec::from_iter(nodes.zip(candidates));

        let tiles = rules.spawn.tiles_at(sum);
        for &tile in &tiles[if is_greedy { tiles.len() - 1 } else { 0 }..] {
            let spawned =
                kept.iter().map(|(node, each)| (tile.min(rules.target), Reverse(each.moves), *node));
            best = best.max(spawned.max());
            if tile >= rules.target {
                continue;
            }
            let follow = |chunk: &[(u32, Candidate<W>)]| {
                let mut next = Vec::new();
                for &(node, Candidate { board, moves, .. }) in chunk {
                    for (cell, _) in self.expander.placements(board, sum).filter(|&(_, each)| each == tile) {
                        self.add_moves(board.with(cell, tile.exponent()), moves + 1, node, &mut next);
                    }
                }
                next
            };
            let next: Vec<_> = kept.par_chunks(16).flat_map_iter(follow).collect();
            self.frontier.spent += next.len() as u64;
            if !next.is_empty() {
                self.frontier.waiting.entry(sum + tile.value()).or_default().extend(next);
            }
        }
        self.frontier.best = best;
        kept.len() as u64
    }

    fn best_game(&self) -> Option<LuckyGame> {
        let (tile, Reverse(moves), last) = self.frontier.best?;
        let path = self.frontier.beam.path(last).map(|board| board.unpack(self.search.rules.shape));
        let mut afterstates = Vec::from_iter(path);
        Some(LuckyGame { tile, moves, start: afterstates.pop()?, afterstates })
    }
}
