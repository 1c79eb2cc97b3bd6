//! The first step: the moves across the lines, whose outcomes wait in scratch memory for the second.

use std::ops::Range;
use std::sync::Arc;

use runtime::control::Work;
use runtime::{prefetch, prefetch_all};

use super::product::{Buffers, Fetched, Found, Product};
use super::regroup::Source;
use super::view::{Half, Listings, Split};
use super::{Job, Slice};
use crate::game::Weight;
use crate::layout::transpose::{STRIP, VECTOR_WORDS, Vector};

/// The states of a slice whose wall halves have one weight, and so whose open halves have one too.
pub struct CrossFamily {
    pub view: usize,
    pub weights: [Weight; 2],
    spares: u32,
    wall: Arc<Listings>,
    open: Arc<Listings>,
    /// By combination.
    parts: Vec<Part>,
    /// In the scratch memory.
    pub vectors: usize,
    /// For each strip that is there, whether it has been written. The others hold no state.
    is_set: Vec<bool>,
}

/// One combination's place in its family.
struct Part {
    strips: Range<u32>,
    /// The vectors of a strip.
    width: u32,
    first_vector: usize,
    first_flag: u32,
    /// How many of its strips have been written.
    set: u32,
}

/// The states of a family that have one split of the near half.
pub struct NearSplit<'a> {
    family: &'a CrossFamily,
    scratch: &'a [Vector],
    probes: usize,
    /// These three are by the pair of the far half.
    parts: &'a [Part],
    first_lanes: &'a [u32],
    first_words: &'a [u32],
}

impl CrossFamily {
    pub fn all(job: &Job, slice: &Slice) -> Vec<Self> {
        let mut families = Vec::new();
        for (number, view) in job.tables.views.iter().enumerate().filter(|(_, view)| view.combinations() > 0)
        {
            for weights in job.family_weights(slice, view, [Half::Wall(0), Half::Open(0)]) {
                let wall = job.tables.listings((number, Half::Wall(0), weights[0]));
                let open = job.tables.listings((number, Half::Open(0), weights[1]));
                let mut parts = Vec::with_capacity(view.combinations());
                let mut vectors = 0;
                let mut flags = 0;
                for (combination, (wall, open)) in wall.each.iter().zip(&open.each).enumerate() {
                    let width = open.size * job.probes.len() / VECTOR_WORDS;
                    let lanes = if width > 0 {
                        view.lanes(Half::Wall(combination), wall, &slice.weights)
                    } else {
                        0..0
                    };
                    let strips = if lanes.is_empty() {
                        0..0
                    } else {
                        (lanes.start / STRIP) as u32..lanes.end.div_ceil(STRIP) as u32
                    };
                    let count = strips.len();
                    parts.push(Part {
                        strips,
                        width: width as u32,
                        first_vector: vectors,
                        first_flag: flags as u32,
                        set: 0,
                    });
                    vectors += count * width;
                    flags += count;
                }
                if vectors > 0 {
                    let spares = slice.material.spares;
                    let is_set = vec![false; flags];
                    families.push(Self { view: number, weights, spares, wall, open, parts, vectors, is_set });
                }
            }
        }
        families
    }

    pub fn bytes(&self) -> u64 {
        (self.vectors * size_of::<Vector>()
            + size_of_val(&self.parts[..])
            + self.is_set.len()
            + size_of::<Self>()) as u64
    }

    pub fn solve(&mut self, job: &Job, scratch: &mut [Vector], buffers: &mut Buffers) -> Work<()> {
        let Job { tables, probes, control, .. } = job;
        let view = &tables.views[self.view];
        let mut moves = Vec::new();
        for spawn in [0].into_iter().chain(probes.iter().map(|probe| probe.code)) {
            moves.push((
                tables.lane_moves((self.view, Half::Wall(0), self.weights[0]), &self.wall, spawn, control)?,
                tables.open_moves((self.view, Half::Open(0), self.weights[1]), &self.open, spawn, control)?,
            ));
        }
        let mut fetched = vec![Fetched::default(); probes.len()];
        let mut parts =
            self.parts.iter_mut().enumerate().filter(|(_, part)| !part.strips.is_empty()).peekable();
        while let Some((combination, part)) = parts.next() {
            // Most combinations are small, and would otherwise wait as long for their routes as they work.
            if let Some(&(next, _)) = parts.peek() {
                for (lanes, open) in &moves {
                    lanes[next].iter().flatten().for_each(|routes| prefetch_all(routes));
                    open[next]
                        .iter()
                        .flat_map(|open| &open.words.routes)
                        .for_each(|routes| prefetch_all(routes));
                }
            }
            let mut products = Vec::new();
            for (number, (&probe, fetched)) in probes.iter().zip(&mut fetched).enumerate() {
                let of = |half| &moves[if view.has_spawn(half) { number + 1 } else { 0 }];
                let lanes = of(Half::Wall(combination)).0[combination].as_ref().expect("it has lanes");
                let open = of(Half::Open(combination)).1[combination].as_ref().expect("it has words");
                products.push((Product::new(job, (probe, fetched), self.spares, lanes, &open.words)?, open));
            }
            if products.iter().all(|(product, _)| product.is_empty()) {
                continue;
            }
            let targets = scratch[part.first_vector..].chunks_exact_mut(part.width as usize);
            let flags = &mut self.is_set[part.first_flag as usize..];
            for ((strip, words), is_set) in part.strips.clone().zip(targets).zip(flags) {
                let mut found = Found { words, probes: probes.len(), is_set: false };
                for (probe, (product, open)) in products.iter().enumerate() {
                    if product.lay_out(strip as usize, buffers, found.is_set) {
                        // From here on every probe writes all its words, so only earlier ones need clearing.
                        found.is_set |= probe == 0;
                        open.slots.unite(found.of_probe(probe), buffers.outcomes());
                    }
                    product.add_chosen(strip as usize, buffers, &mut found, probe);
                }
                *is_set = found.is_set;
                part.set += u32::from(found.is_set);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn near_split<'a>(&'a self, job: &Job, scratch: &'a [Vector], near: Split) -> NearSplit<'a> {
        let far_pairs = job.tables.views[self.view].far_pairs();
        let split = NearSplit {
            family: self,
            scratch,
            probes: job.probes.len(),
            parts: &self.parts[usize::from(near.pair) * far_pairs..],
            first_lanes: self.wall.starts(near.pair, near.first, far_pairs),
            first_words: self.open.starts(near.pair, near.second, far_pairs),
        };
        // These are read soon, and are seldom in the cache.
        for far_pair in [0, far_pairs - 1] {
            prefetch(split.first_lanes, far_pair);
            prefetch(split.first_words, far_pair);
        }
        (0..=far_pairs).step_by(2).for_each(|far_pair| prefetch(split.parts, far_pair));
        split
    }
}

impl<'a> NearSplit<'a> {
    /// `None` if no state of the combination has a move across that meets a quest.
    #[inline(always)]
    pub fn source(&self, far_pair: usize) -> Option<Source<'a>> {
        let Part { strips, width, first_vector, first_flag, set } = &self.parts[far_pair];
        let flags = if *set as usize == strips.len() { 0 } else { strips.len() };
        let first_word = first_vector * VECTOR_WORDS + self.first_words[far_pair] as usize * self.probes;
        (*set > 0).then(|| Source {
            words: &self.scratch.as_flattened()[first_word..],
            is_set: &self.family.is_set[*first_flag as usize..][..flags],
            width: *width as usize * VECTOR_WORDS,
            first_lane: self.first_lanes[far_pair] as usize - strips.start as usize * STRIP,
        })
    }
}
