//! Collects the keys that many tasks find into one sorted set, within a budget of memory.
//!
//! Usually all tasks are run, and the set comes straight from the threads' sinks. If the budget runs out or a
//! stop comes first, what they have found goes to a scratch file as a sorted *run*, and the runs are merged at
//! the end. So a stop loses no work, however large the set is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rules::board::Word;
use runtime::Vectors;
use runtime::control::{Pause, Step, Work};
use store::{BoardSet, EncodedBlock, Log};

use super::ordinals::{Numberer, Ordinals};
use super::sieve::Sieve;
use super::sink::{Marks, Sink, drain};
use crate::snapshot::Gathering;

const RUN_BLOCK: usize = 1024;
const MERGED_PIECE: usize = 1 << 15;
/// A sifted key's share of memory, in keys: lists that double as they grow, a second sieve, and the result.
const COPIES: usize = 8;

pub struct Gatherer<'a> {
    /// Fails when the work should be put aside.
    pub check_pause: &'a (dyn Fn() -> Step<()> + Sync),
    pub budget: u64,
    /// What the rest of the process holds.
    pub held: u64,
    pub scratch: &'a Path,
    pub vectors: Vectors,
}

/// The set that is to be gathered.
pub struct Source<'a, W> {
    pub tasks: usize,
    /// Puts the keys of one task into the sink.
    pub produce: &'a (dyn Fn(usize, &mut Sink<W>) -> Work<()> + Sync),
    /// Ascending keys that are spread as those of the set are likely to be, and its likely size.
    pub sample: &'a [W],
    pub size: u64,
    /// The tile sum of all its keys, and what may give them ordinals.
    pub sum: u64,
    pub numberer: &'a Numberer,
}

impl Gatherer<'_> {
    /// Cuts the set into ascending pieces, which `prepare` may see in any order and `consume` sees in turn.
    /// After a pause, a call with the same `gathering` goes on with the piece after the last one consumed.
    pub fn gather<W: Word, T: Send>(
        &self,
        source: &Source<W>,
        gathering: &mut Gathering,
        prepare: impl Fn(Vec<W>) -> T + Sync,
        mut consume: impl FnMut(T) -> Work<()>,
    ) -> Work<()> {
        // Half the budget is for bitmaps. The other half is for the pieces, at 8 bytes a key of a growing set.
        let threads = rayon::current_num_threads().min(source.tasks) as u64;
        let fits =
            |bytes: u64, words: u64| (bytes + 4 * words * threads).max(8 * source.size) <= self.budget / 2;
        let ordinals = source.numberer.number(source.sum, source.size, fits);
        let (mut sinks, mut step) = self.fill(source, ordinals.as_ref(), gathering)?;
        if gathering.runs.is_empty() && gathering.tasks_done == source.tasks {
            return drain(sinks, source.size, prepare).into_iter().try_for_each(consume);
        } else if gathering.tasks_done == 0 {
            return Ok(step?);
        }
        let log = Log::reopen(self.scratch, gathering.scratch_bytes)?;
        while !sinks.is_empty() {
            let (mut run, encode) = (BoardSet::default(), |keys: Vec<W>| {
                Vec::from_iter(keys.chunks(RUN_BLOCK).map(EncodedBlock::new))
            });
            drain(std::mem::take(&mut sinks), source.size, encode)
                .iter()
                .flatten()
                .try_for_each(|block| run.push(&log, block))?;
            gathering.runs.push(run.save(&log)?);
            if step.is_ok() {
                (sinks, step) = self.fill(source, ordinals.as_ref(), gathering)?;
            }
        }
        let merged = step
            .map_err(Into::into)
            .and_then(|()| self.merge(&log, gathering, |keys| consume(prepare(keys))));
        if merged.is_err() {
            gathering.scratch_bytes = log.sync()?;
        }
        merged
    }

    /// Runs tasks until they are done, the budget is spent, or a pause is due. There are no sinks if none ran.
    fn fill<'r, W: Word>(
        &self,
        source: &Source<W>,
        ordinals: Option<&'r Ordinals>,
        gathering: &mut Gathering,
    ) -> Work<(Vec<Sink<'r, W>>, Step<()>)> {
        let threads = rayon::current_num_threads().min(source.tasks - gathering.tasks_done);
        let room = self.budget as usize / (COPIES * size_of::<W>());
        let (next_task, held) = (AtomicUsize::new(gathering.tasks_done), AtomicUsize::new(0));
        let work = |_| {
            let mut sink = match ordinals {
                Some(ordinals) => Sink::Dense(Marks::new(ordinals, self.vectors)),
                None => {
                    let size = source.size.min(room as u64 / 4) as usize;
                    Sink::Sifted(Sieve::new(source.sample, size, threads, self.vectors))
                }
            };
            // A task that has been taken is finished, so those that are done are always the first ones.
            while held.load(Relaxed) <= room {
                if let Err(pause) = (self.check_pause)() {
                    return Ok((sink, Err(pause)));
                }
                let (task, before) = (next_task.fetch_add(1, Relaxed), sink.held());
                if task >= source.tasks {
                    break;
                }
                (source.produce)(task, &mut sink)?;
                held.fetch_add(sink.held() - before, Relaxed);
            }
            Ok((sink, Ok(())))
        };
        let ends = (0..threads).into_par_iter().with_max_len(1).map(work).collect::<Work<Vec<_>>>()?;
        let (mut sinks, steps): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        let tasks_done = next_task.into_inner().min(source.tasks);
        if std::mem::replace(&mut gathering.tasks_done, tasks_done) == tasks_done {
            sinks.clear();
        }
        Ok((sinks, steps.into_iter().collect()))
    }

    fn merge<W: Word>(
        &self,
        log: &Log,
        gathering: &mut Gathering,
        mut emit: impl FnMut(Vec<W>) -> Work<()>,
    ) -> Work<()> {
        let runs =
            gathering.runs.iter().map(|&run| BoardSet::load(log, run)).collect::<Result<Vec<_>, _>>()?;
        let each = |run: &BoardSet| (size_of_val(&run.blocks[..]) + RUN_BLOCK * size_of::<W>()) as u64;
        let needed = runs.iter().map(each).sum::<u64>();
        if needed > self.budget {
            return Err(Pause::Memory(self.held + needed).into());
        }
        let merged = gathering.merged_up_to.map(W::narrow);
        let mut cursors = Vec::from_iter(runs.iter().map(|run| {
            let first = merged.and_then(|merged| run.block_of(merged)).unwrap_or(0);
            (run.blocks[first..].iter(), Vec::new().into_iter())
        }));
        let mut next = |run: usize| -> Work<_> {
            let (blocks, keys) = &mut cursors[run];
            if keys.len() == 0
                && let Some(block) = blocks.next()
            {
                *keys = block.read::<W>(log)?.into_iter();
            }
            Ok(keys.next().map(|key| Reverse((key, run))))
        };
        let (mut heads, mut piece) = (BinaryHeap::new(), Vec::<W>::new());
        for run in 0..runs.len() {
            heads.extend(next(run)?);
        }
        while let Some(Reverse((key, run))) = heads.pop() {
            if piece.last() != Some(&key) && Some(key) > merged {
                if piece.len() == MERGED_PIECE {
                    gathering.merged_up_to = Some(piece[MERGED_PIECE - 1].into());
                    emit(std::mem::take(&mut piece))?;
                    (self.check_pause)()?;
                }
                piece.push(key);
            }
            heads.extend(next(run)?);
        }
        emit(piece)
    }
}
