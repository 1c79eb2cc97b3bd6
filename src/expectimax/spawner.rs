//! From the keys of afterstates, through their spawns, to the keys of the moves.

use fearless_simd::Level;

use super::frames::{frame_bit, frames};
use super::game::{Game, Goal};
use super::kernel::{Kernel, LANES, Moves};
use crate::board::{Permutation, Word};
use crate::control::is_portable;
use crate::rules::{Loss, Shape, Tile};

const SPOTS_A_ROUND: usize = 2;

/// A cell that can take a spawn.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    /// The place of its afterstate among the keys.
    pub owner: u32,
    bit: u32,
}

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

/// Buffers, to be used again.
#[derive(Default)]
pub struct Spawns<W> {
    pub spots: Vec<Spot>,
    pub moves: Moves<W>,
    states: Vec<W>,
}

impl<W: Word> Spawner<W> {
    pub fn new(Game { rules, goal }: &Game) -> Self {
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
                level: if is_portable() { Level::baseline() } else { Level::new() },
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

    #[cfg(test)]
    pub fn portable(mut self) -> Self {
        self.frames.iter_mut().for_each(|frame| frame.kernel.level = Level::baseline());
        self
    }

    #[inline(always)]
    pub fn vectorised<R>(&self, work: impl FnOnce() -> R) -> R {
        self.frames[0].kernel.vectorised(work)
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

    /// By afterstate, then by cell.
    #[inline(never)]
    pub fn find_spots(&self, batch: &[W], spawns: &mut Spawns<W>) {
        let spawn_cells = self.frames[self.frame_of(batch[0])].spawn_cells;
        let (spots, mut count) = (&mut spawns.spots, 0);
        spots.resize(spots.capacity(), Spot::default());
        for (&key, owner) in batch.iter().zip(0..) {
            let taken = (1..W::CELL_BITS).fold(key, |taken, bit| taken | key >> bit);
            let mut empty = spawn_cells ^ (spawn_cells & taken);
            // Most boards are crowded, so one round serves, and the branch is foreseen.
            while empty != W::default() {
                if spots.len() < count + SPOTS_A_ROUND {
                    spots.resize(2 * count + LANES, Spot::default());
                }
                for spot in &mut spots[count..][..SPOTS_A_ROUND] {
                    *spot = Spot { owner, bit: (empty | frame_bit(1)).lowest_bit() as u32 };
                    count += usize::from(empty != W::default());
                    empty = empty & empty.wrapping_add(W::low_ones(128));
                }
            }
        }
        spots.truncate(count);
    }

    /// Makes a state of each spot, and finds its moves.
    #[inline(never)]
    pub fn spawn(&self, batch: &[W], tile: Tile, Spawns { spots, moves, states }: &mut Spawns<W>) {
        let tile = W::from(tile.exponent().into());
        states.clear();
        states.extend(spots.iter().map(|spot| batch[spot.owner as usize] | tile << spot.bit as usize));
        states.resize(spots.len().next_multiple_of(LANES), W::default());
        self.frames[self.frame_of(batch[0])].kernel.slide(states, moves);
    }
}
