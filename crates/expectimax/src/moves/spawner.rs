//! The one way into move generation: from the keys of afterstates, through their spawns, to the keys of moves.

use rules::board::{Permutation, Word};
use rules::{Grid, Loss, Move, Tile};
use runtime::Vectors;

use super::frames::{self, frame_bit, frames};
use super::kernel::Kernel;
use super::line::Line;
use super::lists::{LANES, Spawns, lanes_of};
use super::upright::{Upright, tag_of};
use crate::problem::{Goal, Layout, Problem};
use crate::snapshot::LayerId;

pub struct Spawner<W> {
    keying: Keying<W>,
    /// One for each frame. Upright keys have one, which is the board as it lies.
    views: Vec<View<W>>,
    /// The kernel's settings that all views share. Each use fills in the rest from its view.
    kernel: Kernel<'static>,
    tag_bits: usize,
}

enum Keying<W> {
    /// With the way from the second frame to the first.
    Frames(Permutation<W>),
    Upright(Upright),
    Line(Line<W>),
}

struct View<W> {
    rows: usize,
    columns: usize,
    /// The lowest bit of each cell of a key that can take a spawn.
    spawn_cells: W,
}

/// What the cells of keys can hold, for numbering all the keys of a layer.
#[derive(Clone, Copy)]
pub struct KeyCells {
    pub count: usize,
    pub largest_exponent: u8,
    /// How many of them hold a large tile.
    pub large_tiles: u32,
    pub frames: usize,
}

impl<W: Word> Spawner<W> {
    pub fn new(problem: &Problem, vectors: Vectors) -> Self {
        let (rules, shape) = (&problem.rules, problem.rules.shape);
        let view = |wall: Move| {
            let (rows, columns) = shape.lines(wall);
            let cells = (0..shape.cells()).map(|at| shape.cell(wall, at / columns, at % columns));
            let free = cells.filter(|cell| problem.fixed_cells() >> cell & 1 == 0).enumerate();
            let spawn_cells =
                free.fold(W::default(), |all, (at, cell)| all.with(at, rules.may_spawn_in(cell).into()));
            View { rows, columns, spawn_cells }
        };
        let transposed = |at| at % shape.rows() * shape.columns() + at / shape.rows();
        let (keying, walls) = match problem.layout {
            Layout::Frames => {
                let transpose = Permutation::new(&Vec::from_iter((0..shape.cells()).map(transposed)));
                (Keying::Frames(transpose), frames(shape))
            }
            Layout::Upright => (Keying::Upright(Upright::new(problem)), vec![Move::Left]),
            Layout::Line => (Keying::Line(Line::new(problem)), vec![Move::Left]),
        };
        let kernel = Kernel {
            rows: 0,
            columns: 0,
            tag: 0,
            upright: None,
            target: rules.target.exponent(),
            loses_when_full: rules.loss == Loss::BoardFull,
            scores: problem.goal == Goal::Score,
            vectors,
        };
        Self { keying, views: walls.into_iter().map(view).collect(), kernel, tag_bits: problem.tag_bits() }
    }

    pub fn vectors(&self) -> Vectors {
        self.kernel.vectors
    }

    /// The layer and the key of an afterstate that the rules allow, by the plain rules.
    pub fn locate(&self, afterstate: &Grid, phase: usize) -> (LayerId, W) {
        match &self.keying {
            Keying::Frames(_) => (LayerId::of_sum(afterstate.sum()), frames::key(afterstate)),
            Keying::Upright(upright) => (LayerId::of_sum(afterstate.sum()), upright.key(afterstate, phase)),
            Keying::Line(line) => line.locate(afterstate, phase),
        }
    }

    /// `None` if keys are more than cells of four bits and a frame.
    pub fn key_cells(&self, problem: &Problem) -> Option<KeyCells> {
        let (rules, fixed) = (&problem.rules, problem.fixed_cells().count_ones());
        let start = rules.from.or(rules.first_seed());
        let cells = KeyCells {
            count: rules.shape.cells() - fixed as usize,
            largest_exponent: problem.largest_exponent(),
            large_tiles: start
                .map_or(0, |start| rules::formation::large_cells(&start).count_ones().saturating_sub(fixed)),
            frames: self.views.len(),
        };
        let has_other_tags = self.tag_bits > self.views.len() - 1;
        (W::CELL_BITS == 4 && !has_other_tags && problem.layout != Layout::Line).then_some(cells)
    }

    /// The packed board of a key, or one of its images.
    #[inline]
    pub fn board(&self, key: W) -> W {
        match &self.keying {
            Keying::Frames(transpose) if self.tag(key) == 1 => transpose.apply(key ^ frame_bit(1)),
            Keying::Upright(upright) => upright.board(key),
            _ => key,
        }
    }

    fn tag(&self, key: W) -> usize {
        tag_of(key, self.tag_bits)
    }

    fn view(&self, key: W) -> &View<W> {
        &self.views[self.tag(key).min(self.views.len() - 1)]
    }

    /// Cuts ascending keys into batches, in each of which all keys have the same tag.
    pub fn batches<'a>(&'a self, mut keys: &'a [W], size: usize) -> impl Iterator<Item = &'a [W]> {
        std::iter::from_fn(move || {
            let tag = self.tag(*keys.first()?);
            keys.split_off(..keys[..size.min(keys.len())].partition_point(|&key| self.tag(key) == tag))
        })
    }

    /// Lists the spots of a batch. Those of one afterstate are in the order of its cells.
    pub fn find_spots(&self, batch: &[W], spawns: &mut Spawns<W>) {
        match &self.keying {
            Keying::Line(line) => line.find_spots(batch, spawns),
            _ => self.find_empty_cells(batch, spawns),
        }
    }

    /// Lists the first empty cell of every afterstate, then the second of those that have two, and so on.
    /// That way no branch depends on the number of an afterstate's empty cells.
    fn find_empty_cells(&self, batch: &[W], Spawns { owners, keys, cells, .. }: &mut Spawns<W>) {
        let spawn_cells = self.view(batch[0]).spawn_cells;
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
                let (but_first, mut done) = (|empty: W| empty & (empty - W::from(1)), 0);
                while done < cells.len() {
                    let count = LANES.min(cells.len() - done);
                    let mut has_more = 0;
                    for (lane, &empty) in cells[done..][..count].iter().enumerate() {
                        has_more |= u64::from(but_first(empty) != W::default()) << lane;
                    }
                    let (mut more_owners, mut more_cells) = ([0; LANES], [W::default(); LANES]);
                    let (own_owners, own_cells) = (&owners[done..], &cells[done..]);
                    for (at, lane) in lanes_of(has_more).enumerate() {
                        more_owners[at % LANES] = own_owners[lane];
                        more_cells[at % LANES] = but_first(own_cells[lane]);
                    }
                    owners.extend(&more_owners[..has_more.count_ones() as usize]);
                    cells.extend(&more_cells[..has_more.count_ones() as usize]);
                    done += count;
                }
                for cell in cells.iter_mut() {
                    let first = *cell ^ but_first(*cell);
                    *cell = (1..W::CELL_BITS).fold(first, |ones, bit| ones | first << bit);
                }
            },
        );
        keys.extend(owners[batch.len()..].iter().map(|&owner| batch[owner as usize]));
    }

    /// Puts this tile on each spot of a batch from this layer, and finds the moves that follow.
    pub fn spawn(&self, layer: LayerId, tile: Tile, spawns: &mut Spawns<W>) {
        let upright = match &self.keying {
            Keying::Frames(_) => None,
            Keying::Upright(upright) => Some(upright),
            Keying::Line(line) => {
                return self.vectors().run(
                    #[inline(always)]
                    || line.spawn(layer, tile, spawns),
                );
            }
        };
        let Spawns { keys, cells, states, moves, .. } = spawns;
        let &View { rows, columns, spawn_cells } = self.view(keys[0]);
        let in_every_cell = W::narrow(spawn_cells.into() * u128::from(tile.exponent()));
        states.clear();
        states.extend(keys.iter().zip(cells).map(|(&key, cell)| key | *cell & in_every_cell));
        states.resize(keys.len().next_multiple_of(LANES), W::default());
        Kernel { rows, columns, tag: self.tag(keys[0]), upright, ..self.kernel }.slide(
            states,
            keys.len(),
            moves,
        );
    }
}
