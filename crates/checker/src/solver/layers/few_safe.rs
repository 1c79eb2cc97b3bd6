//! Decides layers in which few boards are safe, without going through the others.
//!
//! Below the target and the horizon, a board is safe only if each spawn leaves a move to a safe board. So undoing
//! a move and a spawn from every safe board of one layer above gives all the *candidates*, and those are decided
//! by the definition.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::any_game::AnyGame;
use super::digest::{Hashed, Layer, SafeBoards};
use super::set;
use crate::solver::numbering::Half;
use crate::solver::{Key, Place, Solver};

/// So many safe boards are undone together, which bounds the candidates that are in memory.
const UNDONE_AT_ONCE: usize = 1 << 13;

/// A block's key with the numbers of its other half set to 0, and whether the half is the near one.
type HalfKey = (Key, bool);

pub struct FewSafe<'a> {
    solver: &'a Solver,
    blocks: AnyGame<'a>,
    /// The numbers of the halves that are not pruned away.
    kept: FxHashMap<HalfKey, Vec<u32>>,
    safe: BTreeMap<u64, FxHashSet<Place>>,
}

impl<'a> FewSafe<'a> {
    pub const SOURCE_FILE: &'static str = "crates/checker/src/solver/layers/few_safe.rs";

    pub fn new(solver: &'a Solver) -> Self {
        Self { solver, blocks: AnyGame::new(solver), kept: FxHashMap::default(), safe: BTreeMap::new() }
    }

    /// Whether no move wins or passes the horizon after a spawn on this layer, as this method needs.
    pub fn can_decide(solver: &Solver, sum: u64) -> bool {
        let game = solver.game();
        let is_early = |above| above < game.target && game.verdict_above_layers(above).is_none();
        game.has_layer(sum) && !game.spawns_to_try(sum).is_empty() && game.within_a_spawn(sum).all(is_early)
    }

    /// Takes these for the safe boards of a layer, and describes it. `None` if one is no board of that layer.
    pub fn assume(&mut self, sum: u64, boards: &SafeBoards) -> Option<Layer> {
        let keys = self.keys(sum);
        let mut safe = FxHashSet::default();
        for (key, numbers) in boards {
            keys.binary_search(key).ok()?;
            let [rows, columns] = self.kept(key);
            for &number in numbers {
                let row = *rows.get(number.checked_div(columns.len() as u64)? as usize)?;
                let column = columns[(number % columns.len() as u64) as usize];
                safe.insert(Place { key: *key, row: row.into(), column: column.into() });
            }
        }
        Some(self.add(sum, &keys, safe))
    }

    /// Decides a layer that [`Self::can_decide`] takes. `None` if it was told to stop.
    ///
    /// # Panics
    /// If a layer within a spawn above it has been neither assumed nor decided.
    pub fn decide(&mut self, sum: u64, should_stop: &dyn Fn() -> bool) -> Option<Layer> {
        let solver = self.solver;
        let tiles = solver.game().spawns_to_try(sum);
        let tile = tiles.into_iter().min_by_key(|tile| self.safe[&(sum + tile)].len())?;
        let mut sources = Vec::from_iter(&self.safe[&(sum + tile)]);
        // Neighbours share many candidates.
        sources.par_sort_unstable();
        let mut safe = FxHashSet::default();
        for sources in sources.chunks(UNDONE_AT_ONCE) {
            if should_stop() {
                return None;
            }
            let undone = sources.par_iter().flat_map_iter(|&&source| {
                let mut candidates = Vec::new();
                solver.predecessors(sum + tile, source, tile, |place| candidates.push(place));
                candidates
            });
            let mut candidates: Vec<Place> = undone.collect();
            candidates.par_sort_unstable();
            candidates.dedup();
            let is_safe =
                |&place: &Place| solver.is_safe(sum, place, |sum, next| self.safe[&sum].contains(&next));
            safe.par_extend(candidates.into_par_iter().filter(is_safe));
        }
        self.safe.retain(|&above, _| solver.game().within_a_spawn(sum).any(|needed| needed == above));
        let keys = self.keys(sum);
        Some(self.add(sum, &keys, safe))
    }

    /// The keys of a layer's blocks, ascending. From now on [`Self::kept`] knows them.
    fn keys(&mut self, sum: u64) -> Vec<Key> {
        let keys = self.blocks.keys(sum);
        let halves = keys.iter().flat_map(half_keys).filter(|half| !self.kept.contains_key(half));
        let listed = BTreeSet::from_iter(halves).into_par_iter().map(|(key, is_near)| {
            let halves = self.solver.kept_halves(&key, if is_near { Half::Near } else { Half::Far });
            ((key, is_near), halves.iter().map(|&(number, _)| number as u32).collect())
        });
        let listed: Vec<_> = listed.collect();
        self.kept.extend(listed);
        keys
    }

    fn kept(&self, key: &Key) -> [&[u32]; 2] {
        half_keys(key).map(|half| &self.kept[&half][..])
    }

    fn add(&mut self, sum: u64, keys: &[Key], safe: FxHashSet<Place>) -> Layer {
        let mut places = Vec::from_iter(&safe);
        places.par_sort_unstable();
        let hash = |&key: &Key| {
            let [rows, columns] = self.kept(&key);
            let mut rest = &places[places.partition_point(|place| place.key < key)..];
            if rest.first().is_none_or(|place| place.key != key) {
                return Hashed::all_lost(key, rows.len(), columns.len());
            }
            Hashed::new(key, rows.len(), columns.len(), |row, words| {
                let is_in_row = |place: &&&Place| place.key == key && place.row == u64::from(rows[row]);
                while let Some(place) = rest.first().filter(is_in_row) {
                    set(words, columns.partition_point(|&column| u64::from(column) < place.column) as u64);
                    rest = &rest[1..];
                }
            })
        };
        let blocks: Vec<Hashed> = keys.par_iter().map(hash).collect();
        let layer = Layer::of_blocks(self.solver, sum, &blocks);
        self.safe.insert(sum, safe);
        layer
    }
}

fn half_keys(
    &[length, near_mask, far_mask, near_large, near_small, far_large, far_small]: &Key,
) -> [HalfKey; 2] {
    [
        ([length, near_mask, 0, near_large, near_small, 0, 0], true),
        ([length, 0, far_mask, 0, 0, far_large, far_small], false),
    ]
}
