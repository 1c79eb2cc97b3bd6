//! Has the second solver decide boards of each new layer again, while the layers above still exist.
//!
//! That solver shares no code with the kernel or the layout. It is given:
//!
//! 1. safe and lost boards of every matrix, boards that resemble its rarer kind, and boards of every
//!    material that was skipped;
//! 2. the boards with a move into some safe boards above, since every wrongly lost board has such a
//!    move, and those with a move into some lost boards above, where the wrongly safe ones are;
//! 3. [`cramped`] boards, which a spawn may leave with no move at all;
//! 4. some blocks, whole;
//! 5. once a layer above has few safe boards, every board with a move into any of them. No other
//!    board can be safe, so that confirms the whole layer.
//!
//! The draws are seeded by the layer, so they do not depend on threads, memory or ranks.

mod cramped;

use std::collections::BTreeSet;

use checker::solver::Place;
use fastrand::Rng;
use rayon::prelude::*;
use runtime::control::{Control, Work};

use crate::layers::{BlockKey, Content, Decided, Layer, LayerRecord, Summary, listed_block_key};
use crate::layout::{Address, Row};
use crate::places;
use crate::ranks::{Judged, Request, Team};

/// These keep each part of the audit to about a hundredth of the time of a dense layer.
const BOARDS_A_BOARD_UNDONE: u64 = 1 << 23;
const LEAST_UNDONE: u64 = 24;
const BOARDS_A_BLOCK_BOARD: u64 = 1 << 19;
const LEAST_BLOCK_BOARDS: u64 = 200;
/// Undoing the moves into one safe board takes about as long as deciding this many boards of a dense layer.
const BOARDS_A_FEW: u64 = 1 << 16;
const LEAST_FEW: u64 = 100;
/// Bounds the memory for candidates.
const UNDONE_AT_ONCE: usize = 2048;

pub struct Audit<'a> {
    team: &'a Team,
    control: &'a Control,
    layer: &'a Layer,
}

/// What a check of chosen blocks has confirmed.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Rechecked {
    pub sum: u64,
    pub blocks: u64,
    pub boards: u64,
    pub safe: u64,
}

impl<'a> Audit<'a> {
    /// Hands the layer's index to every rank, so that all can share the work.
    pub fn begin(team: &'a Team, layer: &'a Layer, control: &'a Control) -> Work<Self> {
        let index = Layer { materials: layer.materials.clone(), ..Layer::new(layer.sum) };
        team.tell(Request::Audit(Some(index)), control)?;
        Ok(Self { team, control, layer })
    }

    /// Fails at the first disagreement, and otherwise notes in the record what was checked.
    pub fn run(&self, record: &mut LayerRecord) -> Work<()> {
        let random = &mut Rng::with_seed(self.layer.sum);
        let scale = self.team.own.audit_scale(self.layer.sum);
        let boards = record.boards * scale;
        let blocks =
            self.choose_blocks((boards / BOARDS_A_BLOCK_BOARD).max(LEAST_BLOCK_BOARDS), usize::MAX, random);
        let mut places = self.samples(random);
        places.extend(cramped::samples(&self.team.own, self.layer, scale, random.u64(..)));
        for &(key, boards) in &blocks {
            let before = places.len();
            places.extend(self.places_of(key));
            if (places.len() - before) as u64 != boards {
                return Err(self
                    .layer
                    .fault("the second solver has other boards in a block than the sweep")
                    .into());
            }
        }
        for tile in self.team.own.tables.game.spawns_at(self.layer.sum).map(|tile| tile.value()) {
            let undone =
                self.samples_above(tile, (boards / BOARDS_A_BOARD_UNDONE).max(LEAST_UNDONE), random)?;
            places.extend(self.predecessors(tile, &undone));
        }
        places.par_sort_unstable();
        places.dedup();
        self.judge(&places, false)?;
        (record.audited, record.audited_blocks) = (places.len() as u64, blocks.len() as u64);
        if let Some(candidates) = self.confirm_whole_layer((record.boards / BOARDS_A_FEW).max(LEAST_FEW))? {
            (record.audited, record.audited_every_candidate) = (record.audited + candidates, true);
        }
        self.team.tell(Request::Audit(None), self.control)
    }

    /// Decides again so many random blocks of at most `most_boards` in all, those of mixed matrices first.
    pub fn recheck(&self, blocks: usize, most_boards: u64, seed: u64) -> Work<Rechecked> {
        let mut checked = Rechecked { sum: self.layer.sum, blocks: 0, boards: 0, safe: 0 };
        for (key, _) in self.choose_blocks(most_boards, blocks, &mut Rng::with_seed(seed)) {
            let mut places = self.places_of(key).peekable();
            while places.peek().is_some() {
                let places = Vec::from_iter(places.by_ref().take(self.team.own.budget.audit_boards));
                checked.safe += self.judge(&places, false)?.len() as u64;
                checked.boards += places.len() as u64;
            }
            checked.blocks += 1;
        }
        Ok(checked)
    }

    /// Fails at the first disagreement, and otherwise gives those of the boards that are safe.
    fn judge(&self, places: &[Place], are_mostly_lost: bool) -> Work<Vec<Place>> {
        let (ranks, mut safe) = (self.team.ranks(), Vec::new());
        for places in places.chunks(ranks * self.team.own.budget.audit_boards) {
            let request = |rank| {
                let own = &places[rank * places.len() / ranks..(rank + 1) * places.len() / ranks];
                let boards = own.iter().map(|&Place { key, row, column }| (key, row, column)).collect();
                Request::Judge { boards, are_mostly_lost }
            };
            let judged =
                self.team.ask::<Vec<Judged>>((0..ranks).map(request).collect(), self.control)?.concat();
            assert_eq!(judged.len(), places.len(), "every board is judged");
            for (&place, Judged { by_sweep, by_solver }) in places.iter().zip(judged) {
                if by_sweep != by_solver {
                    let board = self.team.own.solver.describe(self.layer.sum, place);
                    let word = if by_sweep { "safe" } else { "lost" };
                    let what = format!(
                        "the audit failed: the sweep has `{board}` as {word}, and the second solver does not"
                    );
                    return Err(self.layer.fault(&what).into());
                }
                safe.extend(by_sweep.then_some(place));
            }
        }
        Ok(safe)
    }

    fn samples(&self, random: &mut Rng) -> Vec<Place> {
        let tables = &self.team.own.tables;
        let mut addresses =
            Vec::from_iter(self.layer.matrices().flat_map(|matrix| {
                matrix.samples(false).chain(matrix.samples(true)).chain(matrix.crossings())
            }));
        for (&weight, _) in
            self.layer.materials.iter().filter(|(_, decided)| matches!(decided, Decided::Hopeless))
        {
            for key in
                random.choose_multiple(tables.layout.matrices(&tables.game, weight), LEAST_UNDONE as usize)
            {
                let [row, column] =
                    tables.layout.sides(key).map(|members| random.u32(..members.count as u32));
                addresses.push(Address { key, row, column });
            }
        }
        addresses.into_iter().map(|address| places::place(&tables.layout, address)).collect()
    }

    /// One random block of each of some random matrices, with its number of boards, while they fit in `boards`.
    fn choose_blocks(&self, mut boards: u64, most: usize, random: &mut Rng) -> Vec<(BlockKey, u64)> {
        let mut matrices = Vec::from_iter(self.layer.matrices());
        random.shuffle(&mut matrices);
        matrices.sort_by_key(|matrix| !matches!(matrix.content, Content::Mixed(_)));
        let fitting = matrices.into_iter().filter_map(|&Summary { key, .. }| {
            let [rows, columns] = self.team.own.tables.layout.sides(key);
            let (near, far) = (random.choice(&rows.patterns)?, random.choice(&columns.patterns)?);
            let in_block = near.members.len() as u64 * far.members.len() as u64;
            boards = boards.checked_sub(in_block)?;
            Some((listed_block_key(key, near, far), in_block))
        });
        fitting.take(most).collect()
    }

    fn places_of(&self, key: BlockKey) -> impl Iterator<Item = Place> {
        let (rows, columns) = self.team.own.solver.block_size(&key);
        let places =
            (0..rows).flat_map(move |row| (0..columns).map(move |column| Place { key, row, column }));
        places.filter(|&place| self.team.own.solver.holds(place))
    }

    /// About `count` safe boards and as many lost ones, one spawn above, and at least one of each from every material.
    fn samples_above(&self, tile: u64, count: u64, random: &mut Rng) -> Work<Vec<Address>> {
        let (own, mut addresses) = (&self.team.own, Vec::new());
        if self.layer.sum + tile < own.tables.game.ceiling {
            let above = own.window.layer(self.layer.sum + tile)?;
            let mixed = |decided: &&Decided| {
                (1..decided.matrices().iter().map(|matrix| matrix.boards).sum()).contains(&decided.safe())
            };
            let each = count.div_ceil(above.materials.values().filter(mixed).count().max(1) as u64) as usize;
            for (decided, is_safe) in
                above.materials.values().flat_map(|decided| [(decided, false), (decided, true)])
            {
                // Lost boards are worth undoing where they are the exception.
                let matrices = decided.matrices().iter().filter(|matrix| is_safe || !matrix.is_mostly_lost());
                addresses.extend(
                    random.choose_multiple(matrices.flat_map(|matrix| matrix.samples(is_safe)), each),
                );
            }
        }
        Ok(addresses)
    }

    fn predecessors(&self, tile: u64, addresses: &[Address]) -> Vec<Place> {
        let undo = |&address: &Address| {
            let (place, mut places) = (places::place(&self.team.own.tables.layout, address), Vec::new());
            self.team.own.solver.predecessors(self.layer.sum + tile, place, tile, |place| places.push(place));
            places
        };
        addresses.par_iter().flat_map_iter(undo).collect()
    }

    /// If some spawn can be survived only by a move into one of `few` boards, checks every board with such a move.
    /// Gives the number of those checks.
    fn confirm_whole_layer(&self, few: u64) -> Work<Option<u64>> {
        let (own, sum) = (&self.team.own, self.layer.sum);
        let game = &own.tables.game;
        // Below the target and the horizon, no move wins or escapes.
        let tiles = game
            .spawns_at(sum)
            .map(|tile| tile.value())
            .filter(|tile| sum + tile < game.ceiling.min(game.rules.target.value()));
        let layers = tiles.map(|tile| own.window.layer(sum + tile)).collect::<Result<Vec<_>, _>>()?;
        let Some(above) =
            layers.into_iter().min_by_key(|layer| layer.safe()).filter(|layer| layer.safe() <= few)
        else {
            return Ok(None);
        };
        let mut sources = Vec::new();
        for &Summary { key, content, .. } in above.matrices().filter(|matrix| matrix.safe > 0) {
            let (bits, [rows, columns]) =
                (own.window.get(content)?, own.tables.layout.sides(key).map(|members| members.count));
            for row in (0..rows).filter(|&row| !matches!(bits.row(row), Row::Lost)) {
                let safe = (0..columns).filter(|&column| bits.row(row).is_safe(column));
                sources.extend(safe.map(|column| Address { key, row: row as u32, column: column as u32 }));
            }
        }
        let (mut checks, mut safe) = (0, BTreeSet::new());
        for sources in sources.chunks(UNDONE_AT_ONCE) {
            let mut candidates = self.predecessors(above.sum - sum, sources);
            candidates.par_sort_unstable();
            candidates.dedup();
            safe.extend(self.judge(&candidates, true)?);
            checks += candidates.len() as u64;
        }
        let confirmed: u64 = safe.iter().map(|place| places::copies(game, place)).sum();
        if confirmed != self.layer.safe() {
            let what = format!(
                "the audit finds {confirmed} safe boards in all, and the sweep has {}",
                self.layer.safe()
            );
            return Err(self.layer.fault(&what).into());
        }
        Ok(Some(checks))
    }
}
