//! The second step: the moves along the lines join those across them, and boards that some spawn
//! leaves without a safe move are struck out.

use runtime::control::Work;
use rustc_hash::FxHashMap;

use super::across::CrossFamily;
use super::gather::EveryNth;
use super::itinerary::Itinerary;
use super::product::{Buffers, Fetched, Found, Product, fill, lanes_of};
use super::regroup::{Band, Piece};
use super::view::{Half, Listing, Split, View};
use super::words::FarMoves;
use super::{Job, Quest, Slice};
use crate::game::Weight;
use crate::layout::transpose::{
    PANE_COLUMNS, PANES_AT_ONCE, Pane, STRIP, VECTOR_WORDS, Vector, slot, transpose_pane,
};
use crate::layout::{Bits, Canvas, MatrixKey, Row};

/// What the first step found for a slice, by view and by the weight of the wall half.
pub type Crossed<'a> = FxHashMap<(usize, Weight), (&'a CrossFamily, &'a [Vector])>;

/// The afterstates of a slice whose near halves have one weight, and so whose far halves have one too.
pub struct Family<'a> {
    pub job: &'a Job<'a>,
    pub slice: &'a Slice,
    pub crossed: &'a Crossed<'a>,
    pub view: usize,
    pub weights: [Weight; 2],
}

impl<'a> Family<'a> {
    /// The boards that survive every spawn in their near half. Those outside the slice are left safe.
    pub fn solve(&self, buffers: &mut [Buffers; 2]) -> Work<Vec<(MatrixKey, Bits)>> {
        let (tables, view) = (self.job.tables, &self.job.tables.views[self.view]);
        let [near, far] = view.lines.map(|lines| tables.layout.halves(lines, view.frame.length));
        let Some(rows) = near.members(self.weights[0], false) else { return Ok(Vec::new()) };
        let columns = [true, false].map(|is_full| far.members(self.weights[1], is_full));
        let counts = columns.map(|members| members.map_or(0, |members| members.count));
        let [full_words, gapped_words] = counts.map(|count| count.div_ceil(64));
        if full_words + gapped_words == 0 {
            return Ok(Vec::new());
        }
        let mut canvas = Canvas::new(rows.count, full_words + gapped_words);
        self.strike_out(&mut canvas, counts, buffers)?;
        let matrices = columns.into_iter().zip([0, full_words]).filter_map(|(columns, first_word)| {
            Some((
                MatrixKey { rows: rows.class, columns: columns?.class },
                canvas.bits(first_word, columns?.count),
            ))
        });
        Ok(matrices.collect())
    }

    /// `counts` are those of the full columns and of the others.
    fn strike_out(&self, canvas: &mut Canvas, counts: [usize; 2], buffers: &mut [Buffers; 2]) -> Work<()> {
        let Job { tables, control, probes, vectors, .. } = self.job;
        let view = &tables.views[self.view];
        let keys = [(self.view, Half::Near, self.weights[0]), (self.view, Half::Far, self.weights[1])];
        let listings = keys.map(|key| tables.listings(key));
        let [near, far] = listings.each_ref().map(|listings| &listings.each[0]);
        let lanes = view.lanes(Half::Near, near, &self.slice.weights);
        if lanes.is_empty() || probes.is_empty() {
            return Ok(());
        }
        let rows = tables.rows(keys[0], near);
        let far_moves = tables.far_moves(keys[1], &listings[1], counts, control)?;
        let far_moves = far_moves[0].as_ref().expect("there are columns");
        let near_moves =
            probes.iter().map(|probe| tables.lane_moves(keys[0], &listings[0], probe.code, control));
        let near_moves = near_moves.collect::<Result<Vec<_>, _>>()?;
        let products = probes.iter().zip(&near_moves).map(|(&probe, near_moves)| {
            Product::new(
                self.job,
                (probe, &mut Fetched::default()),
                self.slice.material.spares,
                near_moves[0].as_ref().expect("there are lanes"),
                &far_moves.words,
            )
        });
        let products = products.collect::<Result<Vec<_>, _>>()?;

        let [full_words, gapped_words] = counts.map(|count| count.div_ceil(64));
        let mut strip_work = Strip {
            job: self.job,
            products: &products,
            far_moves,
            full_words,
            panes: vec![Pane::ZERO; (full_words + gapped_words).div_ceil(VECTOR_WORDS)],
        };
        let width = far.size * probes.len() / VECTOR_WORDS;
        let mut words = vec![Pane::ZERO; width.div_ceil(STRIP)];
        let words = &mut bytemuck::cast_slice_mut(&mut words)[..width];
        let far_splits = self.far_splits(view, far);
        let mut split = near.splits.partition_point(|split| (split.start as usize) < lanes.start);
        let mut pieces = Vec::new();
        let mut itinerary = Itinerary::default();
        let mut split_of_pieces = None;
        for strip in lanes.start / STRIP..lanes.end.div_ceil(STRIP) {
            let own = lanes.start.max(strip * STRIP)..lanes.end.min((strip + 1) * STRIP);
            let rows = &rows[strip * STRIP..];
            let is_open = |lane: usize| !canvas.is_lost(rows[lane] as usize);
            let open =
                own.clone().fold(0, |open, lane| open | u64::from(is_open(lane % STRIP)) << (lane % STRIP));
            if open == 0 {
                continue;
            }
            let mut found = Found { words, probes: probes.len(), is_set: false };
            let mut lane = own.start;
            while lane < own.end {
                while lane >= near.end_of(split) {
                    split += 1;
                }
                if split_of_pieces.replace(split) != Some(split) {
                    self.find_pieces(view, near.splits[split], &far_splits, &mut pieces);
                }
                let start = near.splits[split].start as usize;
                let end = near.end_of(split).min(own.end);
                let a_count = view.runs(Half::Near, near.splits[split])[0].count;
                if !pieces.is_empty() {
                    for band in Band::cover(a_count, lane - start, end - start, lane % STRIP) {
                        band.copy(*vectors, &pieces, found.words_to_set().as_flattened_mut(), &mut itinerary);
                    }
                }
                lane = end;
            }
            let live = strip_work.find_survivors(strip, open, &mut found, buffers);
            lanes_of(open & !live).for_each(|lane| canvas.keep(rows[lane] as usize, Row::Lost));
            if live != 0 {
                vectors.run(
                    #[inline(always)]
                    || strip_work.keep_rows(live, rows, canvas),
                );
            }
        }
        Ok(())
    }

    /// None on a board that has no moves across.
    fn far_splits(&self, view: &View, far: &Listing) -> Vec<FarSplit> {
        let probes = self.job.probes.len();
        let splits = far.splits.iter().filter(|_| view.combinations() > 0).map(|&split| {
            let [c, d] = view.runs(Half::Far, split);
            FarSplit {
                c_weight: c.weight,
                pair: split.pair.into(),
                target: split.start as usize * probes,
                c_count: c.count,
                d_words: view.padded(d.count) * probes,
            }
        });
        splits.collect()
    }

    /// The pieces that the near halves of one split make with the far halves, if a move across can save one.
    fn find_pieces(&self, view: &View, near: Split, far: &[FarSplit], pieces: &mut Vec<Piece<'a>>) {
        let a_weight = view.runs(Half::Near, near)[0].weight;
        pieces.clear();
        // All are found before any is read, so that their waits for memory overlap.
        let crossed = Vec::from_iter(far.chunk_by(|a, b| a.c_weight == b.c_weight).map(|alike| {
            let (family, scratch) = self.crossed[&(self.view, a_weight + alike[0].c_weight)];
            (alike, family.near_split(self.job, scratch, near))
        }));
        for (alike, crossed) in crossed {
            for &FarSplit { pair, target, c_count, d_words, .. } in alike {
                pieces.extend(crossed.source(pair).map(|source| Piece { source, target, c_count, d_words }));
            }
        }
    }
}

/// What a [`Piece`] needs of a split of the far half.
struct FarSplit {
    c_weight: Weight,
    pair: usize,
    target: usize,
    c_count: usize,
    d_words: usize,
}

/// Takes a strip from the outcomes of its moves to the rows of the canvas.
struct Strip<'a> {
    job: &'a Job<'a>,
    /// By probe.
    products: &'a [Product<'a>],
    far_moves: &'a FarMoves,
    /// The words of a row that hold its full columns.
    full_words: usize,
    /// A word for each column: the lanes that pass every probe.
    panes: Vec<Pane>,
}

impl Strip<'_> {
    /// Gives those of the `live` lanes that survive with some column. `found` has what the moves across save.
    fn find_survivors(
        &mut self,
        strip: usize,
        mut live: u64,
        found: &mut Found,
        buffers: &mut [Buffers; 2],
    ) -> u64 {
        let Self { job, products, far_moves, full_words, panes } = self;
        // Words past the last column must not make a row look mixed.
        let last = panes.len() - 1;
        fill(&mut panes[last..], u64::MAX);
        // Two probes at once share the reading of the table and the writing of the panes.
        let at_once = if job.probes[0].quest == Quest::Safe { 2 } else { 1 };
        for (first, products) in (0..).step_by(at_once).zip(products.chunks(at_once)) {
            let is_unwanted = job.probes[first].quest == Quest::Unsafe;
            for ((number, product), buffers) in (first..).zip(products).zip(&mut *buffers) {
                product.add_chosen(strip, buffers, found, number);
                if !product.lay_out(strip, buffers, found.is_set || is_unwanted) {
                    return 0;
                }
            }
            let EveryNth { words, step } = found.of_probe(first);
            let found = &EveryNth { words: &*words, step };
            let flipped = if is_unwanted { u64::MAX } else { 0 };
            let [one, two] = buffers.each_ref().map(Buffers::outcomes);
            let columns = far_moves.columns.iter().zip([0, *full_words]);
            live &= columns.fold(0, |any, (columns, word)| {
                any | match (products.len(), first) {
                    (1, 0) => columns.intersect::<1, true>(panes, word, [one], found, flipped),
                    (1, _) => columns.intersect::<1, false>(panes, word, [one], found, flipped),
                    (_, 0) => columns.intersect::<2, true>(panes, word, [one, two], found, flipped),
                    _ => columns.intersect::<2, false>(panes, word, [one, two], found, flipped),
                }
            });
            if live == 0 {
                break;
            }
        }
        live
    }

    /// Transposes the columns into rows, and strikes what they lack out of the row of each live lane.
    #[inline(always)]
    fn keep_rows(&mut self, live: u64, rows: &[u32], canvas: &mut Canvas) {
        let words = bytemuck::cast_slice::<_, u64>(&self.panes);
        let mixed = live & !words.iter().fold(u64::MAX, |all, word| all & word);
        if mixed == 0 {
            return;
        }
        for (round, panes) in self.panes.chunks_mut(PANES_AT_ONCE).enumerate() {
            panes.iter_mut().for_each(|pane| transpose_pane(self.job.vectors, pane));
            for lane in lanes_of(mixed) {
                if canvas.is_lost(rows[lane] as usize) {
                    continue;
                }
                let row = &mut canvas.row_mut(rows[lane] as usize)[round * PANES_AT_ONCE * VECTOR_WORDS..];
                let (whole, rest) = row.as_chunks_mut::<VECTOR_WORDS>();
                let read =
                    |pane: &Pane, word: usize| pane.0.as_flattened()[slot(64 * word + lane) % PANE_COLUMNS];
                for (held, pane) in whole.iter_mut().zip(&*panes) {
                    (0..VECTOR_WORDS).for_each(|word| held[word] &= read(pane, word));
                }
                if let Some(pane) = panes.get(whole.len()) {
                    rest.iter_mut().enumerate().for_each(|(word, held)| *held &= read(pane, word));
                }
            }
        }
    }
}
