//! The second step: the moves along the lines join those across them, and boards that some spawn
//! leaves without a safe move are struck out.

use fearless_simd::dispatch;
use runtime::control::Work;
use rustc_hash::FxHashMap;

use super::across::CrossFamily;
use super::product::{Buffers, Fetched, Found, Product};
use super::regroup::{Band, Piece};
use super::tables::PRUNED;
use super::view::{Half, Listing, Split, View};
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
    pub zeros: &'a [Vector],
    pub view: usize,
    pub weights: [Weight; 2],
}

impl<'a> Family<'a> {
    /// The boards that survive every spawn in their near half. Those outside the slice are left safe.
    pub fn solve(&self, buffers: &mut Buffers) -> Work<Vec<(MatrixKey, Bits)>> {
        let (tables, view) = (self.job.tables, &self.job.tables.views[self.view]);
        let [near, far] = view.lines.map(|lines| tables.layout.halves(lines, view.frame.length));
        let Some(rows) = near.members(self.weights[0], false) else { return Ok(Vec::new()) };
        let columns = [true, false].map(|is_full| far.members(self.weights[1], is_full));
        let [full_words, gapped_words] =
            columns.map(|members| members.map_or(0, |members| members.count.div_ceil(64)));
        if full_words + gapped_words == 0 {
            return Ok(Vec::new());
        }
        let mut canvas = Canvas::new(rows.count, full_words + gapped_words);
        self.strike_out(&mut canvas, [full_words, gapped_words], buffers)?;
        let matrices = columns.into_iter().zip([0, full_words]).filter_map(|(columns, first_word)| {
            Some((
                MatrixKey { rows: rows.class, columns: columns?.class },
                canvas.bits(first_word, columns?.count),
            ))
        });
        Ok(matrices.collect())
    }

    fn strike_out(
        &self,
        canvas: &mut Canvas,
        [full_words, gapped_words]: [usize; 2],
        buffers: &mut Buffers,
    ) -> Work<()> {
        let Job { tables, control, probes, vectors, .. } = self.job;
        let view = &tables.views[self.view];
        let keys = [(self.view, Half::Near, self.weights[0]), (self.view, Half::Far, self.weights[1])];
        let listings = keys.map(|key| tables.listings(key));
        let (near, far) = (&listings[0][0], &listings[1][0]);
        let lanes = view.lanes(Half::Near, near, &self.slice.weights);
        if lanes.is_empty() || probes.is_empty() {
            return Ok(());
        }
        let (rows, order) = (
            tables.rows(keys[0], near),
            tables.column_order(keys[1], far, full_words, full_words + gapped_words),
        );
        let far_moves = tables.moves(keys[1], far, 0, control)?;
        let near_moves = probes.iter().map(|probe| tables.moves(keys[0], near, probe.code, control));
        let near_moves = near_moves.collect::<Result<Vec<_>, _>>()?;
        let products = probes.iter().zip(&near_moves).map(|(&probe, near_moves)| {
            Product::new(
                self.job,
                (probe, &mut Fetched::default()),
                self.slice.material.spares,
                near_moves,
                &far_moves,
            )
        });
        let products = products.collect::<Result<Vec<_>, _>>()?;

        let width = far.size / VECTOR_WORDS;
        let (mut words, mut panes) =
            (vec![[0; VECTOR_WORDS]; probes.len() * width], vec![Pane::ZERO; PANES_AT_ONCE]);
        let mut split = near.splits.partition_point(|split| (split.start as usize) < lanes.start);
        let mut pieces = self.pieces(view, near.splits[split], far);
        for strip in lanes.start / STRIP..lanes.end.div_ceil(STRIP) {
            let own = lanes.start.max(strip * STRIP)..lanes.end.min((strip + 1) * STRIP);
            let mut found =
                Vec::from_iter(words.chunks_exact_mut(width).map(|words| Found { words, is_set: false }));
            products.iter().zip(&mut found).for_each(|(product, found)| product.apply(strip, buffers, found));
            let mut lane = own.start;
            while lane < own.end {
                if lane == near.end_of(split) {
                    split += 1;
                    pieces = self.pieces(view, near.splits[split], far);
                }
                let (start, end) = (near.splits[split].start as usize, near.end_of(split).min(own.end));
                let a_count = view.runs(Half::Near, near.splits[split])[0].count;
                for band in Band::cover(a_count, lane - start, end - start, lane % STRIP) {
                    for (probe, found) in found.iter_mut().enumerate() {
                        dispatch!(vectors.0, simd => band.copy(simd, &pieces, probe, self.zeros, found));
                    }
                }
                lane = end;
            }
            let rows = (own.start % STRIP..).zip(&rows[own]).filter(|&(_, &row)| row != PRUNED);
            let rows = rows.map(|(lane, &row)| (lane, row as usize));
            vectors.run(
                #[inline(always)]
                || match self.survivors(found) {
                    Survivors::All => {}
                    Survivors::None => rows.for_each(|(_, row)| canvas.keep(row, Row::Lost)),
                    Survivors::Some(words) => self.keep_rows(words, &order, rows, &mut panes, canvas),
                },
            );
        }
        Ok(())
    }

    /// The pieces that the near halves of one split make with the far halves, if a move across can save one.
    fn pieces(&self, view: &View, near: Split, far: &Listing) -> Vec<Piece<'a>> {
        let a_weight = view.runs(Half::Near, near)[0].weight;
        let pieces = far.splits.iter().filter(|_| view.combinations() > 0).filter_map(|&far| {
            let [c, d] = view.runs(Half::Far, far);
            let (family, scratch) = self.crossed[&(self.view, a_weight + c.weight)];
            let source = family.locate(
                scratch,
                view.combination(near, far),
                [near.first, near.second],
                self.job.probes.len(),
            )?;
            Some(Piece {
                source,
                target: far.start as usize / VECTOR_WORDS,
                c_count: c.count,
                d_vectors: d.count.div_ceil(VECTOR_WORDS),
            })
        });
        pieces.collect()
    }

    /// The states of a strip that pass every probe.
    #[inline(always)]
    fn survivors<'w>(&self, found: Vec<Found<'w>>) -> Survivors<'w> {
        let mut survivors = Survivors::All;
        for (Found { words, is_set }, probe) in found.into_iter().zip(&self.job.probes) {
            let words = words.as_flattened_mut();
            match (probe.quest, is_set) {
                (Quest::Unsafe, false) => continue,
                (Quest::Unsafe, true) => words.iter_mut().for_each(|word| *word = !*word),
                (_, false) => return Survivors::None,
                (_, true) => {}
            }
            if let Survivors::Some(earlier) = survivors {
                words.iter_mut().zip(earlier).for_each(|(word, earlier)| *word &= earlier);
            }
            survivors = Survivors::Some(words);
        }
        survivors
    }

    /// Transposes a strip's words into rows, and strikes what they lack out of the row of each lane.
    #[inline(always)]
    fn keep_rows(
        &self,
        words: &[u64],
        order: &[u32],
        rows: impl Iterator<Item = (usize, usize)> + Clone,
        panes: &mut [Pane],
        canvas: &mut Canvas,
    ) {
        let live = words.iter().fold(0, |live, word| live | word);
        rows.clone()
            .filter(|(lane, _)| live >> lane & 1 == 0)
            .for_each(|(_, row)| canvas.keep(row, Row::Lost));
        if rows.clone().all(|(_, row)| canvas.is_lost(row)) {
            return;
        }
        for (round, order) in order.chunks(PANES_AT_ONCE * PANE_COLUMNS).enumerate() {
            for (pane, order) in panes.iter_mut().zip(order.as_chunks::<PANE_COLUMNS>().0) {
                pane.0
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(order)
                    .for_each(|(word, &at)| *word = words[at as usize]);
                transpose_pane(self.job.vectors, pane);
            }
            for (lane, row) in rows.clone() {
                if canvas.is_lost(row) {
                    continue;
                }
                let (whole, rest) = canvas.row_mut(row)[round * PANES_AT_ONCE * VECTOR_WORDS..]
                    .as_chunks_mut::<VECTOR_WORDS>();
                let read = |pane: &Pane, word: usize| {
                    pane.0.as_flattened()[slot(64 * word + lane % STRIP) % PANE_COLUMNS]
                };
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

enum Survivors<'a> {
    None,
    All,
    Some(&'a [u64]),
}
