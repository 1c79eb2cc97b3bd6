//! Both moves along one axis, for 64 lanes and every word at once.
//!
//! A move sends a state's lane half to a row of a matrix in the layer above, and its word half to a
//! column. So for a strip of 64 lanes: fetch their 64 rows, and transpose them, so that a word holds one
//! column. Each word half then finds the outcome of the move, for all 64 states, in the word of its
//! column. No step looks at a single board.

use std::collections::hash_map::Entry;
use std::hint::select_unpredictable;

use runtime::error::Result;
use runtime::{Vectors, prefetch};
use rustc_hash::FxHashMap;

use super::gather::{EveryNth, Places};
use super::moves::{LaneEntries, Moves, Target};
use super::words::{Columns, WordMoves};
use super::{Job, Probe, Quest};
use crate::layout::transpose::{
    PANE_COLUMNS, Pane, STRIP, VECTOR_WORDS, Vector, slot, transpose_pane, transpose_rows,
};
use crate::layout::{Bits, Matrix, MatrixKey, WideRow, low_bits};

/// The matrices that a thread has fetched for one probe. They stay in memory as long as this does.
pub type Fetched = FxHashMap<MatrixKey, Bits>;

/// The routes of the lanes that make, with one route of the words, a move that can meet the quest.
#[derive(Default)]
struct Term<'a> {
    mixed: Vec<(&'a LaneEntries, Matrix)>,
    /// Here every move meets the quest.
    uniform: Vec<&'a LaneEntries>,
}

impl Term<'_> {
    #[inline(always)]
    fn uniform_lanes(&self, strip: usize) -> u64 {
        self.uniform.iter().fold(0, |all, lanes| all | lanes.lanes(strip))
    }

    #[inline(always)]
    fn mixed_lanes(&self, strip: usize) -> u64 {
        self.mixed.iter().fold(0, |all, (lanes, _)| all | lanes.lanes(strip))
    }
}

struct Slim<'a> {
    term: Term<'a>,
    first: usize,
    count: usize,
    /// The first column of a term that has these rows among its own.
    twin: Option<usize>,
}

struct Wide<'a> {
    term: Term<'a>,
    first_pane: usize,
    panes: usize,
    /// The place in the list of an earlier term that has these rows among its own.
    twin: Option<usize>,
}

struct Chosen<'a> {
    term: Term<'a>,
    panes: usize,
    slots: &'a Places<2>,
}

pub struct Product<'a> {
    words: &'a WordMoves,
    slim: Vec<Slim<'a>>,
    wide: Vec<Wide<'a>>,
    chosen: Vec<Chosen<'a>>,
    vectors: Vectors,
}

/// What a term's panes hold for a strip.
#[derive(Clone, Copy, PartialEq)]
enum Laid {
    Columns,
    /// Nothing has been written, since every column would be this word.
    Alike(u64),
}

/// Buffers that a thread keeps from strip to strip.
#[derive(Default)]
pub struct Buffers {
    panes: Vec<Pane>,
    laid: Vec<Laid>,
    rows: Rows,
}

/// Rows that no matrix has.
#[derive(Default)]
struct Rows {
    zeros: Vec<Vector>,
    ones: Vec<Vector>,
    /// For lanes that go to several rows.
    unions: Vec<Vector>,
}

impl Buffers {
    /// What [`Product::lay_out`] has left, by slot.
    pub fn outcomes(&self) -> &[u64] {
        bytemuck::cast_slice(&self.panes)
    }

    fn make_room(&mut self, panes: usize) {
        if self.panes.len() < panes {
            self.panes = vec![Pane::ZERO; panes];
            self.rows.zeros = vec![[0; VECTOR_WORDS]; panes];
            self.rows.ones = vec![[u64::MAX; VECTOR_WORDS]; panes];
        }
    }
}

/// The words of one strip: for each word half, one for each probe. They are cleared only once there is a bit to
/// set, and hold rubbish until then.
pub struct Found<'a> {
    pub words: &'a mut [Vector],
    pub probes: usize,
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

    pub fn of_probe(&mut self, probe: usize) -> EveryNth<&mut [u64]> {
        EveryNth { step: self.probes, words: &mut self.words_to_set().as_flattened_mut()[probe..] }
    }
}

impl<'a> Product<'a> {
    pub fn new(
        job: &Job,
        (probe, fetched): (Probe, &mut Fetched),
        spares: u32,
        lanes: &'a Moves<LaneEntries>,
        words: &'a WordMoves,
    ) -> Result<Self> {
        let mut product =
            Self { words, slim: Vec::new(), wide: Vec::new(), chosen: Vec::new(), vectors: job.vectors };
        for (lanes, routes) in lanes.iter().zip(&words.routes) {
            for columns in routes {
                let mut term = Term::default();
                for rows in lanes.iter().filter(|rows| {
                    (rows.changes || columns.changes) && rows.merges + columns.merges <= spares
                }) {
                    let seeks_unsafe = probe.quest == Quest::Unsafe;
                    let bits = match (rows.target, columns.target) {
                        _ if probe.quest == Quest::Legal => &Bits::Safe,
                        (Target::Win, _) | (_, Target::Win) => Bits::uniform(!seeks_unsafe),
                        (Target::Outside, _) | (_, Target::Outside) => Bits::uniform(seeks_unsafe),
                        (Target::Class(rows), Target::Class(columns)) => {
                            let key = MatrixKey { rows, columns };
                            match fetched.entry(key) {
                                Entry::Occupied(held) => held.into_mut(),
                                Entry::Vacant(place) => {
                                    let bits = job.above.matrix(probe.sum, key, seeks_unsafe)?;
                                    bits.prefetch_if_narrow();
                                    place.insert(bits)
                                }
                            }
                        }
                    };
                    rows.entries.prefetch();
                    match bits {
                        Bits::Lost => {}
                        Bits::Safe => term.uniform.push(&rows.entries),
                        Bits::Mixed(matrix) => term.mixed.push((&rows.entries, matrix.clone())),
                    }
                }
                product.add(term, &columns.entries, spares);
            }
        }
        Ok(product)
    }

    fn add(&mut self, term: Term<'a>, columns: &'a Columns, spares: u32) {
        let is_empty = term.mixed.is_empty() && term.uniform.is_empty();
        // With a spare, a lane that can stay as it is may also change, and the twin has both rows in one.
        let usable = |twin: Option<usize>| twin.filter(|_| spares == 0);
        match *columns {
            Columns::Wide { first_pane, panes, twin } => {
                let twin =
                    usable(twin).and_then(|twin| self.wide.iter().position(|wide| wide.first_pane == twin));
                self.wide.push(Wide { term, first_pane, panes, twin });
            }
            _ if is_empty => {}
            Columns::Slim { first, count, twin } => {
                self.slim.push(Slim { term, first, count, twin: usable(twin) })
            }
            Columns::Chosen { panes, ref slots } => self.chosen.push(Chosen { term, panes, slots }),
        }
    }

    /// Whether no move meets the quest, in any strip.
    pub fn is_empty(&self) -> bool {
        let is_empty = |Wide { term, .. }: &Wide| term.mixed.is_empty() && term.uniform.is_empty();
        self.slim.is_empty() && self.chosen.is_empty() && self.wide.iter().all(is_empty)
    }

    /// Fills [`Buffers::outcomes`] for the moves in which nothing is chosen, and says whether it has. Unless they
    /// are `wanted` in any case, it does not if none of those moves meets the quest.
    pub fn lay_out(&self, strip: usize, buffers: &mut Buffers, is_wanted: bool) -> bool {
        buffers.make_room(self.words.panes);
        let Buffers { panes, laid, rows } = buffers;
        self.vectors.run(
            #[inline(always)]
            || {
                laid.clear();
                for wide in &self.wide {
                    let (earlier, own) = panes.split_at_mut(wide.first_pane);
                    let own = &mut own[..wide.panes];
                    laid.push(match wide.twin {
                        Some(twin) => {
                            let lanes = wide.term.uniform_lanes(strip) | wide.term.mixed_lanes(strip);
                            copy_lanes(laid[twin], &earlier[self.wide[twin].first_pane..], lanes, own)
                        }
                        None => self.transpose(&wide.term, strip, rows, own),
                    });
                }
                let is_live = self.lay_out_slim(strip, &mut panes[..self.words.slim_panes])
                    | laid.iter().any(|&laid| laid != Laid::Alike(0));
                if is_live || is_wanted {
                    for (wide, laid) in self.wide.iter().zip(laid) {
                        if let Laid::Alike(word) = *laid {
                            fill(&mut panes[wide.first_pane..][..wide.panes], word);
                        }
                    }
                }
                is_live || is_wanted
            },
        )
    }

    /// Sets in `found` the states that meet the quest by a move in which the word half merges large tiles.
    pub fn add_chosen(&self, strip: usize, buffers: &mut Buffers, found: &mut Found, probe: usize) {
        buffers.make_room(self.words.panes);
        for chosen in &self.chosen {
            let panes = &mut buffers.panes[..chosen.panes];
            match self.transpose(&chosen.term, strip, &mut buffers.rows, panes) {
                Laid::Alike(0) => continue,
                Laid::Alike(word) => fill(panes, word),
                Laid::Columns => {}
            }
            chosen.slots.add(found.of_probe(probe), buffers.outcomes());
        }
    }

    /// Says whether any bit is set.
    #[inline(always)]
    fn lay_out_slim(&self, strip: usize, panes: &mut [Pane]) -> bool {
        fill(panes, 0);
        let mut any = 0;
        for &Slim { ref term, first, count, .. } in self.slim.iter().filter(|slim| slim.twin.is_none()) {
            let pane = &mut panes[first / PANE_COLUMNS].0;
            let used = low_bits(count);
            for (lanes, matrix) in &term.mixed {
                let mut put = |lane: usize, bits: u64| {
                    pane[lane][first / 64 % VECTOR_WORDS] |= (bits & used) << (first % 64);
                    any |= bits & used;
                };
                if matrix.is_narrow() {
                    let first_word = matrix.words_at(0);
                    for (lane, row) in lanes.of_strip(strip) {
                        put(lane, first_word(row));
                    }
                } else {
                    let row_of = matrix.wide_rows();
                    for (lane, row) in lanes.of_strip(strip) {
                        put(lane, row_of(row).first_word());
                    }
                }
            }
        }
        if any != 0 {
            panes.iter_mut().for_each(|pane| transpose_pane(self.vectors, pane));
        }
        let words: &mut [u64] = bytemuck::cast_slice_mut(panes);
        for &Slim { ref term, first, count, twin } in &self.slim {
            if let Some(twin) = twin.filter(|_| any != 0) {
                let lanes = term.mixed_lanes(strip);
                for column in 0..count {
                    words[slot(first + column)] = words[slot(twin + column)] & lanes;
                }
            }
            let certain = term.uniform_lanes(strip);
            if certain != 0 {
                (first..first + count).for_each(|column| words[slot(column)] |= certain);
            }
            any |= certain;
        }
        any != 0
    }

    /// Fills the panes with the columns of the strip's rows, unless they are all alike.
    #[inline(always)]
    fn transpose(&self, term: &Term, strip: usize, rows: &mut Rows, panes: &mut [Pane]) -> Laid {
        let certain = term.uniform_lanes(strip);
        if term.mixed_lanes(strip) & !certain == 0 {
            return Laid::Alike(certain);
        }
        if term.mixed[0].1.is_narrow() {
            return self.transpose_narrow(term, strip, certain, &mut panes[0]);
        }
        self.transpose_wide(term, strip, certain, rows, panes)
    }

    fn transpose_wide(
        &self,
        term: &Term,
        strip: usize,
        mut certain: u64,
        Rows { zeros, ones, unions }: &mut Rows,
        panes: &mut [Pane],
    ) -> Laid {
        self.vectors.run(
            #[inline(always)]
            || {
                let width = panes.len();
                let mut rows = [&zeros[..]; STRIP];
                let mut mixed = 0u64;
                let mut united = 0u64;
                for (lanes, matrix) in &term.mixed {
                    let row_of = matrix.wide_rows();
                    if lanes.has_one_row_a_lane(strip) && lanes.lanes(strip) & mixed == 0 {
                        for (lane, row) in lanes.of_strip(strip) {
                            let WideRow { is_mixed, is_safe, words } = row_of(row);
                            // The last vector may run into the next row, whose bits land in columns that no word reads.
                            rows[lane] = select_unpredictable(is_mixed, words.as_chunks().0, &zeros[..]);
                            prefetch(rows[lane], 0);
                            mixed |= u64::from(is_mixed) << lane;
                            certain |= u64::from(is_safe) << lane;
                        }
                        continue;
                    }
                    for (lane, row) in lanes.of_strip(strip) {
                        let WideRow { is_mixed, is_safe, words } = row_of(row);
                        certain |= u64::from(is_safe) << lane;
                        if is_mixed && mixed >> lane & 1 == 0 {
                            rows[lane] = words.as_chunks().0;
                            prefetch(rows[lane], 0);
                            mixed |= 1 << lane;
                        } else if is_mixed {
                            unions.resize(unions.len().max(STRIP * width), [0; VECTOR_WORDS]);
                            let union = &mut unions[lane * width..][..width];
                            if united >> lane & 1 == 0 {
                                union.copy_from_slice(&rows[lane][..width]);
                            }
                            let union = union.as_flattened_mut().iter_mut();
                            union.zip(words).for_each(|(union, word)| *union |= word);
                            united |= 1 << lane;
                        }
                    }
                }
                if mixed & !certain == 0 {
                    return Laid::Alike(certain);
                }
                lanes_of(united).for_each(|lane| rows[lane] = &unions[lane * width..]);
                lanes_of(certain).for_each(|lane| rows[lane] = ones);
                transpose_rows(self.vectors, &rows, panes);
                Laid::Columns
            },
        )
    }

    /// The same for a term whose rows fit in one pane.
    #[inline(always)]
    fn transpose_narrow(&self, term: &Term, strip: usize, certain: u64, pane: &mut Pane) -> Laid {
        *pane = Pane::ZERO;
        for (lanes, matrix) in &term.mixed {
            let rows = matrix.narrow_rows();
            for (lane, row) in lanes.of_strip(strip) {
                let held = &mut pane.0[lane];
                let row = rows(row);
                *held = std::array::from_fn(|word| held[word] | row[word]);
            }
        }
        if pane.0.as_flattened().iter().fold(0, |all, word| all | word) == 0 {
            return Laid::Alike(certain);
        }
        lanes_of(certain).for_each(|lane| pane.0[lane] = [u64::MAX; VECTOR_WORDS]);
        transpose_pane(self.vectors, pane);
        Laid::Columns
    }
}

/// Fills `own` with these lanes of a twin's panes.
#[inline(always)]
fn copy_lanes(laid: Laid, twin: &[Pane], lanes: u64, own: &mut [Pane]) -> Laid {
    match laid {
        Laid::Alike(word) => Laid::Alike(word & lanes),
        Laid::Columns if lanes == 0 => Laid::Alike(0),
        Laid::Columns => {
            let words = bytemuck::cast_slice_mut::<_, u64>(own).iter_mut();
            words.zip(bytemuck::cast_slice::<_, u64>(twin)).for_each(|(own, twin)| *own = twin & lanes);
            Laid::Columns
        }
    }
}

#[inline(always)]
pub fn fill(panes: &mut [Pane], word: u64) {
    bytemuck::cast_slice_mut(panes).fill(word);
}

/// The positions of the ones in a word, ascending.
#[inline(always)]
pub fn lanes_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (word != 0).then(|| word.trailing_zeros() as usize % STRIP);
        word &= word.wrapping_sub(1);
        lane
    })
}
