//! Both moves along one axis, for a whole block of states at once.
//!
//! With `F` and `G` the arrows of the row and column halves, and `S` the block of the next layer
//! that they lead to, the states with a move into `S` are the boolean product `F S G^T`. For a
//! strip of 64 rows: gather rows of `S` by `F`; transpose, so that a word holds one column;
//! gather those words by `G`; transpose back. No step looks at a single board.

use std::cell::RefCell;

use super::arrows::{Arrow, Arrows};
use super::bits::{BitTile, LANES, Lanes, STRIP, TILE_COLUMNS};
use super::cpu::Cpu;
use super::layer::{Bits, Next};
use runtime::prefetch;

/// How many rows ahead of the one being gathered to ask memory for.
const PREFETCH_ROWS: usize = 40;

/// Which moves to look for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quest {
    Safe,
    Unsafe,
    Legal,
}

/// A column arrow, and the row arrows with which it makes a move that can meet the quest.
struct Term<'a> {
    columns: &'a Arrow,
    /// Where a narrow target lies in the tile that it shares.
    lane: usize,
    mixed: Vec<(&'a Arrow, &'a [u64])>,
    /// Here every move meets the quest.
    uniform: Vec<&'a Arrow>,
}

impl Term<'_> {
    fn words(&self) -> usize {
        self.columns.target_size.div_ceil(64)
    }
}

/// Terms that are transposed together: one wide one, or narrow ones side by side in one tile.
struct Panel<'a> {
    terms: Vec<Term<'a>>,
    words: usize,
}

pub struct Product<'a> {
    panels: Vec<Panel<'a>>,
    /// All ones to read the next layer inverted.
    invert: u64,
    tiles: usize,
}

thread_local! {
    static TILES: RefCell<[Vec<BitTile>; 2]> = RefCell::default();
}

impl<'a> Product<'a> {
    pub fn new(
        rows: &'a Arrows,
        columns: &'a Arrows,
        column_count: usize,
        next: &Next<'a>,
        spares: u32,
        quest: Quest,
    ) -> Self {
        let mut panels: Vec<Panel> = Vec::new();
        for (row_arrows, column_arrows) in rows.iter().zip(columns) {
            for columns in column_arrows {
                let mut term = Term { columns, lane: 0, mixed: Vec::new(), uniform: Vec::new() };
                let is_move = |rows: &&Arrow| {
                    (rows.changes || columns.changes) && rows.large_merges + columns.large_merges <= spares
                };
                for rows in row_arrows.iter().filter(is_move) {
                    match (quest, next.block(rows.target, columns.target)) {
                        (Quest::Legal, _) | (Quest::Safe, Bits::All) | (Quest::Unsafe, Bits::None) => {
                            term.uniform.push(rows)
                        }
                        (_, Bits::Mixed(words)) => term.mixed.push((rows, words)),
                        _ => {}
                    }
                }
                if term.mixed.is_empty() && term.uniform.is_empty() {
                    continue;
                }
                let words = if term.mixed.is_empty() { 0 } else { term.words() };
                match panels.iter_mut().find(|panel| panel.words + words <= LANES) {
                    Some(panel) => {
                        term.lane = panel.words;
                        panel.words += words;
                        panel.terms.push(term);
                    }
                    None => panels.push(Panel { terms: vec![term], words }),
                }
            }
        }
        Self {
            panels,
            invert: if quest == Quest::Unsafe { u64::MAX } else { 0 },
            tiles: column_count.div_ceil(TILE_COLUMNS),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.panels.is_empty()
    }

    /// Hands `consume` the states of one strip that have such a move, or `None` if none can.
    #[inline(always)]
    pub fn strip<R>(&self, cpu: Cpu, strip: usize, consume: impl FnOnce(Option<&[BitTile]>) -> R) -> R {
        TILES.with_borrow_mut(|[gathered, found]| {
            cpu.run(
                #[inline(always)]
                || {
                    let any = self.multiply(cpu, strip, gathered, found);
                    consume(any.then_some(found))
                },
            )
        })
    }

    #[inline(always)]
    fn multiply(
        &self,
        cpu: Cpu,
        strip: usize,
        gathered: &mut Vec<BitTile>,
        found: &mut Vec<BitTile>,
    ) -> bool {
        let mut any = false;
        clear(found, self.tiles);
        for panel in &self.panels {
            let has_rows = |term: &Term| term.mixed.iter().any(|(rows, _)| rows.strip(strip).1 != 0);
            if panel.terms.iter().any(has_rows) {
                clear(gathered, panel.words.div_ceil(LANES));
                for term in &panel.terms {
                    self.gather_rows(term, strip, gathered);
                }
                for tile in gathered.iter_mut() {
                    cpu.transpose(tile);
                }
            }
            let found: &mut [u64] = bytemuck::cast_slice_mut(found);
            for term in &panel.terms {
                let certain = term.uniform.iter().fold(0, |all, rows| all | rows.strip(strip).1);
                if has_rows(term) {
                    let columns = &bytemuck::cast_slice::<_, u64>(gathered)[term.lane..];
                    for &(column, target) in &term.columns.pairs {
                        found[column as usize] |= columns[target as usize] | certain;
                    }
                } else if certain != 0 {
                    for &(column, _) in &term.columns.pairs {
                        found[column as usize] |= certain;
                    }
                } else {
                    continue;
                }
                any = true;
            }
        }
        if any {
            for tile in found {
                cpu.transpose(tile);
            }
        }
        any
    }

    #[inline(always)]
    fn gather_rows(&self, term: &Term, strip: usize, tiles: &mut [BitTile]) {
        let stride = term.words();
        for &(rows, words) in &term.mixed {
            for index in rows.strip(strip).0 {
                if let Some(&(_, ahead)) = rows.pairs.get(index + PREFETCH_ROWS) {
                    let start = ahead as usize * stride;
                    let mut word = 0;
                    while word < stride + 7 {
                        prefetch(words, start + word.min(stride - 1));
                        word += 8;
                    }
                }
                let (row, target) = rows.pairs[index];
                let (row, source) = (row as usize % STRIP, &words[target as usize * stride..]);
                if stride < LANES {
                    for (word, read) in tiles[0].0[row][term.lane..].iter_mut().zip(&source[..stride]) {
                        *word |= read ^ self.invert;
                    }
                } else {
                    // The last vector runs into the next row, whose bits land in columns that no arrow names.
                    let (vectors, _) = source[..tiles.len() * LANES].as_chunks::<LANES>();
                    for (tile, read) in tiles.iter_mut().zip(vectors) {
                        let (held, read): (Lanes, Lanes) = (tile.0[row], *read);
                        tile.0[row] = std::array::from_fn(
                            #[inline(always)]
                            |lane| held[lane] | read[lane] ^ self.invert,
                        );
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn clear(tiles: &mut Vec<BitTile>, count: usize) {
    tiles.clear();
    tiles.resize(count, BitTile::ZERO);
}
