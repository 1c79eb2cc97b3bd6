//! Layers, and the window of finished ones that the layer in hand is decided from.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::census::Weight;
use super::game::Game;
use super::half::{Class, Group};
use super::rank::Address;
use super::solved::SolvedGroup;
use rules::Tile;
use store::Part;

/// Which boards of a block are safe.
#[derive(Clone, Copy)]
pub enum Bits<'a> {
    None,
    All,
    /// A tight matrix, and whatever follows it in its buffer.
    Mixed(&'a [u64]),
}

/// The evidence that a finished layer leaves. Boards are counted with no reduction by symmetry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerRecord {
    pub sum: u64,
    pub boards: u64,
    pub safe: u64,
    pub safe_by_large_tiles: BTreeMap<u32, u64>,
    pub boards_by_large_tiles: BTreeMap<u32, u64>,
    pub digest: String,
    /// How many boards the plain rules decided again.
    pub audited: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    group: u32,
    columns: u32,
    /// `None` when every board is safe.
    offset: Option<usize>,
}

pub struct Layer {
    pub sum: u64,
    pub groups: Vec<Group>,
    /// The first groups, or all of them.
    pub solved: Vec<SolvedGroup>,
    /// The files that hold the first solved groups, each with its number of groups.
    pub saved: Vec<(u64, Part)>,
    index: FxHashMap<(Class, Class), Entry>,
    /// The total weight and the number of tiles of each group with a safe board.
    safe_totals: FxHashSet<(Weight, usize)>,
    bytes: u64,
}

impl Layer {
    pub fn new(sum: u64, groups: Vec<Group>) -> Self {
        let bytes = (groups.len() * (size_of::<Group>() + size_of::<SolvedGroup>())) as u64;
        let solved = Vec::with_capacity(groups.len());
        Self {
            sum,
            groups,
            solved,
            saved: Vec::new(),
            index: FxHashMap::default(),
            safe_totals: FxHashSet::default(),
            bytes,
        }
    }

    pub fn unsolved(&self) -> &[Group] {
        &self.groups[self.solved.len()..]
    }

    pub fn push(&mut self, solved: SolvedGroup) {
        let (number, group) = (self.solved.len() as u32, self.unsolved()[0]);
        for block in &solved.blocks {
            let entry = |columns: usize, offset| Entry {
                group: number,
                columns: columns as u32,
                offset: block.is_mixed().then_some(offset),
            };
            self.index.insert((block.near, block.far), entry(block.matrix.columns, block.offset));
            if block.has_transpose() {
                self.index.insert(
                    (block.far, block.near),
                    entry(block.matrix.rows, block.offset + block.matrix.words()),
                );
            }
        }
        if !solved.blocks.is_empty() {
            self.safe_totals.insert((group.total.weight, group.tiles()));
        }
        self.bytes += solved.bytes();
        self.solved.push(solved);
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    fn bits(&self, entry: Option<&Entry>) -> Bits<'_> {
        match entry {
            None => Bits::None,
            Some(Entry { offset: None, .. }) => Bits::All,
            Some(&Entry { group, offset: Some(offset), .. }) => {
                Bits::Mixed(&self.solved[group as usize].words[offset..])
            }
        }
    }

    pub fn is_safe(&self, address: Address) -> bool {
        let entry = self.index.get(&(address.near, address.far));
        match self.bits(entry) {
            Bits::None => false,
            Bits::All => true,
            Bits::Mixed(words) => {
                let columns = entry.map_or(0, |entry| entry.columns as usize);
                super::bits::Matrix::tight(address.row + 1, columns).get(words, address.row, address.column)
            }
        }
    }

    pub fn record(&self, audited: u64) -> LayerRecord {
        let (mut boards, mut safe) = (BTreeMap::new(), BTreeMap::new());
        for (group, solved) in self.groups.iter().zip(&self.solved) {
            let large = group.total.weight.large();
            *boards.entry(large).or_default() += group.copies() * group.boards;
            if solved.safe() > 0 {
                *safe.entry(large).or_default() += group.copies() * solved.safe();
            }
        }
        let mut blocks: Vec<_> = self.solved.iter().flat_map(|solved| &solved.blocks).collect();
        blocks.sort_by_cached_key(|block| block.key());
        let digests: Vec<u8> = blocks.iter().flat_map(|block| block.digest).collect();
        LayerRecord {
            sum: self.sum,
            boards: boards.values().sum(),
            safe: safe.values().sum(),
            safe_by_large_tiles: safe,
            boards_by_large_tiles: boards,
            digest: blake3::hash(&digests).to_string(),
            audited,
        }
    }
}

#[derive(Default)]
pub struct Window {
    pub layers: BTreeMap<u64, Layer>,
}

impl Window {
    pub fn next<'a>(&'a self, game: &'a Game, sum: u64) -> Next<'a> {
        // A missing layer is a fault, and must never read as a lost one.
        Next { game, sum, layer: (sum < game.ceiling).then(|| &self.layers[&sum]) }
    }

    pub fn bytes(&self) -> u64 {
        self.layers.values().map(Layer::bytes).sum()
    }
}

/// A layer that moves lead into, with the escapes and the horizon taken into account.
#[derive(Clone, Copy)]
pub struct Next<'a> {
    game: &'a Game,
    sum: u64,
    /// `None` at and past the horizon.
    pub layer: Option<&'a Layer>,
}

impl<'a> Next<'a> {
    pub fn block(&self, rows: Class, columns: Class) -> Bits<'a> {
        if self.game.has_escaped(self.sum, rows.weight.small() + columns.weight.small()) {
            return Bits::All;
        }
        match self.layer {
            Some(layer) => layer.bits(layer.index.get(&(rows, columns))),
            None if self.game.is_safe_past_horizon() => Bits::All,
            None => Bits::None,
        }
    }

    /// False only if no board of the group has a safe move once `spawned` has appeared.
    pub fn may_rescue(&self, group: &Group, spawned: Tile) -> bool {
        let (game, weight) = (self.game, group.total.weight);
        let small = weight.small() + (spawned.value() / game.unit.value()) as u32;
        let threshold = (game.threshold.value() / game.unit.value()) as u32;
        let tiles = group.tiles() + 1;
        (0..=small / threshold).any(|made| {
            let small = small - made * threshold;
            game.has_escaped(self.sum, small)
                || self.layer.map_or(game.is_safe_past_horizon(), |layer| {
                    (0..=group.total.spares.min(weight.large() / 2)).any(|merged| {
                        let after = Weight::new(small, weight.large() + made - merged);
                        (1..=tiles.saturating_sub((made + merged) as usize))
                            .any(|tiles| layer.safe_totals.contains(&(after, tiles)))
                    })
                })
        })
    }
}
