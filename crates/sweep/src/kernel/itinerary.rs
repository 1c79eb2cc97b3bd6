//! Asks for scattered parts of memory ahead of their use, a few cache lines at a time.
//!
//! The processor cannot foresee such reads, and asking for many lines at once makes it wait for them. With a list,
//! the asking can be spread evenly over the work on earlier lines.

use runtime::{CACHE_LINE_BYTES, prefetch_address};

/// When a stage of the work begins, at least so many lines from its first on have been asked for.
const LINES_AHEAD: usize = 128;
/// Listing so many lines at once, whether wanted or not, spares most of the branches that cannot be predicted.
const LISTED_AT_ONCE: usize = 16;

/// The cache lines that some work will read, in order.
#[derive(Default)]
pub struct Itinerary {
    /// Only the first `count` mean anything.
    addresses: Vec<usize>,
    count: usize,
    /// For each stage of the work, how many lines come before it.
    stages: Vec<usize>,
}

impl Itinerary {
    pub fn clear(&mut self) {
        self.count = 0;
        self.stages.clear();
    }

    #[inline(always)]
    pub fn begin_stage(&mut self) {
        self.stages.push(self.count);
    }

    #[inline(always)]
    pub fn add(&mut self, words: &[u64]) {
        let bounds = words.as_ptr_range();
        let first = bounds.start.addr() / CACHE_LINE_BYTES;
        let count = bounds.end.addr().div_ceil(CACHE_LINE_BYTES) - first;
        let room = self.count + count + LISTED_AT_ONCE;
        if self.addresses.len() < room {
            self.addresses.resize(2 * room, 0);
        }
        let groups = &mut self.addresses[self.count..].as_chunks_mut().0[..count.div_ceil(LISTED_AT_ONCE)];
        for (line, group) in (first..).step_by(LISTED_AT_ONCE).zip(groups) {
            *group = std::array::from_fn::<_, LISTED_AT_ONCE, _>(|at| (line + at) * CACHE_LINE_BYTES);
        }
        self.count += count;
    }

    pub fn prefetcher(&self) -> Prefetcher<'_> {
        Prefetcher { itinerary: self, waiting: &self.addresses[..self.count] }
    }
}

pub struct Prefetcher<'a> {
    itinerary: &'a Itinerary,
    /// The lines that have not been asked for.
    waiting: &'a [usize],
}

impl Prefetcher<'_> {
    /// Catches up, if too few lines have been asked for.
    #[inline(always)]
    pub fn begin_stage(&mut self, stage: usize) {
        let may_wait = self.itinerary.count.saturating_sub(self.itinerary.stages[stage] + LINES_AHEAD);
        self.ask(self.waiting.len().saturating_sub(may_wait));
    }

    #[inline(always)]
    pub fn ask(&mut self, lines: usize) {
        if let Some(addresses) = self.waiting.split_off(..lines) {
            addresses.iter().for_each(|&address| prefetch_address(address));
        }
    }
}
