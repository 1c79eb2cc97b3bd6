//! Has the second solver decide boards of each new layer again, while the layers above still exist.
//!
//! That solver shares no code with the kernel or the layout. It is given:
//!
//! 1. safe and lost boards of every matrix, boards that resemble its rarer kind, and boards of every
//!    material that was skipped;
//! 2. the boards with a move into some safe boards above, since every wrongly lost board has such a
//!    move, and those with a move into some lost boards above, where the wrongly safe ones are;
//! 3. *cramped* boards, which a spawn may leave with no move at all;
//! 4. some blocks, whole;
//! 5. once a layer above has few safe boards, every board with a move into any of them. No other
//!    board can be safe, so that confirms the whole layer.
//!
//! The draws are seeded by the layer, so they do not depend on threads, memory or ranks.

use std::collections::BTreeSet;

use checker::solver::Place;
use fastrand::Rng;
use runtime::control::{Control, Work};

use crate::layers::{BlockKey, Content, Decided, Layer, LayerRecord, Summary, listed_block_key};
use crate::layout::{Address, Pattern, Row};
use crate::places;
use crate::ranks::{Judged, Lot, Request, Team};

/// These keep each part of the audit to about a hundredth of the time of a dense layer.
const BOARDS_A_BOARD_UNDONE: u64 = 1 << 23;
const LEAST_UNDONE: u64 = 24;
const BOARDS_A_BLOCK_BOARD: u64 = 1 << 19;
const LEAST_BLOCK_BOARDS: u64 = 200;
/// Undoing the moves into one safe board takes about as long as deciding this many boards of a dense layer.
const BOARDS_A_FEW: u64 = 1 << 16;
const LEAST_FEW: u64 = 100;
/// About the size of a lot, which is small enough for the ranks to get even shares.
const BOARDS_A_LOT: usize = 2048;
const UNDONE_A_LOT: usize = 32;
/// Bounds the memory for the safe candidates, each of which may be found several times.
const UNDONE_AT_ONCE: usize = 1 << 14;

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
        let mut lots =
            Vec::from_iter(self.samples(random).chunks(BOARDS_A_LOT).map(|some| Lot::These(some.into())));
        let seed = random.u64(..);
        lots.extend(self.cramped_blocks().into_iter().map(|key| Lot::Cramped { key, scale, seed }));
        for tile in self.team.own.tables.game.spawns_at(self.layer.sum).map(|tile| tile.value()) {
            let count = (boards / BOARDS_A_BOARD_UNDONE).max(LEAST_UNDONE);
            lots.extend(lots_before(tile, &self.samples_above(tile, count, random)?));
        }
        let judged = self.judge_with_blocks(lots, &blocks)?;
        record.audited = judged.iter().map(|lot| lot.boards).sum();
        record.audited_blocks = blocks.len() as u64;
        if let Some(candidates) = self.confirm_whole_layer((record.boards / BOARDS_A_FEW).max(LEAST_FEW))? {
            (record.audited, record.audited_every_candidate) = (record.audited + candidates, true);
        }
        self.team.tell(Request::Audit(None), self.control)
    }

    /// Decides again so many random blocks of at most `most_boards` in all, those of mixed matrices first.
    pub fn recheck(&self, blocks: usize, most_boards: u64, seed: u64) -> Work<Rechecked> {
        let blocks = self.choose_blocks(most_boards, blocks, &mut Rng::with_seed(seed));
        let judged = self.judge_with_blocks(Vec::new(), &blocks)?;
        Ok(Rechecked {
            sum: self.layer.sum,
            blocks: blocks.len() as u64,
            boards: judged.iter().map(|lot| lot.boards).sum(),
            safe: judged.iter().map(|lot| lot.safe).sum(),
        })
    }

    /// Also judges whole blocks, in each of which the second solver must find the given number of boards.
    fn judge_with_blocks(&self, mut lots: Vec<Lot>, blocks: &[(BlockKey, u64)]) -> Work<Vec<Judged>> {
        let mut expected = Vec::new();
        for &(key, boards) in blocks {
            let (first, (rows, columns)) = (lots.len(), self.team.own.solver.block_size(&key));
            let step = BOARDS_A_LOT.div_ceil(columns.max(1) as usize);
            lots.extend((0..rows).step_by(step).map(|row| Lot::Rows(key, row..rows.min(row + step as u64))));
            expected.push((first..lots.len(), boards));
        }
        let judged = self.judge(&lots, false)?;
        for (lots, boards) in expected {
            if judged[lots].iter().map(|lot| lot.boards).sum::<u64>() != boards {
                return Err(self
                    .layer
                    .fault("the second solver has other boards in a block than the sweep")
                    .into());
            }
        }
        Ok(judged)
    }

    /// Deals the lots out like cards, and fails at the first disagreement.
    fn judge(&self, lots: &[Lot], are_candidates: bool) -> Work<Vec<Judged>> {
        let ranks = self.team.ranks();
        let request = |rank| Request::Judge {
            lots: lots.iter().skip(rank).step_by(ranks).cloned().collect(),
            are_candidates,
        };
        let mut answers = self.team.ask::<Vec<Judged>>((0..ranks).map(request).collect(), self.control)?;
        Ok((0..lots.len()).map(|lot| std::mem::take(&mut answers[lot % ranks][lot / ranks])).collect())
    }

    fn samples(&self, random: &mut Rng) -> Vec<Address> {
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
        addresses
    }

    /// The blocks with one empty cell, in the matrices in which most boards are safe. A board that a spawn leaves with
    /// no move cannot be found by undoing one, and a matrix that has wrongly become all safe has no lost board to
    /// resemble. So cramped boards are chosen without looking at any bit.
    fn cramped_blocks(&self) -> BTreeSet<BlockKey> {
        let tables = &self.team.own.tables;
        let (cells, mut blocks) = (tables.game.rules.shape.cells() as u32, BTreeSet::new());
        for &Summary { key, .. } in self.layer.matrices().filter(|matrix| !matrix.is_mostly_lost()) {
            let [rows, columns] = tables.layout.sides(key);
            for near in &rows.patterns {
                let leaves_one_gap =
                    |far: &&Pattern| near.mask.count_ones() + far.mask.count_ones() + 1 == cells;
                let fars = columns.patterns.iter().filter(leaves_one_gap);
                blocks.extend(fars.map(|far| listed_block_key(key, near, far)));
            }
        }
        blocks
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
            for lot in self.judge(&Vec::from_iter(lots_before(above.sum - sum, sources)), true)? {
                checks += lot.boards;
                safe.extend(lot.safe_boards.into_iter().map(|(key, row, column)| Place { key, row, column }));
            }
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

fn lots_before(tile: u64, above: &[Address]) -> impl Iterator<Item = Lot> {
    above.chunks(UNDONE_A_LOT).map(move |above| Lot::Before { tile, above: above.into() })
}
