//! Both moves along one axis, for 64 lanes and every word at once.
//!
//! A move sends a state's lane half to a row of a matrix in the layer above, and its word half to a
//! column. So for a strip of 64 lanes: fetch their 64 rows; transpose them, so that a word holds one
//! column; and OR each such word into the words of the halves that go to that column. No step looks
//! at a single board.

use runtime::error::Result;
use runtime::{Vectors, prefetch};
use rustc_hash::FxHashMap;

use super::moves::{LaneEntries, Moves, WordEntries};
use super::{Job, Probe, Quest};
use crate::layout::transpose::{
    PANES_AT_ONCE, Pane, STRIP, VECTOR_WORDS, Vector, transpose_pane, transpose_rows,
};
use crate::layout::{Bits, Matrix, MatrixKey, Row};

/// The matrices that a thread has fetched for one probe. They stay in memory as long as this does.
pub type Fetched = FxHashMap<MatrixKey, Bits>;

/// One route of the words, and the routes of the lanes with which it makes a move that can meet the quest.
struct Term<'a> {
    columns: &'a WordEntries,
    mixed: Vec<(&'a LaneEntries, Matrix)>,
    /// Here every move meets the quest.
    uniform: Vec<&'a LaneEntries>,
}

pub struct Product<'a> {
    terms: Vec<Term<'a>>,
    vectors: Vectors,
}

/// Buffers that a thread keeps from strip to strip.
#[derive(Default)]
pub struct Buffers {
    panes: Vec<Pane>,
    zeros: Vec<Vector>,
    /// For lanes that go to several rows.
    unions: Vec<Vector>,
}

/// The words of one strip. They are cleared only once there is a bit to set, and hold rubbish until then.
pub struct Found<'a> {
    pub words: &'a mut [Vector],
    pub is_set: bool,
}

impl Found<'_> {
    #[inline(always)]
    pub fn words_to_set(&mut self) -> &mut [Vector] {
        if !std::mem::replace(&mut self.is_set, true) {
            self.words.fill([0; VECTOR_WORDS]);
        }
        self.words
    }
}

impl<'a> Product<'a> {
    pub fn new(
        job: &Job,
        (probe, fetched): (Probe, &mut Fetched),
        spares: u32,
        lanes: &'a Moves<LaneEntries>,
        words: &'a Moves<WordEntries>,
    ) -> Result<Self> {
        let mut terms = Vec::new();
        for (lanes, words) in lanes.iter().zip(words) {
            for columns in words {
                let mut term = Term { columns: &columns.entries, mixed: Vec::new(), uniform: Vec::new() };
                for rows in lanes.iter().filter(|rows| {
                    (rows.changes || columns.changes) && rows.merges + columns.merges <= spares
                }) {
                    let key =
                        rows.target.zip(columns.target).map(|(rows, columns)| MatrixKey { rows, columns });
                    let bits = match (probe.quest, key) {
                        (Quest::Legal, _) | (Quest::Safe, None) => &Bits::Safe,
                        (Quest::Unsafe, None) => &Bits::Lost,
                        (_, Some(key)) => match fetched.entry(key) {
                            std::collections::hash_map::Entry::Occupied(held) => held.into_mut(),
                            std::collections::hash_map::Entry::Vacant(place) => {
                                place.insert(job.above.landings(
                                    &job.tables.layout,
                                    probe.sum,
                                    key,
                                    probe.quest == Quest::Unsafe,
                                )?)
                            }
                        },
                    };
                    match bits {
                        Bits::Lost => {}
                        Bits::Safe => term.uniform.push(&rows.entries),
                        Bits::Mixed(matrix) => term.mixed.push((&rows.entries, matrix.clone())),
                    }
                }
                if !term.mixed.is_empty() || !term.uniform.is_empty() {
                    terms.push(term);
                }
            }
        }
        Ok(Self { terms, vectors: job.vectors })
    }

    /// Sets in `found` the states of a strip that have a move which meets the quest.
    pub fn apply(&self, strip: usize, buffers: &mut Buffers, found: &mut Found) {
        self.vectors.run(
            #[inline(always)]
            || {
                for term in &self.terms {
                    let (certain, has_panes) = self.transpose(term, strip, buffers);
                    let pairs = &term.columns.pairs;
                    if has_panes {
                        pairs.or_words(
                            found.words_to_set().as_flattened_mut(),
                            bytemuck::cast_slice(&buffers.panes),
                            certain,
                        );
                    } else if certain != 0 {
                        pairs.or_constant(found.words_to_set().as_flattened_mut(), certain);
                    }
                }
            },
        );
    }

    /// Fills the panes with the strip's mixed rows. Gives the lanes that go to a row of ones, and whether any row is mixed.
    #[inline(always)]
    fn transpose(
        &self,
        term: &Term,
        strip: usize,
        Buffers { panes, zeros, unions }: &mut Buffers,
    ) -> (u64, bool) {
        let width = term.columns.panes;
        if panes.len() < width {
            (*panes, *zeros) = (vec![Pane::ZERO; width], vec![[0; VECTOR_WORDS]; width]);
            *unions = vec![[0; VECTOR_WORDS]; STRIP * width];
        }
        let mut certain = term.uniform.iter().fold(0, |certain, lanes| certain | lanes.lanes(strip));
        if term.mixed.first().is_none_or(|(_, matrix)| matrix.is_narrow()) {
            return (certain, self.transpose_narrow(term, strip, &mut panes[0]));
        }
        let (mut rows, mut mixed, mut united) = ([&zeros[..]; STRIP], 0u64, 0u64);
        for (lanes, matrix) in &term.mixed {
            for (lane, row) in lanes.of_strip(strip) {
                match matrix.row(row) {
                    Row::Lost => {}
                    Row::Safe => certain |= 1 << lane,
                    // The last vector may run into the next row, whose bits land in columns that no pair names.
                    Row::Mixed(words) if mixed >> lane & 1 == 0 => {
                        (rows[lane], mixed) = (words.as_chunks().0, mixed | 1 << lane);
                        (0..width.min(PANES_AT_ONCE) + 1)
                            .step_by(2)
                            .for_each(|vector| prefetch(rows[lane], vector));
                    }
                    Row::Mixed(words) => {
                        let (union, words) = (
                            unions[lane * width..][..width].as_flattened_mut(),
                            &words[..VECTOR_WORDS * width],
                        );
                        if united >> lane & 1 == 0 {
                            let first = rows[lane].as_flattened();
                            union
                                .iter_mut()
                                .zip(first)
                                .zip(words)
                                .for_each(|((union, first), word)| *union = first | word);
                        } else {
                            union.iter_mut().zip(words).for_each(|(union, word)| *union |= word);
                        }
                        united |= 1 << lane;
                    }
                }
            }
        }
        if mixed & !certain == 0 {
            return (certain, false);
        }
        while united != 0 {
            let lane = united.trailing_zeros() as usize;
            (rows[lane], united) = (&unions[lane * width..], united & (united - 1));
        }
        transpose_rows(self.vectors, &rows, &mut panes[..width]);
        (certain, true)
    }

    /// The same for a term whose rows fit in one pane. Says whether it has filled the pane.
    #[inline(always)]
    fn transpose_narrow(&self, term: &Term, strip: usize, pane: &mut Pane) -> bool {
        if term.mixed.iter().all(|(lanes, _)| lanes.lanes(strip) == 0) {
            return false;
        }
        *pane = Pane::ZERO;
        for (lanes, matrix) in &term.mixed {
            let rows = matrix.narrow_rows();
            for (lane, row) in lanes.of_strip(strip) {
                let (held, row) = (pane.0[lane], rows(row));
                pane.0[lane] = [held[0] | row[0], held[1] | row[1], held[2] | row[2], held[3] | row[3]];
            }
        }
        let has_bits = pane.0.as_flattened().iter().fold(0, |all, word| all | word) != 0;
        if has_bits {
            transpose_pane(self.vectors, pane);
        }
        has_bits
    }
}
