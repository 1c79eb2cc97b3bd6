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
use rules::board::Word;
use runtime::Vectors;
use runtime::control::{Control, Pause, Work};
use runtime::prefetch;
use store::{Draft, Log, Shelf};

/// Each thread remembers up to this many boards, which stays in the cache.
const MOST_RECENT: usize = 1 << 17;
const BATCH: usize = 256;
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
    vectors: Vectors,
}

impl<W: Word> Sink<W> {
    fn new(bounds: &[W], recent: Vec<W>, expected: usize, vectors: Vectors) -> Self {
        Self {
            staged: Vec::new(),
            count: 0,
            recent,
            bounds: bounds.to_vec(),
            ranges: (0..=bounds.len()).map(|_| Vec::with_capacity(expected)).collect(),
            dealt: 0,
            vectors,
        }
    }

    pub fn take(&mut self, boards: &[W]) {
        self.staged.resize(self.staged.len().max(self.count + boards.len() + BATCH), W::default());
        self.count += sift(self.vectors, boards, &mut self.recent, &mut self.staged[self.count..]);
        if self.count > STAGED {
            self.deal();
        }
    }

    #[inline(never)]
    fn deal(&mut self) {
        const AT_ONCE: usize = 8;
        let (bounds, count) = (&self.bounds[..], std::mem::take(&mut self.count));
        for (boards, first) in self.staged.as_chunks::<AT_ONCE>().0.iter().zip((0..count).step_by(AT_ONCE)) {
            let mut searches = boards.map(|board| (board, 0));
            let mut step = self.ranges.len() / 2;
            while step > 0 {
                for (board, range) in &mut searches {
                    *range = select_unpredictable(bounds[*range + step - 1] <= *board, *range + step, *range);
                }
                step /= 2;
            }
            searches[..AT_ONCE.min(count - first)]
                .iter()
                .for_each(|&(board, range)| self.ranges[range].push(board));
        }
        self.dealt += count;
    }
}

/// Copies the boards that are not in `seen`, and gives their number. Some repeats get through.
/// `fresh` has room for a batch more than all of them.
#[inline(never)]
fn sift<W: Word>(vectors: Vectors, boards: &[W], seen: &mut [W], fresh: &mut [W]) -> usize {
    vectors.run(
        #[inline(always)]
        || {
            let (mut kept, mut slots, size) = (0, [0; BATCH], seen.len() as u32);
            for batch in boards.chunks(BATCH) {
                slots.iter_mut().zip(batch).for_each(|(slot, board)| *slot = board.slot(size));
                slots[..batch.len()].iter().for_each(|&slot| prefetch(seen, slot as usize));
                let (window, mut count) = (&mut fresh[kept..][..BATCH], 0);
                for (&slot, &board) in slots.iter().zip(batch) {
                    window[count % BATCH] = board;
                    count += usize::from(std::mem::replace(&mut seen[slot as usize], board) != board);
                }
                kept += count;
            }
            kept
        },
    )
}

pub struct Gatherer<'a> {
    pub control: &'a Control,
    pub budget: u64,
    /// Holds the runs of a set that exceeds the budget.
    pub scratch: PathBuf,
    pub vectors: Vectors,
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
            let mut sink = Sink::new(&bounds, recent, 2 * size as usize / ranges / threads, self.vectors);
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
            let dealt: usize = parts.iter().map(Vec::len).sum();
            let (mut seen, mut boards) = (vec![W::default(); 2 * dealt], vec![W::default(); dealt + BATCH]);
            let fresh = parts
                .iter()
                .fold(0, |fresh, part| fresh + sift(self.vectors, part, &mut seen, &mut boards[fresh..]));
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
