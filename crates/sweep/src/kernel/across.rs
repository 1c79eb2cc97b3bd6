//! The first step: the moves across the lines, whose outcomes wait in scratch memory for the second.

use std::ops::Range;
use std::sync::Arc;

use runtime::control::Work;

use super::product::{Buffers, Fetched, Found, Product};
use super::view::{Half, Listing};
use super::{Job, Slice};
use crate::game::Weight;
use crate::layout::transpose::{STRIP, VECTOR_WORDS, Vector};

/// The states of a slice whose wall halves have one weight, and so whose open halves have one too.
pub struct CrossFamily {
    pub view: usize,
    pub weights: [Weight; 2],
    spares: u32,
    /// By combination.
    wall: Arc<Vec<Listing>>,
    open: Arc<Vec<Listing>>,
    parts: Vec<Part>,
    /// In the scratch memory.
    pub vectors: usize,
    /// For each strip that is there, whether it has been written. The others hold no state.
    pub is_set: Vec<bool>,
}

/// One combination's place in its family: its strips for the first probe, then for the next.
#[derive(Clone)]
struct Part {
    strips: Range<u32>,
    first_vector: usize,
    first_flag: u32,
}

/// Where the second step finds the states with fixed weights of all four quadrants.
pub struct Located<'a> {
    pub vectors: &'a [Vector],
    pub is_set: &'a [bool],
    /// Strips for each probe, and vectors in each strip.
    pub strips: usize,
    pub width: usize,
    /// Of the first A and C, counted from the first strip, and of the first B and D.
    pub first_lane: usize,
    pub first_vector: usize,
}

impl CrossFamily {
    pub fn all(job: &Job, slice: &Slice) -> Vec<Self> {
        let mut families = Vec::new();
        for (number, view) in job.tables.views.iter().enumerate().filter(|(_, view)| view.combinations() > 0)
        {
            for weights in job.family_weights(slice, view, [Half::Wall(0), Half::Open(0)]) {
                let wall = job.tables.listings((number, Half::Wall(0), weights[0]));
                let open = job.tables.listings((number, Half::Open(0), weights[1]));
                let (mut parts, mut vectors, mut flags) = (Vec::with_capacity(wall.len()), 0, 0);
                for (combination, (wall, open)) in wall.iter().zip(&*open).enumerate() {
                    let lanes = if open.size > 0 {
                        view.lanes(Half::Wall(combination), wall, &slice.weights)
                    } else {
                        0..0
                    };
                    let strips = if lanes.is_empty() {
                        0..0
                    } else {
                        (lanes.start / STRIP) as u32..lanes.end.div_ceil(STRIP) as u32
                    };
                    let count = strips.len() * job.probes.len();
                    parts.push(Part { strips, first_vector: vectors, first_flag: flags as u32 });
                    (vectors, flags) = (vectors + count * open.size / VECTOR_WORDS, flags + count);
                }
                if vectors > 0 {
                    let (spares, is_set) = (slice.material.spares, vec![false; flags]);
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

    /// The vectors in its longest strip.
    pub fn width(&self) -> usize {
        self.open.iter().map(|listing| listing.size / VECTOR_WORDS).max().unwrap_or(0)
    }

    pub fn solve(&mut self, job: &Job, scratch: &mut [Vector], buffers: &mut Buffers) -> Work<()> {
        for (number, &probe) in job.probes.iter().enumerate() {
            let fetched = &mut Fetched::default();
            for (combination, part) in
                self.parts.iter().enumerate().filter(|(_, part)| !part.strips.is_empty())
            {
                let (wall, open) = (&self.wall[combination], &self.open[combination]);
                let lanes = job.tables.moves(
                    (self.view, Half::Wall(combination), self.weights[0]),
                    wall,
                    probe.code,
                    job.control,
                )?;
                let words = job.tables.moves(
                    (self.view, Half::Open(combination), self.weights[1]),
                    open,
                    probe.code,
                    job.control,
                )?;
                let product = Product::new(job, (probe, fetched), self.spares, &lanes, &words)?;
                let (width, earlier) = (open.size / VECTOR_WORDS, number * part.strips.len());
                let targets = scratch[part.first_vector + earlier * width..].chunks_exact_mut(width);
                let flags = &mut self.is_set[part.first_flag as usize + earlier..];
                for ((strip, words), is_set) in part.strips.clone().zip(targets).zip(flags) {
                    let mut found = Found { words, is_set: false };
                    product.apply(strip as usize, buffers, &mut found);
                    *is_set = found.is_set;
                }
            }
        }
        Ok(())
    }

    /// `runs` are those of A and B in their sets. `None` if no state of the combination has such a move.
    #[inline(always)]
    pub fn locate<'a>(
        &'a self,
        scratch: &'a [Vector],
        combination: usize,
        runs: [u16; 2],
        probes: usize,
    ) -> Option<Located<'a>> {
        let Part { strips, first_vector, first_flag } = &self.parts[combination];
        let is_set = &self.is_set[*first_flag as usize..][..strips.len() * probes];
        is_set.contains(&true).then(|| Located {
            vectors: &scratch[*first_vector..],
            is_set,
            strips: strips.len(),
            width: self.open[combination].size / VECTOR_WORDS,
            first_lane: self.wall[combination].start_of(runs[0]) - strips.start as usize * STRIP,
            first_vector: self.open[combination].start_of(runs[1]) / VECTOR_WORDS,
        })
    }
}
