//! Once few boards are safe, lists the boards that could be, instead of scanning the next layer.
//!
//! A safe board survives every spawn, so in particular one of a chosen value, by a move to a safe
//! board. Undoing that move and that spawn in every way therefore finds it. The kernel then
//! decides the candidates, and skips every block and strip that holds none.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tables;
use super::bits::Matrix;
use super::census::Weight;
use super::half::{Class, Group, Half};
use super::layer::{Layer, Window};
use super::rank::Address;
use super::view::{Block, View};
use rules::{Grid, Move, Tile};
use runtime::control::{Control, Step};

/// Undoing the moves into one safe board costs about as much as scanning this many boards.
pub const SCANS_A_SAFE_BOARD: u64 = 200_000;
/// Keeps the list of candidates small next to the memory that a run reserves for itself.
const MOST_SAFE_BOARDS: u64 = 20_000;

#[derive(Default)]
pub struct Candidates {
    blocks: FxHashMap<(Class, Class), Vec<(u32, u32)>>,
    groups: FxHashSet<(Half, Half, Weight)>,
}

impl Candidates {
    /// The candidates of the layer `sum`, if a layer above it has at most `most_safe` safe boards to go by.
    pub fn generate(
        tables: &Tables,
        window: &Window,
        control: &Control,
        sum: u64,
        most_safe: u64,
    ) -> Step<Option<Self>> {
        let game = &tables.game;
        // An escape is a safe move that leads to no stored board, so none may be possible.
        let sources = game.spawns_at(sum).filter(|tile| sum + tile.value() < game.rules.target.value());
        let sparsest = sources
            .filter_map(|tile| Some((window.next(game, sum + tile.value()).layer?, tile)))
            .map(|(layer, tile)| (layer.solved.iter().map(|solved| solved.safe()).sum::<u64>(), layer, tile))
            .min_by_key(|&(safe, ..)| safe);
        let Some((_, layer, spawned)) =
            sparsest.filter(|&(safe, ..)| safe <= most_safe.min(MOST_SAFE_BOARDS))
        else {
            return Ok(None);
        };
        let mut candidates = Self::default();
        for addresses in safe_addresses(layer).chunks(256) {
            control.check_stop()?;
            let found: Vec<Address> = addresses
                .par_iter()
                .flat_map_iter(|&address| predecessors(tables, address, spawned))
                .collect();
            for address in found.into_iter().filter(Address::is_listed) {
                let Address { near, far, row, column } = address;
                candidates.groups.insert((near.half, far.half, near.weight + far.weight));
                candidates.blocks.entry((near, far)).or_default().push((row as u32, column as u32));
            }
        }
        Ok(Some(candidates))
    }

    pub fn touch(&self, group: &Group) -> bool {
        self.groups.contains(&(group.near, group.far, group.total.weight))
    }

    /// Sets the bits of a block to its candidates, if it has any.
    pub fn mark(&self, view: &View, block: &Block, words: &mut [u64]) -> bool {
        let rows = Class { half: view.near, weight: block.row_weight };
        let columns = Class { half: view.far, weight: block.column_weight };
        let Some(places) = self.blocks.get(&if view.is_flipped { (columns, rows) } else { (rows, columns) })
        else {
            return false;
        };
        words.fill(0);
        for &(near, far) in places {
            let (row, column) = if view.is_flipped { (far, near) } else { (near, far) };
            block.matrix.set(words, row as usize, column as usize);
        }
        true
    }
}

fn safe_addresses(layer: &Layer) -> Vec<Address> {
    let mut addresses = Vec::new();
    for solved in &layer.solved {
        for block in &solved.blocks {
            let address = |(row, column)| Address { near: block.near, far: block.far, row, column };
            let Matrix { rows, columns, .. } = block.matrix;
            if block.is_mixed() {
                addresses.extend(block.matrix.ones(&solved.words[block.offset..], 0).map(address));
            } else {
                addresses
                    .extend((0..rows * columns).map(|index| address((index / columns, index % columns))));
            }
        }
    }
    addresses
}

/// Every afterstate from which a spawn of `spawned` and a move lead to this one, up to symmetry,
/// and some more: spares, legality and the spawn's cell are left for the kernel to judge.
fn predecessors(tables: &Tables, address: Address, spawned: Tile) -> Vec<Address> {
    let Tables { game, ranks, .. } = tables;
    let (after, towards) = ranks.board(game, address);
    let shape = after.shape();
    let (lines, length) = shape.lines(towards);
    let undo = Undo { threshold: game.threshold, unit: game.unit };
    // Each partial state is kept only while it is at most one tile from being packed against some wall.
    let mut states = vec![Grid::empty(shape)];
    for line in 0..lines {
        let tiles: Vec<Tile> = after.line(towards, line).collect();
        let mut earlier = Vec::new();
        undo.line(&tiles, length, &mut Vec::new(), &mut earlier);
        let lay = |state: &Grid, cells: &[Option<Tile>]| {
            cells.iter().enumerate().fold(*state, |state, (position, &tile)| {
                state.with(shape.cell(towards, line, position), tile)
            })
        };
        states = states.iter().flat_map(|state| earlier.iter().map(|cells| lay(state, cells))).collect();
        states.retain(|state| may_be_spawned_into(state, towards, line + 1, spawned));
    }
    let mut found = Vec::new();
    for state in states {
        for cell in (0..shape.cells()).filter(|&cell| state.get(cell) == Some(spawned)) {
            let before = state.with(cell, None);
            let walls =
                Move::ALL.into_iter().filter(|&wall| shape.lines(wall).1 > 1 && before.is_packed(wall));
            for wall in walls {
                found.extend([before, before.flipped(wall)].map(|board| ranks.address(game, &board, wall)));
            }
        }
    }
    found
}

struct Undo {
    threshold: Tile,
    unit: Tile,
}

impl Undo {
    /// Every way to fill the rest of `cells` up to `length` with gaps and with `tiles`, each whole or as a pair.
    fn line(
        &self,
        tiles: &[Tile],
        length: usize,
        cells: &mut Vec<Option<Tile>>,
        lines: &mut Vec<Vec<Option<Tile>>>,
    ) {
        let room = length - cells.len();
        let Some((&tile, rest)) = tiles.split_first() else {
            return lines.push(cells.clone());
        };
        let mut sources = vec![(tile, 1)];
        sources.extend((tile == self.threshold).then_some((tile, 2)));
        sources.extend((tile > self.unit).then(|| (Tile::from_exponent(tile.exponent() - 1), 2)));
        let kept = cells.len();
        for (source, count) in sources {
            for first in 0..room {
                for last in if count == 1 { first..first + 1 } else { first + 1..room } {
                    cells.extend((0..=last).map(|place| (place == first || place == last).then_some(source)));
                    self.line(rest, length, cells, lines);
                    cells.truncate(kept);
                }
            }
        }
    }
}

/// Whether the first `lines` lines could be those of an afterstate with one more tile.
fn may_be_spawned_into(state: &Grid, towards: Move, lines: usize, spawned: Tile) -> bool {
    let shape = state.shape();
    let length = shape.lines(towards).1;
    let tile = |line, position| state.get(shape.cell(towards, line, position));
    let fits = |runs: usize, span: usize, at: &dyn Fn(usize, usize) -> Option<Tile>| {
        let mut strays = (0..runs)
            .flat_map(|run| (0..span).map(move |step| at(run, step)).skip_while(Option::is_some).flatten());
        strays.next().is_none_or(|stray| stray == spawned && strays.next().is_none())
    };
    fits(lines, length, &|line, step| tile(line, step))
        || fits(lines, length, &|line, step| tile(line, length - 1 - step))
        || fits(length, lines, &|position, step| tile(step, position))
        || fits(length, lines, &|position, step| tile(lines - 1 - step, position))
}
