//! What every rank has and does during a pass.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use checker::solver::Solver;
use rayon::prelude::*;
use runtime::Vectors;
use runtime::cluster::Cluster;
use runtime::control::{Control, Stop, Work, lock};
use runtime::error::{Error, Result};

use super::judge::Judge;
use super::messages::{
    Decision, Finished, Partial, Request, Sliced, WantedBits, decode, encode, pack_blocks, unpack_blocks,
    unwrap,
};
use crate::cost::Budget;
use crate::game::{Census, Game};
use crate::kernel::{Job, Scratch, Slice, Tables, join};
use crate::layers::{Content, Layer, Summary, Window};
use crate::layout::{Bits, MatrixKey};
use crate::places::second_solver_game;

/// The blocks that follow a wanted one fill at most this part of the asker's cache, and at most 4 MiB.
const READS_A_CACHE: usize = 64;
const MOST_CACHE_BYTES: u64 = 256 << 20;

/// Spoils a matrix, as a bug in the kernel might.
#[cfg(test)]
pub type Fault = Box<dyn Fn(&crate::layout::Layout, MatrixKey, Bits) -> Bits + Send + Sync>;

pub struct Rank {
    number: usize,
    cluster: Option<Arc<dyn Cluster>>,
    pub tables: Tables,
    pub census: Census,
    pub window: Window,
    pub vectors: Vectors,
    budget: Mutex<Budget>,
    pub solver: Solver,
    scratch: Mutex<Scratch>,
    in_audit: Mutex<Option<Layer>>,
    /// Lets a test spoil each matrix before it is summed up and stored.
    #[cfg(test)]
    pub fault: Mutex<Option<Fault>>,
}

impl Rank {
    pub fn new(
        game: Game,
        folder: &Path,
        budget: Budget,
        vectors: Vectors,
        cluster: Option<Arc<dyn Cluster>>,
    ) -> Result<Self> {
        let (number, others) = (cluster.as_ref().map_or(0, |cluster| cluster.rank()), cluster.clone());
        let fetch = move |rank, id| {
            let cluster = others.as_ref().expect("only a cluster has other ranks");
            match unwrap(rank, cluster.call(rank, encode(&Request::Read(id))))
                .and_then(|bytes| unpack_blocks(&bytes))
            {
                Ok(blocks) => Ok(blocks),
                Err(Stop::Failed(error)) => Err(error),
                Err(Stop::Paused(_)) => unreachable!("reading a block never pauses"),
            }
        };
        Ok(Self {
            number,
            cluster,
            solver: Solver::new(second_solver_game(&game.rules, game.pass)).map_err(Error::Failed)?,
            in_audit: Mutex::default(),
            census: Census::new(&game),
            window: Window::new(game.clone(), vectors, folder, &budget, Box::new(fetch)),
            tables: Tables::new(game, vectors, folder, budget.table_bytes),
            vectors,
            budget: Mutex::new(budget),
            scratch: Mutex::new(Scratch::new(budget.scratch_bytes)),
            #[cfg(test)]
            fault: Default::default(),
        })
    }

    pub fn budget(&self) -> Budget {
        *lock(&self.budget)
    }

    pub fn answer(&self, request: Request, control: &Control) -> Work<Vec<u8>> {
        let store = &self.window.store;
        match request {
            Request::Begin(_) | Request::Interrupt => {}
            Request::InOrder(requests) => {
                return requests.into_iter().try_fold(Vec::new(), |_, request| self.answer(request, control));
            }
            Request::Budget(budget) => {
                *lock(&self.scratch) = Scratch::new(budget.scratch_bytes);
                self.tables.keep_to(budget.table_bytes);
                self.window.keep_to(&budget)?;
                *lock(&self.budget) = budget;
            }
            Request::End => {
                lock(&self.scratch).free();
                self.tables.clear();
                self.window.drop_copies();
            }
            Request::Open(files) => {
                let faults = files
                    .into_iter()
                    .map(|(file, seal)| store.open(file, seal).err().map(|error| error.to_string()));
                return Ok(encode(&Vec::from_iter(faults)));
            }
            Request::Files { mut holders, listed } => {
                let is_own = |file| holders.get(&file) == Some(&self.number);
                store.keep_only(is_own, |file| holders.contains_key(&file) || listed.contains(&file))?;
                holders.retain(|_, &mut holder| holder != self.number);
                self.window.set_holders(holders);
            }
            Request::AddLayer(layer) => self.window.add(layer),
            Request::DropLayersAbove(sum) => self.window.drop_above(sum),
            Request::Decide { sum, slices, file, partial_file } => {
                return Ok(encode(&self.decide(sum, slices, [file, partial_file], control)?));
            }
            Request::Join { sum, matrices, file } => {
                return Ok(encode(&self.join(sum, matrices, file, control)?));
            }
            Request::Seal(files) => {
                return Ok(encode(
                    &files.into_iter().map(|file| store.seal(file)).collect::<Result<Vec<_>>>()?,
                ));
            }
            Request::Read(_) | Request::LookUp(_) => return self.serve(request),
            Request::Audit(layer) => {
                if self.budget().audit_takes_scratch {
                    lock(&self.scratch).free();
                }
                *lock(&self.in_audit) = layer;
            }
            Request::Judge { lots, are_candidates } => {
                let layer = lock(&self.in_audit);
                let layer = layer.as_ref().ok_or_else(not_begun)?;
                let Self { tables, window, solver, .. } = self;
                // Neither the audit nor the next layers then have to wait for another rank.
                if self.budget().mirrors {
                    window.mirror(layer)?;
                }
                let mut above = window.layers();
                above
                    .retain(|above| layer.sum < above.sum && above.sum <= tables.game.last_needed(layer.sum));
                let look_up = &|holder, wanted| self.look_up_at(holder, wanted);
                let judge = Judge { tables, window, solver, look_up, layer, above };
                return Ok(encode(&judge.judge(
                    &lots,
                    are_candidates,
                    self.budget().audit_boards,
                    control,
                )?));
            }
        }
        Ok(Vec::new())
    }

    /// Answers what any rank may ask of another. It must not run in the pool of threads that does this rank's own
    /// work, since those may all be waiting for the rank that asks.
    pub fn serve(&self, request: Request) -> Work<Vec<u8>> {
        let read_ahead = self.budget().fetched_bytes.min(MOST_CACHE_BYTES) as usize / READS_A_CACHE;
        match request {
            Request::Read(id) => Ok(pack_blocks(&self.window.store.get_from(id, read_ahead)?)),
            Request::LookUp(wanted) => Ok(encode(&self.look_up_at(None, wanted)?)),
            _ => Err(not_begun()),
        }
    }

    /// `None` stands for this rank.
    fn look_up_at(&self, holder: Option<usize>, wanted: WantedBits) -> Work<Vec<Vec<bool>>> {
        if let Some((rank, cluster)) = holder.zip(self.cluster.as_ref()) {
            return decode(&unwrap(rank, cluster.call(rank, encode(&Request::LookUp(wanted))))?);
        }
        self.in_parallel(wanted, |(id, places)| {
            let bits = self.window.get(Content::Mixed(id))?;
            Ok(places
                .into_iter()
                .map(|(row, column)| bits.row(row as usize).is_safe(column as usize))
                .collect())
        })
    }

    /// The audit samples a layer as if it were so many times as large.
    pub fn audit_scale(&self, sum: u64) -> u64 {
        let materials = self.tables.game.materials(sum);
        let boards: u64 = materials.iter().map(|material| self.census.boards(material.weight)).sum();
        self.budget().least_sampled_boards.div_ceil(boards.max(1)).max(1)
    }

    /// For matrices of the layer with this sum, which go into `file`.
    pub fn finisher(&self, sum: u64, file: u32) -> Finisher<'_> {
        Finisher { rank: self, sum, file, audit_scale: self.audit_scale(sum), finished: Mutex::default() }
    }

    fn decide(
        &self,
        sum: u64,
        slices: Vec<Slice>,
        [file, partial_file]: [u32; 2],
        control: &Control,
    ) -> Work<Decision> {
        let (finisher, partials, started) =
            (self.finisher(sum, file), Mutex::new(Vec::new()), Instant::now());
        let sink = |slice: &Slice, halfway: Vec<(MatrixKey, Bits)>| {
            if slice.is_whole() {
                return finisher.join(halfway);
            }
            for (key, bits) in halfway {
                let content = self.window.put(partial_file, &bits)?;
                lock(&partials).push(Partial { key, weights: slice.weights.clone(), content });
            }
            Ok(())
        };
        let job = Job::new(&self.tables, &self.window, control, self.vectors, self.budget().threads, sum);
        let spent = job.decide(slices, &self.census, &mut lock(&self.scratch), &sink)?;
        let (finished, partials) = (finisher.finished(), std::mem::take(&mut *lock(&partials)));
        Ok(Decision { finished, partials, spent, seconds: started.elapsed().as_secs_f64() })
    }

    fn join(&self, sum: u64, matrices: Vec<Vec<Sliced>>, file: u32, control: &Control) -> Work<Finished> {
        let finisher = self.finisher(sum, file);
        let gather = |(key, parts): Sliced| {
            let [rows, columns] = self.tables.layout.sides(key);
            let parts = parts.into_iter().map(|part| self.window.get(part)).collect::<Result<_>>()?;
            Ok((key, Bits::common(rows.count, columns.count, parts)))
        };
        self.in_parallel(matrices, |flips| {
            control.check_stop()?;
            Ok(finisher.join(flips.into_iter().map(gather).collect::<Result<_>>()?)?)
        })?;
        Ok(finisher.finished())
    }

    /// On no more threads than the memory allows.
    fn in_parallel<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> Work<U> + Sync + Send,
    ) -> Work<Vec<U>> {
        let is_limited = self.budget().threads < rayon::current_num_threads();
        let least = if is_limited { items.len().div_ceil(self.budget().threads) } else { 1 };
        items.into_par_iter().with_min_len(least.max(1)).map(work).collect()
    }
}

/// Stores matrices that are decided, and notes what the index and the digest need of them.
pub struct Finisher<'a> {
    rank: &'a Rank,
    sum: u64,
    file: u32,
    audit_scale: u64,
    finished: Mutex<Finished>,
}

impl Finisher<'_> {
    fn join(&self, halfway: Vec<(MatrixKey, Bits)>) -> Result<()> {
        let Rank { tables, vectors, .. } = self.rank;
        join(tables, *vectors, self.sum, halfway).try_for_each(|(key, bits)| self.add(key, bits))
    }

    pub fn add(&self, key: MatrixKey, bits: Bits) -> Result<()> {
        let (rank, layout) = (self.rank, &self.rank.tables.layout);
        #[cfg(test)]
        let bits = lock(&rank.fault).as_ref().map_or(bits.clone(), |fault| fault(layout, key, bits));
        let (content, mut hashes) = (rank.window.put(self.file, &bits)?, Vec::new());
        let summary =
            Summary::new(layout, rank.vectors, key, (&bits, content), self.audit_scale, &mut hashes);
        let mut finished = lock(&self.finished);
        finished.matrices.push(summary);
        finished.hashes.extend(hashes);
        Ok(())
    }

    pub fn finished(self) -> Finished {
        std::mem::take(&mut lock(&self.finished))
    }
}

pub fn not_begun() -> Stop {
    Error::Failed("it was asked to work before a sweep began".into()).into()
}
