//! Joins [`crate::four_by_four`] to the rest: which games it takes, and where the digest's blocks lie in its bands.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::{Block, Layout, Method, Strike};
use crate::four_by_four::{BAND_ROWS, Band, FAR, FourByFour, Half, NEAR, Rules, Tile, sum};
use crate::solver::game::Material;
use crate::solver::moves::Frame;
use crate::solver::numbering::{self, Weight};
use crate::solver::{Key, Solver};

/// The tables grow with the eighth power of this. Ten tiles, 2 to 1024, take 5 GiB.
const MOST_TILES: usize = 10;
/// Halves are looked up for every even sum up to this. Only a game whose least tile is large goes further.
const LARGEST_SUM: u64 = 1 << 14;
const FULL_MASK: u32 = 0xff;

/// `None` for a game that has more to it than these rules can say.
pub fn rules(solver: &Solver) -> Option<Rules> {
    let game = solver.game();
    let leaves_boards_out = game.min_mass > 0
        || game.max_mass.or(game.max_small_sum).or(game.corner).is_some()
        || game.max_large_tiles.is_some()
        || game.given_tiles().iter().any(|&tile| tile >= game.least_large());
    let target = game.target.ilog2() as Tile;
    let largest_sum = game.largest_sum();
    let tiles = game.unit().ilog2() as Tile..target.min(largest_sum.max(1).ilog2() as Tile + 1);
    let is_taken = [game.rows, game.columns] == [4, 4]
        && !(game.is_coarse() || game.any_player || leaves_boards_out)
        && tiles.len() <= MOST_TILES
        && largest_sum <= LARGEST_SUM;
    is_taken.then_some(Rules {
        tiles,
        target,
        largest_sum,
        spawns_on_border: game.spawns_on_border,
        loses_when_full: game.loses_when_full,
        is_pruned: game.is_pruned,
    })
}

/// How large the bands will be, without the tables that [`Bands`] needs.
pub struct BandSizes {
    /// By sum: how many halves have a gap, and how many are full.
    halves: BTreeMap<u64, [u64; 2]>,
    pub table_bytes: u64,
}

impl BandSizes {
    pub fn new(rules: &Rules) -> Self {
        let mut lines = BTreeMap::<(u64, bool), u64>::new();
        for line in rules.lines() {
            *lines.entry((sum(&line), !line.contains(&0))).or_default() += 1;
        }
        let mut halves = BTreeMap::<u64, [u64; 2]>::new();
        for ((outer_sum, is_outer_full), outers) in &lines {
            for ((inner_sum, is_inner_full), inners) in &lines {
                let is_full = is_outer_full & is_inner_full;
                halves.entry(outer_sum + inner_sum).or_default()[usize::from(is_full)] += outers * inners;
            }
        }
        let pairs_of_quadrants = (rules.tiles.len() as u64 + 1).pow(8);
        // Three tables have 8 bytes for each pair. A half takes 12 bytes, and 16 in each of two layouts.
        let table_bytes = 24 * pairs_of_quadrants + 48 * halves.values().flatten().sum::<u64>();
        Self { halves, table_bytes }
    }

    /// The bytes of all the bands of a layer, and of the largest.
    pub fn of(&self, total: u64) -> (u64, u64) {
        let mut all = 0;
        let mut largest = 0;
        for (light_sum, [light_with_gap, light_full]) in self.halves.range(..=total / 2) {
            let [heavy_with_gap, heavy_full] = self.halves.get(&(total - light_sum)).unwrap_or(&[0; 2]);
            for (rows, columns) in
                [(heavy_with_gap, light_with_gap + light_full), (heavy_full, *light_with_gap)]
            {
                let band = 8 * columns.div_ceil(64) * BAND_ROWS as u64;
                all += rows.div_ceil(BAND_ROWS as u64) * band;
                largest = largest.max(band);
            }
        }
        (all, largest)
    }
}

pub struct Bands<'a> {
    solver: &'a Solver,
    game: FourByFour,
    /// By the halves' sum, and then by their mask and weight: their numbers, in the digest's order.
    groups: BTreeMap<u64, BTreeMap<(u32, Weight), Vec<u32>>>,
}

impl<'a> Bands<'a> {
    pub fn new(solver: &'a Solver, rules: Rules) -> Self {
        let sums = Vec::from_iter((0..=rules.largest_sum).step_by(2));
        let game = FourByFour::new(rules);
        let groups = sums.into_par_iter().map(|sum| {
            let [with_gap, full] = game.halves_with_sum(sum);
            let mut halves =
                Vec::from_iter((with_gap.start..full.end).map(|at| (order(solver, game.halves[at]), at)));
            halves.sort_unstable();
            let mut groups = BTreeMap::<_, Vec<u32>>::new();
            for ((mask, weight, ..), number) in halves {
                groups.entry((mask, weight)).or_default().push(number as u32);
            }
            (sum, groups)
        });
        Self { solver, groups: groups.collect(), game }
    }

    fn each_key(&self, sum: u64, mut visit: impl FnMut(Key)) {
        for (near_sum, nears) in self.groups.range(..=sum) {
            for &(near_mask, near_weight) in nears.keys().filter(|&&(mask, _)| mask != FULL_MASK) {
                for (&(far_mask, far_weight), _) in self.groups[&(sum - near_sum)].range((near_mask, 0)..) {
                    visit(numbering::key(
                        Frame::FOUR_BY_FOUR,
                        [near_mask, far_mask],
                        [near_weight, far_weight],
                    ));
                }
            }
        }
    }
}

/// A half's mask and weight, and then what orders the halves that share those.
fn order(solver: &Solver, half: Half) -> (u32, Weight, Weight, [Tile; 4], [Tile; 4]) {
    let weight = |tiles: [Tile; 4]| -> Weight {
        let tiles = tiles.into_iter().filter(|&tile| tile != 0);
        tiles.map(|tile| solver.tile_weights[solver.code(1 << tile) - 1]).sum()
    };
    let mask = half.as_flattened().iter().rev().fold(0, |mask, &tile| 2 * mask + u32::from(tile != 0));
    let [[a, b, c, d], [e, f, g, h]] = half;
    let wall = [a, b, e, f];
    let open = [c, d, g, h];
    (mask, weight(wall) + weight(open), weight(wall), open, wall)
}

impl Method for Bands<'_> {
    fn layout(&self, sum: u64) -> Box<dyn Layout + '_> {
        let bands = self.game.bands(sum);
        let pieces = bands.iter().map(|band| band.words.clone()).collect();
        Box::new(BandLayout { method: self, sum, bands, pieces, offsets: self.game.offsets(sum) })
    }

    fn strike<'s>(&'s self, sum: u64, tile: u64, safe: &'s [u64]) -> Box<Strike<'s>> {
        let bands = self.game.bands(sum);
        let moves = self.game.moves_into(sum + tile, safe);
        // A band takes a second or less, so it is not interrupted.
        Box::new(move |piece, words, _| moves.strike(&bands[piece], tile.ilog2() as Tile, words))
    }
}

struct BandLayout<'a> {
    method: &'a Bands<'a>,
    sum: u64,
    bands: Vec<Band>,
    pieces: Vec<Range<usize>>,
    offsets: [Vec<u64>; 2],
}

impl BandLayout<'_> {
    /// The sum of each half of a block's boards, and those halves.
    fn halves(&self, key: &Key) -> Option<[(u64, &[u32]); 2]> {
        let &[4, near_mask, far_mask, near_large, near_small, far_large, far_small] = key else {
            return None;
        };
        let find = |mask, large, small| {
            let material = Material(large);
            let sum = material.mass(self.method.solver.game.least_large())
                + u64::from(small) * self.method.solver.unit;
            Some((sum, &self.method.groups.get(&sum)?.get(&(mask, numbering::weight(material, small)))?[..]))
        };
        let halves = [find(near_mask, near_large, near_small)?, find(far_mask, far_large, far_small)?];
        (near_mask != FULL_MASK && halves[0].0 + halves[1].0 == self.sum).then_some(halves)
    }

    fn offsets(&self, role: usize, halves: &[u32]) -> Vec<u64> {
        halves.iter().map(|&half| self.offsets[role][half as usize]).collect()
    }
}

impl Layout for BandLayout<'_> {
    fn pieces(&self) -> &[Range<usize>] {
        &self.pieces
    }

    fn every_board(&self, piece: usize, words: &mut [u64]) {
        self.bands[piece].every_board(words);
    }

    fn count(&self, words: &[u64]) -> u64 {
        self.bands.par_iter().map(|band| band.count(&words[band.words.clone()])).sum()
    }

    fn keys(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        self.method.each_key(self.sum, |key| keys.push(key));
        keys.sort_unstable();
        keys
    }

    fn block(&self, key: &Key) -> Option<Block> {
        let [(_, near), (_, far)] = self.halves(key)?;
        Some(Block { rows: self.offsets(NEAR, near), columns: self.offsets(FAR, far) })
    }

    fn flips(&self, key: &Key) -> Option<Block> {
        let [(near_sum, near), (far_sum, far)] = self.halves(key)?;
        (near_sum == far_sum)
            .then(|| Block { rows: self.offsets(FAR, near), columns: self.offsets(NEAR, far) })
    }
}
