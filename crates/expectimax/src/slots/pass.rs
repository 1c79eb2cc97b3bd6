//! Values the layers from the top down, and saves those that are held.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rules::{Grid, Loss, Move, Player};
use runtime::Vectors;
use runtime::control::{Control, Pause, Step, Work};
use runtime::error::Result;
use serde::{Deserialize, Serialize};
use store::{Folder, Part};

use super::frame::{FAR, Frame, MIDDLE, NEAR, PARTS, Purpose};
use super::kernel::{Above, Scratch};
use super::layer::{FIRST_SLOT, Layer, Value};
use super::look_up::Slots;
use super::roster::{Roster, roster};
use super::space::SlotSpace;
use crate::per_thread::PerThread;
use crate::problem::{Goal, Problem};
use crate::value::{Objective, Probability, Score, Sum, Worth, better};

/// A thread takes about this many slots at a time, so that their sums stay in its second cache.
const SLOTS_A_TASK: usize = 1 << 15;
/// Each task makes groups of the middle and far parts, which must be repaid.
const LEAST_ROWS_A_TASK: usize = 64;
/// A checkpoint can be gigabytes, so the next waits until this many times as long has gone into work.
const WORK_PER_SAVE: u32 = 30;

/// How far the pass is. It is stored by its field names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SlotSnapshot {
    /// How many layers are valued, from the top down, and their slots.
    pub layers_done: usize,
    pub slots_done: u64,
    pub widest_layer: u64,
    /// The layers that are held, by their sums. Each is a value for every slot, as little-endian `u64`.
    held: Vec<(u64, Part)>,
    /// The start states that are valued so far: their number, their weight, and the sum of their weighted values.
    openings: u64,
    opening_weight: f64,
    opening_sum: [f64; 2],
    /// Before any allowance for rounding.
    pub answer: Option<Worth>,
}

impl SlotSnapshot {
    pub fn parts(&self) -> Vec<Part> {
        self.held.iter().map(|(_, part)| part.clone()).collect()
    }

    /// On the relative error of the answer.
    pub fn rounding_bound(&self, problem: &Problem) -> f64 {
        // The mean over a random player's moves rounds no more often than one more layer does.
        let means = if problem.rules.player == Player::Random { 2 } else { 1 };
        problem.rounding_bound(means * self.layers_done, self.openings)
    }
}

/// Goes on from the snapshot until it has its answer. A pause loses only the layer in hand.
pub fn solve_by_slots(
    problem: &Problem,
    space: &SlotSpace,
    snapshot: SlotSnapshot,
    (folder, control, vectors): (&Folder, &Control, Vectors),
    commit: &mut dyn FnMut(&SlotSnapshot) -> Result<()>,
) -> Work<()> {
    control.check_stop()?;
    control.check_memory(space.memory_bytes(rayon::current_num_threads() as u64))?;
    control.progress.begin("solving every board".into(), snapshot.slots_done, Some(space.slots()));
    let purpose = if problem.goal == Goal::Score { Purpose::Score } else { Purpose::Probability };
    let frames = Frame::all(problem.rules.shape, space.digits, purpose);
    let rosters = frames.iter().map(|frame| roster(frame, open_cells(problem, frame))).collect();
    let pass =
        Pass { problem, space, folder, control, vectors, frames, rosters, snapshot, held: BTreeMap::new() };
    if problem.goal == Goal::Score { pass.run::<Score>(commit) } else { pass.run::<Probability>(commit) }
}

struct Pass<'a> {
    problem: &'a Problem,
    space: &'a SlotSpace,
    folder: &'a Folder,
    control: &'a Control,
    vectors: Vectors,
    frames: Vec<Frame>,
    rosters: Vec<Roster>,
    snapshot: SlotSnapshot,
    /// By their sums. A layer that has no slots is not among them.
    held: BTreeMap<u64, Layer>,
}

impl Pass<'_> {
    fn run<O: Objective<1>>(mut self, commit: &mut dyn FnMut(&SlotSnapshot) -> Result<()>) -> Work<()> {
        self.load::<O>()?;
        self.control.restart_checkpoint_timer();
        let scratch = PerThread::<Scratch>::new();
        let mut spare = None;
        let mut saving = Duration::ZERO;
        let mut saved_at = Instant::now();
        while let Some(&sum) = self.space.sums.get(self.snapshot.layers_done) {
            let step = self.solve::<O>(sum, &mut spare, &scratch).and_then(|()| self.control.check_pause());
            if step.is_ok()
                || step == Err(Pause::CheckpointDue) && saved_at.elapsed() < WORK_PER_SAVE * saving
            {
                continue;
            }
            let started = Instant::now();
            self.save()?;
            commit(&self.snapshot)?;
            self.control.restart_checkpoint_timer();
            saving = started.elapsed();
            saved_at = Instant::now();
            step.or_else(|pause| if pause == Pause::CheckpointDue { Ok(()) } else { Err(pause) })?;
        }
        self.add_openings::<O>(|start, problem| problem.rules.is_won(start));
        let value = Sum::from_terms(self.snapshot.opening_sum).mean::<O>(self.snapshot.opening_weight);
        self.snapshot.answer = O::worth(value, &self.problem.rules);
        self.snapshot.held.clear();
        Ok(commit(&self.snapshot)?)
    }

    /// Values one layer and the start states of its sum, and puts aside a layer that is then needed no longer.
    fn solve<O: Objective<1>>(
        &mut self,
        sum: u64,
        spare: &mut Option<Layer>,
        scratch: &PerThread<Scratch>,
    ) -> Step<()> {
        let rules = &self.problem.rules;
        let slots = self.space.slots_at(sum);
        self.control.progress.describe(format!("sum {sum}"));
        if slots > 0 {
            let mut layer = spare.take().unwrap_or_else(|| self.new_layer::<O>());
            self.fill::<O>(sum, &mut layer, scratch)?;
            self.held.insert(sum, layer);
        }
        if rules.start_sums().contains(&sum) {
            self.add_openings::<O>(|start, problem| start.sum() == sum && !problem.rules.is_won(start));
        }
        let reach = (self.space.held - 1) * rules.spawn.smallest().value();
        if let Some(outgrown) = self.held.split_off(&(sum + reach)).into_values().next() {
            *spare = Some(outgrown);
        }
        self.snapshot.layers_done += 1;
        self.snapshot.slots_done += slots;
        self.snapshot.widest_layer = self.snapshot.widest_layer.max(slots);
        Ok(())
    }

    /// With room for the widest layer. The system gives it memory only as it is written.
    fn new_layer<O: Objective<1>>(&self) -> Layer {
        let mut values = vec![[0]; FIRST_SLOT as usize + self.space.widest_layer() as usize];
        values[..FIRST_SLOT as usize].copy_from_slice(&Layer::lost::<O>().values);
        Layer { starts: Vec::new(), values }
    }

    fn fill<O: Objective<1>>(&self, sum: u64, layer: &mut Layer, scratch: &PerThread<Scratch>) -> Step<()> {
        let rules = &self.problem.rules;
        let lost = Layer::lost::<O>();
        let tiles = self.problem.tiles_at(sum);
        let spawn = |&tile: &rules::Tile| {
            (
                self.space.digits.of(tile),
                rules.spawn.share(tile),
                self.held.get(&(sum + tile.value())).unwrap_or(&lost),
            )
        };
        let winning = rules.spawn.tiles_at(sum)[tiles.len()..].iter().map(|&tile| rules.spawn.share(tile));
        let above = Above {
            frames: &self.frames,
            rosters: &self.rosters,
            spawns: tiles.iter().map(spawn).collect(),
            winning: winning.reduce(|a, b| a + b),
            loses_when_full: rules.loss == Loss::BoardFull,
            moves_at_random: rules.player == Player::Random,
        };
        let blocks = layer.lay_out(&self.frames, self.in_units(sum));
        let mut rest = &mut layer.values[FIRST_SLOT as usize..];
        let mut tasks = Vec::new();
        for block in &blocks {
            let row = block.sizes[MIDDLE] * block.sizes[FAR];
            let rows = (SLOTS_A_TASK / row).max(LEAST_ROWS_A_TASK);
            for first in (0..block.sizes[NEAR]).step_by(rows) {
                let nears = first..block.sizes[NEAR].min(first + rows);
                let values = rest.split_off_mut(..nears.len() * row).expect("the slots were counted");
                tasks.push((block, nears, values));
            }
        }
        tasks.into_par_iter().try_for_each(|(block, nears, values)| {
            self.control.check_stop()?;
            let scratch = &mut scratch.get_or_default().borrow_mut();
            self.vectors.run(
                #[inline(always)]
                || above.solve::<O>(block, nears, values, scratch),
            );
            self.control.progress.advance(values.len() as u64);
            Ok(())
        })
    }

    fn add_openings<O: Objective<1>>(&mut self, is_due: impl Fn(&Grid, &Problem) -> bool) {
        let rules = &self.problem.rules;
        let _: ControlFlow<()> = rules.for_each_start(|start| {
            if is_due(&start, self.problem) {
                // Every set of cells is as likely as any other, and so is every order of a sequence's tiles.
                let shares =
                    start.tiles().filter(|_| rules.from.is_none()).map(|tile| rules.spawn.share(tile));
                let weight = shares.product();
                let value = self.state_value::<O>(&start);
                let mut sum = Sum::of::<O>(value, weight);
                sum.add(Sum::from_terms(self.snapshot.opening_sum));
                self.snapshot.opening_sum = sum.terms();
                self.snapshot.opening_weight += weight;
                self.snapshot.openings += 1;
            }
            ControlFlow::Continue(())
        });
    }

    fn state_value<O: Objective<1>>(&self, state: &Grid) -> Value {
        let rules = &self.problem.rules;
        if rules.is_won(state) {
            return O::WON;
        }
        let lost = Layer::lost::<O>();
        let layer = self.held.get(&state.sum()).unwrap_or(&lost);
        let value = |towards: Move| {
            let after = state.slide(towards).filter(|_| !rules.is_lost_by_filling(state))?;
            let frame = self.frames.iter().position(|frame| frame.ways.contains(&towards)).unwrap_or(0);
            let codes = self.frames[frame].codes(state, towards);
            let landings = PARTS.map(|part| self.frames[frame].moves(part).landings[codes[part] as usize][0]);
            let value = layer.values[Slots::new(&self.frames, frame, layer).find_one(landings) as usize];
            Some(O::with_gain(value, state.gain(&after) as f64))
        };
        let values = Vec::from_iter(Move::ALL.into_iter().filter_map(value));
        if rules.player != Player::Random || values.is_empty() {
            return values.into_iter().fold([0], better);
        }
        let mut total = Sum::ZERO;
        values.iter().for_each(|&value| total.add(Sum::of::<O>(value, 1.0)));
        total.mean::<O>(values.len() as f64)
    }

    fn save(&mut self) -> Result<()> {
        let mut parts = BTreeMap::from_iter(std::mem::take(&mut self.snapshot.held));
        for (&sum, layer) in &self.held {
            let values = &layer.values[FIRST_SLOT as usize..][..self.space.slots_at(sum) as usize];
            let write = || self.folder.write_part(|out| out.write_all(bytemuck::cast_slice(values)));
            self.snapshot.held.push((sum, parts.remove(&sum).map_or_else(write, Ok)?));
        }
        Ok(())
    }

    fn load<O: Objective<1>>(&mut self) -> Result<()> {
        for (sum, part) in &self.snapshot.held {
            let mut layer = self.new_layer::<O>();
            layer.lay_out(&self.frames, self.in_units(*sum));
            let values = &mut layer.values[FIRST_SLOT as usize..][..self.space.slots_at(*sum) as usize];
            self.folder.read_part(part, |input| input.read_exact(bytemuck::cast_slice_mut(values)))?;
            self.held.insert(*sum, layer);
        }
        Ok(())
    }

    fn in_units(&self, sum: u64) -> u32 {
        (sum / self.space.digits.smallest.value()) as u32
    }
}

/// For each part, the cells in which a tile can appear, a bit for each.
fn open_cells(problem: &Problem, frame: &Frame) -> [u8; 3] {
    let rules = &problem.rules;
    PARTS.map(|part| {
        let is_open = |&cell: &usize| {
            let (line, place) = frame.locate(part, cell);
            rules.may_spawn_in(rules.shape.cell(frame.ways[0], line, place))
        };
        (0..frame.members(part).cells()).filter(is_open).fold(0, |cells, cell| cells | 1 << cell)
    })
}
