//! Turns a stream of boards with many repeats into a sorted set, within a budget of memory.
//!
//! Threads drop recent repeats and deal the rest into ranges. Each range is then small enough to be
//! sifted and sorted in the cache. What exceeds the budget goes to disk in sorted runs, to be merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs;
use std::hint::select_unpredictable;
use std::path::PathBuf;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::per_thread::PerThread;
use crate::board::{Word, prefetch};
use crate::control::{Control, Pause, Work};
use crate::store::{Draft, Log, Shelf};

/// Each thread remembers up to this many boards, which stays in the cache.
const MOST_RECENT: usize = 1 << 17;
const STAGED: usize = 1 << 10;
/// Boards that a range should end up with.
const RANGE: u64 = 1024;
const MOST_RANGES: u64 = 2048;
const RUN_BLOCK: usize = 1024;
const MERGED_CHUNK: usize = 1 << 15;
/// A dealt board's share of the lists, which double as they grow, the sieve, and the sorted result.
const COPIES: usize = 8;

/// For each thread: the boards that it has seen lately, and the producer's buffers. The boards are
/// never forgotten, so this serves only for sets that have none in common, as layers have not.
pub type Recent<W, B> = PerThread<(Vec<W>, B)>;

/// One thread's intake.
pub struct Sink<W> {
    staged: Vec<W>,
    count: usize,
    recent: Vec<W>,
    /// One fewer than the ranges, which are a power of two.
    bounds: Vec<W>,
    ranges: Vec<Vec<W>>,
    dealt: usize,
}

impl<W: Word> Sink<W> {
    fn new(bounds: &[W], recent: Vec<W>, expected: usize) -> Self {
        Self {
            staged: Vec::new(),
            count: 0,
            recent,
            bounds: bounds.to_vec(),
            ranges: (0..=bounds.len()).map(|_| Vec::with_capacity(expected)).collect(),
            dealt: 0,
        }
    }

    #[inline(never)]
    pub fn take(&mut self, boards: impl ExactSizeIterator<Item = W>) {
        let end = self.count + boards.len();
        self.staged.resize(self.staged.len().max(end), W::default());
        let (taken, recent) = (&mut self.staged[self.count..end], &mut self.recent[..]);
        for (place, board) in taken.iter_mut().zip(boards) {
            prefetch(recent, board.slot(recent.len()));
            *place = board;
        }
        self.count += sift(taken, recent);
        if self.count > STAGED {
            self.deal();
        }
    }

    #[inline(never)]
    fn deal(&mut self) {
        const AT_ONCE: usize = 8;
        let (bounds, count) = (&self.bounds[..], std::mem::take(&mut self.count));
        for boards in self.staged[..count].chunks(AT_ONCE) {
            let mut searches: [_; AT_ONCE] = std::array::from_fn(|at| (boards[at.min(boards.len() - 1)], 0));
            let mut step = self.ranges.len() / 2;
            while step > 0 {
                for (board, range) in &mut searches {
                    *range = select_unpredictable(bounds[*range + step - 1] <= *board, *range + step, *range);
                }
                step /= 2;
            }
            searches[..boards.len()].iter().for_each(|&(board, range)| self.ranges[range].push(board));
        }
        self.dealt += count;
    }
}

/// Moves to the front the boards that are not in `seen`, and gives their number. Some repeats get through.
#[inline(always)]
fn sift<W: Word>(boards: &mut [W], seen: &mut [W]) -> usize {
    let mut kept = 0;
    for index in 0..boards.len() {
        let board = boards[index];
        boards[kept] = board;
        kept += usize::from(std::mem::replace(&mut seen[board.slot(seen.len())], board) != board);
    }
    kept
}

pub struct Gatherer<'a> {
    pub control: &'a Control,
    pub budget: u64,
    /// Holds the runs of a set that exceeds the budget.
    pub scratch: PathBuf,
}

/// Puts the boards of one task into the sink.
type Producer<'a, W, B> = dyn Fn(usize, &mut Sink<W>, &mut B) -> Work<()> + Sync + 'a;

/// The set that is to be gathered. Each thread that produces it has buffers of the type `B`.
pub struct Source<'a, W, B> {
    pub tasks: usize,
    pub produce: &'a Producer<'a, W, B>,
    /// Ascending boards that are spread as the set's are likely to be, and its likely size.
    pub sample: &'a [W],
    pub size: u64,
    pub recent: &'a Recent<W, B>,
}

impl Gatherer<'_> {
    /// Cuts the set into ascending pieces, which `prepare` may see in any order and `consume` sees in turn.
    pub fn gather<W: Word, B: Default + Send, T: Send>(
        &self,
        source: &Source<W, B>,
        prepare: impl Fn(Vec<W>) -> T + Sync,
        mut consume: impl FnMut(T) -> Work<()>,
    ) -> Work<()> {
        let next_task = AtomicUsize::new(0);
        let mut sinks = self.deal(source, &next_task)?;
        if next_task.load(Relaxed) >= source.tasks {
            return self.sort(sinks, prepare)?.into_iter().try_for_each(consume);
        }
        let spill = || {
            let (log, mut runs) = (Log::reopen(&self.scratch, 0)?, Vec::new());
            while sinks.iter().any(|sink| sink.dealt > 0) || next_task.load(Relaxed) < source.tasks {
                let mut run = Shelf::default();
                let drafts =
                    self.sort(sinks, |boards| boards.chunks(RUN_BLOCK).map(Draft::new).collect::<Vec<_>>())?;
                drafts.into_iter().flatten().try_for_each(|draft| run.push(&log, &draft))?;
                runs.push(run);
                sinks = self.deal(source, &next_task)?;
            }
            self.merge(&log, &runs, |boards| consume(prepare(boards)))
        };
        let merged = spill();
        let _ = fs::remove_file(&self.scratch);
        merged
    }

    /// Runs tasks until they are done or the budget is spent.
    fn deal<W: Word, B: Default + Send>(
        &self,
        source: &Source<W, B>,
        next_task: &AtomicUsize,
    ) -> Work<Vec<Sink<W>>> {
        let (threads, room) =
            (rayon::current_num_threads(), self.budget as usize / (COPIES * size_of::<W>()));
        let size = source.size.min(room as u64 / 4);
        let ranges =
            (size / RANGE).min(MOST_RANGES).min(source.sample.len() as u64).next_power_of_two() as usize;
        let bounds: Vec<W> = (1..ranges).map(|at| source.sample[at * source.sample.len() / ranges]).collect();
        let dealt = AtomicUsize::new(0);
        let work = |_| {
            let own = &mut *source.recent.own();
            let mut recent = std::mem::take(&mut own.0);
            let wanted =
                (3 * size as usize).next_power_of_two().min(room / threads / 2).clamp(64, MOST_RECENT);
            if recent.len() < wanted || recent.len() > 2 * wanted {
                recent = vec![W::default(); wanted];
            }
            let mut sink = Sink::new(&bounds, recent, 2 * size as usize / ranges / threads);
            while dealt.load(Relaxed) <= room {
                let (task, before) = (next_task.fetch_add(1, Relaxed), sink.dealt);
                if task >= source.tasks {
                    break;
                }
                self.control.check_stop()?;
                (source.produce)(task, &mut sink, &mut own.1)?;
                dealt.fetch_add(sink.dealt - before, Relaxed);
            }
            sink.deal();
            own.0 = std::mem::take(&mut sink.recent);
            Ok(sink)
        };
        (0..threads.min(source.tasks)).into_par_iter().with_max_len(1).map(work).collect()
    }

    fn sort<W: Word, T: Send>(
        &self,
        sinks: Vec<Sink<W>>,
        prepare: impl Fn(Vec<W>) -> T + Sync,
    ) -> Work<Vec<T>> {
        let mut ranges: Vec<Vec<Vec<W>>> = Vec::new();
        for sink in sinks {
            ranges.resize_with(sink.ranges.len(), Vec::new);
            ranges.iter_mut().zip(sink.ranges).for_each(|(parts, part)| parts.push(part));
        }
        let sort = |parts: Vec<Vec<W>>| {
            self.control.check_stop()?;
            let mut boards = parts
                .into_iter()
                .reduce(|mut all, part| {
                    all.extend(part);
                    all
                })
                .unwrap_or_default();
            let mut seen = vec![W::default(); 2 * boards.len()];
            let fresh = sift(&mut boards, &mut seen);
            boards.truncate(fresh);
            boards.sort_unstable();
            boards.dedup();
            Ok(prepare(boards))
        };
        ranges.into_par_iter().with_max_len(1).map(sort).collect()
    }

    fn merge<W: Word>(
        &self,
        log: &Log,
        runs: &[Shelf],
        mut emit: impl FnMut(Vec<W>) -> Work<()>,
    ) -> Work<()> {
        let needed =
            runs.iter().map(|run| size_of_val(&run.blocks[..]) + RUN_BLOCK * size_of::<W>()).sum::<usize>()
                as u64;
        if needed > self.budget {
            return Err(Pause::Memory(self.control.memory + (needed - self.budget)).into());
        }
        let mut cursors: Vec<_> =
            runs.iter().map(|run| (run.blocks.iter(), Vec::new().into_iter())).collect();
        let mut next = |run: usize| -> Work<_> {
            let (blocks, boards) = &mut cursors[run];
            if boards.len() == 0
                && let Some(block) = blocks.next()
            {
                *boards = block.read::<W>(log)?.into_iter();
            }
            Ok(boards.next().map(|board| Reverse((board, run))))
        };
        let mut heads = BinaryHeap::new();
        for run in 0..runs.len() {
            heads.extend(next(run)?);
        }
        let mut chunk = Vec::new();
        while let Some(Reverse((board, run))) = heads.pop() {
            if chunk.last() != Some(&board) {
                if chunk.len() == MERGED_CHUNK {
                    self.control.check_stop()?;
                    emit(std::mem::take(&mut chunk))?;
                }
                chunk.push(board);
            }
            heads.extend(next(run)?);
        }
        emit(chunk)
    }
}
