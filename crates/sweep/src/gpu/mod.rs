//! A second kernel, for exact games of 4x4, which decides a whole layer at once on a GPU.
//!
//! It gives the same matrices as [`crate::kernel`], and the host digests, stores and audits them as ever.
//! The GPU holds the layer in hand *dense*: every board whose near half has an empty cell, as a matrix of the
//! layout. Of the layers above it *keeps* only the *results*, the boards that some move can give. Those are
//! about a third of all, since a full line with equal neighbours would have merged them.
//!
//! A word has a bit for each of 32 quadrants A, which form a bundle. For each bundle:
//!
//! 1. `turn` takes the lanes with each quadrant B, for left and right, and with each C, for up and down.
//!    It fetches the rows that those halves move to, and transposes them, so that a column is one word.
//! 2. `decide` takes each B, C and D. For each spawn in the near half it ORs four such words, one a move.
//! 3. `settle` transposes the outcome into rows.
//!
//! Then `flip` brings in the spawns of the far half, and `keep` copies the results.

mod bundle;
mod cuda;
mod device;
#[cfg(test)]
mod emulator;
mod halves;
mod quadrants;
mod stored;
mod tasks;

pub use cuda::{Cuda, gpu_name};
pub use device::Device;
#[cfg(test)]
pub use emulator::Emulator;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice};
use rayon::prelude::*;
use rules::{Loss, Player, SpawnCells};
use runtime::control::{Control, Work};
use runtime::error::Result;

use crate::game::{Game, Material, Standing};
use crate::layers::Window;
use crate::layout::{Bits, Layout, MatrixKey, Row};
use bundle::Bundles;
use device::Buffer;
use halves::Numbers;
use quadrants::{Codes, Run};
use stored::{Form, Matrix, Stored};
use tasks::{Kernel, Memory};

/// The tiles from 2 to 256. With one more, a layer would outgrow any GPU.
const MOST_CODES: u8 = 8;

pub struct Gpu {
    game: Game,
    device: Arc<dyn Device>,
    numbers: Numbers,
    bundles: Bundles,
    /// The addresses of the tables, and the buffers that hold them.
    memory: Memory,
    _tables: [Buffer; 5],
    tasks: Buffer,
    scratch: Buffer,
    dense: Stored,
    /// The sum of the layer that `dense` holds whole.
    decided: Option<u64>,
    /// The layers within one spawn of the next, by sum, and the room for others.
    kept: BTreeMap<u64, Stored>,
    unused: Vec<Stored>,
}

impl Game {
    /// Fails with the reason if only the processor can sweep this game.
    pub fn suits_a_gpu(&self) -> std::result::Result<(), &'static str> {
        let rules = &self.rules;
        if (rules.shape.rows(), rules.shape.columns()) != (4, 4) || self.pass.threshold.is_some() {
            Err("it takes only exact sweeps of 4x4")
        } else if self.pass.is_pruned {
            Err("it takes no pruned sweep")
        } else if rules.player != Player::Best
            || rules.loss == Loss::BoardFull
            || rules.spawn_cells == SpawnCells::Border
        {
            Err("it takes only the usual player, loss and spawn cells")
        } else if self.greatest_code() > MOST_CODES {
            Err("it tells apart at most eight tiles below the target")
        } else {
            Ok(())
        }
    }
}

impl Gpu {
    /// The game must suit a GPU. The room for its widest layers is taken now, so that a lack of it shows at once.
    pub fn new(game: &Game, layout: &Layout, device: Arc<dyn Device>) -> Result<Self> {
        let (halves, codes) = (layout.halves(2, 4), Codes { base: u32::from(game.greatest_code()) + 1 });
        let (mut numbers, runs, mut lists) = (Numbers::new(game, halves), Run::all(halves), Vec::new());
        let tables = numbers.tabulate(halves, &runs, codes, &mut lists);
        let spawns = game.rules.spawn.tiles().iter().filter(|&&tile| tile < game.top);
        let spawns = Vec::from_iter(spawns.map(|&tile| game.code(tile)));
        let bundles = Bundles::new((halves, &numbers), runs, codes, &spawns, &mut lists);
        let tables = [
            Buffer::holding(&device, &tables.moves)?,
            Buffer::holding(&device, &tables.far)?,
            Buffer::holding(&device, &tables.results)?,
            Buffer::holding(&device, &tables.bands)?,
            Buffer::holding(&device, &lists)?,
        ];
        let [moves, far, results, bands, lists] = tables.each_ref().map(|table| table.address);
        let (smallest, largest) = (game.rules.spawn.smallest().value(), game.rules.spawn.largest().value());
        let room = |form: Form| {
            let sums = 0..=((game.ceiling + largest) / game.unit.value()) as usize;
            let bytes = sums.map(|sum| form.bytes(&numbers, sum)).max().unwrap_or(0);
            Buffer::new(&device, bytes).map(|buffer| Stored::new(form, buffer))
        };
        let reach = largest.min(game.top.value()).div_ceil(smallest);
        Ok(Self {
            game: game.clone(),
            dense: room(Form::Dense)?,
            unused: (0..reach).map(|_| room(Form::Kept)).collect::<Result<_>>()?,
            numbers,
            bundles,
            memory: Memory { moves, far, results, bands, lists, ..Memory::default() },
            _tables: tables,
            tasks: Buffer::empty(&device),
            scratch: Buffer::empty(&device),
            decided: None,
            kept: BTreeMap::new(),
            device,
        })
    }

    /// Gives `sink` the stored matrices of these materials. The first call for a layer decides all of it.
    pub fn decide(
        &mut self,
        (sum, materials): (u64, &[Material]),
        above: &Window,
        control: &Control,
        sink: impl Fn(MatrixKey, Bits) -> Result<()> + Sync,
    ) -> Work<()> {
        if self.decided != Some(sum) {
            self.decide_layer(sum, above)?;
        }
        let weights = BTreeSet::from_iter(materials.iter().map(|material| material.weight));
        let mut matrices = Vec::from_iter(self.dense.placing(&self.numbers).matrices());
        matrices.retain(|matrix| matrix.key.is_stored() && weights.contains(&matrix.key.weight()));
        // The largest go first, so that the threads end together.
        matrices.sort_by_key(|matrix| std::cmp::Reverse(matrix.bytes()));
        matrices.into_iter().par_bridge().try_for_each(|matrix| {
            control.check_stop()?;
            Ok(sink(matrix.key, self.download(matrix)?)?)
        })
    }

    fn decide_layer(&mut self, sum: u64, above: &Window) -> Result<()> {
        self.decided = None;
        let spawns = Vec::from_iter(self.game.spawns_at(sum));
        let last_needed = sum + self.game.rules.spawn.largest().min(self.game.top).value();
        self.unused.extend(self.kept.split_off(&(last_needed + 1)).into_values());
        for sum in spawns.iter().map(|tile| sum + tile.value()) {
            if !self.kept.contains_key(&sum) {
                self.upload(sum, above)?;
                self.keep(sum)?;
            }
        }
        self.dense.arrange(&self.numbers, self.in_units(sum));
        self.decide_near_spawns(&Vec::from_iter(
            spawns.iter().map(|&tile| (self.game.code(tile), sum + tile.value())),
        ))?;
        self.run(Kernel::Flip, &self.dense.placing(&self.numbers).joins())?;
        for matrix in self.dense.placing(&self.numbers).matrices() {
            if self.game.standing(sum, matrix.key.weight()) == Standing::Outside {
                self.device.fill(matrix.address, matrix.bytes(), 0)?;
            }
        }
        self.unused.extend(self.kept.remove(&last_needed));
        self.keep(sum)?;
        self.decided = Some(sum);
        Ok(())
    }

    /// `sources` has the code of each spawn, and the sum that it leads to.
    fn decide_near_spawns(&mut self, sources: &[(u8, u64)]) -> Result<()> {
        let sources = sources.iter().map(|(code, sum)| (*code, self.kept[sum].placing(&self.numbers)));
        let (sources, dense) = (Vec::from_iter(sources), self.dense.placing(&self.numbers));
        let plans = self.bundles.all.par_iter().map(|bundle| self.bundles.plan(bundle, dense, &sources));
        let plans: Vec<_> = plans.filter(|plan| !plan.strips.is_empty()).collect();
        let lists = Vec::from_iter(plans.iter().flat_map(|plan| {
            [
                cast_slice(&plan.turns),
                cast_slice(&plan.strips),
                cast_slice(&plan.spawns),
                cast_slice(&plan.runs),
            ]
        }));
        let room = |list: &[u8]| list.len().next_multiple_of(16);
        self.tasks.make_room(lists.iter().map(|list| room(list)).sum())?;
        self.scratch
            .make_room(4 * plans.iter().map(|plan| plan.scratch_words as usize).max().unwrap_or(0))?;
        // A write would wait for the kernels before it, so all are made first.
        let (mut addresses, mut end) = (Vec::new(), self.tasks.address);
        for list in lists {
            self.device.write(end, list)?;
            addresses.push(end);
            end += room(list) as u64;
        }
        for (plan, &[turns, strips, spawns, runs]) in plans.iter().zip(addresses.as_chunks().0) {
            let memory = Memory { tasks: strips, spawns, runs, scratch: self.scratch.address, ..self.memory };
            if !plan.turns.is_empty() {
                self.device.launch(Kernel::Turn, plan.turns.len(), Memory { tasks: turns, ..memory })?;
            }
            self.device.launch(Kernel::Decide, plan.strips.len(), memory)?;
            self.device.launch(Kernel::Settle, plan.strips.len(), memory)?;
        }
        Ok(())
    }

    /// Copies the results of the dense layer, which has this sum.
    fn keep(&mut self, sum: u64) -> Result<()> {
        let mut kept = self.unused.pop().expect("there is room for each layer within one spawn");
        kept.arrange(&self.numbers, self.in_units(sum));
        let (keeps, flips) = kept.placing(&self.numbers).copies_from(self.dense.placing(&self.numbers));
        self.run(Kernel::Keep, &keeps)?;
        self.run(Kernel::Flip, &flips)?;
        self.kept.insert(sum, kept);
        Ok(())
    }

    fn run<T: Pod>(&mut self, kernel: Kernel, tasks: &[T]) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        self.tasks.hold(tasks)?;
        self.device.launch(kernel, tasks.len(), Memory { tasks: self.tasks.address, ..self.memory })
    }

    /// Makes the dense layer one that the GPU has not decided: past the horizon, or from before a pause.
    /// Materials that the pass does not hold read as lost. They are outside its limits, or no move leads to them.
    fn upload(&mut self, sum: u64, above: &Window) -> Result<()> {
        self.dense.arrange(&self.numbers, self.in_units(sum));
        self.device.fill(self.dense.address(), self.dense.bytes(), 0)?;
        let held = BTreeSet::from_iter(self.game.materials(sum).iter().map(|material| material.weight));
        let matrices = self.dense.placing(&self.numbers).matrices();
        matrices.filter(|matrix| held.contains(&matrix.key.weight())).par_bridge().try_for_each(|matrix| {
            let bits = match above.whole(sum, matrix.key)? {
                Bits::Lost => return Ok(()),
                Bits::Safe => return self.device.fill(matrix.address, matrix.bytes(), u8::MAX),
                mixed => mixed,
            };
            let mut words = vec![0; matrix.rows * matrix.stride()];
            for (row, words) in words.chunks_exact_mut(matrix.stride()).enumerate() {
                match bits.row(row) {
                    Row::Lost => {}
                    Row::Safe => words.fill(u64::MAX),
                    Row::Mixed(row) => words.copy_from_slice(&row[..matrix.stride()]),
                }
            }
            self.device.write(matrix.address, cast_slice(&words))
        })
    }

    fn download(&self, matrix: Matrix) -> Result<Bits> {
        let mut bits = None;
        self.device.read(matrix.address, matrix.rows * matrix.stride(), &mut |words| {
            let row = |row| Row::Mixed(&words[row * matrix.stride()..]);
            bits = Some(Bits::from_rows(matrix.rows, matrix.columns, row));
        })?;
        Ok(bits.expect("a read that succeeds lends its words"))
    }

    fn in_units(&self, sum: u64) -> usize {
        (sum / self.game.unit.value()) as usize
    }
}
