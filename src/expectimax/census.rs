//! Counts a layer's states and afterstates up to every symmetry, which keys alone do not.

use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::forward::Inflow;
use super::frames;
use super::gather::{Sink, Source};
use crate::board::{Mover, Word};
use crate::control::Work;
use crate::rules::{Loss, Move, Shape};
use crate::store::Shelf;

/// One board in this many is kept, to divide the next layer's work by.
const SAMPLE_STEP: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub states: u64,
    pub afterstates: u64,
    /// They are among the states.
    pub dead: u64,
}

pub struct Census<W> {
    shape: Shape,
    mover: Mover<W>,
    /// Each cell that can take a spawn, with where the symmetries put it, in bits.
    spawn_cells: Vec<(usize, [u8; 8])>,
    /// Of the last layer's states, and of its afterstates.
    samples: [Vec<W>; 2],
}

impl<W: Word> Census<W> {
    pub fn new(engine: &Engine<W>) -> Self {
        let (rules, shape) = (&engine.game.rules, engine.spawner.shape());
        let mover = Mover::new(shape, rules.target);
        // Turning a line changes neither the order of its cells nor which of them are on the border.
        let spawn_cells = (0..shape.cells()).filter(|&cell| rules.may_spawn_in(cell));
        let shifts =
            |cell| (cell, mover.images(W::default().with(cell, 1)).map(|image: W| image.lowest_bit() as u8));
        Self { shape, spawn_cells: spawn_cells.map(shifts).collect(), mover, samples: Default::default() }
    }

    pub fn tally(&mut self, engine: &Engine<W>, inflow: &Inflow<W>, shelf: &Shelf) -> Work<Tally> {
        let (rules, images) = (&engine.game.rules, self.mover.image_count());
        let states = |task: usize, sink: &mut Sink<W>| {
            let Some((tile, block)) = inflow.blocks.get(task) else {
                for (state, _) in inflow.openings[task - inflow.blocks.len()] {
                    let board = frames::turned(&state.unpack(rules.shape), frames::frames(rules.shape)[0]);
                    sink.take([self.mover.canonical(board)], [true]);
                }
                return Ok(());
            };
            let tile = W::from(tile.exponent().into());
            for key in block.read(&engine.log)? {
                let turns = self.mover.images(engine.spawner.board(key));
                for (_, shifts) in self.spawn_cells.iter().filter(|(cell, _)| turns[0].get(*cell) == 0) {
                    let spawned =
                        turns[..images].iter().zip(shifts).map(|(&turn, &shift)| turn | tile << shift.into());
                    sink.take([spawned.fold(W::low_ones(128), W::min)], [true]);
                }
            }
            Ok(())
        };
        let afterstates = |task: usize, sink: &mut Sink<W>| {
            for key in shelf.blocks[task].read(&engine.log)? {
                sink.take([self.mover.canonical(engine.spawner.board(key))], [true]);
            }
            Ok(())
        };
        let is_dead = |&state: &W| {
            (0..self.shape.cells()).fold(true, |is_full, cell| is_full & (state.get(cell) != 0))
                && (rules.loss == Loss::BoardFull
                    || [Move::Left, Move::Up]
                        .iter()
                        .all(|&towards| self.mover.slide(state, towards) == state))
        };
        let tasks = inflow.blocks.len() + inflow.openings.len();
        let source = Source { tasks, produce: &states, sample: &self.samples[0], size: inflow.size };
        let (states, dead, state_sample) = count(engine, &source, is_dead)?;
        let source = Source {
            tasks: shelf.blocks.len(),
            produce: &afterstates,
            sample: &self.samples[1],
            size: inflow.size / 4,
        };
        let (afterstates, _, afterstate_sample) = count(engine, &source, |_| false)?;
        self.samples = [state_sample, afterstate_sample];
        Ok(Tally { states, afterstates, dead })
    }
}

/// The size of the set, how many of it are marked, and a sample.
fn count<W: Word>(
    engine: &Engine<W>,
    source: &Source<W>,
    is_marked: impl Fn(&W) -> bool + Sync,
) -> Work<(u64, u64, Vec<W>)> {
    let (mut size, mut marked, mut sample) = (0, 0, Vec::new());
    let prepare = |boards: Vec<W>| {
        let sample: Vec<W> = boards.iter().copied().step_by(SAMPLE_STEP).collect();
        (boards.len(), boards.iter().filter(|board| is_marked(board)).count(), sample)
    };
    engine.gatherer.gather(source, prepare, |piece| {
        (size, marked) = (size + piece.0 as u64, marked + piece.1 as u64);
        sample.extend(piece.2);
        Ok(())
    })?;
    Ok((size, marked, sample))
}
