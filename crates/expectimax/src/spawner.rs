//! From the keys of afterstates, through their spawns, to the keys of the moves.

use super::frames::{frame_bit, frames};
use super::game::{Game, Goal};
use super::kernel::{Kernel, LANES, Moves};
use rules::board::{Permutation, Word};
use runtime::Vectors;

use rules::{Loss, Shape, Tile};

struct Frame<W> {
    kernel: Kernel,
    /// The lowest bit of each cell that can take a spawn.
    spawn_cells: W,
}

pub struct Spawner<W> {
    frames: Vec<Frame<W>>,
    /// From the second frame to the first.
    transpose: Permutation<W>,
}

/// The *spots* of a batch, which are the cells that can take a spawn, and the moves after one tile in each.
#[derive(Default)]
pub struct Spawns<W> {
    /// By spot: the place of its afterstate in the batch, its key, and ones in its cell.
    pub owners: Vec<u32>,
    keys: Vec<W>,
    cells: Vec<W>,
    states: Vec<W>,
    pub moves: Moves<W>,
}

impl<W: Word> Spawner<W> {
    pub fn new(Game { rules, goal }: &Game, vectors: Vectors) -> Self {
        let shape = rules.shape;
        let frame = |(frame, wall)| {
            let (lines, length) = shape.lines(wall);
            let may_spawn = |at: usize| rules.may_spawn_in(shape.cell(wall, at / length, at % length));
            let kernel = Kernel {
                lines,
                length,
                frame,
                target: rules.target.exponent(),
                loses_when_full: rules.loss == Loss::BoardFull,
                scores: *goal == Goal::Score,
                vectors,
            };
            Frame {
                kernel,
                spawn_cells: (0..shape.cells())
                    .fold(W::default(), |cells, at| cells.with(at, may_spawn(at).into())),
            }
        };
        let transposed = Vec::from_iter(
            (0..shape.cells()).map(|at| at % shape.rows() * shape.columns() + at / shape.rows()),
        );
        Self {
            frames: frames(shape).into_iter().enumerate().map(frame).collect(),
            transpose: Permutation::new(&transposed),
        }
    }

    pub fn vectors(&self) -> Vectors {
        self.frames[0].kernel.vectors
    }

    /// The shape of [`Self::board`].
    pub fn shape(&self) -> Shape {
        let Kernel { lines, length, .. } = self.frames[0].kernel;
        Shape::new(lines, length).expect("it is the board's, turned")
    }

    fn frame_of(&self, key: W) -> usize {
        usize::from(self.frames.len() == 2 && key >= frame_bit(1))
    }

    /// One of the afterstate's turns, as a board of the first frame's shape.
    #[inline]
    pub fn board(&self, key: W) -> W {
        if self.frame_of(key) == 0 { key } else { self.transpose.apply(key ^ frame_bit(1)) }
    }

    /// Cuts ascending keys into batches of one frame each.
    pub fn batches<'a>(&self, keys: &'a [W], size: usize) -> impl Iterator<Item = &'a [W]> + use<'a, W> {
        let (first, second) = keys.split_at(keys.partition_point(|&key| self.frame_of(key) == 0));
        first.chunks(size).chain(second.chunks(size))
    }

    /// The first spot of every afterstate, then the second of those that have two, and so on.
    pub fn find_spots(&self, batch: &[W], Spawns { owners, keys, cells, .. }: &mut Spawns<W>) {
        let spawn_cells = self.frames[self.frame_of(batch[0])].spawn_cells;
        owners.clear();
        keys.clear();
        owners.extend(0..batch.len() as u32);
        keys.extend(batch);
        cells.resize(batch.len(), W::default());
        self.vectors().run(
            #[inline(always)]
            || {
                // Until the end, `cells` has a bit for each spot from this one on.
                for (empty, &key) in cells.iter_mut().zip(batch) {
                    *empty = spawn_cells
                        ^ (spawn_cells & (1..W::CELL_BITS).fold(key, |taken, bit| taken | key >> bit));
                }
                let but_first = |empty: W| empty & (empty - W::from(1));
                let mut round = 0..batch.len();
                while !round.is_empty() {
                    owners.resize(round.end + round.len(), 0);
                    cells.resize(round.end + round.len(), W::default());
                    let (owners_so_far, next_owners) = owners.split_at_mut(round.end);
                    let ((cells_so_far, next_cells), mut count) = (cells.split_at_mut(round.end), 0);
                    for (&owner, &empty) in
                        owners_so_far[round.start..].iter().zip(&cells_so_far[round.start..])
                    {
                        (next_owners[count], next_cells[count]) = (owner, but_first(empty));
                        count += usize::from(but_first(empty) != W::default());
                    }
                    round = round.end..round.end + count;
                }
                owners.truncate(round.end);
                cells.truncate(round.end);
                for cell in cells.iter_mut() {
                    let first = *cell ^ but_first(*cell);
                    *cell = (1..W::CELL_BITS).fold(first, |ones, bit| ones | first << bit);
                }
            },
        );
        keys.extend(owners[batch.len()..].iter().map(|&owner| batch[owner as usize]));
    }

    /// Makes a state of each spot, and finds its moves.
    pub fn spawn(&self, tile: Tile, Spawns { keys, cells, states, moves, .. }: &mut Spawns<W>) {
        let frame = &self.frames[self.frame_of(keys[0])];
        let in_every_cell =
            (0..tile.exponent()).fold(W::default(), |tiles, _| tiles.wrapping_add(frame.spawn_cells));
        states.clear();
        states.extend(keys.iter().zip(cells).map(|(&key, cell)| key | *cell & in_every_cell));
        states.resize(keys.len().next_multiple_of(LANES), W::default());
        frame.kernel.slide(states, moves);
    }
}
