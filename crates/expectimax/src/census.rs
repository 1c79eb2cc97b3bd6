//! Counts a layer's states, up to symmetry. Values need only the afterstates, so nothing else lists them.

use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::forward::Inflow;
use super::frames;
use super::gather::{Recent, Sink, Source};
use rules::board::{Mover, Word};
use rules::{Loss, Move, Shape};
use runtime::control::Work;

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
    /// Of the last layer's states.
    sample: Vec<W>,
    recent: Recent<W, Vec<W>>,
}

impl<W: Word> Census<W> {
    pub fn new(engine: &Engine<W>) -> Self {
        let (rules, shape) = (&engine.game.rules, engine.spawner.shape());
        let mover = Mover::new(shape, rules.target);
        // Turning a line changes neither the order of its cells nor which of them are on the border.
        let spawn_cells = (0..shape.cells()).filter(|&cell| rules.may_spawn_in(cell));
        let shifts =
            |cell| (cell, mover.images(W::default().with(cell, 1)).map(|image: W| image.lowest_bit() as u8));
        Self {
            shape,
            spawn_cells: spawn_cells.map(shifts).collect(),
            mover,
            sample: Vec::new(),
            recent: Recent::new(),
        }
    }

    pub fn tally(&mut self, engine: &Engine<W>, inflow: &Inflow<W>, afterstates: u64) -> Work<Tally> {
        let (rules, images) = (&engine.game.rules, self.mover.image_count());
        let states = |task: usize, sink: &mut Sink<W>, states: &mut Vec<W>| {
            let Some((tile, block)) = inflow.blocks.get(task) else {
                for (state, _) in inflow.openings[task - inflow.blocks.len()] {
                    let board = frames::turned(&state.unpack(rules.shape), frames::frames(rules.shape)[0]);
                    sink.take(&[self.mover.canonical(board)]);
                }
                return Ok(());
            };
            let tile = W::from(tile.exponent().into());
            for key in block.read(&engine.log)? {
                let turns = self.mover.images(engine.spawner.board(key));
                for (_, shifts) in self.spawn_cells.iter().filter(|(cell, _)| turns[0].get(*cell) == 0) {
                    let spawned =
                        turns[..images].iter().zip(shifts).map(|(&turn, &shift)| turn | tile << shift.into());
                    states.push(spawned.fold(W::low_ones(128), W::min));
                }
            }
            sink.take(states);
            states.clear();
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
        let source =
            Source { tasks, produce: &states, sample: &self.sample, size: inflow.size, recent: &self.recent };
        let (mut tally, mut sample) = (Tally { afterstates, ..Tally::default() }, Vec::new());
        let count = |states: Vec<W>| {
            let sample: Vec<W> = states.iter().copied().step_by(SAMPLE_STEP).collect();
            (states.len() as u64, states.iter().filter(|state| is_dead(state)).count() as u64, sample)
        };
        engine.gatherer.gather(&source, count, |(states, dead, piece)| {
            (tally.states, tally.dead) = (tally.states + states, tally.dead + dead);
            sample.extend(piece);
            Ok(())
        })?;
        self.sample = sample;
        Ok(tally)
    }
}
